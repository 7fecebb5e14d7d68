//! The ways to update a batch of conditionally independent sites, one lane each.

mod enumerate;
pub(crate) mod exact;
mod lattice;
mod line;
mod slice;
mod target;

use gibbous_math::Stream;
use gibbous_scan::{Context, Footprint};

pub(crate) use enumerate::Enumerate;
pub(crate) use line::Move;
pub(crate) use slice::{Search, Slice};
pub(crate) use target::Target;

use crate::state::{Scratch, StepState};

/// An update that leaves the posterior invariant.
pub(crate) trait Kernel: Send + Sync {
    fn update(
        &self,
        values: &mut [f64],
        own: &mut StepState,
        scratch: &mut Scratch,
        context: &mut Context,
    );

    fn footprint(&self) -> Footprint;

    fn initial_tuning(&self) -> Vec<f64> {
        Vec::new()
    }

    fn exact(&self) -> Option<&dyn ExactKernel> {
        None
    }
}

/// An update that draws from the full conditional.
pub(crate) trait ExactKernel: Send + Sync {
    fn draw(&self, values: &mut [f64], scratch: &mut Scratch, rng: &mut Stream);

    /// The normalised log density of the present values.
    fn ln_density(&self, values: &[f64], scratch: &mut Scratch) -> f64;

    fn footprint(&self) -> Footprint;
}

impl<T: ExactKernel> Kernel for T {
    fn update(
        &self,
        values: &mut [f64],
        _: &mut StepState,
        scratch: &mut Scratch,
        context: &mut Context,
    ) {
        self.draw(values, scratch, &mut context.rng);
    }

    fn footprint(&self) -> Footprint {
        ExactKernel::footprint(self)
    }

    fn exact(&self) -> Option<&dyn ExactKernel> {
        Some(self)
    }
}
