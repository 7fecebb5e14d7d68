//! Couplings of steps written by hand, against laws known exactly.

use gibbous_coupling::{
    CoupledStep, Experiment, LagBound, Law, Maximal, Shared, Trial, couple, proportion_limit,
};
use gibbous_math::fit::ks_p_value;
use gibbous_math::special::phi;
use gibbous_scan::{
    Conditional, Context, Footprint, Key, Scan, Step, StepError, Stream, from_fn, push_forward,
    with_threads,
};

/// A correct coupling fails a test on about one seed in a million: never reseed to pass.
const ALPHA: f64 = 1e-6;
const SEED: u64 = 1;

struct Normal(f64, f64);

impl Law for Normal {
    fn draw(&mut self, x: &mut [f64], rng: &mut Stream) -> Result<(), StepError> {
        x[0] = self.0 + self.1 * rng.normal();
        Ok(())
    }

    fn ln_density(&mut self, x: &[f64]) -> f64 {
        -0.5 * ((x[0] - self.0) / self.1).powi(2) - self.1.ln()
    }
}

fn coupled_draws(mut p: Normal, mut q: Normal, reach: f64) -> Vec<[f64; 2]> {
    let draw = |k| {
        let (mut x, mut y, key) = ([0.0], [0.0], Key::new(SEED).with(k));
        couple([&mut p, &mut q], [&mut x, &mut y], reach, key).unwrap();
        [x[0], y[0]]
    };
    (0..20_000).map(draw).collect()
}

fn fit(draws: impl Iterator<Item = f64>, Normal(mean, sd): Normal) -> f64 {
    ks_p_value(&mut draws.collect::<Vec<_>>(), |x| phi((x - mean) / sd))
}

#[test]
fn both_draws_have_their_own_law_at_any_reach() {
    for reach in [0.0, 0.5, f64::INFINITY] {
        let draws = coupled_draws(Normal(0.0, 1.0), Normal(0.7, 1.5), reach);
        assert!(fit(draws.iter().map(|draw| draw[0]), Normal(0.0, 1.0)) > ALPHA / 6.0);
        assert!(fit(draws.iter().map(|draw| draw[1]), Normal(0.7, 1.5)) > ALPHA / 6.0);
    }
    // The usual mistake: after a failure, to draw from the whole law and not from its remainder.
    let rng = &mut Key::new(SEED).stream();
    let draws = coupled_draws(Normal(0.0, 1.0), Normal(0.7, 1.5), f64::INFINITY);
    let careless = |[x, y]: [f64; 2]| if x == y { y } else { 0.7 + 1.5 * rng.normal() };
    assert!(fit(draws.into_iter().map(careless), Normal(0.7, 1.5)) < ALPHA);
}

#[test]
fn draws_are_equal_as_often_as_they_can_be() {
    let draws = coupled_draws(Normal(0.0, 1.0), Normal(1.0, 1.0), f64::INFINITY);
    let equal = draws.iter().filter(|[x, y]| x == y).count() as f64 / draws.len() as f64;
    // Five standard errors.
    assert!((equal - 2.0 * phi(-0.5)).abs() < 0.0172, "{equal}");
}

/// Redraws one of three spins in a row, which tend to agree.
struct Spin(usize);

impl Spin {
    fn chance_of_one(&self, x: &[f64; 3]) -> f64 {
        let neighbours = (0..3).filter(|&k| self.0.abs_diff(k) == 1);
        let field: f64 = neighbours.map(|k| 2.0 * x[k] - 1.0).sum();
        1.0 / (1.0 + (-2.5 * field).exp())
    }
}

impl Conditional<[f64; 3]> for Spin {
    fn draw(&self, x: &mut [f64; 3], rng: &mut Stream) -> Result<(), StepError> {
        x[self.0] = f64::from(rng.uniform() < self.chance_of_one(x));
        Ok(())
    }

    fn ln_density(&self, x: &mut [f64; 3]) -> f64 {
        (1.0 - x[self.0] - self.chance_of_one(x)).abs().ln()
    }
}

impl Step<[f64; 3]> for Spin {
    fn update(&self, x: &mut [f64; 3], context: &mut Context) -> Result<(), StepError> {
        self.draw(x, &mut context.rng)
    }

    fn footprint(&self) -> Footprint {
        Footprint {
            reads: vec![0, 1, 2],
            writes: vec![self.0 as u32],
        }
    }

    fn conditional(&self) -> Option<&dyn Conditional<[f64; 3]>> {
        Some(self)
    }
}

fn experiment(pairs: u64, cap: u64) -> Experiment {
    Experiment {
        key: Key::new(SEED),
        pairs,
        cap,
        lag: None,
    }
}

fn bound_from_zeros(scan: &impl CoupledStep<[f64; 3]>, experiment: Experiment) -> LagBound {
    let meet = |trial: Trial| trial.run(scan, [[0.0; 3]; 2], PartialEq::eq);
    experiment.run(meet).unwrap()
}

fn spins() -> Scan<Spin> {
    let step = |k| Scan::step(Spin(k));
    Scan::cycle([step(1), Scan::mix([step(0), step(2)])])
}

#[test]
fn the_bound_lies_above_the_exact_distance_and_near_it() {
    let states: Vec<_> = (0..8)
        .map(|k| [1, 2, 4].map(|bit| f64::from(k & bit > 0)))
        .collect();
    let mut laws = vec![(0..8).map(|k| f64::from(k == 0)).collect::<Vec<_>>()];
    for t in 0..1000 {
        laws.push(push_forward(&spins(), &states, |x| x.to_vec(), &laws[t]).unwrap());
    }
    let distance = |t: usize| -> f64 {
        let gaps = laws[t].iter().zip(&laws[1000]).map(|(a, b)| (a - b).abs());
        0.5 * gaps.sum::<f64>()
    };
    let experiment = experiment(4000, 10_000);
    let maximal = bound_from_zeros(&spins().map(Maximal::new), experiment);
    let shared = bound_from_zeros(&spins().map(Shared), experiment);
    for bound in [maximal, shared] {
        for t in 0..100 {
            let point = bound.at(t as u64, 1.0 - ALPHA / 200.0).unwrap();
            assert!(point.limit >= distance(t), "{point:?}");
            assert!(point.estimate < 1.3 * distance(t) + 0.03, "{point:?}");
        }
    }
}

#[test]
fn threads_change_nothing() {
    let scan = spins().map(Maximal::new);
    let run = |threads| with_threads(threads, || bound_from_zeros(&scan, experiment(200, 10_000)));
    assert_eq!(run(1), run(3));
}

#[test]
fn one_capped_pair_voids_the_bound() {
    let bound = LagBound::new(10, (0..1000).map(|k| (k != 500).then_some(1)));
    assert_eq!((bound.pairs(), bound.unmet()), (1000, 1));
    assert_eq!(bound.mixing_time(0.9, 0.5), None);
    assert_eq!((bound.at(1000, 0.5), bound.mean_time()), (None, None));
    assert!(bound.curve(10, 0.5).is_empty());

    let scan = spins().map(Maximal::new);
    for lag in [None, Some(100)] {
        let capped = Experiment {
            lag,
            ..experiment(1000, 3)
        };
        assert!(bound_from_zeros(&scan, capped).is_void());
    }
}

#[test]
fn a_step_with_no_conditional_is_named() {
    let footprint = Spin(2).footprint();
    let step = Maximal::new(from_fn(footprint, |_: &mut [f64; 3], _| Ok(())));
    let context = &mut Context::new(Key::new(SEED), 0, false);
    let refusal = step.update_pair([&mut [0.0; 3], &mut [1.0; 3]], context);
    assert!(refusal.unwrap_err().to_string().contains("coordinates [2]"));
}

#[test]
fn the_limit_for_a_proportion_is_clopper_pearson() {
    assert!((proportion_limit(0, 100, 0.95) - (1.0 - 0.05_f64.powf(0.01))).abs() < 1e-12);
    assert!((proportion_limit(9, 10, 0.95) - 0.95_f64.powf(0.1)).abs() < 1e-12);
    assert_eq!(proportion_limit(10, 10, 0.95), 1.0);
}

/// For times with `P(m > t) = r^t`, the true bound is `r^t / (1 - r^L)`.
#[test]
fn the_mixing_time_is_too_short_no_more_often_than_stated() {
    const RATE: f64 = 0.98;
    const REPLICATES: u64 = 1000;
    for lag in [20, 200] {
        let truth = (0.25 * (1.0 - RATE.powi(lag))).ln() / RATE.ln();
        let is_too_short = |&replicate: &u64| {
            let rng = &mut Key::new(SEED).with(replicate).stream();
            let times = (0..60).map(|_| Some((rng.exponential() / -RATE.ln()).ceil() as u64));
            let time = LagBound::new(lag as u64, times).mixing_time(0.25, 0.95);
            (time.unwrap() as f64) < truth
        };
        let errors = (0..REPLICATES).filter(is_too_short).count();
        // A rate of 5% passes 86 in 1000 about once in a million.
        assert!(errors <= 86, "{errors} errors at a lag of {lag}");
    }
}
