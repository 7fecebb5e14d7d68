use gibbous_draws::{Column, Manifest, Run, Summary, Updates, estimate_gap};
use gibbous_gap::Symmetry;
use tempfile::TempDir;

use crate::{array, assert_says, format_1, manifest, series, store};

/// `a` and `b[2]` trade off at rate `rho`, and the deviance follows them.
fn ridge(rho: f64, change: impl FnOnce(&mut Manifest)) -> (TempDir, Run) {
    let columns = ["a", "b[1]", "b[2]", "deviance"].map(Column::monitored);
    let mut settings = manifest(&[1, 2, 3, 4], 1000, columns.to_vec());
    settings.scan = "cycle(a, b)".into();
    settings.updates = Updates {
        exact: true,
        collapsed: vec!["z, m[1:2,3]".into()],
        sampled: vec![[0, 3]],
    };
    change(&mut settings);
    let (slow, fast) = (series(4, 1000, rho), series(8, 1000, 0.0));
    store(&settings, |chain, draw, column| {
        let x = slow[chain][draw];
        [
            x,
            fast[4 + chain][draw],
            fast[chain][999 - draw] - x,
            x.exp(),
        ][column]
    })
}

#[test]
fn a_poorly_mixed_verdict_names_the_direction_and_the_block() {
    let verdict =
        |rho, change: fn(&mut Manifest)| Summary::of(&ridge(rho, change).1).unwrap().verdict;
    assert_says(
        verdict(0.95, |_| ()),
        "The slowest direction is a against b[2]; to remove it, add the block [a, b[2]]: \
         --scan 'cycle([a, b[2]], a, b)' --collapse 'z,m[1:2,3]'",
    );
    let cut_short = verdict(0.95, |run| run.updates.collapsed[0] += ", ...");
    assert!(
        cut_short
            .message
            .ends_with("--scan 'cycle([a, b[2]], single-site)'")
    );
    let older = verdict(0.95, |run| run.updates = Updates::default());
    assert!(older.message.contains("slowest direction") && !older.message.contains("--scan"));

    let good = verdict(0.2, |_| ());
    assert!(good.trusted && good.gap.is_none());
}

#[test]
fn thinning_and_the_scan_come_from_the_manifest() {
    let estimate = |change: &dyn Fn(&mut Manifest)| estimate_gap(&ridge(0.9, change).1).unwrap();
    let (plain, thinned) = (estimate(&|_| ()), estimate(&|run| run.thin = 10));
    assert!((plain.gap - 0.1).abs() < 0.04, "{plain}");
    assert!((thinned.rate.powi(10) - plain.rate).abs() < 1e-12);

    for (scan, exact, symmetry) in [
        ("random", true, Symmetry::SelfAdjoint),
        ("mix(a, b[1], [a, b])", true, Symmetry::SelfAdjoint),
        ("mix(a, b[1], [a, b])", false, Symmetry::General),
        ("mix(a, b)", true, Symmetry::General),
        ("mix(a, b[1:2])", true, Symmetry::General),
        ("not a (scan", true, Symmetry::General),
    ] {
        let found = estimate(&|run| (run.scan, run.updates.exact) = (scan.into(), exact));
        assert_eq!(found.symmetry, symmetry, "{scan}");
    }
    assert_says(
        estimate_gap(&format_1()).unwrap_err(),
        "at least 50 are needed",
    );
}

#[test]
fn a_large_run_is_cut_down_to_its_slow_columns() {
    let (slow, fast) = (series(1, 200_000, 0.99), series(1, 230_000, 0.0));
    let (_folder, run) = store(
        &manifest(&[1], 200_000, array("x", 27)),
        |_, draw, column| match column {
            0 => 1.0,
            1 => f64::NAN,
            26 => slow[0][draw],
            _ => fast[0][draw + 1000 * column],
        },
    );
    let found = estimate_gap(&run).unwrap();
    assert!((found.gap / 0.01 - 1.0).abs() < 0.2, "{found}");
    assert_eq!(found.slowest.unwrap().description, "x[27]");
    assert_eq!(
        found.notes,
        [
            "Left out x[2], which holds a NaN.",
            "Used 24 slow columns of the 25 that vary.",
            "To save memory, used 1 in 2 of the last 200000 draws of each chain."
        ]
    );
}
