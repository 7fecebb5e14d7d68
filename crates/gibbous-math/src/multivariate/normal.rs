//! The multivariate normal, by precision or by covariance, and the multivariate t.

use std::f64::consts::PI;

use super::definition::{Checked, Definition, Shape, all_known, is_zero};
use super::{ArrayParameter, Space};
use crate::special::LN_SQRT_2PI;
use crate::{Domain, DomainError, Real, Stream, linalg};

const MEAN: ArrayParameter = ArrayParameter::vector("mean", Domain::Real);
const PRECISION: ArrayParameter = ArrayParameter::matrix("precision matrix");
const COVARIANCE: ArrayParameter = ArrayParameter::matrix("covariance matrix");
pub(super) const DEGREES: ArrayParameter =
    ArrayParameter::scalar("degrees of freedom", Domain::Positive);

/// `dmnorm(mean, precision)`.
pub(super) struct Normal;

impl Definition for Normal {
    const NAMES: &'static [&'static str] = &["dmnorm"];
    const PARAMETERS: &'static [ArrayParameter] = &[MEAN, PRECISION];

    fn value_shape(lengths: &[usize]) -> Shape {
        vector_shape(lengths, PRECISION)
    }

    fn space(_: &[usize]) -> Space {
        Space::Real
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let n = x.len();
        let distance = squared_distance(x, p[0], p[1]);
        Some(R::ln_det(p[1], n) * 0.5 - distance * 0.5 - n as f64 * LN_SQRT_2PI)
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        draw_by_precision(p[0], p[1], 1.0, rng, out);
    }

    fn check(p: &[&[f64]]) -> Checked {
        PRECISION.check_positive_definite(p[1])
    }
}

/// `dmnorm.vcov(mean, covariance)`.
pub(super) struct NormalCovariance;

impl Definition for NormalCovariance {
    const NAMES: &'static [&'static str] = &["dmnorm.vcov"];
    const PARAMETERS: &'static [ArrayParameter] = &[MEAN, COVARIANCE];

    fn value_shape(lengths: &[usize]) -> Shape {
        vector_shape(lengths, COVARIANCE)
    }

    fn space(_: &[usize]) -> Space {
        Space::Real
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let n = x.len();
        let distance = squared_distance(x, p[0], &R::inverse(p[1], n));
        Some(R::ln_det(p[1], n) * -0.5 - distance * 0.5 - n as f64 * LN_SQRT_2PI)
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        let n = out.len();
        out.copy_from_slice(p[0]);
        let drawn = linalg::with_factor(p[1], n, |factor| {
            for (j, column) in factor.chunks(n).enumerate() {
                let z = rng.normal();
                out[j..]
                    .iter_mut()
                    .zip(&column[j..])
                    .for_each(|(x, entry)| *x += entry * z);
            }
        });
        drawn.unwrap_or_else(|| out.fill(f64::NAN));
    }

    fn check(p: &[&[f64]]) -> Checked {
        COVARIANCE.check_positive_definite(p[1])
    }
}

/// `dmt(mean, precision, degrees)`, whose scale matrix is the inverse of `precision`.
pub(super) struct StudentT;

impl Definition for StudentT {
    const NAMES: &'static [&'static str] = &["dmt"];
    const PARAMETERS: &'static [ArrayParameter] = &[MEAN, PRECISION, DEGREES];

    fn value_shape(lengths: &[usize]) -> Shape {
        vector_shape(lengths, PRECISION)
    }

    fn space(_: &[usize]) -> Space {
        Space::Real
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let (half_n, degrees) = (0.5 * x.len() as f64, p[2][0]);
        let distance = squared_distance(x, p[0], p[1]);
        Some(R::sum([
            (degrees * 0.5).ln_rising(half_n.into()),
            (degrees.ln() + PI.ln()) * -half_n,
            R::ln_det(p[1], x.len()) * 0.5,
            -(degrees * 0.5 + half_n) * (distance / degrees).ln_1p(),
        ]))
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        let shape = 0.5 * p[2][0];
        let scale = shape.sqrt() / rng.gamma(shape).sqrt();
        draw_by_precision(p[0], p[1], scale, rng, out);
    }

    fn check(p: &[&[f64]]) -> Checked {
        PRECISION.check_positive_definite(p[1])
    }
}

fn vector_shape(lengths: &[usize], matrix: ArrayParameter) -> Shape {
    let (n, order, name) = (lengths[0], lengths[1].isqrt(), matrix.name);
    if n != order {
        return Err(DomainError(format!(
            "the mean has length {n}, but the {name} is {order} by {order}"
        )));
    }
    Ok(vec![n])
}

/// `(x - mean)' precision (x - mean)`.
fn squared_distance<R: Real>(x: &[R], mean: &[R], precision: &[R]) -> R {
    let n = x.len();
    let d: Vec<R> = x.iter().zip(mean).map(|(&x, &mean)| x - mean).collect();
    let Some(mut factor) = all_known(precision) else {
        let lower = (0..n).flat_map(|j| (j..n).map(move |i| (i, j, precision[i + j * n])));
        return R::sum(
            lower
                .filter(|&(.., entry)| !is_zero(entry))
                .map(|(i, j, entry)| {
                    if i == j {
                        entry * d[i].square()
                    } else {
                        entry * (d[i] * d[j]) * 2.0
                    }
                }),
        );
    };
    if !linalg::cholesky(&mut factor, n) {
        return f64::NAN.into();
    }
    // A sum of squares reads as independent normal terms, and cannot round below 0.
    R::sum(factor.chunks(n).enumerate().map(|(k, column)| {
        R::sum(
            (k..n)
                .filter(|&i| column[i] != 0.0)
                .map(|i| d[i] * column[i]),
        )
        .square()
    }))
}

fn draw_by_precision(
    mean: &[f64],
    precision: &[f64],
    scale: f64,
    rng: &mut Stream,
    out: &mut [f64],
) {
    let n = out.len();
    out.fill_with(|| rng.normal());
    linalg::with_factor(precision, n, |factor| {
        linalg::solve_lower_transposed(factor, n, out)
    })
    .unwrap_or_else(|| out.fill(f64::NAN));
    out.iter_mut()
        .zip(mean)
        .for_each(|(x, mean)| *x = mean + scale * *x);
}
