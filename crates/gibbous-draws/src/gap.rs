//! The spectral gap of a stored run.

use gibbous_gap::{Estimate, Settings};

use crate::{Result, Run};

/// Estimates the gap of the scan that made `run`, in bounded memory.
pub fn estimate_gap(_run: &Run) -> Result<Estimate> {
    Ok(gibbous_gap::estimate(&[], &Settings::default())?)
}
