//! Streaming draws to a new run folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::chunk::{self, Word};
use super::ending::Ending;
use super::{Manifest, Warning, draws_path, ending_path};
use crate::{Error, Result};

/// How long draws may wait in memory, if more keep coming.
const WRITE_INTERVAL: Duration = Duration::from_secs(2);
/// While readings of the clock are closer than this, they are taken half as often.
const FAST: Duration = Duration::from_millis(10);
/// Bounds the delay when a fast chain suddenly turns slow.
const MAX_DRAWS_PER_READING: usize = 128;

/// A new run folder, which hands out one writer per chain.
#[derive(Debug)]
pub struct RunWriter {
    folder: PathBuf,
    chains: Vec<u32>,
    width: usize,
}

impl RunWriter {
    /// Makes the folder and its manifest. Fails if `path` exists, unless it is an empty folder.
    pub fn create(path: impl AsRef<Path>, manifest: &Manifest) -> Result<Self> {
        let folder = path.as_ref();
        manifest
            .validate()
            .map_err(|reason| Error::invalid(folder, reason))?;
        if folder.as_os_str().is_empty() {
            return Err(Error::invalid(Path::new("\"\""), "the path is empty"));
        }
        let is_empty_folder =
            || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
        if folder.symlink_metadata().is_ok() && !is_empty_folder() {
            return Err(Error::Exists {
                path: folder.to_owned(),
            });
        }
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        manifest.create(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            chains: manifest.chains.clone(),
            width: manifest.columns.len(),
        })
    }

    /// Starts the chain at `index` (from 0) of the manifest's `chains`. Each can be started once.
    pub fn chain(&self, index: usize) -> Result<ChainWriter> {
        let Some(&number) = self.chains.get(index) else {
            return Err(Error::invalid(
                &self.folder,
                format!("the run has no chain at index {index}"),
            ));
        };
        let path = draws_path(&self.folder, number);
        let file = File::create_new(&path).map_err(Error::writing(&path))?;
        let now = Instant::now();
        Ok(ChainWriter {
            file: Some(file),
            path,
            ending_path: ending_path(&self.folder, number),
            width: self.width,
            pending: Vec::new(),
            chunk_values: chunk::capacity(self.width) * self.width,
            scratch: Vec::new(),
            written: 0,
            until_check: 1,
            draws_per_reading: 1,
            last_reading: now,
            last_write: now,
        })
    }
}

/// Appends one chain's draws. If dropped, it writes what it holds and leaves the chain unfinished.
#[derive(Debug)]
pub struct ChainWriter {
    /// `None` after a failed write, because nothing may follow a torn chunk.
    file: Option<File>,
    path: PathBuf,
    ending_path: PathBuf,
    width: usize,
    /// Draws not yet written, row-major.
    pending: Vec<f64>,
    chunk_values: usize,
    scratch: Vec<Word>,
    written: u64,
    until_check: usize,
    draws_per_reading: usize,
    last_reading: Instant,
    last_write: Instant,
}

impl ChainWriter {
    /// Adds a draw: one value for each of the manifest's columns.
    #[inline]
    pub fn push(&mut self, draw: &[f64]) -> Result<()> {
        if draw.len() != self.width {
            return Err(self.wrong_width(draw.len()));
        }
        self.pending.extend_from_slice(draw);
        self.until_check -= 1;
        if self.until_check == 0 {
            self.write_if_due()
        } else {
            Ok(())
        }
    }

    /// Hands every draw pushed so far to the operating system.
    pub fn flush(&mut self) -> Result<()> {
        // The next push then reports a failed file at once.
        self.until_check = 1;
        let Some(mut file) = self.file.take() else {
            self.pending.clear();
            return Err(Error::invalid(&self.path, "an earlier write failed"));
        };
        if !self.pending.is_empty() {
            chunk::write(
                &mut file,
                &self.pending,
                self.width,
                self.written,
                &mut self.scratch,
            )
            .map_err(Error::writing(&self.path))?;
            self.written += (self.pending.len() / self.width) as u64;
            self.pending.clear();
            self.last_write = Instant::now();
        }
        self.file = Some(file);
        Ok(())
    }

    /// Ends the chain. It counts as unfinished if it has fewer draws than the manifest asks for.
    pub fn finish(mut self, warnings: Vec<Warning>) -> Result<()> {
        self.flush()?;
        Ending {
            draws: self.written,
            warnings,
        }
        .write(&self.ending_path)
    }

    #[cold]
    fn write_if_due(&mut self) -> Result<()> {
        let now = Instant::now();
        self.draws_per_reading = if now - self.last_reading < FAST {
            (2 * self.draws_per_reading).min(MAX_DRAWS_PER_READING)
        } else {
            1
        };
        self.last_reading = now;
        if self.pending.len() >= self.chunk_values
            || now - self.last_write >= WRITE_INTERVAL
            || self.file.is_none()
        {
            self.flush()?;
        }
        let room = self.chunk_values - self.pending.len();
        self.pending.reserve_exact(room);
        self.until_check = self.draws_per_reading.min(room / self.width);
        Ok(())
    }

    #[cold]
    fn wrong_width(&self, found: usize) -> Error {
        Error::invalid(
            &self.path,
            format!(
                "a draw has {found} values, but the run has {} columns",
                self.width
            ),
        )
    }
}

impl Drop for ChainWriter {
    fn drop(&mut self) {
        // Nobody is left to tell; readers will see an unfinished chain.
        let _ = self.flush();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Column, Run};

    fn start(folder: &Path) -> ChainWriter {
        let manifest = Manifest {
            chains: vec![1],
            thin: 1,
            columns: vec![Column::monitored("a")],
            ..Manifest::default()
        };
        RunWriter::create(folder, &manifest)
            .unwrap()
            .chain(0)
            .unwrap()
    }

    #[test]
    fn a_slow_chain_reaches_the_disk_before_its_chunk_is_full() {
        let folder = tempfile::tempdir().unwrap();
        let mut chain = start(folder.path());
        chain.last_write -= WRITE_INTERVAL;
        chain.last_reading -= WRITE_INTERVAL;
        chain.push(&[1.0]).unwrap();
        assert_eq!(
            Run::open(folder.path()).unwrap().column("a").unwrap(),
            [[1.0]]
        );
        assert_eq!(chain.until_check, 1);
    }

    #[test]
    fn nothing_is_written_after_a_failed_write() {
        let folder = tempfile::tempdir().unwrap();
        let mut chain = start(folder.path());
        chain.push(&[1.0]).unwrap();
        chain.flush().unwrap();
        chain.file = Some(File::open(&chain.path).unwrap());
        chain.push(&[2.0]).unwrap();
        assert!(matches!(chain.flush(), Err(Error::Write { .. })));
        assert!(chain.push(&[3.0]).is_err());
        assert!(chain.finish(Vec::new()).is_err());
        let run = Run::open(folder.path()).unwrap();
        assert_eq!(run.column("a").unwrap(), [[1.0]]);
        assert!(!run.chains()[0].is_finished());
    }
}
