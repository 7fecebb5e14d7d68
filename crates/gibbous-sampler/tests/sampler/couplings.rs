//! Each coupled copy moves as the scan does, and copies meet and stay together.

use gibbous_check::paired_p_value;
use gibbous_coupling::CoupledStep;
use gibbous_sampler::{CoupledPlan, Plan, State};
use gibbous_scan::{Context, Key, Step};

use crate::harness::ALPHA;
use crate::setup::{SEED, collapsed_plan, data, plan, warmed_up};

const REPLICATES: u64 = 2000;
const LONGEST_WAIT: u64 = 3000;
const READINGS: &str = "y <- c(1.4, -0.6, 0.2, 2.5)\nn <- c(3, 0, 1, 6)\nx <- c(1, -1, 0.5, 2)";
const NORMAL_EFFECTS: &str = "m ~ dnorm(0, 0.1)  t ~ dgamma(2, 2)  s ~ dunif(0.2, 3)
    for (i in 1:4) { e[i] ~ dnorm(m, t)  y[i] ~ dnorm(e[i], pow(s, -2)) }";
const COUNT_EFFECTS: &str = "m ~ dnorm(0, 0.1)  t ~ dgamma(2, 2)
    for (i in 1:4) { e[i] ~ dnorm(m, t)  n[i] ~ dpois(exp(e[i])) }";

fn context(path: [u64; 2]) -> Context {
    Context::new(Key::new(SEED).with(path[0]).with(path[1]), 0, false)
}

/// The least p-value, corrected for their number, of each unknown in each copy after `couple`
/// against the same after `alone`.
fn p_value(
    pair: &[State; 2],
    alone: &dyn Step<State>,
    couple: impl Fn([&mut State; 2], &mut Context),
) -> f64 {
    let unknowns = pair[0].values().len();
    let mut samples = vec![Vec::new(); 2 * unknowns];
    let (mut together, mut apart) = (pair.clone(), pair.clone());
    for replicate in 0..REPLICATES {
        for (state, start) in together
            .iter_mut()
            .chain(&mut apart)
            .zip(pair.iter().cycle())
        {
            state.values_mut().copy_from_slice(start.values());
        }
        couple(together.each_mut(), &mut context([0, replicate]));
        for (copy, samples) in samples.chunks_mut(unknowns).enumerate() {
            let context = &mut context([1 + copy as u64, replicate]);
            alone.update(&mut apart[copy], context).unwrap();
            for (slot, sample) in samples.iter_mut().enumerate() {
                sample.push([&together, &apart].map(|pair| pair[copy].values()[slot]));
            }
        }
    }
    let least = samples.iter().map(|sample| paired_p_value(sample));
    least.fold(1.0, f64::min) * samples.len() as f64
}

/// Runs a pair until it meets, and a little longer. Returns it as it was just before.
fn last_apart(coupled: &CoupledPlan, mut pair: [State; 2]) -> [State; 2] {
    let advance = |pair: &mut [State; 2], iteration| {
        let context = &mut context([3, iteration]);
        coupled.update_pair(pair.each_mut(), context).unwrap();
        coupled.have_met(&pair[0], &pair[1])
    };
    for iteration in 0..LONGEST_WAIT {
        let before = pair.clone();
        if advance(&mut pair, iteration) {
            let met = pair[0].values().to_vec();
            assert!((1..=300).all(|later| advance(&mut pair, iteration + later)));
            assert_ne!(pair[0].values(), met, "the copies no longer move");
            return before;
        }
    }
    panic!("the copies did not meet");
}

fn check_plan(plan: &Plan, methods: &[&str]) {
    for method in methods {
        let steps = &plan.report().steps;
        assert!(steps.iter().any(|step| step.method == *method), "{steps:?}");
    }
    let coupled = CoupledPlan::new(plan).unwrap();
    let tuned = warmed_up(plan, 0).state;
    let start = plan.start(SEED, 1, None, Some(0)).unwrap().state;
    let far = [coupled.copy_at(&tuned, &start), tuned];
    let adds_a_step = coupled.caveats().concat().contains("Metropolis");
    assert_eq!(adds_a_step, methods.concat().contains("HMC"));
    let alone: &dyn Step<State> = if adds_a_step { &coupled } else { plan.scan() };

    let reaches = coupled.reaches();
    let near = last_apart(&coupled.with_reach(reaches[0]), far.clone());
    let settings = [(&far, f64::INFINITY), (&far, 0.5), (&near, f64::INFINITY)];
    for (pair, reach) in settings {
        let coupled = coupled.with_reach(reach);
        let p = p_value(pair, alone, |pair, context| {
            coupled.update_pair(pair, context).unwrap();
        });
        assert!(p > ALPHA / 3.0, "a copy's law changed: p = {p:e}");
    }

    let too_eager = p_value(&far, alone, |[x, y], context| {
        coupled.update_pair([x, y], context).unwrap();
        if context.rng.uniform() < 0.5 {
            y.values_mut().copy_from_slice(x.values());
        }
    });
    assert!(too_eager < ALPHA, "missed a coupling that forces meetings");
}

fn check(model: &str, scan: &str, methods: &[&str]) {
    check_plan(&plan(model, data(READINGS), scan), methods);
}

#[test]
fn conjugate_draws() {
    check(
        NORMAL_EFFECTS,
        "single-site",
        &["normal draw", "gamma draw"],
    );
}

#[test]
fn random_scans() {
    check(NORMAL_EFFECTS, "random", &["normal draw"]);
}

#[test]
fn multivariate_draws() {
    let model = "for (i in 1:2) { for (j in 1:2) { R[i, j] <- equals(i, j) } }
        W[1:2, 1:2] ~ dwish(R, 3)  b[1:2] ~ dmnorm(c(0, 0), W)
        for (i in 1:4) { y[i] ~ dnorm(b[1] + b[2] * x[i], 0.1) }";
    check(
        model,
        "cycle(b, W)",
        &["multivariate normal draw", "Wishart draw"],
    );
}

#[test]
fn enumerated_labels_and_their_weights() {
    let model = "w[1:3] ~ ddirch(c(0.3, 0.3, 0.3))  p ~ dbeta(0.5, 0.5)
        for (i in 1:4) { z[i] ~ dcat(w)  g[i] ~ dbern(p)  y[i] ~ dnorm(z[i] - g[i], 0.2) }";
    let methods = ["enumeration", "Dirichlet draw", "beta draw"];
    check(model, "cycle(z, g, w, p)", &methods);
}

#[test]
fn censored_values() {
    let model = "r ~ dgamma(1, 1)
        for (i in 1:4) { t[i] ~ dlogis(0, r)  late[i] ~ dinterval(t[i], 0.5) }";
    let plan = plan(model, data("late <- c(1, 1, 1, 1)"), "cycle(t, r)");
    check_plan(&plan, &["truncated prior draw"]);
}

#[test]
fn slices_in_lanes() {
    let model = "m ~ dt(0, 1, 3)  t ~ dlnorm(0, 1)  p ~ dbeta(2, 2)  k ~ dpois(30 * p)
        for (i in 1:20) { e[i] ~ dnorm(m, t)  n[i] ~ dpois(exp(e[i]) * (k + 1) / 15) }";
    let counts = format!("n <- c({})", ["3, 0, 1, 6"; 5].join(", "));
    check_plan(&plan(model, data(&counts), "single-site"), &["slice"]);
}

#[test]
fn slices_of_several_unknowns() {
    let model = "for (i in 1:2) { for (j in 1:2) { R[i, j] <- equals(i, j) } }
        W[1:2, 1:2] ~ dwish(R, 4)  w[1:3] ~ ddirch(c(2, 2, 2))
        for (i in 1:3) { k[i] ~ dpois(4 * i) }  total ~ dsum(k[1], k[2], k[3])
        for (i in 1:4) { y[i] ~ dt(w[1] - w[2] + W[1, 2], W[1, 1], 4) }";
    let plan = plan(
        model,
        data(&format!("{READINGS}\ntotal <- 30")),
        "single-site",
    );
    check_plan(&plan, &["slice"]);
    let caveats = CoupledPlan::new(&plan).unwrap().caveats();
    assert!(
        caveats[0].contains("`W`, `w` may only converge"),
        "{caveats:?}"
    );
}

#[test]
fn sparse_normal_blocks() {
    let model = "t ~ dgamma(2, 2)  e[1] ~ dnorm(0, 1)
        for (i in 2:16) { e[i] ~ dnorm(e[i - 1], t) }
        for (i in 1:4) { y[i] ~ dnorm(e[4 * i], 1) }";
    check(model, "cycle([e], t)", &["sparse normal draw"]);
}

#[test]
fn marginal_moves_of_scales() {
    let method = "marginal Metropolis, then normal draw";
    check(NORMAL_EFFECTS, "cycle(m, marginal[e, t, s])", &[method]);
}

/// With no fitted proposal, scales move by slices.
#[test]
fn untuned_scales_meet_by_slices() {
    let plan = plan(NORMAL_EFFECTS, data(READINGS), "marginal[e, m, t, s]");
    let coupled = CoupledPlan::new(&plan).unwrap();
    let pair = [0, 1].map(|index| plan.start(SEED, index, None, Some(0)).unwrap().state);
    let p = p_value(&pair, plan.scan(), |pair, context| {
        coupled.update_pair(pair, context).unwrap();
    });
    assert!(p > ALPHA, "a copy's law changed: p = {p:e}");
    last_apart(&coupled, pair);
}

#[test]
fn hamiltonian_blocks() {
    check(COUNT_EFFECTS, "cycle(hmc[e], m, t)", &["HMC"]);
    check(
        COUNT_EFFECTS,
        "hmc[e, m, t]",
        &["HMC, with whitened scale moves"],
    );
}

#[test]
fn flips() {
    let model = "a ~ dnorm(0, 1)  p ~ dbeta(0.5, 0.5)  sd ~ dunif(0.3, 3)  tau ~ dgamma(3, 1)
        for (k in 1:3) { g[k] ~ dbern(p)  e[k] ~ dnorm(0, pow(sd, -2)) }
        for (i in 1:4) {
            y[i] ~ dnorm(a + g[1] * e[1] * x[i] + g[2] * e[2] * n[i] + g[3] * e[3] * i, tau)
        }";
    let method = "marginal flips, then normal draw";
    check(model, "cycle(marginal[a, sd, tau, g, e], p)", &[method]);
}

/// Under a symmetric prior every swap is taken, so copies that swapped alike would never meet.
#[test]
fn label_permutations() {
    let model = "for (k in 1:2) { mu[k] ~ dnorm(0, 0.01) }
        for (i in 1:4) { z[i] ~ dcat(c(1, 1))  y[i] ~ dnorm(mu[z[i]], 4) }";
    let scan = "cycle(mix(0.2: relabel[mu], 0.8: cycle()), single-site)";
    let plan = collapsed_plan(model, data("y <- c(-5, -5.2, 5, 5.3)"), scan, "z");
    let coupled = CoupledPlan::new(&plan).unwrap();
    let tuned = warmed_up(&plan, 0).state;
    let mut swapped = tuned.clone();
    swapped.values_mut().swap(0, 1);
    let pair = [tuned, swapped];
    let p = p_value(&pair, plan.scan(), |pair, context| {
        coupled.update_pair(pair, context).unwrap();
    });
    assert!(p > ALPHA, "a copy's law changed: p = {p:e}");
    last_apart(&coupled, pair);
}

#[test]
fn a_step_with_no_coupling_is_named() {
    let model = "for (k in 1:2) { phi[k, 1:3] ~ ddirch(c(1, 1, 1)) }
        theta[1:2] ~ ddirch(c(1, 1))
        for (i in 1:3) { z[i] ~ dcat(theta)  word[i] ~ dcat(phi[z[i], ]) }";
    let plan = plan(model, data("word <- c(1, 3, 3)"), "marginal[theta, phi, z]");
    let refusal = CoupledPlan::new(&plan).err().unwrap().to_string();
    assert!(
        refusal.contains("the step that updates `phi`, `theta`, `z` has no coupling"),
        "{refusal}"
    );
}
