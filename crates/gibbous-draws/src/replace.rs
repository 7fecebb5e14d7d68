//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, Result};

/// A temporary file that takes the place of `target` on `commit`, and is otherwise removed.
pub(crate) struct Replacement {
    target: PathBuf,
    file: BufWriter<File>,
    // After `file`, so that it is closed before it is removed.
    temporary: Temporary,
}

struct Temporary(PathBuf);

impl Replacement {
    pub(crate) fn begin(target: &Path) -> Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let path = target.with_file_name(format!(".gibbous-{}-{serial}.tmp", std::process::id()));
        Self::by_way_of(path, target)
    }

    /// For a file that no other process writes. The next attempt reuses what a killed one left.
    pub(crate) fn under_lock(target: &Path) -> Result<Self> {
        Self::by_way_of(target.with_added_extension("tmp"), target)
    }

    fn by_way_of(path: PathBuf, target: &Path) -> Result<Self> {
        let file = File::create(&path).map_err(Error::writing(target))?;
        Ok(Self {
            target: target.to_owned(),
            file: BufWriter::with_capacity(1 << 18, file),
            temporary: Temporary(path),
        })
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file
            .write_all(bytes)
            .map_err(Error::writing(&self.target))
    }

    pub(crate) fn stream(&mut self) -> &mut BufWriter<File> {
        &mut self.file
    }

    /// Waits until what has been written is on the disk.
    pub(crate) fn sync(&mut self) -> Result<()> {
        let flushed = self.file.flush();
        flushed
            .and_then(|()| self.file.get_ref().sync_data())
            .map_err(Error::writing(&self.target))
    }

    pub(crate) fn commit(mut self) -> Result<PathBuf> {
        self.file.flush().map_err(Error::writing(&self.target))?;
        drop(self.file);
        fs::rename(&self.temporary.0, &self.target).map_err(Error::writing(&self.target))?;
        Ok(self.target)
    }
}

/// Writes a file, and leaves any old one as it was if that fails.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = Replacement::begin(path)?;
    file.write(bytes)?;
    file.commit().map(drop)
}

impl Drop for Temporary {
    fn drop(&mut self) {
        // After a commit there is nothing left to remove.
        let _ = fs::remove_file(&self.0);
    }
}
