//! Moving a few scales by a density that is dear to evaluate and has no gradient.
//!
//! Warm-up fits a skewed, heavy-tailed proposal that is independent of the present point. Slices
//! along its axes run before it is fitted, wherever it fits badly, and now and then regardless,
//! since an independent proposal alone can stick in a tail.

use gibbous_math::{Stream, linalg};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::kernel::{adapted_width, shrink_on_grid, width_gain};

/// Of the proposal's t distributions.
const DEGREES: f64 = 4.0;
/// One proposal redraws at most this many axes.
const MOST_AXES: usize = 4;
const FIRST_FIT: u64 = 30;
const SLICE_CHANCE: f64 = 0.02;
/// Below this rate of acceptance, slices do better.
const LEAST_ACCEPTANCE: f64 = 0.15;

pub(super) type Point = SmallVec<[f64; 12]>;

/// A log density that remembers more of the last point than its value.
pub(super) trait Surface {
    fn visit(&mut self, point: &[f64]) -> f64;
    /// The point last visited is now the present one.
    fn accept(&mut self);
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ScaleMoves {
    centre: Vec<f64>,
    /// The Cholesky factor of the covariance, whose columns are the axes.
    axes: Vec<f64>,
    /// For each axis, the proposal's mode and its scales below and above it.
    shapes: Vec<[f64; 3]>,
    widths: Vec<f64>,
    /// A running average; 0 until the first fit.
    acceptance: f64,
    /// Independent proposals for each group of axes in one update.
    rounds: u32,
    /// Of successive draws of the field, below which more rounds gain nothing.
    field_correlation: f64,
    /// The points of warm-up since about two fits ago.
    history: Vec<f64>,
    /// Slices draw so as to meet those of another copy, which leaves their law the same.
    #[serde(skip)]
    pub(super) is_coupled: bool,
}

impl ScaleMoves {
    pub(super) fn new(dimension: usize, field_correlation: f64) -> Self {
        ScaleMoves {
            centre: vec![0.0; dimension],
            axes: (0..dimension * dimension)
                .map(|k| f64::from(k % (dimension + 1) == 0))
                .collect(),
            shapes: vec![[0.0, 1.0, 1.0]; dimension],
            widths: vec![4.0; dimension],
            acceptance: 0.0,
            rounds: 1,
            field_correlation,
            history: Vec::new(),
            is_coupled: false,
        }
    }

    fn groups(&self) -> usize {
        self.centre.len().div_ceil(MOST_AXES)
    }

    /// Evaluations in one update, on average.
    pub(super) fn evaluations(&self) -> f64 {
        let slices = 2.5 * self.centre.len() as f64;
        if self.acceptance < LEAST_ACCEPTANCE {
            slices
        } else {
            (self.rounds as usize * self.groups()) as f64 + SLICE_CHANCE * slices
        }
    }

    fn point_at(&self, y: &[f64]) -> Point {
        let n = y.len();
        (0..n)
            .map(|i| (0..=i).fold(self.centre[i], |sum, j| sum + self.axes[i + j * n] * y[j]))
            .collect()
    }

    fn whiten(&self, point: &[f64]) -> Point {
        let mut y: Point = point
            .iter()
            .zip(&self.centre)
            .map(|(x, centre)| x - centre)
            .collect();
        linalg::solve_lower(&self.axes, point.len(), &mut y);
        y
    }

    /// Moves `point`, whose log density is `height`. `update` counts the updates of warm-up, and
    /// `overhead` is the cost of the rest of an iteration in evaluations.
    pub(super) fn update(
        &mut self,
        point: &[f64],
        mut height: f64,
        surface: &mut impl Surface,
        update: Option<u64>,
        overhead: f64,
        rng: &mut Stream,
    ) {
        let mut y = self.whiten(point);
        let is_poor = self.acceptance < LEAST_ACCEPTANCE;
        if is_poor || rng.uniform() < SLICE_CHANCE {
            self.slice(&mut y, &mut height, surface, width_gain(update), rng);
        }
        // A poor proposal is still tried in warm-up, in case the chain has only just arrived.
        let is_tried = !is_poor || update.is_some_and(|update| update >= FIRST_FIT);
        for group in (0..self.rounds as usize * self.groups())
            .filter(|_| is_tried)
            .map(|k| k % self.groups())
            .collect::<SmallVec<[_; 12]>>()
        {
            let chance = self.propose(group, &mut y, &mut height, surface, rng);
            if update.is_some() {
                self.acceptance += 0.03 * (chance - self.acceptance);
            }
        }
        if let Some(update) = update {
            self.learn(&self.point_at(&y), update + 1, overhead);
        }
    }

    fn slice(
        &mut self,
        y: &mut Point,
        height: &mut f64,
        surface: &mut impl Surface,
        gain: f64,
        rng: &mut Stream,
    ) {
        for axis in 0..y.len() {
            let (level, mut tried) = (*height - rng.exponential(), y.clone());
            let widening = if rng.below(8) == 0 {
                (1.5 * rng.exponential()).exp()
            } else {
                1.0
            };
            let (position, width) = (self.is_coupled.then_some(y[axis]), self.widths[axis]);
            let (found, shrinks) = shrink_on_grid(position, widening * width, rng, |offset| {
                tried[axis] = y[axis] + offset;
                let reached = surface.visit(&self.point_at(&tried));
                let is_in_slice = reached.is_finite() && reached >= level;
                *height = if is_in_slice { reached } else { *height };
                is_in_slice
            });
            if found.is_some() {
                surface.accept();
                *y = tried;
            }
            self.widths[axis] = adapted_width(self.widths[axis], shrinks, gain);
        }
    }

    /// Returns the probability of acceptance.
    fn propose(
        &self,
        group: usize,
        y: &mut Point,
        height: &mut f64,
        surface: &mut impl Surface,
        rng: &mut Stream,
    ) -> f64 {
        let (mut tried, mut ratio) = (y.clone(), 1.0);
        for axis in (group..y.len()).step_by(self.groups()) {
            let [mode, below, above] = self.shapes[axis];
            let old = (y[axis] - mode) / if y[axis] < mode { below } else { above };
            let new = rng.normal().abs() * (0.5 * DEGREES / rng.gamma(0.5 * DEGREES)).sqrt();
            tried[axis] = mode
                + new
                    * if rng.uniform() * (below + above) < below {
                        -below
                    } else {
                        above
                    };
            ratio *= (DEGREES + new * new) / (DEGREES + old * old);
        }
        let reached = surface.visit(&self.point_at(&tried));
        let chance = if reached.is_finite() {
            (reached - *height + 0.5 * (DEGREES + 1.0) * ratio.ln())
                .exp()
                .min(1.0)
        } else {
            0.0
        };
        if rng.uniform() < chance {
            surface.accept();
            (*y, *height) = (tried, reached);
        }
        chance
    }

    fn learn(&mut self, point: &[f64], updates: u64, overhead: f64) {
        self.history.extend_from_slice(point);
        if updates.is_multiple_of(FIRST_FIT) && (updates / FIRST_FIT).is_power_of_two() {
            let count = self.history.len() / point.len();
            let kept = (if updates == FIRST_FIT {
                count / 2
            } else {
                count * 7 / 8
            })
            .min(4000);
            self.history.drain(..(count - kept) * point.len());
            self.fit();
            self.acceptance = self.acceptance.max(2.0 * LEAST_ACCEPTANCE);
        }
        // Rejections come in runs, so they cost more than their rate suggests.
        let staying = (1.0 - self.acceptance).powf(0.75);
        let yield_of = |rounds: u32| {
            let correlation = staying.powi(rounds as i32).max(self.field_correlation);
            (1.0 - correlation)
                / (1.0 + correlation)
                / (overhead + f64::from(rounds) * self.groups() as f64)
        };
        self.rounds = (1..=4)
            .max_by(|&a, &b| yield_of(a).total_cmp(&yield_of(b)))
            .unwrap_or(1);
    }

    fn fit(&mut self) {
        let n = self.centre.len();
        let count = (self.history.len() / n) as f64;
        let mean =
            |of: &dyn Fn(&[f64]) -> f64| self.history.chunks_exact(n).map(of).sum::<f64>() / count;
        let centre: Vec<_> = (0..n).map(|i| mean(&|x| x[i])).collect();
        let trust = count / (count + 2.0 * n as f64);
        let covariance = |i: usize, j: usize| {
            mean(&|x| (x[i] - centre[i]) * (x[j] - centre[j])) * if i == j { 1.0 } else { trust }
        };
        let mut axes: Vec<_> = (0..n * n)
            .map(|k| {
                if k % n < k / n {
                    0.0
                } else {
                    covariance(k % n, k / n)
                }
            })
            .collect();
        if !linalg::cholesky(&mut axes, n) {
            return;
        }
        (self.centre, self.axes) = (centre, axes);
        self.widths.fill(6.0);
        let whitened: Vec<_> = self
            .history
            .chunks_exact(n)
            .map(|point| self.whiten(point))
            .collect();
        for (axis, shape) in self.shapes.iter_mut().enumerate() {
            // The moments of a split normal, with as much skew as stands out from the noise.
            let skew = whitened.iter().map(|y| y[axis].powi(3)).sum::<f64>() / count;
            let gap = (skew * (1.0 - 4.0 / count / (skew * skew)).max(0.0) / 0.8).clamp(-1.0, 1.0);
            let middle = (1.0 - 0.113 * gap * gap).sqrt() * (0.9 + 3.0 / count);
            *shape = [-0.8 * gap, middle - 0.5 * gap, middle + 0.5 * gap];
        }
    }
}
