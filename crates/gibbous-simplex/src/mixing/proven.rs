//! Bounds on mixing that need no runs.

use serde::Serialize;

use crate::{Error, PairChain, Phases, Result, Space};

/// Counts of steps beyond this are not reported.
const MOST_COUNTED: f64 = 1e18;

/// Proven bounds on the steps needed to come within some distance of uniform.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Proven {
    /// Fewer steps do not suffice from [`PairChain::corner`].
    pub lower: u64,
    /// These suffice from every start. `None` if they are too many to count.
    pub upper: Option<u64>,
    /// How `upper` divides between the phases of the coupling, each of which fails with at most
    /// half of the distance.
    pub phases: Option<Phases>,
}

pub(super) fn check_probability(name: &str, value: f64) -> Result<()> {
    if value > 0.0 && value < 1.0 {
        return Ok(());
    }
    let fault = format!("{name} must lie strictly between 0 and 1, not {value}");
    Err(Error::Setting(fault))
}

/// The least whole `t` with `size * (1 - rate)^t <= level`.
fn steps_to_shrink(size: f64, rate: f64, level: f64) -> f64 {
    if size <= level {
        return 0.0;
    }
    ((level.ln() - size.ln()) / (-rate.min(1.0)).ln_1p())
        .ceil()
        .max(1.0)
}

impl PairChain {
    /// The bounds for a total variation of `epsilon`.
    pub fn proven_bounds(&self, epsilon: f64) -> Result<Proven> {
        check_probability("epsilon", epsilon)?;
        let (n, walk) = (self.size() as f64, self.graph.walk()?);
        let (constant, mode_share) = match self.space {
            Space::Simplex => (2.4 * n * n, 1.0 / walk.range()),
            Space::NarrowTable => (3.0 * n.powf(4.0 / 3.0), 0.5),
        };
        let third_of_contraction = -((-self.contraction()?).ln_1p() / 3.0).exp_m1();
        let proportional = steps_to_shrink(constant, third_of_contraction, 0.5 * epsilon);
        // Pairs connect the vertices at the walk's rate, and also once they have covered a
        // spanning tree, which on a sparse graph is much sooner.
        let joining_rate = walk.gap.max(self.graph.least_probability());
        let subset = steps_to_shrink(n - 1.0, joining_rate, 0.5 * epsilon);
        let phases = (proportional + subset < MOST_COUNTED).then_some(Phases {
            proportional: proportional as u64,
            subset: subset as u64,
        });
        // The slowest mode's mean decays at a known rate; and a part that no pair has yet joined
        // to the rest keeps its sum, which an exact draw never has.
        let lower = steps_to_shrink(mode_share, walk.gap, epsilon).max(n - 1.0);
        Ok(Proven {
            lower: lower.min(MOST_COUNTED) as u64,
            upper: phases.map(Phases::total),
            phases,
        })
    }
}
