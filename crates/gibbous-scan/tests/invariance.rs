//! On finite targets: scans keep the target exactly, and the driver runs the
//! kernel that was computed.

use gibbous_scan::{
    Chain, Conditional, Context, Footprint, Key, Scan, Step, StepError, Stream, from_fn,
    push_forward,
};

const SHAPE: [usize; 3] = [2, 3, 2];

type State = [usize; 3];

struct Target {
    states: Vec<State>,
    probabilities: Vec<f64>,
}

impl Target {
    /// About a fifth of the grid is left out, so supports are not products.
    fn random(rng: &mut Stream) -> Self {
        let grid = (0..SHAPE.iter().product()).map(|i: usize| [i / 6, i / 2 % 3, i % 2]);
        let states: Vec<State> = grid.filter(|_| rng.uniform() > 0.2).collect();
        let weights: Vec<f64> = states.iter().map(|_| 0.1 + rng.exponential()).collect();
        let total: f64 = weights.iter().sum();
        let probabilities = weights.iter().map(|weight| weight / total).collect();
        Self {
            states,
            probabilities,
        }
    }

    fn position(&self, state: &State) -> usize {
        self.states.iter().position(|other| other == state).unwrap()
    }

    fn step(&self, block: &[u32]) -> Scan<Redraw<'_>> {
        Scan::step(Redraw {
            target: self,
            block: block.to_vec(),
            power: 1.0,
        })
    }

    fn random_scan(&self, depth: u32, rng: &mut Stream) -> Scan<Redraw<'_>> {
        if depth == 0 {
            let members = 1 + rng.below(6);
            return self.step(&(0..3).filter(|i| members >> i & 1 == 1).collect::<Vec<_>>());
        }
        let parts: Vec<_> = (0..2 + rng.below(2))
            .map(|_| self.random_scan(rng.below(depth as usize) as u32, rng))
            .collect();
        match rng.below(3) {
            0 => Scan::cycle(parts),
            1 => Scan::mix(parts),
            _ => Scan::weighted(parts.into_iter().map(|part| (rng.exponential(), part))).unwrap(),
        }
    }

    fn push(&self, scan: &Scan<impl Step<State>>, law: &[f64]) -> Vec<f64> {
        push_forward(
            scan,
            &self.states,
            |state| state.map(|x| x as f64).to_vec(),
            law,
        )
        .unwrap()
    }

    fn kernel_row(&self, scan: &Scan<Redraw>, from: usize) -> Vec<f64> {
        let mut point_mass = vec![0.0; self.states.len()];
        point_mass[from] = 1.0;
        self.push(scan, &point_mass)
    }

    /// The L1 norm of `pi K - pi`.
    fn drift(&self, scan: &Scan<Redraw>) -> f64 {
        let after = self.push(scan, &self.probabilities);
        after
            .iter()
            .zip(&self.probabilities)
            .map(|(a, b)| (a - b).abs())
            .sum()
    }

    /// Whether the driver's transitions under `run` fit the kernel of `computed`.
    fn transitions_match(&self, run: &impl Step<State>, computed: &Scan<Redraw>) -> bool {
        const DRAWS: f64 = 5000.0;
        // By Bernstein's inequality a cell strays with probability under
        // 2 exp(-25), so all the cells in this file do under once in a million.
        const EXPONENT: f64 = 25.0;
        let mut chain = Chain::new(self.states[0], 7, 0, 0);
        self.states.iter().enumerate().all(|(from, start)| {
            let mut counts = vec![0.0; self.states.len()];
            for _ in 0..DRAWS as usize {
                chain.state = *start;
                chain.advance(run, 1, &mut ()).unwrap();
                counts[self.position(&chain.state)] += 1.0;
            }
            counts
                .iter()
                .zip(self.kernel_row(computed, from))
                .all(|(count, p)| {
                    let error = (count - DRAWS * p).abs();
                    error * error <= 2.0 * EXPONENT * (DRAWS * p * (1.0 - p).abs() + error / 3.0)
                })
        })
    }
}

/// An exact step for the target raised to `power`: any value but 1 is a planted bug.
#[derive(Clone)]
struct Redraw<'a> {
    target: &'a Target,
    block: Vec<u32>,
    power: f64,
}

impl Redraw<'_> {
    fn weights(&self, from: &State) -> Vec<f64> {
        let reachable =
            |to: &State| (0..3).all(|i| from[i] == to[i] || self.block.contains(&(i as u32)));
        let states = self.target.states.iter().zip(&self.target.probabilities);
        states
            .map(|(to, p)| {
                if reachable(to) {
                    p.powf(self.power)
                } else {
                    0.0
                }
            })
            .collect()
    }
}

impl Conditional<State> for Redraw<'_> {
    fn draw(&self, state: &mut State, rng: &mut Stream) -> Result<(), StepError> {
        *state = self.target.states[rng.weighted(&self.weights(state))];
        Ok(())
    }

    fn ln_density(&self, state: &mut State) -> f64 {
        let weights = self.weights(state);
        (weights[self.target.position(state)] / weights.iter().sum::<f64>()).ln()
    }
}

impl Step<State> for Redraw<'_> {
    fn update(&self, state: &mut State, context: &mut Context) -> Result<(), StepError> {
        self.draw(state, &mut context.rng)
    }

    fn footprint(&self) -> Footprint {
        let reads = (0..3).filter(|i| !self.block.contains(i)).collect();
        Footprint {
            reads,
            writes: self.block.clone(),
        }
    }

    fn conditional(&self) -> Option<&dyn Conditional<State>> {
        Some(self)
    }
}

#[test]
fn every_nesting_keeps_the_target_and_a_wrong_conditional_does_not() {
    for case in 0..400 {
        let rng = &mut Key::new(1).with(case).stream();
        let target = Target::random(rng);
        let scan = target.random_scan(case as u32 % 5, rng);
        assert!(target.drift(&scan) < 1e-14, "case {case}");

        let tempered = target
            .step(&[0, 1])
            .map(|step| Redraw { power: 0.9, ..step });
        assert!(
            target.drift(&Scan::mix([scan, tempered])) > 1e-6,
            "case {case}"
        );
    }
}

#[test]
fn the_kernel_matches_a_worked_example() {
    let states = vec![[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]];
    let target = Target {
        states,
        probabilities: vec![0.4, 0.1, 0.1, 0.4],
    };
    let (a, b) = (target.step(&[0]), target.step(&[1]));
    for (scan, expected) in [
        (
            Scan::cycle([a.clone(), b.clone()]),
            [0.64, 0.16, 0.04, 0.16],
        ),
        (
            Scan::weighted([(1.0, a), (3.0, b)]).unwrap(),
            [0.8, 0.15, 0.05, 0.0],
        ),
    ] {
        let row = target.kernel_row(&scan, 0);
        assert!(
            row.iter().zip(expected).all(|(p, q)| (p - q).abs() < 1e-15),
            "{row:?}"
        );
    }
}

#[test]
fn the_driver_follows_the_exact_kernel() {
    for case in 0..20 {
        let rng = &mut Key::new(2).with(case).stream();
        let target = Target::random(rng);
        let scan = target.random_scan(case as u32 % 4, rng);
        assert!(target.transitions_match(&scan, &scan), "case {case}");
    }
}

#[test]
fn a_step_that_repeats_a_scan_gets_fresh_randomness() {
    let target = Target::random(&mut Key::new(3).stream());
    let inner = Scan::mix([0, 1, 2].map(|i| target.step(&[i])));
    let twice = from_fn(inner.footprint(), |state: &mut State, context| {
        inner.update(state, context)?;
        inner.update(state, context)
    });
    assert!(target.transitions_match(&twice, &Scan::cycle([inner.clone(), inner.clone()])));
}

#[test]
fn planted_driver_bugs_are_caught() {
    let target = Target::random(&mut Key::new(3).stream());
    let [a, b] = [0, 1].map(|i| target.step(&[i]));
    let cycle = Scan::cycle([a.clone(), b.clone()]);

    let reversed = Scan::cycle([b.clone(), a.clone()]);
    assert!(!target.transitions_match(&reversed, &cycle));

    let shares_a_stream = from_fn(cycle.footprint(), |state: &mut State, context| {
        cycle
            .steps()
            .try_for_each(|step| step.update(state, &mut context.clone()))
    });
    assert!(!target.transitions_match(&shares_a_stream, &cycle));

    assert!(!target.transitions_match(&Scan::<Redraw>::cycle([]), &cycle));

    let weighted = Scan::weighted([(1.0, a.clone()), (2.0, b.clone())]).unwrap();
    assert!(!target.transitions_match(&Scan::mix([a, b]), &weighted));
}

#[test]
fn only_exact_steps_and_matching_lengths_are_pushed_forward() {
    let scan = Scan::step(from_fn(Footprint::default(), |_: &mut f64, _| Ok(())));
    let refusal = |law| {
        push_forward(&scan, &[0.0], |x| vec![*x], law)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&[1.0]).contains("exact steps"));
    assert!(refusal(&[0.5, 0.5]).contains("one probability"));
}
