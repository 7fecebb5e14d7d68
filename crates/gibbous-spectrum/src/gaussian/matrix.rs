//! Sparse symmetric matrices with a unit diagonal, and their Cholesky factors.

use std::sync::{Arc, Mutex, PoisonError};

use gibbous_sparse::{Factor, Pattern};

/// The most work for one factorisation, in about nanoseconds.
const FACTOR_BUDGET: f64 = 1e10;

/// The entries off the diagonal, row after row.
#[derive(Debug)]
pub(super) struct Matrix {
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Matrix {
    /// `lower` holds the entries below the diagonal, sorted by row and then column.
    pub(super) fn new(order: usize, lower: &[(usize, usize, f64)]) -> Self {
        let mut starts = vec![0; order + 1];
        for &(i, j, _) in lower {
            starts[i + 1] += 1;
            starts[j + 1] += 1;
        }
        (0..order).for_each(|i| starts[i + 1] += starts[i]);
        let mut next = starts.clone();
        let (mut columns, mut values) = (vec![0; 2 * lower.len()], vec![0.0; 2 * lower.len()]);
        for &(i, j, value) in lower {
            for (row, column) in [(i, j), (j, i)] {
                let at = next[row] as usize;
                (columns[at], values[at]) = (column as u32, value);
                next[row] += 1;
            }
        }
        Self {
            starts,
            columns,
            values,
        }
    }

    pub(super) fn order(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub(super) fn row(&self, i: usize) -> impl ExactSizeIterator<Item = (usize, f64)> {
        let at = self.starts[i] as usize..self.starts[i + 1] as usize;
        self.columns[at.clone()]
            .iter()
            .zip(&self.values[at])
            .map(|(&j, &value)| (j as usize, value))
    }

    /// Row `i` times `x`, without the diagonal.
    #[inline(always)]
    pub(super) fn pull(&self, i: usize, x: &[f64]) -> f64 {
        self.row(i).map(|(j, value)| value * x[j]).sum()
    }

    pub(super) fn multiply(&self, x: &[f64], out: &mut Vec<f64>) {
        out.clear();
        out.extend((0..self.order()).map(|i| x[i] + self.pull(i, x)));
    }

    /// The lower triangle of the submatrix on the ascending `members`, with its diagonal.
    pub(super) fn triangle(&self, members: &[usize]) -> Vec<(usize, usize, f64)> {
        let is_whole = members.len() == self.order();
        let mut entries = Vec::new();
        for (a, &i) in members.iter().enumerate() {
            let at = self.starts[i] as usize..self.starts[i + 1] as usize;
            if at.len() > 8 * members.len() {
                // A hub's row is searched rather than read.
                let find = |(b, &j): (usize, &usize)| {
                    let found = self.columns[at.clone()].binary_search(&(j as u32)).ok()?;
                    Some((a, b, self.values[at.start + found]))
                };
                entries.extend(members[..a].iter().enumerate().filter_map(find));
            } else {
                let place = |j| {
                    if is_whole {
                        Some(j)
                    } else {
                        members.binary_search(&j).ok()
                    }
                };
                let earlier = self.row(i).take_while(|&(j, _)| j < i);
                entries.extend(earlier.filter_map(|(j, value)| Some((a, place(j)?, value))));
            }
            entries.push((a, a, 1.0));
        }
        entries
    }
}

/// Why a matrix has no factor.
#[derive(Clone, Copy, Debug)]
pub(super) enum Failure {
    TooDense,
    Indefinite,
}

#[derive(Debug)]
pub(super) struct Cholesky {
    pattern: Arc<Pattern>,
    factor: Mutex<(Factor, Vec<f64>)>,
}

impl Cholesky {
    /// Factorises the matrix with this lower triangle.
    pub(super) fn new(order: usize, triangle: &[(usize, usize, f64)]) -> Result<Self, Failure> {
        let places: Vec<_> = triangle
            .iter()
            .map(|&(i, j, _)| (i as u32, j as u32))
            .collect();
        let pattern = Pattern::analyse(order, &places, FACTOR_BUDGET).ok_or(Failure::TooDense)?;
        let values: Vec<f64> = triangle.iter().map(|entry| entry.2).collect();
        Self::of_pattern(Arc::new(pattern), &values).ok_or(Failure::Indefinite)
    }

    /// The factor of other values in the same places, if they are positive definite.
    pub(super) fn with_values(&self, values: &[f64]) -> Option<Self> {
        Self::of_pattern(self.pattern.clone(), values)
    }

    fn of_pattern(pattern: Arc<Pattern>, values: &[f64]) -> Option<Self> {
        let mut factor = pattern.new_factor();
        pattern.factorize(values, &mut factor).then(|| Self {
            pattern,
            factor: Mutex::new((factor, Vec::new())),
        })
    }

    pub(super) fn solve(&self, x: &mut [f64]) {
        let (factor, half) = &mut *self.factor.lock().unwrap_or_else(PoisonError::into_inner);
        half.resize(x.len(), 0.0);
        self.pattern.solve_lower(factor, x, half);
        self.pattern.solve_upper(factor, half, x);
    }

    pub(super) fn solve_work(&self) -> f64 {
        2.0 * self.pattern.solve_cost()
    }

    pub(super) fn factor_work(&self) -> f64 {
        self.pattern.factor_cost()
    }
}
