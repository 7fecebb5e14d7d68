//! Expressions that are affine in the varying unknowns, with fixed coefficients.

use std::ops::Range;

use foldhash::HashMap;
use gibbous_expr::{Binary, Graph, Id, Node, Value};

use super::Local;

#[derive(Clone)]
struct Form {
    slopes: Range<usize>,
    intercept: Value,
}

/// The affine forms of nodes, each found once.
#[derive(Default)]
pub(super) struct Affine {
    forms: HashMap<Id, Form>,
    /// Runs of an unknown's place and its slope, in order of place.
    slopes: Vec<(u32, Value)>,
}

/// A running total of unknowns has quadratically many slopes; this many are too many.
const MOST_SLOPES: usize = 5_000_000;

impl Affine {
    /// The slopes and the intercept of a node that [`find`](Self::find) has accepted.
    pub(super) fn get(&self, node: Id) -> (&[(u32, Value)], Value) {
        let form = &self.forms[&node];
        (&self.slopes[form.slopes.clone()], form.intercept)
    }

    /// Whether a varying node is affine.
    pub(super) fn find(&mut self, local: &mut Local, root: Id) -> bool {
        let mut stack = vec![root];
        while let Some(&node) = stack.last() {
            let graph = local.graph();
            let varies = |id: Id| graph.facts(id).varying;
            let depth = stack.len();
            let mut need =
                |id: Id| stack.extend((varies(id) && !self.forms.contains_key(&id)).then_some(id));
            match graph.node(node) {
                Node::Input(_) => {}
                Node::Linear { terms, .. } => terms.iter().copied().for_each(need),
                Node::Binary(Binary::Multiply, a, b) if varies(a) != varies(b) => {
                    need(if varies(a) { a } else { b })
                }
                Node::Select { index, table } if !varies(index) => {
                    graph.items(table).iter().copied().for_each(need)
                }
                _ => return false,
            }
            if stack.len() == depth {
                stack.pop();
                if !self.forms.contains_key(&node) {
                    self.combine(local, node);
                }
            }
            if self.slopes.len() > MOST_SLOPES + 4 * local.graph().size() {
                return false;
            }
        }
        true
    }

    /// Finds a node's form from those of its operands.
    fn combine(&mut self, local: &mut Local, node: Id) {
        let start = self.slopes.len();
        if let Some(place) = local.place(node) {
            self.slopes.push((place as u32, Value::ONE));
            self.forms.insert(
                node,
                Form {
                    slopes: start..start + 1,
                    intercept: Value::ZERO,
                },
            );
            return;
        }
        let graph = local.graph_mut();
        let (parts, fixed) = weighted_parts(graph, node);
        let mut intercepts = vec![fixed];
        for (part, weight) in parts {
            let Form { slopes, intercept } = self.forms[&part].clone();
            intercepts.push(graph.multiply(weight, intercept));
            for k in slopes {
                let (place, slope) = self.slopes[k];
                self.slopes.push((place, graph.multiply(weight, slope)));
            }
        }
        if !self.slopes[start..].is_sorted_by(|a, b| a.0 < b.0) {
            let mut loose = self.slopes.split_off(start);
            loose.sort_by_key(|&(place, _)| place);
            let merged = |alike: &[(u32, Value)]| {
                (alike[0].0, graph.sum(alike.iter().map(|&(_, slope)| slope)))
            };
            self.slopes
                .extend(loose.chunk_by(|a, b| a.0 == b.0).map(merged));
        }
        intercepts.retain(|intercept| !intercept.is_zero());
        let intercept = if let [only] = intercepts[..] {
            only
        } else {
            graph.sum(intercepts)
        };
        self.forms.insert(
            node,
            Form {
                slopes: start..self.slopes.len(),
                intercept,
            },
        );
    }
}

/// A node as varying operands with fixed weights, plus a fixed rest.
fn weighted_parts(graph: &mut Graph, node: Id) -> (Vec<(Id, Value)>, Value) {
    match graph.node(node) {
        Node::Linear {
            offset,
            terms,
            weights,
        } => {
            let (mut parts, mut rest) = (Vec::with_capacity(terms.len()), Value::constant(offset));
            for (&term, &weight) in terms.iter().zip(weights) {
                // A sum that varies has at most one term that does not.
                match graph.facts(term).varying {
                    true => parts.push((term, Value::constant(weight))),
                    false => rest = Value::of(term).scaled(weight).shifted(offset),
                }
            }
            (parts, rest)
        }
        Node::Binary(_, a, b) => {
            let (varying, fixed) = if graph.facts(a).varying {
                (a, b)
            } else {
                (b, a)
            };
            (vec![(varying, graph.value(fixed))], Value::ZERO)
        }
        Node::Select { index, table } => {
            let (index, items) = (graph.value(index), graph.items(table).to_vec());
            let (mut parts, mut rest) = (Vec::new(), Vec::new());
            for (item, position) in items.into_iter().zip(1..) {
                let varies = graph.facts(item).varying;
                rest.push(if varies {
                    Value::ZERO
                } else {
                    graph.value(item)
                });
                if varies {
                    parts.push((
                        item,
                        graph.binary(Binary::Equal, index, Value::constant(f64::from(position))),
                    ));
                }
            }
            let rest = graph.list_of(&rest);
            (parts, graph.select(index, rest))
        }
        other => unreachable!("{other:?} is not affine"),
    }
}
