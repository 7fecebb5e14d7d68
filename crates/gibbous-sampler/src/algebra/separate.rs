//! Splitting log densities into fixed coefficients times varying bases.

use foldhash::HashMap;
use gibbous_expr::{Binary, Graph, Id, Node, Unary, Value};

use super::products::Products;

/// How far below a log to look for a fixed indicator that switches its argument.
const GATE_DEPTH: u32 = 4;
const NONE: u32 = u32::MAX;

/// `coefficient * basis`, in which only the basis varies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) basis: Id,
    pub(crate) coefficient: Value,
    pub(crate) lane: u32,
    /// One of the factors that it comes from.
    pub(crate) factor: u32,
}

/// What has been added to one node's coefficient so far.
#[derive(Clone, Copy)]
struct Pending {
    constant: f64,
    /// The last of its links.
    link: u32,
    lane: u32,
    factor: u32,
}

const NOTHING: Pending = Pending {
    constant: 0.0,
    link: NONE,
    lane: NONE,
    factor: NONE,
};

/// Pushes coefficients down the graph from users to operands, so each node is opened once.
#[derive(Default)]
pub(crate) struct Separator {
    /// The terms that do not vary, by lane, if they are wanted.
    fixed: Option<Products<u32>>,
    pending: Vec<Pending>,
    /// A part of a coefficient, and the link before it.
    links: Vec<(Value, u32)>,
    /// For each table, the fixed indices that select from it, with their coefficients.
    selections: HashMap<Id, Vec<(Value, Value)>>,
    terms: Vec<Term>,
    parts: Vec<Value>,
}

/// The sum of some terms.
pub(crate) fn add_up(graph: &mut Graph, terms: &[Term]) -> Value {
    let mut products = Products::default();
    terms
        .iter()
        .for_each(|term| products.add(graph, (), term.coefficient, Value::of(term.basis)));
    products.total(graph)
}

impl Separator {
    /// One that also adds up what does not vary.
    pub(crate) fn keeping_fixed() -> Self {
        Separator {
            fixed: Some(Products::default()),
            ..Separator::default()
        }
    }

    pub(crate) fn add(&mut self, graph: &mut Graph, value: Value, lane: u32, factor: u32) {
        self.push(graph, value, Value::ONE, lane, factor);
    }

    #[inline]
    fn push(
        &mut self,
        graph: &mut Graph,
        value: Value,
        coefficient: Value,
        lane: u32,
        factor: u32,
    ) {
        let node = value.node().filter(|&node| graph.facts(node).varying);
        if let Some(fixed) = &mut self.fixed {
            fixed.add(
                graph,
                lane,
                coefficient,
                if node.is_some() {
                    Value::constant(value.offset)
                } else {
                    value
                },
            );
        }
        let Some(node) = node.filter(|_| !coefficient.is_zero()) else {
            return;
        };
        if self.pending.len() <= node.index() {
            self.pending.resize(graph.len(), NOTHING);
        }
        let (pending, coefficient) = (
            &mut self.pending[node.index()],
            coefficient.scaled(value.scale),
        );
        (pending.lane, pending.factor) = (lane, factor);
        if let Some(constant) = coefficient.known() {
            pending.constant += constant;
        } else {
            self.links.push((coefficient, pending.link));
            pending.link = self.links.len() as u32 - 1;
        }
    }

    /// The terms, in which a basis may appear more than once, and the fixed totals that were
    /// kept; both in order of lane.
    pub(crate) fn finish(mut self, graph: &mut Graph) -> (Vec<Term>, Vec<(u32, Value)>) {
        // Splitting by cases makes new nodes above the sweep, which the next sweep takes.
        while let Some(last) = self
            .pending
            .iter()
            .rposition(|pending| pending.lane != NONE)
        {
            for index in (0..=last).rev() {
                if self.pending[index].lane == NONE {
                    continue;
                }
                let Pending {
                    constant,
                    link,
                    lane,
                    factor,
                } = std::mem::replace(&mut self.pending[index], NOTHING);
                let follow = |link: u32| self.links.get(link as usize);
                let parts = std::iter::successors(follow(link), |&&(_, earlier)| follow(earlier))
                    .map(|&(part, _)| part);
                let coefficient = if link == NONE {
                    Value::ZERO
                } else {
                    graph.sum(parts)
                }
                .shifted(constant);
                self.open(
                    graph,
                    Term {
                        basis: Id::new(index),
                        coefficient,
                        lane,
                        factor,
                    },
                );
            }
        }
        self.terms.reverse();
        self.terms.sort_by_key(|term| term.lane);
        (
            self.terms,
            self.fixed
                .map(|fixed| fixed.finish(graph))
                .unwrap_or_default(),
        )
    }

    fn open(&mut self, graph: &mut Graph, term: Term) {
        let Term {
            basis,
            coefficient,
            lane,
            factor,
        } = term;
        let is_fixed = |id: Id| !graph.facts(id).varying;
        // An infinite constant has to stay beside the zero that may mask it.
        let is_coefficient =
            |id: Id| is_fixed(id) && graph.value(id).known().is_none_or(f64::is_finite);
        match graph.node(basis) {
            _ if coefficient.is_zero() => {}
            // Likewise `(n - y) * ln(0)` is zero at `y = n`, which its parts alone would not be.
            Node::Linear {
                offset,
                terms,
                weights,
            } if coefficient.known().is_some() || !graph.facts(basis).integer => {
                let mut parts = std::mem::take(&mut self.parts);
                parts.extend(
                    terms
                        .iter()
                        .zip(weights)
                        .map(|(&part, &weight)| Value::of(part).scaled(weight)),
                );
                parts[0] = parts[0].shifted(offset);
                parts
                    .drain(..)
                    .for_each(|part| self.push(graph, part, coefficient, lane, factor));
                self.parts = parts;
            }
            Node::Binary(Binary::Multiply, a, b) if is_coefficient(a) || is_coefficient(b) => {
                let (fixed, varying) = if is_fixed(a) { (a, b) } else { (b, a) };
                let coefficient = graph.multiply(coefficient, graph.value(fixed));
                self.push(graph, Value::of(varying), coefficient, lane, factor);
            }
            Node::Select { index, table } if is_fixed(index) => {
                self.selections
                    .entry(table)
                    .or_default()
                    .push((graph.value(index), coefficient));
                self.push(graph, Value::of(table), Value::ONE, lane, factor);
            }
            Node::List(items) => {
                let items = items.to_vec();
                let totals = graph.tally(
                    &self.selections.remove(&basis).unwrap_or_default(),
                    items.len(),
                );
                for (item, total) in items.into_iter().zip(totals) {
                    self.push(graph, graph.value(item), total, lane, factor);
                }
            }
            Node::Unary(
                operation @ (Unary::Ln | Unary::Ln1p | Unary::RequireNonNegative),
                argument,
            ) if let Some(gate) = find_gate(graph, argument, GATE_DEPTH) => {
                for (setting, share) in
                    [(0.0, Value::of(gate).complement()), (1.0, Value::of(gate))]
                {
                    let argument = substitute(graph, argument, gate, setting, GATE_DEPTH + 1);
                    let case = graph.unary(operation, argument);
                    if graph.is_varying(case) || self.fixed.is_some() {
                        let coefficient = graph.multiply(coefficient, share);
                        self.push(graph, case, coefficient, lane, factor);
                    }
                }
            }
            _ => self.terms.push(term),
        }
    }
}

/// A fixed indicator that multiplies something varying, as `z` does in `1 - z * p`.
fn find_gate(graph: &Graph, node: Id, depth: u32) -> Option<Id> {
    let depth = depth.checked_sub(1).filter(|_| graph.facts(node).varying)?;
    match graph.node(node) {
        Node::Linear { terms, .. } if terms.len() <= 3 => {
            terms.iter().find_map(|&term| find_gate(graph, term, depth))
        }
        Node::Binary(Binary::Multiply, a, b) => {
            let gate = |id: Id| {
                graph
                    .value(id)
                    .node()
                    .filter(|&id| graph.facts(id).is_binary() && !graph.facts(id).varying)
            };
            gate(a)
                .or(gate(b))
                .or_else(|| find_gate(graph, a, depth))
                .or_else(|| find_gate(graph, b, depth))
        }
        _ => None,
    }
}

fn substitute(graph: &mut Graph, node: Id, gate: Id, setting: f64, depth: u32) -> Value {
    if node == gate {
        return Value::constant(setting);
    }
    match graph.node(node) {
        Node::Linear {
            offset,
            terms,
            weights,
        } if depth > 0 && terms.len() <= 3 => {
            let parts: Vec<_> = terms.iter().copied().zip(weights.iter().copied()).collect();
            let parts: Vec<_> = parts
                .into_iter()
                .map(|(term, weight)| {
                    substitute(graph, term, gate, setting, depth - 1).scaled(weight)
                })
                .collect();
            graph.sum(parts).shifted(offset)
        }
        Node::Binary(Binary::Multiply, a, b) if depth > 0 => {
            let [a, b] = [a, b].map(|operand| substitute(graph, operand, gate, setting, depth - 1));
            graph.multiply(a, b)
        }
        _ => graph.value(node),
    }
}
