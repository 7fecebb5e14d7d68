use gibbous_draws::{Column, ProblemKind, Run, RunWriter, Statistics, Summary, Warning};

use crate::{array, assert_says, format_1, manifest, series, store};

/// Summarises 4 chains of `change(chain, column, x)`, where `x` is an autoregression.
fn summarise(
    columns: Vec<Column>,
    draws: usize,
    rho: f64,
    change: impl Fn(usize, usize, f64) -> f64,
) -> Summary {
    let noise = series(4 * columns.len(), draws, rho);
    let settings = manifest(&[1, 2, 3, 4], draws as u64, columns);
    let (_folder, run) = store(&settings, |chain, draw, column| {
        change(chain, column, noise[4 * column + chain][draw])
    });
    Summary::of(&run).unwrap()
}

fn problems(summary: &Summary) -> Vec<(ProblemKind, Option<&str>)> {
    assert_eq!(summary.verdict.trusted, summary.verdict.problems.is_empty());
    summary
        .verdict
        .problems
        .iter()
        .map(|problem| (problem.kind, problem.variable.as_deref()))
        .collect()
}

#[test]
fn a_good_run_with_a_constant_is_trusted_and_tabled() {
    let summary = summarise(array("x", 2), 200, 0.0, |_, column, x| [x, 3.0][column]);
    let expected = "\
test.bug: 4 chains of 200 draws, seed 0

       mean     sd    2.5%     25%    50%    75%  97.5%    mcse  ess_bulk  ess_tail  r_hat
";
    assert_says(&summary, expected);
    assert_says(
        &summary,
        "x[2]      3      0       3       3      3      3      3       0         -         -      -\n",
    );
    assert_eq!(
        summary.verdict.message,
        "No problem found: the least ESS is 812 (x[1]) and the greatest R-hat 1.004 (x[1])."
    );
    let json = serde_json::to_value(&summary).unwrap();
    assert_eq!(json["rows"][1]["mean"], 3.0);
    assert!(json["rows"][1]["r_hat"].is_null());
}

#[test]
fn each_failure_is_named() {
    let second = |change: fn(usize, f64) -> f64| {
        let columns = vec![Column::monitored("a"), Column::watched("b")];
        summarise(columns, 500, 0.0, |chain, column, x| {
            [x, change(chain, x)][column]
        })
    };
    let apart = second(|chain, x| x + chain as f64);
    assert_eq!(
        problems(&apart),
        [
            (ProblemKind::HighRHat, Some("b")),
            (ProblemKind::LowEss, Some("b"))
        ]
    );
    assert_eq!((apart.rows.len(), apart.watched[0].name.as_str()), (1, "b"));
    assert_eq!(
        problems(&second(|chain, _| chain as f64)),
        [(ProblemKind::Stuck, Some("b"))]
    );
    assert_eq!(
        problems(&second(|_, x| x.ln())),
        [(ProblemKind::NonFinite, Some("b"))]
    );
    let short = summarise(array("x", 1), 3, 0.0, |_, _, x| x);
    assert_eq!(problems(&short), [(ProblemKind::TooFewDraws, None)]);
}

#[test]
fn a_killed_run_is_cut_to_its_shortest_chain_and_says_so() {
    let summary = Summary::of(&format_1()).unwrap();
    assert_eq!(summary.rows[1].statistics.mean, 2.0);
    assert_says(
        &summary,
        "Note: Chains of up to 3 draws were cut to the shortest, 2.",
    );
    assert_says(
        &summary,
        "Warning: chain 1: invalid proposals rejected at line 2 (4 times)",
    );
    assert_says(&summary.verdict, "1 of 2 chains did not finish");
}

#[test]
fn only_some_warnings_spoil_trust() {
    for spoils_trust in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let writer = RunWriter::create(&folder, &manifest(&[1], 1000, array("x", 1))).unwrap();
        let mut chain = writer.chain(0).unwrap();
        series(1, 1000, 0.0)[0]
            .iter()
            .for_each(|&x| chain.push(&[x]).unwrap());
        chain
            .finish(vec![Warning {
                message: "divergences".into(),
                count: 2,
                spoils_trust,
            }])
            .unwrap();
        let verdict = Summary::of(&Run::open(&folder).unwrap()).unwrap().verdict;
        assert_eq!(verdict.trusted, !spoils_trust);
        assert_says(
            verdict,
            if spoils_trust {
                "divergences (2 times in chain 1)"
            } else {
                "one chain gives no R-hat"
            },
        );
    }
}

#[test]
fn chance_does_not_condemn_a_large_array_but_one_bad_element_does() {
    let good = summarise(array("x", 1000), 250, 0.0, |_, _, x| x);
    assert!(good.rows.iter().any(|row| row.statistics.r_hat > 1.01));
    assert_eq!(problems(&good), []);
    assert_says(&good.verdict, "chance");

    let bad = summarise(array("x", 1000), 250, 0.0, |chain, column, x| {
        if (chain, column) == (0, 900) {
            x + 0.2
        } else {
            x
        }
    });
    assert_eq!(problems(&bad)[0], (ProblemKind::HighRHat, Some("x[901]")));
    assert_says(&bad, "every row):\nx[901]");
    assert!(bad.to_string().lines().count() < 60);
    assert!(format!("{bad:#}").lines().count() > 1000);
}

#[test]
fn scalars_and_widespread_misses_get_no_allowance() {
    let scalars = (0..1000)
        .map(|i| Column::monitored(format!("x{i}")))
        .collect();
    assert_says(
        summarise(scalars, 250, 0.0, |_, _, x| x).verdict,
        "above 1.01,",
    );
    assert_says(
        summarise(array("x", 300), 250, 0.45, |_, _, x| x).verdict,
        "below 400,",
    );
}

#[test]
fn rows_match_their_columns() {
    let noise = series(14, 51, 0.5);
    let (_folder, run) = store(
        &manifest(&[1, 2], 51, array("x", 7)),
        |chain, draw, column| noise[2 * column + chain][draw],
    );
    for (row, chains) in Summary::of(&run).unwrap().rows.iter().zip(noise.chunks(2)) {
        let alone = Statistics::of(&[&chains[0], &chains[1]]);
        assert_eq!(format!("{:?}", row.statistics), format!("{alone:?}"));
    }
}
