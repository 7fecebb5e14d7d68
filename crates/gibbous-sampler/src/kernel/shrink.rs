//! One slice update along one line, for kernels that have no lanes.

use gibbous_coupling::fork;
use gibbous_math::Stream;

use super::coupling::phase_on_grid;

/// Draws offsets from a shrinking window of this width around 0 until `is_in_slice` takes one.
/// Returns it, unless the search gave up, and how often the window shrank.
pub(crate) fn shrink_to_slice(
    width: f64,
    rng: &mut Stream,
    is_in_slice: impl FnMut(f64) -> bool,
) -> (Option<f64>, u32) {
    shrink_on_grid(None, width, rng, is_in_slice)
}

/// The same in law. Given its `position` on the line, a copy tries the points that a nearby one
/// with the same `rng` does, and takes just one number from it.
pub(crate) fn shrink_on_grid(
    position: Option<f64>,
    width: f64,
    rng: &mut Stream,
    mut is_in_slice: impl FnMut(f64) -> bool,
) -> (Option<f64>, u32) {
    const MOST_SHRINKS: u32 = 100;
    let mut own = position.map(|_| fork(rng).stream());
    let rng = own.as_mut().unwrap_or(rng);
    let shift = rng.uniform();
    let low = -width * position.map_or(shift, |position| phase_on_grid(position, width, shift));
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
