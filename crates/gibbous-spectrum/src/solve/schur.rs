//! The complex Schur form of a small real matrix, made of plane rotations alone.

use gibbous_math::linalg::symmetric_eigen;

use super::vector::largest_magnitude;
use super::{Complex, modulus};

/// `A = Z T Z*` with `T` upper triangular. Matrices are stored column after column.
pub(super) struct Schur {
    n: usize,
    t: Vec<Complex>,
    z: Vec<Complex>,
    /// The largest entry of `A`.
    pub(super) scale: f64,
}

impl Schur {
    /// The `leading` eigenvalues farthest from 1 come first, in order.
    pub(super) fn new(matrix: &[f64], n: usize, symmetric: bool, leading: usize) -> Self {
        let complex = |x: &[f64]| x.iter().map(Complex::from).collect();
        let mut schur = Self {
            n,
            t: vec![Complex::ZERO; n * n],
            z: vec![Complex::ZERO; n * n],
            scale: largest_magnitude(matrix),
        };
        let mean = |at: usize| 0.5 * (matrix[at] + matrix[at / n + at % n * n]);
        let diagonalised = || symmetric_eigen(&(0..n * n).map(mean).collect::<Vec<_>>(), n);
        if let Some((values, vectors)) = symmetric.then(diagonalised).flatten() {
            let mut order: Vec<usize> = (0..n).collect();
            order.sort_by(|&i, &j| (1.0 - values[j]).abs().total_cmp(&(1.0 - values[i]).abs()));
            for (j, &i) in order.iter().enumerate() {
                schur.t[j + j * n] = values[i].into();
                let column: Vec<Complex> = complex(&vectors[i * n..][..n]);
                schur.z[j * n..][..n].copy_from_slice(&column);
            }
            return schur;
        }
        schur.t = complex(matrix);
        schur
            .z
            .iter_mut()
            .step_by(n + 1)
            .for_each(|z| *z = Complex::ONE);
        schur.triangularise();
        schur.sort(leading.min(n));
        schur
    }

    fn at(&self, row: usize, column: usize) -> Complex {
        self.t[row + column * self.n]
    }

    /// Applies to coordinates `k` and `k + 1` the rotation that sends `(a, b)` to the first axis.
    fn rotate(&mut self, k: usize, a: Complex, b: Complex) {
        let size = a.l1_norm().max(b.l1_norm());
        if b == Complex::ZERO || size < f64::MIN_POSITIVE {
            return;
        }
        let (n, a, b) = (self.n, a / size, b / size);
        let length = (a.norm_sqr() + b.norm_sqr()).sqrt();
        let (c, s) = (a / length, b / length);
        for column in self.t.chunks_mut(n) {
            let (x, y) = (column[k], column[k + 1]);
            (column[k], column[k + 1]) = (c.conj() * x + s.conj() * y, c * y - s * x);
        }
        for matrix in [&mut self.t, &mut self.z] {
            let (left, right) = matrix[k * n..][..2 * n].split_at_mut(n);
            for (x, y) in left.iter_mut().zip(right) {
                (*x, *y) = (c * *x + s * *y, c.conj() * *y - s.conj() * *x);
            }
        }
    }

    /// Zeroes the entry below `row` in `column`.
    fn eliminate(&mut self, row: usize, column: usize) {
        self.rotate(row, self.at(row, column), self.at(row + 1, column));
        self.t[row + 1 + column * self.n] = Complex::ZERO;
    }

    fn triangularise(&mut self) {
        let n = self.n;
        for column in 0..n {
            (column + 1..n - 1)
                .rev()
                .for_each(|row| self.eliminate(row, column));
        }
        for last in (1..n).rev() {
            for round in 1..300 {
                let is_split =
                    |k: &usize| self.at(*k, k - 1).l1_norm() <= f64::EPSILON * self.scale;
                let first = (1..=last).rev().find(is_split).unwrap_or(0);
                if first > 0 {
                    self.t[first + (first - 1) * n] = Complex::ZERO;
                }
                if first == last {
                    break;
                }
                let shift = self.shift(last, round);
                self.rotate(
                    first,
                    self.at(first, first) - shift,
                    self.at(first + 1, first),
                );
                (first + 1..last).for_each(|row| self.eliminate(row, row - 1));
            }
        }
    }

    /// Wilkinson's shift, with a kick now and then to break a stalemate.
    fn shift(&self, last: usize, round: usize) -> Complex {
        let (corner, below) = (self.at(last, last), self.at(last, last - 1));
        if round.is_multiple_of(10) {
            return corner + Complex::new(0.6, 0.4) * below.norm();
        }
        let half = 0.5 * (self.at(last - 1, last - 1) - corner);
        let root = (half * half + below * self.at(last - 1, last)).sqrt();
        let (plus, minus) = (half + root, half - root);
        corner
            + if plus.norm_sqr() < minus.norm_sqr() {
                plus
            } else {
                minus
            }
    }

    fn sort(&mut self, leading: usize) {
        for place in 0..leading {
            let size = |k: usize| modulus(self.at(k, k));
            let best = (place..self.n).min_by(|&i, &j| size(j).total_cmp(&size(i)));
            for k in (place..best.unwrap_or(place)).rev() {
                self.rotate(k, self.at(k, k + 1), self.at(k + 1, k + 1) - self.at(k, k));
                self.t[k + 1 + k * self.n] = Complex::ZERO;
            }
        }
    }

    /// The eigenvalue at `place`, made real if it is so but for rounding.
    pub(super) fn value(&self, place: usize) -> Complex {
        let value = self.at(place, place);
        if value.im.abs() < 1e-11 * self.scale {
            value.re.into()
        } else {
            value
        }
    }

    /// The unit eigenvector at `place`, with its largest entry real.
    pub(super) fn vector(&self, place: usize) -> Vec<Complex> {
        let mut y = vec![Complex::ONE; place + 1];
        let least = (64.0 * f64::EPSILON * self.scale).max(1e-100);
        for i in (0..place).rev() {
            let sum: Complex = (i + 1..=place).map(|j| self.at(i, j) * y[j]).sum();
            let apart = self.at(place, place) - self.at(i, i);
            y[i] = sum
                / if apart.norm() < least {
                    least.into()
                } else {
                    apart
                };
            let size = y[i].norm().max(1.0);
            y[i..].iter_mut().for_each(|y| *y /= size);
        }
        let entry = |i: usize| {
            y.iter()
                .zip(self.z.chunks(self.n))
                .map(|(y, z)| y * z[i])
                .sum()
        };
        let x: Vec<Complex> = (0..self.n).map(entry).collect();
        let length = x.iter().map(Complex::norm_sqr).sum::<f64>().sqrt();
        let largest = x
            .iter()
            .max_by(|a, b| a.norm_sqr().total_cmp(&b.norm_sqr()));
        let turn = largest.map_or(Complex::ONE, |x| x.conj() / (x.norm() * length));
        x.iter().map(|x| x * turn).collect()
    }

    /// Real orthonormal columns that span the invariant space of `count` leading eigenvalues, or
    /// of up to two more so as not to split a conjugate pair.
    pub(super) fn real_span(&self, count: usize) -> Option<Vec<f64>> {
        let n = self.n;
        let imbalance = |count: usize| {
            let sum: f64 = (0..count).map(|k| self.at(k, k).im).sum();
            sum.abs().max(1e-10 * self.scale)
        };
        let count = (count..=count + 2).min_by(|&i, &j| imbalance(i).total_cmp(&imbalance(j)))?;
        let projector = |at: usize| {
            let columns = self.z.chunks(n).take(count);
            columns.map(|z| (z[at % n] * z[at / n].conj()).re).sum()
        };
        let (_, vectors) = symmetric_eigen(&(0..n * n).map(projector).collect::<Vec<f64>>(), n)?;
        Some(vectors[(n - count) * n..].to_vec())
    }
}
