//! Dense `U D U'`, with `U` unit lower triangular.
//!
//! Matrices are column-major, with columns padded by zeros to the length of the vector that is
//! passed with them. Only the part of `U` below the diagonal has meaning.

use std::mem::MaybeUninit;

use faer::dyn_stack::{MemStack, StackReq};
use faer::linalg::cholesky::ldlt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, MatMut, MatRef, Par};
use gibbous_simd::{Isa, Lanes, WIDTH, Wide};

use crate::kernels::{add_multiple, chunks, chunks_mut, dot, less_product};

/// The largest order at which the plain factorisation beats faer's.
const SMALL_FACTOR: usize = 80;
/// The largest order at which dot products beat faer's matrix product.
const SMALL_PRODUCT: usize = 20;

pub(crate) fn stack(n: usize) -> StackReq {
    cholesky_in_place_scratch::<f64>(n, Par::Seq, Default::default())
}

/// Subtracts `B B'` from the lower triangle, where `B` has `n` rows of `length`.
#[inline(always)]
pub(crate) fn subtract_gram(isa: impl Isa, n: usize, matrix: &mut [f64], b: &[f64], length: usize) {
    let stride = n.next_multiple_of(WIDTH);
    if n > SMALL_PRODUCT {
        let b = MatRef::from_row_major_slice(b, n, length);
        return matmul(
            MatMut::from_column_major_slice_mut(matrix, stride, n).subrows_mut(0, n),
            BlockStructure::TriangularLower,
            Accum::Add,
            b,
            BlockStructure::Rectangular,
            b.transpose(),
            BlockStructure::Rectangular,
            -1.0,
            Par::Seq,
        );
    }
    for j in 0..n {
        for i in j..n {
            matrix[j * stride + i] -= dot(isa, &b[i * length..][..length], &b[j * length..]);
        }
    }
}

/// Replaces the lower triangle with `U` and writes `D`, whose signs the caller must check.
#[inline(always)]
pub(crate) fn factorize(
    isa: impl Isa,
    n: usize,
    matrix: &mut [f64],
    pivots: &mut [f64],
    stack: &mut [MaybeUninit<u8>],
) -> bool {
    let stride = pivots.len();
    if n > SMALL_FACTOR {
        let view = MatMut::from_column_major_slice_mut(matrix, stride, n).subrows_mut(0, n);
        let (exact, stack) = (Default::default(), MemStack::new(stack));
        let outcome = cholesky_in_place(view, exact, Par::Seq, stack, Default::default());
        (0..n).for_each(|j| pivots[j] = matrix[j * stride + j]);
        return outcome.is_ok();
    }
    let (matrix, height) = (chunks_mut(matrix), stride / WIDTH);
    for j in 0..n {
        pivots[j] = matrix[j * height + j / WIDTH][j % WIDTH];
        let reciprocal = isa.wide(1.0 / pivots[j]);
        let (column, later) = matrix[j * height..].split_at_mut(height);
        // From the bottom up, because each block needs the unscaled entries above it.
        for block in (j / WIDTH..height).rev() {
            let unit = isa.load(&column[block]) * reciprocal;
            let weights = &column.as_flattened()[j + 1..n.min((block + 1) * WIDTH)];
            for (k, &weight) in weights.iter().enumerate() {
                let target = &mut later[k * height + block];
                *target = (-unit)
                    .mul_add(isa.wide(weight), isa.load(target))
                    .to_array();
            }
            column[block] = unit.to_array();
        }
    }
    true
}

/// `x = U^-1 x`.
#[inline(always)]
pub(crate) fn solve(isa: impl Isa, n: usize, unit: &[f64], x: &mut [f64]) {
    let stride = x.len();
    for start in (0..n).step_by(WIDTH) {
        let (block, below) = x[start..].split_at_mut(WIDTH);
        let size = WIDTH.min(n - start);
        // A constant bound lets the triangle be unrolled into registers.
        for j in 0..WIDTH {
            if j < size {
                let column = &unit[(start + j) * stride..][start..stride];
                for i in j + 1..WIDTH {
                    block[i] = less_product(isa, block[i], chunks(column)[0][i], block[j]);
                }
                add_multiple(isa, below, -block[j], &column[WIDTH..]);
            }
        }
    }
}

/// `x = U^-T x`.
#[inline(always)]
pub(crate) fn solve_transposed(isa: impl Isa, n: usize, unit: &[f64], x: &mut [f64]) {
    let stride = x.len();
    for start in (0..stride / WIDTH).rev().map(|block| block * WIDTH) {
        let (block, below) = x[start..].split_at_mut(WIDTH);
        for j in (0..WIDTH).rev() {
            if start + j < n {
                let (near, far) = unit[(start + j) * stride..][start..stride].split_at(WIDTH);
                let mut total = block[j];
                if !below.is_empty() {
                    total -= dot(isa, far, below);
                }
                for i in (j + 1..WIDTH).rev() {
                    total = less_product(isa, total, near[i], block[i]);
                }
                block[j] = total;
            }
        }
    }
}

/// `x = U' x`.
#[inline(always)]
pub(crate) fn multiply_transposed(isa: impl Isa, n: usize, unit: &[f64], x: &mut [f64]) {
    let stride = x.len();
    for j in 0..n {
        let (column, split) = (
            &unit[j * stride..][..stride],
            (j + 1).next_multiple_of(WIDTH),
        );
        let near: f64 = (j + 1..split).map(|i| column[i] * x[i]).sum();
        x[j] += near + dot(isa, &column[split..], &x[split..]);
    }
}
