//! Streaming one chain's draws and checkpoints to its run folder.

use std::fs::File;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::chunk::{self, Word};
use super::ending::Ending;
use super::lock::Lock;
use super::{ChainPaths, Checkpoint, Warning};
use crate::{Error, Result};

/// Waiting for the disk is slow, and only a crash of the whole machine calls for it.
const SYNC_INTERVAL: Duration = Duration::from_secs(300);
/// How long draws may wait in memory, if more keep coming.
const WRITE_INTERVAL: Duration = Duration::from_secs(2);
/// While readings of the clock are closer than this, they are taken half as often.
const FAST: Duration = Duration::from_millis(10);
/// Bounds the delay when a fast chain suddenly turns slow.
const MAX_DRAWS_PER_READING: usize = 128;

/// Appends one chain's draws. If dropped, it writes what it holds and leaves the chain unfinished.
#[derive(Debug)]
pub struct ChainWriter {
    /// `None` after a failed write, because nothing may follow a torn chunk.
    file: Option<File>,
    paths: ChainPaths,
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
    last_sync: Instant,
    _lock: Arc<Lock>,
}

impl ChainWriter {
    /// `file` stands at the end of its `written` draws.
    pub(super) fn new(
        paths: ChainPaths,
        file: File,
        width: usize,
        written: u64,
        lock: Arc<Lock>,
    ) -> Self {
        let now = Instant::now();
        Self {
            file: Some(file),
            paths,
            width,
            pending: Vec::new(),
            chunk_values: chunk::capacity(width) * width,
            scratch: Vec::new(),
            written,
            until_check: 1,
            draws_per_reading: 1,
            last_reading: now,
            last_write: now,
            last_sync: now,
            _lock: lock,
        }
    }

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
            return Err(Error::invalid(&self.paths.draws, "an earlier write failed"));
        };
        if !self.pending.is_empty() {
            chunk::write(
                &mut file,
                &self.pending,
                self.width,
                self.written,
                &mut self.scratch,
            )
            .map_err(Error::writing(&self.paths.draws))?;
            self.written += (self.pending.len() / self.width) as u64;
            self.pending.clear();
            self.last_write = Instant::now();
        }
        self.file = Some(file);
        Ok(())
    }

    /// How many draws the operating system has been handed.
    pub fn written(&self) -> u64 {
        self.written
    }

    /// Replaces the chain's checkpoint, whose `draws` is what `written` gave after a `flush`.
    pub fn save(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        checkpoint.stage(&self.paths.checkpoint)?.commit()?;
        if self.last_sync.elapsed() >= SYNC_INTERVAL
            && let Some(draws) = &self.file
        {
            draws
                .sync_data()
                .map_err(Error::writing(&self.paths.draws))?;
            let mut copy = checkpoint.stage(&self.paths.synced)?;
            copy.sync()?;
            copy.commit()?;
            self.last_sync = Instant::now();
        }
        Ok(())
    }

    /// Ends the chain. It counts as unfinished if it has fewer draws than the manifest asks for.
    pub fn finish(mut self, warnings: Vec<Warning>) -> Result<()> {
        self.flush()?;
        Ending {
            draws: self.written,
            warnings,
        }
        .write(&self.paths.ending)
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
            &self.paths.draws,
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
    use std::path::Path;

    use super::*;
    use crate::{Column, Manifest, Run, RunWriter};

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
    fn a_synced_checkpoint_stands_in_for_one_whose_draws_were_lost() {
        let folder = tempfile::tempdir().unwrap();
        let mut chain = start(folder.path());
        chain.last_sync -= SYNC_INTERVAL;
        let checkpoints = [1, 2].map(|draws| {
            let state = vec![draws as u8; 5];
            let checkpoint = Checkpoint { draws, state };
            chain.push(&[0.5]).unwrap();
            chain.flush().unwrap();
            chain.save(&checkpoint).unwrap();
            Some(checkpoint)
        });
        let draws = File::options().write(true).open(&chain.paths.draws);
        drop(chain);
        let writer = RunWriter::reopen(&folder).unwrap();
        assert_eq!(writer.checkpoint(0).unwrap(), checkpoints[1]);
        draws.unwrap().set_len(30).unwrap();
        assert_eq!(writer.checkpoint(0).unwrap(), checkpoints[0]);
    }

    #[test]
    fn nothing_is_written_after_a_failed_write() {
        let folder = tempfile::tempdir().unwrap();
        let mut chain = start(folder.path());
        chain.push(&[1.0]).unwrap();
        chain.flush().unwrap();
        chain.file = Some(File::open(&chain.paths.draws).unwrap());
        chain.push(&[2.0]).unwrap();
        assert!(matches!(chain.flush(), Err(Error::Write { .. })));
        assert!(chain.push(&[3.0]).is_err());
        assert!(chain.finish(Vec::new()).is_err());
        let run = Run::open(folder.path()).unwrap();
        assert_eq!(run.column("a").unwrap(), [[1.0]]);
        assert!(!run.chains()[0].is_finished());
    }
}
