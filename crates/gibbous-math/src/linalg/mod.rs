//! Dense linear algebra on column-major slices.
//!
//! Small matrices use plain loops and the stack; larger ones go to `faer`, on one thread.

mod exponential;
mod positive_definite;
#[cfg(test)]
mod tests;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par, Side};

pub use exponential::exp_into;
pub(crate) use positive_definite::with_factor;
pub use positive_definite::{
    cholesky, inverse, inverse_into, ln_det, solve_lower, solve_lower_transposed,
};

/// The largest order for which plain loops are used.
const SMALL: usize = 16;

/// Lends `work` a zeroed buffer, which is on the stack if it would hold a small matrix.
#[inline]
pub(crate) fn with_scratch<T>(length: usize, work: impl FnOnce(&mut [f64]) -> T) -> T {
    // Two sizes, because clearing the larger takes longer than factoring a 2 by 2 matrix.
    const TINY: usize = 32;
    let (mut tiny, mut small, mut large);
    let buffer = if length <= TINY {
        tiny = [0.0; TINY];
        &mut tiny[..length]
    } else if length <= SMALL * SMALL {
        small = [0.0; SMALL * SMALL];
        &mut small[..length]
    } else {
        large = vec![0.0; length];
        &mut large[..]
    };
    work(buffer)
}

/// Whether the matrix equals its transpose, to the accuracy of typed data.
pub fn is_symmetric(matrix: &[f64], n: usize) -> bool {
    first_asymmetry(matrix, n).is_none()
}

/// The row and column of the first entry below the diagonal that differs from its mirror image.
pub(crate) fn first_asymmetry(matrix: &[f64], n: usize) -> Option<(usize, usize)> {
    const TOLERANCE: f64 = 1e-7;
    let differs = |i: usize, j: usize| {
        let (below, above) = (matrix[i + j * n], matrix[j + i * n]);
        below != above && {
            // The diagonal sets the scale of an entry that is zero but for rounding.
            let diagonal = matrix[i + i * n].abs().sqrt() * matrix[j + j * n].abs().sqrt();
            let scale = diagonal.max(below.abs().min(above.abs()));
            !((below - above).abs() <= TOLERANCE * scale)
        }
    };
    (0..n).find_map(|j| (j + 1..n).find(|&i| differs(i, j)).map(|i| (i, j)))
}

/// Copies the lower triangle over the upper.
pub(crate) fn mirror_lower(matrix: &mut [f64], n: usize) {
    for j in 0..n {
        for i in j + 1..n {
            matrix[j + i * n] = matrix[i + j * n];
        }
    }
}

/// Writes the product of `a` (`rows` by `inner`) and `b` (`inner` by `columns`) to `out`.
pub fn multiply_into(
    a: &[f64],
    b: &[f64],
    rows: usize,
    inner: usize,
    columns: usize,
    out: &mut [f64],
) {
    let (a, b) = (&a[..rows * inner], &b[..inner * columns]);
    let out = &mut out[..rows * columns];
    if rows * inner * columns > 2 * SMALL * SMALL {
        return matmul(
            MatMut::from_column_major_slice_mut(out, rows, columns),
            Accum::Replace,
            MatRef::from_column_major_slice(a, rows, inner),
            MatRef::from_column_major_slice(b, inner, columns),
            1.0,
            Par::Seq,
        );
    }
    for j in 0..columns {
        let column = &b[j * inner..][..inner];
        for i in 0..rows {
            let terms = column.iter().enumerate();
            out[i + j * rows] = terms.fold(0.0, |sum, (k, b)| sum + a[i + k * rows] * b);
        }
    }
}

/// The eigenvalues in ascending order, and the matrix whose columns are their unit eigenvectors.
///
/// `None` unless the matrix is finite and symmetric.
pub fn symmetric_eigen(matrix: &[f64], n: usize) -> Option<(Vec<f64>, Vec<f64>)> {
    let matrix = &matrix[..n * n];
    if !matrix.iter().all(|x| x.is_finite()) || !is_symmetric(matrix, n) {
        return None;
    }
    let eigen = MatRef::from_column_major_slice(matrix, n, n)
        .self_adjoint_eigen(Side::Lower)
        .ok()?;
    let values = eigen.S().column_vector().iter().copied().collect();
    let vectors = eigen.U().col_iter().flat_map(|column| column.iter());
    Some((values, vectors.copied().collect()))
}
