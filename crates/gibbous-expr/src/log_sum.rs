//! Sums of probabilities that are given as logs. A log that cannot be computed counts as impossible.

use smallvec::SmallVec;

use crate::{Binary, Graph, Unary, Value};

impl Graph {
    /// `ln(sum(exp(logs)))`, without overflow or underflow.
    pub fn ln_sum_exp(&mut self, logs: &[Value]) -> Value {
        let possible: SmallVec<[Value; 8]> = logs
            .iter()
            .copied()
            .filter(|ln| ln.offset > f64::NEG_INFINITY)
            .collect();
        match possible[..] {
            [] => Value::constant(f64::NEG_INFINITY),
            [only] => only,
            [a, b] => self.binary(Binary::LnAddExp, a, b),
            _ => {
                let (largest, weights) = self.relative_weights(&possible);
                let total = self.sum(weights);
                let ln_total = self.ln(total);
                self.add(largest, ln_total)
            }
        }
    }

    /// The largest log, and each probability as a share of the largest. The first has no
    /// derivative, which is exact for whatever does not depend on the choice of unit.
    pub fn relative_weights(&mut self, logs: &[Value]) -> (Value, Vec<Value>) {
        let is_possible = |ln: &Value| ln.offset > f64::NEG_INFINITY;
        let possible: SmallVec<[Value; 8]> = logs.iter().copied().filter(is_possible).collect();
        let largest = self.reduce(Binary::Unit, &possible).unwrap_or(Value::ZERO);
        let weight = |ln: &Value| match is_possible(ln) {
            true if possible.len() == 1 => Value::ONE,
            true => {
                let node = self.id(*ln);
                let difference = self.sum_merging([self.value(node), -largest], 0);
                self.unary(Unary::Weight, difference)
            }
            false => Value::ZERO,
        };
        (largest, logs.iter().map(weight).collect())
    }
}
