//! Signs of no gap, on chains known to have one or not.

use gibbous_gap::{EvidenceKind, Settings, estimate};
use gibbous_math::Stream;

use crate::{autoregress, simulate};

const KINDS: [EvidenceKind; 3] = [
    EvidenceKind::StickyTail,
    EvidenceKind::SlowReturns,
    EvidenceKind::FallingGap,
];

type Kernel = fn(f64, &mut Stream) -> f64;

fn metropolis(x: f64, step: f64, ln_density: fn(f64) -> f64, rng: &mut Stream) -> f64 {
    let proposal = x + step * rng.normal();
    if rng.exponential() > ln_density(x) - ln_density(proposal) {
        proposal
    } else {
        x
    }
}

/// A random walk has a gap only if the target's tails are at most exponential.
const NO_GAP: Kernel = |x, rng| metropolis(x, 2.0, |x| -(x * x).ln_1p(), rng);

const WITH_GAP: [(&str, Kernel); 7] = [
    ("normal, rate 0.9", |x, rng| autoregress(x, 0.9, rng)),
    ("normal, rate 0.995", |x, rng| autoregress(x, 0.995, rng)),
    ("log-normal, rate 0.95", |x, rng| {
        (2.0 * autoregress(x.ln() / 2.0, 0.95, rng)).exp()
    }),
    ("Cauchy, scaled steps", |x, rng| {
        (1.0 + x * x).sqrt() * rng.normal() / (2.0 * rng.exponential()).sqrt()
    }),
    ("Laplace, random walk", |x, rng| {
        metropolis(x, 0.5, |x| -x.abs(), rng)
    }),
    ("a minor mode, random walk", |x, rng| {
        let ln_density =
            |x: f64| ((-x * x / 2.0).exp() + 0.05 * (-(x - 6.0).powi(2) / 2.0).exp()).ln();
        metropolis(x, 1.5, ln_density, rng)
    }),
    ("Poisson, thinned and refilled", |x, rng| {
        rng.binomial(x, 0.9) + rng.poisson(0.3)
    }),
];

/// In how many runs each kind shows, and then in how many any does.
fn counts(kernel: Kernel, draws: usize, seeds: std::ops::Range<u64>) -> [usize; 4] {
    let mut counts = [0; 4];
    for seed in seeds {
        let columns = simulate(&["x"], 1.0, draws, seed, |x, rng| x[0] = kernel(x[0], rng));
        let evidence = estimate(&columns, &Settings::default()).unwrap().evidence;
        for (count, kind) in counts.iter_mut().zip(KINDS) {
            *count += usize::from(evidence.iter().any(|sign| sign.kind == kind));
        }
        counts[3] += usize::from(!evidence.is_empty());
    }
    counts
}

/// At the rates of `evidence_table`, about one set of seeds in 15 would fail: the signs are weak
/// by design, and more runs would take too long.
#[test]
fn every_kind_shows_on_a_chain_with_no_gap() {
    let found = counts(NO_GAP, 40_000, 0..12);
    assert!(
        found.iter().all(|&count| count >= 2) && found[3] >= 8,
        "{found:?}"
    );
}

/// With false alarms in 1% of runs, more than 4 of 35 have a chance of 3e-5.
#[test]
fn chains_with_a_gap_seldom_show_any() {
    let alarms = WITH_GAP.map(|(_, kernel)| counts(kernel, 10_000, 0..5)[3]);
    assert!(alarms.iter().sum::<usize>() <= 4, "{alarms:?}");
}

/// The table in `docs/gap-estimates.md`.
#[test]
#[ignore = "takes minutes"]
fn evidence_table() {
    let runs = 20;
    for (name, kernel) in [("Cauchy, random walk", NO_GAP)]
        .into_iter()
        .chain(WITH_GAP)
    {
        let found = [1000, 10_000, 40_000].map(|draws| counts(kernel, draws, 100..100 + runs));
        println!("{name:32}{found:?}");
    }
}
