//! A kernel in its place in a plan.

use gibbous_scan::{
    Chain, Conditional, Context, Footprint, Purpose, Scan, Step, StepError, Stream, chain_key,
};

use crate::State;
use crate::kernel::{Kernel, Turn};
use crate::state::Scratch;

/// One step of a [`Plan`](crate::Plan).
pub struct PlannedStep {
    pub(super) kernel: Box<dyn Kernel>,
    /// Which of the state's tunings is its own.
    pub(super) index: usize,
    /// The first node that it updates.
    pub(super) node: u32,
    /// It belongs to the safety net, which also runs a few times before a chain starts.
    pub(super) is_net: bool,
}

const FOREIGN: &str = "the state belongs to another plan";

impl PlannedStep {
    /// The step's share of a state, for an update that leaves the log posterior unknown.
    pub(super) fn lend<'a>(&self, state: &'a mut State) -> Result<Turn<'a>, StepError> {
        state.ln_posterior = None;
        let own = state.steps.get_mut(self.index);
        Ok(Turn {
            values: &mut state.values,
            own: own.ok_or_else(|| StepError::new(FOREIGN))?,
            scratch: &mut state.scratch,
            ln_posterior: None,
        })
    }

    #[inline]
    fn run(&self, state: &mut State, context: &mut Context) {
        let State {
            values,
            ln_posterior,
            steps,
            scratch,
        } = state;
        *ln_posterior = self.kernel.update(
            Turn {
                values,
                own: &mut steps[self.index],
                scratch,
                ln_posterior: *ln_posterior,
            },
            context,
        );
    }
}

impl Step<State> for PlannedStep {
    #[inline]
    fn update(&self, state: &mut State, context: &mut Context) -> Result<(), StepError> {
        if self.index >= state.steps.len() {
            return Err(StepError::new(FOREIGN));
        }
        self.run(state, context);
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
        state.ln_posterior = None;
        exact.draw(&mut state.values, &mut state.scratch, rng);
        Ok(())
    }

    fn ln_density(&self, state: &mut State) -> f64 {
        self.kernel.exact().map_or(f64::NAN, |exact| {
            exact.ln_density(&state.values, &mut state.scratch)
        })
    }
}

/// An untuned state for a scan.
pub(super) fn fresh_state(scan: &Scan<PlannedStep>, values: Vec<f64>) -> State {
    let steps = scan
        .steps()
        .map(|step| step.kernel.initial_state())
        .collect();
    State {
        values,
        ln_posterior: None,
        steps,
        scratch: Scratch::default(),
    }
}

/// Operations in one iteration, on average, with the tuning of `state`.
pub(super) fn cost_of(scan: &Scan<PlannedStep>, state: &State) -> f64 {
    match scan {
        Scan::Step(step) => step.kernel.cost(&state.steps[step.index]),
        Scan::Cycle(parts) => parts.iter().map(|part| cost_of(part, state)).sum(),
        Scan::Mix(branches) => branches
            .iter()
            .map(|(weight, branch)| weight * cost_of(branch, state))
            .sum(),
    }
}

/// Runs the safety net a few times on a new chain. Slices find their way from a poor start more
/// surely than Newton's method, which comes next.
pub(super) fn settle(scan: &Scan<PlannedStep>, chain: &mut Chain<State>) {
    const BUDGET: f64 = 200_000.0;
    let net: Vec<_> = scan.steps().filter(|step| step.is_net).collect();
    let cost: f64 = net
        .iter()
        .map(|step| step.kernel.cost(&chain.state.steps[step.index]))
        .sum();
    let key = chain_key(chain.seed(), chain.index(), Purpose::Tuning);
    for sweep in 0..(BUDGET / cost).min(50.0) as u64 {
        net.iter().for_each(|step| {
            step.run(
                &mut chain.state,
                &mut Context::new(key.with(sweep).with(step.index as u64), 0, true),
            )
        });
    }
}
