//! The table and verdict of a whole run.

mod limits;
mod rows;
mod table;
mod verdict;

use gibbous_gap::Estimate;
use serde::Serialize;

pub use rows::Row;
pub(crate) use rows::{Motion, summarise};
pub use verdict::{Problem, ProblemKind, Verdict};

use crate::{Chain, Error, Result, Role, Run, Warning, gap};

/// Prints as a table, notes and the verdict; `{:#}` prints every row of a long table.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub model: String,
    /// Of the first run, if several were merged.
    pub seed: u64,
    /// How many chains were summarised: those that have draws.
    pub chains: usize,
    /// Draws used of each chain: as many as the shortest has.
    pub draws: usize,
    /// The monitored columns.
    pub rows: Vec<Row>,
    /// The columns that only count in the verdict.
    pub watched: Vec<Row>,
    pub notes: Vec<String>,
    pub warnings: Vec<ChainWarning>,
    pub verdict: Verdict,
}

/// A warning, and the number of the chain that gave it.
#[derive(Clone, Debug, Serialize)]
pub struct ChainWarning {
    pub chain: u32,
    #[serde(flatten)]
    pub warning: Warning,
}

impl Summary {
    /// Reads the run in groups of columns, and summarises them on rayon's threads.
    pub fn of(run: &Run) -> Result<Self> {
        let (chains, draws) = run.started_chains();
        let mut rows = summarise(run.columns(), &chains, draws)?;
        let warnings = warnings(run);
        let mut verdict = Verdict::new(run.chains(), chains.len(), draws, &rows, &warnings);
        if verdict.blames_mixing() {
            match gap::from_rows(run, &rows) {
                Ok(estimate) => verdict.explain(estimate, run.manifest().thin),
                Err(Error::Gap(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let mut roles = run.columns().iter().map(|column| column.role);
        let watched = rows
            .extract_if(.., |_| roles.next() == Some(Role::Watched))
            .collect();
        Ok(Self {
            model: run.manifest().model_name.clone(),
            seed: run.manifest().seed,
            chains: chains.len(),
            draws,
            rows,
            watched,
            notes: notes(run, draws),
            warnings,
            verdict,
        })
    }

    /// What [`estimate_gap`](crate::estimate_gap) gives for the run that this summarises, without
    /// reading it all again.
    pub fn gap(&self, run: &Run) -> Result<Estimate> {
        if let Some(estimate) = &self.verdict.gap {
            return Ok(estimate.clone());
        }
        gap::check_length(self.draws)?;
        let (mut monitored, mut watched) = (self.rows.iter(), self.watched.iter());
        let rows = run.columns().iter().filter_map(|column| match column.role {
            Role::Monitored => monitored.next(),
            Role::Watched => watched.next(),
        });
        gap::from_rows(run, &rows.cloned().collect::<Vec<_>>())
    }
}

fn warnings(run: &Run) -> Vec<ChainWarning> {
    let mut all = Vec::new();
    for chain in run.chains() {
        let raised = chain.warnings().iter().filter(|warning| warning.count > 0);
        all.extend(raised.map(|warning| ChainWarning {
            chain: chain.number(),
            warning: warning.clone(),
        }));
    }
    all
}

fn notes(run: &Run, draws: usize) -> Vec<String> {
    let mut notes = run.manifest().notes.clone();
    let longest = run.chains().iter().map(Chain::draws).max().unwrap_or(0);
    if longest > draws {
        notes.push(format!("Chains of up to {longest} draws were cut to the shortest, {draws}. Export writes them all."));
    }
    let empty = run
        .chains()
        .iter()
        .filter(|chain| chain.draws() == 0)
        .count();
    if empty > 0 && longest > 0 {
        notes.push(format!(
            "Left out {} with no draws.",
            counted(empty as u64, "chain")
        ));
    }
    notes
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
