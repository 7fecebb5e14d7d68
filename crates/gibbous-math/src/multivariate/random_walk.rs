//! `drw1(precision, times)`: a first-order random walk, centred to sum to 0.
//!
//! The density is that of the steps, each normal with variance `gap / precision`.

use super::definition::{Checked, Definition, Shape, total};
use super::{ArrayParameter, Space};
use crate::special::LN_SQRT_2PI;
use crate::{Domain, Real, Stream};

pub(super) const PRECISION: ArrayParameter = ArrayParameter::scalar("precision", Domain::Positive);
const TIMES: ArrayParameter = ArrayParameter::vector("times", Domain::Real).data();

pub(super) struct RandomWalk;

impl Definition for RandomWalk {
    const NAMES: &'static [&'static str] = &["drw1"];
    const PARAMETERS: &'static [ArrayParameter] = &[PRECISION, TIMES];

    fn value_shape(lengths: &[usize]) -> Shape {
        Ok(vec![lengths[1]])
    }

    fn space(_: &[usize]) -> Space {
        Space::SumZero
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let (precision, rank) = (p[0][0], (x.len() - 1) as f64);
        let gaps = || p[1].windows(2).map(|pair| pair[1] - pair[0]);
        let squares = x
            .windows(2)
            .zip(gaps())
            .map(|(x, gap)| (x[1] - x[0]).square() / gap);
        Some(R::sum([
            precision.ln() * (0.5 * rank),
            precision * R::sum(squares) * -0.5,
            R::sum(gaps().map(R::ln)) * -0.5 - rank * LN_SQRT_2PI,
        ]))
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        let (precision, times) = (p[0][0], p[1]);
        out[0] = 0.0;
        for i in 1..out.len() {
            out[i] = out[i - 1] + rng.normal() * ((times[i] - times[i - 1]) / precision).sqrt();
        }
        let mean = total(out) / out.len() as f64;
        out.iter_mut().for_each(|x| *x -= mean);
    }

    fn check(p: &[&[f64]]) -> Checked {
        TIMES.check_increasing(p[1])
    }
}
