//! `dnormmix(means, precisions, weights)`: a finite mixture of normals.

use super::definition::{Definition, Shape, total};
use super::{ArrayParameter, Space};
use crate::special::LN_SQRT_2PI;
use crate::{Domain, DomainError, Real, Stream};

pub(super) struct NormalMixture;

impl Definition for NormalMixture {
    const NAMES: &'static [&'static str] = &["dnormmix"];
    const PARAMETERS: &'static [ArrayParameter] = &[
        ArrayParameter::vector("means", Domain::Real),
        ArrayParameter::vector("precisions", Domain::Positive),
        ArrayParameter::vector("weights", Domain::Positive),
    ];

    fn value_shape(lengths: &[usize]) -> Shape {
        let (means, precisions, weights) = (lengths[0], lengths[1], lengths[2]);
        if means != precisions || means != weights {
            return Err(DomainError(format!(
                "the means, precisions and weights must be equally long, \
                 but have {means}, {precisions} and {weights} elements"
            )));
        }
        Ok(Vec::new())
    }

    fn space(_: &[usize]) -> Space {
        Space::Real
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let (means, precisions, weights) = (p[0], p[1], p[2]);
        let term = |i: usize| {
            weights[i].ln()
                + (precisions[i].ln() - precisions[i] * (x[0] - means[i]).square()) * 0.5
        };
        let terms: Vec<R> = (0..means.len()).map(term).collect();
        // The shift cancels, so rounding in this form of the maximum does no harm.
        let largest = terms[1..]
            .iter()
            .fold(terms[0], |a, &b| (a + b + (a - b).abs()) * 0.5);
        let relative = R::sum(terms.iter().map(|&term| (term - largest).exp()));
        Some(largest + relative.ln() - total(weights).ln() - LN_SQRT_2PI)
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        let component = rng.weighted(p[2]);
        out[0] = p[0][component] + rng.normal() / p[1][component].sqrt();
    }
}
