//! A plan's scan, made to move two copies of a chain until they meet.

use std::collections::{BTreeMap, BTreeSet};

use gibbous_coupling::{CoupledStep, fork};
use gibbous_expr::{Function, Id, Node};
use gibbous_graph::Model;
use gibbous_scan::{Context, Footprint, Scan, Step, StepError};
use gibbous_syntax::Error;

use super::step::cost_of;
use super::{Plan, PlannedStep};
use crate::State;
use crate::block::ADDED_SPREAD;
use crate::kernel::{Caveat, Coupling};

/// A plan with a coupling for each step. As a [`Step`] it is the plan's scan after warm-up, but
/// for what [`caveats`](Self::caveats) says. The copies of a pair must have one tuning.
#[derive(Clone)]
pub struct CoupledPlan<'a> {
    plan: &'a Plan,
    scan: Scan<PairStep<'a>>,
    /// What the scan updates.
    slots: Vec<u32>,
    /// Sets of unknowns with one prior that the model sorts.
    sorted: Vec<Vec<u32>>,
}

/// A step that runs with some chance, which is kept here so that copies can take it separately.
#[derive(Clone, Copy)]
struct PairStep<'a> {
    step: &'a PlannedStep,
    coupling: &'a dyn Coupling,
    chance: f64,
    reach: f64,
}

impl Step<State> for PairStep<'_> {
    fn update(&self, state: &mut State, context: &mut Context) -> Result<(), StepError> {
        if context.rng.uniform() < self.chance {
            self.step.update(state, context)?;
            let key = fork(&mut context.rng);
            self.coupling.add_step(self.step.lend(state)?, key)?;
        }
        Ok(())
    }

    fn footprint(&self) -> Footprint {
        self.step.footprint()
    }
}

impl CoupledStep<State> for PairStep<'_> {
    fn update_pair(&self, [x, y]: [&mut State; 2], context: &mut Context) -> Result<(), StepError> {
        if self.coupling.needs_independence([&x.values, &y.values]) {
            self.update(x, context)?;
            self.update(y, context)
        } else if context.rng.uniform() < self.chance {
            let pair = [self.step.lend(x)?, self.step.lend(y)?];
            self.coupling
                .update_pair(pair, fork(&mut context.rng), self.reach)
        } else {
            Ok(())
        }
    }
}

/// The variables that have these unknowns, as a list for a message.
fn variable_names(model: &Model, slots: impl IntoIterator<Item = u32>) -> String {
    let variables: BTreeSet<_> = slots
        .into_iter()
        .map(|slot| model.prior(slot).variable)
        .collect();
    let names: Vec<_> = variables
        .into_iter()
        .map(|index| format!("`{}`", model.variables()[index].name()))
        .collect();
    names.join(", ")
}

fn couple_scan<'a>(
    model: &Model,
    scan: &'a Scan<PlannedStep>,
) -> Result<Scan<PairStep<'a>>, Error> {
    let couple_step = |step: &'a PlannedStep, chance| {
        let coupling = step.kernel.coupling().ok_or_else(|| {
            let names = variable_names(model, step.footprint().writes);
            let message = format!(
                "the step that updates {names} has no coupling, so its mixing cannot be bounded"
            );
            model.error_at(step.node, message).help(
                "`gibbous plan` describes the step; a scan without it, such as `single-site`, can be bounded",
            )
        })?;
        Ok(Scan::Step(PairStep {
            step,
            coupling,
            chance,
            reach: f64::INFINITY,
        }))
    };
    match scan {
        Scan::Step(step) => couple_step(step, 1.0),
        Scan::Cycle(parts) => {
            let parts = parts.iter().map(|part| couple_scan(model, part));
            parts.collect::<Result<_, _>>().map(Scan::Cycle)
        }
        Scan::Mix(branches) => match &branches[..] {
            [(chance, Scan::Step(step)), (_, other)] if other.steps().next().is_none() => {
                couple_step(step, *chance)
            }
            branches => {
                let branches = branches
                    .iter()
                    .map(|(weight, branch)| Ok((*weight, couple_scan(model, branch)?)));
                Scan::weighted(branches.collect::<Result<Vec<_>, Error>>()?)
                    .map_err(|why| Error::new(why.to_string()))
            }
        },
    }
}

/// The arguments of each `sort` that are scalar unknowns of one prior, among `slots`.
fn sorted_sets(model: &Model, slots: &[u32]) -> Vec<Vec<u32>> {
    let graph = model.graph();
    let set_at = |id| {
        let Node::Call {
            function: Function::Sort,
            arguments,
            ..
        } = graph.node(id)
        else {
            return None;
        };
        let items = graph.items(graph.items(arguments)[0]).iter();
        let set: Vec<_> = items.map(|&item| model.slot(item)).collect::<Option<_>>()?;
        let first = model.prior(*set.first()?);
        let is_alike = |slot: &u32| {
            let prior = model.prior(*slot);
            slots.binary_search(slot).is_ok()
                && model.slot(prior.value).is_some()
                && (prior.law, &prior.arguments[1..]) == (first.law, &first.arguments[1..])
        };
        set.iter().all(is_alike).then_some(set)
    };
    (0..graph.len()).map(Id::new).filter_map(set_at).collect()
}

impl<'a> CoupledPlan<'a> {
    /// Fails, naming it, if a step has no coupling.
    pub fn new(plan: &'a Plan) -> Result<Self, Error> {
        let mut slots = plan.scan().footprint().writes;
        slots.sort_unstable();
        slots.dedup();
        Ok(CoupledPlan {
            plan,
            scan: couple_scan(plan.sampled_model(), plan.scan())?,
            sorted: sorted_sets(plan.sampled_model(), &slots),
            slots,
        })
    }

    /// The reaches worth trying, those for many unknowns first. See [`gibbous_coupling::couple`].
    pub fn reaches(&self) -> Vec<f64> {
        let unknowns = self.slots.len() as f64;
        match self.scan.steps().any(|step| step.coupling.uses_reach()) {
            true => vec![0.03 / unknowns, 0.3 / unknowns.sqrt(), f64::INFINITY],
            false => vec![f64::INFINITY],
        }
    }

    /// It changes how soon copies meet, and not how either moves.
    #[must_use]
    pub fn with_reach(&self, reach: f64) -> Self {
        let mut coupled = self.clone();
        coupled.scan = coupled.scan.map(|step| PairStep { reach, ..step });
        coupled
    }

    /// A state with the tuning of `tuned` and the values of `start`. Unknowns that the model sorts
    /// are put in the order that they have in `tuned`, since a chain seldom changes it.
    pub fn copy_at(&self, tuned: &State, start: &State) -> State {
        let mut copy = tuned.clone();
        let values = copy.values_mut();
        values.copy_from_slice(&start.values);
        for set in &self.sorted {
            let [order, wanted] = [start, tuned].map(|state| {
                let mut slots: Vec<_> = set.iter().map(|&slot| slot as usize).collect();
                slots.sort_by(|&a, &b| state.values[a].total_cmp(&state.values[b]));
                slots
            });
            for (from, to) in order.into_iter().zip(wanted) {
                values[to] = start.values[from];
            }
        }
        copy
    }

    pub fn have_met(&self, x: &State, y: &State) -> bool {
        let is_equal = |&slot: &u32| x.values[slot as usize] == y.values[slot as usize];
        self.slots.iter().all(is_equal)
    }

    /// Operations in one iteration of one copy, weighted to be about nanoseconds.
    pub fn cost(&self, tuned: &State) -> f64 {
        cost_of(self.plan.scan(), tuned)
    }

    /// A rough count of the operations in [`Plan::start`].
    pub fn start_cost(&self, tuned: &State) -> f64 {
        let single = 1e5 + 100.0 * self.plan.sampled_model().graph().size() as f64;
        match self.plan.may_have_modes {
            true => 5.0 * (single + 200.0 * self.cost(tuned)),
            false => single,
        }
    }

    pub fn has_hmc(&self) -> bool {
        let mut caveats = self.scan.steps().map(|step| step.coupling.caveat());
        caveats.any(|caveat| caveat == Some(Caveat::AddsMetropolis))
    }

    /// Each way in which a bound from this coupling is not simply one on the plan's scan.
    pub fn caveats(&self) -> Vec<String> {
        let model = self.plan.sampled_model();
        let mut slots: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for step in self.scan.steps() {
            if let Some(caveat) = step.coupling.caveat() {
                slots
                    .entry(caveat)
                    .or_default()
                    .extend(step.footprint().writes);
            }
        }
        let of_steps = slots.into_iter().map(|(caveat, slots)| {
            let names = variable_names(model, slots);
            match caveat {
                Caveat::AddsMetropolis => format!(
                    "So that copies can meet, each HMC update of {names} is followed by a random-walk Metropolis step of at most {ADDED_SPREAD} standard deviations, which `sample` does not make."
                ),
                Caveat::MeetsByRounding => format!(
                    "Copies of {names} may only converge, and count as met once they agree to 14 digits."
                ),
            }
        });
        let sorted = (!self.sorted.is_empty()).then(|| {
            format!(
                "The model sorts {}, and every start has them in one order. If the chain never changes that order, the bound is on the distance from the posterior given it.",
                variable_names(model, self.sorted.concat())
            )
        });
        of_steps.chain(sorted).collect()
    }
}

impl Step<State> for CoupledPlan<'_> {
    fn update(&self, state: &mut State, context: &mut Context) -> Result<(), StepError> {
        self.scan.update(state, context)
    }

    fn footprint(&self) -> Footprint {
        self.scan.footprint()
    }
}

impl CoupledStep<State> for CoupledPlan<'_> {
    fn update_pair(&self, pair: [&mut State; 2], context: &mut Context) -> Result<(), StepError> {
        self.scan.update_pair(pair, context)
    }
}
