//! Sums of products, with their common factors taken out.

use std::hash::Hash;

use foldhash::HashMap;
use gibbous_expr::{Graph, Id, Value};

/// Inner sums up to this long are opened, so that data are multiplied together once, when the
/// step is built, and not at every sweep.
const LONGEST_OPENED: usize = 512;

/// Gathers `factor * value` under keys. Values with the same factor are added before multiplying.
pub(crate) struct Products<K> {
    parts: Vec<(K, Option<Id>, Value)>,
    /// Where the constant under each key and factor is among the parts.
    constants: HashMap<(K, Option<Id>), usize>,
}

impl<K> Default for Products<K> {
    fn default() -> Self {
        Products {
            parts: Vec::new(),
            constants: HashMap::default(),
        }
    }
}

/// A value as a finite number times a node, if any.
#[inline]
pub(super) fn monomial(graph: &mut Graph, value: Value) -> (Option<Id>, f64) {
    match value.node() {
        None if value.offset.is_finite() => (None, value.offset),
        Some(node) if value.offset == 0.0 => (Some(node), value.scale),
        _ => (Some(graph.id(value)), 1.0),
    }
}

impl<K: Copy + Ord + Hash> Products<K> {
    #[inline]
    pub(crate) fn add(&mut self, graph: &mut Graph, key: K, factor: Value, value: Value) {
        let (node, scale) = monomial(graph, factor);
        let value = value.scaled(scale);
        match value.known() {
            None => self.parts.push((key, node, value)),
            Some(0.0) => {}
            Some(number) => {
                let place = *self.constants.entry((key, node)).or_insert_with(|| {
                    self.parts.push((key, node, Value::ZERO));
                    self.parts.len() - 1
                });
                self.parts[place].2.offset += number;
            }
        }
    }

    /// The total under each key, in order of key.
    pub(crate) fn finish(mut self, graph: &mut Graph) -> Vec<(K, Value)> {
        self.parts.sort_by_key(|&(key, factor, _)| (key, factor));
        let total = |parts: &[(K, Option<Id>, Value)]| {
            let mut product = |alike: &[(K, Option<Id>, Value)]| {
                let longest = if graph.is_varying(alike[0].2) {
                    0
                } else {
                    LONGEST_OPENED
                };
                let sum = if let [only] = alike {
                    only.2
                } else {
                    graph.sum_merging(alike.iter().map(|part| part.2), longest)
                };
                alike[0]
                    .1
                    .map_or(sum, |factor| graph.multiply(graph.value(factor), sum))
            };
            if parts[0].1 == parts[parts.len() - 1].1 {
                return (parts[0].0, product(parts));
            }
            let products: Vec<_> = parts.chunk_by(|a, b| a.1 == b.1).map(product).collect();
            (parts[0].0, graph.sum(products))
        };
        self.parts.chunk_by(|a, b| a.0 == b.0).map(total).collect()
    }
}

impl Products<()> {
    pub(crate) fn total(self, graph: &mut Graph) -> Value {
        self.finish(graph)
            .first()
            .map_or(Value::ZERO, |&((), total)| total)
    }
}
