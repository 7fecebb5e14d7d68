//! Rows that hold every element of a model's stochastic variables.

use std::collections::{BTreeSet, HashMap};

use gibbous_graph::Model;
use gibbous_sampler::{Columns, Monitor, Plan};
use gibbous_scan::Selector;

use crate::Result;

/// Serves every model of one text, whichever of its nodes are data.
pub(super) struct Layout {
    selectors: Vec<Selector>,
    /// By variable and element; meaningless for what is not in a row.
    columns: Vec<Vec<usize>>,
}

impl Layout {
    /// For the variables that have a factor in `real`.
    pub(super) fn new(model: &Model, real: &Model) -> Result<Layout> {
        let variables = (0..real.factor_count()).map(|index| real.factor(index).variable);
        let select = |variable: usize| Selector {
            name: real.variables()[variable].name().to_owned(),
            indices: None,
        };
        let selectors: Vec<_> = BTreeSet::from_iter(variables)
            .into_iter()
            .map(select)
            .collect();
        let chosen = Columns::choose(model, &selectors)?.columns;
        let places: HashMap<_, _> = chosen.into_iter().map(|x| x.name).zip(0..).collect();
        let mut columns = vec![Vec::new(); model.variables().len()];
        for (variable, own) in model.variables().iter().zip(&mut columns) {
            if selectors.iter().any(|x| x.name == variable.name()) {
                let names = (0..variable.size()).map(|element| variable.element_name(element));
                own.extend(names.map(|name| places.get(&name).copied().unwrap_or(0)));
            }
        }
        Ok(Layout { selectors, columns })
    }

    pub(super) fn column(&self, variable: usize, element: usize) -> usize {
        self.columns[variable][element]
    }

    /// The column of each of a model's unknowns.
    pub(super) fn unknowns(&self, model: &Model) -> Vec<usize> {
        let column = |unknown: &gibbous_graph::Unknown| {
            self.column(
                model.factor(unknown.factor).variable,
                unknown.element as usize,
            )
        };
        model.unknowns().iter().map(column).collect()
    }

    pub(super) fn monitor(&self, plan: &Plan) -> Result<Monitor> {
        let mut columns = Columns::choose(plan.model(), &self.selectors)?.columns;
        columns.retain(|column| column.is_monitored);
        Ok(plan.monitor(&columns))
    }
}

pub(super) fn pick(row: &[f64], columns: &[usize]) -> Vec<f64> {
    columns.iter().map(|&column| row[column]).collect()
}
