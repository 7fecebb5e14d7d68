//! Log densities that are quadratic in the varying unknowns.

use gibbous_expr::{Binary, Graph, Id, Node, Unary, Value};

use super::affine::Affine;
use super::products::{Products, monomial};
use super::{Refusal, Term};

/// `constant + shift' x - x' precision x / 2`, by the slots of the varying inputs.
pub(crate) struct Quadratic {
    /// The lower triangle's entries by row and column, in order.
    pub(crate) precision: Vec<((u32, u32), Value)>,
    pub(crate) shift: Vec<(u32, Value)>,
    /// Zero unless it was asked for.
    pub(crate) constant: Value,
}

/// What is wanted of an expansion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fidelity {
    /// Only whether there is one. It comes back empty.
    Existence,
    UpToConstant,
    WithConstant,
    /// Squares of curves become squares of their tangents (Gauss-Newton), and other curves are left out.
    Approximate,
}

/// The one or two nodes that a basis is the product of.
fn factors_of(graph: &Graph, basis: Id) -> (Id, Option<Id>) {
    match graph.node(basis) {
        Node::Unary(Unary::Square, a) => (a, Some(a)),
        Node::Binary(Binary::Multiply, a, b)
            if graph.facts(a).varying && graph.facts(b).varying =>
        {
            (a, Some(b))
        }
        _ => (basis, None),
    }
}

/// Rows of data in succession on the same unknowns, whose cross-products are summed densely.
#[derive(Default)]
struct Run {
    factor: Option<Id>,
    slots: Vec<u32>,
    /// The lower triangle, row by row.
    sums: Vec<f64>,
    slopes: Vec<f64>,
}

impl Run {
    fn add(
        &mut self,
        graph: &mut Graph,
        coefficient: Value,
        slopes: &[(u32, Value)],
        precision: &mut Products<(u32, u32)>,
    ) {
        let (factor, scale) = monomial(graph, coefficient);
        let slots = slopes.iter().map(|&(slot, _)| slot);
        if factor != self.factor || !slots.clone().eq(self.slots.iter().copied()) {
            self.flush(graph, precision);
            self.factor = factor;
            self.slots.extend(slots);
            self.sums.resize(slopes.len() * (slopes.len() + 1) / 2, 0.0);
        }
        self.slopes.clear();
        self.slopes
            .extend(slopes.iter().map(|(_, slope)| slope.offset));
        let mut rest = &mut self.sums[..];
        for (k, slope) in self.slopes.iter().enumerate() {
            let (row, weight) = (
                rest.split_off_mut(..=k).unwrap_or_default(),
                -2.0 * scale * slope,
            );
            row.iter_mut()
                .zip(&self.slopes)
                .for_each(|(sum, other)| *sum += weight * other);
        }
    }

    fn flush(&mut self, graph: &mut Graph, precision: &mut Products<(u32, u32)>) {
        let pairs = self
            .slots
            .iter()
            .enumerate()
            .flat_map(|(k, &row)| self.slots[..=k].iter().map(move |&column| (row, column)));
        for (entry, sum) in pairs.zip(self.sums.drain(..)) {
            precision.add(
                graph,
                entry,
                self.factor.map_or(Value::ONE, Value::of),
                Value::constant(sum),
            );
        }
        self.slots.clear();
    }
}

impl Quadratic {
    pub(crate) fn of(
        graph: &mut Graph,
        terms: &[Term],
        fidelity: Fidelity,
    ) -> Result<Quadratic, Refusal> {
        let mut affine = Affine::default();
        affine.linearises = fidelity == Fidelity::Approximate;
        let is_used = |graph: &Graph, term: &Term| {
            fidelity != Fidelity::Approximate
                || factors_of(graph, term.basis).1.is_some()
                || matches!(graph.node(term.basis), Node::Input(_))
        };
        let mut terms: Vec<_> = terms.iter().filter(|term| is_used(graph, term)).collect();
        for term in &terms {
            let (a, b) = factors_of(graph, term.basis);
            if !affine.find(graph, a) || b.is_some_and(|b| b != a && !affine.find(graph, b)) {
                return Err(Refusal::at(term, "is not normal with a mean linear in it"));
            }
        }
        if fidelity == Fidelity::Existence {
            terms.clear();
        }
        let (mut precision, mut shift, mut constant) = (
            Products::default(),
            Products::default(),
            Products::default(),
        );
        let mut run = Run::default();
        for term in terms {
            let (a, b) = factors_of(graph, term.basis);
            let (left, left_intercept) = affine.get(a);
            let (right, right_intercept) = b.map_or((&[][..], Value::ONE), |b| affine.get(b));
            if fidelity == Fidelity::WithConstant {
                let product = graph.multiply(left_intercept, right_intercept);
                constant.add(graph, (), term.coefficient, product);
            }
            // A square's two halves are alike, so one is counted twice.
            let is_square = b == Some(a);
            let is_data_row = is_square && left.iter().all(|(_, slope)| slope.known().is_some());
            if is_data_row {
                run.add(graph, term.coefficient, left, &mut precision);
            }
            for (k, &(i, slope)) in left.iter().enumerate() {
                let weight = graph.multiply(term.coefficient, slope);
                shift.add(
                    graph,
                    i,
                    weight.scaled(if is_square { 2.0 } else { 1.0 }),
                    right_intercept,
                );
                for &(j, other) in if is_data_row {
                    &[]
                } else if is_square {
                    &right[..=k]
                } else {
                    right
                } {
                    let copies = if is_square || i == j { 2.0 } else { 1.0 };
                    precision.add(graph, (i.max(j), i.min(j)), weight.scaled(-copies), other);
                }
            }
            for &(j, slope) in right.iter().filter(|_| !is_square) {
                let weight = graph.multiply(term.coefficient, slope);
                shift.add(graph, j, weight, left_intercept);
            }
        }
        run.flush(graph, &mut precision);
        Ok(Quadratic {
            precision: precision.finish(graph),
            shift: shift.finish(graph),
            constant: constant.total(graph),
        })
    }
}
