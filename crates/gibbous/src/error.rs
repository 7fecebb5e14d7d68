//! The one error of the public API.

use std::path::{Path, PathBuf};

/// Why a model could not be read, sampled or stored. Its text is meant for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mistake in a model, its data, its initial values or its scan.
    #[error(transparent)]
    Model(#[from] gibbous_syntax::Error),
    #[error("error: {0}")]
    Run(#[from] gibbous_draws::Error),
    #[error("error: {0}")]
    Step(#[from] gibbous_scan::StepError),
    /// A target, graph or table that cannot be read or analysed.
    #[error("error: {0}")]
    Target(Box<dyn std::error::Error + Send + Sync>),
    /// Options that make no sense together.
    #[error("error: {0}")]
    Options(String),
    /// A run that this build cannot continue. It is left as it was.
    #[error("error: cannot resume {path}: {reason}")]
    Resume { path: PathBuf, reason: String },
    #[error("error: cannot make a temporary folder for the draws: {0}")]
    Temporary(std::io::Error),
}

impl Error {
    pub(crate) fn resume(path: &Path, reason: impl Into<String>) -> Self {
        Self::Resume {
            path: path.to_owned(),
            reason: reason.into(),
        }
    }

    pub(crate) fn target(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Target(cause.into())
    }
}

pub type Result<T> = std::result::Result<T, Error>;
