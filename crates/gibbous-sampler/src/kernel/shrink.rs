//! One slice update along one line, for kernels that have no lanes.

use gibbous_math::Stream;

/// Draws offsets from a shrinking window of this width around 0 until `is_in_slice` takes one.
/// Returns it, unless the search gave up, and how often the window shrank.
pub(crate) fn shrink_to_slice(
    width: f64,
    rng: &mut Stream,
    mut is_in_slice: impl FnMut(f64) -> bool,
) -> (Option<f64>, u32) {
    const MOST_SHRINKS: u32 = 100;
    let low = -width * rng.uniform();
    let mut window = [low, low + width];
    for shrinks in 0..MOST_SHRINKS {
        let offset = window[0] + (window[1] - window[0]) * rng.uniform();
        if is_in_slice(offset) {
            return (Some(offset), shrinks);
        }
        window[usize::from(offset > 0.0)] = offset;
    }
    (None, MOST_SHRINKS)
}
