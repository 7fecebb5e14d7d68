mod diagnostics;
mod export;
mod folder;
mod gap;
mod summary;

use std::path::Path;

use gibbous_draws::{Column, Manifest, Run, RunWriter};
use tempfile::TempDir;

/// Chains of `x = rho * x + u`, with `u` uniform on (-0.5, 0.5) from Knuth's MMIX generator.
fn series(chains: usize, draws: usize, rho: f64) -> Vec<Vec<f64>> {
    let mut state = 1u64;
    let mut next = |x: &mut f64, _| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        *x = rho * *x + ((state >> 11) as f64 / (1u64 << 53) as f64 - 0.5);
        Some(*x)
    };
    (0..chains)
        .map(|_| (0..draws).scan(0.0, &mut next).collect())
        .collect()
}

fn manifest(chains: &[u32], draws: u64, columns: Vec<Column>) -> Manifest {
    Manifest {
        chains: chains.to_vec(),
        draws,
        thin: 1,
        columns,
        model_name: "test.bug".into(),
        ..Manifest::default()
    }
}

fn array(name: &str, length: usize) -> Vec<Column> {
    (1..=length)
        .map(|i| Column::monitored(format!("{name}[{i}]")))
        .collect()
}

/// A finished run of `value(chain, draw, column)`.
fn store(manifest: &Manifest, value: impl Fn(usize, usize, usize) -> f64) -> (TempDir, Run) {
    let folder = tempfile::tempdir().unwrap();
    let writer = RunWriter::create(&folder, manifest).unwrap();
    for index in 0..manifest.chains.len() {
        let mut chain = writer.chain(index).unwrap();
        for draw in 0..manifest.draws as usize {
            let values: Vec<f64> = (0..manifest.columns.len())
                .map(|column| value(index, draw, column))
                .collect();
            chain.push(&values).unwrap();
        }
        chain.finish(Vec::new()).unwrap();
    }
    let run = Run::open(&folder).unwrap();
    (folder, run)
}

/// A run that was killed: chain 1 has 3 draws in 2 chunks, and chain 2 has 2 and a torn chunk.
fn format_1() -> Run {
    Run::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1")).unwrap()
}

#[track_caller]
fn assert_says(text: impl ToString, expected: &str) {
    let text = text.to_string();
    assert!(text.contains(expected), "{expected:?} is not in: {text}");
}
