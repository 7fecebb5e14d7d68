//! Conditionals whose log density is quadratic.

use gibbous_expr::Value;
use gibbous_math::special::LN_SQRT_2PI;
use gibbous_math::{Stream, Univariate, linalg};

use super::{Family, View, fallback, keep_if_inside, truncated_ln_density};
use crate::algebra::{Fidelity, Quadratic, Refusal};

/// The precision matrix, of which the lower triangle is filled, and then the shift.
fn dense_statistics(view: &mut View) -> Result<Vec<Value>, Refusal> {
    let (n, terms) = (
        view.lane.slots.len(),
        view.local.terms(view.number).to_vec(),
    );
    let quadratic = Quadratic::of(view.local.graph_mut(), &terms, Fidelity::UpToConstant)?;
    let place = |slot| view.local.place_of_slot(slot).unwrap_or_default();
    let mut statistics = vec![Value::ZERO; n * n + n];
    for ((row, column), entry) in quadratic.precision {
        let (row, column) = (place(row), place(column));
        statistics[row.max(column) + row.min(column) * n] = entry;
    }
    quadratic
        .shift
        .into_iter()
        .for_each(|(slot, entry)| statistics[n * n + place(slot)] = entry);
    Ok(statistics)
}

/// One unknown, possibly truncated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Normal;

impl Family for Normal {
    fn statistics(self, view: &mut View) -> Result<Vec<Value>, Refusal> {
        let statistics = dense_statistics(view)?;
        if statistics[0]
            .known()
            .is_some_and(|precision| precision <= 0.0)
        {
            return Err(Refusal::because("no normal density involves it"));
        }
        Ok(statistics)
    }

    #[inline]
    fn draw(self, statistics: &mut [f64], bounds: [f64; 2], x: &mut [f64], rng: &mut Stream) {
        let (precision, shift) = (statistics[0], statistics[1]);
        let root = precision.sqrt();
        let plain = (shift / root + rng.normal()) / root;
        if bounds[0] < plain && plain < bounds[1] {
            x[0] = plain;
        } else if plain.is_finite() {
            let draw = Univariate::Normal.draw_between(
                bounds[0],
                bounds[1],
                &[shift / precision, precision],
                rng,
            );
            keep_if_inside(&mut x[0], draw, bounds);
        } else {
            fallback::slice(
                |x| x * (shift - 0.5 * precision * x),
                bounds,
                &mut x[0],
                rng,
            );
        }
    }

    fn ln_density(self, statistics: &mut [f64], bounds: [f64; 2], x: &[f64]) -> f64 {
        truncated_ln_density(
            Univariate::Normal,
            x[0],
            bounds,
            &[statistics[1] / statistics[0], statistics[0]],
        )
    }
}

/// Several unbounded unknowns, by a dense Cholesky factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MultivariateNormal;

/// The factor `L` of the precision and `L' mean`; `None` if rounding has made the precision singular.
fn factorise(statistics: &mut [f64], n: usize) -> Option<(&[f64], &mut [f64])> {
    let (factor, shift) = statistics.split_at_mut(n * n);
    linalg::cholesky(factor, n).then(|| {
        linalg::solve_lower(factor, n, shift);
        (&*factor, shift)
    })
}

impl Family for MultivariateNormal {
    fn statistics(self, view: &mut View) -> Result<Vec<Value>, Refusal> {
        dense_statistics(view)
    }

    #[inline]
    fn draw(self, statistics: &mut [f64], _: [f64; 2], x: &mut [f64], rng: &mut Stream) {
        let Some((factor, whitened)) = factorise(statistics, x.len()) else {
            return;
        };
        x.iter_mut()
            .zip(whitened)
            .for_each(|(x, mean)| *x = *mean + rng.normal());
        linalg::solve_lower_transposed(factor, x.len(), x);
    }

    fn ln_density(self, statistics: &mut [f64], _: [f64; 2], x: &[f64]) -> f64 {
        let n = x.len();
        let Some((factor, whitened)) = factorise(statistics, n) else {
            return f64::NAN;
        };
        let of_column = |j: usize| {
            let z = (j..n).map(|i| factor[i + j * n] * x[i]).sum::<f64>() - whitened[j];
            factor[j + j * n].ln() - 0.5 * z * z - LN_SQRT_2PI
        };
        (0..n).map(of_column).sum()
    }
}
