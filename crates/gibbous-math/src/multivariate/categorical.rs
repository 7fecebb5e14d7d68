//! `dcat(weights)`: category `k` has probability proportional to `weights[k]`.

use super::definition::{Checked, Definition, Shape, total};
use super::{ArrayParameter, Space};
use crate::{Domain, DomainError, Real, Stream};

pub(super) const WEIGHTS: ArrayParameter = ArrayParameter::vector("weights", Domain::NonNegative);

pub(super) struct Categorical;

impl Definition for Categorical {
    const NAMES: &'static [&'static str] = &["dcat"];
    const PARAMETERS: &'static [ArrayParameter] = &[WEIGHTS];

    fn value_shape(_: &[usize]) -> Shape {
        Ok(Vec::new())
    }

    fn space(lengths: &[usize]) -> Space {
        Space::Category(lengths[0])
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        Some(x[0].select(p[0]).ln() - total(p[0]).ln())
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        out[0] = (rng.weighted(p[0]) + 1) as f64;
    }

    fn check(p: &[&[f64]]) -> Checked {
        WEIGHTS.check_not_all_zero(p[0])
    }

    fn check_value(x: &[f64], p: &[&[f64]]) -> Checked {
        if x[0].select(p[0]) == 0.0 {
            return Err(DomainError(format!(
                "the value is {}, whose weight is 0",
                x[0]
            )));
        }
        Ok(())
    }
}
