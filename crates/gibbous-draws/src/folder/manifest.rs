//! What a run says about itself before its first draw.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::MANIFEST;
use crate::replace::Replacement;
use crate::{Error, Result};

const FORMAT: u64 = 2;

/// The settings and columns of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub gibbous_version: String,
    /// The SIMD level, on which the draws' last bits depend.
    pub simd: String,
    pub seed: u64,
    /// The chains' numbers as users see them, such as 1 to 4.
    pub chains: Vec<u32>,
    pub warmup: u64,
    pub thin: u64,
    /// Kept draws asked for, per chain.
    pub draws: u64,
    pub model_name: String,
    pub model_text: String,
    /// Equal for runs of the same model and data.
    pub fingerprint: String,
    pub scan: String,
    pub columns: Vec<Column>,
    /// Shown under the summary table.
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Updates::is_unknown")]
    pub updates: Updates,
    /// A run of format 1 has none, and cannot be continued.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recipe: Option<Recipe>,
    /// If there is one, `draws` grows until it is met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
}

/// How to make a run's plan and columns again, and how to tell that they are the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    /// The seed of the model's `data` block.
    pub data_seed: u64,
    /// The scan that was asked for, such as `auto`.
    pub scan: String,
    pub collapse: Vec<String>,
    pub monitor: Vec<String>,
    /// The warm-up, if one was asked for.
    pub warmup: Option<u64>,
    /// A line for each collapse and each step of the plan.
    pub plan: Vec<String>,
}

/// When a run of no fixed length ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    /// The least bulk and tail ESS of any column.
    pub ess: u64,
    /// The cap on draws per chain.
    pub max_draws: u64,
}

/// What the scan's text does not tell. A run that lacks it gets no suggested block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Updates {
    /// Whether every step is a draw from a full conditional.
    pub exact: bool,
    /// What was integrated out, as lists of names.
    pub collapsed: Vec<String>,
    /// The columns that the scan updates: ranges from 0, each without its end.
    pub sampled: Vec<[usize; 2]>,
}

impl Updates {
    fn is_unknown(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn samples(&self, column: usize) -> bool {
        self.sampled
            .iter()
            .any(|&[start, end]| (start..end).contains(&column))
    }
}

/// One scalar of each draw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub role: Role,
}

/// Why a column is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Tabled, exported and counted in the verdict.
    Monitored,
    /// Only counted in the verdict.
    Watched,
}

impl Column {
    pub fn monitored(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            role: Role::Monitored,
        }
    }

    pub fn watched(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            role: Role::Watched,
        }
    }
}

#[derive(Serialize)]
struct Versioned<'a> {
    format: u64,
    #[serde(flatten)]
    manifest: &'a Manifest,
}

#[derive(Deserialize)]
struct Version {
    format: u64,
}

impl Manifest {
    /// The iterations of a chain up to its last draw, warm-up included.
    pub fn iterations(&self) -> u64 {
        self.warmup + self.draws.saturating_sub(1) * self.thin + 1
    }

    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        fs::metadata(folder).map_err(Error::reading(folder))?;
        let text = fs::read(&path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Error::NotARun {
                path: folder.to_owned(),
            },
            _ => Error::reading(&path)(cause),
        })?;
        // The version first: a later format may have other fields.
        let Version { format } =
            serde_json::from_slice(&text).map_err(|cause| Error::corrupt(&path, cause))?;
        if format > FORMAT {
            return Err(Error::LaterFormat {
                path: folder.to_owned(),
                found: format,
                known: FORMAT,
            });
        }
        if format == 0 {
            return Err(Error::corrupt(&path, "there is no format 0"));
        }
        let manifest: Self =
            serde_json::from_slice(&text).map_err(|cause| Error::corrupt(&path, cause))?;
        manifest
            .validate()
            .map_err(|reason| Error::corrupt(&path, reason))?;
        Ok(manifest)
    }

    /// The file, still under its temporary name.
    pub(super) fn stage(&self, folder: &Path) -> Result<Replacement> {
        let path = folder.join(MANIFEST);
        let versioned = Versioned {
            format: FORMAT,
            manifest: self,
        };
        let mut text =
            serde_json::to_vec_pretty(&versioned).map_err(|cause| Error::invalid(&path, cause))?;
        text.push(b'\n');
        let mut file = Replacement::under_lock(&path)?;
        file.write(&text)?;
        Ok(file)
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        if self.thin == 0 {
            return Err("thin must be at least 1".into());
        }
        if self.chains.is_empty() || self.columns.is_empty() {
            return Err("a run needs at least one chain and one column".into());
        }
        let mut seen = HashSet::new();
        match self.chains.iter().find(|&number| !seen.insert(number)) {
            Some(number) => Err(format!("chain {number} is listed twice")),
            None => Ok(()),
        }
    }

    /// Why the draws of two runs cannot be treated as chains of one, if so.
    pub(super) fn conflict_with(&self, other: &Self) -> Option<String> {
        if self.fingerprint != other.fingerprint {
            return Some("their models or data differ".into());
        }
        if self.columns != other.columns {
            let shared = self
                .columns
                .iter()
                .zip(&other.columns)
                .take_while(|(a, b)| a == b)
                .count();
            let column = self.columns.get(shared).or(other.columns.get(shared))?;
            return Some(format!("their columns differ, from {} on", column.name));
        }
        (self.thin != other.thin)
            .then(|| format!("they are thinned by {} and by {}", self.thin, other.thin))
    }
}
