//! Hypergeometric tables, one cell after another. Patefield (1981), Applied Statistics 30, 91-97.

use std::sync::Arc;

use gibbous_math::Stream;
use gibbous_simd::{Isa, Task, dispatch};

use super::inversion::Urns;
use super::{Batch, MAX_LANES};
use crate::factorials::Factorials;
use crate::fibre::{Fibre, Line, totals};

/// Each line takes its total at random from what the crossing lines have left.
///
/// Invariant: of any two lines, the earlier crosses only lines that the later does, or none of
/// them. So the pool that a line draws from has a fixed size, and every choice is equally likely.
#[derive(Clone, Debug)]
pub(crate) struct Sequential {
    lines: Vec<Line>,
    crossing_totals: Vec<f64>,
    factorials: Arc<Factorials>,
    covered: bool,
}

impl Sequential {
    /// Fails unless the structural zeros are nested, as in a triangular table.
    pub(super) fn new(fibre: &Fibre, factorials: &Arc<Factorials>) -> Option<Self> {
        (0..2).find_map(|side| {
            let (lines, crossing) = fibre.oriented(side);
            let mut lines = lines.to_vec();
            lines.sort_by_key(|line| line.cells.len());
            is_nested(&lines, crossing.len()).then(|| Self {
                lines,
                crossing_totals: totals(crossing),
                factorials: Arc::clone(factorials),
                covered: factorials.covers(fibre.total),
            })
        })
    }

    pub(super) fn fill(&self, batch: &mut Batch, rng: &mut Stream) {
        dispatch(Fill(self, batch, rng));
    }
}

/// From the widest line down, each must lie within the latest one that it overlaps.
fn is_nested(lines: &[Line], crossing: usize) -> bool {
    let mut latest = vec![None; crossing];
    lines.iter().enumerate().rev().all(|(index, line)| {
        let parent = latest[line.cells[0].line];
        (line.cells.iter()).all(|at| latest[at.line].replace(index) == parent)
    })
}

struct Fill<'a>(&'a Sequential, &'a mut Batch, &'a mut Stream);

impl Task for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Self(sampler, batch, rng) = self;
        let (lanes, factorials) = (batch.lanes(), (&*sampler.factorials, sampler.covered));
        let mut left = vec![0.0; lanes * sampler.crossing_totals.len()];
        for (left, &total) in left.chunks_exact_mut(lanes).zip(&sampler.crossing_totals) {
            left.fill(total);
        }
        for (index, line) in sampler.lines.iter().enumerate() {
            let (mut pool, mut need) = ([0.0; MAX_LANES], [line.total; MAX_LANES]);
            pool.fill(line.cells.iter().map(|at| left[at.line * lanes]).sum());
            let (pool, need) = (&mut pool[..lanes], &mut need[..lanes]);
            for (place, at) in line.cells.iter().enumerate() {
                let left = &mut left[at.line * lanes..][..lanes];
                let counts = &mut batch.cell_mut(at.cell)[..lanes];
                if index + 1 == sampler.lines.len() {
                    counts.copy_from_slice(left);
                } else if place + 1 == line.cells.len() {
                    counts.copy_from_slice(need);
                } else {
                    let urns = Urns {
                        total: pool,
                        marked: left,
                        taken: need,
                    };
                    urns.draw(isa, factorials, rng, counts);
                }
                for lane in 0..lanes {
                    pool[lane] -= left[lane];
                    need[lane] -= counts[lane];
                    left[lane] -= counts[lane];
                }
            }
        }
    }
}
