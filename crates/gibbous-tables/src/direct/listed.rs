//! Draws from a list of all the tables.

use gibbous_math::Stream;

use super::Batch;
use crate::Law;
use crate::enumerate::Enumeration;
use crate::factorials::Factorials;
use crate::fibre::Fibre;

/// The most cells in all the tables of a list.
const MOST_CELLS: usize = 2_000_000;

#[derive(Clone, Debug)]
pub(crate) struct Listed {
    tables: Vec<f64>,
    cumulative: Vec<f64>,
}

impl Listed {
    /// Fails if the list would be long.
    pub(super) fn new(fibre: &Fibre, law: Law, factorials: &Factorials) -> Option<Self> {
        let (mut tables, mut weights) = (Vec::new(), Vec::new());
        let enumeration = Enumeration::new(fibre, MOST_CELLS as u64)?;
        let term = |cell: usize, count| match law {
            Law::Hypergeometric => [-factorials.ln_ratio(count, fibre.observed[cell])],
            _ => [0.0],
        };
        enumeration.run(term, |table, [ln_weight]| {
            tables.extend_from_slice(table);
            weights.push(ln_weight);
            tables.len() <= MOST_CELLS
        })?;
        let largest = weights.iter().copied().reduce(f64::max)?;
        let mut sum = 0.0;
        for weight in &mut weights {
            sum += (*weight - largest).exp();
            *weight = sum;
        }
        let cumulative = weights.iter().map(|weight| weight / sum).collect();
        Some(Self { tables, cumulative })
    }

    pub(super) fn fill(&self, batch: &mut Batch, rng: &mut Stream) {
        for lane in 0..batch.lanes() {
            let uniform = rng.uniform();
            let chosen = self.cumulative.partition_point(|&sum| sum < uniform);
            batch.set_table(lane, &self.tables[chosen * batch.size()..][..batch.size()]);
        }
    }
}
