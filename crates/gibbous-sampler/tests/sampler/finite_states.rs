//! Finite states that are summed out by variable elimination, against enumeration.

use gibbous_math::{Key, Stream};
use gibbous_sampler::Plan;

use crate::harness::Twin::Edits;
use crate::harness::{CASE, Case};
use crate::setup::{SEED, ln_joint};
use crate::summed::{assert_marginal, collapsing, fits, ln_sum, recovered, slot};

const PARAMETERS: [&str; 3] = ["a", "b", "p"];
const DATA_SETS: usize = 6;
const DRAWS: u64 = 6000;

/// A variable to sum out, with its least value and its number of values.
type Variable = (&'static str, usize, usize);

/// Every joint value of the summed unknowns, numbered with the first unknown varying fastest.
struct Enumeration {
    plan: Plan,
    /// Each unknown's slot, least value and number of values.
    digits: Vec<(usize, usize, usize)>,
}

impl Enumeration {
    fn new(relations: &str, values: &str, variables: &[Variable]) -> Self {
        let priors = PARAMETERS.map(|name| format!("{name} ~ dbeta(2, 3)"));
        let names: Vec<_> = variables.iter().map(|variable| variable.0).collect();
        let text = format!("{} {relations}", priors.join(" "));
        let plan = collapsing(&text, values, &names.join(", "))
            .unwrap_or_else(|error| panic!("{values}: {error}"));
        let collapses = &plan.report().collapsed;
        assert!(
            collapses.iter().all(|c| c.method == "variable elimination"),
            "{}",
            plan.report()
        );
        let model = plan.model();
        let digit = |slot: usize| {
            let prior = model.prior(slot as u32);
            let name = model.variables()[prior.variable].name();
            let &(_, least, count) = variables.iter().find(|variable| variable.0 == name)?;
            prior.is_informative.then_some((slot, least, count))
        };
        let digits: Vec<_> = (0..model.unknowns().len()).filter_map(digit).collect();
        assert!(!digits.is_empty(), "{values}");
        Enumeration { plan, digits }
    }

    /// The summed slots hold their least values, which a right sum does not read.
    fn state(&self, parameters: [f64; 3]) -> (Vec<f64>, [usize; 3]) {
        let slots = PARAMETERS.map(|name| slot(self.plan.model(), name));
        let mut state = vec![1.0; self.plan.model().unknowns().len()];
        for &(slot, least, _) in &self.digits {
            state[slot] = least as f64;
        }
        for (slot, x) in slots.into_iter().zip(parameters) {
            state[slot] = x;
        }
        (state, slots)
    }

    fn logs(&self, state: &[f64]) -> Vec<f64> {
        let mut state = state.to_vec();
        let at = |mut cell: usize| {
            for &(slot, least, count) in &self.digits {
                state[slot] = (least + cell % count) as f64;
                cell /= count;
            }
            ln_joint(self.plan.model(), &state).max(f64::NEG_INFINITY)
        };
        let cells = self.digits.iter().map(|digit| digit.2).product();
        (0..cells).map(at).collect()
    }

    fn recovers(&self, state: &[f64], logs: &[f64]) -> bool {
        let name = |digit: &(usize, _, _)| self.plan.model().unknown_name(digit.0 as u32);
        let names: Vec<_> = self.digits.iter().map(name).collect();
        let cell = |row: &Vec<f64>| {
            assert_eq!(row.len(), names.len());
            let digits = row.iter().zip(&self.digits).rev();
            digits.fold(0, |cell, (&x, &(_, least, count))| {
                assert!((least..least + count).any(|k| k as f64 == x), "{row:?}");
                cell * count + x as usize - least
            })
        };
        let rows = recovered(&self.plan, state, &names.join(", "), DRAWS);
        let cells: Vec<_> = rows.iter().map(cell).collect();
        // Cumulative shares hardly see the fast digits, so each takes a turn as the slowest.
        let mut stride = 1;
        self.digits.iter().all(|&(_, _, count)| {
            stride *= count;
            let turned = |cell: usize| cell % stride * (logs.len() / stride) + cell / stride;
            let mut moved = logs.to_vec();
            for (cell, &ln) in logs.iter().enumerate() {
                moved[turned(cell)] = ln;
            }
            fits(cells.iter().map(|&cell| turned(cell)), &moved)
        })
    }
}

/// Checks the density, its slopes and the recovered states, for random data and parameters.
fn check(relations: &str, variables: &[Variable], values: impl Fn(&mut Stream) -> String) {
    let mut rng = Key::new(SEED).stream();
    for _ in 0..DATA_SETS {
        let values = values(&mut rng);
        let all = Enumeration::new(relations, &values, variables);
        let (state, slots) = all.state([(); 3].map(|()| 0.1 + 0.8 * rng.uniform()));
        let exact = |state: &[f64]| ln_sum(&all.logs(state));
        assert_marginal(&all.plan, &state, &slots, exact, &values);
        assert!(
            all.recovers(&state, &all.logs(&state)),
            "{values} at {state:?}"
        );
    }
}

fn dump(name: &str, dims: &str, cells: impl IntoIterator<Item = f64>) -> String {
    let text = |x: f64| x.to_string().replace("NaN", "NA");
    let cells: Vec<_> = cells.into_iter().map(text).collect();
    format!(
        "{name} <- structure(c({}), .Dim = c({dims}))\n",
        cells.join(", ")
    )
}

/// An array `y` of this shape, with random entries from `choices`.
fn drawn(dims: &'static [usize], choices: &'static [f64]) -> impl Fn(&mut Stream) -> String {
    move |rng| {
        let shape: Vec<_> = dims.iter().map(usize::to_string).collect();
        let cells = (0..dims.iter().product()).map(|_: usize| choices[rng.below(choices.len())]);
        dump("y", &shape.join(", "), cells)
    }
}

const SIGHTINGS: &[f64] = &[0.0, 0.0, 0.0, 0.0, 1.0, f64::NAN];
const READINGS: &[f64] = &[-1.3, -0.4, 0.2, 0.9, 1.6, 2.7];
const COUNTS: &[f64] = &[0.0, 0.0, 1.0, 2.0, 4.0];

#[test]
fn occupancy_by_product() {
    check(
        "for (i in 1:6) {
            z[i] ~ dbern(ilogit(a * i - 3 * b))
            for (j in 1:3) { y[i, j] ~ dbern(z[i] * p / j) }
        }",
        &[("z", 0, 2)],
        drawn(&[6, 3], SIGHTINGS),
    );
}

#[test]
fn a_mixture_by_index() {
    check(
        "mu <- c(-a, b, 1 + a * b)  tau <- c(1, 3 * a, 2)  w <- c(p, 1 - p, 0.5)
        for (i in 1:5) { z[i] ~ dcat(w)  y[i] ~ dnorm(mu[z[i]], tau[z[i]]) }",
        &[("z", 1, 3)],
        drawn(&[5], READINGS),
    );
}

#[test]
fn a_change_point_by_step() {
    check(
        "for (t in 1:9) { w[t] <- p^t  y[t] ~ dpois(a + 3 * b * step(t - k)) }  k ~ dcat(w)",
        &[("k", 1, 9)],
        drawn(&[9], COUNTS),
    );
}

#[test]
fn two_change_points_that_every_datum_sees() {
    check(
        "for (t in 1:6) { w[t] <- p^t  y[t] ~ dpois(a + 3 * b * step(t - k) * step(k + m - t)) }
        k ~ dcat(w)  m ~ dbin(p, 3)",
        &[("k", 1, 6), ("m", 0, 4)],
        drawn(&[6], COUNTS),
    );
}

#[test]
fn survival_with_ragged_starts_and_partly_known_states() {
    let relations = "for (i in 1:3) { for (t in (first[i] + 1):5) {
        z[i, t] ~ dbern(z[i, t - 1] * ilogit(3 * a - b * t))  y[i, t] ~ dbern(z[i, t] * p)
    } }";
    check(relations, &[("z", 0, 2)], |rng| {
        let first = [0, 1 + rng.below(2), rng.below(4)];
        let (mut y, mut z) = ([f64::NAN; 15], [f64::NAN; 15]);
        for (i, &first) in first.iter().enumerate() {
            z[i + 3 * first] = 1.0;
            for t in first + 1..5 {
                let is_seen = t < 4 && rng.below(3) == 0;
                y[i + 3 * t] = f64::from(is_seen);
                if is_seen && rng.below(2) == 0 {
                    z[i + 3 * t] = 1.0;
                }
            }
        }
        // A known death constrains the chain from its other end.
        if rng.below(2) == 0 {
            z[12] = 0.0;
        }
        let first = first.map(|t| t as f64 + 1.0);
        dump("first", "3", first) + &dump("y", "3, 5", y) + &dump("z", "3, 5", z)
    });
}

/// The third state is death, which is never left and never seen.
const MULTISTATE: &str = "
    move[1, 1:3] <- c(a * (1 - b), a * b, 1 - a)  see[1, 1:3] <- c(p, 0, 1 - p)
    move[2, 1:3] <- c(0.3 * a, 0.5, 0.5 - 0.3 * a)  see[2, 1:3] <- c(0.1, p / 2, 0.9 - p / 2)
    move[3, 1:3] <- c(0, 0, 1)  see[3, 1:3] <- c(0, 0, 1)
    z[1] ~ dcat(c(b, 1 - b, 0))
    for (t in 2:6) { z[t] ~ dcat(move[z[t - 1], ]) }
    for (t in 1:6) { y[t] ~ dcat(see[z[t], ]) }";

#[test]
fn a_multistate_chain_with_structural_zeros() {
    let sightings = drawn(&[6], &[1.0, 2.0, 3.0, 3.0, 3.0, 3.0, f64::NAN]);
    check(MULTISTATE, &[("z", 1, 3)], sightings);
}

#[test]
fn a_second_order_chain() {
    check(
        "z[1] ~ dbern(a)  z[2] ~ dbern(b)
        for (t in 3:7) { z[t] ~ dbern(ilogit(4 * a * z[t - 1] - 5 * b * z[t - 2])) }
        for (t in 1:7) { y[t] ~ dnorm(z[t], 2 * p) }",
        &[("z", 0, 2)],
        drawn(&[7], READINGS),
    );
}

#[test]
fn nested_indicators() {
    check(
        "for (i in 1:2) {
            w[i] ~ dbern(a)
            for (j in 1:3) { z[i, j] ~ dbern(w[i] * b)  y[i, j] ~ dbin(z[i, j] * p, 2) }
        }",
        &[("w", 0, 2), ("z", 0, 2)],
        drawn(&[2, 3], &[0.0, 0.0, 0.0, 0.0, 1.0, 2.0]),
    );
}

#[test]
fn states_compared_by_equals() {
    check(
        "for (i in 1:5) { z[i] ~ dcat(c(p, 1, 1 - p)) }
        for (i in 1:4) { y[i] ~ dpois(a * equals(z[i], 2) + 3 * b * equals(z[i], z[i + 1])) }
        y[5] ~ dpois(0.5 + equals(z[5], z[1]))",
        &[("z", 1, 3)],
        drawn(&[5], COUNTS),
    );
}

#[test]
fn a_total_of_indicators() {
    check(
        "for (i in 1:7) { z[i] ~ dbern(p^(i / 4)) }
        y[1] ~ dpois(a + b * sum(z))  y[2] ~ dpois(a + z[1])",
        &[("z", 0, 2)],
        drawn(&[2], COUNTS),
    );
}

#[test]
fn states_in_the_prior_of_an_unknown_that_stays() {
    check(
        "for (i in 1:3) { z[i] ~ dbern(p)  x[i] ~ dnorm(a, 1 + 9 * b * z[i])  y[i] ~ dnorm(x[i], b) }",
        &[("z", 0, 2)],
        drawn(&[3], READINGS),
    );
}

/// Nine sites with three possible histories: equal ones share a sum, but not a draw.
#[test]
fn equal_components_count_as_often_as_they_occur() {
    check(
        "for (i in 1:9) { z[i] ~ dbern(a)  y[i] ~ dbin(z[i] * p + (1 - z[i]) * b / 2, 2) }",
        &[("z", 0, 2)],
        drawn(&[9], &[0.0, 0.0, 1.0, 2.0]),
    );
}

#[test]
fn a_long_chain_does_not_underflow() {
    // With equal rows the states are independent, so the sum has a closed form.
    let relations = "a ~ dunif(0, 1)  for (k in 1:2) { move[k, 1:2] <- c(a, 1 - a) }
        z[1] ~ dcat(move[1, ])  for (t in 2:400) { z[t] ~ dcat(move[z[t - 1], ]) }
        for (t in 1:400) { y[t] ~ dexp(z[t]) }";
    let y = || (0..400).map(|t| f64::from(1 + t % 11));
    let plan = collapsing(relations, &dump("y", "400", y()), "z").unwrap();
    let (a, mut state) = (slot(plan.model(), "a"), vec![1.0; 401]);
    state[a] = 0.3;
    let exact = |state: &[f64]| {
        let density = |y: f64| state[a] * (-y).exp() + (1.0 - state[a]) * 2.0 * (-2.0 * y).exp();
        y().map(|y| density(y).ln()).sum::<f64>()
    };
    assert!(exact(&state) < -2000.0);
    assert_marginal(&plan, &state, &[a], exact, "400 states");
}

#[test]
fn states_from_a_slightly_wrong_chain_are_caught() {
    let chain = |text: &str| Enumeration::new(text, "y <- c(3, 1, 3, 3, 2, 3)", &[("z", 1, 3)]);
    let right = chain(MULTISTATE);
    let wrong = chain(&MULTISTATE.replace("c(0.3 * a, 0.5,", "c(0.3 * a, 0.7,"));
    let (state, _) = right.state([0.8, 0.4, 0.3]);
    let logs = right.logs(&state);
    assert!(right.recovers(&state, &logs) && !wrong.recovers(&state, &logs));
}

const ELIMINATED: Case = Case {
    collapse: "z",
    methods: &["variable elimination"],
    has_ratios: false,
    replicates: 1000,
    ..CASE
};

#[test]
fn occupancy_keeps_the_joint_law() {
    Case {
        model: "psi ~ dbeta(3, 3)  p ~ dbeta(3, 4)
            for (i in 1:5) { z[i] ~ dbern(psi)  for (j in 1:2) { y[i, j] ~ dbern(z[i] * p) } }",
        twin: Edits("z[i] * p", "z[i] * p * 0.6"),
        ..ELIMINATED
    }
    .check();
}

#[test]
fn a_hidden_chain_under_hmc_keeps_the_joint_law() {
    Case {
        model: "stay ~ dbeta(4, 2)  gap ~ dgamma(4, 4)
            move[1, 1:3] <- c(stay, 1 - stay, 0)  move[2, 1:3] <- c(0, stay, 1 - stay)
            move[3, 1:3] <- c(1 - stay, 0, stay)
            z[1] ~ dcat(c(1, 2, 1))  for (t in 2:4) { z[t] ~ dcat(move[z[t - 1], ]) }
            for (t in 1:4) { y[t] ~ dnorm(gap * z[t], 1) }",
        scan: "hmc[stay, gap]",
        methods: &["variable elimination", "HMC"],
        twin: Edits("gap * z[t], 1", "gap * z[t], 2"),
        ..ELIMINATED
    }
    .check();
}

#[test]
fn states_below_a_sampled_indicator_keep_the_joint_law() {
    Case {
        model: "p ~ dbeta(3, 3)
            for (i in 1:2) {
                w[i] ~ dbern(0.6)
                for (j in 1:2) { z[i, j] ~ dbern(0.5 * w[i])  y[i, j] ~ dpois(0.3 + 2 * p * z[i, j]) }
            }",
        twin: Edits("0.5 * w[i]", "0.75 * w[i]"),
        ..ELIMINATED
    }
    .check();
}
