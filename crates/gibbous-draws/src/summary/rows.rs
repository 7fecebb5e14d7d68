//! Summarising every column within a fixed amount of memory.

use rayon::prelude::*;
use serde::Serialize;

use super::limits::Limits;
use crate::diagnostics::{NormalScores, Workspace};
use crate::{Chain, Column, Result, Statistics};

/// For the draws of a group of columns.
const GROUP_BYTES: usize = 64 << 20;
/// For the workspaces of all threads.
const WORKSPACE_BYTES: usize = 128 << 20;

/// The summary of one column.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub name: String,
    #[serde(flatten)]
    pub statistics: Statistics,
    /// How many draws are NaN or infinite.
    pub non_finite: usize,
    #[serde(skip)]
    pub(crate) motion: Motion,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Motion {
    Constant,
    /// No chain moves, and they disagree.
    Stuck,
    Varying,
}

impl Row {
    fn new(name: &str, chains: &[&[f64]], statistics: Statistics) -> Self {
        let motion = if chains
            .iter()
            .any(|chain| chain.iter().any(|&value| value != chain[0]))
        {
            Motion::Varying
        } else if chains.iter().any(|chain| chain[0] != chains[0][0]) {
            Motion::Stuck
        } else {
            Motion::Constant
        };
        let non_finite = chains
            .iter()
            .map(|chain| chain.iter().filter(|value| !value.is_finite()).count())
            .sum();
        Self {
            name: name.to_owned(),
            statistics,
            non_finite,
            motion,
        }
    }

    /// Whether every draw of every chain is the same.
    pub fn is_constant(&self) -> bool {
        self.motion == Motion::Constant
    }

    /// How many times over the nearer plain limit, on R-hat or ESS, it is in a run of `chains`.
    /// Infinite if it is stuck or not finite, and negative for a constant.
    pub fn badness(&self, chains: usize) -> f64 {
        match self.motion {
            _ if self.non_finite > 0 => f64::INFINITY,
            Motion::Stuck => f64::INFINITY,
            Motion::Constant => -1.0,
            Motion::Varying => Limits::plain(chains).excess(self).max(0.0),
        }
    }

    pub(crate) fn least_ess(&self) -> f64 {
        self.statistics.ess_bulk.min(self.statistics.ess_tail)
    }
}

/// One row per column, from the first `draws` draws of each chain.
pub(crate) fn summarise(columns: &[Column], chains: &[&Chain], draws: usize) -> Result<Vec<Row>> {
    let scores = NormalScores::new(chains.len(), draws);
    let width = (GROUP_BYTES / (8 * chains.len() * draws).max(1)).clamp(1, columns.len());
    let workers = (WORKSPACE_BYTES / Workspace::bytes(chains.len(), draws).max(1))
        .clamp(1, rayon::current_num_threads());
    let mut workspaces: Vec<Workspace> = (0..workers).map(|_| Workspace::default()).collect();
    let mut buffers = vec![Vec::new(); chains.len()];
    let mut rows = Vec::with_capacity(columns.len());
    for (group, start) in columns.chunks(width).zip((0..).step_by(width)) {
        let read = |(chain, buffer): (&&Chain, _)| {
            chain.read_columns(start..start + group.len(), draws, buffer)
        };
        chains.par_iter().zip(&mut buffers).try_for_each(read)?;

        let share = group.len().div_ceil(workers);
        let shares = group.par_chunks(share).zip(&mut workspaces).enumerate();
        rows.par_extend(shares.flat_map_iter(|(worker, (columns, workspace))| {
            let (buffers, scores) = (&buffers, &scores);
            columns
                .iter()
                .zip(worker * share..)
                .map(move |(column, place)| {
                    let values: Vec<&[f64]> = buffers
                        .iter()
                        .map(|buffer| &buffer[place * draws..][..draws])
                        .collect();
                    Row::new(&column.name, &values, workspace.statistics(&values, scores))
                })
        }));
    }
    Ok(rows)
}
