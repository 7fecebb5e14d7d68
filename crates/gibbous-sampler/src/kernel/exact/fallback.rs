//! A move for statistics that leave their family, as those of an empty mixture component can.

use gibbous_math::Stream;

use crate::kernel::shrink_to_slice;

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
    let is_in_slice =
        |offset: f64| low < *x + offset && *x + offset < high && ln_density(*x + offset) > level;
    *x += shrink_to_slice(width, rng, is_in_slice).0.unwrap_or(0.0);
}
