//! Finite and Gaussian targets that are given outright, in memory or as JSON.

use std::sync::Arc;

use gibbous_spectrum::{Finite, Gaussian};
use gibbous_syntax::Source;
use serde::Deserialize;

use super::Law;
use super::labels::Labels;
use crate::{Error, Result};

/// A finite or Gaussian law whose coordinates a scan can name. Clones share it.
#[derive(Clone, Debug)]
pub struct Joint {
    pub(super) law: Arc<Law>,
    pub(super) labels: Arc<Labels>,
}

impl Joint {
    /// Of a [`Finite`] or a [`Gaussian`], with names such as `a` or `x[1,2]`.
    pub fn new(law: impl Into<Law>) -> Result<Joint> {
        let law = law.into();
        Ok(Joint {
            labels: Arc::new(Labels::new(law.names()).map_err(Error::target)?),
            law: Arc::new(law),
        })
    }

    /// Reads a JSON target.
    pub fn parse(source: &Source) -> Result<Joint> {
        let in_file = |cause: Cause| Error::target(format!("in `{}`: {cause}", source.name()));
        let file: File = serde_json::from_str(source.text()).map_err(|cause| {
            in_file(match cause.is_data() {
                true => cause.into(),
                false => format!("this is not valid JSON: {cause}").into(),
            })
        })?;
        match Joint::new(file.law().map_err(in_file)?) {
            Err(Error::Target(cause)) => Err(in_file(cause)),
            outcome => outcome,
        }
    }
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Finite,
    Gaussian,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `kind` of \"finite\" or \"gaussian\"")]
struct File {
    kind: Kind,
    names: Option<Vec<String>>,
    shape: Option<Vec<f64>>,
    weights: Option<Vec<f64>>,
    precision: Option<Vec<Vec<f64>>>,
    /// Row, column and value, counted from 1.
    entries: Option<Vec<(f64, f64, f64)>>,
}

impl File {
    fn law(self) -> std::result::Result<Law, Cause> {
        let names = |count| {
            let numbered = || (1..=count).map(|index| format!("x[{index}]")).collect();
            self.names.unwrap_or_else(numbered)
        };
        Ok(match (self.kind, self.precision, self.entries) {
            (Kind::Finite, ..) => {
                let (shape, weights) = (self.shape.zip(self.weights))
                    .ok_or("a finite target needs `shape` and `weights`")?;
                let extent = |&number| counted(number, "`shape`");
                let shape: Vec<_> = shape.iter().map(extent).collect::<Counts<_>>()?;
                Finite::new(names(shape.len()), shape, weights)?.into()
            }
            (Kind::Gaussian, Some(rows), None) => {
                if let Some(row) = rows.iter().position(|row| row.len() != rows.len()) {
                    let (number, found, count) = (row + 1, rows[row].len(), rows.len());
                    Err(format!(
                        "`precision` has {count} rows, but row {number} has {found} numbers"
                    ))?;
                }
                Gaussian::dense(names(rows.len()), &rows.concat())?.into()
            }
            (Kind::Gaussian, None, Some(entries)) => {
                let index = |number| counted(number, "a row or column of `entries`");
                let from_zero = |&(i, j, value)| Ok((index(i)? - 1, index(j)? - 1, value));
                let entries: Vec<_> = entries.iter().map(from_zero).collect::<Counts<_>>()?;
                let count = entries.iter().map(|&(i, j, _)| i.max(j) + 1).max();
                let count = count.unwrap_or(0);
                if count > entries.len() {
                    Err(format!(
                        "`entries` reaches row {count}, yet has too few for a whole diagonal"
                    ))?;
                }
                Gaussian::sparse(names(count), entries)?.into()
            }
            _ => Err("a Gaussian target needs either `precision` or `entries`")?,
        })
    }
}

type Counts<T> = std::result::Result<T, String>;

/// NumPy and R write whole numbers as `2.0`.
fn counted(number: f64, place: &str) -> Counts<usize> {
    match number >= 1.0 && number.fract() == 0.0 {
        true => Ok(number as usize),
        false => Err(format!(
            "{place} takes whole numbers from 1 up, not {number}"
        )),
    }
}
