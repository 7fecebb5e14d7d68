//! Sums over independent lanes, which the compiler can vectorise.

const LANES: usize = 16;

pub(super) fn sum_by(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for block in blocks {
        for lane in 0..LANES {
            lanes[lane] += term(block[lane]);
        }
    }
    lanes.iter().sum::<f64>() + rest.iter().map(|&value| term(value)).sum::<f64>()
}

/// The sum of `values[i] * values[i + lag]`.
pub(super) fn lagged_product(values: &[f64], lag: usize) -> f64 {
    let (early, early_rest) = values[..values.len() - lag].as_chunks::<LANES>();
    let (late, late_rest) = values[lag..].as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for (a, b) in early.iter().zip(late) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes.iter().sum::<f64>()
        + early_rest
            .iter()
            .zip(late_rest)
            .map(|(a, b)| a * b)
            .sum::<f64>()
}
