//! Reading one stored chain.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::chunk::Chunk;
use super::ending::Ending;
use super::{Manifest, Warning, draws_path, ending_path};
use crate::{Error, Result};

/// A chain as it was on disk when its run was opened.
#[derive(Debug)]
pub struct Chain {
    pub(super) number: u32,
    path: PathBuf,
    width: usize,
    chunks: Vec<Chunk>,
    draws: usize,
    warmup: u64,
    finished: bool,
    warnings: Vec<Warning>,
}

impl Chain {
    pub(super) fn open(folder: &Path, manifest: &Manifest, number: u32) -> Result<Self> {
        // The ending first, so that a chain that ends just now is not seen with draws missing.
        let ending = Ending::read(&ending_path(folder, number))?;
        let path = draws_path(folder, number);
        let width = manifest.columns.len();
        let chunks = Chunk::list(&path, width)?;
        let draws: usize = chunks.iter().map(|chunk| chunk.draws).sum();
        let finished = ending
            .as_ref()
            .is_some_and(|end| end.draws == draws as u64 && end.draws >= manifest.draws);
        let warnings = ending.map(|end| end.warnings).unwrap_or_default();
        Ok(Self {
            number,
            path,
            width,
            chunks,
            draws,
            warmup: manifest.warmup,
            finished,
            warnings,
        })
    }

    /// The chain's number in summaries and exports.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// How many draws can be read.
    pub fn draws(&self) -> usize {
        self.draws
    }

    /// Whether the chain ended in good order, with all the draws asked for.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn warmup(&self) -> u64 {
        self.warmup
    }

    /// Fills `out` with the first `draws` draws of each of `columns`, one column after another.
    pub(crate) fn read_columns(
        &self,
        columns: Range<usize>,
        draws: usize,
        out: &mut Vec<f64>,
    ) -> Result<()> {
        out.resize(columns.len() * draws, 0.0);
        if draws == 0 {
            return Ok(());
        }
        let mut file = File::open(&self.path).map_err(Error::reading(&self.path))?;
        let mut words = Vec::new();
        let mut done = 0;
        for chunk in &self.chunks {
            if done >= draws {
                break;
            }
            chunk
                .read(&mut file, columns.clone(), &mut words)
                .map_err(Error::reading(&self.path))?;
            for (column, piece) in out
                .chunks_exact_mut(draws)
                .zip(words.chunks_exact(chunk.draws))
            {
                for (value, word) in column[done..].iter_mut().zip(piece) {
                    *value = f64::from_le_bytes(*word);
                }
            }
            done += chunk.draws;
        }
        Ok(())
    }

    /// Visits the values of `columns` in each draw, holding one chunk at a time.
    pub(crate) fn for_each_draw(
        &self,
        columns: &[usize],
        mut visit: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        if self.draws == 0 {
            return Ok(());
        }
        let mut file = File::open(&self.path).map_err(Error::reading(&self.path))?;
        let (mut words, mut values) = (Vec::new(), Vec::new());
        for chunk in &self.chunks {
            chunk
                .read(&mut file, 0..self.width, &mut words)
                .map_err(Error::reading(&self.path))?;
            for draw in 0..chunk.draws {
                values.clear();
                values.extend(
                    columns
                        .iter()
                        .map(|column| f64::from_le_bytes(words[column * chunk.draws + draw])),
                );
                visit(&values)?;
            }
        }
        Ok(())
    }
}
