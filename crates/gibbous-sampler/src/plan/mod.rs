//! A scan over a model, with a kernel for each of its steps.

mod auto;
pub(crate) mod batch;
mod choose;
mod claims;
mod coupled;
mod design;
mod deviations;
mod expand;
mod explore;
mod group;
mod labels;
pub(crate) mod method;
mod outline;
mod pilot;
mod report;
mod schedule;
mod selection;
mod stage;
mod step;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gibbous_graph::Model;
use gibbous_scan::{Chain, Purpose, Request, Scan, Selector, chain_key};
use gibbous_syntax::{Data, Error};

use self::choose::choose;
pub(crate) use self::claims::Claims;
pub use self::coupled::CoupledPlan;
pub(crate) use self::deviations::Deviations;
pub use self::expand::{Namespace, expand_to_blocks};
use self::expand::{Nodes, check_picks, expand};
use self::explore::best_start;
pub use self::outline::{Outline, SampledVariable};
pub use self::report::{CollapseReport, Report, StepReport};
use self::schedule::Schedule;
use self::stage::Builder;
pub use self::step::PlannedStep;
use self::step::{fresh_state, settle};
use crate::collapse::{Collapsed, Scope};
use crate::site::Structure;
use crate::start::starting_values;
use crate::{Column, Monitor, State};

/// Divergences or failures in a larger share of the iterations than this spoil a run.
const TOLERABLE_SHARE: f64 = 0.02;

/// What a user may say about how to sample.
#[derive(Clone, Debug)]
pub struct Settings {
    pub scan: Scan<Request>,
    /// What to integrate out. The scan `auto` adds to it.
    pub collapse: Vec<Selector>,
    /// Of the trial that `auto` runs where it is in doubt.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            scan: Scan::Step(Request::Auto),
            collapse: Vec::new(),
            seed: 0,
        }
    }
}

/// How to sample a model. It never changes, so chains share it.
pub struct Plan {
    model: Arc<Model>,
    deviations: Deviations,
    collapsed: Collapsed,
    scan: Scan<PlannedStep>,
    knows_posterior: bool,
    may_have_modes: bool,
    report: Report,
}

/// Something that happened `count` times.
#[derive(Clone, Debug)]
pub struct Incident {
    pub message: String,
    pub count: u64,
    pub spoils_trust: bool,
}

/// The collapses and the scan that a user has spelt out.
fn follow(model: &Arc<Model>, settings: &Settings) -> Result<(Collapsed, Schedule), Error> {
    let (collapsed, analysis) = Collapsed::new(
        model,
        &settings.collapse,
        Scope::Nothing,
        &Claims::default(),
    )?;
    let structure = Structure::with(&collapsed.model, analysis);
    let mut builder = Builder::new(&structure, model);
    let nodes = Nodes {
        structure: &structure,
        names: &builder.names,
    };
    let orders = expand(&nodes, settings.scan.clone(), &[])?;
    let stages = orders.try_flat_map(|order| builder.stage(order).map(Scan::Step))?;
    let schedule = Schedule::new(stages, &builder.names);
    Ok((collapsed, schedule))
}

fn is_sampled(model: &Model, variable: usize) -> bool {
    (0..model.unknowns().len() as u32)
        .map(|slot| model.prior(slot))
        .any(|prior| prior.variable == variable && prior.is_informative)
}

impl Plan {
    /// Fails if the settings name what is not an unknown, miss one, or ask for the impossible.
    pub fn new(model: Arc<Model>, settings: &Settings) -> Result<Plan, Error> {
        check_picks(&model)?;
        let plan = Plan::with(Deviations::none(&model), model.clone(), settings)?;
        let is_auto = settings.scan == Scan::Step(Request::Auto);
        match is_auto
            .then(|| Deviations::needed_by(&plan, settings.seed))
            .flatten()
        {
            Some(deviations) => Plan::with(deviations, model, settings),
            None => Ok(plan),
        }
    }

    fn with(deviations: Deviations, model: Arc<Model>, settings: &Settings) -> Result<Plan, Error> {
        let (collapsed, schedule) = match settings.scan {
            Scan::Step(Request::Auto) => choose(&deviations.model, settings)?,
            _ => follow(&deviations.model, settings)?,
        };
        let Schedule {
            scan,
            text,
            rows,
            notes,
            cautions,
            warmup,
            knows_posterior,
            may_have_modes,
        } = schedule;
        collapsed.check_unread(scan.steps())?;

        let predictive = (0..model.unknowns().len() as u32)
            .map(|slot| model.prior(slot))
            .filter(|prior| !prior.is_informative);
        let predictive: BTreeSet<_> = predictive.map(|prior| prior.variable).collect();
        let predictive = predictive
            .into_iter()
            .map(|index| model.variables()[index].name().to_owned())
            .collect();
        let report = Report {
            scan: text,
            collapsed: collapsed.reports.clone(),
            steps: rows,
            notes: deviations.notes().chain(notes).collect(),
            cautions,
            predictive,
            warmup,
        };
        Ok(Plan {
            model,
            deviations,
            collapsed,
            scan,
            knows_posterior,
            may_have_modes,
            report,
        })
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// The model with whatever is collapsed integrated out. Under `auto`, an effect whose spread
    /// may be lost in rounding stands there, and in the state, for its deviation from its mean.
    pub fn sampled_model(&self) -> &Arc<Model> {
        &self.collapsed.model
    }

    /// What a [`Chain`] advances by.
    pub fn scan(&self) -> &Scan<PlannedStep> {
        &self.scan
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Chain number `index`, from 0, at starting values that `inits` may give in part.
    /// `warmup` is by default what the plan needs.
    pub fn start(
        &self,
        seed: u64,
        index: u32,
        inits: Option<&Data>,
        warmup: Option<u64>,
    ) -> Result<Chain<State>, Error> {
        let (key, sampled) = (
            chain_key(seed, index, Purpose::Start),
            &self.collapsed.model,
        );
        // Collapsed unknowns need no values, but a failure is best explained in the user's own terms.
        let from_original = |key| {
            let values = starting_values(&self.model, inits, key)?;
            Ok(self.deviations.subtract_means(&self.model, values))
        };
        let start = |key| match Arc::ptr_eq(sampled, &self.model) || !self.deviations.is_empty() {
            true => from_original(key),
            false => starting_values(sampled, inits, key).or_else(|_| from_original(key)),
        };
        let gives_start = |inits: &Data| {
            inits.iter().any(|(name, _)| {
                self.model
                    .find_variable(name)
                    .is_some_and(|variable| is_sampled(sampled, variable))
            })
        };
        let explores = self.may_have_modes && warmup != Some(0) && !inits.is_some_and(gives_start);
        let values = if explores {
            best_start(sampled, &self.scan, key, start)?
        } else {
            start(key)?
        };
        let mut chain = Chain::new(
            self.state_at(values),
            seed,
            index,
            warmup.unwrap_or(self.report.warmup),
        );
        if chain.warmup() > 0 {
            settle(&self.scan, &mut chain);
        }
        Ok(chain)
    }

    /// An untuned state with these values of the unknowns, which must have positive density.
    pub fn state_at(&self, values: Vec<f64>) -> State {
        fresh_state(&self.scan, values)
    }

    /// What turns this plan's states into rows of these columns.
    pub fn monitor(&self, columns: &[Column]) -> Monitor {
        Monitor::new(
            &self.model,
            &self.deviations,
            &self.collapsed,
            columns,
            self.knows_posterior,
        )
    }

    /// What went wrong in a chain since its warm-up.
    pub fn incidents(&self, chain: &Chain<State>) -> Vec<Incident> {
        let mut counts = BTreeMap::new();
        for (step, own) in self
            .scan
            .steps()
            .zip(&chain.state.steps)
            .filter(|(_, own)| own.invalid + own.divergent + own.failed > 0)
        {
            let totals = counts
                .entry((
                    self.model.line(step.node),
                    self.model.factor(step.node).variable,
                ))
                .or_insert([0; 3]);
            *totals = [
                totals[0] + own.invalid,
                totals[1] + own.divergent,
                totals[2] + own.failed,
            ];
        }
        let iterations = chain.iteration().saturating_sub(chain.warmup()) as f64;
        let mut incidents = Vec::new();
        for ((line, variable), [invalid, divergent, failed]) in counts {
            let step = format!(
                "the step for `{}` (line {line})",
                self.model.variables()[variable].name()
            );
            let message =
                format!("{step} rejected proposals at which the density could not be computed");
            incidents.push(Incident {
                message,
                count: invalid,
                spoils_trust: false,
            });
            let message = format!(
                "{step} had divergent trajectories, so it may visit a narrow part of the posterior too seldom"
            );
            incidents.push(Incident {
                message,
                count: divergent,
                spoils_trust: divergent as f64 > TOLERABLE_SHARE * iterations,
            });
            let message = format!(
                "{step} met a precision matrix that is singular to machine precision: a scale may be too near 0, or a flat prior improper"
            );
            // Rare cases are only proposals from far beyond the posterior.
            incidents.extend(
                (failed as f64 > TOLERABLE_SHARE * iterations).then_some(Incident {
                    message,
                    count: failed,
                    spoils_trust: true,
                }),
            );
        }
        incidents.retain(|incident| incident.count > 0);
        incidents
    }
}
