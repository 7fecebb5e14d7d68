use std::io;
use std::path::{Path, PathBuf};

/// The result of reading, writing or exporting a run.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run could not be read, written or exported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error("{path} already exists, and a run never overwrites anything: choose another path")]
    Exists { path: PathBuf },
    #[error("another process is writing {path}")]
    Busy { path: PathBuf },
    #[error("{path} is not a run: a run is a folder that holds a manifest.json")]
    NotARun { path: PathBuf },
    #[error(
        "{path} has run format {found}, but this gibbous reads format {known}: upgrade gibbous"
    )]
    LaterFormat {
        path: PathBuf,
        found: u64,
        known: u64,
    },
    #[error("{path} is damaged: {reason}")]
    Corrupt { path: PathBuf, reason: String },
    /// The writer was given something that the format cannot hold.
    #[error("cannot write {path}: {reason}")]
    Invalid { path: PathBuf, reason: String },
    #[error("cannot merge {first} and {second}: {reason}")]
    Mismatch {
        first: PathBuf,
        second: PathBuf,
        reason: String,
    },
    #[error("no run was given")]
    NoRuns,
    #[error("{path} has no column {column}")]
    NoColumn { path: PathBuf, column: String },
    #[error("cannot estimate the gap: {0}")]
    Gap(#[from] gibbous_gap::Error),
    #[error("will not export to {path}: {reason}")]
    Protected { path: PathBuf, reason: &'static str },
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read {
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write {
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn corrupt(path: &Path, reason: impl ToString) -> Self {
        Self::Corrupt {
            path: path.to_owned(),
            reason: reason.to_string(),
        }
    }

    pub(crate) fn invalid(path: &Path, reason: impl ToString) -> Self {
        Self::Invalid {
            path: path.to_owned(),
            reason: reason.to_string(),
        }
    }
}
