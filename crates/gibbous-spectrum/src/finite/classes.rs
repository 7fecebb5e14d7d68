//! The sets of states that a scan cannot leave.

use super::{Finite, Index};
use crate::{Block, Reducibility};

fn root(parents: &mut [u32], mut entry: usize) -> usize {
    while parents[entry] as usize != entry {
        parents[entry] = parents[parents[entry] as usize];
        entry = parents[entry] as usize;
    }
    entry
}

impl Finite {
    /// If steps on `blocks` leave the support disconnected: how, and a function that never changes.
    pub(crate) fn split_by(&self, blocks: &[Block]) -> Option<(Reducibility, Vec<f64>)> {
        if self.support == self.ln_probabilities.len() {
            return None;
        }
        let possible =
            || (0..self.roots.len()).filter(|&entry| self.ln_probability(entry).is_finite());
        let mut parents: Vec<u32> = (0..self.roots.len() as u32).collect();
        let mut classes = self.support;
        for block in blocks {
            let index = Index::fibres(&self.shape, block);
            // One more than the first entry seen in each fibre.
            let mut seen = vec![0_u32; index.count];
            for entry in possible() {
                match &mut seen[index.of(self.state(entry))] {
                    first @ 0 => *first = entry as u32 + 1,
                    first => {
                        let (a, b) = (
                            root(&mut parents, *first as usize - 1),
                            root(&mut parents, entry),
                        );
                        parents[a.max(b)] = a.min(b) as u32;
                        classes -= usize::from(a != b);
                    }
                }
            }
        }
        // A parent precedes its child, so one pass leaves each entry with its class's first.
        for entry in 0..parents.len() {
            parents[entry] = parents[parents[entry] as usize];
        }
        let first = possible().next()?;
        let other = possible().find(|&entry| parents[entry] as usize != first)?;
        let all = Block::new(0..self.shape.len());
        let states = [first, other].map(|entry| self.describe(entry, &all));
        let indicator = self.tabulate(|entry| f64::from(parents[entry] as usize == first));
        Some((Reducibility { classes, states }, indicator))
    }
}
