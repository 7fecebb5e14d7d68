//! The Wishart distribution, and the scale mixture of it whose standard deviations are half-t.

use std::f64::consts::{LN_2, PI};

use super::definition::{Checked, Definition, Shape, is_zero};
use super::normal::DEGREES;
use super::{ArrayParameter, Space};
use crate::{Domain, DomainError, Real, Stream, linalg};

const SCALE: ArrayParameter = ArrayParameter::matrix("scale matrix");

/// `dwish(scale, degrees)`, with mean `degrees * inverse(scale)`.
pub(super) struct Wishart;

impl Definition for Wishart {
    const NAMES: &'static [&'static str] = &["dwish"];
    const PARAMETERS: &'static [ArrayParameter] = &[SCALE, DEGREES];

    fn value_shape(lengths: &[usize]) -> Shape {
        Ok(vec![lengths[0].isqrt(); 2])
    }

    fn space(_: &[usize]) -> Space {
        Space::PositiveDefinite
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let (scale, degrees, n) = (p[0], p[1][0], x.len().isqrt());
        let order = n as f64;
        let trace = R::sum(
            scale
                .iter()
                .zip(x)
                .filter(|&(&r, _)| !is_zero(r))
                .map(|(&r, &x)| r * x),
        );
        Some(R::sum([
            (degrees - (order + 1.0)) * 0.5 * R::ln_det(x, n),
            trace * -0.5,
            degrees * (R::ln_det(scale, n) - order * LN_2) * 0.5,
            -ln_multivariate_gamma(degrees * 0.5, n),
            (degrees - (order - 1.0)).require_non_negative(),
        ]))
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        let n = out.len().isqrt();
        let drawn = linalg::with_factor(p[0], n, |factor| {
            let rescale = |column: &mut [f64]| linalg::solve_lower_transposed(factor, n, column);
            draw_bartlett(p[1][0], rescale, rng, out);
        });
        drawn.unwrap_or_else(|| out.fill(f64::NAN));
    }

    fn check(p: &[&[f64]]) -> Checked {
        let (degrees, n) = (p[1][0], p[0].len().isqrt());
        if degrees <= (n - 1) as f64 {
            let requirement = format!("above {} for a {n} by {n} matrix", n - 1);
            return Err(DomainError::must_be(DEGREES.name, requirement, degrees));
        }
        SCALE.check_positive_definite(p[0])
    }
}

/// `dscaled.wishart(scales, k)`: `dwish(diag(2 k a), k + n - 1)` with each
/// `a[i] ~ dgamma(1/2, 1/scales[i]^2)` integrated out.
pub(super) struct ScaledWishart;

impl Definition for ScaledWishart {
    const NAMES: &'static [&'static str] = &["dscaled.wishart"];
    const PARAMETERS: &'static [ArrayParameter] =
        &[ArrayParameter::vector("scales", Domain::Positive), DEGREES];

    fn value_shape(lengths: &[usize]) -> Shape {
        Ok(vec![lengths[0]; 2])
    }

    fn space(_: &[usize]) -> Space {
        Space::PositiveDefinite
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let (scales, k, n) = (p[0], p[1][0], p[0].len());
        let half_degrees = (k + (n - 1) as f64) * 0.5;
        let shape = half_degrees + 0.5;
        let integrals = scales
            .iter()
            .zip(x.iter().step_by(n + 1))
            .map(|(&scale, &diagonal)| {
                let spread = k * scale.square();
                half_degrees * spread.ln() - shape * (spread * diagonal).ln_1p()
            });
        Some(R::sum([
            (k * 0.5 - 1.0) * R::ln_det(x, n),
            R::sum(integrals),
            (shape.ln_gamma() - 0.5 * PI.ln()) * n as f64,
            -ln_multivariate_gamma(half_degrees, n),
        ]))
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        let (scales, k, n) = (p[0], p[1][0], p[0].len());
        linalg::with_scratch(n, |roots| {
            for (root, scale) in roots.iter_mut().zip(scales) {
                *root = scale * (2.0 * k * rng.gamma(0.5)).sqrt();
            }
            let rescale = |column: &mut [f64]| {
                column
                    .iter_mut()
                    .zip(&*roots)
                    .for_each(|(x, root)| *x /= root);
            };
            draw_bartlett(k + (n - 1) as f64, rescale, rng, out);
        });
    }
}

fn ln_multivariate_gamma<R: Real>(a: R, n: usize) -> R {
    R::sum((0..n).map(|j| (a - 0.5 * j as f64).ln_gamma())) + (n * (n - 1)) as f64 * 0.25 * PI.ln()
}

/// Sums the outer products of the columns of Bartlett's triangular factor, each rescaled.
fn draw_bartlett(degrees: f64, rescale: impl Fn(&mut [f64]), rng: &mut Stream, out: &mut [f64]) {
    let n = out.len().isqrt();
    out.fill(0.0);
    linalg::with_scratch(n, |column| {
        for k in 0..n {
            column[..k].fill(0.0);
            column[k] = (2.0 * rng.gamma(0.5 * (degrees - k as f64))).sqrt();
            column[k + 1..].fill_with(|| rng.normal());
            rescale(column);
            for (j, &weight) in column.iter().enumerate() {
                let lower = &mut out[j * n..][j..n];
                lower
                    .iter_mut()
                    .zip(&column[j..])
                    .for_each(|(sum, x)| *sum += weight * x);
            }
        }
    });
    linalg::mirror_lower(out, n);
    // Only with few degrees of freedom is a draw likely to round to a singular matrix.
    if degrees < (n + 1) as f64 {
        restore_definiteness(out, n);
    }
}

/// Raises the diagonal by the few rounding errors it takes for the matrix to be factored.
fn restore_definiteness(matrix: &mut [f64], n: usize) {
    for doublings in 0..20 {
        if linalg::with_factor(matrix, n, |_| ()).is_some() {
            return;
        }
        let growth = 1.0 + libm::ldexp(f64::EPSILON, doublings);
        for x in matrix.iter_mut().step_by(n + 1) {
            *x = (*x * growth).max(f64::MIN_POSITIVE);
        }
    }
}
