//! The pairs of a coupling's second phase, and its marked times.

use gibbous_math::Stream;
use serde::Serialize;

use crate::blocks::{Block, Blocks};
use crate::{Graph, PairChain, Result};

/// The second phase stores its pairs, so any more steps than this go to the first.
const MOST_STORED: u64 = 1 << 25;

/// The lengths of a coupling's two phases, which are fixed before it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Phases {
    /// Steps in which the copies share all their randomness, and draw close.
    pub proportional: u64,
    /// Steps in which they are made equal, block by block.
    pub subset: u64,
}

impl Phases {
    /// The best split of `steps`. The marked times lie at the end of the second phase, and its
    /// other steps are proportional, so nothing is gained by making it shorter.
    pub fn within(steps: u64) -> Self {
        let subset = steps.min(MOST_STORED);
        Self {
            proportional: steps - subset,
            subset,
        }
    }

    pub fn total(self) -> u64 {
        self.proportional.saturating_add(self.subset)
    }
}

impl PairChain {
    /// Phases after which a coupling has nearly always succeeded.
    pub fn ample_phases(&self) -> Result<Phases> {
        let n = self.size() as f64;
        let steps = n.ln() * (4.0 / self.contraction()? + 2.5 * n);
        Ok(Phases::within(steps.ceil() as u64))
    }
}

/// The partition process. Pairs are drawn from the last step backwards, and a time is marked if
/// its pair joins two blocks. Once one block is left no earlier time can be marked, so those pairs
/// are left to be drawn as they are used.
pub(super) struct Schedule {
    /// The steps before the stored ones.
    pub(super) lead: u64,
    /// From the last step backwards. A marked pair has its block's member first.
    pairs: Vec<[u32; 2]>,
    marks: Vec<(usize, Block)>,
    blocks: Blocks,
}

impl Schedule {
    pub(super) fn draw(graph: &Graph, phases: Phases, rng: &mut Stream) -> Self {
        let mut blocks = Blocks::singletons(graph.size());
        let (mut pairs, mut marks) = (Vec::new(), Vec::with_capacity(graph.size()));
        let most = phases.subset.min(MOST_STORED) as usize;
        while blocks.count() > 1 && pairs.len() < most {
            let (mut i, mut j) = graph.pair(rng);
            if let Some((block, turned)) = blocks.join(i, j) {
                marks.push((pairs.len(), block));
                (i, j) = turned;
            }
            pairs.push([i as u32, j as u32]);
        }
        Self {
            lead: phases.total() - pairs.len() as u64,
            pairs,
            marks,
            blocks,
        }
    }

    /// Without this a coupling cannot succeed.
    pub(super) fn is_connected(&self) -> bool {
        self.blocks.count() == 1
    }

    /// The stored steps in the order of time. A marked one comes with the other members of the
    /// block of its first coordinate.
    pub(super) fn forwards(
        &self,
    ) -> impl Iterator<Item = (usize, usize, Option<impl Iterator<Item = usize>>)> {
        let mut marks = self.marks.iter().rev().peekable();
        let steps = self.pairs.iter().enumerate().rev();
        steps.map(move |(time, &[i, j])| {
            let (i, j) = (i as usize, j as usize);
            let others = marks
                .next_if(|mark| mark.0 == time)
                .map(|mark| self.blocks.members(mark.1).filter(move |&k| k != i));
            (i, j, others)
        })
    }
}
