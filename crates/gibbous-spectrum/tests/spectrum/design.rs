//! Comparisons, and the searches for better scans.

use gibbous_scan::Scan;
use gibbous_spectrum::{Block, Design, Gaussian, Target, random, single_site};

use crate::figures::case;
use crate::fixtures::*;

fn optimize(target: &Target, scan: &Scan<Block>, max_block: usize) -> Design {
    target.optimize("given", scan, max_block).unwrap()
}

#[test]
fn the_best_weights_match_the_reference_and_are_certified() {
    let best = optimize(&case("gauss-mix-unblocked"), &random(4), 1)
        .weights
        .unwrap();
    let Scan::Mix(branches) = &best.steps else {
        panic!("not a mixture")
    };
    branches
        .iter()
        .zip([0.3074, 0.2555, 0.1475, 0.2895])
        .for_each(|(branch, weight)| assert_near(branch.0, weight, 1e-4));
    assert_near(best.row.rate, 0.9303081, 1e-7);
    assert_near(best.bound.unwrap(), best.row.gap, 1e-7);
    assert!(best.optimal);
}

#[test]
fn no_rival_beats_a_proposal_and_its_text_gives_its_rate() {
    let rng = &mut stream(40);
    for law in positive(40, 4).into_iter().take(4) {
        let (target, steps) = (law.target(), ["a", "b", "c", "d", "[a, b]"]);
        let design = optimize(&target, &scan("mix(a, b, c, d, [a, b])"), 2);
        let proposals = [
            design.weights,
            design.weights_per_cost,
            design.order,
            design.blocks,
            design.blocks_per_cost,
        ]
        .map(Option::unwrap);
        for proposal in &proposals {
            assert!(proposal.optimal, "{proposal:?}");
            assert_near(
                law.rate_and_norm(&scan(&proposal.row.scan)).0,
                proposal.row.rate,
                1e-8,
            );
        }
        let [weights, weights_per_cost, order, blocks, blocks_per_cost] = proposals;
        for _ in 0..12 {
            let mixture =
                Scan::weighted(steps.map(|step| (rng.exponential(), scan(step)))).unwrap();
            let rival = checked(&law, &mixture);
            assert!(
                rival.gap <= weights.bound.unwrap()
                    && rival.gap / rival.cost <= weights_per_cost.bound.unwrap()
            );
            let mut shuffled = steps;
            (1..5).for_each(|i| shuffled.swap(i, rng.below(i + 1)));
            assert!(order.row.rate <= checked(&law, &Scan::cycle(shuffled.map(scan))).rate + 1e-8);
            let mut sites = [0, 1, 2, 3];
            (1..4).for_each(|i| sites.swap(i, rng.below(i + 1)));
            let cut = 3 + rng.below(2);
            let parts = sites[..cut].chunks(2).chain(sites[cut..].chunks(1));
            let rival = checked(
                &law,
                &Scan::cycle(parts.map(|part| Scan::step(Block::new(part.iter().copied())))),
            );
            assert!(
                blocks.row.rate <= rival.rate + 1e-8
                    && blocks_per_cost.row.speed >= rival.speed - 1e-8
            );
        }
    }
}

#[test]
fn the_greedy_search_finds_hidden_pairs() {
    let mut entries: Vec<_> = (0..10).map(|i| (i, i, 1.0)).collect();
    entries.extend((0..5).map(|i| (i, i + 5, -0.95)));
    entries.extend((0..9).map(|i| (i, i + 1, 0.01)));
    let design = optimize(
        &Gaussian::sparse(names(10), entries).unwrap().into(),
        &scan("[a, b, c, d, e, f, g, h, i, j]"),
        2,
    );
    let blocks = design.blocks.unwrap();
    assert!(
        blocks
            .steps
            .steps()
            .all(|block| matches!(block.coordinates(), [i, j] if i + 5 == *j))
    );
    assert!(!blocks.optimal && design.order.is_none() && design.notes[0].contains("one step"));
}

#[test]
fn blocks_can_cure_a_reducible_scan() {
    let design = optimize(&case("finite-reducible"), &single_site(3), 3);
    assert!(
        design.given.rate == 1.0
            && design.weights.is_none()
            && design.blocks.unwrap().row.rate < 1e-8
    );
}

#[test]
fn rows_tell_iterations_from_cost() {
    let [long, short, mixed] = ["cycle(a, b, a, b, c)", "cycle(a, b, c)", "mix(a, b, c)"]
        .map(|text| case("finite-cycle").row(text, &scan(text)).unwrap());
    assert!(long.rate < short.rate && long.speed < short.speed);
    assert_near(short.cost, 1.0, 1e-12);
    assert_near(mixed.speed, -3.0 * 0.893066188314_f64.ln(), 1e-8);
}
