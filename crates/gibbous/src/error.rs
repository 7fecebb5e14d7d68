//! The one error of the public API.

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
    /// Options that make no sense together.
    #[error("error: {0}")]
    Options(String),
    #[error("error: cannot make a temporary folder for the draws: {0}")]
    Temporary(std::io::Error),
}

pub type Result<T> = std::result::Result<T, Error>;
