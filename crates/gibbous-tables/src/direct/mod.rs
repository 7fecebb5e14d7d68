//! Independent draws, made a batch at a time.

mod inversion;
mod listed;
mod ratio;
mod rejection;
mod sequential;
mod shuffle;

use std::sync::Arc;

use gibbous_math::Stream;
use gibbous_simd::WIDTH;

use crate::factorials::Factorials;
use crate::fibre::Fibre;
use crate::{Law, Method};
use listed::Listed;
use rejection::Rejection;
use sequential::Sequential;
use shuffle::Shuffle;

const MAX_LANES: usize = 4 * WIDTH;

/// Several tables, stored cell by cell so that they can be worked on together.
pub(crate) struct Batch {
    lanes: usize,
    values: Vec<f64>,
}

impl Batch {
    pub(crate) fn new(size: usize) -> Self {
        let lanes = if size <= 4096 { MAX_LANES } else { WIDTH };
        Self {
            lanes,
            values: vec![0.0; size * lanes],
        }
    }

    /// The number of tables.
    pub(crate) fn lanes(&self) -> usize {
        self.lanes
    }

    fn size(&self) -> usize {
        self.values.len() / self.lanes
    }

    /// One cell's value in each table.
    #[inline(always)]
    pub(crate) fn cell(&self, cell: usize) -> &[f64] {
        &self.values[cell * self.lanes..][..self.lanes]
    }

    #[inline(always)]
    fn cell_mut(&mut self, cell: usize) -> &mut [f64] {
        &mut self.values[cell * self.lanes..][..self.lanes]
    }

    #[inline(always)]
    fn set(&mut self, cell: usize, lane: usize, value: f64) {
        self.values[cell * self.lanes + lane] = value;
    }

    pub(crate) fn set_table(&mut self, lane: usize, table: &[f64]) {
        for (cell, &value) in table.iter().enumerate() {
            self.set(cell, lane, value);
        }
    }

    pub(crate) fn table(&self, lane: usize) -> impl Iterator<Item = f64> {
        self.values[lane..].iter().step_by(self.lanes).copied()
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Direct {
    /// No other table has these margins.
    Only(Vec<f64>),
    Shuffle(Shuffle),
    Sequential(Sequential),
    Rejection(Rejection),
    Listed(Listed),
}

impl Direct {
    /// The fastest exact way, if there is one. Unless `method` insists, rejection must be about as
    /// fast as the chain.
    pub(crate) fn new(
        fibre: &Fibre,
        law: Law,
        method: Method,
        factorials: &Arc<Factorials>,
    ) -> Option<Self> {
        if fibre.freedom == 0 {
            return Some(Self::Only(fibre.observed.clone()));
        }
        let listed = || Listed::new(fibre, law, factorials).map(Self::Listed);
        let rejection = |attempts| Rejection::new(fibre, law, attempts).map(Self::Rejection);
        let most_attempts = if method == Method::Direct {
            50_000
        } else {
            100
        };
        match law {
            Law::Hypergeometric => (Shuffle::new(fibre).map(Self::Shuffle))
                .or_else(|| Sequential::new(fibre, factorials).map(Self::Sequential))
                .or_else(listed),
            Law::Uniform => (rejection(10).or_else(listed)).or_else(|| rejection(most_attempts)),
            Law::Continuous => rejection(most_attempts),
        }
    }

    pub(crate) fn fill(&self, batch: &mut Batch, rng: &mut Stream) {
        match self {
            Self::Only(table) => (0..batch.lanes).for_each(|lane| batch.set_table(lane, table)),
            Self::Shuffle(sampler) => sampler.fill(batch, rng),
            Self::Sequential(sampler) => sampler.fill(batch, rng),
            Self::Rejection(sampler) => sampler.fill(batch, rng),
            Self::Listed(sampler) => sampler.fill(batch, rng),
        }
    }

    /// The mean number of tables proposed for each draw.
    pub(crate) fn attempts(&self) -> f64 {
        match self {
            Self::Rejection(sampler) => sampler.attempts,
            _ => 1.0,
        }
    }
}
