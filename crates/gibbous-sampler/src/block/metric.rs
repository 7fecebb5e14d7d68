//! Learning the curvature of the factors that have no formula: first at a mode, then averaged over
//! ever longer windows of the chain's own warm-up.

use gibbous_math::Stream;
use serde::{Deserialize, Serialize};

use super::field::{Curvature, Curved, Field};
use super::workspace::{Workspace, dot};

/// Windows end after this many updates, twice as many, and so on.
const FIRST_WINDOW: u64 = 25;
const MOST_NEWTON_STEPS: usize = 30;

/// Sums over the present window.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Window {
    points: f64,
    point_sum: Vec<f64>,
    gradient_sum: Vec<f64>,
    hessians: f64,
    hessian_sum: Vec<f64>,
}

/// A field at the values of one chain.
pub(super) struct Learner<'a> {
    pub(super) field: &'a Field,
    pub(super) curved: &'a Curved,
    pub(super) values: &'a [f64],
    pub(super) work: &'a mut Workspace,
}

fn add(sums: &mut Vec<f64>, terms: &[f64]) {
    sums.resize(terms.len(), 0.0);
    sums.iter_mut()
        .zip(terms)
        .for_each(|(sum, term)| *sum += term);
}

impl Learner<'_> {
    /// Minus the second derivatives at the present point, where the workspace has the gradient.
    ///
    /// The nudges are tiny because errors of even a percent in the data's curvature would swamp
    /// the prior's, in the directions about which the data say nothing.
    fn hessian(&mut self) -> Vec<f64> {
        let nudge = |(precision, u): (&f64, &f64)| {
            (1e-5 / precision.abs().sqrt())
                .min(1e-6 * (1.0 + u.abs()))
                .max(1e-10 * u.abs())
        };
        let nudges: Vec<_> = self
            .work
            .frame
            .diagonal
            .iter()
            .zip(&self.work.u)
            .map(nudge)
            .collect();
        let Workspace {
            evaluator,
            u,
            tried_u,
            gradient,
            scratch,
            ..
        } = &mut *self.work;
        let mut hessian = vec![0.0; self.field.entries.len()];
        tried_u.copy_from_slice(u);
        for probe in &self.curved.probes {
            probe
                .nudged
                .iter()
                .for_each(|&k| tried_u[k as usize] += nudges[k as usize]);
            evaluator.other_gradient(self.curved, self.values, tried_u, scratch);
            probe
                .nudged
                .iter()
                .for_each(|&k| tried_u[k as usize] = u[k as usize]);
            for [entry, changed, nudged] in probe
                .readings
                .iter()
                .map(|reading| reading.map(|k| k as usize))
            {
                hessian[entry] = (gradient[changed] - scratch[changed]) / nudges[nudged];
            }
        }
        hessian
    }

    /// The quadratic with this gradient and these second derivatives at `point`.
    fn expansion(&self, point: Vec<f64>, gradient: &[f64], hessian: &[f64]) -> Curvature {
        let mut numbers = [gradient, hessian].concat();
        for (&(row, column), entry) in self.field.entries.iter().zip(hessian) {
            numbers[row as usize] += entry * point[column as usize];
            if row != column {
                numbers[column as usize] += entry * point[row as usize];
            }
        }
        Curvature {
            numbers,
            reference: point,
        }
    }

    /// Climbs toward the mode given the scales, by damped Newton steps, and takes the curvature there.
    pub(super) fn climb(&mut self, curvature: &mut Curvature, height: &mut f64) {
        let (field, values) = (self.field, self.values);
        let (start, mut top) = (
            self.work.u.clone(),
            self.work
                .evaluator
                .smooth_ln_density(field, values, &self.work.u),
        );
        self.work.frame.diagonal.fill(1.0);
        for _ in 0..MOST_NEWTON_STEPS {
            self.work.evaluator.other_gradient(
                self.curved,
                values,
                &self.work.u,
                &mut self.work.gradient,
            );
            let hessian = self.hessian();
            let local = self.expansion(self.work.u.clone(), &self.work.gradient, &hessian);
            self.work.forget_frame();
            if !self.work.ensure_frame(field, values, &local) {
                break;
            }
            *curvature = local;
            let Workspace {
                frame,
                evaluator,
                u,
                tried_u,
                momentum: direction,
                gradient,
                scratch,
                ..
            } = &mut *self.work;
            evaluator.gradient(self.curved, values, u, gradient);
            field
                .pattern
                .solve_lower(&mut frame.factor, gradient, scratch);
            if !(dot(scratch, scratch) > 0.5 + 0.01 * u.len() as f64) {
                break;
            }
            field
                .pattern
                .solve_upper(&mut frame.factor, scratch, direction);
            // On a log scale, a long step can land on a plateau from which nothing is learnt.
            let farthest = direction
                .iter()
                .zip(&field.chart.is_curved)
                .filter(|pair| *pair.1)
                .fold(0.0, |most, (step, _)| step.abs().max(most));
            let mut reach = |length: f64| {
                tried_u
                    .iter_mut()
                    .zip(u.iter().zip(&*direction))
                    .for_each(|(tried, (u, step))| *tried = u + length * step);
                evaluator.smooth_ln_density(field, values, tried_u)
            };
            let lengths =
                std::iter::successors(Some((2.0 / farthest).min(1.0)), |length| Some(length / 3.0))
                    .take(40);
            let Some(reached) = lengths
                .map(&mut reach)
                .find(|reached| reached.is_finite() && !(*reached <= top))
            else {
                break;
            };
            top = reached;
            u.copy_from_slice(tried_u);
        }
        // Rounding counts can leave the support.
        match self.work.evaluator.ln_density(field, values, &self.work.u) {
            reached if reached.is_finite() => *height = reached,
            _ => self.work.u = start,
        }
        self.work.forget_frame();
    }

    /// From a mode to a typical point of the stand-in, or as near one as the density bears.
    pub(super) fn scatter(&mut self, height: &mut f64, rng: &mut Stream) {
        let Workspace {
            frame,
            evaluator,
            z,
            tried_u,
            tried_z,
            scratch,
            ..
        } = &mut *self.work;
        for size in [1.0, 0.5, 0.2, 0.05] {
            tried_z
                .iter_mut()
                .zip(&*z)
                .for_each(|(tried, z)| *tried = z + size * rng.normal());
            self.field.colour(frame, tried_z, scratch, tried_u);
            let reached = evaluator.ln_density(self.field, self.values, tried_u);
            if reached.is_finite() && reached > *height - z.len() as f64 - 5.0 {
                *height = reached;
                return self.work.take_tried();
            }
        }
    }

    /// Adds the present point to the window. Returns whether that ended it and changed the curvature.
    pub(super) fn observe(
        &mut self,
        window: &mut Window,
        curvature: &mut Curvature,
        updates: u64,
    ) -> bool {
        self.work.evaluator.other_gradient(
            self.curved,
            self.values,
            &self.work.u,
            &mut self.work.gradient,
        );
        if self.work.gradient.iter().sum::<f64>().is_finite() {
            window.points += 1.0;
            add(&mut window.point_sum, &self.work.u);
            add(&mut window.gradient_sum, &self.work.gradient);
            // Second derivatives get about as many gradients as the trajectories do.
            if updates.is_multiple_of(
                (self.curved.probes.len() as u64 / 2).clamp(1, (updates / 10).max(3)),
            ) {
                let hessian = self.hessian();
                if hessian.iter().sum::<f64>().is_finite() {
                    window.hessians += 1.0;
                    add(&mut window.hessian_sum, &hessian);
                }
            }
        }
        let has_ended = updates.is_multiple_of(FIRST_WINDOW)
            && (updates / FIRST_WINDOW).is_power_of_two()
            && window.hessians > 0.0;
        if has_ended {
            let Window {
                points,
                point_sum,
                gradient_sum,
                hessians,
                hessian_sum,
            } = std::mem::take(window);
            let mean = |sums: Vec<f64>, count: f64| {
                sums.into_iter().map(|sum| sum / count).collect::<Vec<_>>()
            };
            *curvature = self.expansion(
                mean(point_sum, points),
                &mean(gradient_sum, points),
                &mean(hessian_sum, hessians),
            );
            self.work.forget_frame();
        }
        has_ended
    }
}
