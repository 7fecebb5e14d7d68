//! Uniform tables, whole or real, by splitting each line's total at random.

use gibbous_math::special::{ln_gamma, ln_rising};
use gibbous_math::{Key, Stream};

use super::Batch;
use crate::Law;
use crate::fibre::{Fibre, Line, totals};

/// All lines but one are split uniformly and independently. The last takes what is left, if none
/// of that is negative. Each table arises from exactly one proposal, so all are equally likely.
#[derive(Clone, Debug)]
pub(crate) struct Rejection {
    lines: Vec<Line>,
    /// It crosses every line of the other side.
    last: Line,
    crossing_totals: Vec<f64>,
    whole: bool,
    /// The mean number of proposals for a draw.
    pub(super) attempts: f64,
}

impl Rejection {
    /// Fails if a trial run finds that a draw takes more than `most_attempts`.
    pub(super) fn new(fibre: &Fibre, law: Law, most_attempts: usize) -> Option<Self> {
        const SUCCESSES: usize = 16;
        const MOST_CELLS: usize = 20_000_000;
        let whole = law.is_whole();
        let ln_splits = |line: &Line| {
            let cuts = (line.cells.len() - 1) as f64;
            let ways = if whole {
                ln_rising(line.total + 1.0, cuts)
            } else {
                cuts * line.total.ln()
            };
            ways - ln_gamma(cuts + 1.0)
        };
        // The fewer the proposals, the more are accepted.
        let choices = (0..2).flat_map(|side| {
            let (lines, crossing) = fibre.oriented(side);
            let all: f64 = lines.iter().map(ln_splits).sum();
            let full = (0..lines.len()).filter(|&at| lines[at].cells.len() == crossing.len());
            full.map(move |at| (all - ln_splits(&lines[at]), side, at))
        });
        let (_, side, at) = choices.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let (lines, crossing) = fibre.oriented(side);
        let mut lines = lines.to_vec();
        let last = lines.swap_remove(at);
        // Large lines first, since they are the likeliest to overflow.
        lines.sort_by(|a, b| b.total.total_cmp(&a.total));
        let mut sampler = Self {
            lines,
            last,
            crossing_totals: totals(crossing),
            whole,
            attempts: 0.0,
        };
        let (rng, mut work) = (&mut Key::new(0).stream(), Work::new(fibre.size()));
        let trials = (SUCCESSES * most_attempts).min(MOST_CELLS / fibre.size());
        let mut accepted = (1..=trials).filter(|_| sampler.attempt(&mut work, rng));
        sampler.attempts = accepted.nth(SUCCESSES - 1)? as f64 / SUCCESSES as f64;
        Some(sampler)
    }

    pub(super) fn fill(&self, batch: &mut Batch, rng: &mut Stream) {
        let mut work = Work::new(batch.size());
        for lane in 0..batch.lanes() {
            while !self.attempt(&mut work, rng) {}
            batch.set_table(lane, &work.table);
        }
    }

    fn attempt(&self, work: &mut Work, rng: &mut Stream) -> bool {
        let Work { table, left, parts } = work;
        left.clone_from(&self.crossing_totals);
        for line in &self.lines {
            parts.clear();
            if self.whole {
                split_whole(line.total, line.cells.len(), parts, rng);
            } else {
                parts.extend(line.cells.iter().map(|_| rng.exponential()));
                let sum: f64 = parts.iter().sum();
                parts
                    .iter_mut()
                    .for_each(|part| *part = *part / sum * line.total);
            }
            let mut fits = true;
            for (at, &part) in line.cells.iter().zip(parts.iter()) {
                table[at.cell] = part;
                left[at.line] -= part;
                fits &= left[at.line] >= 0.0;
            }
            if !fits {
                return false;
            }
        }
        for at in &self.last.cells {
            table[at.cell] = left[at.line];
        }
        true
    }
}

struct Work {
    table: Vec<f64>,
    left: Vec<f64>,
    parts: Vec<f64>,
}

impl Work {
    fn new(size: usize) -> Self {
        Self {
            table: vec![0.0; size],
            left: Vec::new(),
            parts: Vec::new(),
        }
    }
}

/// Splits `total` uniformly into `count` whole parts: the gaps between bars set among its units.
fn split_whole(total: f64, count: usize, parts: &mut Vec<f64>, rng: &mut Stream) {
    let places = total as usize + count - 1;
    if total < 2.0 * count as f64 {
        // Pólya's urn gives the same law, and is faster where bars would often collide.
        parts.resize(count, 0.0);
        let mut units: smallvec::SmallVec<[usize; 32]> = smallvec::SmallVec::new();
        for size in count..=places {
            let chosen = rng.below(size);
            let part = if chosen < count {
                chosen
            } else {
                units[chosen - count]
            };
            units.push(part);
            parts[part] += 1.0;
        }
        return;
    }
    // Replacing repeats treats all places alike, so every set of bars is equally likely.
    while parts.len() + 1 < count {
        parts.extend((parts.len() + 1..count).map(|_| rng.below(places) as i64 as f64));
        parts.sort_unstable_by_key(|place| place.to_bits());
        parts.dedup();
    }
    parts.push(places as f64);
    let mut previous = -1.0;
    for part in parts {
        (*part, previous) = (*part - previous - 1.0, *part);
    }
}
