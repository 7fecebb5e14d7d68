//! `dmstate(start, time, rates)`: the state of a continuous-time Markov chain after `time`.

use super::definition::{Checked, Definition, Shape};
use super::space::{SUM_TOLERANCE, check_category};
use super::{ArrayParameter, Space};
use crate::domain::Readable;
use crate::{Domain, DomainError, Real, Stream, linalg};

const START: ArrayParameter = ArrayParameter::scalar("initial state", Domain::Count);
const RATES: ArrayParameter = ArrayParameter::matrix("rate matrix");

pub(super) struct MultiState;

impl Definition for MultiState {
    const NAMES: &'static [&'static str] = &["dmstate"];
    const PARAMETERS: &'static [ArrayParameter] = &[
        START,
        ArrayParameter::scalar("time", Domain::NonNegative),
        RATES,
    ];

    fn value_shape(_: &[usize]) -> Shape {
        Ok(Vec::new())
    }

    fn space(lengths: &[usize]) -> Space {
        Space::Category(lengths[2].isqrt())
    }

    fn formula<R: Real>(_: &[R], _: &[&[R]]) -> Option<R> {
        None
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        out[0] = (rng.weighted(&probabilities(p)) + 1) as f64;
    }

    fn check(p: &[&[f64]]) -> Checked {
        let (rates, n) = (p[2], p[2].len().isqrt());
        check_category(START, p[0][0], n)?;
        if let Some(at) = (0..n * n).find(|&at| at % n != at / n && rates[at] < 0.0) {
            return Err(RATES.element_must("not be negative", rates, at));
        }
        for i in 0..n {
            let sum: f64 = rates[i..].iter().step_by(n).sum();
            if sum.abs() > SUM_TOLERANCE * rates[i + i * n].abs().max(1.0) {
                let (row, sum) = (i + 1, Readable(sum));
                return Err(DomainError(format!(
                    "row {row} of the rate matrix must sum to 0, but sums to {sum}"
                )));
            }
        }
        Ok(())
    }

    fn check_value(x: &[f64], p: &[&[f64]]) -> Checked {
        if x[0].select(&probabilities(p)) == 0.0 {
            let (end, start, time) = (x[0], p[0][0], Readable(p[1][0]));
            return Err(DomainError(format!(
                "state {end} cannot be reached from state {start} in time {time}"
            )));
        }
        Ok(())
    }

    fn ln_density(x: &[f64], p: &[&[f64]]) -> f64 {
        x[0].select(&probabilities(p)).ln()
    }
}

/// Row `start` of `exp(time * rates)`.
fn probabilities(p: &[&[f64]]) -> Vec<f64> {
    let (start, time, n) = (p[0][0] as usize, p[1][0], p[2].len().isqrt());
    let scaled: Vec<f64> = p[2].iter().map(|rate| rate * time).collect();
    let mut transitions = vec![0.0; n * n];
    linalg::exp_into(&scaled, n, &mut transitions);
    transitions[start - 1..]
        .iter()
        .step_by(n)
        .copied()
        .collect()
}
