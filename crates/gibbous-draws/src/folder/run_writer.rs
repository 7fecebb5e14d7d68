//! Creating a run folder, or opening one to continue it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkpoint::{Checkpoint, unusable};
use super::chunk::Chunk;
use super::lock::Lock;
use super::{ChainPaths, ChainWriter, Input, LOCK, MANIFEST, Manifest};
use crate::replace::Replacement;
use crate::{Error, Result};

/// A run folder that no other process may write, which hands out one writer per chain.
#[derive(Debug)]
pub struct RunWriter {
    folder: PathBuf,
    manifest: Manifest,
    lock: Arc<Lock>,
}

/// Whether the folder is empty, but for what a process left that died while creating a run.
fn is_vacant(folder: &Path) -> bool {
    let is_leftover = |name: &str| {
        let stem = name.strip_suffix(".tmp").unwrap_or(name);
        let known = [LOCK, MANIFEST, Input::Data.name(), Input::Inits.name()];
        name != MANIFEST && known.contains(&stem) && folder.join(LOCK).exists()
    };
    fs::read_dir(folder).is_ok_and(|mut entries| {
        entries.all(|entry| entry.is_ok_and(|it| is_leftover(&it.file_name().to_string_lossy())))
    })
}

impl RunWriter {
    /// Makes the folder and its manifest. Fails if `path` exists, unless it is an empty folder.
    pub fn create(path: impl AsRef<Path>, manifest: &Manifest) -> Result<Self> {
        Self::create_with(path.as_ref(), manifest, &mut [])
    }

    /// The same, with inputs. They come before the manifest, so that no run is without them.
    pub fn create_with(
        folder: &Path,
        manifest: &Manifest,
        inputs: &mut [(Input, &mut dyn Read)],
    ) -> Result<Self> {
        manifest
            .validate()
            .map_err(|reason| Error::invalid(folder, reason))?;
        if folder.as_os_str().is_empty() {
            return Err(Error::invalid(Path::new("\"\""), "the path is empty"));
        }
        let require_vacancy = || match folder.symlink_metadata().is_err() || is_vacant(folder) {
            true => Ok(()),
            false => Err(Error::Exists {
                path: folder.to_owned(),
            }),
        };
        require_vacancy()?;
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let lock = Lock::take(folder)?;
        // Another process may have come and gone meanwhile.
        require_vacancy()?;
        for (input, bytes) in inputs {
            let path = input.path(folder);
            let mut file = Replacement::under_lock(&path)?;
            io::copy(bytes, file.stream()).map_err(Error::writing(&path))?;
            file.commit()?;
        }
        manifest.stage(folder)?.commit()?;
        Ok(Self {
            folder: folder.to_owned(),
            manifest: manifest.clone(),
            lock: Arc::new(lock),
        })
    }

    /// Opens a run to continue it. Fails if another process is writing it.
    pub fn reopen(path: impl AsRef<Path>) -> Result<Self> {
        let folder = path.as_ref();
        // Once to leave no lock file in what is not a run, and again in case it has changed.
        Manifest::read(folder)?;
        let lock = Lock::take(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            manifest: Manifest::read(folder)?,
            lock: Arc::new(lock),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Changes what may change as a run goes on: its length, its goal and its notes.
    pub fn amend(&mut self, change: impl FnOnce(&mut Manifest)) -> Result<()> {
        let mut amended = self.manifest.clone();
        change(&mut amended);
        if amended != self.manifest {
            // A power cut must not leave a long run with an empty manifest.
            let mut file = amended.stage(&self.folder)?;
            file.sync()?;
            file.commit()?;
            self.manifest = amended;
        }
        Ok(())
    }

    /// Starts the chain at `index` (from 0) of the manifest's `chains`. Each can be started once.
    pub fn chain(&self, index: usize) -> Result<ChainWriter> {
        let paths = self.paths(index)?;
        let file = File::create_new(&paths.draws).map_err(Error::writing(&paths.draws))?;
        Ok(self.writer(paths, file, 0))
    }

    /// The latest checkpoint of a chain that is whole and has its draws; `None` before the first.
    pub fn checkpoint(&self, index: usize) -> Result<Option<Checkpoint>> {
        let paths = self.paths(index)?;
        let read = |path: &Path| match Checkpoint::read(path)? {
            Some(checkpoint) if self.end_of(&paths, checkpoint.draws)?.is_none() => {
                Err(unusable(path, "the draws that led to it are missing"))
            }
            found => Ok(found),
        };
        match read(&paths.checkpoint) {
            Ok(None) => read(&paths.synced),
            Err(error) => read(&paths.synced).ok().flatten().map(Some).ok_or(error),
            found => found,
        }
    }

    /// Continues a chain after the `draws` of a checkpoint, or after 0. Later ones are dropped.
    pub fn chain_after(&self, index: usize, draws: u64) -> Result<ChainWriter> {
        let paths = self.paths(index)?;
        let end = self.end_of(&paths, draws)?.ok_or_else(|| {
            Error::corrupt(&paths.draws, format!("no chunk ends at draw {draws}"))
        })?;
        let open = || {
            let mut options = File::options();
            let options = options.write(true).create(true).truncate(false);
            let mut file = options.open(&paths.draws)?;
            if file.metadata()?.len() > end {
                file.set_len(end)?;
            }
            file.seek(SeekFrom::Start(end))?;
            Ok(file)
        };
        let file = open().map_err(Error::writing(&paths.draws))?;
        Ok(self.writer(paths, file, draws))
    }

    fn writer(&self, paths: ChainPaths, file: File, draws: u64) -> ChainWriter {
        let width = self.manifest.columns.len();
        ChainWriter::new(paths, file, width, draws, self.lock.clone())
    }

    fn end_of(&self, paths: &ChainPaths, draws: u64) -> Result<Option<u64>> {
        Chunk::end_after(&paths.draws, self.manifest.columns.len(), draws)
    }

    fn paths(&self, index: usize) -> Result<ChainPaths> {
        let number = self.manifest.chains.get(index).ok_or_else(|| {
            let reason = format!("the run has no chain at index {index}");
            Error::invalid(&self.folder, reason)
        })?;
        Ok(ChainPaths::new(&self.folder, *number))
    }
}
