//! Log densities that are quadratic in the varying unknowns.

use gibbous_expr::{Binary, Id, Node, Unary, Value};

use super::affine::Affine;
use super::products::Products;
use super::{Local, Refusal, Term};

/// `-x' precision x / 2 + shift' x`, by place within a lane.
pub(crate) struct Quadratic {
    /// The lower triangle's entries by row and column, in order.
    pub(crate) precision: Vec<((u32, u32), Value)>,
    pub(crate) shift: Vec<(u32, Value)>,
}

/// The one or two nodes that a basis is the product of.
fn factors_of(local: &Local, basis: Id) -> (Id, Option<Id>) {
    let varies = |id: Id| local.graph().facts(id).varying;
    match local.graph().node(basis) {
        Node::Unary(Unary::Square, a) => (a, Some(a)),
        Node::Binary(Binary::Multiply, a, b) if varies(a) && varies(b) => (a, Some(b)),
        _ => (basis, None),
    }
}

impl Quadratic {
    pub(crate) fn of(local: &mut Local, terms: &[Term]) -> Result<Quadratic, Refusal> {
        let mut affine = Affine::default();
        for term in terms {
            let (a, b) = factors_of(local, term.basis);
            if !affine.find(local, a) || b.is_some_and(|b| b != a && !affine.find(local, b)) {
                return Err(Refusal::at(term, "is not normal with a mean linear in it"));
            }
        }
        let (mut precision, mut shift) = (Products::default(), Products::default());
        for term in terms {
            let (a, b) = factors_of(local, term.basis);
            let graph = local.graph_mut();
            let (left, left_intercept) = affine.get(a);
            let Some(b) = b else {
                left.iter()
                    .for_each(|&(i, slope)| shift.add(graph, i, term.coefficient, slope));
                continue;
            };
            let (right, right_intercept) = affine.get(b);
            // A square's two halves are alike, so one is counted twice.
            let halves = if a == b { 2.0 } else { 1.0 };
            for (k, &(i, slope)) in left.iter().enumerate() {
                let weight = graph.multiply(term.coefficient, slope);
                shift.add(graph, i, weight.scaled(halves), right_intercept);
                for &(j, other) in if a == b { &right[..=k] } else { right } {
                    let copies = if a == b || i == j { 2.0 } else { 1.0 };
                    precision.add(graph, (i.max(j), i.min(j)), weight.scaled(-copies), other);
                }
            }
            for &(j, slope) in right.iter().filter(|_| a != b) {
                let weight = graph.multiply(term.coefficient, slope);
                shift.add(graph, j, weight, left_intercept);
            }
        }
        let graph = local.graph_mut();
        Ok(Quadratic {
            precision: precision.finish(graph),
            shift: shift.finish(graph),
        })
    }
}
