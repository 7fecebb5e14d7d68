//! Whitening that also removes each coordinate's skew: a normal copula.
//!
//! Rates and probabilities near a bound have lopsided posteriors, and ridges between them then
//! curve. Straightening the margins straightens most of that, so trajectories need fewer steps.

use gibbous_math::{Stream, linalg};
use serde::{Deserialize, Serialize};

use super::field::{Field, Frame};
use super::workspace::dot;

/// Beyond this the fit costs more gradients than it saves.
pub(super) const MOST_DIMENSIONS: usize = 30;
/// A margin bends over about this many standard deviations.
const BEND: f64 = 3.0;
/// The mean of `hypot(v, BEND)` for a standard normal `v`.
const MEAN_RADIUS: f64 = 3.155;
const MOST_SKEW: f64 = 0.9;
const GRADIENTS_PER_DIMENSION: usize = 12;
const FEWEST_GRADIENTS: usize = 120;
/// Of one draw's force, in root mean square, so that a draw from a tail cannot wreck the fit.
const LARGEST_FORCE: f64 = 1.5;

/// With `v = shift + axes * z`, a coordinate is `centre + spread * (v + skew * hypot(v, BEND))`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Copula {
    shift: Vec<f64>,
    /// Lower triangular, column by column.
    axes: Vec<f64>,
    margins: Vec<Margin>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Margin {
    centre: f64,
    spread: f64,
    skew: f64,
}

#[inline]
fn radius(v: f64) -> f64 {
    (v * v + BEND * BEND).sqrt()
}

impl Margin {
    #[inline]
    fn at(self, v: f64) -> f64 {
        self.centre + self.spread * (v + self.skew * (radius(v) - MEAN_RADIUS))
    }

    /// In units of the spread.
    #[inline]
    fn slope(self, v: f64) -> f64 {
        1.0 + self.skew * v / radius(v)
    }

    #[inline]
    fn inverse(self, u: f64) -> f64 {
        let y = (u - self.centre) / self.spread + self.skew * MEAN_RADIUS;
        let room = 1.0 - self.skew * self.skew;
        (y - self.skew * (y * y + room * BEND * BEND).sqrt()) / room
    }

    /// The derivative by `v` of a log density and of the log Jacobian.
    #[inline]
    fn force(self, v: f64, gradient: f64) -> f64 {
        let (radius, slope) = (radius(v), self.slope(v));
        self.spread * slope * gradient + self.skew * BEND * BEND / (radius.powi(3) * slope)
    }
}

impl Copula {
    /// The normal of a frame, and the precision's diagonal in units of the spreads.
    fn of_frame(field: &Field, frame: &mut Frame) -> Option<(Copula, Vec<f64>)> {
        let n = field.dimension();
        let [mut unit, mut centre, mut column] = [(); 3].map(|()| vec![0.0; n]);
        field.colour(frame, &unit, &mut column, &mut centre);
        let mut axes = vec![0.0; n * n];
        for k in 0..n {
            unit[k] = 1.0;
            field
                .pattern
                .solve_upper(&mut frame.factor, &unit, &mut column);
            unit[k] = 0.0;
            (0..n * n).for_each(|at| axes[at] += column[at % n] * column[at / n]);
        }
        let margin = |(k, centre)| Margin {
            centre,
            spread: f64::sqrt(axes[k * (n + 1)]),
            skew: 0.0,
        };
        let margins: Vec<_> = centre.into_iter().enumerate().map(margin).collect();
        (0..n * n).for_each(|at| axes[at] /= margins[at % n].spread * margins[at / n].spread);
        let stiffness = margins.iter().zip(&frame.diagonal);
        let stiffness = stiffness
            .map(|(margin, entry)| entry * margin.spread.powi(2))
            .collect();
        linalg::cholesky(&mut axes, n).then_some((
            Copula {
                shift: unit,
                axes,
                margins,
            },
            stiffness,
        ))
    }

    /// Starts from a frame, and descends the divergence from the copula to the density that has
    /// this gradient. The estimate of the descent has no noise once the two agree (Roeder, Wu and
    /// Duvenaud 2017). `None` if the gradient is too often invalid.
    pub(super) fn fit(
        field: &Field,
        frame: &mut Frame,
        mut gradient_at: impl FnMut(&[f64], &mut [f64]),
        rng: &mut Stream,
    ) -> Option<Copula> {
        let (mut copula, stiffness) = Copula::of_frame(field, frame)?;
        let n = field.dimension();
        let [mut z, mut v, mut u, mut force] = [(); 4].map(|()| vec![0.0; n]);
        let (count, mut invalid) = (FEWEST_GRADIENTS + GRADIENTS_PER_DIMENSION * n, 0);
        for done in 0..count {
            z.fill_with(|| rng.normal());
            copula.colour(&z, &mut v, &mut u);
            gradient_at(&u, &mut force);
            u.copy_from_slice(&v);
            copula.pull(&mut force, &mut u);
            force
                .iter_mut()
                .zip(u.iter().zip(&z))
                .for_each(|(force, (pull, z))| *force = pull + z);
            let size = (dot(&force, &force) / n as f64).sqrt();
            if !size.is_finite() {
                invalid += 1;
                continue;
            }
            let rate = 0.6 * (1.0 - done as f64 / count as f64) / (n as f64 + 6.0);
            let gain = rate * (LARGEST_FORCE / size).min(1.0);
            force.iter_mut().for_each(|force| *force *= gain);
            copula.descend(&z, &v, &mut force, &stiffness);
        }
        (10 * invalid < count).then_some(copula)
    }

    /// Moves the image of `z` along `step`, which is in whitened coordinates, by natural gradients.
    fn descend(&mut self, z: &[f64], v: &[f64], step: &mut [f64], stiffness: &[f64]) {
        let n = z.len();
        let mut later = vec![0.0; n];
        let mut unwhitened = step.to_vec();
        linalg::solve_lower_transposed(&self.axes, n, &mut unwhitened);
        for (j, column) in self.axes.chunks_exact_mut(n).enumerate().rev() {
            for (entry, later) in column.iter_mut().zip(&mut later).skip(j) {
                let own = *entry * step[j];
                *entry += z[j] * (*later + 0.5 * own);
                *later += own;
            }
        }
        for (k, margin) in self.margins.iter_mut().enumerate() {
            self.shift[k] += later[k];
            let information = 0.07 + 0.05 * stiffness[k];
            let change = unwhitened[k] / margin.slope(v[k]) * (radius(v[k]) - MEAN_RADIUS);
            margin.skew = (margin.skew + change / information).clamp(-MOST_SKEW, MOST_SKEW);
        }
    }

    /// The coordinates `u` at whitened ones `z`, by way of `v`.
    #[inline]
    pub(super) fn colour(&self, z: &[f64], v: &mut [f64], u: &mut [f64]) {
        v.copy_from_slice(&self.shift);
        for (j, column) in self.axes.chunks_exact(z.len()).enumerate() {
            v[j..]
                .iter_mut()
                .zip(&column[j..])
                .for_each(|(v, entry)| *v += entry * z[j]);
        }
        u.iter_mut()
            .zip(&*v)
            .zip(&self.margins)
            .for_each(|((u, &v), margin)| *u = margin.at(v));
    }

    /// The inverse of [`colour`](Self::colour). Returns the log Jacobian.
    pub(super) fn whiten(&self, u: &[f64], z: &mut [f64]) -> f64 {
        z.iter_mut()
            .zip(u)
            .zip(&self.margins)
            .for_each(|((v, &u), margin)| *v = margin.inverse(u));
        let ln_jacobian = self.ln_jacobian(z);
        z.iter_mut()
            .zip(&self.shift)
            .for_each(|(z, shift)| *z -= shift);
        linalg::solve_lower(&self.axes, u.len(), z);
        ln_jacobian
    }

    /// Up to a constant.
    pub(super) fn ln_jacobian(&self, v: &[f64]) -> f64 {
        let slopes = self
            .margins
            .iter()
            .zip(v)
            .map(|(margin, &v)| margin.slope(v));
        slopes.product::<f64>().ln()
    }

    /// Replaces `v` by the whitened gradient, Jacobian included. Overwrites `gradient`.
    #[inline]
    pub(super) fn pull(&self, gradient: &mut [f64], v: &mut [f64]) {
        for ((gradient, &v), margin) in gradient.iter_mut().zip(&*v).zip(&self.margins) {
            *gradient = margin.force(v, *gradient);
        }
        for (j, column) in self.axes.chunks_exact(v.len()).enumerate() {
            v[j] = dot(&column[j..], &gradient[j..]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const Z: [f64; 2] = [0.7, -1.9];

    fn skewed() -> Copula {
        let margin = |centre, spread, skew| Margin {
            centre,
            spread,
            skew,
        };
        Copula {
            shift: vec![0.2, -0.1],
            axes: vec![1.1, 0.6, 0.0, 0.5],
            margins: vec![margin(3.0, 0.5, 0.9), margin(-1.0, 2.0, -0.4)],
        }
    }

    /// The image of a point, and the log Jacobian there.
    fn image(z: [f64; 2]) -> ([f64; 2], f64) {
        let (mut v, mut u) = ([0.0; 2], [0.0; 2]);
        skewed().colour(&z, &mut v, &mut u);
        (u, skewed().ln_jacobian(&v))
    }

    fn slope(mut z: [f64; 2], k: usize, of: impl Fn([f64; 2]) -> f64) -> f64 {
        let here = of(z);
        z[k] += 1e-7;
        (of(z) - here) / 1e-7
    }

    #[test]
    fn whitening_undoes_colouring() {
        let ((u, ln_jacobian), mut z) = (image(Z), [0.0; 2]);
        assert!((skewed().whiten(&u, &mut z) - ln_jacobian).abs() < 1e-12);
        assert!((z[0] - Z[0]).abs() + (z[1] - Z[1]).abs() < 1e-12);
    }

    #[test]
    fn the_jacobian_is_the_change_in_volume() {
        let excess = |z| {
            let volume = slope(z, 0, |z| image(z).0[0]) * slope(z, 1, |z| image(z).0[1]);
            volume.ln() - image(z).1
        };
        assert!((excess(Z) - excess([-2.0, 3.0])).abs() < 1e-5);
    }

    #[test]
    fn the_pull_is_the_gradient_of_the_whitened_density() {
        let ln_density = |z| {
            let (u, ln_jacobian) = image(z);
            3.0 * u[0] - 2.0 * u[1] + ln_jacobian
        };
        let (mut v, mut u) = ([0.0; 2], [0.0; 2]);
        skewed().colour(&Z, &mut v, &mut u);
        skewed().pull(&mut [3.0, -2.0], &mut v);
        assert!((0..2).all(|k| (v[k] - slope(Z, k, ln_density)).abs() < 1e-5));
    }
}
