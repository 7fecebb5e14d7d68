//! The Cholesky factor, and what is computed from it.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::{Mat, MatMut, MatRef, Par};

use super::{SMALL, is_symmetric, mirror_lower, with_scratch};

/// Replaces the lower triangle by `L`, where `L L'` is the matrix. The upper is left alone.
///
/// False, with the lower triangle spoilt, unless the matrix is finite and positive definite.
pub fn cholesky(matrix: &mut [f64], n: usize) -> bool {
    let matrix = &mut matrix[..n * n];
    if n > SMALL {
        return blocked_cholesky(matrix, n);
    }
    for j in 0..n {
        let (finished, rest) = matrix.split_at_mut(j * n);
        let column = &mut rest[j..n];
        for k in 0..j {
            let earlier = &finished[k * n..][j..n];
            subtract_multiple(column, earlier[0], earlier);
        }
        if !is_pivot(column[0]) {
            return false;
        }
        column[0] = column[0].sqrt();
        let scale = column[0].recip();
        column[1..].iter_mut().for_each(|x| *x *= scale);
    }
    true
}

fn blocked_cholesky(matrix: &mut [f64], n: usize) -> bool {
    let scratch = llt::factor::cholesky_in_place_scratch::<f64>(n, Par::Seq, Default::default());
    // A copy, because `faer` may overwrite the upper triangle.
    let mut factor = Mat::zeros(n, n);
    for j in 0..n {
        factor.col_as_slice_mut(j)[j..].copy_from_slice(&matrix[j * n..][j..n]);
    }
    let outcome = llt::factor::cholesky_in_place(
        factor.as_mut(),
        Default::default(),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    );
    for j in 0..n {
        matrix[j * n..][j..n].copy_from_slice(&factor.col_as_slice(j)[j..]);
    }
    outcome.is_ok() && matrix.iter().step_by(n + 1).all(|&x| is_pivot(x))
}

fn is_pivot(x: f64) -> bool {
    x > 0.0 && x < f64::INFINITY
}

/// Solves `L x = rhs` in place, where `L` is the lower triangle of `factor`.
pub fn solve_lower(factor: &[f64], n: usize, rhs: &mut [f64]) {
    for j in 0..n {
        let column = &factor[j * n..][j..n];
        let solved = rhs[j] / column[0];
        rhs[j] = solved;
        subtract_multiple(&mut rhs[j + 1..n], solved, &column[1..]);
    }
}

/// Solves `L' x = rhs` in place, where `L` is the lower triangle of `factor`.
pub fn solve_lower_transposed(factor: &[f64], n: usize, rhs: &mut [f64]) {
    for j in (0..n).rev() {
        let column = &factor[j * n..][j..n];
        rhs[j] = (rhs[j] - dot(&column[1..], &rhs[j + 1..n])) / column[0];
    }
}

/// The log determinant; `None` unless the matrix is symmetric positive definite.
pub fn ln_det(matrix: &[f64], n: usize) -> Option<f64> {
    with_factor(matrix, n, |factor| {
        let diagonal = || factor.iter().step_by(n + 1);
        // One logarithm will do, unless the running product leaves the normal range.
        let product = diagonal().try_fold(1.0, |product: f64, x| {
            Some(product * x).filter(|next| next.is_normal())
        });
        2.0 * product.map_or_else(|| diagonal().map(|x| x.ln()).sum(), f64::ln)
    })
}

/// Writes the exactly symmetric inverse to `out`.
///
/// False, with `out` untouched, unless the matrix is symmetric positive definite.
pub fn inverse_into(matrix: &[f64], n: usize, out: &mut [f64]) -> bool {
    let out = &mut out[..n * n];
    let inverted = with_factor(matrix, n, |factor| {
        if n > SMALL {
            let mut scratch = MemBuffer::new(llt::inverse::inverse_scratch::<f64>(n, Par::Seq));
            llt::inverse::inverse(
                MatMut::from_column_major_slice_mut(out, n, n),
                MatRef::from_column_major_slice(factor, n, n),
                Par::Seq,
                MemStack::new(&mut scratch),
            );
        } else {
            for j in 0..n {
                let column = &mut out[j * n..][..n];
                column.fill(0.0);
                column[j] = 1.0;
                solve_lower(factor, n, column);
                solve_lower_transposed(factor, n, column);
            }
        }
        mirror_lower(out, n);
    });
    inverted.is_some()
}

/// The exactly symmetric inverse; `None` unless the matrix is symmetric positive definite.
pub fn inverse(matrix: &[f64], n: usize) -> Option<Vec<f64>> {
    let mut out = vec![0.0; n * n];
    inverse_into(matrix, n, &mut out).then_some(out)
}

/// Lends `work` the Cholesky factor, if the matrix is symmetric positive definite.
pub(crate) fn with_factor<T>(
    matrix: &[f64],
    n: usize,
    work: impl FnOnce(&[f64]) -> T,
) -> Option<T> {
    with_scratch(n * n, |factor| {
        factor.copy_from_slice(&matrix[..n * n]);
        (is_symmetric(matrix, n) && cholesky(factor, n)).then(|| work(factor))
    })
}

#[inline]
fn subtract_multiple(target: &mut [f64], multiple: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target -= multiple * source;
    }
}

#[inline]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Independent running sums let the compiler vectorise.
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    if a_blocks.is_empty() {
        return rest;
    }
    let mut sums = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    rest + sums.iter().sum::<f64>()
}
