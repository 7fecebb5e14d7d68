//! Expressions that are affine in the varying unknowns, or their tangents where they are not.

use std::ops::Range;

use foldhash::HashMap;
use gibbous_expr::{Binary, Graph, Id, Node, Value};
use smallvec::SmallVec;

#[derive(Clone)]
struct Form {
    slopes: Range<usize>,
    intercept: Value,
}

/// The affine forms of nodes, each found once.
#[derive(Default)]
pub(super) struct Affine {
    /// Takes the tangent of what is not affine. Its slopes and intercept then vary.
    pub(super) linearises: bool,
    forms: HashMap<Id, Form>,
    /// Runs of an unknown's slot and its slope, in order of slot.
    slopes: Vec<(u32, Value)>,
}

/// A running total of unknowns has quadratically many slopes; this many are too many.
const MOST_SLOPES: usize = 5_000_000;

type Parts = SmallVec<[(Id, Value); 8]>;

fn is_affine_in_operands(graph: &Graph, node: Id) -> bool {
    let varies = |id: Id| graph.facts(id).varying;
    match graph.node(node) {
        Node::Input(_) | Node::Linear { .. } => true,
        Node::Binary(Binary::Multiply, a, b) => varies(a) != varies(b),
        Node::Select { index, .. } => !varies(index),
        _ => false,
    }
}

impl Affine {
    /// The slopes and the intercept of a node that [`find`](Self::find) has accepted.
    pub(super) fn get(&self, node: Id) -> (&[(u32, Value)], Value) {
        let form = &self.forms[&node];
        (&self.slopes[form.slopes.clone()], form.intercept)
    }

    /// Whether a varying node has a form.
    pub(super) fn find(&mut self, graph: &mut Graph, root: Id) -> bool {
        let mut stack: SmallVec<[Id; 16]> = SmallVec::from_elem(root, 1);
        while let Some(&node) = stack.last() {
            let (depth, is_affine) = (stack.len(), is_affine_in_operands(graph, node));
            if !(is_affine || self.linearises) || self.slopes.len() > MOST_SLOPES + 4 * graph.size()
            {
                return false;
            }
            let need = |id: Id| {
                if graph.facts(id).varying && !self.forms.contains_key(&id) {
                    stack.push(id);
                }
            };
            match graph.node(node) {
                Node::Select { table, .. } if is_affine => {
                    graph.items(table).iter().copied().for_each(need)
                }
                Node::Select { .. } | Node::Item { .. } => {}
                _ => graph.for_each_operand(node, need),
            }
            if stack.len() == depth {
                stack.pop();
                if !self.forms.contains_key(&node) {
                    self.combine(graph, node, is_affine);
                }
            }
        }
        true
    }

    /// Finds a node's form from those of its operands.
    fn combine(&mut self, graph: &mut Graph, node: Id, is_affine: bool) {
        let start = self.slopes.len();
        if let Node::Input(slot) = graph.node(node) {
            self.slopes.push((slot, Value::ONE));
            self.forms.insert(
                node,
                Form {
                    slopes: start..start + 1,
                    intercept: Value::ZERO,
                },
            );
            return;
        }
        let (parts, rest) = if is_affine {
            weighted_parts(graph, node)
        } else {
            tangent_parts(graph, node)
        };
        let mut intercepts: SmallVec<[Value; 4]> =
            SmallVec::from_elem(rest, usize::from(!rest.is_zero()));
        for (part, weight) in parts {
            let Form { slopes, intercept } = self.forms[&part].clone();
            if !intercept.is_zero() {
                intercepts.push(graph.multiply(weight, intercept));
            }
            for k in slopes {
                let (slot, slope) = self.slopes[k];
                self.slopes.push((slot, graph.multiply(weight, slope)));
            }
        }
        self.slopes[start..].sort_by_key(|&(slot, _)| slot);
        if !self.slopes[start..].is_sorted_by(|a, b| a.0 < b.0) {
            let loose = self.slopes.split_off(start);
            let merged = |alike: &[(u32, Value)]| {
                (alike[0].0, graph.sum(alike.iter().map(|&(_, slope)| slope)))
            };
            self.slopes
                .extend(loose.chunk_by(|a, b| a.0 == b.0).map(merged));
        }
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

fn tangent_parts(graph: &mut Graph, node: Id) -> (Parts, Value) {
    let parts: Parts = graph.partials(node).into_iter().collect();
    let explained = graph.inner_product(
        parts
            .iter()
            .map(|&(operand, slope)| (Value::of(operand), slope)),
    );
    (parts, graph.subtract(Value::of(node), explained))
}

/// A node as varying operands with fixed weights, plus a fixed rest.
fn weighted_parts(graph: &mut Graph, node: Id) -> (Parts, Value) {
    let mut parts = Parts::new();
    let rest = match graph.node(node) {
        Node::Linear {
            offset,
            terms,
            weights,
        } => {
            let mut rest = Value::constant(offset);
            for (&term, &weight) in terms.iter().zip(weights) {
                // A sum that varies has at most one term that does not.
                match graph.facts(term).varying {
                    true => parts.push((term, Value::constant(weight))),
                    false => rest = Value::of(term).scaled(weight).shifted(offset),
                }
            }
            rest
        }
        Node::Binary(_, a, b) => {
            let (varying, fixed) = if graph.facts(a).varying {
                (a, b)
            } else {
                (b, a)
            };
            parts.push((varying, graph.value(fixed)));
            Value::ZERO
        }
        Node::Select { index, table } => {
            let (index, mut rest) = (graph.value(index), Vec::new());
            for (item, position) in graph.items(table).to_vec().into_iter().zip(1..) {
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
            graph.select(index, rest)
        }
        other => unreachable!("{other:?} is not affine"),
    };
    (parts, rest)
}
