//! The perfect sampler.

use gibbous_simplex::{Method, Phases};

use super::couplings::assert_rate;
use super::*;

#[test]
fn the_perfect_sampler_passes_a_test_that_its_biased_variant_fails() {
    // Short rounds, since the bias fades as they come to succeed always.
    for (name, proportional, subset, draws) in
        [("complete:4", 3, 6, 500_000), ("path:4", 2, 10, 150_000)]
    {
        let (chain, phases) = (
            chain(name),
            Phases {
                proportional,
                subset,
            },
        );
        let mut sampler = chain
            .sampler(
                Method::Perfect {
                    phases: Some(phases),
                },
                1,
            )
            .unwrap();
        let sample: Vec<_> = (0..draws)
            .map(|_| sampler.draw().unwrap().to_vec())
            .collect();
        let p = p_value_of_least(4, sample.iter().map(|x| least(x)).collect());
        assert!(p > ALPHA, "{name}: p = {p:e}");
        let rng = &mut stream(0);
        let exact: Vec<_> = (0..draws).map(|_| chain.draw(rng)).collect();
        assert!(discrepancy(&sample, &exact) < FAR, "{name}");
        let lagged = sample
            .windows(2)
            .map(|x| (x[0][0] - 0.25) * (x[1][0] - 0.25));
        let (covariance, error) = mean_and_error(lagged);
        assert!(
            covariance.abs() < FAR * error,
            "{name}: successive draws are dependent"
        );

        let (rounds, mut x) = (chain.rounds(phases).unwrap(), chain.corner().unwrap());
        let after = (0..10 * draws).filter_map(|_| rounds.run(&mut x, rng).then_some(least(&x)));
        let after: Vec<_> = after.take(draws).collect();
        assert_eq!(after.len(), draws);
        let p = p_value_of_least(4, after);
        assert!(
            p < ALPHA,
            "{name}: the state after a success passed, p = {p:e}"
        );
    }
}

#[test]
fn a_round_that_succeeds_maps_every_start_to_one_point() {
    let chain = kite();
    let rounds = chain.rounds(Phases::within(60)).unwrap();
    let successes = (0..500).filter(|&part| {
        let (mut x, mut y) = (
            chain.corner().unwrap(),
            chain.draw(&mut stream(1000 + part)),
        );
        let succeeded = rounds.run(&mut x, &mut stream(part));
        assert_eq!(rounds.run(&mut y, &mut stream(part)), succeeded);
        assert!(!succeeded || x.iter().zip(&y).all(|(x, y)| (x - y).abs() < 1e-12));
        succeeded
    });
    assert!((50..450).contains(&successes.count()));
}

#[test]
fn rounds_have_their_known_success_rates() {
    let rng = &mut stream(1);
    for (name, proportional, subset, runs, expected) in [
        ("complete:8", 80, 40, 2000, 0.97),
        ("complete:32", 800, 200, 500, 0.99),
    ] {
        let chain = chain(name);
        let rounds = chain
            .rounds(Phases {
                proportional,
                subset,
            })
            .unwrap();
        let successes = (0..runs).filter(|_| rounds.run(&mut chain.corner().unwrap(), rng));
        assert_rate(successes.count(), runs, expected, name);
    }
}

#[test]
fn what_it_cannot_do_is_refused() {
    for (name, phases, cause) in [
        ("narrow-table:4", None, "only on the simplex"),
        ("complete:5000", None, "too large"),
        ("cycle:1000", None, "too large"),
        ("complete:3", Some(Phases::within(1)), "too short"),
    ] {
        let error = chain(name)
            .sampler(Method::Perfect { phases }, 1)
            .err()
            .unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
