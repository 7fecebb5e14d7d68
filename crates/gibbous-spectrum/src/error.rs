//! Why a target or a scan is refused.

/// Why a target or a scan cannot be analysed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The parts of a target do not fit together, or an argument is out of range.
    #[error("{0}")]
    Invalid(String),
    /// The work or the memory would pass a limit, which the text states.
    #[error("too large for exact analysis: {0}")]
    TooLarge(String),
    /// The weights do not define a distribution.
    #[error("the target is improper: {0}")]
    Improper(String),
    /// The precision differs from its transpose.
    #[error("the precision is not symmetric: {0}")]
    NotSymmetric(String),
    /// The precision is singular or indefinite.
    #[error("the precision is not positive definite, so the target is improper: {0}")]
    NotPositiveDefinite(String),
    /// No step redraws the named coordinates.
    #[error("the scan never updates {0}")]
    Missed(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Fails with [`Error::Invalid`] unless `holds`.
pub(crate) fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::Invalid(cause()))
    }
}
