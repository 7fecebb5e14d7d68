//! The run folder: which files it holds, and how they are written and read.

mod chain;
mod chunk;
mod ending;
mod manifest;
mod run;
mod writer;

use std::path::{Path, PathBuf};

pub use chain::Chain;
pub use ending::Warning;
pub use manifest::{Column, Manifest, Role, Updates};
pub use run::Run;
pub use writer::{ChainWriter, RunWriter};

const MANIFEST: &str = "manifest.json";

fn draws_path(folder: &Path, chain: u32) -> PathBuf {
    folder.join(format!("chain-{chain}.draws"))
}

fn ending_path(folder: &Path, chain: u32) -> PathBuf {
    folder.join(format!("chain-{chain}.json"))
}

/// Whether `path` lies in a run folder, under a name that runs keep for themselves.
pub(crate) fn belongs_to_a_run(path: &Path) -> bool {
    // Some file systems ignore case.
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let of_a_chain =
        name.starts_with("chain-") && (name.ends_with(".draws") || name.ends_with(".json"));
    (name == MANIFEST || of_a_chain) && path.with_file_name(MANIFEST).exists()
}
