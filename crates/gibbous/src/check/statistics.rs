//! The functions of parameters and data whose laws are compared.

use std::collections::BTreeMap;

use gibbous_graph::Model;
use gibbous_sampler::Columns;

use super::simulator::Simulator;
use crate::Result;

/// Larger variables have this many elements tested singly, and all of them in sums.
const MOST_SINGLES: usize = 3;
/// A total this small beside its terms is one that is constrained to be 0.
const CANCELLED: f64 = 1e-9;

/// Each relation's log density, which involves the data; each variable's total; some unknowns; and
/// the products of neighbouring ones.
pub(super) struct Statistics<'a> {
    pub(super) names: Vec<String>,
    simulator: &'a Simulator,
    relations: Vec<Vec<u32>>,
    totals: Vec<Vec<usize>>,
    singles: Vec<usize>,
}

impl<'a> Statistics<'a> {
    pub(super) fn new(simulator: &'a Simulator, real: &Model) -> Result<Self> {
        let prior = &simulator.prior;
        let mut relations = BTreeMap::<_, Vec<u32>>::new();
        for &index in &simulator.factors {
            relations
                .entry(prior.factor(index).statement)
                .or_default()
                .push(index);
        }
        let relations: Vec<_> = relations.into_values().collect();
        let describe = |factors: &Vec<u32>| {
            let name = prior.variables()[prior.factor(factors[0]).variable].name();
            format!("log density of {name} (line {})", prior.line(factors[0]))
        };
        let mut names: Vec<_> = relations.iter().map(describe).collect();

        let mut variables = BTreeMap::<_, Vec<usize>>::new();
        for unknown in real.unknowns() {
            let factor = real.factor(unknown.factor);
            if factor.is_informative {
                variables
                    .entry(factor.variable)
                    .or_default()
                    .push(unknown.element as usize);
            }
        }
        // These leave out what goes into a `sort`, whose labels a chain need not mix over.
        let usual = Columns::choose(real, &[])?;
        let (mut totals, mut singles, mut labels) = (Vec::new(), Vec::new(), Vec::new());
        for (variable, elements) in variables {
            let variable = &real.variables()[variable];
            let Some(own) = prior.find_variable(variable.name()) else {
                continue;
            };
            let column = |&element: &usize| simulator.layout.column(own, element);
            if elements.len() > 1 {
                names.push(format!("sum of {}", variable.name()));
                totals.push(elements.iter().map(column).collect());
            }
            let is_large = usual
                .left_out
                .iter()
                .any(|(name, _)| name == variable.name());
            for element in elements
                .iter()
                .step_by(elements.len().div_ceil(MOST_SINGLES))
            {
                let name = variable.element_name(*element);
                if is_large || usual.columns.iter().any(|column| column.name == name) {
                    labels.push(name);
                    singles.push(column(element));
                }
            }
        }
        names.extend(labels.iter().cloned());
        names.extend(labels.windows(2).map(|pair| pair.join(" * ")));
        Ok(Statistics {
            names,
            simulator,
            relations,
            totals,
            singles,
        })
    }

    pub(super) fn of(&self, row: &[f64]) -> Vec<f64> {
        let (prior, values) = (&self.simulator.prior, self.simulator.evaluate(row));
        let ln_density = |factors: &Vec<u32>| {
            let terms = factors
                .iter()
                .map(|&k| prior.factor_at(k, &values).ln_density());
            // A NaN here may be only this formula's rounding.
            terms.sum::<f64>().max(f64::NEG_INFINITY)
        };
        let total = |columns: &Vec<usize>| {
            let terms = columns.iter().map(|&column| row[column]);
            let (sum, size) = (terms.clone().sum::<f64>(), terms.map(f64::abs).sum::<f64>());
            if sum.abs() < CANCELLED * size {
                0.0
            } else {
                sum
            }
        };
        (self.relations.iter().map(ln_density))
            .chain(self.totals.iter().map(total))
            .chain(self.singles.iter().map(|&column| row[column]))
            .chain(
                self.singles
                    .windows(2)
                    .map(|pair| row[pair[0]] * row[pair[1]]),
            )
            .collect()
    }
}
