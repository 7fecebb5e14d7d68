//! An orthonormal basis of a Krylov space.

use super::Operator;
use super::vector::{add_combination, dots, noise, recombine, scale};

/// Vectors `V` and columns `H` with `G V[..k] = V H`, where `k` counts the columns.
pub(super) struct Basis {
    pub(super) vectors: Vec<Vec<f64>>,
    /// Entries past the end of a column are 0.
    pub(super) columns: Vec<Vec<f64>>,
    spare: Vec<Vec<f64>>,
    room: Vec<f64>,
}

impl Basis {
    /// The most vectors of this length to hold: 700 MB of them, within reason.
    pub(super) fn capacity(len: usize) -> usize {
        (700_000_000 / (8 * len)).clamp(10, 40).min(len)
    }

    pub(super) fn new(operator: &dyn Operator, mut start: Vec<f64>) -> Self {
        let length = operator.norm(&start);
        scale(&mut start, length.recip());
        Self {
            vectors: vec![start],
            columns: Vec::new(),
            spare: Vec::new(),
            room: Vec::new(),
        }
    }

    /// Adds a column. Where the space closes, a fresh direction continues it.
    pub(super) fn extend(&mut self, operator: &mut dyn Operator) {
        let (len, last) = (operator.len(), self.columns.len());
        let mut next = self.spare.pop().unwrap_or_else(|| vec![0.0; len]);
        operator.apply(&self.vectors[last], &mut next);
        let mut column = vec![0.0; last + 2];
        // The newest vectors take the most, so removing them first often saves a full pass.
        let before = self.remove(operator, last.saturating_sub(1), &mut next, &mut column);
        let mut length = self.orthogonalise(operator, before, &mut next, &mut column);
        let size = column.iter().map(|h| h.abs()).fold(length, f64::max);
        if last + 1 < len {
            if length > 16.0 * f64::EPSILON * size {
                column[last + 1] = length;
            } else {
                next = noise(len, last + 1);
                let before = operator.norm(&next);
                length = self.orthogonalise(operator, before, &mut next, &mut column.clone());
            }
            scale(&mut next, length.recip());
        }
        self.vectors.push(next);
        self.columns.push(column);
    }

    fn orthogonalise(
        &mut self,
        operator: &dyn Operator,
        mut length: f64,
        x: &mut [f64],
        column: &mut [f64],
    ) -> f64 {
        for _ in 0..4 {
            let before = std::mem::replace(&mut length, self.remove(operator, 0, x, column));
            if length >= 0.5 * before {
                break;
            }
        }
        length
    }

    /// Moves the parts of `x` along the vectors from `first` on to `column`. Returns what is left.
    fn remove(
        &mut self,
        operator: &dyn Operator,
        first: usize,
        x: &mut [f64],
        column: &mut [f64],
    ) -> f64 {
        let vectors = &self.vectors[first..];
        let parts = dots(vectors, operator.lower(x, &mut self.room));
        add_combination(x, -1.0, &parts, vectors);
        column[first..]
            .iter_mut()
            .zip(parts)
            .for_each(|(h, part)| *h += part);
        operator.norm(x)
    }

    /// The square part of `H`, column after column.
    pub(super) fn square(&self) -> Vec<f64> {
        let k = self.columns.len();
        let padded = self
            .columns
            .iter()
            .flat_map(|column| column.iter().copied().chain(std::iter::repeat(0.0)).take(k));
        padded.collect()
    }

    /// The entry of `H` that reaches outside the space.
    pub(super) fn leak(&self) -> f64 {
        let k = self.columns.len();
        self.columns[k - 1][k]
    }

    pub(super) fn combine(&self, factors: &[f64]) -> Vec<f64> {
        let mut x = vec![0.0; self.vectors[0].len()];
        add_combination(&mut x, 1.0, factors, &self.vectors);
        x
    }

    /// Shrinks to the span of `kept`: orthonormal columns that span an invariant space of `H`.
    pub(super) fn restart(&mut self, kept: &[f64]) {
        let (k, leak, square) = (self.columns.len(), self.leak(), self.square());
        let count = kept.len() / k;
        let mut images = vec![0.0; kept.len()];
        gibbous_math::linalg::multiply_into(&square, kept, k, k, count, &mut images);
        let columns = images.chunks(k).zip(kept.chunks(k)).map(|(image, y)| {
            let inside = kept.chunks(k).map(|z| super::vector::dot(z, image));
            inside.chain([leak * y[k - 1]]).collect()
        });
        self.columns = columns.collect();
        recombine(&mut self.vectors[..k], kept);
        self.spare.extend(self.vectors.drain(count..k));
    }
}
