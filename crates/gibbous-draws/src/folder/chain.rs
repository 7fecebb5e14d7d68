//! Reading one stored chain.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::chunk::Chunk;
use super::ending::Ending;
use super::{ChainPaths, Manifest, Warning};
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
        let paths = ChainPaths::new(folder, number);
        // The ending first, so that a chain that ends just now is not seen with draws missing.
        let ending = Ending::read(&paths.ending)?;
        let path = paths.draws;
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
        self.read_span(columns, 0..draws, out)
    }

    /// The same for any consecutive draws.
    pub(crate) fn read_span(
        &self,
        columns: Range<usize>,
        draws: Range<usize>,
        out: &mut Vec<f64>,
    ) -> Result<()> {
        out.resize(columns.len() * draws.len(), 0.0);
        if draws.is_empty() {
            return Ok(());
        }
        let mut file = File::open(&self.path).map_err(Error::reading(&self.path))?;
        let mut words = Vec::new();
        let mut end = 0;
        for chunk in &self.chunks {
            let start = end;
            end += chunk.draws;
            if start >= draws.end {
                break;
            }
            if end <= draws.start {
                continue;
            }
            chunk
                .read(&mut file, columns.clone(), &mut words)
                .map_err(Error::reading(&self.path))?;
            let first = start.max(draws.start);
            for (column, piece) in out
                .chunks_exact_mut(draws.len())
                .zip(words.chunks_exact(chunk.draws))
            {
                let column = &mut column[first - draws.start..];
                for (value, word) in column.iter_mut().zip(&piece[first - start..]) {
                    *value = f64::from_le_bytes(*word);
                }
            }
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
