//! Data and initial values, in any of the formats of `docs/data.md`.

mod array;
mod csv;
mod format;
mod json;
mod r;
mod rectangular;

use std::collections::{BTreeMap, btree_map};
use std::path::Path;

pub use array::Array;
pub use csv::{Field, Mark, Reading, Sheet};
use format::Format;

use crate::cursor::Cursor;
use crate::{Error, Source};

/// How many elements a file may ask for without writing them out, as `1:1e12` does.
const MAX_ELEMENTS: usize = 500_000_000;

/// Named arrays.
///
/// Files often hold labels beside the numbers. Those entries are no fault until a model asks for
/// one, so each keeps its error for [`Data::unusable`].
#[derive(Clone, Debug, Default)]
pub struct Data {
    arrays: BTreeMap<String, Array>,
    unusable: BTreeMap<String, Error>,
    rng_seed: Option<u64>,
    warnings: Vec<String>,
}

impl Data {
    /// Decides the format from the text and, where that leaves doubt, from the name's extension.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        let cursor = Cursor::new(source)?;
        match Format::of(cursor) {
            Format::R => r::parse(cursor),
            Format::Json => json::parse(cursor),
            Format::Csv => csv::parse(source),
        }
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(&Source::read(path)?)
    }

    /// Adds or replaces a variable. `.RNG.*` entries only set [`Data::rng_seed`].
    pub fn insert(&mut self, name: impl Into<String>, array: Array) {
        let name = name.into();
        match name.strip_prefix(".RNG.") {
            Some("seed" | "state") => self.rng_seed = Some(hash(&array.values)),
            Some(_) => {}
            None => {
                self.unusable.remove(&name);
                self.arrays.insert(name, array);
            }
        }
    }

    pub fn get(&self, name: &str) -> Option<&Array> {
        self.arrays.get(name)
    }

    /// The numeric variables, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Array)> {
        self.arrays
            .iter()
            .map(|(name, array)| (name.as_str(), array))
    }

    /// Adds the entries of `other`, which win over those of the same name, with a warning.
    pub fn merge(&mut self, other: Self) {
        self.warnings.extend(other.warnings);
        self.rng_seed = other.rng_seed.or(self.rng_seed);
        for (name, array) in other.arrays {
            self.define(name, Ok(array));
        }
        for (name, error) in other.unusable {
            self.define(name, Err(error));
        }
    }

    /// What was read but may not be what was meant, such as a repeated name.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Why `name`, although present, is not an array of numbers.
    pub fn unusable(&self, name: &str) -> Option<&Error> {
        self.unusable.get(name)
    }

    /// A hash of `.RNG.seed` or `.RNG.state`, the same on every platform.
    pub fn rng_seed(&self) -> Option<u64> {
        self.rng_seed
    }

    fn define(&mut self, name: String, entry: Result<Array, Error>) {
        if self.arrays.contains_key(&name) || self.unusable.contains_key(&name) {
            self.warnings.push(format!(
                "`{name}` is given more than once; the last value is used"
            ));
        }
        match entry {
            Ok(array) => self.insert(name, array),
            Err(_) if name.starts_with(".RNG.") => {}
            Err(error) => {
                self.arrays.remove(&name);
                self.unusable.insert(name, error);
            }
        }
    }
}

impl IntoIterator for Data {
    type Item = (String, Array);
    type IntoIter = btree_map::IntoIter<String, Array>;

    fn into_iter(self) -> Self::IntoIter {
        self.arrays.into_iter()
    }
}

/// FNV-1a. The standard library's hashers may change between releases, and draws must not.
fn hash(values: &[f64]) -> u64 {
    let bytes = values.iter().flat_map(|value| value.to_le_bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
