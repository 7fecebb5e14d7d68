//! The record that a chain leaves when it ends or is stopped.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::replace::Replacement;
use crate::{Error, Result};

/// Something that went wrong in a chain, and how often.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    /// A phrase such as "divergent trajectories".
    pub message: String,
    pub count: u64,
    /// Whether the verdict must condemn the run.
    pub spoils_trust: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Ending {
    pub(super) draws: u64,
    pub(super) warnings: Vec<Warning>,
}

impl Ending {
    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        match fs::read(path) {
            // A power cut can keep a file's name and lose its contents.
            Ok(text) if text.is_empty() => Ok(None),
            Ok(text) => serde_json::from_slice(&text)
                .map(Some)
                .map_err(|cause| Error::corrupt(path, cause)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::reading(path)(cause)),
        }
    }

    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let text = serde_json::to_vec_pretty(self).map_err(|cause| Error::invalid(path, cause))?;
        let mut file = Replacement::under_lock(path)?;
        file.write(&text)?;
        file.write(b"\n")?;
        file.commit().map(drop)
    }
}
