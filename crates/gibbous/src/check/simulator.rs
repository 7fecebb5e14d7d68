//! Drawing parameters and data together.

use std::sync::Arc;

use gibbous_graph::{Law, Model};
use gibbous_sampler::{Monitor, Plan, Settings};
use gibbous_scan::Key;
use gibbous_syntax::{Array, Data, Source};

use super::layout::{Layout, pick};
use super::template::{Observed, Template};
use crate::Result;

/// Simulated data may be this many times as large as the real ones.
const LARGEST_RATIO: f64 = 1e3;
/// Beyond these sizes, sums lose their smaller terms and probabilities round to 1.
const MODERATE: std::ops::Range<f64> = 1e-15..1e12;

/// One variable whose observed elements are drawn.
struct Response {
    name: String,
    array: Array,
    /// Each element with its column.
    places: Vec<(usize, usize)>,
    limit: f64,
}

pub(super) struct Simulator {
    /// The model with the responses unobserved.
    pub(super) prior: Arc<Model>,
    /// The text that is fitted to each draw.
    pub(super) source: Source,
    pub(super) layout: Layout,
    /// The prior's factors in the variables that shape the real posterior.
    pub(super) factors: Vec<u32>,
    unknowns: Vec<usize>,
    plan: Plan,
    monitor: Monitor,
    data: Data,
    responses: Vec<Response>,
    seed: u64,
}

impl Simulator {
    pub(super) fn new(template: &Template, source: &Source) -> Result<Simulator> {
        // What looks like a covariate may hang on a response.
        let simulator = Simulator::drawing(template, source, |seen| !seen.is_covariate)?;
        let is_forward = |slot| !simulator.prior.prior(slot).is_informative;
        match (0..simulator.unknowns.len() as u32).all(is_forward) {
            true => Ok(simulator),
            false => Simulator::drawing(template, source, |_| true),
        }
    }

    fn drawing(
        template: &Template,
        source: &Source,
        is_drawn: fn(&Observed) -> bool,
    ) -> Result<Simulator> {
        let drawn = template.observed.iter().filter(|(_, seen)| is_drawn(seen));
        let mut data = template.data.clone();
        for (name, seen) in drawn.clone() {
            if let Some(mut array) = data.get(name).cloned() {
                seen.elements
                    .iter()
                    .for_each(|&k| array.values[k] = f64::NAN);
                data.insert(name, array);
            }
        }
        let prior = Model::compile(source, data.clone(), template.seed).map_err(|error| {
            error.note("the check simulates the observed nodes, so they cannot also set a size, a loop or their own prior: give those a copy under another name")
        })?;
        let (prior, real) = (Arc::new(prior), template.real);
        let layout = Layout::new(&prior, real)?;
        let response = |(name, seen): (&String, &Observed)| {
            let variable = prior.find_variable(name)?;
            let place = |&element: &usize| (element, layout.column(variable, element));
            Some(Response {
                name: name.clone(),
                array: data.get(name)?.clone(),
                places: seen.elements.iter().map(place).collect(),
                limit: LARGEST_RATIO * seen.largest,
            })
        };
        let responses = drawn.filter_map(response).collect();

        let mut matters = vec![false; real.variables().len()];
        (real.informative_factors()).for_each(|index| matters[real.factor(index).variable] = true);
        let matters: Vec<_> = (prior.variables().iter())
            .map(|variable| {
                real.find_variable(variable.name())
                    .is_some_and(|k| matters[k])
            })
            .collect();
        let factors = (0..prior.factor_count()).filter(|&k| matters[prior.factor(k).variable]);
        let plan = Plan::new(prior.clone(), &Settings::default())?;
        Ok(Simulator {
            factors: factors.collect(),
            unknowns: layout.unknowns(&prior),
            monitor: layout.monitor(&plan)?,
            seed: template.seed,
            source: source.clone(),
            prior,
            layout,
            plan,
            data,
            responses,
        })
    }

    pub(super) fn simulated(&self) -> Vec<String> {
        self.responses.iter().map(|x| x.name.clone()).collect()
    }

    pub(super) fn draw(&self, key: Key) -> Vec<f64> {
        let mut state = self.plan.state_at(vec![0.0; self.unknowns.len()]);
        self.monitor.row(&mut state, key).to_vec()
    }

    /// The value of each node of the prior's graph.
    pub(super) fn evaluate(&self, row: &[f64]) -> Vec<f64> {
        self.prior.graph().evaluate_all(&pick(row, &self.unknowns))
    }

    /// Looks at the data alone, so choosing draws by it leaves each posterior as it is.
    pub(super) fn has_usable_data(&self, row: &[f64]) -> bool {
        self.responses.iter().all(|response| {
            let mut places = response.places.iter();
            places.all(|&(_, column)| row[column].abs() <= response.limit)
        })
    }

    pub(super) fn has_density(&self, row: &[f64]) -> bool {
        let values = self.evaluate(row);
        let holds = |&index: &u32| {
            self.prior
                .factor_at(index, &values)
                .ln_density()
                .is_finite()
        };
        self.factors.iter().all(holds)
    }

    /// Whether a draw is well clear of overflow.
    pub(super) fn is_moderate(&self, row: &[f64]) -> bool {
        let values = self.evaluate(row);
        let is_moderate = |&index: &u32| {
            let factor = self.prior.factor(index);
            let arguments = factor.parameters.iter().chain([&factor.value]);
            !matches!(factor.law, Law::Scalar(_))
                || (arguments.map(|id| values[id.index()].abs()))
                    .all(|size| size == 0.0 || MODERATE.contains(&size))
        };
        self.has_usable_data(row) && self.factors.iter().all(is_moderate) && self.has_density(row)
    }

    /// The model given the data of a draw.
    pub(super) fn observe(&self, row: &[f64]) -> Result<Arc<Model>> {
        let mut data = self.data.clone();
        for response in &self.responses {
            let mut array = response.array.clone();
            for &(element, column) in &response.places {
                array.values[element] = row[column];
            }
            data.insert(&response.name, array);
        }
        Ok(Arc::new(Model::compile(&self.source, data, self.seed)?))
    }
}
