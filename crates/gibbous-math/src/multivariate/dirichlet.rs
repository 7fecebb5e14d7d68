//! `ddirch(concentrations)`. A concentration of 0 fixes that proportion at 0.

use super::definition::{Checked, Definition, Shape, is_zero, known_zeros, total};
use super::parameter::VALUE;
use super::{ArrayParameter, Space};
use crate::{Domain, Real, Stream};

const CONCENTRATIONS: ArrayParameter =
    ArrayParameter::vector("concentrations", Domain::NonNegative);

pub(super) struct Dirichlet;

impl Definition for Dirichlet {
    const NAMES: &'static [&'static str] = &["ddirch", "ddirich"];
    const PARAMETERS: &'static [ArrayParameter] = &[CONCENTRATIONS];

    fn value_shape(lengths: &[usize]) -> Shape {
        Ok(vec![lengths[0]])
    }

    fn space(_: &[usize]) -> Space {
        Space::Simplex
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let alphas = p[0];
        if alphas.iter().all(|&alpha| is_zero(alpha)) {
            return Some(f64::NAN.into());
        }
        let terms = alphas.iter().zip(x).map(|(&alpha, &x)| match x.known() {
            _ if !is_zero(alpha) => (alpha - 1.0).times_ln(x) - alpha.ln_gamma(),
            Some(_) => (-x).require_non_negative(),
            None => 0.0.into(),
        });
        Some(R::sum(terms) + total(alphas).ln_gamma())
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        let alphas = p[0];
        if alphas.iter().any(|&alpha| alpha >= 0.5) {
            // One variate is of ordinary size, so any that underflow are negligible beside it.
            for (x, &alpha) in out.iter_mut().zip(alphas) {
                *x = if alpha > 0.0 { rng.gamma(alpha) } else { 0.0 };
            }
        } else {
            relative_gamma_variates(alphas, rng, out);
        }
        let scale = total(out).recip();
        let free = alphas.iter().filter(|&&alpha| alpha > 0.0).count();
        let (least, most) = if free > 1 {
            (f64::MIN_POSITIVE, 1f64.next_down())
        } else {
            (1.0, 1.0)
        };
        for (x, _) in out
            .iter_mut()
            .zip(alphas)
            .filter(|&(_, &alpha)| alpha > 0.0)
        {
            *x = (*x * scale).clamp(least, most);
        }
    }

    fn structural_zeros(p: &[&[Option<f64>]]) -> Vec<usize> {
        known_zeros(p[0])
    }

    fn check(p: &[&[f64]]) -> Checked {
        CONCENTRATIONS.check_not_all_zero(p[0])
    }

    fn check_value(x: &[f64], p: &[&[f64]]) -> Checked {
        CONCENTRATIONS.check_forced_zeros(p[0], x)?;
        match (0..x.len()).find(|&i| x[i] == 0.0 && p[0][i] > 1.0) {
            Some(at) => Err(VALUE.element_must("be positive", x, at)),
            None => Ok(()),
        }
    }
}

/// Gamma variates divided by their largest, right even where all of them would underflow.
fn relative_gamma_variates(shapes: &[f64], rng: &mut Stream, out: &mut [f64]) {
    for (x, &shape) in out.iter_mut().zip(shapes) {
        *x = if shape > 0.0 {
            rng.ln_gamma_variate(shape).max(f64::MIN)
        } else {
            f64::NEG_INFINITY
        };
    }
    let largest = out.iter().copied().fold(f64::MIN, f64::max);
    out.iter_mut().for_each(|x| *x = (*x - largest).exp());
}
