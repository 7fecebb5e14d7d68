//! Bounds on the mixing time.

use gibbous_scan::with_threads;
use gibbous_simplex::{MixingOptions, MixingReport, Phases};

use super::*;

fn report(chain: &PairChain, epsilon: f64) -> MixingReport {
    let options = MixingOptions {
        epsilon,
        confidence: 1.0 - ALPHA,
        seed: 1,
        effort: 8_000_000,
    };
    chain.mixing(&options).unwrap()
}

#[test]
fn the_proven_bounds_have_their_known_values() {
    let proven = chain("complete:8").proven_bounds(0.25).unwrap();
    assert_eq!(
        proven.phases,
        Some(Phases {
            proportional: 189,
            subset: 27
        })
    );
    assert_eq!((proven.lower, proven.upper), (9, Some(216)));
    // 3 * 16 * (25/28)^(t/3) and 0.5 * (6/7)^t reach 0.005 and 0.01.
    let table = chain("narrow-table:8").proven_bounds(0.01).unwrap();
    assert_eq!((table.lower, table.phases.unwrap().proportional), (26, 243));
    assert_eq!(
        chain("path:1000000").proven_bounds(0.25).unwrap().upper,
        None
    );
}

#[test]
fn every_upper_bound_lies_above_every_lower_one() {
    let names = [
        "complete:2",
        "complete:8",
        "cycle:12",
        "path:6",
        "hypercube:4",
        "dihedral:5",
        "symmetric:4",
        "narrow-table:2",
        "narrow-table:33",
    ];
    for chain in names.map(chain).into_iter().chain([kite()]) {
        let report = report(&chain, 0.25);
        let (coupling, upper) = (report.coupling.unwrap(), report.upper.unwrap());
        assert!(
            report.proven.lower <= report.lower && report.lower <= upper,
            "{report}"
        );
        assert!(
            coupling.limit <= 0.25 && report.connection.is_some(),
            "{report}"
        );
        assert!(
            chain.size() == 2 || 2 * upper < report.proven.upper.unwrap(),
            "{report}"
        );
        let lagged = report.lagged.and_then(|lagged| lagged.steps);
        assert!(lagged.is_none_or(|steps| steps >= report.lower), "{report}");
    }
}

#[test]
fn fresh_runs_bear_out_the_upper_bound() {
    let (chain, rng) = (chain("cycle:8"), &mut stream(0));
    let phases = Phases::within(report(&chain, 0.1).upper.unwrap());
    let (rate, _) = mean_and_error((0..10_000).map(|_| {
        let (mut x, mut y) = (chain.corner().unwrap(), chain.draw(rng));
        f64::from(!chain.couple([&mut x, &mut y], phases, rng))
    }));
    assert!((0.02..0.1).contains(&rate), "{rate}");
}

#[test]
fn the_chain_is_still_far_from_uniform_at_the_lower_bound() {
    let (chain, rng) = (chain("cycle:24"), &mut stream(1));
    let report = report(&chain, 0.25);
    assert!(report.decay > Some(report.proven.lower), "{report}");
    // The near half of the cycle holds over 0.6 far more often than in an exact draw.
    let is_lopsided = |x: &[f64]| f64::from(x[..6].iter().chain(&x[18..]).sum::<f64>() > 0.6);
    let (difference, error) = mean_and_error((0..2000).map(|_| {
        let mut x = chain.corner().unwrap();
        chain.advance(&mut x, report.lower - 1, rng);
        is_lopsided(&x) - is_lopsided(&chain.draw(rng))
    }));
    assert!(difference - FAR * error > 0.25);
}

#[test]
fn threads_change_nothing() {
    let on = |threads| with_threads(threads, || report(&chain("complete:4"), 0.25));
    assert_eq!(on(1), on(3));
}

#[test]
fn a_slow_chain_falls_back_on_the_proof() {
    let report = report(&chain("cycle:100000"), 0.25);
    assert_eq!((report.coupling, report.confidence), (None, 1.0));
    assert_eq!(
        (report.upper, &report.starts[..]),
        (report.proven.upper, "every start")
    );
    assert!(report.to_string().contains("would take too long"));
}
