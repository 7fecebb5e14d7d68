//! Operations on long vectors. Sums go by fixed chunks, so threads never change them.

use std::ops::Range;

use gibbous_math::Key;
use rayon::prelude::*;

const CHUNK: usize = 4096;
/// Shorter vectors are not worth sharing among threads.
const SHARED: usize = 1 << 18;

/// Calls `job` on each chunk of `x`, with the chunk's place.
fn update(x: &mut [f64], job: impl Fn(Range<usize>, &mut [f64]) + Sync) {
    let visit = |(i, chunk): (usize, &mut [f64])| job(i * CHUNK..i * CHUNK + chunk.len(), chunk);
    if x.len() < SHARED {
        x.chunks_mut(CHUNK).enumerate().for_each(visit);
    } else {
        x.par_chunks_mut(CHUNK).enumerate().for_each(visit);
    }
}

/// The results of `job` on each chunk of `0..len`, in order.
fn gather<T: Send>(len: usize, job: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    let visit = |i: usize| job(i * CHUNK..len.min((i + 1) * CHUNK));
    let chunks = 0..len.div_ceil(CHUNK);
    if len < SHARED {
        chunks.map(visit).collect()
    } else {
        chunks.into_par_iter().map(visit).collect()
    }
}

fn short_dot(x: &[f64], y: &[f64]) -> f64 {
    let ((xs, x_rest), (ys, y_rest)) = (x.as_chunks::<8>(), y.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (x, y) in xs.iter().zip(ys) {
        for lane in 0..8 {
            sums[lane] += x[lane] * y[lane];
        }
    }
    let rest = x_rest.iter().zip(y_rest).map(|(x, y)| x * y);
    sums.into_iter().chain(rest).sum()
}

fn short_add(x: &mut [f64], factor: f64, y: &[f64]) {
    x.iter_mut().zip(y).for_each(|(x, y)| *x += factor * y);
}

pub(crate) fn dot(x: &[f64], y: &[f64]) -> f64 {
    if x.len() <= CHUNK {
        return short_dot(x, y);
    }
    let parts = gather(x.len(), |at| short_dot(&x[at.clone()], &y[at]));
    parts.into_iter().sum()
}

pub(crate) fn scale(x: &mut [f64], factor: f64) {
    update(x, |_, x| x.iter_mut().for_each(|x| *x *= factor));
}

/// Replaces each `x` by `f(x, y)`.
pub(crate) fn merge(x: &mut [f64], y: &[f64], f: impl Fn(f64, f64) -> f64 + Sync) {
    update(x, |at, x| {
        x.iter_mut().zip(&y[at]).for_each(|(x, &y)| *x = f(*x, y))
    });
}

pub(crate) fn add_multiple(x: &mut [f64], factor: f64, y: &[f64]) {
    merge(x, y, |x, y| x + factor * y);
}

/// The dot product of `x` with each of `vectors`, reading `x` once.
pub(crate) fn dots(vectors: &[Vec<f64>], x: &[f64]) -> Vec<f64> {
    let parts = gather(x.len(), |at| -> Vec<f64> {
        let with = |v: &Vec<f64>| short_dot(&v[at.clone()], &x[at.clone()]);
        vectors.iter().map(with).collect()
    });
    let mut sums = vec![0.0; vectors.len()];
    parts
        .iter()
        .for_each(|part| short_add(&mut sums, 1.0, part));
    sums
}

/// Adds `sign` times a combination of `vectors` to `x`.
pub(crate) fn add_combination(x: &mut [f64], sign: f64, factors: &[f64], vectors: &[Vec<f64>]) {
    update(x, |at, x| {
        for (factor, v) in factors.iter().zip(vectors) {
            short_add(x, sign * factor, &v[at.clone()]);
        }
    });
}

/// Overwrites the first of `vectors` with combinations of them all, one for each column.
pub(crate) fn recombine(vectors: &mut [Vec<f64>], columns: &[f64]) {
    const ROWS: usize = 512;
    let (count, len) = (vectors.len(), vectors[0].len());
    let mut mixed = vec![0.0; ROWS * columns.len() / count];
    let mut rows = vec![0.0; ROWS * count];
    for first in (0..len).step_by(ROWS) {
        let at = first..len.min(first + ROWS);
        for (copy, v) in rows.chunks_mut(at.len()).zip(&*vectors) {
            copy.copy_from_slice(&v[at.clone()]);
        }
        let kept = columns.len() / count;
        gibbous_math::linalg::multiply_into(&rows, columns, at.len(), count, kept, &mut mixed);
        for (v, new) in vectors[..kept].iter_mut().zip(mixed.chunks(at.len())) {
            v[at.clone()].copy_from_slice(new);
        }
    }
}

/// Reproducible noise of unit variance. Each `salt` gives another vector.
pub(crate) fn noise(len: usize, salt: usize) -> Vec<f64> {
    let mut stream = Key::new(salt as u64).stream();
    (0..len).map(|_| stream.normal()).collect()
}

pub(crate) fn largest_magnitude(x: &[f64]) -> f64 {
    x.iter().fold(0.0, |largest, x| x.abs().max(largest))
}

/// The positions of `x`, from the largest magnitude down.
pub(crate) fn by_magnitude(x: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..x.len()).collect();
    // Rounding must not decide between entries that are equal by symmetry.
    order.sort_by_cached_key(|&i| std::cmp::Reverse((x[i].abs() as f32).to_bits()));
    order
}

pub(crate) fn unit(len: usize, position: usize) -> Vec<f64> {
    let mut x = vec![0.0; len];
    x[position] = 1.0;
    x
}

/// Transposes a square matrix of order `n`.
pub(crate) fn transpose(matrix: &mut [f64], n: usize) {
    for j in 0..n {
        for i in 0..j {
            matrix.swap(i + j * n, j + i * n);
        }
    }
}
