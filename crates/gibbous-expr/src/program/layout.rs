//! Giving out a program's memory. Long columns are used again once nothing will read them, which
//! keeps a program in cache.

use gibbous_simd::WIDTH;

use super::{Run, Slot};

/// Shorter columns are not worth tracking.
const SHORTEST_REUSED: u32 = 64;
/// Only the latest spare runs are looked at: they are the likeliest to be in cache.
const MOST_SEARCHED: usize = 16;

#[derive(Default)]
pub(super) struct Layout {
    /// For each slot, when it was last given out.
    ages: Vec<u32>,
    clock: u32,
    spare: Vec<Run>,
    /// By the vector that starts a column: its padded length, and how many of its values are awaited.
    columns: Vec<(u32, u32)>,
    /// Slots before this one are never used again.
    first_reusable: Slot,
}

impl Layout {
    pub(super) fn len(&self) -> Slot {
        self.ages.len() as Slot
    }

    /// Orders values by when they are computed, and those of one column by position.
    pub(super) fn age(&self, slot: Slot) -> u32 {
        self.ages[slot as usize]
    }

    /// Slots that nothing else ever has.
    pub(super) fn fresh(&mut self, len: u32) -> Slot {
        self.ages.extend(self.clock..self.clock + len);
        self.clock += len;
        self.len() - len
    }

    /// The same, aligned and padded to whole vectors.
    pub(super) fn fresh_column(&mut self, len: u32) -> Run {
        self.fresh(self.len().next_multiple_of(WIDTH as u32) - self.len());
        let start = self.fresh(len.next_multiple_of(WIDTH as u32));
        Run { start, len }
    }

    /// A column that is spare again after `readers` calls of [`release`](Self::release).
    pub(super) fn column(&mut self, len: u32, readers: u32) -> Run {
        let padded = len.next_multiple_of(WIDTH as u32);
        if len < SHORTEST_REUSED {
            return self.fresh_column(len);
        }
        let mut latest = (0..self.spare.len()).rev().take(MOST_SEARCHED);
        let start = match latest.find(|&k| self.spare[k].len >= padded) {
            None => self.fresh_column(len).start,
            Some(k) => {
                let Run { start, len } = self.spare.remove(k);
                let rest = Run {
                    start: start + padded,
                    len: len - padded,
                };
                self.spare
                    .extend((rest.len >= SHORTEST_REUSED).then_some(rest));
                for age in &mut self.ages[start as usize..][..padded as usize] {
                    *age = self.clock;
                    self.clock += 1;
                }
                start
            }
        };
        self.columns.resize(self.ages.len() / WIDTH, (0, 0));
        self.columns[start as usize / WIDTH] = (padded, readers);
        Run { start, len }
    }

    /// One reader of the column that starts here has been emitted.
    pub(super) fn release(&mut self, start: Slot) {
        if let Some((len, readers @ 1..)) = self.columns.get_mut(start as usize / WIDTH) {
            *readers -= 1;
            if *readers == 0 && start >= self.first_reusable {
                self.spare.push(Run { start, len: *len });
            }
        }
    }

    /// Keeps all that has been given out: the body runs many times on one prologue.
    pub(super) fn seal(&mut self) {
        self.spare.clear();
        self.first_reusable = self.len();
    }

    pub(super) fn is_sealed(&self, slot: Slot) -> bool {
        slot < self.first_reusable
    }
}
