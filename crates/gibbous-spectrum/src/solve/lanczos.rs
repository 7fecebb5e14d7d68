//! The three-term Lanczos recurrence, for one eigenvalue of a large self-adjoint operator.
//!
//! It holds three vectors and never restarts. Orthogonality is lost only along eigenvectors that
//! have converged (Paige, 1980), and it stops at the first of those.

use super::vector::{add_multiple, dot, largest_magnitude, merge, scale};
use super::{Goal, Modes, Operator};

/// The share of the eigenvector that its second pass may leave out.
const VECTOR_ERROR: f64 = 2e-3;
/// The residual to reach however wide the gap is.
const MAX_RESIDUAL: f64 = 2e-7;

struct Recurrence {
    previous: Vec<f64>,
    current: Vec<f64>,
    next: Vec<f64>,
    room: Vec<f64>,
    beta: f64,
}

impl Recurrence {
    fn new(operator: &dyn Operator, start: &[f64]) -> Self {
        let mut current = start.to_vec();
        scale(&mut current, operator.norm(start).recip());
        let zeros = || vec![0.0; start.len()];
        let mut room = Vec::new();
        operator.lower(&current, &mut room);
        Self {
            previous: zeros(),
            current,
            next: zeros(),
            room,
            beta: 0.0,
        }
    }

    /// Moves on, and returns the new diagonal entry and the one below it.
    fn advance(&mut self, operator: &mut dyn Operator) -> (f64, f64) {
        operator.apply(&self.current, &mut self.next);
        add_multiple(&mut self.next, -self.beta, &self.previous);
        // `room` holds the lowered current vector, unless lowering changes nothing.
        let lowered = if self.room.is_empty() {
            &self.current
        } else {
            &self.room
        };
        let alpha = dot(lowered, &self.next);
        add_multiple(&mut self.next, -alpha, &self.current);
        self.beta = dot(operator.lower(&self.next, &mut self.room), &self.next)
            .max(0.0)
            .sqrt();
        let factor = self.beta.recip();
        merge(&mut self.previous, &self.next, |_, next| factor * next);
        scale(&mut self.room, factor);
        std::mem::swap(&mut self.previous, &mut self.current);
        (alpha, self.beta)
    }
}

/// The eigenvalue farthest from 1, and a rough eigenvector if `with_vector`.
pub(crate) fn extreme(
    operator: &mut dyn Operator,
    start: &[f64],
    goal: Goal,
    with_vector: bool,
) -> Modes {
    let mut recurrence = Recurrence::new(operator, start);
    let (mut diagonal, mut below) = (Vec::new(), Vec::new());
    let mut next_check = 2;
    loop {
        let (alpha, beta) = recurrence.advance(operator);
        diagonal.push(alpha);
        below.push(beta);
        let k = diagonal.len();
        if k < next_check && beta > 1e-13 * alpha.abs() {
            continue;
        }
        next_check = k + 1 + k / 32;
        let (defect, factors) = farthest_from_one(&diagonal, &below[..k - 1]);
        let residual = beta * factors[k - 1].abs();
        let converged =
            residual <= MAX_RESIDUAL && goal.is_met(residual, defect, largest_magnitude(&diagonal));
        if converged || k >= goal.max_products || !(beta > 0.0) {
            drop(recurrence);
            return Modes {
                defects: vec![defect.into()],
                vector: if with_vector {
                    replay(operator, start, &factors)
                } else {
                    Vec::new()
                },
                imaginary: Vec::new(),
                residual,
                converged,
                work: k as f64 * operator.work(),
            };
        }
    }
}

/// Runs the recurrence again to combine its vectors.
fn replay(operator: &mut dyn Operator, start: &[f64], factors: &[f64]) -> Vec<f64> {
    let mut recurrence = Recurrence::new(operator, start);
    let mut vector = vec![0.0; start.len()];
    let mut missing = 1.0;
    for &factor in factors {
        add_multiple(&mut vector, factor, &recurrence.current);
        missing -= factor * factor;
        if missing < VECTOR_ERROR * VECTOR_ERROR {
            break;
        }
        recurrence.advance(operator);
    }
    vector
}

/// The eigenpair of a symmetric tridiagonal matrix.
fn farthest_from_one(diagonal: &[f64], below: &[f64]) -> (f64, Vec<f64>) {
    let negated = |x: &[f64]| -> Vec<f64> { x.iter().map(|x| -x).collect() };
    let (least, vector) = least_pair(diagonal, below);
    if pivots(&negated(diagonal), below, least - 2.0).is_some() {
        return (least, vector);
    }
    let (most, vector) = least_pair(&negated(diagonal), &negated(below));
    (-most, vector)
}

/// The pivots of the matrix less `shift`, if that is positive definite.
fn pivots(diagonal: &[f64], below: &[f64], shift: f64) -> Option<Vec<f64>> {
    let mut taken = 0.0;
    let pivot = |(i, entry): (usize, &f64)| {
        let pivot = entry - shift - taken;
        taken = below.get(i).map_or(0.0, |b| b * b / pivot);
        (pivot > 0.0).then_some(pivot)
    };
    diagonal.iter().enumerate().map(pivot).collect()
}

/// Bisection for the eigenvalue, then inverse iteration from just below it.
fn least_pair(diagonal: &[f64], below: &[f64]) -> (f64, Vec<f64>) {
    let reach = 1.01 * (largest_magnitude(diagonal) + 2.0 * largest_magnitude(below)) + 1e-100;
    let (mut low, mut high) = (-reach, reach);
    for _ in 0..58 {
        let middle = 0.5 * (low + high);
        *if pivots(diagonal, below, middle).is_some() {
            &mut low
        } else {
            &mut high
        } = middle;
    }
    let mut x = super::vector::unit(diagonal.len(), 0);
    if let Some(pivots) = pivots(diagonal, below, low - f64::EPSILON * reach) {
        for _ in 0..3 {
            for (i, b) in below.iter().enumerate() {
                x[i + 1] -= b / pivots[i] * x[i];
            }
            for i in (0..x.len()).rev() {
                x[i] = (x[i] - below.get(i).map_or(0.0, |b| b * x[i + 1])) / pivots[i];
            }
            let length = dot(&x, &x).sqrt();
            scale(&mut x, length.recip());
        }
    }
    (high, x)
}
