//! Draws have the right law, and the chain keeps it and reaches every table.

use gibbous_math::Key;
use gibbous_math::fit::{chi_squared_p_value, ks_p_value};
use gibbous_math::special::phi;
use gibbous_scan::{Context, Scan, Step};
use gibbous_tables::{Error, Law, Method, Moves, Route, SampleOptions, Sampler, Table};

use crate::oracle::{all_tables, margins, probabilities};
use crate::{ALPHA, SNEE, random_table, table};

const WHOLE: [Law; 2] = [Law::Hypergeometric, Law::Uniform];

fn draws(table: &Table, law: Law, method: Method, count: u64) -> Vec<Vec<f64>> {
    let options = SampleOptions {
        law,
        method,
        steps: None,
        seed: 7,
    };
    let mut all = Vec::new();
    let keep = |cells: &[f64]| {
        all.push(cells.to_vec());
        Ok::<_, Error>(())
    };
    Sampler::new(table, &options)
        .unwrap()
        .for_each(count, keep)
        .unwrap();
    all
}

fn fit(table: &Table, law: Law, draws: &[Vec<f64>]) -> f64 {
    let tables = all_tables(table);
    let mut counts = vec![0.0; tables.len()];
    for draw in draws {
        match tables.binary_search_by(|table| table.partial_cmp(draw).unwrap()) {
            Ok(at) => counts[at] += 1.0,
            Err(_) => return 0.0,
        }
    }
    chi_squared_p_value(&counts, &probabilities(&tables, law))
}

fn stepped(mut draws: Vec<Vec<f64>>, step: &impl Step<Vec<f64>>) -> Vec<Vec<f64>> {
    for (index, draw) in (0..).zip(&mut draws) {
        step.update(draw, &mut Context::new(Key::new(index), 0, false))
            .unwrap();
    }
    draws
}

#[test]
fn independent_draws_match_enumeration() {
    let fixed = [
        "1 0 1 / 1 2 0 / 0 1 1",
        "15 9 8 / 7 12 20",
        "4 1 0 / 1 3 2 / 0 2 5",
        "3 * * / 2 4 * / 1 3 2 / 4 2 3",
        "3 4 * * / 5 2 * * / * * 6 2 / * * 1 5",
        "300 200 / 250 400",
        "1 900 / 2 1100",
        "1300 900 / 1000 1200",
        "2 0 3",
    ];
    for table in fixed
        .map(table)
        .into_iter()
        .chain((0..30).map(random_table))
    {
        for law in WHOLE {
            let p = fit(&table, law, &draws(&table, law, Method::Direct, 20_000));
            assert!(p > ALPHA, "{law} {table:?}: {p:e}");
        }
    }
}

#[test]
fn huge_counts_have_the_right_normal_limit() {
    for scale in [1e5, 1e9, 1e14] {
        let table = Table::new([[3.0 * scale, scale], [2.0 * scale, 4.0 * scale]]).unwrap();
        for method in [Method::Direct, Method::Chain] {
            let draws = draws(&table, Law::Hypergeometric, method, 10_000);
            let mut corner: Vec<_> = draws.iter().map(|draw| draw[0] - 2.0 * scale).collect();
            let p = ks_p_value(&mut corner, |x| phi(x / (0.6 * scale).sqrt()));
            assert!(p > ALPHA, "{scale} {method}: {p:e}");
        }
    }
}

#[test]
fn a_step_keeps_the_law_and_planted_bugs_do_not() {
    for text in [
        "4 1 0 / 1 3 2 / 0 2 5",
        "* 40 9 / 25 * 30 / 12 50 *",
        "* 2 1 1 / 1 * 2 0 / 2 1 * 1 / 0 1 1 *",
    ] {
        let table = table(text);
        for (law, other) in [(WHOLE[0], WHOLE[1]), (WHOLE[1], WHOLE[0])] {
            let exact = draws(&table, law, Method::Direct, 30_000);
            let moves = Moves::new(&table, law).unwrap();
            let scan = Scan::cycle([Scan::step(moves.clone()), Scan::step(moves.repeated(2))]);
            let after = stepped(exact.clone(), &scan);
            assert!(
                after != exact && fit(&table, law, &after) > ALPHA,
                "{law} {text}"
            );

            let wrong_weights = stepped(
                exact.clone(),
                &Moves::new(&table, other).unwrap().repeated(3),
            );
            assert!(
                fit(&table, law, &wrong_weights) < ALPHA,
                "missed the wrong weights: {text}"
            );
            let never_empties = |(before, after): (&Vec<f64>, &Vec<f64>)| {
                let empties = before.iter().zip(after).any(|(&a, &b)| a > 0.0 && b == 0.0);
                if empties {
                    before.clone()
                } else {
                    after.clone()
                }
            };
            let open_range: Vec<_> = exact.iter().zip(&after).map(never_empties).collect();
            assert!(
                law != Law::Uniform || fit(&table, law, &open_range) < ALPHA,
                "missed an open range: {text}"
            );
        }
    }
}

#[test]
fn the_default_chain_reaches_every_table_in_proportion() {
    let no_rectangles = [
        "* 1 0 / 0 * 1 / 1 0 *",
        "2 1 * * / * 1 3 * / * * 2 1 / 1 * * 2",
    ];
    for table in no_rectangles
        .map(table)
        .into_iter()
        .chain((30..45).map(random_table))
    {
        for law in WHOLE {
            let p = fit(&table, law, &draws(&table, law, Method::Chain, 2_000));
            assert!(p > ALPHA, "{law} {table:?}: {p:e}");
        }
    }
}

#[test]
fn continuous_draws_are_uniform_and_keep_the_margins() {
    // The first is a hexagon, whose first cell has a density in proportion to 2 - |x - 1|.
    let hexagon: fn(f64) -> f64 = |x| 0.5 + (2.0 - 0.5 * (x - 1.0).abs()) * (x - 1.0) / 3.0;
    let cases = [
        ("1 1 / 1 1 / 1 1", Method::Direct, 0, hexagon),
        ("1 1 / 1 1 / 1 1", Method::Chain, 0, hexagon),
        ("* 1.5 0 / 0 * 1.5 / 1.5 0 *", Method::Auto, 1, |x| x / 1.5),
    ];
    for (text, method, cell, cdf) in cases {
        let table = table(text);
        let draws = draws(&table, Law::Continuous, method, 10_000);
        let mut sample: Vec<_> = draws.iter().map(|draw| draw[cell]).collect();
        assert!(ks_p_value(&mut sample, cdf) > ALPHA, "{text} {method}");
        let wanted = margins(table.values(), table.columns());
        for draw in &draws {
            let sums = margins(draw, table.columns());
            assert!(sums.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 1e-9));
            assert!(draw.iter().all(|&x| x >= 0.0));
        }
    }
}

#[test]
fn draws_are_independent_where_they_can_be() {
    let route = |text, law, method| {
        let options = SampleOptions {
            law,
            method,
            ..SampleOptions::default()
        };
        Sampler::new(&table(text), &options).map(|sampler| sampler.route())
    };
    for &law in Law::ALL {
        assert_eq!(route(SNEE, law, Method::Auto), Ok(Route::Direct));
    }
    let refused = route("* 1 2 / 3 * 4 / 5 6 *", Law::Continuous, Method::Direct);
    assert_eq!(refused, Err(Error::NoDirectMethod(Law::Continuous)));
}
