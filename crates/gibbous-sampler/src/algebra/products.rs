//! Sums of products, with their common factors taken out.

use gibbous_expr::{Graph, Id, Value};

/// Inner sums up to this long are opened, so that data are multiplied together once, when the
/// step is built, and not at every sweep.
const LONGEST_OPENED: usize = 512;

/// Gathers `factor * value` under keys. Values with the same factor are added before multiplying.
pub(super) struct Products<K> {
    parts: Vec<(K, Option<Id>, Value)>,
}

impl<K> Default for Products<K> {
    fn default() -> Self {
        Products { parts: Vec::new() }
    }
}

impl<K: Copy + Ord> Products<K> {
    #[inline]
    pub(super) fn add(&mut self, graph: &mut Graph, key: K, factor: Value, value: Value) {
        let (node, scale) = match factor.node() {
            None if factor.offset.is_finite() => (None, factor.offset),
            Some(node) if factor.offset == 0.0 => (Some(node), factor.scale),
            _ => (Some(graph.id(factor)), 1.0),
        };
        let value = value.scaled(scale);
        match self.parts.last_mut() {
            _ if value.is_zero() => {}
            Some((last_key, last_node, last))
                if (*last_key, *last_node) == (key, node) && value.known().is_some() =>
            {
                *last = last.shifted(value.offset);
            }
            _ => self.parts.push((key, node, value)),
        }
    }

    /// The total under each key, in order of key.
    pub(super) fn finish(mut self, graph: &mut Graph) -> Vec<(K, Value)> {
        self.parts.sort_by_key(|&(key, factor, _)| (key, factor));
        let total = |parts: &[(K, Option<Id>, Value)]| {
            let product = |alike: &[(K, Option<Id>, Value)]| {
                let longest = if alike.len() > 1 && !graph.is_varying(alike[0].2) {
                    LONGEST_OPENED
                } else {
                    0
                };
                let sum = graph.sum_merging(alike.iter().map(|part| part.2), longest);
                alike[0]
                    .1
                    .map_or(sum, |factor| graph.multiply(graph.value(factor), sum))
            };
            let products: Vec<_> = parts.chunk_by(|a, b| a.1 == b.1).map(product).collect();
            (
                parts[0].0,
                if let [only] = products[..] {
                    only
                } else {
                    graph.sum(products)
                },
            )
        };
        self.parts.chunk_by(|a, b| a.0 == b.0).map(total).collect()
    }
}
