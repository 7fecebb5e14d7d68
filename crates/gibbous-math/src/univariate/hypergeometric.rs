//! `dhyper(n1, n2, m, psi)`: Fisher's noncentral hypergeometric law, with mass proportional to
//! `choose(n1, x) * choose(n2, m - x) * psi^x`.

use std::iter::successors;

use super::Univariate;
use super::algebra::{ln_choose, max, min};
use super::inversion::first_whole;
use super::law::{Kind, Law, Support, count, positive};
use super::quadrature::NEGLIGIBLE;
use crate::domain::Readable;
use crate::special::{Tails, softplus};
use crate::{DomainError, Parameter, Real, Stream};

pub(super) struct Hypergeometric;

impl Law for Hypergeometric {
    const PARAMETERS: &'static [Parameter] = &[
        count("size of the first group"),
        count("size of the second group"),
        count("number drawn"),
        positive("odds ratio"),
    ];
    const KIND: Kind = Kind::Whole;

    fn support<R: Real>(p: &[R]) -> Support<R> {
        (Some(max(R::from(0.0), p[2] - p[1])), Some(min(p[0], p[2])))
    }

    fn formula<R: Real>(_x: R, _p: &[R]) -> Option<R> {
        None
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        let (low, high) = Univariate::Hypergeometric.bounds(p);
        let total: f64 = weights(low, high, p).map(|(_, weight)| weight).sum();
        let mut remaining = total * rng.uniform();
        let chosen = weights(low, high, p).find(|(_, weight)| {
            remaining -= weight;
            remaining < 0.0
        });
        chosen.map_or_else(|| mode(low, high, p), |(x, _)| x)
    }

    fn check_further(p: &[f64]) -> Result<(), DomainError> {
        let population = p[0] + p[1];
        if population > LARGEST_POPULATION {
            let requirement = format_args!("at most {}", Readable(LARGEST_POPULATION));
            return Err(DomainError::must_be(
                "total size of the groups",
                requirement,
                population,
            ));
        }
        if p[2] > population {
            let requirement = format_args!("at most the total size of the groups, {population}");
            return Err(DomainError::must_be("number drawn", requirement, p[2]));
        }
        Ok(())
    }

    fn ln_density(x: f64, p: &[f64]) -> f64 {
        let (low, high) = Univariate::Hypergeometric.bounds(p);
        ln_weight(x, p) - ln_total_weight(low, high, p)
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        let (low, high) = Univariate::Hypergeometric.bounds(p);
        let log_odds = ln_total_weight(low, x, p) - ln_total_weight(x + 1.0, high, p);
        Tails {
            lower: -softplus(-log_odds),
            upper: -softplus(log_odds),
        }
    }
}

/// Each evaluation sums about the square root of this many terms.
const LARGEST_POPULATION: f64 = 1e12;

fn ln_weight(x: f64, p: &[f64]) -> f64 {
    ln_choose(p[0], x) + ln_choose(p[1], p[2] - x) + x * p[3].ln()
}

/// The weight of `x + 1` over that of `x`, which falls as `x` rises.
fn ratio(x: f64, p: &[f64]) -> f64 {
    let (n1, n2, m, psi) = (p[0], p[1], p[2], p[3]);
    (n1 - x) / (x + 1.0) * (m - x) / (n2 - m + x + 1.0) * psi
}

fn mode(low: f64, high: f64, p: &[f64]) -> f64 {
    first_whole(low, high, |x| ratio(x, p) <= 1.0)
}

/// The values from `low` to `high` that matter, with weights relative to the largest.
fn weights(low: f64, high: f64, p: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    let (start, least) = (Some((mode(low, high, p), 1.0)), (-NEGLIGIBLE).exp());
    let up = successors(start, move |&(x, weight)| {
        (x < high && weight > least).then(|| (x + 1.0, weight * ratio(x, p)))
    });
    let down = successors(start, move |&(x, weight)| {
        (x > low && weight > least).then(|| (x - 1.0, weight / ratio(x - 1.0, p)))
    });
    up.chain(down.skip(1))
}

fn ln_total_weight(low: f64, high: f64, p: &[f64]) -> f64 {
    let relative: f64 = weights(low, high, p).map(|(_, weight)| weight).sum();
    ln_weight(mode(low, high, p), p) + relative.ln()
}
