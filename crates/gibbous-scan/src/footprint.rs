//! Which coordinates a step touches.

use std::collections::HashSet;

/// The coordinates that a step reads and writes, in any order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// The coordinates whose present values affect the update.
    pub reads: Vec<u32>,
    /// The coordinates that the update may change.
    pub writes: Vec<u32>,
}

impl Footprint {
    /// Whether neither step writes what the other reads or writes, so that
    /// they may run in either order or at once. Steps that fail this test can
    /// still commute, as do exact steps on nested blocks.
    pub fn commutes_with(&self, other: &Self) -> bool {
        !self.disturbs(other) && !other.disturbs(self)
    }

    fn disturbs(&self, other: &Self) -> bool {
        let written: HashSet<_> = self.writes.iter().collect();
        other
            .reads
            .iter()
            .chain(&other.writes)
            .any(|coordinate| written.contains(coordinate))
    }

    pub(crate) fn union(parts: impl Iterator<Item = Self>) -> Self {
        let mut union = Self::default();
        for part in parts {
            union.reads.extend(part.reads);
            union.writes.extend(part.writes);
        }
        for coordinates in [&mut union.reads, &mut union.writes] {
            coordinates.sort_unstable();
            coordinates.dedup();
        }
        union
    }
}
