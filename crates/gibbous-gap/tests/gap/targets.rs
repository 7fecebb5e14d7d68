//! Small targets whose exact gaps can be computed, with their single-site steps.

use gibbous_math::Stream;
use gibbous_spectrum::{Finite, Gaussian, Target};

pub(crate) enum Small {
    /// The precision, row after row.
    Gaussian(Vec<f64>),
    /// The shape, and row-major weights.
    Finite(Vec<usize>, Vec<f64>),
}

impl Small {
    /// A unit diagonal, and `beside(i, j)` for `i < j`.
    pub(crate) fn gaussian(n: usize, beside: impl Fn(usize, usize) -> f64) -> Self {
        let entry = |i: usize, j: usize| {
            if i == j {
                1.0
            } else {
                beside(i.min(j), i.max(j))
            }
        };
        Self::Gaussian(
            (0..n * n)
                .map(|place| entry(place / n, place % n))
                .collect(),
        )
    }

    pub(crate) fn ising_ring(n: usize, coupling: f64, field: f64) -> Self {
        let weight = |state: usize| {
            let spin = |i: usize| if state >> (i % n) & 1 == 1 { 1.0 } else { -1.0 };
            let terms = (0..n).map(|i| spin(i) * (coupling * spin(i + 1) + field));
            terms.sum::<f64>().exp()
        };
        Self::Finite(vec![2; n], (0..1 << n).map(weight).collect())
    }

    /// Weights with no pattern, so that the slowest function is no sum over coordinates.
    pub(crate) fn rugged(shape: &[usize]) -> Self {
        let weight = |state: usize| (2.5 * ((state * state + 1) as f64).sin()).exp();
        Self::Finite(
            shape.to_vec(),
            (0..shape.iter().product()).map(weight).collect(),
        )
    }

    pub(crate) fn names(&self) -> Vec<String> {
        let size = match self {
            Self::Gaussian(precision) => precision.len().isqrt(),
            Self::Finite(shape, _) => shape.len(),
        };
        (1..=size).map(|i| format!("x[{i}]")).collect()
    }

    pub(crate) fn exact(&self) -> Target {
        match self {
            Self::Gaussian(precision) => Gaussian::dense(self.names(), precision).unwrap().into(),
            Self::Finite(shape, weights) => {
                Finite::new(self.names(), shape.clone(), weights.clone())
                    .unwrap()
                    .into()
            }
        }
    }

    pub(crate) fn redraw(&self, i: usize, x: &mut [f64], rng: &mut Stream) {
        x[i] = 0.0;
        x[i] = match self {
            Self::Gaussian(precision) => {
                let row = precision[i * x.len()..].iter().zip(&*x);
                rng.normal() - row.map(|(h, x)| h * x).sum::<f64>()
            }
            Self::Finite(shape, weights) => {
                let first = shape
                    .iter()
                    .zip(&*x)
                    .fold(0, |at, (size, &x)| at * size + x as usize);
                let stride = shape[i + 1..].iter().product();
                let fibre = weights[first..].iter().step_by(stride).take(shape[i]);
                rng.weighted(&fibre.copied().collect::<Vec<_>>()) as f64
            }
        };
    }
}
