//! How a chain is driven never changes where it goes.

use std::ops::ControlFlow;

use gibbous_sampler::{Columns, Plan, State};
use gibbous_scan::{Chain, parse_selectors, sink_fn};

use crate::setup::{SEED, data, plan};

const WARMUP: u64 = 40;
const LENGTH: u64 = 100;

/// Exact, enumerated and adapting steps, in a cycle and in a mixture.
fn plans() -> [Plan; 2] {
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
        let mut chain = start(&plan);
        chain.advance(plan.scan(), 17, &mut ()).unwrap();
        let mut resumed: Chain<State> = serde_json::from_str(&saved(&chain)).unwrap();
        resumed.advance(fresh.scan(), LENGTH - 17, &mut ()).unwrap();
        assert_eq!(saved(&resumed), uninterrupted(&plan));
    }
}

#[test]
fn monitors_may_change_between_calls() {
    for plan in plans() {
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
        let [a, b] = [rested, travelled].map(|chain| {
            let mut chain = Chain::new(chain.state, SEED, 1, 0);
            chain.advance(plan.scan(), 10, &mut ()).unwrap();
            chain.state.values().to_vec()
        });
        assert_eq!(a, b, "a step went on adapting");
    }
}
