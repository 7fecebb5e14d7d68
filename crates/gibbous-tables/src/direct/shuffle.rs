//! Hypergeometric tables of small counts, by dealing out the observations.

use gibbous_math::Stream;

use super::Batch;
use crate::fibre::{Fibre, Line, totals};

/// Dealing this many observations costs as much as drawing one cell.
const DEALS_PER_CELL: f64 = 4.0;

#[derive(Clone, Debug)]
pub(crate) struct Shuffle {
    /// All but the largest.
    lines: Vec<Line>,
    /// It takes what is left.
    largest: Line,
    crossing_totals: Vec<f64>,
    /// The crossing line of each observation.
    deck: Vec<u32>,
}

impl Shuffle {
    /// Fails if there are structural zeros, or if drawing cells is faster.
    pub(super) fn new(fibre: &Fibre) -> Option<Self> {
        let all = (0..2).flat_map(|side| (0..fibre.sides[side].len()).map(move |at| (side, at)));
        let (side, at) = all.max_by_key(|&(side, at)| fibre.sides[side][at].total as u64)?;
        let (lines, crossing) = fibre.oriented(side);
        let (deals, worth) = (
            fibre.total - lines[at].total,
            DEALS_PER_CELL * fibre.freedom as f64,
        );
        if !fibre.is_complete() || deals > worth || fibre.total > 4.0 * worth {
            return None;
        }
        let mut lines = lines.to_vec();
        let cards = |(card, line): (u32, &Line)| std::iter::repeat_n(card, line.total as usize);
        Some(Self {
            largest: lines.swap_remove(at),
            lines,
            crossing_totals: totals(crossing),
            deck: (0..).zip(crossing).flat_map(cards).collect(),
        })
    }

    pub(super) fn fill(&self, batch: &mut Batch, rng: &mut Stream) {
        let width = self.crossing_totals.len();
        let (mut deck, mut counts) = (self.deck.clone(), vec![0_u32; width * self.lines.len()]);
        for lane in 0..batch.lanes() {
            counts.fill(0);
            let mut size = deck.len();
            for (line, counts) in self.lines.iter().zip(counts.chunks_exact_mut(width)) {
                for _ in 0..line.total as u32 {
                    let chosen = rng.below(size);
                    size -= 1;
                    counts[deck[chosen] as usize] += 1;
                    deck.swap(chosen, size);
                }
            }
            for (place, (last, total)) in self
                .largest
                .cells
                .iter()
                .zip(&self.crossing_totals)
                .enumerate()
            {
                let mut dealt = 0;
                for (line, counts) in self.lines.iter().zip(counts.chunks_exact(width)) {
                    batch.set(line.cells[place].cell, lane, counts[place].into());
                    dealt += counts[place];
                }
                batch.set(last.cell, lane, total - f64::from(dealt));
            }
        }
    }
}
