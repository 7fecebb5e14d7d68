//! A run folder, and whether it outlives its handle.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use gibbous_draws::{Run, Summary};
use gibbous_scan::with_threads;
use tempfile::TempDir;

use crate::{Error, Result};

/// A run that has finished or been cancelled.
#[derive(Debug)]
pub struct Fit {
    folder: PathBuf,
    threads: usize,
    /// Removes the folder with the fit, if no output was named.
    temporary: Mutex<Option<TempDir>>,
}

impl Fit {
    /// In `folder`, or else in a temporary one.
    pub(crate) fn new(folder: Option<&Path>, threads: usize) -> Result<Self> {
        let (folder, temporary) = match folder {
            Some(folder) => (folder.to_owned(), None),
            None => {
                let temporary = TempDir::with_prefix("gibbous-").map_err(Error::Temporary)?;
                (temporary.path().to_owned(), Some(temporary))
            }
        };
        Ok(Self {
            folder,
            threads,
            temporary: Mutex::new(temporary),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Lets a temporary folder outlive the fit. Returns whether it was temporary until now.
    pub fn keep(&self) -> bool {
        let mut temporary = self
            .temporary
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        temporary.take().map(TempDir::keep).is_some()
    }

    pub fn run(&self) -> Result<Run> {
        Ok(Run::open(&self.folder)?)
    }

    pub fn summary(&self) -> Result<Summary> {
        let run = self.run()?;
        Ok(with_threads(self.threads, || Summary::of(&run))?)
    }

    /// The draws of one scalar, such as `beta[2]`, chain by chain.
    pub fn draws(&self, name: &str) -> Result<Vec<Vec<f64>>> {
        Ok(self.run()?.column(name)?)
    }
}
