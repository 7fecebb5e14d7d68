//! The run folder, diagnostics and export. Nothing here knows of models.
//!
//! A [`RunWriter`] streams draws to a folder and a [`Run`] reads them back, for a [`Summary`],
//! [`estimate_gap`], [`export_csv`], [`export_parquet`] or [`export_coda`].
//! `docs/runs.md` gives the formats, `docs/summary.md` the methods.

mod diagnostics;
mod error;
mod export;
mod folder;
mod gap;
mod replace;
mod summary;

pub use diagnostics::{Statistics, ess_bulk, ess_mean, ess_tail, mcse_mean, r_hat};
pub use error::{Error, Result};
pub use export::{CsvWriter, export_coda, export_csv, export_parquet};
pub use folder::{
    Chain, ChainWriter, Checkpoint, Column, Goal, Input, Manifest, Recipe, Role, Run, RunWriter,
    Updates, Warning, checksum,
};
pub use gap::estimate_gap;
pub use replace::replace_file;
pub use summary::{ChainWarning, Problem, ProblemKind, Row, Summary, Verdict};
