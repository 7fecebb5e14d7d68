//! What can be computed about the good blocking, from the marginal chain of `w`.

use std::f64::consts::PI;

use gibbous::gap::{Drift, Error};
use gibbous_math::linalg::symmetric_eigen;
use gibbous_math::special::ln_gamma;

/// The density of a step from `w` to `next`.
pub(crate) fn kernel(w: f64, next: f64) -> f64 {
    (1.0 + w * w) / (2.0 * (1.0 + w * w + next * next).powf(1.5))
}

/// For `V = sqrt|w|`, `QV = q (1 + w^2)^(1/4) <= q V + q`. This is `q`.
pub(crate) fn contraction() -> f64 {
    (2.0 * ln_gamma(0.75)).exp() / PI.sqrt()
}

/// Where `V <= level`, so that `w^2 <= level^4`, the kernel is at least this times that from 0.
pub(crate) fn overlap(level: f64) -> f64 {
    (1.0 + level.powi(4)).sqrt().recip()
}

/// Rosenthal's theorem needs a level above this.
pub(crate) fn least_level() -> f64 {
    2.0 * contraction() / (1.0 - contraction())
}

pub(crate) fn drift(level: f64) -> Result<Drift, Error> {
    Drift::new(contraction(), contraction(), level, overlap(level))
}

/// The level whose bound falls fastest, to one decimal.
pub(crate) fn best_level() -> f64 {
    let rate = |level| drift(level).map_or(1.0, |drift| drift.rate());
    let levels = (1..1000).map(|tenths| f64::from(tenths) / 10.0);
    levels.fold(0.0, |best, level| {
        if rate(level) < rate(best) {
            level
        } else {
            best
        }
    })
}

/// The gap of the chain confined to `|w| <= sinh(reach)`, on a grid that is even in `asinh|w|`.
pub(crate) fn confined_gap(reach: f64, spacing: f64) -> f64 {
    let n = (reach / spacing).ceil() as usize;
    let grid: Vec<f64> = (0..n)
        .map(|i| (i as f64 + 0.5) * reach / n as f64)
        .collect();
    // The Cauchy density times the kernel, in the new variable.
    let mass = |s: f64, t: f64| kernel(s.sinh(), t.sinh()) * t.cosh() / s.cosh();
    let root = |&s: &f64| grid.iter().map(|&t| mass(s, t)).sum::<f64>().sqrt();
    let roots: Vec<f64> = grid.iter().map(root).collect();
    let entry = |i: usize, j: usize| mass(grid[i], grid[j]) / roots[i] / roots[j];
    let matrix: Vec<f64> = (0..n * n)
        .map(|place| entry(place / n, place % n))
        .collect();
    let (eigenvalues, _) = symmetric_eigen(&matrix, n).expect("a reversible chain is symmetric");
    1.0 - eigenvalues[n - 2]
}

/// Reaches far enough to extrapolate from, at which the kernel does not yet overflow.
pub(crate) const REACHES: [f64; 4] = [50.0, 100.0, 150.0, 200.0];

/// The limit of gaps at [`REACHES`], whose errors are a series in `1 / reach` from the square on.
/// A divided difference of `gap * reach^2` removes the first three terms.
pub(crate) fn extrapolate(gaps: [f64; 4]) -> f64 {
    let weights = REACHES.map(|reach| {
        let others = REACHES.iter().filter(|&&other| other != reach);
        reach * reach
            / others
                .map(|other| reach.recip() - other.recip())
                .product::<f64>()
    });
    let weighted = weights.iter().zip(gaps).map(|(weight, gap)| weight * gap);
    weighted.sum::<f64>() / weights.iter().sum::<f64>()
}
