//! A coupling that looks only at the present, and the L-lag bound that it gives.

use std::convert::Infallible;

use gibbous_coupling::{Experiment, LagBound};
use gibbous_math::Stream;

use super::subset;
use crate::{PairChain, Result, Space};

/// The coordinates in which two copies may differ.
struct Flags {
    differs: Vec<bool>,
    count: usize,
}

impl Flags {
    fn set(&mut self, k: usize, differs: bool) {
        self.count = self.count + usize::from(differs) - usize::from(self.differs[k]);
        self.differs[k] = differs;
    }
}

impl PairChain {
    /// Runs two copies until they are equal, and returns the steps taken; or stops at `cap`.
    ///
    /// They move proportionally until they are very close. From then on each step tries to make
    /// its first coordinate equal in both, which passes the difference on to the second.
    pub fn meet(&self, [x, y]: [&mut [f64]; 2], cap: u64, rng: &mut Stream) -> Option<u64> {
        let (n, space) = (self.size(), self.space);
        let close = (n as f64).powi(if space == Space::Simplex { -3 } else { -2 });
        // The running distance is not exact to less than this.
        let close = close.max(1e-13 * space.total_and_cap(n).0);
        let mut distance: f64 = x.iter().zip(&*y).map(|(x, y)| (x - y).abs()).sum();
        let mut flags = Flags {
            differs: vec![true; n],
            count: n,
        };
        for step in 0..cap {
            let (i, j) = self.graph.pair(rng);
            let apart = |x: &[f64], y: &[f64]| (x[i] - y[i]).abs() + (x[j] - y[j]).abs();
            let differs = flags.differs[i] || flags.differs[j];
            distance -= apart(x, y);
            let is_equalised = if differs && distance + apart(x, y) <= close {
                subset::couple(space, [x, y], (i, j), 0.0, rng)
            } else {
                let share = rng.uniform();
                space.update(x, i, j, share);
                space.update(y, i, j, share);
                false
            };
            distance += apart(x, y);
            flags.set(i, differs && !is_equalised);
            flags.set(j, differs);
            // The sum fixes the last coordinate.
            if flags.count <= 1 {
                x.copy_from_slice(y);
                return Some(step + 1);
            }
        }
        None
    }

    /// The L-lag bound on the distance from uniform of the chain that begins at `start`.
    pub fn lag_bound(&self, start: &[f64], experiment: &Experiment) -> Result<LagBound> {
        let start = self.point(start.to_vec())?;
        let Ok(bound) = experiment.run(|trial| {
            let (mut x, mut y, rng) = (start.clone(), start.clone(), &mut trial.key.stream());
            self.advance(&mut x, trial.lag, rng);
            Ok::<_, Infallible>(self.meet([&mut x, &mut y], trial.cap, rng))
        });
        Ok(bound)
    }
}
