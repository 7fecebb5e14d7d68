//! Chains of counts that are summed out together.

use gibbous_math::{Key, Univariate};
use gibbous_sampler::Plan;

use crate::harness::{CASE, Case, Twin};
use crate::setup::{SEED, data, plan};
use crate::summed::{assert_marginal, collapsing, fits, ln_sum, recovered, slot};

const SIZES: usize = 90;
const STAGES: usize = 4;
const NAMES: [&str; 4] = ["first", "omega", "gamma", "p"];

/// How a stage follows from the one before: as text, and as survival and mean recruits given the
/// parameters, the stage and the earlier size.
type Dynamics = (&'static str, fn(&[f64], f64, f64) -> [f64; 2]);

const DYNAMICS: [Dynamics; 6] = [
    (
        "S[t] ~ dbin(omega, N[t - 1])  G[t] ~ dpois(3 * gamma)  N[t] <- S[t] + G[t]",
        |x, _, _| [x[1], 3.0 * x[2]],
    ),
    (
        "G[t] ~ dpois(N[t - 1] * gamma)  S[t] ~ dbin(omega, N[t - 1])  N[t] <- G[t] + S[t]",
        |x, _, n| [x[1], x[2] * n],
    ),
    (
        "S[t] ~ dbin(omega^t, N[t - 1])  G[t] ~ dpois(gamma * t + 0.25 * N[t - 1])  N[t] <- S[t] + G[t]",
        |x, t, n| [x[1].powf(t), x[2] * t + 0.25 * n],
    ),
    (
        "S[t] ~ dbin(1, N[t - 1])  G[t] ~ dpois(gamma + omega)  N[t] <- S[t] + G[t]",
        |x, _, _| [1.0, x[2] + x[1]],
    ),
    ("N[t] ~ dpois(omega * N[t - 1] + gamma)", |x, _, n| {
        [0.0, x[1] * n + x[2]]
    }),
    ("N[t] ~ dbin(omega, N[t - 1])", |x, _, _| [x[1], 0.0]),
];

fn model(dynamics: &str) -> String {
    format!(
        "first ~ dunif(0, 1)  omega ~ dunif(0, 1)  gamma ~ dunif(0, 1)  p ~ dunif(0, 1)
        N[1] ~ dpois(8 * first)  for (t in 2:{STAGES}) {{ {dynamics} }}
        for (t in 1:{STAGES}) {{ for (j in 1:2) {{ y[j, t] ~ dbin(p / j, N[t]) }} }}"
    )
}

fn dump(y: &[f64]) -> String {
    let cells: Vec<_> = y
        .iter()
        .map(|y| y.to_string().replace("NaN", "NA"))
        .collect();
    format!(
        "y <- structure(c({}), .Dim = c(2, {STAGES}))",
        cells.join(", ")
    )
}

/// The probability of the counts and of the paths whose `(stage, size, survivors)` are all kept.
fn probability(
    law: Dynamics,
    x: &[f64],
    y: &[f64],
    keep: impl Fn(usize, usize, usize) -> bool,
) -> f64 {
    let mut weights = vec![1.0];
    for (t, y) in y.chunks(2).enumerate() {
        let mut next = vec![0.0; SIZES];
        for (m, weight) in weights.iter().enumerate().filter(|(_, w)| **w > 0.0) {
            let [survival, mean] = match t {
                0 => [0.0, 8.0 * x[0]],
                _ => law.1(x, t as f64 + 1.0, m as f64),
            };
            let poisson = |g| Univariate::Poisson.ln_density(g as f64, &[mean]).exp();
            let recruits: Vec<_> = (0..SIZES).map(poisson).collect();
            for s in 0..=m {
                let lives = Univariate::Binomial
                    .ln_density(s as f64, &[survival, m as f64])
                    .exp();
                for n in (s..SIZES).filter(|&n| keep(t, n, s)) {
                    next[n] += weight * lives * recruits[n - s];
                }
            }
        }
        for (n, weight) in next.iter_mut().enumerate() {
            for (&y, j) in y.iter().zip([1.0, 2.0]).filter(|(y, _)| !y.is_nan()) {
                *weight *= Univariate::Binomial
                    .ln_density(y, &[x[3] / j, n as f64])
                    .exp();
            }
        }
        weights = next;
    }
    weights.iter().sum()
}

fn state(plan: &Plan, x: &[f64]) -> (Vec<f64>, [usize; 4]) {
    let slots = NAMES.map(|name| slot(plan.model(), name));
    let mut state = vec![0.0; plan.model().unknowns().len()];
    slots.iter().zip(x).for_each(|(&slot, &x)| state[slot] = x);
    (state, slots)
}

#[test]
fn sums_and_slopes_agree_with_brute_force() {
    let mut rng = Key::new(SEED).stream();
    for law in DYNAMICS {
        for missing in [0..0, 0..2, 3..6, 7..8] {
            let mut y = [(); 2 * STAGES].map(|()| (6.0 * rng.uniform()).floor());
            y[missing].fill(f64::NAN);
            let label = format!("{} with {y:?}", law.0);
            let plan = collapsing(&model(law.0), &dump(&y), "N[1]")
                .unwrap_or_else(|e| panic!("{label}: {e}"));
            let (state, slots) = state(&plan, &NAMES.map(|_| 0.2 + 0.7 * rng.uniform()));
            let exact = |state: &[f64]| {
                probability(law, &slots.map(|slot| state[slot]), &y, |_, _, _| true).ln()
            };
            assert_marginal(&plan, &state, &slots, exact, &label);
        }
    }
}

#[test]
fn the_ceiling_rises_for_counts_that_the_rates_do_not_expect() {
    let y = [0.0, 0.0, f64::NAN, f64::NAN, 1.0, 0.0, 14.0, 13.0];
    let plan = collapsing(&model(DYNAMICS[5].0), &dump(&y), "N").unwrap();
    let (state, slots) = state(&plan, &[0.9, 0.5, 0.5, 0.1]);
    let exact = |state: &[f64]| {
        probability(
            DYNAMICS[5],
            &slots.map(|slot| state[slot]),
            &y,
            |_, _, _| true,
        )
        .ln()
    };
    assert_marginal(&plan, &state, &slots, exact, "deaths alone");
}

#[test]
fn paths_are_recovered_jointly_and_a_wrong_survival_is_caught() {
    let (x, y) = (
        [0.5, 0.6, 0.5, 0.5],
        [2.0, 1.0, 3.0, 0.0, f64::NAN, 1.0, 2.0, 2.0],
    );
    for law in &DYNAMICS[..3] {
        // The second size and its survivors at the third stage, with the large values pooled.
        let cell = |n: usize, s: usize| 6 * n.min(7) + s.min(5);
        let of_cell = |k: usize| {
            let keep = |t, n: usize, s: usize| match t {
                1 => n.min(7) == k / 6,
                2 => s.min(5) == k % 6,
                _ => true,
            };
            probability(*law, &x, &y, keep).ln()
        };
        let logs: Vec<_> = (0..48).map(of_cell).collect();
        assert!(ln_sum(&logs).is_finite());
        let is_right = |dynamics: &str| {
            let plan = collapsing(&model(dynamics), &dump(&y), "S, G").unwrap();
            let rows = recovered(&plan, &state(&plan, &x).0, "N[2], S[3]", 20_000);
            fits(
                rows.iter()
                    .map(|row| cell(row[0] as usize, row[1] as usize)),
                &logs,
            )
        };
        assert!(is_right(law.0), "{}", law.0);
        assert!(
            !is_right(&law.0.replace("dbin(omega", "dbin(0.8 * omega")),
            "{}",
            law.0
        );
    }
}

#[test]
fn auto_tries_the_sum_only_for_small_counts() {
    for (count, is_summed) in [(4.0, true), (80.0, false)] {
        let y = [4.0, 2.0, 5.0, 2.0, 4.0, 3.0, count, 3.0];
        let plan = plan(&model(DYNAMICS[0].0), data(&dump(&y)), "auto");
        let report = plan.report().to_string();
        // The trial may still prefer plain steps for so small a model.
        let signs = ["7 nodes; forward sum", "with states summed out"];
        let was_tried = signs.iter().any(|sign| report.contains(sign));
        assert_eq!(was_tried, is_summed, "{report}");
    }
}

#[test]
fn near_misses_are_refused() {
    for (right, wrong, why) in [
        ("3 * gamma", "gamma * sqrt(N[t - 1])", "not linear"),
        ("3 * gamma", "(gamma - 0.5) * N[t - 1] + 9", "not linear"),
        ("3 * gamma", "gamma * N[1]", "cannot be collapsed"),
        (
            "dbin(omega",
            "dbin(omega / (1 + N[t - 1])",
            "depends on the counts",
        ),
        (
            "dpois(3 * gamma)",
            "dpois(3 * gamma) T(1, )",
            "cannot be collapsed",
        ),
        ("S[t] + G[t]", "S[t] + 2 * G[t]", "cannot be collapsed"),
    ] {
        let model = model(&DYNAMICS[0].0.replace(right, wrong));
        let message = collapsing(&model, &dump(&[2.0; 8]), "S")
            .err()
            .unwrap_or_default();
        assert!(message.contains(why), "{wrong}: {message}");
    }
}

#[test]
fn an_open_population_keeps_the_joint_law() {
    Case {
        model: "rate ~ dgamma(8, 2)  omega ~ dbeta(4, 3)  gamma ~ dgamma(4, 8)  p ~ dbeta(4, 4)
            for (i in 1:2) {
                N[i, 1] ~ dpois(rate)
                for (t in 2:3) {
                    S[i, t] ~ dbin(omega, N[i, t - 1])  G[i, t] ~ dpois(gamma * N[i, t - 1])
                    N[i, t] <- S[i, t] + G[i, t]
                }
                for (t in 1:3) { y[i, t] ~ dbin(p, N[i, t]) }
            }",
        twin: Twin::Edits("dbin(omega", "dbin(0.6 * omega"),
        collapse: "S",
        methods: &["forward sum over counts"],
        has_ratios: false,
        replicates: 600,
        ..CASE
    }
    .check();
}
