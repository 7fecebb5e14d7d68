//! How a table compares with the observed one.

use crate::direct::Batch;
use crate::factorials::Factorials;
use crate::fibre::Fibre;

/// Statistics that agree to this relative precision are tied.
const TIE: f64 = 1e-9;

pub(super) struct Statistics<'a> {
    fibre: &'a Fibre,
    factorials: &'a Factorials,
    expected: &'a [f64],
    inverse: Vec<f64>,
    /// Pearson's statistic of the observed table.
    pub(super) observed: f64,
    pearson_tie: f64,
    weight_tie: f64,
}

impl<'a> Statistics<'a> {
    pub(super) fn new(fibre: &'a Fibre, factorials: &'a Factorials, expected: &'a [f64]) -> Self {
        let ln_factorials: f64 = fibre
            .observed
            .iter()
            .map(|&x| factorials.ln_ratio(x, 0.0))
            .sum();
        let mut statistics = Self {
            fibre,
            factorials,
            expected,
            inverse: expected.iter().map(|mean| mean.recip()).collect(),
            observed: 0.0,
            pearson_tie: 0.0,
            // Large log factorials carry rounding errors above the tolerance.
            weight_tie: TIE + 1e-15 * ln_factorials.min(1e8),
        };
        let terms = fibre
            .live_cells()
            .map(|cell| statistics.pearson_term(cell, fibre.observed[cell]));
        statistics.observed = terms.sum::<f64>() + 0.0;
        statistics.pearson_tie = TIE * statistics.observed + 1e-24;
        statistics
    }

    #[inline(always)]
    pub(super) fn pearson_term(&self, cell: usize, count: f64) -> f64 {
        let deviation = count - self.expected[cell];
        deviation * deviation * self.inverse[cell]
    }

    /// These sum to the log of a table's hypergeometric probability over the observed table's.
    #[inline(always)]
    pub(super) fn weight_term(&self, cell: usize, count: f64) -> f64 {
        -self.factorials.ln_ratio(count, self.fibre.observed[cell])
    }

    pub(super) fn is_as_far(&self, pearson: f64) -> bool {
        pearson >= self.observed - self.pearson_tie
    }

    pub(super) fn is_as_near(&self, pearson: f64) -> bool {
        pearson <= self.observed + self.pearson_tie
    }

    pub(super) fn is_as_rare(&self, ln_weight: f64) -> bool {
        ln_weight <= self.weight_tie
    }

    /// The sum of `term` over the live cells of each table.
    #[inline(always)]
    pub(super) fn sum(
        &self,
        batch: &Batch,
        sums: &mut Vec<f64>,
        term: impl Fn(&Self, usize, f64) -> f64,
    ) {
        sums.clear();
        sums.resize(batch.lanes(), 0.0);
        for cell in self.fibre.live_cells() {
            for (sum, &count) in sums.iter_mut().zip(batch.cell(cell)) {
                *sum += term(self, cell, count);
            }
        }
    }
}
