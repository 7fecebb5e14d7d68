//! How a kernel moves two copies of a chain so that they meet.

use gibbous_scan::{Context, Key, StepError};

use super::{Kernel, Turn};

/// Copies that reach one point from different ones differ by about this share of it.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// What a bound from a coupling has to say about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Caveat {
    /// The coupled kernel is followed by a small Metropolis step.
    AddsMetropolis,
    /// The copies may only converge, and are made equal once rounding is all that parts them.
    MeetsByRounding,
}

/// A coupling of a kernel with itself, after warm-up and with one tuning.
pub(crate) trait Coupling: Send + Sync {
    /// Seen alone, each copy makes the kernel's update and then [`add_step`](Self::add_step).
    /// `reach` is that of [`gibbous_coupling::couple`].
    fn update_pair(&self, pair: [Turn; 2], key: Key, reach: f64) -> Result<(), StepError>;

    /// What the coupling adds to the kernel, for a copy that runs alone.
    fn add_step(&self, _: Turn, _: Key) -> Result<(), StepError> {
        Ok(())
    }

    fn uses_reach(&self) -> bool {
        false
    }

    /// Whether moving the copies alike would keep them apart.
    fn needs_independence(&self, _: [&[f64]; 2]) -> bool {
        false
    }

    fn caveat(&self) -> Option<Caveat> {
        None
    }
}

impl Turn<'_> {
    pub(crate) fn reborrow(&mut self) -> Turn<'_> {
        Turn {
            values: self.values,
            own: self.own,
            scratch: self.scratch,
            ln_posterior: self.ln_posterior,
        }
    }
}

/// Updates both copies with the same random numbers.
pub(crate) fn update_alike(kernel: &impl Kernel, pair: &mut [Turn; 2], key: Key) {
    for turn in pair {
        kernel.update(turn.reborrow(), &mut Context::new(key, 0, false));
    }
}

/// Gives the second copy the first's value wherever they are equal but for rounding.
pub(crate) fn merge_rounding([first, second]: &mut [Turn; 2], slots: &[u32]) {
    for &slot in slots {
        let (x, y) = (
            first.values[slot as usize],
            &mut second.values[slot as usize],
        );
        if (x - *y).abs() <= ROUNDING * x.abs() {
            *y = x;
        }
    }
}

/// How far along its window, as a share of the width, a point at `position` lies if windows are
/// the cells of a grid. A uniform `shift` of the grid makes that uniform too, and points in one
/// cell get one window.
pub(super) fn phase_on_grid(position: f64, width: f64, shift: f64) -> f64 {
    let cells = position / width;
    if cells.is_finite() {
        (cells.fract() + shift).rem_euclid(1.0)
    } else {
        shift
    }
}
