//! The two-phase and the Markovian coupling.

use gibbous_coupling::Experiment;
use gibbous_simplex::Phases;

use super::*;

#[test]
fn the_two_phase_coupling_has_its_known_success_rates() {
    let rng = &mut stream(0);
    let cases: [(_, _, &[_]); 6] = [
        (
            "complete:8",
            4000,
            &[
                (0, 40, 0.412),
                (20, 40, 0.747),
                (40, 40, 0.914),
                (80, 40, 0.993),
                (40, 20, 0.726),
            ],
        ),
        (
            "complete:32",
            1500,
            &[
                (100, 200, 0.048),
                (200, 200, 0.294),
                (400, 200, 0.851),
                (800, 200, 0.998),
                (400, 100, 0.596),
            ],
        ),
        (
            "cycle:8",
            4000,
            &[
                (0, 40, 0.068),
                (50, 40, 0.508),
                (100, 40, 0.839),
                (200, 40, 0.990),
                (100, 20, 0.677),
            ],
        ),
        (
            "cycle:32",
            600,
            &[
                (4000, 200, 0.0),
                (8000, 200, 0.285),
                (16_000, 200, 0.986),
                (8000, 100, 0.172),
            ],
        ),
        (
            "narrow-table:8",
            4000,
            &[
                (0, 40, 0.633),
                (20, 40, 0.875),
                (40, 40, 0.963),
                (80, 40, 0.997),
                (40, 20, 0.851),
            ],
        ),
        (
            "narrow-table:32",
            1500,
            &[
                (100, 200, 0.378),
                (200, 200, 0.725),
                (400, 200, 0.969),
                (800, 200, 1.0),
                (400, 100, 0.858),
            ],
        ),
    ];
    for (name, runs, rates) in cases {
        let chain = chain(name);
        for &(proportional, subset, expected) in rates {
            let phases = Phases {
                proportional,
                subset,
            };
            let successes = (0..runs).filter(|_| {
                let (mut x, mut y) = (chain.corner().unwrap(), chain.draw(rng));
                let succeeded = chain.couple([&mut x, &mut y], phases, rng);
                assert_eq!(succeeded, x == y);
                succeeded
            });
            assert_rate(
                successes.count(),
                runs,
                expected,
                &format!("{name}, {phases:?}"),
            );
        }
    }
}

/// The known rates come from over five times as many runs, and have three decimals.
pub(super) fn assert_rate(successes: usize, runs: usize, expected: f64, case: &str) {
    let (rate, runs) = (successes as f64 / runs as f64, runs as f64);
    let error = (1.2 * expected * (1.0 - expected) / runs).sqrt();
    assert!(
        (rate - expected).abs() < FAR * error + 5.0 / runs,
        "{case}: {rate}, not {expected}"
    );
}

/// Runs `couple` from `starts`. Returns the larger discrepancy of the copies from plain runs of
/// `steps`, and that of the first copies that met.
fn discrepancies(
    chain: &PairChain,
    steps: u64,
    starts: impl Fn(&mut Stream) -> [Vec<f64>; 2],
    couple: impl Fn([&mut [f64]; 2], &mut Stream) -> bool,
) -> (f64, f64) {
    let rng = &mut stream(1);
    let [mut firsts, mut seconds, mut met, mut plain, mut others] = [const { Vec::new() }; 5];
    for _ in 0..20_000 {
        let ([mut x, mut y], [mut alone, mut other]) = (starts(rng), starts(rng));
        chain.advance(&mut alone, steps, rng);
        chain.advance(&mut other, steps, rng);
        if couple([&mut x, &mut y], rng) {
            met.push(x.clone());
        }
        firsts.push(x);
        seconds.push(y);
        plain.push(alone);
        others.push(other);
    }
    assert!(met.len() > 2000, "{}: few met", chain.name());
    let worst = discrepancy(&firsts, &plain).max(discrepancy(&seconds, &others));
    (worst, discrepancy(&met, &plain))
}

#[test]
fn each_copy_of_the_two_phase_coupling_is_an_ordinary_chain() {
    for (chain, steps) in [
        (chain("complete:4"), 7),
        (kite(), 25),
        (chain("narrow-table:5"), 9),
    ] {
        let phases = Phases {
            proportional: 1,
            subset: steps - 1,
        };
        let starts = |rng: &mut Stream| [chain.corner().unwrap(), chain.draw(rng)];
        let (all, met) = discrepancies(&chain, steps, starts, |copies, rng| {
            chain.couple(copies, phases, rng)
        });
        assert!(all < FAR, "{}: {all}", chain.name());
        assert!(
            met > FAR,
            "{}: keeping only successes went unnoticed",
            chain.name()
        );
    }
}

#[test]
fn each_copy_of_the_markovian_coupling_is_an_ordinary_chain() {
    // Close enough to try to meet at once, and with pairs so narrow that they often fail.
    let on_simplex = [[0.001, 0.002, 0.997], [0.01, 0.008, 0.982]];
    for (name, steps, starts) in [
        ("complete:3", 3, on_simplex),
        ("path:3", 4, on_simplex),
        ("narrow-table:3", 3, [[2.0, 1.0, 0.0], [1.95, 1.0, 0.05]]),
    ] {
        let (chain, starts) = (chain(name), |_: &mut Stream| starts.map(Vec::from));
        let (all, met) = discrepancies(&chain, steps, starts, |[x, y], rng| {
            let time = chain.meet([x, y], steps, rng);
            chain.advance_together([x, y], steps - time.unwrap_or(steps), rng);
            time.is_some()
        });
        assert!(all < FAR, "{name}: {all}");
        assert!(met > FAR, "{name}: keeping only meetings went unnoticed");
    }
}

#[test]
fn the_markovian_coupling_has_its_known_meeting_times() {
    let rng = &mut stream(2);
    for (name, runs, expected) in [
        ("complete:8", 2000, 146.0),
        ("complete:32", 400, 1900.0),
        ("cycle:8", 2000, 289.0),
        ("cycle:32", 100, 25_000.0),
        ("narrow-table:8", 2000, 132.0),
        ("narrow-table:32", 400, 1750.0),
    ] {
        let chain = chain(name);
        let (mean, error) = mean_and_error((0..runs).map(|_| {
            let (mut x, mut y) = (chain.corner().unwrap(), chain.draw(rng));
            chain.meet([&mut x, &mut y], 1_000_000, rng).unwrap() as f64
        }));
        // The known values have two or three digits.
        assert!(
            (mean - expected).abs() < FAR * error + 0.02 * expected,
            "{name}: {mean}"
        );
    }
}

#[test]
fn a_capped_pair_voids_the_lag_bound() {
    let chain = chain("complete:8");
    let time = |cap| {
        let experiment = Experiment {
            key: Key::new(1),
            pairs: 200,
            cap,
            lag: Some(500),
        };
        let bound = chain
            .lag_bound(&chain.corner().unwrap(), &experiment)
            .unwrap();
        bound.mixing_time(0.25, 0.95)
    };
    assert!(time(100_000).is_some_and(|steps| (100..300).contains(&steps)));
    assert_eq!(time(150), None);
}
