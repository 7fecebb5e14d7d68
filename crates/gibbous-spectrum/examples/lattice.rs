//! Both single-site scans of a ring of spins or a Gaussian field on a grid.
//!
//! `cargo run --release -p gibbous-spectrum --example lattice -- ring 22` (or `grid 316`)

use std::error::Error;
use std::time::Instant;

use gibbous_spectrum::{Finite, Gaussian, Options, Target, random, single_site};

fn names(count: usize) -> Vec<String> {
    (1..=count).map(|i| format!("x[{i}]")).collect()
}

/// Ising spins with coupling 0.5.
fn ring(spins: usize) -> Result<Target, Box<dyn Error>> {
    let shape = vec![2; spins];
    let ln_weight = |state: usize| {
        let turned = state >> 1 | (state & 1) << (spins.max(1) - 1);
        -f64::from((state ^ turned).count_ones())
    };
    let ln_weights = (0..Finite::count_states(&shape)?).map(ln_weight).collect();
    Ok(Finite::from_ln_weights(names(spins), shape, ln_weights)?.into())
}

/// The precision is the grid's Laplacian plus 0.05 on the diagonal.
fn grid(side: usize) -> Result<Target, Box<dyn Error>> {
    let mut entries = Vec::new();
    for i in 0..side * side {
        entries.push((i, i, 0.05));
        let left = (i % side > 0).then(|| i - 1);
        for j in left.into_iter().chain(i.checked_sub(side)) {
            entries.extend([(i, i, 1.0), (j, j, 1.0), (i, j, -1.0)]);
        }
    }
    Ok(Gaussian::sparse(names(side * side), entries)?.into())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let build = || match &arguments[..] {
        [kind, size] if kind == "ring" => ring(size.parse()?),
        [kind, size] if kind == "grid" => grid(size.parse()?),
        _ => Err("give `ring SPINS` or `grid SIDE`".into()),
    };
    for (name, scan) in [
        ("single-site", single_site as fn(_) -> _),
        ("random", random),
    ] {
        let (began, target) = (Instant::now(), build()?);
        let spectrum = target.spectrum(&scan(target.names().len()), &Options::default())?;
        println!("== {name}, in {:.2?}\n{spectrum}\n", began.elapsed());
    }
    Ok(())
}
