//! Goodness-of-fit tests, for checking samplers against known laws.

use crate::special::ln_incomplete_gamma;

/// The Kolmogorov-Smirnov p-value of independent draws against a continuous `cdf`.
///
/// Sorts the sample. It is 0 if a draw or its `cdf` is NaN, or if there are no draws.
pub fn ks_p_value(sample: &mut [f64], cdf: impl Fn(f64) -> f64) -> f64 {
    sample.sort_unstable_by(f64::total_cmp);
    let n = sample.len() as f64;
    let mut distance = 0.0_f64;
    for (rank, &x) in sample.iter().enumerate() {
        let gap = cdf(x) - rank as f64 / n;
        if x.is_nan() || gap.is_nan() {
            return 0.0;
        }
        distance = distance.max(gap).max(n.recip() - gap);
    }
    // Stephens's correction makes the limiting law accurate for small samples.
    let statistic = distance * (n.sqrt() + 0.12 + 0.11 / n.sqrt());
    match statistic {
        // The series converges slowly here, to within 1e-12 of 1.
        ..0.2 => 1.0,
        0.2.. => {
            let term = |k| (-2.0 * (f64::from(k) * statistic).powi(2)).exp();
            2.0 * (1..=25).rev().fold(0.0, |rest, k| term(k) - rest)
        }
        _ => 0.0,
    }
}

/// Pearson's chi-squared p-value of `counts` against `expected`, which is scaled to their total.
///
/// Neighbouring cells are pooled until each expects 10 draws, so that small p-values can be
/// trusted. It is 0 if an impossible cell was hit, an input is NaN, or there are no draws.
pub fn chi_squared_p_value(counts: &[f64], expected: &[f64]) -> f64 {
    const ENOUGH: f64 = 10.0;
    assert_eq!(
        counts.len(),
        expected.len(),
        "each cell needs an expectation"
    );
    let scale = counts.iter().sum::<f64>() / expected.iter().sum::<f64>();
    let cells = || {
        counts
            .iter()
            .zip(expected)
            .map(|(&count, &mean)| (count, mean * scale))
    };
    if !(scale > 0.0) || cells().any(|(count, mean)| count > 0.0 && !(mean > 0.0)) {
        return 0.0;
    }
    let mut pools = vec![(0.0, 0.0)];
    let mut unpooled: f64 = counts.iter().sum();
    for (count, mean) in cells() {
        match pools.last_mut() {
            Some(pool) if pool.1 < ENOUGH || unpooled < ENOUGH => {
                *pool = (pool.0 + count, pool.1 + mean);
            }
            _ => pools.push((count, mean)),
        }
        unpooled -= mean;
    }
    if pools.len() == 1 {
        return 1.0;
    }
    let statistic: f64 = pools
        .iter()
        .map(|(count, mean)| (count - mean).powi(2) / mean)
        .sum();
    ln_incomplete_gamma(0.5 * (pools.len() - 1) as f64, 0.5 * statistic)
        .upper
        .exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ks_matches_the_tabulated_five_percent_point() {
        // The distance is the shift plus half a step, and the critical value is 1.358 / sqrt(n).
        let mut sample: Vec<f64> = (0..10_000).map(|i| (f64::from(i) + 0.5) / 1e4).collect();
        for shift in [0.01353, -0.01353] {
            assert!((ks_p_value(&mut sample, |x| x + shift) - 0.05).abs() < 1e-3);
        }
        assert_eq!(ks_p_value(&mut sample, |_| f64::NAN), 0.0);
    }

    #[test]
    fn chi_squared_pools_sparse_cells() {
        // The last two cells pool, leaving a statistic of 2 on two degrees of freedom.
        let p = chi_squared_p_value(&[110.0, 90.0, 95.0, 5.0], &[100.0, 100.0, 99.0, 1.0]);
        assert!((p - (-1.0_f64).exp()).abs() < 1e-12);
    }

    #[test]
    fn chi_squared_rejects_an_impossible_draw() {
        assert_eq!(
            chi_squared_p_value(&[500.0, 500.0, 1.0], &[1.0, 1.0, 0.0]),
            0.0
        );
    }
}
