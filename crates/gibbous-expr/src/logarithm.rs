//! Logs, pushed through whatever they can be. This fuses links with likelihoods, and lays bare
//! the sufficient statistics of conjugate pairs.

use crate::{Binary, Graph, Id, Library, Node, Unary, Value};

/// Logs are pushed this many levels down, which keeps running products linear in their length.
const DEPTH: u32 = 6;

impl Graph {
    pub fn ln(&mut self, x: Value) -> Value {
        self.ln_within(x, DEPTH)
    }

    fn ln_within(&mut self, x: Value, depth: u32) -> Value {
        let Some(node) = x.node() else {
            return Value::constant(Unary::Ln.apply(x.offset));
        };
        let Value { scale, offset, .. } = x;
        if offset == 0.0 && scale > 0.0 {
            let ln = self.ln_of_node(node, depth);
            return if scale == 1.0 {
                ln
            } else {
                ln.shifted(scale.ln())
            };
        }
        if let (Node::Select { index, table }, Some(depth)) =
            (self.node(node), depth.checked_sub(1))
            && x == Value::of(node).complement()
        {
            return self.select_mapped(index, (table, Unary::Ln, true), |graph, x| {
                graph.ln_within(x.complement(), depth)
            });
        }
        if x == Value::of(node).complement()
            && let Some(ln_odds) = self.ln_odds_against(node)
        {
            let softplus = self.unary(Unary::Softplus, ln_odds);
            return self.subtract(ln_odds, softplus);
        }
        let inner = match self.node(node) {
            Node::Unary(operation, operand) => Some((operation, self.value(operand))),
            _ => None,
        };
        if let (Some((Unary::ExpM1, u)), 0.0) = (inner, offset) {
            return self.unary(Unary::Ln1mExp, u).shifted((-scale).ln());
        }
        if !(offset > 0.0 && offset.is_finite() && (scale / offset).abs() < 1e30) {
            return self.plain_unary(Unary::Ln, x);
        }
        let ratio = scale / offset;
        let ln_1p = match (inner, ratio) {
            (Some((Unary::InverseLogit, u)), -1.0) => -self.unary(Unary::Softplus, u),
            (Some((Unary::Library(Library::Phi), u)), -1.0) => self.unary(Unary::LnPhi, -u),
            (Some((Unary::Exp, u)), -1.0) => match u
                .node()
                .filter(|&inner| u == Value::of(inner))
                .map(|inner| self.node(inner))
            {
                Some(Node::Unary(Unary::LnPhi, z)) => self.unary(Unary::LnPhi, -self.value(z)),
                _ => self.unary(Unary::Ln1mExp, u),
            },
            (Some((Unary::Exp, u)), 1.0) => self.unary(Unary::Softplus, u),
            (Some((Unary::ExpM1, u)), 1.0) => u,
            _ => self.plain_unary(Unary::Ln1p, Value::of(node).scaled(ratio)),
        };
        if offset == 1.0 {
            ln_1p
        } else {
            ln_1p.shifted(offset.ln())
        }
    }

    /// `ln(b / a)`, if the node is `a / (a + b)`. The probability of a negative binomial is written
    /// so, and its logs need all their digits when the size `a` is huge.
    fn ln_odds_against(&mut self, node: Id) -> Option<Value> {
        let Node::Binary(Binary::Divide, part, total) = self.node(node) else {
            return None;
        };
        let part = self.value(part);
        let rest = self
            .rest_of_total(part, self.value(total))
            .filter(|_| !self.facts_of(part).integer)?;
        let (ln_rest, ln_part) = (self.ln(rest), self.ln(part));
        Some(self.subtract(ln_rest, ln_part))
    }

    fn ln_of_node(&mut self, node: Id, depth: u32) -> Value {
        if let Some(ln_odds) = self.ln_odds_against(node) {
            return -self.unary(Unary::Softplus, ln_odds);
        }
        let non_negative = |id| self.facts(id).is_non_negative();
        let Some(depth) = depth.checked_sub(1) else {
            return self.plain_unary(Unary::Ln, Value::of(node));
        };
        match self.node(node) {
            Node::Unary(Unary::Exp, u) => self.value(u),
            Node::Unary(Unary::InverseLogit, u) => {
                // In this form both outcomes of a trial share one softplus.
                let softplus = self.unary(Unary::Softplus, self.value(u));
                self.subtract(self.value(u), softplus)
            }
            Node::Unary(Unary::Library(Library::Phi), u) => self.unary(Unary::LnPhi, self.value(u)),
            Node::Unary(Unary::Reciprocal, u) => -self.ln_within(self.value(u), depth),
            Node::Unary(Unary::Sqrt, u) => self.ln_within(self.value(u), depth).scaled(0.5),
            Node::Unary(Unary::Square, u) if non_negative(u) => {
                self.ln_within(self.value(u), depth).scaled(2.0)
            }
            Node::Binary(operation @ (Binary::Multiply | Binary::Divide), a, b)
                if non_negative(a) && non_negative(b) =>
            {
                let (a, b) = (
                    self.ln_within(self.value(a), depth),
                    self.ln_within(self.value(b), depth),
                );
                self.add(a, if operation == Binary::Divide { -b } else { b })
            }
            Node::Select { index, table } => {
                self.select_mapped(index, (table, Unary::Ln, false), |graph, x| {
                    graph.ln_within(x, depth)
                })
            }
            _ => self.plain_unary(Unary::Ln, Value::of(node)),
        }
    }
}
