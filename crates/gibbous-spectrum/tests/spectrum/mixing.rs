//! Distances in total variation.

use gibbous_math::special::phi;
use gibbous_spectrum::{Finite, Gaussian, Target, random, single_site};

use crate::dense::Law;
use crate::figures::case;
use crate::fixtures::*;

#[test]
fn curves_and_times_match_the_reference() {
    let target = case("finite-cycle");
    for (text, distances, times) in [
        (
            "cycle(a, b, c)",
            [0.48457447, 0.25788203, 0.03444819],
            [3, 7],
        ),
        (
            "mix(a, b, c)",
            [0.70212766, 0.62688115, 0.43856395],
            [10, 39],
        ),
    ] {
        let curve = target.curve_from(&scan(text), &[0.0; 3], 5).unwrap();
        [1, 2, 5]
            .iter()
            .zip(distances)
            .for_each(|(&t, distance)| assert_near(curve[t].upper, distance, 1e-8));
        for (epsilon, time) in [0.25, 0.01].into_iter().zip(times) {
            let mixing = target.mixing(&scan(text), epsilon).unwrap();
            assert_eq!(
                (mixing.lower, mixing.upper, mixing.exact),
                (Some(time), Some(time), true)
            );
        }
    }
}

#[test]
fn the_worst_distance_is_that_of_the_dense_powers() {
    let scan = scan("cycle(mix(0.3: a, 0.7: [a, b]), c, b)");
    for law in [positive(30, 3), sparse(30, 3)].concat() {
        let Law::Finite(table) = &law else { continue };
        let (q, states) = (table.transitions(&scan), table.support());
        let mixing = law.target().mixing(&scan, 0.05).unwrap();
        assert_eq!(
            mixing.lower.is_none(),
            checked(&law, &scan).reducible.is_some()
        );
        for point in mixing
            .curve
            .iter()
            .filter(|point| (1..12).contains(&point.iteration))
        {
            let power = (1..point.iteration).fold(q.clone(), |power, _| power.times(&q));
            let from = |x| {
                states
                    .iter()
                    .enumerate()
                    .map(|(y, state)| 0.5 * (power.at(x, y) - state.1).abs())
                    .sum()
            };
            let worst = (0..q.n).map(from).fold(0.0, f64::max);
            assert_near(point.upper, worst, 1e-10);
            assert_eq!(
                worst <= 0.05,
                mixing.upper.is_some_and(|time| time <= point.iteration)
            );
        }
    }
}

#[test]
fn bounds_on_a_large_target_hold_the_exact_curve() {
    // Independent coins, of which the chain must merely visit each.
    let ln_weights = (0..1_u32 << 13)
        .map(|state| -f64::from(state.count_ones()))
        .collect();
    let target = Target::from(Finite::from_ln_weights(names(13), vec![2; 13], ln_weights).unwrap());
    let mixing = target.mixing(&random(13), 0.25).unwrap();
    let curve = target.curve_from(&random(13), &[1.0; 13], 60).unwrap();
    let time = curve
        .iter()
        .find(|point| point.upper <= 0.25)
        .map(|point| point.iteration);
    assert!(
        !mixing.exact && mixing.lower > Some(1) && mixing.lower <= time && time <= mixing.upper
    );
    for (bounds, exact) in mixing
        .curve
        .iter()
        .filter_map(|point| Some((point, curve.get(point.iteration as usize)?)))
    {
        assert!(bounds.lower <= exact.upper + 1e-12 && exact.upper <= bounds.upper + 1e-12);
    }
}

/// The distance of `N(mean, variance)` from the standard normal, by quadrature.
fn normal_distance(mean: f64, variance: f64) -> f64 {
    let cell = |k: i32| {
        let (x, y) = (0.01 * f64::from(k), 0.01 * f64::from(k + 1));
        (phi((y - mean) / variance.sqrt()) - phi((x - mean) / variance.sqrt()) - phi(y) + phi(x))
            .abs()
    };
    0.5 * (-900..900).map(cell).sum::<f64>()
}

#[test]
fn gaussian_bounds_hold_the_distance_of_a_pair() {
    let pair = Gaussian::dense(names(2), &[10.0, -9.0, -9.0, 10.0]).unwrap();
    let (target, sd) = (
        Target::from(pair.with_mean(vec![5.0, 7.0]).unwrap()),
        (10.0_f64 / 19.0).sqrt(),
    );
    // The worst start at distance sqrt(2). `b` is drawn given `a`, so `a` carries the whole distance.
    let z = 2.0_f64.sqrt();
    let start = [5.0 + 0.9 * z * sd, 7.0 + z * sd];
    let exact = |t: u64| {
        normal_distance(
            z * 0.9_f64.powi(2 * t as i32 - 1),
            1.0 - 0.81_f64.powi(2 * t as i32 - 1),
        )
    };
    // The second scan is the first in disguise, and gets the bounds of a random scan.
    for (text, looseness) in [("cycle(a, b)", 1.6), ("mix(cycle(a, b), cycle(a, b))", 1e3)] {
        let worst = target.mixing(&scan(text), 0.01).unwrap().curve;
        for point in target
            .curve_from(&scan(text), &start, 20)
            .unwrap()
            .iter()
            .chain(&worst)
        {
            if (1..=20).contains(&point.iteration) {
                let exact = exact(point.iteration);
                assert!(
                    point.lower <= exact + 1e-4
                        && exact <= point.upper
                        && point.upper <= looseness * exact
                );
            }
        }
    }
}

#[test]
fn a_random_scan_must_visit_every_normal_coordinate() {
    let target =
        Target::from(Gaussian::sparse(names(5), (0..5).map(|i| (i, i, 1.0)).collect()).unwrap());
    let mixing = target.mixing(&random(5), 0.25).unwrap();
    for point in &mixing.curve {
        let terms = [5.0, -10.0, 10.0, -5.0]
            .into_iter()
            .zip([0.8_f64, 0.6, 0.4, 0.2]);
        let unvisited: f64 = terms
            .map(|(ways, chance)| ways * chance.powi(point.iteration as i32))
            .sum();
        assert!(
            point.iteration == 0 || (point.lower <= unvisited && unvisited <= point.upper + 1e-12)
        );
    }
    assert_eq!(target.mixing(&single_site(5), 0.25).unwrap().upper, Some(1));
}
