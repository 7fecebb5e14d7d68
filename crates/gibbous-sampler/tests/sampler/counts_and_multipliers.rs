//! Counts and scaled effects as coordinates, second tries in HMC, and polynomial sums.

use gibbous_math::Univariate;
use gibbous_scan::Chain;

use crate::gradient_blocks::{HMC, SCALED};
use crate::harness::Case;
use crate::harness::Twin::Edits;
use crate::setup::{SEED, data, ln_joint, plan, warmed_up};
use crate::summed::{assert_marginal, collapsing, fits, ln_sum, recovered, slot};

/// Counts are small here because the harness also wants an untuned block to move them.
#[test]
fn a_relaxed_poisson_total() {
    Case {
        model: "rate ~ dgamma(10, 1)  N ~ dpois(rate)  for (j in 1:2) { y[j] ~ dbin(0.3, N) }",
        scan: "hmc[N, rate]",
        twin: Edits("dpois(rate)", "dpois(rate + 2)"),
        ..HMC
    }
    .check();
}

/// Near zero the smooth density is furthest from the true one. The twin is rounding's half unit.
#[test]
fn relaxed_counts_near_zero() {
    Case {
        model: "rate ~ dgamma(4, 2)  for (i in 1:2) { N[i] ~ dpois(rate)  y[i] ~ dbin(0.3, N[i]) }",
        scan: "hmc[N, rate]",
        twin: Edits("dpois(rate)", "dpois(rate + 0.5)"),
        replicates: 2000,
        ..HMC
    }
    .check();
}

#[test]
fn a_relaxed_chain_whose_counts_bound_each_other() {
    Case {
        model: "rate ~ dgamma(8, 2)  phi ~ dbeta(8, 5)  N[1] ~ dpois(rate)
            N[2] ~ dbin(phi, N[1])  for (t in 1:2) { y[t] ~ dpois(N[t] + 1) }",
        scan: "hmc[N, rate, phi]",
        twin: Edits("dbin(phi", "dbin(0.7 * phi"),
        ..HMC
    }
    .check();
}

#[test]
fn a_relaxed_negative_binomial() {
    Case {
        model: "p ~ dbeta(8, 16)  N ~ dnegbin(p, 6)  y ~ dnorm(N, 0.1)",
        scan: "hmc[N, p]",
        twin: Edits("dnegbin(p, 6)", "dnegbin(p, 8)"),
        ..HMC
    }
    .check();
}

/// Every chain leaves one warmed-up state, so a block that sticks fails too.
#[test]
fn large_relaxed_counts_reach_their_posterior() {
    // Without its rate, the first count is negative binomial.
    let ln_weight = |n: u32| {
        let n = f64::from(n);
        let ln = Univariate::NegativeBinomial.ln_density(n, &[0.2, 50.0])
            + Univariate::Binomial.ln_density(60.0, &[0.6 * 0.5, n]);
        ln.max(f64::NEG_INFINITY)
    };
    let logs: Vec<_> = (0..500).map(ln_weight).collect();
    let is_right = |survival: f64| {
        let model = format!(
            "rate ~ dgamma(50, 0.25)  N[1] ~ dpois(rate)
            N[2] ~ dbin({survival}, N[1])  y ~ dbin(0.5, N[2])"
        );
        let plan = plan(&model, data("y <- 60"), "hmc[N, rate]");
        let (first, mut start) = (slot(plan.model(), "N[1]"), warmed_up(&plan, 0).state);
        start.release_scratch();
        let count = |index| {
            let mut chain = Chain::new(start.clone(), SEED, index, 0);
            chain.advance(plan.scan(), 30, &mut ()).unwrap();
            chain.state.values()[first] as usize
        };
        fits((1..=4000).map(count), &logs)
    };
    assert!(is_right(0.6) && !is_right(0.55));
}

/// The twin is the kernel without the Jacobian of one effect.
#[test]
fn effects_times_their_scale() {
    Case {
        model: "mu ~ dnorm(0, 1)  sd ~ dgamma(3, 3)
            for (j in 1:3) { z[j] ~ dnorm(0, 1)  y[j] ~ dbin(ilogit(mu + sd * z[j]), 8) }",
        scan: "hmc[mu, z, sd]",
        twin: Edits("dgamma(3, 3)", "dgamma(4, 3)"),
        ..SCALED
    }
    .check();
}

#[test]
fn a_multiplier_that_is_a_function_of_the_scale() {
    Case {
        model: "for (j in 1:3) { z[j] ~ dnorm(0.5, 2)  y[j] ~ dpois(exp(z[j] * pow(tau, -0.5))) }
            tau ~ dgamma(6, 3)",
        scan: "hmc[z, tau]",
        twin: Edits("dgamma(6, 3)", "dgamma(4.5, 3)"),
        ..SCALED
    }
    .check();
}

#[test]
fn a_multiplier_of_either_sign_that_another_step_moves() {
    Case {
        model: "s ~ dnorm(0.3, 1)
            for (j in 1:3) { z[j] ~ dnorm(0.5, 1)  y[j] ~ dbin(ilogit(s * z[j]), 8) }",
        scan: "cycle(s, hmc[z])",
        twin: Edits("dnorm(0.5, 1)", "dnorm(0.5, 2)"),
        ..HMC
    }
    .check();
}

/// The funnel is in the likelihood, where no scale move straightens it, so first tries often fail.
#[test]
fn second_tries_in_a_funnel() {
    Case {
        model: "v ~ dnorm(0, 1)  for (j in 1:2) { x[j] ~ dnorm(0, 1)  y[j] ~ dnorm(x[j], exp(3 * v)) }",
        scan: "hmc[v, x]",
        twin: Edits("v ~ dnorm(0, 1)", "v ~ dnorm(0.2, 1)"),
        replicates: 12_000,
        ..HMC
    }
    .check();
}

/// The polynomial's degree is the sum of all counts but the largest. Above 30 a series takes over.
#[test]
fn polynomial_sums_agree_with_brute_force_on_both_sides_of_their_highest_degree() {
    let relations = "a ~ dunif(0, 900)  p ~ dunif(0, 1)  N ~ dpois(a)
        for (j in 1:4) { y[j] ~ dbin(p^(1 + j / 8), N) }";
    for y in [
        "0, 0, 0, 0",
        "7, NA, NA, NA",
        "0, 1, 0, 1",
        "3, 5, NA, 5",
        "10, 10, 10, 10",
        "9, 60, 20, 1",
        "10, 11, 10, 11",
    ] {
        let plan = collapsing(relations, &format!("y <- c({y})"), "N").unwrap();
        let [count, rate, share] = ["N", "a", "p"].map(|name| slot(plan.model(), name));
        let logs = |state: &[f64]| {
            let mut state = state.to_vec();
            let at = |n| {
                state[count] = f64::from(n);
                ln_joint(plan.model(), &state).max(f64::NEG_INFINITY)
            };
            (0..1000).map(at).collect::<Vec<_>>()
        };
        for (a, p) in [(0.02, 0.5), (15.0, 0.4), (15.0, 0.97), (600.0, 0.02)] {
            let mut state = vec![0.0; plan.model().unknowns().len()];
            (state[rate], state[share]) = (a, p);
            let exact = |state: &[f64]| ln_sum(&logs(state));
            assert_marginal(&plan, &state, &[rate, share], exact, y);
            let rows = recovered(&plan, &state, "N", 10_000);
            let cells = rows.iter().map(|row| row[0] as usize);
            assert!(fits(cells, &logs(&state)), "{y} at {state:?}");
        }
    }
}

#[test]
fn a_polynomial_sum_under_hmc_keeps_the_joint_law() {
    Case {
        model: "rate ~ dgamma(10, 2)  p ~ dbeta(4, 6)
            for (i in 1:2) { N[i] ~ dpois(rate)  for (j in 1:3) { y[i, j] ~ dbin(p, N[i]) } }",
        scan: "hmc[rate, p]",
        collapse: "N",
        methods: &["sum over its range", "HMC"],
        twin: Edits("dpois(rate)", "dpois(1.3 * rate)"),
        has_ratios: false,
        ..HMC
    }
    .check();
}
