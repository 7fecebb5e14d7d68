//! The matrix exponential, by scaling, a Taylor polynomial and squaring.
//!
//! Only sums and products are used, so a transition that a rate matrix forbids has probability
//! exactly zero.

use super::{multiply_into, with_scratch};

/// The polynomial is evaluated in blocks of this many terms, to save products.
const BLOCK: usize = 4;

/// `1 / k!`, but 0 for `k = 0`. At norm 1 the first term left out is below 1e-18.
const COEFFICIENTS: [f64; 20] = {
    let mut table = [0.0; 20];
    table[1] = 1.0;
    let mut k = 2;
    while k < table.len() {
        table[k] = table[k - 1] / k as f64;
        k += 1;
    }
    table
};

/// Writes the exponential of an `n` by `n` matrix to `out`; all NaN unless the matrix is finite.
pub fn exp_into(matrix: &[f64], n: usize, out: &mut [f64]) {
    if n == 0 {
        return;
    }
    let (matrix, out) = (&matrix[..n * n], &mut out[..n * n]);
    let column_norms = matrix.chunks(n).map(|c| c.iter().map(|x| x.abs()).sum());
    let norm = column_norms.fold(1.0, f64::max);
    if norm.is_infinite() || matrix.iter().any(|x| x.is_nan()) {
        return out.fill(f64::NAN);
    }
    let squarings = norm.log2().ceil() as i32;
    exp_minus_identity(matrix, n, libm::ldexp(1.0, -squarings), out);
    if is_rate_matrix(matrix, n) {
        out.iter_mut().step_by(n + 1).for_each(|x| *x += 1.0);
        square_transitions(out, n, squarings);
    } else {
        add_identity_and_square(out, n, squarings);
    }
}

/// Whether each diagonal entry balances the rest of its row, to rounding, and the rest are rates.
fn is_rate_matrix(matrix: &[f64], n: usize) -> bool {
    (0..n).all(|i| {
        let row = || matrix[i..].iter().step_by(n);
        let rounding = n as f64 * f64::EPSILON * matrix[i + i * n].abs();
        row().enumerate().all(|(j, &x)| j == i || x >= 0.0) && row().sum::<f64>().abs() <= rounding
    })
}

/// Rows are kept summing to 1, as each squaring would otherwise double their drift.
fn square_transitions(matrix: &mut [f64], n: usize, squarings: i32) {
    with_scratch(n * n, |square| {
        for _ in 0..squarings {
            multiply_into(matrix, matrix, n, n, n, square);
            for i in 0..n {
                let scale = square[i..].iter().step_by(n).sum::<f64>().recip();
                (i..n * n)
                    .step_by(n)
                    .for_each(|at| matrix[at] = square[at] * scale);
            }
        }
    });
}

/// `exp(scale * matrix) - I`, where the scaled matrix has norm at most 1.
fn exp_minus_identity(matrix: &[f64], n: usize, scale: f64, out: &mut [f64]) {
    let size = n * n;
    with_scratch((BLOCK + 1) * size, |scratch| {
        let (powers, product) = scratch.split_at_mut(BLOCK * size);
        for (scaled, x) in powers.iter_mut().zip(matrix) {
            *scaled = scale * x;
        }
        for k in 1..BLOCK {
            let (known, next) = powers.split_at_mut(k * size);
            multiply_into(known, &known[(k - 1) * size..], n, n, n, next);
        }
        let (low_powers, stride) = powers.split_at((BLOCK - 1) * size);
        for (step, block) in COEFFICIENTS.chunks(BLOCK).rev().enumerate() {
            if step > 0 {
                multiply_into(out, stride, n, n, n, product);
            }
            out.copy_from_slice(product);
            for (power, coefficient) in low_powers.chunks(size).zip(&block[1..]) {
                for (sum, x) in out.iter_mut().zip(power) {
                    *sum += coefficient * x;
                }
            }
            out.iter_mut().step_by(n + 1).for_each(|x| *x += block[0]);
        }
    });
}

/// Diagonal entries near 1 are carried as their excess over 1. Otherwise each squaring would
/// double their rounding error, and slow rates beside fast ones would be lost.
fn add_identity_and_square(matrix: &mut [f64], n: usize, squarings: i32) {
    with_scratch(n * n + n, |scratch| {
        let (square, excesses) = scratch.split_at_mut(n * n);
        for (excess, diagonal) in excesses.iter_mut().zip(matrix.iter_mut().step_by(n + 1)) {
            *excess = *diagonal;
            *diagonal += 1.0;
        }
        for _ in 0..squarings {
            multiply_into(matrix, matrix, n, n, n, square);
            for (i, excess) in excesses.iter_mut().enumerate() {
                let others = (0..n).filter(|&k| k != i);
                let returns: f64 = others.map(|k| matrix[i + k * n] * matrix[k + i * n]).sum();
                *excess = *excess * (2.0 + *excess) + returns;
                if excess.abs() < 0.5 {
                    square[i + i * n] = 1.0 + *excess;
                } else {
                    *excess = square[i + i * n] - 1.0;
                }
            }
            matrix.copy_from_slice(square);
        }
    });
}
