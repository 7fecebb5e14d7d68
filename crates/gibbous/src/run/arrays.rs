//! Data and initial values as a run stores them: every bit, whatever file they came from.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use gibbous_syntax::{Array, Data};

use crate::Result;

/// More values than this wait in a file, so that the copy adds nothing to the peak memory.
const MOST_IN_MEMORY: usize = 1 << 18;

/// A model's data, waiting for a run to store them.
#[derive(Debug)]
pub(crate) enum Packed {
    Memory(Vec<u8>),
    File(Mutex<File>),
}

impl Packed {
    /// Leaves out what the model's text does not even mention.
    pub(crate) fn new(data: &Data, model_text: &str) -> Self {
        let mentioned = data.iter().filter(|(name, _)| model_text.contains(name));
        let arrays: Vec<_> = mentioned.collect();
        let spill = || -> io::Result<File> {
            let mut file = BufWriter::with_capacity(1 << 16, tempfile::tempfile()?);
            pack(&arrays, |bytes| file.write_all(bytes))?;
            Ok(file.into_inner()?)
        };
        let values: usize = arrays.iter().map(|(_, array)| array.values.len()).sum();
        match (values > MOST_IN_MEMORY).then(spill) {
            Some(Ok(file)) => Self::File(Mutex::new(file)),
            _ => Self::Memory(to_bytes(&arrays)),
        }
    }

    pub(crate) fn read<R>(&self, take: impl FnOnce(&mut dyn Read) -> R) -> io::Result<R> {
        Ok(match self {
            Self::Memory(bytes) => take(&mut &bytes[..]),
            Self::File(file) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.rewind()?;
                take(&mut *file)
            }
        })
    }
}

pub(crate) fn pack_all(sets: &[Data]) -> Vec<u8> {
    sets.iter()
        .flat_map(|set| to_bytes(&set.iter().collect::<Vec<_>>()))
        .collect()
}

fn to_bytes(arrays: &[(&str, &Array)]) -> Vec<u8> {
    let mut packed = Vec::new();
    let Ok(()) = pack::<std::convert::Infallible>(arrays, |bytes| {
        packed.extend_from_slice(bytes);
        Ok(())
    });
    packed
}

fn pack<E>(
    arrays: &[(&str, &Array)],
    mut write: impl FnMut(&[u8]) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let count = |count: usize| (count as u64).to_le_bytes();
    write(&count(arrays.len()))?;
    for (name, Array { dims, values }) in arrays {
        write(&count(name.len()))?;
        write(name.as_bytes())?;
        write(&count(dims.len()))?;
        dims.iter().try_for_each(|&dim| write(&count(dim)))?;
        values.iter().try_for_each(|x| write(&x.to_le_bytes()))?;
    }
    Ok(())
}

/// Every set of arrays in a file.
pub(super) fn unpack_all(path: &Path) -> Result<Vec<Data>> {
    let read = || -> io::Result<Vec<Data>> {
        let (mut file, mut sets) = (BufReader::new(File::open(path)?), Vec::new());
        while !file.fill_buf()?.is_empty() {
            sets.push(unpack(&mut file)?);
        }
        Ok(sets)
    };
    Ok(read().map_err(|cause| {
        let path = path.to_owned();
        match cause.kind() {
            ErrorKind::UnexpectedEof => gibbous_draws::Error::Corrupt {
                path,
                reason: "it ends within an array".to_owned(),
            },
            _ => gibbous_draws::Error::Read { path, cause },
        }
    })?)
}

/// Allocates only as bytes arrive, so a damaged count just reads to the end of the file.
fn unpack(file: &mut impl Read) -> io::Result<Data> {
    let mut data = Data::default();
    for _ in 0..word(file)? {
        let (length, mut name) = (word(file)?, Vec::new());
        file.by_ref().take(length).read_to_end(&mut name)?;
        let dims = (0..word(file)?)
            .map(|_| Ok(word(file)? as usize))
            .collect::<io::Result<Vec<_>>>()?;
        let values = (0..dims.iter().copied().fold(1, usize::saturating_mul))
            .map(|_| word(file).map(f64::from_bits))
            .collect::<io::Result<_>>()?;
        data.insert(String::from_utf8_lossy(&name), Array { dims, values });
    }
    Ok(data)
}

fn word(file: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}
