//! P-values against published figures and brute force, and their errors against enumeration.

use gibbous_tables::{Estimate, Law, Report, Table, TestMethod, TestOptions, test};

use crate::oracle::{all_tables, margins, probabilities};
use crate::{SNEE, random_table, table};

fn estimates(report: &Report) -> [Estimate; 4] {
    [
        report.volume,
        report.volume_upper,
        report.conditional,
        report.fisher,
    ]
    .map(Option::unwrap)
}

fn run(table: &Table) -> Report {
    test(table, &TestOptions::default()).unwrap()
}

fn assert_exact(report: &Report, p_values: [f64; 4], tables: usize) {
    for (estimate, p_value) in estimates(report).into_iter().zip(p_values) {
        assert!(
            (estimate.p_value - p_value).abs() < 1e-10,
            "{p_value}: {report:?}"
        );
        assert_eq!((estimate.mcse, estimate.tables), (0.0, tables as u64));
    }
}

#[test]
fn known_p_values_are_reproduced() {
    let report = run(&table("5 1 2 / 1 4 3"));
    assert_exact(
        &report,
        [14.0 / 30.0, 20.0 / 30.0, 17.0 / 117.0, 17.0 / 117.0],
        30,
    );
    let report = run(&table("4 1 0 / 1 3 2 / 0 2 5"));
    assert_exact(
        &report,
        [
            237.0 / 357.0,
            121.0 / 357.0,
            2729.0 / 190_944.0,
            749.0 / 31_824.0,
        ],
        357,
    );
    assert!((report.statistic - 11.832_244_9).abs() < 1e-7);

    let report = run(&table(SNEE));
    let [volume, _, conditional, _] = estimates(&report);
    assert!((report.statistic - 138.29).abs() < 0.005);
    assert!((volume.p_value - 0.154).abs() < 0.001 + 5.0 * volume.mcse && volume.mcse < 0.002);
    assert!(conditional.p_value == 1.0 / 100_001.0 && conditional.mcse > 0.0);
}

#[test]
fn enumeration_matches_brute_force() {
    let degenerate = ["3 1 4", "0 0 / 0 0", "2 0 1 / 0 0 0 / 1 0 3", "* / *"].map(table);
    for table in (100..250).map(random_table).chain(degenerate) {
        let (report, tables) = (run(&table), all_tables(&table));
        let expected = report.expected.concat();
        let pearson = |cells: &[f64]| -> f64 {
            let live = cells
                .iter()
                .zip(&expected)
                .filter(|&(&x, &mean)| x + mean > 0.0);
            live.map(|(x, mean)| (x - mean).powi(2) / mean).sum()
        };
        let masses = probabilities(&tables, Law::Hypergeometric);
        let own = masses[tables
            .iter()
            .position(|cells| cells == table.values())
            .unwrap()];
        let mut p_values = [0.0; 4];
        for (cells, mass) in tables.iter().zip(masses) {
            let (excess, share) = (
                pearson(cells) - pearson(table.values()),
                1.0 / tables.len() as f64,
            );
            let events = [
                (excess < 1e-8, share),
                (excess > -1e-8, share),
                (excess > -1e-8, mass),
                (mass < own * 1.000_000_01, mass),
            ];
            for (p_value, (happened, weight)) in p_values.iter_mut().zip(events) {
                *p_value += f64::from(happened) * weight;
            }
        }
        assert_exact(&report, p_values, tables.len());
    }
}

#[test]
fn expected_counts_have_the_margins_and_no_interaction() {
    let lopsided = [
        "1e9 1 * / 1 1e9 1 / * 1 1e9",
        "1e7 * 1 / 1 1e7 * / * 1 1e7",
        "1e8 * * / 1 1e8 1 / 1 1 1e8",
        "* 1e12 1 2 / 3 * 1e6 1 / 1 1 * 5 / 1e3 1 1 *",
    ];
    for table in (250..400).map(random_table).chain(lopsided.map(table)) {
        let options = TestOptions {
            method: TestMethod::Chain,
            steps: Some(1),
            draws: Some(1),
            threads: 1,
            ..TestOptions::default()
        };
        let fit = test(&table, &options).unwrap().expected;
        let sums = [&fit.concat(), table.values()].map(|cells| margins(cells, table.columns()));
        assert!(
            sums[0]
                .iter()
                .zip(&sums[1])
                .all(|(a, b)| (a - b).abs() <= 1e-10 * b),
            "{table:?}"
        );
        for (top, bottom) in fit.iter().zip(&fit[1..]) {
            let ratios: Vec<_> = top
                .iter()
                .zip(bottom)
                .map(|(a, b)| a / b)
                .filter(|r| r.is_normal())
                .collect();
            assert!(
                ratios
                    .iter()
                    .all(|ratio| (ratio / ratios[0] - 1.0).abs() < 1e-9),
                "{fit:?}"
            );
        }
    }
}

/// Errors over their `mcse` should have a root mean square of 1, with a standard error of 0.07.
#[test]
fn standard_errors_are_calibrated() {
    const RUNS: u64 = 100;
    for text in [
        "4 2 1 / 1 3 2 / 2 2 5",
        "* 4 1 2 / 1 * 3 1 / 3 1 * 2 / 1 2 2 *",
    ] {
        let table = table(text);
        let exact = estimates(&run(&table));
        for (method, steps) in [(TestMethod::Direct, None), (TestMethod::Chain, Some(1))] {
            let mut squares = [0.0; 4];
            for seed in 0..RUNS {
                let options = TestOptions {
                    method,
                    steps,
                    seed,
                    draws: Some(8_000),
                    threads: 1,
                    tests: Vec::new(),
                };
                for (k, estimate) in estimates(&test(&table, &options).unwrap())
                    .iter()
                    .enumerate()
                {
                    squares[k] += ((estimate.p_value - exact[k].p_value) / estimate.mcse).powi(2);
                }
            }
            let spreads = squares.map(|sum| (sum / RUNS as f64).sqrt());
            println!("{text} {method}: {spreads:.2?}");
            assert!(
                spreads.iter().all(|spread| (0.6..1.4).contains(spread)),
                "{text} {method}: {spreads:?}"
            );
        }
    }
}

#[test]
fn threads_do_not_change_results() {
    for method in [TestMethod::Direct, TestMethod::Chain] {
        let options = |threads| TestOptions {
            method,
            threads,
            draws: Some(3_001),
            ..TestOptions::default()
        };
        assert_eq!(
            test(&table(SNEE), &options(1)),
            test(&table(SNEE), &options(3))
        );
    }
}
