//! Distances that are functions of the powers of a dense matrix.

use std::collections::BTreeMap;

use gibbous_math::linalg::multiply_into;

use super::{HORIZON, POINTS, stride};
use crate::{Mixing, Point};

/// The multiply-adds to spend on the points of a curve.
const CURVE_BUDGET: u64 = 1 << 35;

pub(super) fn product(a: &[f64], b: &[f64], n: usize) -> Vec<f64> {
    let mut product = vec![0.0; n * n];
    multiply_into(a, b, n, n, n, &mut product);
    product
}

pub(super) struct Powers<'a> {
    n: usize,
    /// The matrix to the power `2^k`, for each `k` so far.
    squares: Vec<Vec<f64>>,
    /// The bounds on the distance that a power gives.
    bounds: &'a dyn Fn(&[f64]) -> (f64, f64),
    known: BTreeMap<u64, (f64, f64)>,
}

impl<'a> Powers<'a> {
    /// `initial` bounds the distance before any iteration.
    pub(super) fn new(
        matrix: Vec<f64>,
        n: usize,
        initial: (f64, f64),
        bounds: &'a dyn Fn(&[f64]) -> (f64, f64),
    ) -> Self {
        Self {
            n,
            squares: vec![matrix],
            bounds,
            known: BTreeMap::from([(0, initial)]),
        }
    }

    /// `earlier` times the power `2^k`. Absent, it stands for the identity.
    fn advance(&mut self, earlier: Option<&[f64]>, k: usize) -> Vec<f64> {
        while self.squares.len() <= k {
            let last = &self.squares[self.squares.len() - 1];
            self.squares.push(product(last, last, self.n));
        }
        earlier.map_or_else(
            || self.squares[k].clone(),
            |earlier| product(earlier, &self.squares[k], self.n),
        )
    }

    fn measure(&mut self, iteration: u64, power: &[f64]) -> (f64, f64) {
        *self
            .known
            .entry(iteration)
            .or_insert_with(|| (self.bounds)(power))
    }

    /// The first iteration whose bounds are `close`, by doubling and then bisection.
    fn first(&mut self, close: impl Fn((f64, f64)) -> bool) -> Option<u64> {
        if close(self.known[&0]) {
            return Some(0);
        }
        let top = (0..HORIZON.ilog2() as usize).find(|&k| {
            let power = self.advance(None, k);
            close(self.measure(1 << k, &power))
        })?;
        let (mut far, mut power) = (0, None::<Vec<f64>>);
        for k in (0..top).rev() {
            let later = self.advance(power.as_deref(), k);
            if !close(self.measure(far + (1 << k), &later)) {
                (far, power) = (far + (1 << k), Some(later));
            }
        }
        Some(far + 1)
    }

    /// With `is_hopeless`, the distance is known never to reach `epsilon`.
    pub(super) fn mixing(
        mut self,
        epsilon: f64,
        exact: bool,
        is_hopeless: bool,
        starts: String,
        notes: Vec<String>,
    ) -> Mixing {
        let upper = (!is_hopeless)
            .then(|| self.first(|bounds| bounds.1 <= epsilon))
            .flatten();
        let lower = if exact {
            upper
        } else {
            self.first(|bounds| bounds.0 <= epsilon)
        };
        let points = (CURVE_BUDGET / (self.n as u64).pow(3)).min(POINTS);
        let k = stride(lower, upper, points).next_power_of_two().ilog2() as usize;
        let mut power = None::<Vec<f64>>;
        for point in 1..=points {
            let later = self.advance(power.as_deref(), k);
            self.measure(point << k, &later);
            power = Some(later);
        }
        let lower = lower.or((!is_hopeless).then_some(HORIZON / 2));
        let curve = self
            .known
            .into_iter()
            .map(|(t, bounds)| Point::new(t, bounds))
            .collect();
        Mixing {
            epsilon,
            lower,
            upper,
            exact,
            starts,
            curve,
            notes,
        }
    }
}
