//! The run folder: which files it holds, and how they are written and read.

mod chain;
mod checkpoint;
mod chunk;
mod ending;
mod lock;
mod manifest;
mod run;
mod run_writer;
mod writer;

use std::path::{Path, PathBuf};

pub use chain::Chain;
pub use checkpoint::{Checkpoint, checksum};
pub use ending::Warning;
pub use manifest::{Column, Goal, Manifest, Recipe, Role, Updates};
pub use run::Run;
pub use run_writer::RunWriter;
pub use writer::ChainWriter;

const MANIFEST: &str = "manifest.json";
const LOCK: &str = "run.lock";

/// A file of what a run was given. Its bytes are the sampler's business.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Data,
    Inits,
}

impl Input {
    fn name(self) -> &'static str {
        match self {
            Self::Data => "data.arrays",
            Self::Inits => "inits.arrays",
        }
    }

    pub fn path(self, folder: &Path) -> PathBuf {
        folder.join(self.name())
    }
}

/// The files of one chain.
#[derive(Debug)]
struct ChainPaths {
    draws: PathBuf,
    ending: PathBuf,
    checkpoint: PathBuf,
    /// An older checkpoint that is known to have reached the disk, with its draws.
    synced: PathBuf,
}

const CHAIN_EXTENSIONS: [&str; 4] = ["draws", "json", "state", "synced"];

impl ChainPaths {
    fn new(folder: &Path, chain: u32) -> Self {
        let [draws, ending, checkpoint, synced] =
            CHAIN_EXTENSIONS.map(|extension| folder.join(format!("chain-{chain}.{extension}")));
        Self {
            draws,
            ending,
            checkpoint,
            synced,
        }
    }
}

/// Whether `path` lies in a run folder, under a name that runs keep for themselves.
pub(crate) fn belongs_to_a_run(path: &Path) -> bool {
    // Some file systems ignore case.
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let of_a_chain = name.rsplit_once('.').is_some_and(|(stem, extension)| {
        stem.starts_with("chain-") && CHAIN_EXTENSIONS.contains(&extension)
    });
    let shared = [MANIFEST, LOCK, Input::Data.name(), Input::Inits.name()];
    (of_a_chain || shared.contains(&name.as_str())) && path.with_file_name(MANIFEST).exists()
}
