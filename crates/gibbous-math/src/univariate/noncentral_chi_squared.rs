//! `dnchisqr(k, delta)`: `dchisqr(k + 2 * j)`, where `j` is `dpois(delta / 2)`.

use super::chi_squared::ChiSquared;
use super::inversion::first_whole;
use super::law::{Law, Support, from_zero, non_negative, positive};
use super::poisson::Poisson;
use super::quadrature::NEGLIGIBLE;
use crate::special::{Tails, ln_add_exp};
use crate::{Parameter, Real, Stream};

pub(super) struct NoncentralChiSquared;

impl Law for NoncentralChiSquared {
    const PARAMETERS: &'static [Parameter] = &[
        positive("degrees of freedom"),
        non_negative("non-centrality"),
    ];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(_x: R, _p: &[R]) -> Option<R> {
        None
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        ChiSquared::draw(&[p[0] + 2.0 * rng.poisson(0.5 * p[1])], rng)
    }

    fn ln_density(x: f64, p: &[f64]) -> f64 {
        ln_mixture(p, |k| ChiSquared::ln_density(x, &[k]))
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        if x < p[0] + p[1] {
            Tails::from_lower(ln_mixture(p, |k| ChiSquared::tails(x, &[k]).lower))
        } else {
            Tails::from_upper(ln_mixture(p, |k| ChiSquared::tails(x, &[k]).upper))
        }
    }
}

/// The log of the Poisson average of `exp(component(k + 2 * j))`.
///
/// Sums outwards from the largest term, which in a far tail is nowhere near the largest weight.
fn ln_mixture(p: &[f64], component: impl Fn(f64) -> f64) -> f64 {
    // Reached only where rounding has flattened the terms.
    const MAX_TERMS: u32 = 1000;
    let term = |j: f64| Poisson::ln_density(j, &[0.5 * p[1]]) + component(p[0] + 2.0 * j);
    // The terms form a smooth bell about `sqrt(j)` wide, so a sample of them gives the same sum.
    let stride_at = |j: f64| (j.sqrt() / 8.0).floor().max(1.0);
    let peak = first_whole(0.0, f64::MAX, |j| !(term(j + stride_at(j)) > term(j)));
    let stride = stride_at(peak);
    let mut total = term(peak);
    for step in [-stride, stride] {
        for j in (1..MAX_TERMS)
            .map(|i| peak + step * f64::from(i))
            .take_while(|&j| j >= 0.0)
        {
            let next = term(j);
            if !(next > total - NEGLIGIBLE) {
                break;
            }
            total = ln_add_exp(total, next);
        }
    }
    total + stride.ln()
}
