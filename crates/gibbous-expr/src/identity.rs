//! Seeing that a polynomial is constant, as the total of `s * m`, `s * (1 - m)` and `1 - s` is.

use gibbous_math::Key;

use crate::{Binary, Graph, Id, Node, Value};

/// The most nodes that one test visits.
const BUDGET: u32 = 200;
/// A smaller term would pass for rounding error, though its unknowns may be huge.
const LEAST_SHARE: f64 = 1e-8;

impl Graph {
    /// The value as a constant if its sums and products cancel, and otherwise as it is.
    ///
    /// A polynomial that takes one value at three random points is constant (Schwartz 1980).
    pub fn cancel(&self, value: Value) -> Value {
        let Some(node) = value.node().filter(|&node| {
            matches!(
                self.node(node),
                Node::Linear {
                    offset: 0.0 | 1.0,
                    ..
                }
            )
        }) else {
            return value;
        };
        let at = |point: u64| self.polynomial_at(node, Key::new(point), 1.0, &mut { BUDGET });
        let Some(first) = at(0) else { return value };
        if !(1..3).all(|point| {
            at(point).is_some_and(|other| (other - first).abs() <= 1e-13 * first.abs())
        }) {
            return value;
        }
        let total = value.offset + value.scale * first;
        Value::constant(if (total - 1.0).abs() < 1e-12 {
            1.0
        } else {
            total
        })
    }

    /// `share` is the least that the node counts for in the sums above it.
    fn polynomial_at(&self, node: Id, point: Key, share: f64, budget: &mut u32) -> Option<f64> {
        *budget = budget.checked_sub(1).filter(|_| share >= LEAST_SHARE)?;
        match self.node(node) {
            Node::Constant(number) => Some(number),
            Node::Linear {
                offset,
                terms,
                weights,
            } => {
                let size = weights
                    .iter()
                    .fold(offset.abs(), |size, weight| size + weight.abs());
                terms
                    .iter()
                    .zip(weights)
                    .try_fold(offset, |sum, (&term, weight)| {
                        let share = share * weight.abs() / size;
                        Some(sum + weight * self.polynomial_at(term, point, share, budget)?)
                    })
            }
            Node::Binary(Binary::Multiply, a, b) => Some(
                self.polynomial_at(a, point, share, budget)?
                    * self.polynomial_at(b, point, share, budget)?,
            ),
            // Away from 0 and 1, so that neither a product nor one of complements vanishes.
            _ => Some(-1.0 - 0.2 * point.with(node.index() as u64).stream().uniform()),
        }
    }
}
