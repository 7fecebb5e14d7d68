//! A kernel in its place in a plan.

use gibbous_scan::{Conditional, Context, Footprint, Step, StepError, Stream};

use crate::State;
use crate::kernel::Kernel;

/// One step of a [`Plan`](crate::Plan).
pub struct PlannedStep {
    pub(super) kernel: Box<dyn Kernel>,
    /// Which of the state's tunings is its own.
    pub(super) index: usize,
    /// The first node that it updates.
    pub(super) node: u32,
}

impl Step<State> for PlannedStep {
    #[inline]
    fn update(&self, state: &mut State, context: &mut Context) -> Result<(), StepError> {
        let own = state
            .steps
            .get_mut(self.index)
            .ok_or_else(|| StepError::new("the state belongs to another plan"))?;
        self.kernel
            .update(&mut state.values, own, &mut state.scratch, context);
        Ok(())
    }

    fn footprint(&self) -> Footprint {
        self.kernel.footprint()
    }

    fn conditional(&self) -> Option<&dyn Conditional<State>> {
        self.kernel.exact().map(|_| self as _)
    }
}

impl Conditional<State> for PlannedStep {
    fn draw(&self, state: &mut State, rng: &mut Stream) -> Result<(), StepError> {
        let exact = self
            .kernel
            .exact()
            .ok_or_else(|| StepError::new("the step is not exact"))?;
        exact.draw(&mut state.values, &mut state.scratch, rng);
        Ok(())
    }

    fn ln_density(&self, state: &mut State) -> f64 {
        self.kernel.exact().map_or(f64::NAN, |exact| {
            exact.ln_density(&state.values, &mut state.scratch)
        })
    }
}
