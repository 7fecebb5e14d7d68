//! The bytes of a draws file: chunks, each a header and then one column after another.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use crate::{Error, Result};

/// A little-endian `f64`, or half a header.
pub(super) type Word = [u8; 8];

const MAGIC: [u8; 4] = *b"GBCH";
const HEADER_BYTES: u64 = 16;
/// The format's limit for a chunk of several draws, which bounds what a reader allocates.
const MAX_VALUES: u64 = 1 << 23;
/// Values per write: few system calls, yet within the L2 cache.
const WRITE_VALUES: usize = 1 << 15;
/// Draws transposed at once: one cache line of each column.
const TILE: usize = 8;

/// How many draws of `width` columns make a full chunk.
pub(super) fn capacity(width: usize) -> usize {
    // Wide runs get up to 8 MB, or reading a column would take a seek every few values.
    let draws = (WRITE_VALUES / width).max(((1 << 20) / width).clamp(1, 64));
    if draws > TILE {
        draws - draws % TILE
    } else {
        draws
    }
}

/// Writes row-major `values` as the chunk that follows `before` draws.
pub(super) fn write(
    file: &mut impl Write,
    values: &[f64],
    width: usize,
    before: u64,
    scratch: &mut Vec<Word>,
) -> io::Result<()> {
    let draws = values.len() / width;
    let strip = (WRITE_VALUES / draws).clamp(1, width);
    scratch.resize(2 + strip * draws, [0; 8]);
    scratch[0][..4].copy_from_slice(&MAGIC);
    scratch[0][4..].copy_from_slice(&(draws as u32).to_le_bytes());
    scratch[1] = (before + draws as u64).to_le_bytes();
    for first in (0..width).step_by(strip) {
        let columns = first..width.min(first + strip);
        let end = 2 + columns.len() * draws;
        transpose(values, width, columns, &mut scratch[2..end]);
        let start = if first == 0 { 0 } else { 2 };
        file.write_all(scratch[start..end].as_flattened())?;
    }
    Ok(())
}

fn transpose(values: &[f64], width: usize, columns: Range<usize>, out: &mut [Word]) {
    let draws = values.len() / width;
    let row = |draw: usize| &values[draw * width + columns.start..][..columns.len()];
    let tiled = draws - draws % TILE;
    for first in (0..tiled).step_by(TILE) {
        let rows: [&[f64]; TILE] = std::array::from_fn(|i| row(first + i));
        for column in 0..columns.len() {
            let line = &mut out[column * draws + first..][..TILE];
            for i in 0..TILE {
                line[i] = rows[i][column].to_le_bytes();
            }
        }
    }
    for draw in tiled..draws {
        for (column, value) in row(draw).iter().enumerate() {
            out[column * draws + draw] = value.to_le_bytes();
        }
    }
}

/// Where a whole chunk lies in its file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chunk {
    values_at: u64,
    pub(super) draws: usize,
}

impl Chunk {
    /// Finds the whole chunks of a file, ignoring a torn last one. A missing file has none.
    pub(super) fn list(path: &Path, width: usize) -> Result<Vec<Self>> {
        let mut file = match File::open(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            opened => opened.map_err(Error::reading(path))?,
        };
        let length = file.metadata().map_err(Error::reading(path))?.len();
        let mut chunks = Vec::new();
        let (mut at, mut total) = (0, 0);
        while at + HEADER_BYTES <= length {
            let mut header = [[0; 8]; 2];
            read_at(&mut file, at, &mut header).map_err(Error::reading(path))?;
            // A power cut can leave zeros where the last writes should be.
            if header == [[0; 8]; 2] {
                break;
            }
            let draws = u64::from_le_bytes(header[0]) >> 32;
            let values = draws.saturating_mul(width as u64);
            total += draws;
            let sized = draws == 1 || (1..=MAX_VALUES).contains(&values);
            if header[0][..4] != MAGIC || !sized || u64::from_le_bytes(header[1]) != total {
                return Err(Error::corrupt(
                    path,
                    format!("no valid chunk starts at byte {at}"),
                ));
            }
            let values_at = at + HEADER_BYTES;
            at = values_at + 8 * values;
            if at <= length {
                chunks.push(Self {
                    values_at,
                    draws: draws as usize,
                });
            }
        }
        Ok(chunks)
    }

    /// Where in a file the chunk ends that completes its first `draws` draws, if one does.
    pub(super) fn end_after(path: &Path, width: usize, draws: u64) -> Result<Option<u64>> {
        if draws == 0 {
            return Ok(Some(0));
        }
        let mut total = 0;
        let last = Self::list(path, width)?.into_iter().find(|chunk| {
            total += chunk.draws as u64;
            total == draws
        });
        Ok(last.map(|chunk| chunk.values_at + 8 * (chunk.draws * width) as u64))
    }

    /// Reads adjacent columns into `out`, one after another.
    pub(super) fn read(
        &self,
        file: &mut File,
        columns: Range<usize>,
        out: &mut Vec<Word>,
    ) -> io::Result<()> {
        out.resize(columns.len() * self.draws, [0; 8]);
        read_at(
            file,
            self.values_at + 8 * (columns.start * self.draws) as u64,
            out,
        )
    }
}

fn read_at(file: &mut File, at: u64, out: &mut [Word]) -> io::Result<()> {
    file.seek(SeekFrom::Start(at))?;
    file.read_exact(out.as_flattened_mut())
}
