//! The update of a block whose field is not normal, and so moves along trajectories.

use gibbous_math::Stream;

use super::copula::{self, Copula};
use super::field::Curved;
use super::hamiltonian::{Dynamics, Terrain, slice_on_ellipse};
use super::metric::Learner;
use super::{Block, Tuning, Workspace};
use crate::kernel::Turn;

const ELLIPSE_CHANCE: f64 = 0.01;
/// A copula is fitted with the curvature of each window from this update on.
const FIRST_COPULA: u64 = 200;
/// One trajectory in this many does without the copula, whose tails may be too light.
const PLAIN_ODDS: usize = 16;
/// Beyond this, rounding is the likely reason that a precision matrix needed repair.
const LARGEST_RESOLVED_TERMS: f64 = 1e14;

impl Block {
    /// A copula is of one fixed density, and dense.
    fn suits_copula(&self) -> bool {
        self.is_whole
            && self.scales.slots.is_empty()
            && self.field.chart.counts.is_empty()
            && self.field.dimension() <= copula::MOST_DIMENSIONS
    }

    fn fit_copula(
        &self,
        curved: &Curved,
        values: &[f64],
        tuning: &Tuning,
        work: &mut Workspace,
        rng: &mut Stream,
    ) -> Option<(Copula, Dynamics)> {
        if !work.ensure_frame(&self.field, values, &tuning.curvature) {
            return None;
        }
        let gradient_at =
            |u: &[f64], out: &mut [f64]| work.evaluator.gradient(curved, values, u, out);
        let copula = Copula::fit(&self.field, &mut work.frame, gradient_at, rng)?;
        Some((copula, tuning.usual_dynamics().restarted()))
    }

    pub(super) fn update_smooth(
        &self,
        curved: &Curved,
        turn: &mut Turn,
        tuning: &mut Tuning,
        work: &mut Workspace,
        update: Option<u64>,
        rng: &mut Stream,
    ) -> Option<f64> {
        let (field, values) = (&self.field, &mut *turn.values);
        work.evaluator.reset();
        field.chart.read(values, &mut work.memory, &mut work.u);
        let ln_jacobian = field.chart.visit(&work.u, values, &mut work.memory)?;
        let known = turn
            .ln_posterior
            .filter(|_| self.is_whole)
            .map(|ln_posterior| ln_posterior + ln_jacobian);
        let mut height =
            Some(known.unwrap_or_else(|| work.evaluator.ln_density(field, values, &work.u)))
                .filter(|height| height.is_finite())?;
        field
            .chart
            .counts
            .iter()
            .for_each(|&k| work.u[k as usize] += rng.uniform() - 0.5);
        let climbs = update == Some(0);
        if climbs {
            Learner {
                field,
                curved,
                values,
                work,
            }
            .climb(&mut tuning.curvature, &mut height);
        }
        if !work.ensure_frame(field, values, &tuning.curvature) {
            return None;
        }
        field.whiten(&mut work.frame, &work.u, &mut work.z);
        if climbs {
            Learner {
                field,
                curved,
                values,
                work,
            }
            .scatter(&mut height, rng);
        }

        height = self.move_scales(values, tuning, work, height, update, rng);
        work.was_singular |=
            work.frame.is_repaired && work.frame.size_at(&work.u) > LARGEST_RESOLVED_TERMS;
        if rng.uniform() < ELLIPSE_CHANCE {
            slice_on_ellipse(field, values, work, &mut height, rng);
        }
        let (copula, dynamics) = match &mut tuning.copula {
            Some((copula, dynamics)) if rng.below(PLAIN_ODDS) > 0 => (Some(&*copula), dynamics),
            _ => (None, &mut tuning.dynamics),
        };
        let terrain = Terrain {
            field,
            curved,
            values,
            copula,
        };
        let outcome = dynamics.travel(terrain, work, &mut height, update, rng);
        if let Some(update) = update {
            // Other steps may be what slows a coordinate, and then no length would help.
            dynamics.learn(&outcome, work, if self.is_whole { 25.0 } else { 4.0 });
            if (Learner {
                field,
                curved,
                values,
                work,
            })
            .observe(&mut tuning.window, &mut tuning.curvature, update + 1)
            {
                tuning.dynamics.restart();
                if update + 1 >= FIRST_COPULA && self.suits_copula() {
                    tuning.copula = self.fit_copula(curved, values, tuning, work, rng);
                }
            }
        } else {
            turn.own.divergent += u64::from(outcome.is_divergent);
            turn.own.invalid += u64::from(outcome.is_invalid);
        }
        Some(height - self.write_field(values, work)?)
    }
}
