//! The closed form of a Poisson total seen through binomial counts.
//!
//! Its terms are `rate^n / n!` times a polynomial in `n`, the number above the largest count.
//! Written in falling factorials, that makes `n` a Poisson draw plus a small finite one, and the sum
//! `exp(rate)` times a polynomial in `rate` (Dennis, Morgan and Ridout 2015, Biometrics 71, 237).

use gibbous_expr::{Binary, Graph, Series, Unary, Value};
use gibbous_math::Stream;

use super::summand::Summand;

const HIGHEST_DEGREE: usize = 30;
/// Beyond this log rate too few digits are left, as in the general series.
const LARGEST_LN_RATE: f64 = 23.0;

pub(super) struct Polynomial {
    low: f64,
    /// From the constant up, which is 1.
    coefficients: Vec<f64>,
    pub(super) ln_rate: Value,
}

impl Polynomial {
    pub(super) fn of(summand: &Summand) -> Option<Polynomial> {
        let Series {
            numerators,
            denominators,
            reflected: 0,
            powers: 0,
            saturations: 0,
            squares: 0,
        } = summand.series
        else {
            return None;
        };
        let [low, high, ln_rate, down, offsets @ ..] = &summand.arguments[..] else {
            return None;
        };
        let low = low.known().filter(|_| {
            high.known() == Some(f64::INFINITY) && down.is_zero() && denominators == numerators + 1
        })?;
        let starts: Vec<f64> = offsets
            .iter()
            .map(|offset| {
                offset
                    .known()
                    .map(|offset| low + offset)
                    .filter(|start| start.fract() == 0.0)
            })
            .collect::<Option<_>>()?;
        // The least denominator has to be the factorial itself.
        let (tops, [1.0, bottoms @ ..]) = starts.split_at(numerators.into()) else {
            return None;
        };
        let degree: f64 = tops
            .iter()
            .zip(bottoms)
            .map(|(top, bottom)| {
                if top < bottom {
                    f64::INFINITY
                } else {
                    top - bottom
                }
            })
            .sum();
        if degree > HIGHEST_DEGREE as f64 {
            return None;
        }
        let mut coefficients = vec![1.0];
        for root in tops
            .iter()
            .zip(bottoms)
            .flat_map(|(&top, &bottom)| bottom as u64..top as u64)
            .map(|root| root as f64)
        {
            // `(n + root) (n)_k = (n)_(k+1) + (k + root) (n)_k`.
            coefficients.push(0.0);
            for k in (1..coefficients.len()).rev() {
                coefficients[k] =
                    (coefficients[k - 1] + (k as f64 + root) * coefficients[k]) / root;
            }
        }
        Some(Polynomial {
            low,
            coefficients,
            ln_rate: *ln_rate,
        })
    }

    /// The log of the series.
    pub(super) fn ln_sum(&self, graph: &mut Graph) -> Value {
        let rate = graph.unary(Unary::Exp, self.ln_rate);
        let power = |(k, &coefficient): (usize, &f64)| {
            graph
                .binary(Binary::Power, rate, Value::constant(k as f64))
                .scaled(coefficient)
        };
        let powers: Vec<_> = self.coefficients.iter().enumerate().map(power).collect();
        let total = graph.sum(powers);
        // Negligible within the limit and invalid beyond it, so that such proposals are counted.
        let margin = graph
            .unary(Unary::Sqrt, (-rate).shifted(LARGEST_LN_RATE.exp()))
            .scaled(1e-100);
        let ln_total = graph.ln(total);
        graph.sum([rate, ln_total, margin])
    }

    pub(super) fn draw(&self, rate: f64, rng: &mut Stream) -> f64 {
        let mut left = rng.uniform()
            * self
                .coefficients
                .iter()
                .rfold(0.0, |sum, coefficient| sum * rate + coefficient);
        let (mut power, mut extra) = (1.0, 0.0);
        for coefficient in &self.coefficients[..self.coefficients.len() - 1] {
            left -= coefficient * power;
            power *= rate;
            extra += f64::from(left > 0.0);
        }
        self.low + extra + rng.poisson(rate)
    }
}
