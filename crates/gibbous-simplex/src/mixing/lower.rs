//! Lower bounds from the time for which a chain can be told from an exact draw.

use gibbous_coupling::proportion_limit;
use gibbous_math::{Key, Stream};
use rayon::prelude::*;

use super::upper::least_where;
use crate::blocks::Blocks;
use crate::gap::Walk;
use crate::{Graph, Space};

const FEWEST_RUNS: u64 = 16;
const AMPLE_RUNS: u64 = 1000;

/// Runs that each wait for an event.
pub(super) struct Waits {
    pub(super) epsilon: f64,
    pub(super) risk: f64,
    /// About how many steps all the runs may take.
    pub(super) effort: f64,
    pub(super) key: Key,
}

impl Waits {
    /// Until the pairs connect the vertices, some part keeps the sum that it began with. An exact
    /// draw never has that sum, so this holds for every start.
    pub(super) fn for_connection(&self, graph: &Graph) -> Option<u64> {
        let n = graph.size();
        let guess = n as f64 * (n as f64).ln();
        self.outlasted(self.epsilon, guess, self.key.with(0), |cap, rng| {
            let (mut blocks, mut steps) = (Blocks::singletons(n), 0);
            while blocks.count() > 1 && steps < cap {
                let (i, j) = graph.pair(rng);
                blocks.join(i, j);
                steps += 1;
            }
            steps
        })
    }

    /// From the peak of the slowest mode, the simplex chain's projection on that mode stays for a
    /// while above a level that exact draws seldom reach.
    pub(super) fn for_decay(&self, graph: &Graph, walk: &Walk) -> Option<u64> {
        let (n, mode) = (graph.size() as f64, &walk.mode);
        let variance = mode.iter().map(|value| value * value).sum::<f64>() / (n * (n + 1.0));
        let seldom = 0.5 * (1.0 - self.epsilon);
        // Cantelli's inequality.
        let level = (variance * (1.0 - seldom) / seldom).sqrt();
        let guess = n - level.ln() / walk.gap;
        self.outlasted(
            self.epsilon + seldom,
            guess,
            self.key.with(1),
            |cap, rng| {
                let (mut x, mut projection, mut steps) = (vec![0.0; mode.len()], 1.0, 0);
                x[walk.peak] = 1.0;
                while projection > level && steps < cap {
                    let (i, j) = graph.pair(rng);
                    let before = x[i];
                    Space::Simplex.update(&mut x, i, j, rng.uniform());
                    projection += (mode[i] - mode[j]) * (x[i] - before);
                    steps += 1;
                }
                steps
            },
        )
    }

    /// A time that `wait` reaches with a probability above `share`. Cutting a wait short at its
    /// cap only weakens that. `None` if waits of about `guess` steps are not affordable.
    fn outlasted(
        &self,
        share: f64,
        guess: f64,
        key: Key,
        wait: impl Fn(u64, &mut Stream) -> u64 + Sync,
    ) -> Option<u64> {
        let runs = ((self.effort / guess) as u64).min(AMPLE_RUNS);
        let is_rare = |shorter| proportion_limit(shorter, runs, 1.0 - self.risk) < 1.0 - share;
        if runs < FEWEST_RUNS || !is_rare(0) {
            return None;
        }
        let cap = (4.0 * self.effort / runs as f64) as u64;
        let run = |number| wait(cap, &mut key.with(number).stream());
        let mut times: Vec<u64> = (0..runs).into_par_iter().map(run).collect();
        times.sort_unstable();
        Some(times[least_where(1, runs, 1, |shorter| !is_rare(shorter)) as usize - 1])
    }
}
