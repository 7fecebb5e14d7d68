//! How a chain is driven never changes where it goes.

use std::ops::ControlFlow;

use gibbous_sampler::{Columns, Plan, State};
use gibbous_scan::{Chain, parse_selectors, sink_fn};

use crate::setup::{SEED, data, monitor, plan};

const WARMUP: u64 = 40;
const LENGTH: u64 = 100;

/// Exact, enumerated and adapting steps, in a cycle and in a mixture.
fn scans() -> [Plan; 2] {
    let model = "mu ~ dnorm(0, 1)
        tau ~ dgamma(2, 2)
        for (i in 1:20) {
            b[i] ~ dnorm(mu, tau)
            z[i] ~ dbern(0.8)
            y[i] ~ dpois(z[i] * exp(b[i]))
        }
        fresh ~ dnorm(mu, tau)";
    ["single-site", "cycle(mix(b, slice[mu, tau]), z, tau)"]
        .map(|scan| plan(model, data("y <- rep(c(0, 1, 4, 2), 5)"), scan))
}

/// Those, and what `auto` makes of models with blocks and with collapses.
fn plans() -> Vec<Plan> {
    let automatic = [
        "b[i] ~ dnorm(mu, tau) y[i] ~ dnorm(b[i] + z[i], 1) z[i] ~ dbern(0.5)",
        "b[i] ~ dnorm(mu, tau) y[i] ~ dnorm(b[i], 1) z[i] <- 2 * b[i]",
        "b[i] ~ dnorm(mu, tau) y[i] ~ dpois(exp(b[i])) z[i] ~ dnorm(b[i], 1)",
        "b[i] ~ dgamma(tau, exp(mu)) y[i] ~ dpois(b[i]) z[i] ~ dpois(b[i])",
        "b[i] ~ dnorm(mu, tau) y[i] ~ dinterval(b[i], 1:4) z[i] <- exp(b[i])",
    ]
    .map(|row| {
        let model = format!(
            "mu ~ dnorm(0, 1) tau ~ dgamma(2, 2) fresh ~ dnorm(mu, tau) for (i in 1:20) {{ {row} }}"
        );
        plan(&model, data("y <- rep(c(0, 1, 4, 2), 5)"), "auto")
    });
    scans().into_iter().chain(automatic).collect()
}

fn start(plan: &Plan) -> Chain<State> {
    plan.start(SEED, 0, None, Some(WARMUP)).unwrap()
}

/// Holds every bit of the values and the tuning.
fn saved(chain: &Chain<State>) -> String {
    serde_json::to_string(chain).unwrap()
}

fn uninterrupted(plan: &Plan) -> String {
    let mut chain = start(plan);
    chain.advance(plan.scan(), LENGTH, &mut ()).unwrap();
    assert_ne!(chain.state.values(), start(plan).state.values());
    saved(&chain)
}

#[test]
fn split_advances_equal_one() {
    for plan in plans() {
        let mut chain = start(&plan);
        for iterations in [0, 1, 38, 1, 1, 59] {
            chain.advance(plan.scan(), iterations, &mut ()).unwrap();
            chain.state.release_scratch();
        }
        assert_eq!(saved(&chain), uninterrupted(&plan));
    }
}

#[test]
fn a_chain_saved_in_warm_up_resumes_under_a_fresh_plan() {
    for (plan, fresh) in plans().into_iter().zip(plans()) {
        // Before and after blocks first fit their proposals.
        for pause in [1, 17, 33] {
            let mut chain = start(&plan);
            chain.advance(plan.scan(), pause, &mut ()).unwrap();
            let mut resumed: Chain<State> = serde_json::from_str(&saved(&chain)).unwrap();
            resumed
                .advance(fresh.scan(), LENGTH - pause, &mut ())
                .unwrap();
            assert_eq!(saved(&resumed), uninterrupted(&plan));
        }
    }
}

#[test]
fn monitors_may_change_between_calls() {
    for plan in scans() {
        let mut chain = start(&plan);
        for names in ["mu", "fresh, deviance", "b, z", "tau, fresh"] {
            let columns = Columns::choose(plan.model(), &parse_selectors(names).unwrap()).unwrap();
            let monitor = plan.monitor(&columns.columns);
            let mut sink = sink_fn(|state: &mut State, at| {
                assert!(
                    monitor
                        .row(state, at.output_key())
                        .iter()
                        .all(|x| x.is_finite())
                );
                Ok(ControlFlow::Continue(()))
            });
            chain.advance(plan.scan(), LENGTH / 4, &mut sink).unwrap();
        }
        assert_eq!(saved(&chain), uninterrupted(&plan));
    }
}

#[test]
fn after_warm_up_only_the_values_carry_over() {
    for plan in plans() {
        let mut rested = start(&plan);
        rested.advance(plan.scan(), WARMUP, &mut ()).unwrap();
        let mut travelled = rested.clone();
        travelled.advance(plan.scan(), 30, &mut ()).unwrap();
        travelled
            .state
            .values_mut()
            .copy_from_slice(rested.state.values());
        let [a, b] = [rested, travelled].map(|mut chain| {
            // Forgets the log density that was carried over, whose last bits differ from a fresh one's.
            chain.state.values_mut();
            let mut chain = Chain::new(chain.state, SEED, 1, 0);
            chain.advance(plan.scan(), 10, &mut ()).unwrap();
            chain.state.values().to_vec()
        });
        assert_eq!(a, b, "a step went on adapting");
    }
}

#[test]
fn neither_company_nor_thinning_changes_a_column() {
    for plan in plans() {
        let first_column = |names: &str, thin: u64| {
            let (monitor, mut bits) = (monitor(&plan, names), Vec::new());
            let mut sink = sink_fn(|state: &mut State, at| {
                if at.iteration.is_multiple_of(thin) {
                    bits.push(monitor.row(state, at.output_key())[0].to_bits());
                }
                Ok(ControlFlow::Continue(()))
            });
            start(&plan)
                .advance(plan.scan(), LENGTH, &mut sink)
                .unwrap();
            bits
        };
        for name in ["mu", "b[3]", "z[7]", "fresh", "deviance"] {
            let crowded = first_column(&format!("{name}, z, deviance, b, fresh"), 1);
            let thinned: Vec<_> = crowded.into_iter().step_by(7).collect();
            assert_eq!(first_column(name, 7), thinned, "{name}\n{}", plan.report());
        }
    }
}
