//! Estimates of a chain's spectral gap from its draws.

mod input;
mod report;

pub use input::{Error, Series, Settings, Symmetry};
pub use report::{Direction, Estimate, Evidence, EvidenceKind, Loading};

/// Estimates the gap of the chains that drew `columns`.
pub fn estimate(_columns: &[Series], _settings: &Settings) -> Result<Estimate, Error> {
    Err(Error::Invalid(
        "gap estimates are not available yet".to_owned(),
    ))
}
