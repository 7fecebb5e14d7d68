//! Each statistical check here fails a correct program on under one seed in a million: never
//! reseed to pass.

mod chains;
mod couplings;
mod gaps;
mod graphs;
mod mixing;
mod perfect;

use gibbous_math::{Key, Stream};
use gibbous_simplex::{Graph, PairChain};

const ALPHA: f64 = 1e-7;
/// Standard errors. Wide enough for the many comparisons that one check makes.
const FAR: f64 = 6.0;

fn stream(part: u64) -> Stream {
    Key::new(1).with(part).stream()
}

fn graph(name: &str) -> Graph {
    Graph::named(name).unwrap().unwrap()
}

fn chain(name: &str) -> PairChain {
    match PairChain::named_table(name) {
        Some(chain) => chain.unwrap(),
        None => PairChain::simplex(graph(name)),
    }
}

fn listed(size: usize, edges: &[(usize, usize, f64)]) -> gibbous_simplex::Result<Graph> {
    let labels = (1..=size).map(|k| format!("v{k}")).collect();
    Graph::from_edges("edges", labels, edges)
}

/// A triangle with a tail, and unequal weights.
fn kite() -> PairChain {
    let edges = [
        (0, 1, 1.0),
        (1, 2, 2.0),
        (0, 2, 0.5),
        (2, 3, 1.5),
        (3, 4, 3.0),
    ];
    PairChain::simplex(listed(5, &edges).unwrap())
}

fn mean_and_error(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let values: Vec<f64> = values.into_iter().collect();
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / (n - 1.0) / n).sqrt())
}

fn least(x: &[f64]) -> f64 {
    x.iter().copied().fold(f64::INFINITY, f64::min)
}

/// The largest difference between two samples' means of many functions, in standard errors.
fn discrepancy(first: &[Vec<f64>], second: &[Vec<f64>]) -> f64 {
    let score = |feature: &dyn Fn(&[f64]) -> f64| {
        let [(a, s), (b, t)] =
            [first, second].map(|sample| mean_and_error(sample.iter().map(|x| feature(x))));
        (a - b).abs() / s.hypot(t)
    };
    let n = first[0].len();
    let mut scores = vec![score(&least), score(&|x| x.iter().map(|x| x * x).sum())];
    for k in 0..n {
        scores.push(score(&|x| x[k]));
        scores.push(score(&|x| x[k].sqrt()));
        scores.push(score(&|x| x[k] * x[(k + 1) % n]));
    }
    assert!(scores.iter().all(|score| score.is_finite()));
    scores.into_iter().fold(0.0, f64::max)
}

/// The p-value of the least coordinates, against the uniform law on the simplex.
fn p_value_of_least(n: usize, mut values: Vec<f64>) -> f64 {
    let cdf = |m: f64| 1.0 - (1.0 - n as f64 * m).powi(n as i32 - 1);
    gibbous_math::fit::ks_p_value(&mut values, cdf)
}
