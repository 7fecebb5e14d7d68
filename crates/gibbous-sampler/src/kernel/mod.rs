//! The ways to update a batch of conditionally independent sites, one lane each.

mod allocation;
mod coupling;
mod dice;
mod enumerate;
pub(crate) mod exact;
mod lattice;
mod line;
mod relabel;
mod shrink;
mod slice;
mod target;

use gibbous_math::Stream;
use gibbous_scan::{Context, Footprint};

pub(crate) use allocation::Allocation;
pub(crate) use coupling::{Caveat, Coupling, merge_rounding, update_alike};
pub(crate) use enumerate::Enumerate;
pub(crate) use line::Move;
pub(crate) use relabel::{Labelling, Relabel};
pub(crate) use shrink::{shrink_on_grid, shrink_to_slice};
pub(crate) use slice::{Search, Slice, adapted_width, width_gain};
pub(crate) use target::Target;

use crate::state::{Scratch, StepState};

/// What a kernel is lent of a chain's state.
pub(crate) struct Turn<'a> {
    pub(crate) values: &'a mut [f64],
    pub(crate) own: &'a mut StepState,
    pub(crate) scratch: &'a mut Scratch,
    /// The log posterior of the values, if the step before knew it.
    pub(crate) ln_posterior: Option<f64>,
}

/// An update that leaves the posterior invariant.
pub(crate) trait Kernel: Send + Sync {
    /// Returns the log posterior of the new values, if it came with them.
    fn update(&self, turn: Turn, context: &mut Context) -> Option<f64>;

    fn footprint(&self) -> Footprint;

    /// Operations per update with this tuning, weighted to be about nanoseconds.
    fn cost(&self, own: &StepState) -> f64;

    fn initial_state(&self) -> StepState {
        StepState::default()
    }

    fn exact(&self) -> Option<&dyn ExactKernel> {
        None
    }

    fn coupling(&self) -> Option<&dyn Coupling> {
        None
    }
}

/// An update that draws from the full conditional.
pub(crate) trait ExactKernel: Send + Sync {
    fn draw(&self, values: &mut [f64], scratch: &mut Scratch, rng: &mut Stream);

    /// The normalised log density of the present values.
    fn ln_density(&self, values: &[f64], scratch: &mut Scratch) -> f64;
}

/// An exact kernel on lanes, which needs no tuning.
trait ExactLanes: ExactKernel + Coupling {
    fn target(&self) -> &Target;

    /// How many times a draw evaluates the target.
    fn evaluations(&self) -> usize;
}

impl<T: ExactLanes> Kernel for T {
    fn update(&self, turn: Turn, context: &mut Context) -> Option<f64> {
        self.draw(turn.values, turn.scratch, &mut context.rng);
        None
    }

    fn footprint(&self) -> Footprint {
        self.target().footprint()
    }

    fn cost(&self, _: &StepState) -> f64 {
        self.target().cost(self.evaluations() as f64) + 8.0 * self.target().slots.len() as f64
    }

    fn exact(&self) -> Option<&dyn ExactKernel> {
        Some(self)
    }

    fn coupling(&self) -> Option<&dyn Coupling> {
        Some(self)
    }
}
