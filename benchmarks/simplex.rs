//! Times a step of the simplex chain beside a bare loop, on one thread.
//!
//! ```sh
//! cargo bench -p gibbous-simplex
//! ```

use std::hint::black_box;
use std::time::Instant;

use gibbous_math::Key;
use gibbous_simplex::{Graph, Method, PairChain, Result};
use rand::Rng;

const STEPS: u64 = 10_000_000;
const REPEATS: usize = 9;
const TARGET: f64 = 1.5;

/// The least that a step can do: its size is a constant, its indices need no checks, and one
/// random word gives its pair.
fn bare<const N: usize>(x: &mut [f64; N], pair: impl Fn(u64) -> (usize, usize)) {
    let mut rng = Key::new(black_box(1)).stream();
    for _ in 0..STEPS {
        let (i, j) = pair(rng.next_u64());
        let total = x[i] + x[j];
        let first = total * ((rng.next_u64() >> 11) as f64 * (0.5 * f64::EPSILON));
        (x[i], x[j]) = (first, total - first);
    }
    black_box(x);
}

fn below(bits: u64, n: usize) -> usize {
    (((bits & 0xffff_ffff) * n as u64) >> 32) as usize
}

fn complete<const N: usize>(bits: u64) -> (usize, usize) {
    let (i, rank) = (below(bits, N), below(bits >> 32, N - 1));
    (i, rank + usize::from(rank >= i))
}

fn cycle<const N: usize>(bits: u64) -> (usize, usize) {
    let i = below(bits, N);
    (i, if i + 1 == N { 0 } else { i + 1 })
}

fn hypercube<const N: usize>(bits: u64) -> (usize, usize) {
    let i = below(bits, N);
    (i, (i ^ (1 << below(bits >> 32, N.ilog2() as usize))) % N)
}

fn nanoseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e9 / STEPS as f64
}

/// Prints the best of several alternating timings, and says whether the target is met.
fn compare<const N: usize>(graph: Graph, pair: impl Fn(u64) -> (usize, usize)) -> Result<bool> {
    let chain = PairChain::simplex(graph);
    // The path of `gibbous simplex --method chain`, with its default steps between draws if
    // those are fewer.
    let steps = chain
        .default_steps()
        .map_or(STEPS, |steps| steps.min(STEPS));
    let draws = STEPS / steps;
    let mut sampler = chain.sampler(
        Method::Chain {
            start: None,
            steps: Some(steps),
        },
        1,
    )?;
    let mut x = [1.0 / N as f64; N];
    let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..REPEATS {
        let time = nanoseconds(|| (0..draws).for_each(|_| drop(black_box(sampler.draw()))));
        ours = ours.min(time * STEPS as f64 / (draws * steps) as f64);
        theirs = theirs.min(nanoseconds(|| bare(&mut x, &pair)));
    }
    let (name, ratio) = (chain.graph().name(), ours / theirs);
    println!("{name:16} {ours:7.2} {theirs:7.2} {ratio:6.2}");
    Ok(ratio <= TARGET)
}

fn main() -> Result<()> {
    println!(
        "{:16} {:>7} {:>7} {:>6}",
        "ns per step", "gibbous", "bare", "ratio"
    );
    let met = [
        compare::<8>(Graph::complete(8)?, complete::<8>)?,
        compare::<100>(Graph::complete(100)?, complete::<100>)?,
        compare::<10_000>(Graph::complete(10_000)?, complete::<10_000>)?,
        compare::<100>(Graph::cycle(100)?, cycle::<100>)?,
        compare::<10_000>(Graph::cycle(10_000)?, cycle::<10_000>)?,
        compare::<1024>(Graph::hypercube(10)?, hypercube::<1024>)?,
    ];
    let count = met.iter().filter(|&&met| met).count();
    println!(
        "{count} of {} within {TARGET} times the bare loop",
        met.len()
    );
    Ok(())
}
