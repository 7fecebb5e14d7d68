//! Evaluating one node at a time: slow, but with nothing to compile.

use crate::{Graph, Id, Node};

impl Graph {
    /// Sets the entry of `id` in `values`, which has one per node, from those of its operands.
    /// Inputs are left as they are.
    pub fn evaluate(&self, id: Id, values: &mut [f64]) {
        values[id.index()] = match self.node(id) {
            Node::Input(_) | Node::Item { .. } | Node::List(_) => return,
            Node::Constant(number) => number,
            Node::Unary(operation, a) => operation.apply(values[a.index()]),
            Node::Binary(operation, a, b) => operation.apply(values[a.index()], values[b.index()]),
            Node::Linear {
                offset,
                terms,
                weights,
            } => terms
                .iter()
                .zip(weights)
                .fold(offset, |sum, (term, weight)| {
                    sum + weight * values[term.index()]
                }),
            Node::Select { index, table } => self
                .selected(index, table, values)
                .map_or(f64::NAN, |item| values[item.index()]),
            Node::Call {
                function,
                arguments,
                results,
            } => {
                let lists: Vec<_> = self
                    .items(arguments)
                    .iter()
                    .map(|&list| self.elements(list, values))
                    .collect();
                let lists: Vec<_> = lists.iter().map(Vec::as_slice).collect();
                return function.apply(&lists, &mut values[id.index() + 1..][..results as usize]);
            }
        };
    }

    /// The value of every node at `state`.
    pub fn evaluate_all(&self, state: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.len()];
        for id in (0..self.len()).map(Id::new) {
            match self.node(id) {
                Node::Input(slot) => values[id.index()] = state[slot as usize],
                _ => self.evaluate(id, &mut values),
            }
        }
        values
    }

    /// The numbers in a list, in a selection among lists, or in a scalar.
    pub fn elements(&self, id: Id, values: &[f64]) -> Vec<f64> {
        match self.node(id) {
            Node::List(items) => items.iter().map(|item| values[item.index()]).collect(),
            Node::Select { index, table } => match self.selected(index, table, values) {
                Some(item) => self.elements(item, values),
                None => vec![f64::NAN],
            },
            _ => vec![values[id.index()]],
        }
    }

    fn selected(&self, index: Id, table: Id, values: &[f64]) -> Option<Id> {
        self.items(table)
            .get((values[index.index()] as usize).wrapping_sub(1))
            .copied()
    }
}
