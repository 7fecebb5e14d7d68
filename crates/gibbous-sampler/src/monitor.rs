//! Computing the quantities that a run records, from the state of a chain.

use gibbous_expr::{Copier, Facts, Function, Id, Inputs, Program, Summation, Value};
use gibbous_graph::{Law, Model};
use gibbous_math::Key;

use crate::State;
use crate::collapse::{Collapsed, Recovery};
use crate::columns::{Column, Quantity};
use crate::plan::Deviations;
use crate::posterior::Total;
use crate::state::carve;

/// The slot of the one varying input: the key that predictive draws are made from.
const KEY_SLOT: u32 = u32::MAX;

/// Turns states into rows of numbers.
///
/// A column has the same bits whatever else is monitored: sums are taken in order, and each
/// predictive node draws from a stream of its own.
pub struct Monitor {
    nodes: Program,
    /// Columns that are a multiple of a log density.
    totals: Vec<(usize, f64, Total)>,
    /// The column of the log posterior, if the plan's last step supplies it.
    known_posterior: Option<usize>,
    /// Empty unless a column needs something collapsed.
    recovery: Recovery,
    width: usize,
}

/// Replaces each unknown that no data depend on by a draw from its distribution, and adds the
/// means back to deviations.
struct Predictive<'a> {
    model: &'a Model,
    deviations: &'a Deviations,
    /// The last node drawn, with its elements.
    drawn: Option<(u32, Vec<Value>)>,
}

impl Inputs for Predictive<'_> {
    fn needs(&self, slot: u32) -> &[Id] {
        let prior = self.model.prior(slot);
        if prior.is_informative {
            self.deviations.mean(slot)
        } else {
            &prior.arguments[1..]
        }
    }

    fn replace(&mut self, copier: &mut Copier, node: Id, slot: u32) -> Value {
        let model = self.model;
        let (index, prior) = (model.unknowns()[slot as usize].factor, model.prior(slot));
        if prior.is_informative {
            let input = Value::of(copier.target.input(slot, model.graph().facts(node)));
            return match self.deviations.mean(slot) {
                &[mean] => copier.target.sum_merging([copier.get(mean), input], 0),
                _ => input,
            };
        }
        let elements = model.value_nodes(index);
        if self.drawn.as_ref().is_none_or(|&(drawn, _)| drawn != index) {
            self.drawn = Some((index, draw(model, index, copier)));
        }
        let position = elements
            .iter()
            .position(|&element| element == node)
            .unwrap_or(0);
        self.drawn
            .as_ref()
            .map_or(Value::ZERO, |(_, draws)| draws[position])
    }
}

fn draw(model: &Model, index: u32, copier: &mut Copier) -> Vec<Value> {
    let factor = model.factor(index);
    let stream = [
        Value::of(copier.target.input(KEY_SLOT, Facts::ANY.varying(true))),
        Value::constant(f64::from(index)),
    ];
    match factor.law {
        Law::Scalar(law) => {
            let unbounded = [f64::NEG_INFINITY, f64::INFINITY].map(Value::constant);
            let bounds = factor
                .bounds
                .map_or(unbounded, |bounds| bounds.map(|bound| copier.get(bound)));
            let arguments: Vec<_> = stream
                .into_iter()
                .chain(bounds)
                .chain(factor.parameters.iter().map(|&id| copier.get(id)))
                .collect();
            vec![copier.target.scalar_call(Function::Draw(law), &arguments)]
        }
        Law::Array(law) => {
            let mut lists = vec![copier.target.list_of(&stream)];
            for &parameter in factor.parameters {
                let array = copier.id(parameter);
                lists.push(copier.target.as_list(array));
            }
            copier.target.call_on_lists(
                Function::DrawArray(law),
                &lists,
                model.value_nodes(index).len(),
            )
        }
        law => unreachable!("an unobserved `{}` is no unknown", law.name()),
    }
}

impl Monitor {
    pub(crate) fn new(
        model: &Model,
        deviations: &Deviations,
        collapsed: &Collapsed,
        columns: &[Column],
        knows_posterior: bool,
    ) -> Monitor {
        let node_of = |column: &Column| {
            if let Quantity::Node(node) = column.quantity {
                Some(node)
            } else {
                None
            }
        };
        let mut copier = Copier::new(model.graph(), columns.len());
        copier.copy(
            columns.iter().filter_map(node_of),
            &mut Predictive {
                model,
                deviations,
                drawn: None,
            },
        );
        let (mut outputs, mut totals) = (Vec::new(), Vec::new());
        for (place, column) in columns.iter().enumerate() {
            totals.extend(match column.quantity {
                Quantity::Deviance => Some((
                    place,
                    -2.0,
                    Total::of(&deviations.model, |index| model.factor(index).is_observed),
                )),
                Quantity::LnDensity if !knows_posterior => {
                    Some((place, 1.0, Total::of(&collapsed.model, |_| true)))
                }
                _ => None,
            });
            let value = match column.quantity {
                Quantity::Node(node) => copier.get(node),
                Quantity::Number(number) => Value::constant(number),
                Quantity::Deviance | Quantity::LnDensity => Value::ZERO,
            };
            outputs.push(copier.target.id(value));
        }
        let nodes = Program::compile(&copier.target, &outputs, |_| 0, Summation::Ordered);
        let needs_recovery = totals
            .iter()
            .flat_map(|(.., total)| total.reads())
            .chain(nodes.reads().iter().copied())
            .any(|slot| collapsed.recovery.covers(slot));
        let recovery = if needs_recovery {
            collapsed.recovery.clone()
        } else {
            Recovery::default()
        };
        let known_posterior = columns
            .iter()
            .position(|column| column.quantity == Quantity::LnDensity)
            .filter(|_| knows_posterior);
        Monitor {
            nodes,
            totals,
            known_posterior,
            recovery,
            width: columns.len(),
        }
    }

    /// One number for each column. `key` names the stream of the predictive draws.
    pub fn row<'s>(&self, state: &'s mut State, key: Key) -> &'s [f64] {
        let State {
            values,
            ln_posterior,
            scratch,
            ..
        } = state;
        self.recovery.run(values, scratch, key.with(u64::MAX));
        let [row] = carve(&mut scratch.numbers, [self.width]);
        let memory = scratch.memory.at_least(self.nodes.memory_len());
        self.nodes.prepare(values, memory);
        self.nodes.evaluate(&[key.as_number()], memory);
        row.iter_mut()
            .zip(self.nodes.outputs(memory, 0))
            .for_each(|(cell, number)| *cell = number);
        for (place, scale, total) in &self.totals {
            row[*place] = scale * total.at(values, &mut scratch.memory);
        }
        if let Some(place) = self.known_posterior {
            row[place] = ln_posterior.unwrap_or(f64::NAN);
        }
        row
    }
}
