//! Chooses how to draw tables, and draws them.

use std::ops::Range;

use gibbous_scan::{Chain, Purpose, chain_key};
use serde::Serialize;

use crate::direct::{Batch, Direct};
use crate::{Error, Law, Method, Moves, Table};

/// The pilot leaves autocorrelations under a half, so this many of its spacings leave under 0.4%.
const SPACINGS_PER_DRAW: u64 = 8;

/// How to draw tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SampleOptions {
    pub law: Law,
    pub method: Method,
    /// Moves of the chain between draws, and before the first. Setting it chooses the chain, unless
    /// `method` is direct. Without it, a pilot run warms the chain up and finds how many it needs.
    pub steps: Option<u64>,
    pub seed: u64,
}

/// How a result was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "method", rename_all = "lowercase")]
pub enum Route {
    Enumeration,
    /// Independent draws.
    Direct,
    /// Draws that are `steps` moves apart.
    Chain {
        steps: u64,
    },
}

/// Random tables with the margins and structural zeros of a given one.
#[derive(Clone, Debug)]
pub struct Sampler {
    pub(crate) moves: Moves,
    pub(crate) source: Source,
    seed: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Direct(Direct),
    Chain { start: Vec<f64>, steps: u64 },
}

impl Sampler {
    pub fn new(table: &Table, options: &SampleOptions) -> Result<Self, Error> {
        let mut options = *options;
        if options.method == Method::Auto && options.steps.is_some() {
            options.method = Method::Chain;
        }
        Self::with(Moves::new(table, options.law)?, &options, SPACINGS_PER_DRAW)
    }

    /// Unless `options` sets the steps, a chain's draws are `spacings` of the pilot's apart.
    pub(crate) fn with(
        moves: Moves,
        options: &SampleOptions,
        spacings: u64,
    ) -> Result<Self, Error> {
        let SampleOptions {
            method,
            steps,
            seed,
            ..
        } = *options;
        let direct = match method {
            Method::Chain => None,
            _ => Direct::new(&moves.fibre, moves.law, method, &moves.factorials),
        };
        let source = match direct {
            Some(direct) => Source::Direct(direct),
            None if method == Method::Direct => return Err(Error::NoDirectMethod(moves.law)),
            None => {
                let mut start = moves.fibre.observed.clone();
                let rng = &mut chain_key(seed, 0, Purpose::Tuning).stream();
                let steps = match steps {
                    Some(steps) => steps,
                    None => spacings * moves.pilot(&mut start, rng)?,
                };
                Source::Chain { start, steps }
            }
        };
        Ok(Self {
            moves,
            source,
            seed,
        })
    }

    pub fn route(&self) -> Route {
        match self.source {
            Source::Direct(_) => Route::Direct,
            Source::Chain { steps, .. } => Route::Chain { steps },
        }
    }

    /// Shows `each` the first `draws` tables, row by row, and stops at its first error.
    pub fn for_each<E>(
        &self,
        draws: u64,
        mut each: impl FnMut(&[f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut table = Vec::new();
        self.for_each_batch(0, 0..draws, |batch, filled| {
            (0..filled).try_for_each(|lane| {
                table.clear();
                table.extend(batch.table(lane));
                each(&table)
            })
        })
    }

    /// Shows `each` batches of the draws of one of several independent sequences, with the number
    /// of tables in each. A chain first passes over the draws before the range.
    pub(crate) fn for_each_batch<E>(
        &self,
        sequence: u32,
        draws: Range<u64>,
        mut each: impl FnMut(&Batch, usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut batch = Batch::new(self.moves.fibre.size());
        let lanes = batch.lanes();
        let mut sizes = (draws.clone().step_by(lanes))
            .map(|first| (draws.end - first).min(lanes as u64) as usize);
        match &self.source {
            Source::Direct(direct) => {
                let key = chain_key(self.seed, sequence, Purpose::Steps);
                let rng = &mut key.stream();
                sizes.try_for_each(|filled| {
                    direct.fill(&mut batch, rng);
                    each(&batch, filled)
                })
            }
            Source::Chain { start, steps } => {
                let step = self.moves.repeated(*steps);
                let mut chain = Chain::new(start.clone(), self.seed, sequence, 0);
                let advance = |chain: &mut Chain<_>, draws| {
                    chain
                        .advance(&step, draws, &mut ())
                        .expect("the state has the table's size");
                };
                advance(&mut chain, draws.start);
                sizes.try_for_each(|filled| {
                    for lane in 0..filled {
                        advance(&mut chain, 1);
                        batch.set_table(lane, &chain.state);
                    }
                    each(&batch, filled)
                })
            }
        }
    }
}
