//! Finding labels that choose among Dirichlet rows, and every categorical draw from those rows.

use std::ops::Range;

use foldhash::HashMap;
use gibbous_expr::{Id, Node};
use gibbous_graph::{Law, Model, Reach};
use gibbous_math::Multivariate;

use crate::algebra::Refusal;
use crate::site::Structure;

/// The value of a categorical node, counted from 0 if it is data.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Known(u32),
    Slot(u32),
}

/// A categorical node whose row a label chooses.
#[derive(Clone, Copy)]
pub(super) struct Token {
    /// Where the row for the label's first value is in [`Tokens::choices`].
    pub(super) choices: u32,
    pub(super) outcome: Outcome,
}

/// An unknown that is drawn from one row and chooses among others.
pub(super) struct Label {
    pub(super) node: u32,
    pub(super) slot: u32,
    pub(super) row: u32,
    pub(super) tokens: Range<usize>,
}

pub(super) struct Tokens {
    /// Dirichlet nodes.
    pub(super) rows: Vec<u32>,
    pub(super) labels: Vec<Label>,
    /// In order of label.
    pub(super) tokens: Vec<Token>,
    /// Runs of rows, one for each value of a label.
    pub(super) choices: Vec<u32>,
    /// The other draws from the rows, each with its row.
    pub(super) settled: Vec<(u32, Outcome)>,
}

impl Outcome {
    #[inline]
    pub(super) fn at(self, values: &[f64]) -> usize {
        match self {
            Outcome::Known(category) => category as usize,
            Outcome::Slot(slot) => values[slot as usize] as usize - 1,
        }
    }
}

/// Numbers Dirichlet nodes, which are known by their lists of elements, as they come into use.
struct Rows {
    candidates: HashMap<Id, u32>,
    numbers: HashMap<Id, u32>,
    nodes: Vec<u32>,
}

impl Rows {
    fn number(&mut self, list: Id) -> u32 {
        *self.numbers.entry(list).or_insert_with(|| {
            self.nodes.push(self.candidates[&list]);
            self.nodes.len() as u32 - 1
        })
    }
}

/// The weights and the value of a plain `dcat`.
fn categorical(model: &Model, index: u32) -> Option<(Id, Outcome)> {
    let factor = model.factor(index);
    if factor.law != Law::Array(Multivariate::Categorical) || factor.bounds.is_some() {
        return None;
    }
    let outcome = match model.graph().node(model.value_nodes(index)[0]) {
        Node::Constant(category) => Outcome::Known((category as u32).checked_sub(1)?),
        Node::Input(slot) => Outcome::Slot(slot),
        _ => return None,
    };
    Some((factor.parameters[0], outcome))
}

impl Tokens {
    /// Takes its labels and rows from `nodes`. Fails if anything else depends on them.
    pub(super) fn find(structure: &Structure, nodes: &[u32]) -> Result<Tokens, Refusal> {
        let (model, graph) = (structure.model, structure.model.graph());
        let untied = || {
            nodes
                .iter()
                .copied()
                .filter(|&node| !structure.is_tied(node))
        };
        let is_row = |&node: &u32| {
            let factor = model.factor(node);
            factor.law == Law::Array(Multivariate::Dirichlet)
                && factor.bounds.is_none()
                && model.slots(node).len() == model.value_nodes(node).len()
        };
        let mut rows = Rows {
            candidates: untied()
                .filter(is_row)
                .map(|node| (model.factor(node).value, node))
                .collect(),
            numbers: HashMap::default(),
            nodes: Vec::new(),
        };
        let as_label = |node: u32| match categorical(model, node)? {
            (weights, Outcome::Slot(slot)) if rows.candidates.contains_key(&weights) => {
                Some((slot, (node, weights)))
            }
            _ => None,
        };
        let candidates: HashMap<u32, (u32, Id)> = untied().filter_map(as_label).collect();

        let mut is_explained = vec![false; model.factor_count() as usize];
        let (mut chosen, mut choices) = (Vec::new(), Vec::new());
        let mut tables = HashMap::<Id, Option<u32>>::default();
        for factor in model.informative_factors() {
            if let Some((weights, outcome)) = categorical(model, factor)
                && let Node::Select { index, table } = graph.node(weights)
                && let Some(slot) = model.slot(index)
                && let Some(&(_, own)) = candidates.get(&slot)
                && let lists = graph.items(table)
                && lists.len() == graph.items(own).len()
                && let Some(start) = *tables.entry(table).or_insert_with(|| {
                    lists
                        .iter()
                        .all(|list| rows.candidates.contains_key(list))
                        .then(|| {
                            choices.extend(lists.iter().map(|&list| rows.number(list)));
                            (choices.len() - lists.len()) as u32
                        })
                })
            {
                is_explained[factor as usize] = true;
                chosen.push((
                    slot,
                    Token {
                        choices: start,
                        outcome,
                    },
                ));
            }
        }
        if chosen.is_empty() {
            return Err(Refusal::because(
                "no label in it chooses among Dirichlet nodes",
            ));
        }
        chosen.sort_by_key(|&(slot, _)| slot);
        let (mut labels, mut end) = (Vec::new(), 0);
        for own in chosen.chunk_by(|a, b| a.0 == b.0) {
            let (slot, (node, weights)) = (own[0].0, candidates[&own[0].0]);
            is_explained[node as usize] = true;
            end += own.len();
            labels.push(Label {
                node,
                slot,
                row: rows.number(weights),
                tokens: end - own.len()..end,
            });
        }

        let (mut reach, mut settled) = (Reach::default(), Vec::new());
        let moved = labels
            .iter()
            .map(|label| label.node)
            .chain(rows.nodes.iter().copied());
        structure.search(&moved.collect::<Vec<_>>(), &mut reach);
        for &node in &rows.nodes {
            is_explained[node as usize] = !reach.contains(model.factor(node).parameters[0]);
        }
        for &index in reach
            .factors
            .iter()
            .filter(|&&index| !is_explained[index as usize])
        {
            let draw = categorical(model, index)
                .and_then(|(weights, outcome)| Some((*rows.numbers.get(&weights)?, outcome)));
            settled.push(draw.ok_or(Refusal {
                factor: Some(index),
                why: "uses a label or a Dirichlet node other than to draw a category",
            })?);
        }
        Ok(Tokens {
            rows: rows.nodes,
            labels,
            tokens: chosen.into_iter().map(|(_, token)| token).collect(),
            choices,
            settled,
        })
    }
}
