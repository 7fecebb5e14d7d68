//! Labels redrawn one by one from counts, with the Dirichlet nodes above and below them integrated
//! out (Griffiths and Steyvers 2004). Those are then drawn exactly, so the state stays whole.

mod tokens;

use foldhash::HashMap;
use gibbous_expr::{Copier, Graph, Program, Summation, Value};
use gibbous_math::Multivariate;
use gibbous_scan::{Context, Footprint};

use self::tokens::{Label, Outcome, Token, Tokens};
use super::{Kernel, Turn};
use crate::algebra::Refusal;
use crate::site::Structure;
use crate::state::{StepState, carve};

/// Where a Dirichlet node is among the cells and among the concentrations.
#[derive(Clone, Copy)]
struct Row {
    cells: usize,
    concentrations: usize,
    len: usize,
}

pub(crate) struct Allocation {
    tokens: Tokens,
    rows: Vec<Row>,
    /// The slots of the rows' elements.
    cells: Vec<u32>,
    /// Puts out each distinct list of concentrations, and after each its total.
    concentrations: Program,
    concentration_count: usize,
    longest_row: usize,
}

/// Whole counts stay apart from the concentrations, which adding and taking away 1 would round.
struct Tally<'a> {
    rows: &'a [Row],
    concentrations: &'a [f64],
    counts: &'a mut [f64],
    totals: &'a mut [f64],
}

impl Tally<'_> {
    #[inline]
    fn add(&mut self, row: u32, category: usize, change: f64) {
        self.counts[self.rows[row as usize].cells + category] += change;
        self.totals[row as usize] += change;
    }

    /// That the next draw from a row is this category.
    #[inline]
    fn chance(&self, row: u32, category: usize) -> f64 {
        let Row {
            cells,
            concentrations,
            len,
        } = self.rows[row as usize];
        (self.counts[cells + category] + self.concentrations[concentrations + category])
            / (self.totals[row as usize] + self.concentrations[concentrations + len])
    }
}

impl Allocation {
    /// For the labels and the Dirichlet nodes among `nodes` that belong together.
    pub(crate) fn new(structure: &Structure, nodes: &[u32]) -> Result<Allocation, Refusal> {
        let (model, tokens) = (structure.model, Tokens::find(structure, nodes)?);
        let list_of = |node: u32| model.factor(node).parameters[0];
        let mut copier = Copier::new(model.graph(), 0);
        copier.copy(
            tokens.rows.iter().map(|&node| list_of(node)),
            &mut |graph: &mut Graph, node, slot| {
                Value::of(graph.input(slot, model.graph().facts(node)))
            },
        );
        let (mut rows, mut cells, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut starts = HashMap::default();
        for &node in &tokens.rows {
            let concentrations = *starts.entry(list_of(node)).or_insert_with(|| {
                let (start, list) = (outputs.len(), copier.id(list_of(node)));
                let graph = &mut copier.target;
                let list = graph.as_list(list);
                let total = graph.sum(graph.values(list));
                outputs.extend_from_slice(graph.items(list));
                outputs.push(graph.id(total));
                start
            });
            let elements = model.value_nodes(node);
            rows.push(Row {
                cells: cells.len(),
                concentrations,
                len: elements.len(),
            });
            cells.extend(elements.iter().filter_map(|&element| model.slot(element)));
        }
        Ok(Allocation {
            tokens,
            longest_row: rows.iter().map(|row| row.len).max().unwrap_or(0),
            rows,
            cells,
            concentrations: Program::compile(
                &copier.target,
                &outputs,
                |slot| slot,
                Summation::Fast,
            ),
            concentration_count: outputs.len(),
        })
    }

    pub(crate) fn dirichlet_nodes(&self) -> &[u32] {
        &self.tokens.rows
    }

    pub(crate) fn nodes(&self) -> Vec<u32> {
        let labels = self.tokens.labels.iter().map(|label| label.node);
        labels.chain(self.tokens.rows.iter().copied()).collect()
    }

    /// Of the Dirichlet nodes, in all.
    pub(crate) fn elements(&self) -> usize {
        self.cells.len()
    }

    fn tokens_of(&self, label: &Label) -> &[Token] {
        &self.tokens.tokens[label.tokens.clone()]
    }

    /// The row and the category of each draw that a value of a label implies, its own first.
    #[inline]
    fn draws(
        &self,
        label: &Label,
        value: usize,
        values: &[f64],
    ) -> impl Iterator<Item = (u32, usize)> {
        let of_token = move |token: &Token| {
            (
                self.tokens.choices[token.choices as usize + value],
                token.outcome.at(values),
            )
        };
        std::iter::once((label.row, value)).chain(self.tokens_of(label).iter().map(of_token))
    }

    #[inline]
    fn count(&self, label: &Label, value: usize, values: &[f64], change: f64, tally: &mut Tally) {
        self.draws(label, value, values)
            .for_each(|(row, category)| tally.add(row, category, change));
    }

    /// Sets the weight of each value of a label that the tally leaves out.
    #[inline]
    fn weigh(&self, label: &Label, values: &[f64], tally: &mut Tally, weights: &mut [f64]) {
        /// Below this total, products of chances may have underflowed.
        const LEAST_TOTAL: f64 = 1e-250;
        if let [token] = self.tokens_of(label)
            && let rows = &self.tokens.choices[token.choices as usize..][..weights.len()]
            && !rows.contains(&label.row)
        {
            let (category, mut total) = (token.outcome.at(values), 0.0);
            for (value, (weight, &row)) in weights.iter_mut().zip(rows).enumerate() {
                *weight = tally.chance(label.row, value) * tally.chance(row, category);
                total += *weight;
            }
            if total > LEAST_TOTAL {
                return;
            }
        }
        // Draws that share a row change each other's chances, so they are counted one at a time.
        for (value, weight) in weights.iter_mut().enumerate() {
            *weight = 0.0;
            for (row, category) in self.draws(label, value, values) {
                *weight += tally.chance(row, category).ln();
                tally.add(row, category, 1.0);
            }
            self.count(label, value, values, -1.0, tally);
        }
        let largest = weights.iter().copied().fold(f64::MIN, f64::max);
        weights
            .iter_mut()
            .for_each(|weight| *weight = (*weight - largest).exp());
    }
}

impl Kernel for Allocation {
    fn update(&self, turn: Turn, context: &mut Context) -> Option<f64> {
        let (values, rng, longest) = (turn.values, &mut context.rng, self.longest_row);
        let [concentrations, counts, totals, weights, simplex] = carve(
            &mut turn.scratch.numbers,
            [
                self.concentration_count,
                self.cells.len(),
                self.rows.len(),
                longest,
                longest,
            ],
        );
        let memory = turn
            .scratch
            .memory
            .at_least(self.concentrations.memory_len());
        self.concentrations.prepare(values, memory);
        concentrations
            .iter_mut()
            .zip(self.concentrations.outputs(memory, 0))
            .for_each(|(kept, x)| *kept = x);
        counts.fill(0.0);
        totals.fill(0.0);
        let mut tally = Tally {
            rows: &self.rows,
            concentrations,
            counts,
            totals,
        };
        for &(row, outcome) in &self.tokens.settled {
            tally.add(row, outcome.at(values), 1.0);
        }
        let value_of = |label: &Label, values: &[f64]| Outcome::Slot(label.slot).at(values);
        for label in &self.tokens.labels {
            self.count(label, value_of(label, values), values, 1.0, &mut tally);
        }

        for label in &self.tokens.labels {
            self.count(label, value_of(label, values), values, -1.0, &mut tally);
            let weights = &mut weights[..self.rows[label.row as usize].len];
            self.weigh(label, values, &mut tally, weights);
            let value = rng.weighted(weights);
            values[label.slot as usize] = (value + 1) as f64;
            self.count(label, value, values, 1.0, &mut tally);
        }

        for &Row {
            cells,
            concentrations,
            len,
        } in &self.rows
        {
            let (shapes, simplex) = (&mut weights[..len], &mut simplex[..len]);
            for (k, shape) in shapes.iter_mut().enumerate() {
                *shape = tally.counts[cells + k] + tally.concentrations[concentrations + k];
            }
            Multivariate::Dirichlet.draw(&[shapes], rng, simplex);
            self.cells[cells..]
                .iter()
                .zip(simplex)
                .for_each(|(&slot, x)| values[slot as usize] = *x);
        }
        None
    }

    fn footprint(&self) -> Footprint {
        let Tokens {
            labels,
            tokens,
            settled,
            ..
        } = &self.tokens;
        let labels = labels.iter().map(|label| label.slot);
        let outcomes = tokens
            .iter()
            .map(|token| token.outcome)
            .chain(settled.iter().map(|draw| draw.1));
        let unknown = outcomes.filter_map(|outcome| match outcome {
            Outcome::Slot(slot) => Some(slot),
            Outcome::Known(_) => None,
        });
        Footprint {
            reads: labels
                .clone()
                .chain(unknown)
                .chain(self.concentrations.reads().iter().copied())
                .collect(),
            writes: labels.chain(self.cells.iter().copied()).collect(),
        }
    }

    fn cost(&self, _: &StepState) -> f64 {
        let of_label =
            |label: &Label| 20 + 4 * label.tokens.len() * self.rows[label.row as usize].len;
        let labels: usize = self.tokens.labels.iter().map(of_label).sum();
        self.concentrations.cost().prepare + (labels + 25 * self.cells.len()) as f64
    }
}
