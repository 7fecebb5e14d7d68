//! `dmulti(weights, size)`: the counts of `size` independent draws from `dcat(weights)`.

use super::categorical::WEIGHTS;
use super::definition::{Checked, Definition, Shape, known_zeros, require_total, total};
use super::{ArrayParameter, Space};
use crate::{Domain, Real, Stream};

pub(super) const SIZE: ArrayParameter = ArrayParameter::scalar("size", Domain::Count);

pub(super) struct Multinomial;

impl Definition for Multinomial {
    const NAMES: &'static [&'static str] = &["dmulti", "dmultinom"];
    const PARAMETERS: &'static [ArrayParameter] = &[WEIGHTS, SIZE];

    fn value_shape(lengths: &[usize]) -> Shape {
        Ok(vec![lengths[0]])
    }

    fn space(_: &[usize]) -> Space {
        Space::Counts
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let (weights, size) = (p[0], p[1][0]);
        Some(R::sum([
            R::sum(
                x.iter()
                    .zip(weights)
                    .map(|(count, &weight)| count.times_ln(weight)),
            ),
            -size.times_ln(total(weights)),
            (size + 1.0).ln_gamma(),
            -R::sum(x.iter().map(|&count| (count + 1.0).ln_gamma())),
            require_total(x, size),
        ]))
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        // Running totals, because subtracting from the grand total would lose small weights.
        let mut running = 0.0;
        for (slot, weight) in out.iter_mut().zip(p[0]) {
            running += weight;
            *slot = running;
        }
        let mut left = p[1][0];
        for (slot, &weight) in out.iter_mut().zip(p[0]).rev() {
            let possible = left > 0.0 && weight > 0.0;
            *slot = if possible {
                rng.binomial(left, weight / *slot)
            } else {
                0.0
            };
            left -= *slot;
        }
    }

    fn structural_zeros(p: &[&[Option<f64>]]) -> Vec<usize> {
        known_zeros(p[0])
    }

    fn check(p: &[&[f64]]) -> Checked {
        // With nothing to share out, as in an empty row of a table, the weights do not matter.
        if p[1][0] == 0.0 {
            Ok(())
        } else {
            WEIGHTS.check_not_all_zero(p[0])
        }
    }

    fn check_value(x: &[f64], p: &[&[f64]]) -> Checked {
        WEIGHTS.check_forced_zeros(p[0], x)
    }
}
