//! Opening and merging run folders.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Chain, Column, Manifest};
use crate::{Error, Result};

/// The chains of one or more run folders. Draws stay on disk until they are asked for.
#[derive(Debug)]
pub struct Run {
    path: PathBuf,
    manifest: Box<Manifest>,
    chains: Vec<Chain>,
}

impl Run {
    /// Opens a run, which may be unfinished or still being written.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_all(&[path])
    }

    /// Opens several runs of one model as one run with all their chains.
    ///
    /// Chains keep their numbers unless two share one: then all are numbered from 1, in order.
    pub fn open_all(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let first_path = paths.first().ok_or(Error::NoRuns)?.as_ref();
        let mut first: Option<Manifest> = None;
        let mut owners = HashMap::new();
        let mut chains = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let mismatch = |earlier: &Path, reason| Error::Mismatch {
                first: earlier.to_owned(),
                second: path.to_owned(),
                reason,
            };
            let manifest = Manifest::read(path)?;
            if let Some(reason) = first
                .as_ref()
                .and_then(|first| first.conflict_with(&manifest))
            {
                return Err(mismatch(first_path, reason));
            }
            for &number in &manifest.chains {
                let seed = manifest.seed;
                if let Some(owner) = owners.insert((seed, number), path) {
                    return Err(mismatch(
                        owner,
                        format!("both hold chain {number} of seed {seed}, which would count twice"),
                    ));
                }
                chains.push(Chain::open(path, &manifest, number)?);
            }
            first.get_or_insert(manifest);
        }
        number_distinctly(&mut chains);
        Ok(Self {
            path: first_path.to_owned(),
            manifest: Box::new(first.ok_or(Error::NoRuns)?),
            chains,
        })
    }

    /// The manifest; of merged runs, the first one's.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The folder; of merged runs, the first one's.
    pub fn folder(&self) -> &Path {
        &self.path
    }

    /// Whether every chain has all the draws asked for.
    pub fn is_finished(&self) -> bool {
        self.chains.iter().all(Chain::is_finished)
    }

    pub fn columns(&self) -> &[Column] {
        &self.manifest.columns
    }

    /// The chains, in the order of their numbers.
    pub fn chains(&self) -> &[Chain] {
        &self.chains
    }

    /// The chains that have draws, and how many the shortest of them has. One that never started
    /// would cut all the others to nothing.
    pub(crate) fn started_chains(&self) -> (Vec<&Chain>, usize) {
        let chains: Vec<_> = self
            .chains
            .iter()
            .filter(|chain| chain.draws() > 0)
            .collect();
        let draws = chains.iter().map(|chain| chain.draws()).min().unwrap_or(0);
        (chains, draws)
    }

    /// All draws of the column called `name`, one vector per chain.
    pub fn column(&self, name: &str) -> Result<Vec<Vec<f64>>> {
        let index = self.columns().iter().position(|column| column.name == name);
        self.column_at(index.ok_or_else(|| self.no_column(name.to_owned()))?)
    }

    /// All draws of the column at `index` (from 0), one vector per chain.
    pub fn column_at(&self, index: usize) -> Result<Vec<Vec<f64>>> {
        if index >= self.columns().len() {
            return Err(self.no_column(format!("at index {index}")));
        }
        let read = |chain: &Chain| {
            let mut values = Vec::new();
            chain.read_columns(index..index + 1, chain.draws(), &mut values)?;
            Ok(values)
        };
        self.chains.iter().map(read).collect()
    }

    fn no_column(&self, column: String) -> Error {
        Error::NoColumn {
            path: self.path.clone(),
            column,
        }
    }
}

fn number_distinctly(chains: &mut [Chain]) {
    let mut seen = HashSet::new();
    if chains.iter().all(|chain| seen.insert(chain.number)) {
        chains.sort_by_key(Chain::number);
    } else {
        for (chain, number) in chains.iter_mut().zip(1..) {
            chain.number = number;
        }
    }
}
