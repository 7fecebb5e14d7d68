//! Operation counts, weighted to be about nanoseconds on a Zen 5.

use std::iter::Sum;
use std::ops::Add;

/// A multiply-add inside a dense kernel.
const DENSE: f64 = 0.025;
/// A multiply-add or a copy through an index.
const INDEXED: f64 = 0.45;
/// A number that passes through a vector loop.
const STREAMED: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub(crate) factor: f64,
    pub(crate) solve: f64,
}

impl Cost {
    /// What every method pays to load the matrix and scale by the pivots.
    pub(crate) fn common(n: usize, entries: usize) -> Self {
        Self {
            factor: 20.0 + 0.6 * n as f64 + 0.3 * entries as f64,
            solve: 20.0 + 0.6 * n as f64,
        }
    }

    /// A scheduled column with `count` sparse rows and `border` dense ones.
    pub(crate) fn column(count: usize, border: usize) -> Self {
        let (count, border) = (count as f64, border as f64);
        let sparse = 1.5 * count.min(1.0) + INDEXED * count * (0.5 * count + 1.5 + border);
        Self {
            factor: sparse + border * (2.0 * STREAMED + 0.6 * DENSE * border),
            solve: INDEXED * count + STREAMED * border,
        }
    }

    /// A dense matrix of order `n`.
    pub(crate) fn corner(n: usize) -> Self {
        let n = n as f64;
        Self {
            factor: n * (5.0 + n * (0.4 + DENSE * n / 6.0)),
            solve: n * (2.0 + 0.4 * STREAMED * n),
        }
    }

    /// A column of a supernodal factor with `count` rows below the diagonal.
    pub(crate) fn supernodal_column(count: usize) -> Self {
        let count = count as f64;
        Self {
            factor: 150.0 + count * (6.0 + 0.6 * DENSE * count),
            solve: 3.0 + INDEXED * count,
        }
    }
}

/// A bound on the entries below the diagonal of any factor that fits `budget`.
pub(crate) fn fill_limit(n: usize, budget: f64) -> usize {
    // The squared column counts are least when the columns are of equal length.
    let by_products = (2.0 * n as f64 * budget / DENSE).sqrt();
    by_products.min(budget / STREAMED) as usize
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            factor: self.factor + other.factor,
            solve: self.solve + other.solve,
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Self::add)
    }
}
