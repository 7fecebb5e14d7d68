//! Exact draws, and the chains' steps.

use gibbous_math::fit::{chi_squared_p_value, ks_p_value};
use gibbous_scan::{Chain, Step};
use gibbous_simplex::Method;

use super::*;

fn draws(chain: &PairChain, count: usize, part: u64) -> Vec<Vec<f64>> {
    let rng = &mut stream(part);
    (0..count).map(|_| chain.draw(rng)).collect()
}

#[test]
fn direct_draws_are_uniform_on_the_simplex() {
    let sample = draws(&chain("cycle:5"), 20_000, 0);
    assert!(p_value_of_least(5, sample.iter().map(|x| least(x)).collect()) > ALPHA);
    let mut last: Vec<f64> = sample.iter().map(|x| x[4]).collect();
    assert!(ks_p_value(&mut last, |x| 1.0 - (1.0 - x).powi(4)) > ALPHA);
}

#[test]
fn direct_draws_of_tables_agree_with_plain_rejection() {
    let rng = &mut stream(1);
    for n in [2, 3, 4, 9] {
        let candidates = std::iter::repeat_with(|| {
            let mut x: Vec<f64> = (1..n).map(|_| 2.0 * rng.uniform()).collect();
            x.push(n as f64 - x.iter().sum::<f64>());
            x
        });
        let fitting = candidates.filter(|x| (0.0..=2.0).contains(&x[n - 1]));
        let plain: Vec<_> = fitting.take(30_000).collect();
        let chain = PairChain::narrow_table(n).unwrap();
        let sample = draws(&chain, 30_000, 2);
        assert!(discrepancy(&sample, &plain) < FAR, "{n} rows");
        assert!(sample.into_iter().all(|x| chain.point(x.clone()) == Ok(x)));
    }
}

#[test]
fn steps_preserve_the_uniform_law_and_a_bent_share_does_not() {
    let rng = &mut stream(3);
    for chain in [
        chain("complete:4"),
        chain("hypercube:2"),
        chain("narrow-table:5"),
        kite(),
    ] {
        let (exact, mut moved) = (draws(&chain, 20_000, 4), draws(&chain, 20_000, 5));
        moved.iter_mut().for_each(|x| chain.advance(x, 5, rng));
        assert!(discrepancy(&exact, &moved) < FAR, "{}", chain.name());
        for x in &mut moved {
            let (i, j) = chain.graph().pair(rng);
            let (total, share) = (x[i] + x[j], rng.beta(2.0, 2.0));
            (x[i], x[j]) = (share * total, (1.0 - share) * total);
        }
        assert!(discrepancy(&exact, &moved) > FAR, "{}", chain.name());
    }
}

#[test]
fn pairs_follow_the_edges_either_way_round() {
    let rng = &mut stream(6);
    for chain in [
        chain("complete:5"),
        chain("hypercube:3"),
        chain("dihedral:4"),
        kite(),
    ] {
        let n = chain.size();
        let (mut counts, mut expected) = (vec![0.0; n * n], vec![0.0; n * n]);
        for (i, j, probability) in chain.graph().edges() {
            (expected[i * n + j], expected[j * n + i]) = (probability, probability);
        }
        for (i, j) in (0..50_000).map(|_| chain.graph().pair(rng)) {
            counts[i * n + j] += 1.0;
        }
        assert!(
            chi_squared_p_value(&counts, &expected) > ALPHA,
            "{}",
            chain.name()
        );
    }
}

#[test]
fn the_scan_has_the_law_of_the_fused_steps() {
    for chain in [kite(), chain("narrow-table:4")] {
        let ends = |step: &dyn Step<Vec<f64>>, iterations, seed| -> Vec<_> {
            let run = |index| {
                let mut run = Chain::new(chain.corner().unwrap(), seed, index, 0);
                run.advance(step, iterations, &mut ()).unwrap();
                run.state
            };
            (0..10_000).map(run).collect()
        };
        let scanned = ends(&chain.scan().unwrap(), 8, 1);
        assert!(discrepancy(&scanned, &ends(&chain.steps(8), 1, 2)) < FAR);
        assert!(discrepancy(&scanned, &ends(&chain.steps(4), 1, 2)) > FAR);
    }
    let scan = chain("path:3").scan().unwrap();
    assert_eq!(scan.to_string(), "mix([x[1], x[2]], [x[2], x[3]])");
    let conditional = scan.steps().next().unwrap().conditional().unwrap();
    assert_eq!(
        conditional.ln_density(&mut vec![0.25, 0.25, 0.5]),
        2_f64.ln()
    );
}

#[test]
fn the_default_steps_forget_a_corner() {
    let chain = chain("path:5");
    let first_draws = |steps| {
        let first = |seed| {
            let start = chain.corner().ok();
            least(
                chain
                    .sampler(Method::Chain { start, steps }, seed)
                    .unwrap()
                    .draw()
                    .unwrap(),
            )
        };
        (0..3000).map(first).collect()
    };
    assert!(p_value_of_least(5, first_draws(None)) > ALPHA);
    assert!(p_value_of_least(5, first_draws(Some(10))) < ALPHA);
}

#[test]
fn a_start_is_checked_and_its_rounding_removed() {
    let (simplex, table) = (chain("path:3"), chain("narrow-table:3"));
    for (start, cause) in [
        (vec![0.5, 0.5], "has 2 values"),
        (vec![0.5, -0.1, 0.6], "-0.1 in place 2"),
        (vec![0.5, f64::NAN, 0.5], "NaN in place 2"),
        (vec![0.33; 3], "sums to 0.99"),
    ] {
        assert!(
            simplex
                .point(start)
                .unwrap_err()
                .to_string()
                .contains(cause)
        );
    }
    for (chain, start, total) in [
        (&simplex, vec![0.333_333_3; 3], 1.0),
        (&table, vec![2.0, 0.999_999_9, 0.0], 3.0),
        (&table, vec![2.0, 1.000_000_1, 0.0], 3.0),
    ] {
        let x = chain.point(start).unwrap();
        assert!((x.iter().sum::<f64>() - total).abs() < 1e-14);
        assert!(x.iter().all(|x| (0.0..=2.0).contains(x)));
    }
}
