//! A test that a statistic has the same law before and after an update.

/// Single precision keeps rounding error from ranking what is really constant.
pub(crate) fn rounded(x: f64) -> f32 {
    if x.is_nan() {
        f32::NEG_INFINITY
    } else {
        x as f32 + 0.0
    }
}

/// Mid-ranks among all the values, scaled to lie from -1 to 1.
fn centred_ranks(pairs: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut sorted: Vec<_> = pairs.as_flattened().iter().map(|&x| rounded(x)).collect();
    sorted.sort_unstable_by(f32::total_cmp);
    let rank = |x: f64| {
        let below = sorted.partition_point(|&other| other < rounded(x));
        let up_to = sorted.partition_point(|&other| other <= rounded(x));
        (below + up_to) as f64 / sorted.len() as f64 - 1.0
    };
    pairs.iter().map(|pair| pair.map(rank)).collect()
}

/// The p-value of independent `[before, after]` pairs, against a change of location or of spread.
///
/// The tail bound on the self-normalised sum is exact for a reversible kernel (Efron 1969, JASA 64,
/// 1278-1302), and holds in large samples for any invariant one.
pub fn paired_p_value(pairs: &[[f64; 2]]) -> f64 {
    let ranks = centred_ranks(pairs);
    let of_power = |power: i32| {
        let changes = ranks
            .iter()
            .map(|[before, after]| after.powi(power) - before.powi(power));
        let (sum, squares) = changes.fold((0.0, 0.0), |(sum, squares), change| {
            (sum + change, squares + change * change)
        });
        if squares == 0.0 {
            1.0
        } else {
            2.0 * f64::exp(-0.5 * sum * sum / squares)
        }
    };
    2.0 * of_power(1).min(of_power(2))
}
