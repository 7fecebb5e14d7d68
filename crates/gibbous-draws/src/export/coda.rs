use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf, is_separator};

use super::{begin_export, push_number};
use crate::{Chain, Error, Result, Role, Run};

/// Values read at once: 64 MB.
const GROUP_VALUES: usize = 1 << 23;

/// Writes `<stem>index.txt` and a `<stem>chain<k>.txt` per chain, and returns their paths.
///
/// A folder, or a path that ends in a separator, stands for the stem `CODA` inside it.
/// Chains of unequal length cannot share an index, so each gets an `<stem>index<k>.txt`.
pub fn export_coda(run: &Run, stem: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let mut stem = stem.as_ref().to_owned();
    if stem.is_dir() || stem.to_string_lossy().ends_with(is_separator) {
        fs::create_dir_all(&stem).map_err(Error::writing(&stem))?;
        stem.push("CODA");
    }
    let named = |suffix: &str| {
        let mut path = stem.clone().into_os_string();
        path.push(suffix);
        PathBuf::from(path)
    };
    let chains: Vec<&Chain> = run
        .chains()
        .iter()
        .filter(|chain| chain.draws() > 0)
        .collect();
    let Some(first) = chains.first() else {
        return Err(Error::invalid(
            &named("index.txt"),
            "the run holds no draws",
        ));
    };

    let mut written = Vec::new();
    let shared_index = named("index.txt");
    if chains.iter().all(|chain| chain.draws() == first.draws()) {
        written.push(write_index(run, first.draws(), &shared_index)?);
    } else {
        for chain in &chains {
            written.push(write_index(
                run,
                chain.draws(),
                &named(&format!("index{}.txt", chain.number())),
            )?);
        }
        // An earlier export's index would misread the new chain files.
        if let Err(cause) = fs::remove_file(&shared_index)
            && cause.kind() != ErrorKind::NotFound
        {
            return Err(Error::writing(&shared_index)(cause));
        }
    }
    for chain in chains {
        written.push(write_chain(
            run,
            chain,
            &named(&format!("chain{}.txt", chain.number())),
        )?);
    }
    Ok(written)
}

fn write_index(run: &Run, draws: usize, path: &Path) -> Result<PathBuf> {
    let mut file = begin_export(path)?;
    let monitored = run
        .columns()
        .iter()
        .filter(|column| column.role == Role::Monitored);
    for (place, column) in monitored.enumerate() {
        file.write(
            format!(
                "{} {} {}\n",
                column.name,
                place * draws + 1,
                (place + 1) * draws
            )
            .as_bytes(),
        )?;
    }
    file.commit()
}

fn write_chain(run: &Run, chain: &Chain, path: &Path) -> Result<PathBuf> {
    let mut file = begin_export(path)?;
    let (first_iteration, thin) = (chain.warmup() as f64 + 1.0, run.manifest().thin as f64);
    let width = (GROUP_VALUES / chain.draws()).max(1);
    let (mut values, mut line) = (Vec::new(), Vec::new());
    for (group, start) in run.columns().chunks(width).zip((0..).step_by(width)) {
        chain.read_columns(start..start + group.len(), chain.draws(), &mut values)?;
        let columns = group.iter().zip(values.chunks_exact(chain.draws()));
        for (_, draws) in columns.filter(|(column, _)| column.role == Role::Monitored) {
            for (draw, &value) in draws.iter().enumerate() {
                line.clear();
                push_number(&mut line, first_iteration + draw as f64 * thin);
                line.extend_from_slice(b"  ");
                push_number(&mut line, value);
                line.push(b'\n');
                file.write(&line)?;
            }
        }
    }
    file.commit()
}
