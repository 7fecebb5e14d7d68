//! Hamiltonian Monte Carlo in whitened coordinates, where the target is nearly standard normal.
//!
//! The standard normal's own motion, a rotation, is followed exactly, and only the rest of the
//! force is integrated: rotate, kick, rotate (Casas, Sanz-Serna and Shaw 2022, Statistics and
//! Computing 32, 86). A nearly normal target then needs one gradient for a fresh draw.

use std::f64::consts::{FRAC_PI_2, TAU};

use gibbous_math::Stream;
use serde::{Deserialize, Serialize};

use super::copula::Copula;
use super::field::{Curved, Field, Frame};
use super::workspace::{Workspace, dot};
use crate::kernel::shrink_to_slice;

/// In few dimensions rejections come from a few stiff regions, where the chain then sticks.
const FEW_DIMENSIONS: usize = 60;
const FINER: u32 = 3;
const MOST_STEPS: f64 = 256.0;
/// The length is reviewed at multiples of this many accepted trajectories.
const REVIEW_PERIOD: f64 = 24.0;
/// An error in energy beyond this means that the integrator has blown up.
const DIVERGENT: f64 = 1000.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Dynamics {
    /// The largest angle of one step.
    step: f64,
    /// The angle of a trajectory, before jitter.
    length: f64,
    /// Counts meet walls, whose rejections no smaller step cures.
    smallest_step: f64,
    wanted_acceptance: f64,
    /// A rejected trajectory is tried again with smaller steps.
    retries: bool,
    /// Updates since the metric last changed.
    age: f64,
    /// Of a few coordinates, since the length was last reviewed.
    motions: Vec<Motion>,
    accepted: f64,
}

/// How far trajectories carry one coordinate, and how widely it ranges.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Motion {
    coordinate: u32,
    mean: f64,
    squared_deviations: f64,
    squared_jumps: f64,
}

/// How a trajectory ended.
pub(super) struct Outcome {
    acceptance: f64,
    has_moved: bool,
    pub(super) is_divergent: bool,
    pub(super) is_invalid: bool,
}

#[inline]
fn rotate(z: &mut [f64], momentum: &mut [f64], (sin, cos): (f64, f64)) {
    for (z, p) in z.iter_mut().zip(momentum) {
        (*z, *p) = (cos * *z + sin * *p, cos * *p - sin * *z);
    }
}

/// A field's density in whitened coordinates.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    pub(super) field: &'a Field,
    pub(super) curved: &'a Curved,
    pub(super) values: &'a [f64],
    /// It whitens in place of the frame.
    pub(super) copula: Option<&'a Copula>,
}

impl Terrain<'_> {
    #[inline]
    fn colour(&self, frame: &mut Frame, z: &[f64], scratch: &mut [f64], u: &mut [f64]) {
        match self.copula {
            Some(copula) => copula.colour(z, scratch, u),
            None => self.field.colour(frame, z, scratch, u),
        }
    }

    /// Whitens the gradient at the point last coloured into `scratch`.
    #[inline]
    fn pull(&self, frame: &mut Frame, gradient: &mut [f64], scratch: &mut [f64]) {
        match self.copula {
            Some(copula) => copula.pull(gradient, scratch),
            None => self
                .field
                .pattern
                .solve_lower(&mut frame.factor, gradient, scratch),
        }
    }
}

/// The steps of one trajectory.
#[derive(Clone, Copy)]
struct Path<'a> {
    terrain: Terrain<'a>,
    angle: f64,
    steps: u32,
}

struct End {
    kinetic: f64,
    height: f64,
    ln_jacobian: f64,
}

impl Path<'_> {
    fn follow_from_present(&self, work: &mut Workspace) -> End {
        work.tried_z.copy_from_slice(&work.z);
        work.momentum.copy_from_slice(&work.first_momentum);
        self.follow(work)
    }

    /// What steps are tuned by, since no smaller step cures the rejections that rounding causes.
    fn unrounded_acceptance(&self, end: &End, work: &mut Workspace) -> f64 {
        let Terrain { field, values, .. } = self.terrain;
        let [from, height] =
            [&work.u, &work.tried_u].map(|u| work.evaluator.smooth_ln_density(field, values, u));
        End { height, ..*end }
            .acceptance(0.5 * dot(&work.first_momentum, &work.first_momentum) - from)
    }

    /// Moves the tried point and the momentum.
    fn follow(&self, work: &mut Workspace) -> End {
        let Path {
            terrain,
            angle,
            steps,
        } = *self;
        let Terrain {
            field,
            curved,
            values,
            copula,
        } = terrain;
        let (
            half,
            Workspace {
                frame,
                evaluator,
                tried_u,
                tried_z,
                momentum,
                gradient,
                scratch,
                ..
            },
        ) = ((0.5 * angle).sin_cos(), work);
        let whole = (2.0 * half.0 * half.1, (half.1 - half.0) * (half.1 + half.0));
        for step in 0..steps {
            rotate(tried_z, momentum, if step == 0 { half } else { whole });
            terrain.colour(frame, tried_z, scratch, tried_u);
            evaluator.gradient(curved, values, tried_u, gradient);
            terrain.pull(frame, gradient, scratch);
            momentum
                .iter_mut()
                .zip(scratch.iter().zip(&*tried_z))
                .for_each(|(p, (force, z))| *p += angle * (force + z));
            if !momentum[0].is_finite() {
                break;
            }
        }
        rotate(tried_z, momentum, half);
        terrain.colour(frame, tried_z, scratch, tried_u);
        let kinetic = 0.5 * dot(momentum, momentum);
        End {
            kinetic,
            ln_jacobian: copula.map_or(0.0, |copula| copula.ln_jacobian(scratch)),
            height: if kinetic.is_finite() {
                evaluator.ln_density(field, values, tried_u)
            } else {
                f64::NEG_INFINITY
            },
        }
    }
}

impl End {
    fn energy(&self) -> f64 {
        if self.height.is_finite() {
            self.kinetic - self.height - self.ln_jacobian
        } else {
            f64::INFINITY
        }
    }

    fn acceptance(&self, start: f64) -> f64 {
        (start - self.energy()).exp().min(1.0)
    }

    /// A wall, where the density is zero, rejects without anything having blown up.
    fn is_divergent(&self, start: f64) -> bool {
        if self.height.is_finite() {
            self.energy() - start > DIVERGENT
        } else {
            !(self.kinetic - start.abs() < DIVERGENT)
        }
    }
}

impl Dynamics {
    /// The length of trajectories is set by the slowest of the `followed` coordinates.
    pub(super) fn new(followed: &[u32], dimension: usize, has_counts: bool) -> Self {
        let motions = followed
            .iter()
            .map(|&coordinate| Motion {
                coordinate,
                ..Motion::default()
            })
            .collect();
        Dynamics {
            step: 0.8,
            smallest_step: if has_counts { 0.1 } else { 1e-4 },
            length: FRAC_PI_2,
            wanted_acceptance: if has_counts {
                0.8
            } else if dimension <= FEW_DIMENSIONS {
                0.88
            } else {
                0.85
            },
            retries: dimension <= FEW_DIMENSIONS && !has_counts,
            age: 0.0,
            motions,
            accepted: 0.0,
        }
    }

    /// Gradients in one trajectory, on average.
    pub(super) fn steps(&self) -> f64 {
        (self.length / self.step + 0.4).clamp(1.0, MOST_STEPS)
    }

    /// One trajectory from the present point, whose log density `height` is kept up to date.
    /// `update` counts the updates of warm-up.
    pub(super) fn travel(
        &self,
        terrain: Terrain,
        work: &mut Workspace,
        height: &mut f64,
        update: Option<u64>,
        rng: &mut Stream,
    ) -> Outcome {
        // Long trajectories vary more, or the fast directions would come back to where they began.
        let jitter = (0.25 * self.length).min(1.0);
        let length = self.length * (1.0 + jitter * (rng.uniform() - 0.5));
        // A start that is about to be given up, or left behind, is not worth long trajectories.
        let most_steps = update.map_or(MOST_STEPS, |update| (4.0 + update as f64).min(MOST_STEPS));
        let steps = (length / self.step).ceil().min(most_steps);
        // Now and then far smaller steps get out of regions where the usual ones are all rejected.
        let caution = if rng.below(32) == 0 {
            (-1.0 - rng.exponential()).exp()
        } else {
            1.0
        };
        let angle = caution * (length / steps).min(self.step);
        let path = Path {
            terrain,
            angle,
            steps: steps as u32,
        };
        work.first_momentum.fill_with(|| rng.normal());
        let ln_jacobian = terrain
            .copula
            .map_or(0.0, |copula| copula.whiten(&work.u, &mut work.z));
        let start = 0.5 * dot(&work.first_momentum, &work.first_momentum) - *height - ln_jacobian;
        let mut end = path.follow_from_present(work);
        let acceptance = end.acceptance(start);
        let has_counts = !terrain.field.chart.counts.is_empty();
        let unrounded =
            (update.is_some() && has_counts).then(|| path.unrounded_acceptance(&end, work));
        let mut has_moved = rng.uniform() < acceptance;
        let mut is_divergent = end.is_divergent(start);

        // Delayed rejection (Modi, Barnett and Carpenter 2024): a second, finer try, whose ratio
        // allows for the chance that a chain at its end would have made one too.
        if !has_moved && self.retries && rng.uniform() > acceptance {
            end = Path {
                angle: angle / FINER as f64,
                steps: FINER * path.steps,
                ..path
            }
            .follow_from_present(work);
            is_divergent = end.is_divergent(start);
            let (threshold, most) = (
                rng.uniform(),
                (start - end.energy()).exp() / (1.0 - acceptance).powi(2),
            );
            if threshold < most {
                let (u, z) = (work.tried_u.clone(), work.tried_z.clone());
                work.momentum.iter_mut().for_each(|p| *p = -*p);
                has_moved =
                    threshold < most * (1.0 - path.follow(work).acceptance(end.energy())).powi(2);
                (work.tried_u, work.tried_z) = (u, z);
            }
        }
        if has_moved {
            *height = end.height;
            work.take_tried();
        }
        Outcome {
            acceptance: unrounded.unwrap_or(acceptance),
            has_moved,
            is_divergent,
            is_invalid: end.height.is_nan() && !is_divergent,
        }
    }

    pub(super) fn learn(&mut self, outcome: &Outcome, work: &Workspace, longest: f64) {
        self.age += 1.0;
        let gain = 1.5 * (self.age + 3.0).powf(-0.75);
        if outcome.is_divergent && self.age > 10.0 {
            self.wanted_acceptance = (self.wanted_acceptance + 0.015).min(0.95);
        }
        self.step = (self.step
            * (gain * (outcome.acceptance - self.wanted_acceptance) * 2.5).exp())
        .clamp(self.smallest_step, 2.0);

        if !outcome.has_moved {
            return;
        }
        self.accepted += 1.0;
        for motion in &mut self.motions {
            let (now, before) = (
                work.u[motion.coordinate as usize],
                work.tried_u[motion.coordinate as usize],
            );
            let deviation = now - motion.mean;
            motion.mean += deviation / self.accepted;
            motion.squared_deviations += deviation * (now - motion.mean);
            motion.squared_jumps += (now - before).powi(2);
        }
        if self.accepted % REVIEW_PERIOD == 0.0 {
            self.review_length(longest);
        }
    }

    fn review_length(&mut self, longest: f64) {
        // This is 1 for independent draws, and shrinks as the square of a length that is too short.
        let reach = self
            .motions
            .iter()
            .map(|motion| motion.squared_jumps / (2.0 * motion.squared_deviations))
            .fold(1.5, f64::min);
        // The least of many noisy ratios is low by chance.
        let luck = (2.0 * (1.0 + self.motions.len() as f64).ln() / self.accepted).sqrt();
        let (least, most) = (0.85 - 0.9 * luck, 1.1 - 0.5 * luck);
        let length = (self.length * ((0.95 - 0.6 * luck) / reach).sqrt().clamp(0.7, 2.5))
            .clamp(FRAC_PI_2, longest);
        if !(least..=most).contains(&reach) && length != self.length {
            self.length = length;
            self.forget_motions();
        }
    }

    fn forget_motions(&mut self) {
        self.accepted = 0.0;
        self.motions.iter_mut().for_each(|motion| {
            *motion = Motion {
                coordinate: motion.coordinate,
                ..Motion::default()
            }
        });
    }

    /// A copy to adapt to other coordinates.
    pub(super) fn restarted(&self) -> Dynamics {
        let mut copy = Dynamics {
            age: 0.0,
            ..self.clone()
        };
        copy.forget_motions();
        copy
    }

    /// The metric has changed, so the step size has to adapt quickly again.
    pub(super) fn restart(&mut self) {
        // The first windows hold the way from the start, which says nothing of lengths.
        if self.age < 60.0 {
            self.forget_motions();
        }
        self.age = 0.0;
    }
}

/// An elliptical slice update (Murray, Adams and MacKay 2010), which moves wherever the density is
/// continuous, however steep.
pub(super) fn slice_on_ellipse(
    field: &Field,
    values: &[f64],
    work: &mut Workspace,
    height: &mut f64,
    rng: &mut Stream,
) {
    let Workspace {
        frame,
        evaluator,
        z,
        tried_u,
        tried_z,
        momentum,
        scratch,
        ..
    } = work;
    momentum.fill_with(|| rng.normal());
    let level = *height + 0.5 * dot(z, z) - rng.exponential();
    let mut reached = 0.0;
    let (found, _) = shrink_to_slice(TAU, rng, |angle| {
        let (sin, cos) = angle.sin_cos();
        tried_z
            .iter_mut()
            .zip(z.iter().zip(&*momentum))
            .for_each(|(tried, (z, p))| *tried = cos * z + sin * p);
        field.colour(frame, tried_z, scratch, tried_u);
        reached = evaluator.ln_density(field, values, tried_u);
        reached.is_finite() && reached + 0.5 * dot(tried_z, tried_z) >= level
    });
    if found.is_some() {
        *height = reached;
        work.take_tried();
    }
}
