//! A move for statistics that leave their family, as those of an empty mixture component can.

use gibbous_math::Stream;

/// Slice sampling with a window of random scale. Whether it is used depends only on the statistics,
/// so the conditional stays invariant.
#[cold]
pub(super) fn slice(
    ln_density: impl Fn(f64) -> f64,
    [low, high]: [f64; 2],
    x: &mut f64,
    rng: &mut Stream,
) {
    let level = ln_density(*x) - rng.exponential();
    let width = (3.0 * rng.normal()).exp()
        + if (high - low).is_finite() {
            2.0 * (high - low)
        } else {
            0.0
        };
    let mut left = *x - width * rng.uniform();
    let mut right = left + width;
    for _ in 0..200 {
        let candidate = left + (right - left) * rng.uniform();
        if low < candidate && candidate < high && ln_density(candidate) > level {
            *x = candidate;
            return;
        }
        *(if candidate < *x {
            &mut left
        } else {
            &mut right
        }) = candidate;
    }
}
