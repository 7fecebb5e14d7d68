//! The gap of a mixture of disjoint blocks, by shift and invert.
//!
//! There `I - Q = K^-1 H`, where `K` holds each diagonal block of `H` over its weight. So
//! `H - shift K` is as sparse as `H`, and it has a Cholesky factor just when the shift is below
//! the gap. Moving the shift up to the gap pulls apart eigenvalues however tightly they cluster.

use super::{Cholesky, Gaussian};
use crate::solve::vector::scale;
use crate::solve::{Goal, Modes, Operator, arnoldi};

const TOLERANCE: f64 = 1e-7;
const MAX_SHIFTS: usize = 12;

type Triangle = [(usize, usize, f64)];

/// `-(H - shift K)^-1 K`, whose eigenvalue farthest from 1 belongs to the gap.
struct Inverted<'a> {
    len: usize,
    blocks: &'a Triangle,
    factor: &'a Cholesky,
}

impl Inverted<'_> {
    fn multiply(&self, x: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        for &(i, j, value) in self.blocks {
            out[i] += value * x[j];
            if i != j {
                out[j] += value * x[i];
            }
        }
    }
}

impl Operator for Inverted<'_> {
    fn len(&self) -> usize {
        self.len
    }

    fn apply(&mut self, x: &[f64], out: &mut [f64]) {
        self.multiply(x, out);
        self.factor.solve(out);
        scale(out, -1.0);
    }

    fn lower<'a>(&self, x: &'a [f64], room: &'a mut Vec<f64>) -> &'a [f64] {
        room.resize(self.len, 0.0);
        self.multiply(x, room);
        room
    }

    fn work(&self) -> f64 {
        self.factor.solve_work()
    }
}

/// The gap and the slowest direction, given each row's step and weight.
pub(super) fn least(target: &Gaussian, owners: &[(usize, f64)], mut x: Vec<f64>) -> Option<Modes> {
    let unshifted = target.factor().ok()?;
    let triangle = target.triangle();
    let share = |i: usize, j: usize| {
        if owners[i].0 == owners[j].0 {
            owners[i].1.recip()
        } else {
            0.0
        }
    };
    let weighted = triangle
        .iter()
        .map(|&(i, j, value)| (i, j, value * share(i, j)));
    let blocks: Vec<_> = weighted.filter(|entry| entry.2 != 0.0).collect();
    let (mut shift, mut shifted, mut work) = (0.0, None, 0.0);
    // About as much work in solves as in each factorisation.
    let products = (unshifted.factor_work() / unshifted.solve_work()).clamp(8.0, 40.0) as usize;
    for _ in 0..MAX_SHIFTS {
        let factor = shifted.as_ref().unwrap_or(unshifted);
        let mut inverted = Inverted {
            len: x.len(),
            blocks: &blocks,
            factor,
        };
        let goal = Goal {
            wanted: 1,
            tolerance: TOLERANCE,
            patience: products,
            max_products: products,
        };
        let modes = arnoldi::leading(&mut inverted, x.clone(), true, goal);
        // One more solve damps what is left of the fast directions.
        inverted.apply(&modes.vector, &mut x);
        work += modes.work + factor.factor_work();
        let distance = -modes.defects[0].re.recip();
        let residual = modes.residual * distance * distance;
        if residual <= TOLERANCE * (shift + distance) {
            let defects = vec![(shift + distance).into()];
            return Some(Modes {
                defects,
                vector: x,
                residual,
                converged: true,
                work,
                ..modes
            });
        }
        let mut step = (distance.recip() + modes.residual).recip();
        for _ in 0..4 {
            let values = triangle
                .iter()
                .map(|&(i, j, value)| value * (1.0 - (shift + step) * share(i, j)));
            if let Some(factor) = unshifted.with_values(&values.collect::<Vec<_>>()) {
                (shift, shifted) = (shift + step, Some(factor));
                break;
            }
            step -= (4.0 * (distance - step)).min(0.5 * step);
        }
    }
    None
}
