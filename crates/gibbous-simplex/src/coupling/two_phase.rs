//! Smith's non-Markovian coupling.

use gibbous_math::Stream;

use super::schedule::Schedule;
use super::{Phases, subset};
use crate::PairChain;

impl PairChain {
    /// The proportional coupling: both copies make `steps` updates with the same randomness.
    pub fn advance_together(&self, [x, y]: [&mut [f64]; 2], steps: u64, rng: &mut Stream) {
        let space = self.space;
        self.graph.for_pairs(
            steps,
            rng,
            #[inline(always)]
            |i, j, rng| {
                let share = rng.uniform();
                space.update(x, i, j, share);
                space.update(y, i, j, share);
            },
        );
    }

    /// Runs two copies through both phases, and says whether they end equal. Each alone makes
    /// `phases.total()` ordinary steps, whatever the outcome.
    ///
    /// If `y` starts as an exact draw, the chance of failure bounds the distance of `x` from
    /// uniform. Keeping only the runs that succeed would be biased.
    pub fn couple(&self, [x, y]: [&mut [f64]; 2], phases: Phases, rng: &mut Stream) -> bool {
        let schedule = Schedule::draw(&self.graph, phases, rng);
        self.advance_together([x, y], schedule.lead, rng);
        let mut is_on_course = schedule.is_connected();
        for (i, j, others) in schedule.forwards() {
            if is_on_course && let Some(others) = others {
                let excess = others.map(|k| x[k] - y[k]).sum();
                is_on_course = subset::couple(self.space, [x, y], (i, j), excess, rng);
            } else {
                let share = rng.uniform();
                self.space.update(x, i, j, share);
                self.space.update(y, i, j, share);
            }
        }
        if is_on_course {
            // The last blocks are single coordinates, so only rounding parts the copies.
            debug_assert!(x.iter().zip(&*y).all(|(x, y)| (x - y).abs() < 1e-9));
            x.copy_from_slice(y);
        }
        is_on_course
    }
}
