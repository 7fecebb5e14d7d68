//! A user's own steps: a right one passes, and planted bugs are caught.

use gibbous_check::{Joint, Kind, Report, Settings, Verdict};
use gibbous_scan::{Context, Footprint, Stream, from_fn};

const SHAPE: f64 = 3.0;

/// A gamma rate, and five exponential waits.
struct Waits;

struct State {
    rate: f64,
    waits: [f64; 5],
}

impl Joint for Waits {
    type State = State;

    fn draw(&self, rng: &mut Stream) -> State {
        let rate = rng.gamma(SHAPE);
        let waits = [(); 5].map(|()| rng.exponential() / rate);
        State { rate, waits }
    }

    fn start(&self, drawn: &State, _: &mut Stream) -> State {
        State {
            rate: 10.0,
            waits: drawn.waits,
        }
    }

    fn statistics(&self, state: &State) -> Vec<(&str, f64)> {
        let total: f64 = state.waits.iter().sum();
        let ln_likelihood = 5.0 * state.rate.ln() - state.rate * total;
        vec![("rate", state.rate), ("likelihood", ln_likelihood)]
    }
}

/// A right step fails on one seed in a million: never reseed to pass.
fn strict() -> Settings {
    Settings {
        false_alarm_rate: 1e-6,
        iterations: 100,
        ..Settings::default()
    }
}

fn check(settings: &Settings, rate: impl Fn(&State, &mut Stream) -> f64 + Send + Sync) -> Report {
    let footprint = Footprint {
        reads: vec![0],
        writes: vec![0],
    };
    let step = from_fn(footprint, |state: &mut State, context: &mut Context| {
        state.rate = rate(state, &mut context.rng);
        Ok(())
    });
    gibbous_check::step(&Waits, &step, settings).unwrap()
}

fn exact(state: &State, rng: &mut Stream) -> f64 {
    rng.gamma(SHAPE + 5.0) / (1.0 + state.waits.iter().sum::<f64>())
}

/// A walk on the log of the rate, for which `jacobian` should be 1.
fn walk(width: f64, jacobian: f64) -> impl Fn(&State, &mut Stream) -> f64 {
    move |state, rng| {
        let total = 1.0 + state.waits.iter().sum::<f64>();
        let ln_density = |x: f64| (SHAPE + 4.0 + jacobian) * x.ln() - total * x;
        let proposal = state.rate * (width * rng.normal()).exp();
        let is_accepted = -rng.exponential() < ln_density(proposal) - ln_density(state.rate);
        if is_accepted { proposal } else { state.rate }
    }
}

fn failed(report: &Report) -> Vec<Kind> {
    let failures = report.tests.iter().filter(|test| !test.findings.is_empty());
    failures.map(|test| test.kind).collect()
}

#[test]
fn right_steps_pass() {
    for report in [check(&strict(), exact), check(&strict(), walk(0.5, 1.0))] {
        assert_eq!(report.verdict, Verdict::Passed, "{report}");
    }
}

#[test]
fn each_test_catches_each_planted_bug() {
    let miscounts = check(&strict(), |state, rng| {
        rng.gamma(SHAPE + 6.0) / (1.0 + state.waits.iter().sum::<f64>())
    });
    let ignores_data = check(&strict(), |_, rng| rng.gamma(SHAPE));
    let forgets_jacobian = check(&strict(), walk(0.5, 0.0));
    for report in [&miscounts, &ignores_data, &forgets_jacobian] {
        assert_eq!(
            failed(report),
            [Kind::Invariance, Kind::Calibration],
            "{report}"
        );
        assert_eq!(report.verdict, Verdict::Failed);
    }
    // The prior is kept, so only the statistic with data in it can tell.
    let [finding] = &ignores_data.tests[0].findings[..] else {
        panic!("{ignores_data}")
    };
    assert_eq!(finding.statistic, "likelihood");
    assert!(ignores_data.to_string().contains("likelihood: p = "));
}

#[test]
fn still_and_slow_steps_are_told_from_wrong_ones() {
    let still = check(&strict(), |state, _| state.rate);
    assert_eq!(still.verdict, Verdict::Stuck);
    assert_eq!(still.unmoved, ["rate", "likelihood"]);
    assert_eq!(
        check(&strict(), walk(1e-3, 1.0)).verdict,
        Verdict::Unconverged
    );
}

#[test]
fn a_rare_nan_fails() {
    let report = check(&strict(), |state, rng| match rng.below(1000) {
        0 => f64::NAN,
        _ => exact(state, rng),
    });
    assert_eq!(report.verdict, Verdict::Failed);
    assert!(report.to_string().contains("rate: NaN in"), "{report}");
}

#[test]
fn false_alarms_are_no_commoner_than_stated() {
    let fails = |&seed: &u64| {
        let settings = Settings {
            replicates: 100,
            calibrations: 50,
            iterations: 40,
            false_alarm_rate: 0.1,
            seed,
            threads: 1,
            ..strict()
        };
        check(&settings, walk(0.5, 1.0)).verdict != Verdict::Passed
    };
    // 4.9 sds above the mean count at the stated rate.
    assert!((0..300).filter(fails).count() < 56);
}
