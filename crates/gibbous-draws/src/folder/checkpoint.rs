//! The file from which a chain continues.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use crate::replace::Replacement;
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"GBCHECKP";

/// A chain's state at a moment when its draws file ended with a whole chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// The draws made until then.
    pub draws: u64,
    /// Whatever the sampler needs to go on.
    pub state: Vec<u8>,
}

/// XXH64 with seed 0, which is the same on every platform and in every version.
pub fn checksum(bytes: &[u8]) -> u64 {
    twox_hash::XxHash64::oneshot(0, bytes)
}

impl Checkpoint {
    fn header(&self) -> [[u8; 8]; 3] {
        let sum = checksum(&self.state) ^ self.draws;
        [*MAGIC, self.draws.to_le_bytes(), sum.to_le_bytes()]
    }

    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        let bytes = match fs::read(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Error::reading(path))?,
        };
        let parse = || {
            let (header, state) = bytes.split_first_chunk::<24>()?;
            let checkpoint = Self {
                draws: u64::from_le_bytes(*header[8..].first_chunk()?),
                state: state.to_vec(),
            };
            (checkpoint.header().as_flattened() == header).then_some(checkpoint)
        };
        let checkpoint = parse().ok_or_else(|| unusable(path, "its checksum is wrong"))?;
        Ok(Some(checkpoint))
    }

    /// The file, still under its temporary name.
    pub(super) fn stage(&self, path: &Path) -> Result<Replacement> {
        let mut file = Replacement::under_lock(path)?;
        file.write(self.header().as_flattened())?;
        file.write(&self.state)?;
        Ok(file)
    }
}

pub(super) fn unusable(path: &Path, reason: &str) -> Error {
    Error::corrupt(
        path,
        format!("{reason}; delete it, and `resume` will run this chain again from its start"),
    )
}
