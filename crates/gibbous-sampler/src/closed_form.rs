//! Recognising posteriors that are finite or exactly Gaussian, and writing them out.

use gibbous_expr::{Facts, Id, Memory, Node, Value};
use gibbous_graph::Model;
use gibbous_math::Space;

use crate::Outline;
use crate::algebra::{Fidelity, Lane, Local, Quadratic, Refusal};
use crate::parallel::map_in_order;
use crate::posterior::Total;

/// Operations that writing out a posterior may take.
const MOST_WORK: f64 = 4e10;
const MOST_ENTRIES: f64 = 2e7;
const STATES_PER_PART: usize = 1 << 14;

/// A posterior over the coordinates of an [`Outline`].
pub enum ClosedForm {
    /// Each coordinate takes `shape` whole values, from its `least` up.
    Finite {
        least: Vec<f64>,
        shape: Vec<usize>,
        /// The last coordinate varies fastest.
        ln_weights: Vec<f64>,
    },
    /// The lower triangle of the precision, by row and column. It need not be positive definite.
    Gaussian(Vec<(usize, usize, f64)>),
}

impl Outline {
    /// The posterior written out, or why it cannot be.
    pub fn closed_form(&self, most_states: usize) -> Result<ClosedForm, String> {
        let model = &self.model;
        let facts: Vec<_> = (0..self.slots.len()).map(|k| self.facts(k)).collect();
        let refuse = |coordinate: usize, why: &'static str| {
            let factor = Some(self.prior(coordinate));
            Err(Refusal { factor, why }.describe(model))
        };
        if facts.iter().all(|facts| facts.integer) {
            let is_endless = |facts: &Facts| !(facts.high() - facts.low()).is_finite();
            return match facts.iter().position(is_endless) {
                Some(coordinate) => refuse(coordinate, "has no end of possible values"),
                None => self.enumerate(&facts, most_states),
            };
        }
        for (coordinate, facts) in facts.iter().enumerate() {
            if facts.integer {
                return refuse(coordinate, "is discrete, while other unknowns are not");
            } else if facts.low().is_finite() || facts.high().is_finite() {
                return refuse(coordinate, "is bounded, and so is not normal");
            } else if model.space(self.prior(coordinate)) != Space::Real {
                return refuse(coordinate, "is constrained, and so is not normal");
            }
        }
        self.quadratic().map_err(|why| why.describe(model))
    }

    fn enumerate(&self, facts: &[Facts], most_states: usize) -> Result<ClosedForm, String> {
        let extent = |facts: &Facts| facts.high() - facts.low() + 1.0;
        let states: f64 = facts.iter().map(extent).product();
        if states > most_states as f64 {
            let digits: f64 = facts.iter().map(|facts| extent(facts).log10()).sum();
            return Err(format!(
                "it has about 10^{digits:.1} states, and the limit is {most_states}"
            ));
        }
        let total = Total::of(&self.model, |_| true);
        if states * total.cost() > MOST_WORK {
            return Err(format!("weighing its {states} states would take too long"));
        }
        let least: Vec<_> = facts.iter().map(|facts| facts.low()).collect();
        let shape: Vec<_> = facts.iter().map(|facts| extent(facts) as usize).collect();
        let firsts: Vec<_> = (0..states as usize).step_by(STATES_PER_PART).collect();
        let parts = map_in_order(&firsts, firsts.len() > 1, |&first| {
            let count = STATES_PER_PART.min(states as usize - first);
            self.weigh(&total, facts, first, count)
        });
        Ok(ClosedForm::Finite {
            least,
            shape,
            ln_weights: parts.concat(),
        })
    }

    /// The log densities of `count` states in a row.
    fn weigh(&self, total: &Total, facts: &[Facts], first: usize, count: usize) -> Vec<f64> {
        let (mut values, mut memory) = (vec![0.0; self.model.unknowns().len()], Memory::default());
        let digits = || self.slots.iter().zip(facts).rev();
        let mut rest = first;
        for (&slot, facts) in digits() {
            let extent = (facts.high() - facts.low()) as usize + 1;
            values[slot as usize] = facts.low() + (rest % extent) as f64;
            rest /= extent;
        }
        let weigh_and_step = |_| {
            let ln_density = total.at(&values, &mut memory);
            for (&slot, facts) in digits() {
                let value = &mut values[slot as usize];
                if *value < facts.high() {
                    *value += 1.0;
                    break;
                }
                *value = facts.low();
            }
            // As in sampling, a state whose density cannot be computed is impossible.
            ln_density.max(f64::NEG_INFINITY)
        };
        (0..count).map(weigh_and_step).collect()
    }

    fn quadratic(&self) -> Result<ClosedForm, Refusal> {
        let model = &self.model;
        let factors: Vec<_> = model.informative_factors().collect();
        check_fill(model, &factors, self.slots.len())?;
        let lane = Lane {
            site: &[],
            slots: self.slots.as_slice().into(),
            factors: &factors,
        };
        let mut local = Local::new(model, &[lane]);
        let is_open = |end: &Value| end.known().is_some_and(f64::is_infinite);
        if !local.bounds(0).iter().all(is_open) {
            return Err(Refusal::because("the data bound its unknown"));
        }
        let terms = local.terms(0).to_vec();
        let quadratic = Quadratic::of(local.graph_mut(), &terms, Fidelity::UpToConstant)?;
        let unknown = || Refusal::because("its precision is not fixed by the data");
        let place = |slot: u32| local.place_of_slot(slot).ok_or_else(unknown);
        let mut precision = Vec::with_capacity(quadratic.precision.len());
        for ((a, b), value) in quadratic.precision {
            let (a, b) = (place(a)?, place(b)?);
            precision.push((a.max(b), a.min(b), value.known().ok_or_else(unknown)?));
        }
        Ok(ClosedForm::Gaussian(precision))
    }
}

/// Refuses, in linear time, a precision that might be too dense to write out.
fn check_fill(model: &Model, factors: &[u32], dimension: usize) -> Result<(), Refusal> {
    let (graph, dimension) = (model.graph(), dimension as f64);
    let mut most_inputs = vec![0.0; graph.len()];
    for id in (0..graph.len()).map(Id::new) {
        let mut count = f64::from(matches!(graph.node(id), Node::Input(_)));
        graph.for_each_operand(id, |operand| count += most_inputs[operand.index()]);
        most_inputs[id.index()] = f64::min(count, dimension);
    }
    let entries_of = |&index: &u32| {
        let arguments = model.factor(index).arguments.iter();
        let count: f64 = arguments.map(|id| most_inputs[id.index()]).sum();
        count.min(dimension).powi(2) / 2.0
    };
    let work: f64 = factors.iter().map(entries_of).sum();
    if work > MOST_WORK || work.min(dimension * dimension / 2.0) > MOST_ENTRIES {
        return Err(Refusal::because("its precision would be too dense"));
    }
    Ok(())
}
