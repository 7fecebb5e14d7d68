mod coverage;
mod drift;
mod evidence;
mod reports;
mod targets;

use gibbous_gap::Series;
use gibbous_math::{Key, Stream};

/// Four chains of `step` from `start`, with 500 draws of warm-up dropped.
fn simulate(
    names: &[impl AsRef<str>],
    start: f64,
    draws: usize,
    seed: u64,
    step: impl Fn(&mut [f64], &mut Stream),
) -> Vec<Series> {
    let column = |name| Series::sampled(name, vec![Vec::new(); 4]);
    let mut columns: Vec<Series> = names.iter().map(AsRef::as_ref).map(column).collect();
    for chain in 0..4 {
        let rng = &mut Key::new(seed).with(chain as u64).stream();
        let mut state = vec![start; names.len()];
        (0..500).for_each(|_| step(&mut state, rng));
        for _ in 0..draws {
            step(&mut state, rng);
            for (column, &value) in columns.iter_mut().zip(&state) {
                column.chains[chain].push(value);
            }
        }
    }
    columns
}

/// One step of a standard normal autoregression.
fn autoregress(x: f64, rate: f64, rng: &mut Stream) -> f64 {
    rate * x + (1.0 - rate * rate).sqrt() * rng.normal()
}
