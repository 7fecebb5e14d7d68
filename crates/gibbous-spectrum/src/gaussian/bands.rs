//! A mixture of single sites as one symmetric matrix, `W^½ H W^½`, where `W` holds the weights.

use std::ops::Range;

use gibbous_simd::{Isa, Task, dispatch};

use super::Matrix;
use crate::solve::Operator;

/// Rows are finished this many at a time, so that their sums stay in cache.
const MAX_RUN: usize = 512;

/// Neighbouring rows whose entries lie on the same diagonals, as they do in a chain or a lattice,
/// are stored a diagonal at a time. A product then needs no indices.
pub(super) struct Bands {
    len: usize,
    /// Each run's rows, and its number of diagonals.
    runs: Vec<(Range<usize>, usize)>,
    /// For each diagonal of each run, the column of its first entry.
    firsts: Vec<u32>,
    values: Vec<f64>,
}

impl Bands {
    /// `roots` are those of the weights.
    pub(super) fn new(matrix: &Matrix, roots: &[f64]) -> Self {
        let len = matrix.order();
        let entries = |i: usize| matrix.row(i).chain([(i, 1.0)]);
        let offsets = |i: usize| matrix.row(i).map(move |(j, _)| j.wrapping_sub(i));
        let (mut runs, mut firsts, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let mut first = 0;
        while first < len {
            let alike = (first..len)
                .take(MAX_RUN)
                .take_while(|&i| offsets(i).eq(offsets(first)));
            let (count, diagonals, base) = (alike.count(), entries(first).count(), values.len());
            firsts.extend(entries(first).map(|(j, _)| j as u32));
            values.resize(base + count * diagonals, 0.0);
            for (row, i) in (first..first + count).enumerate() {
                for (diagonal, (j, value)) in entries(i).enumerate() {
                    values[base + diagonal * count + row] = roots[i] * roots[j] * value;
                }
            }
            runs.push((first..first + count, diagonals));
            first += count;
        }
        Self {
            len,
            runs,
            firsts,
            values,
        }
    }
}

struct Product<'a>(&'a Bands, &'a [f64], &'a mut [f64]);

impl Task for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, _: I) {
        let Self(bands, x, all) = self;
        let (mut firsts, mut values) = (&bands.firsts[..], &bands.values[..]);
        for (rows, diagonals) in &bands.runs {
            let (own_firsts, own_values);
            (own_firsts, firsts) = firsts.split_at(*diagonals);
            (own_values, values) = values.split_at(diagonals * rows.len());
            let out = &mut all[rows.clone()];
            if let [out] = out {
                let terms = own_firsts.iter().zip(own_values);
                *out = terms.map(|(&j, value)| value * x[j as usize]).sum();
                continue;
            }
            out.fill(0.0);
            for (&first, band) in own_firsts.iter().zip(own_values.chunks_exact(rows.len())) {
                for ((out, value), x) in out.iter_mut().zip(band).zip(&x[first as usize..]) {
                    *out += value * x;
                }
            }
        }
    }
}

impl Operator for Bands {
    fn len(&self) -> usize {
        self.len
    }

    fn apply(&mut self, x: &[f64], out: &mut [f64]) {
        dispatch(Product(self, x, out));
    }

    fn lower<'a>(&self, x: &'a [f64], _: &'a mut Vec<f64>) -> &'a [f64] {
        x
    }

    fn work(&self) -> f64 {
        self.values.len() as f64
    }
}
