//! Bad targets and scans get a message that names the cause.

use std::fmt::Debug;

use gibbous_spectrum::{Error, Finite, Gaussian, Options, single_site};

use crate::figures::case;
use crate::fixtures::*;

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, Error>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn bad_weights_are_refused() {
    let pair = |weights: &[f64]| Finite::new(names(2), vec![2, 2], weights.to_vec());
    assert_refused(pair(&[0.0; 4]), "improper: every weight is 0");
    assert_refused(pair(&[1.0, -2.0, 1.0, 1.0]), "weight 2 is negative");
    assert_refused(
        pair(&[1.0, 1.0, f64::INFINITY, 1.0]),
        "weight 3 is not a finite number",
    );
    assert_refused(pair(&[f64::NAN; 4]), "weight 1 is not a finite number");
    assert_refused(pair(&[1.0; 3]), "4 states, but there are 3 weights");
    assert_refused(
        pair(&[1.0; 4]).unwrap().with_values(vec![vec![1.0; 2]; 2]),
        "`a` needs 2 distinct",
    );
    assert_refused(
        Finite::new(names(25), vec![2; 25], Vec::new()),
        "33554432 states, and the limit is 16777216",
    );
    assert_refused(Finite::count_states(&[10; 400]), "about 10^400 states");
    assert_refused(
        Finite::new(vec!["a".into(); 2], vec![1, 1], vec![1.0]),
        "two coordinates are named `a`",
    );
}

#[test]
fn bad_precisions_are_refused() {
    let dense = |entries: &[f64]| Gaussian::dense(names(entries.len().isqrt()), entries);
    assert_refused(
        dense(&[2.0, 1.0, 0.0, 2.0]),
        "not symmetric: row `a` has 1 for `b`, but row `b` has 0",
    );
    assert_refused(
        dense(&[2.0, 1.0, 1.0, 0.0]),
        "the diagonal entry for `b` is 0",
    );
    assert_refused(
        dense(&[1.0, 2.0, 2.0, 1.0]),
        "the entry for `a` and `b` is too large",
    );
    assert_refused(
        dense(&[1.0, -0.6, -0.6, -0.6, 1.0, -0.6, -0.6, -0.6, 1.0]),
        "negative eigenvalue",
    );
    assert_refused(dense(&[1.0, f64::NAN, 0.0, 1.0]), "`a` and `b` is NaN");
    assert_refused(dense(&[1.0; 5]), "must be 2 by 2");
    assert_refused(
        Gaussian::sparse(names(2), vec![(2, 0, 1.0)]),
        "outside its 2 rows",
    );
    assert_refused(
        Gaussian::sparse(
            vec![String::new(); Gaussian::MAX_COORDINATES + 1],
            Vec::new(),
        ),
        "too large",
    );
}

#[test]
fn a_random_walk_is_improper_however_rounding_falls() {
    let rng = &mut stream(60);
    for n in [3, 4, 5, 7, 30, 200, 5000] {
        let link = |i: usize| {
            let weight = 0.1 + rng.uniform();
            [(i, i, weight), (i - 1, i - 1, weight), (i, i - 1, -weight)]
        };
        assert_refused(
            Gaussian::sparse(names(n), (1..n).flat_map(link).collect()),
            "flat along a combination of",
        );
    }
}

#[test]
fn bad_scans_and_arguments_are_refused() {
    let (target, options, sweep) = (case("finite-cycle"), Options::default(), single_site(3));
    assert_refused(
        target.spectrum(&scan("mix(a, cycle())"), &options),
        "the scan never updates `b`, `c`",
    );
    assert_refused(
        target.spectrum(&single_site(4), &options),
        "no coordinate 3",
    );
    assert_refused(
        target.spectrum(
            &sweep,
            &Options {
                eigenvalues: Some(0),
                ..options
            },
        ),
        "from 1 to 100",
    );
    assert_refused(target.collapse(&[0, 1, 2]), "leaves nothing");
    assert_refused(
        target.mixing(&sweep, 0.0),
        "epsilon must lie between 0 and 1",
    );
    assert_refused(
        target.curve_from(&sweep, &[0.0, 9.0, 0.0], 1),
        "`b` cannot start at 9",
    );
    assert_refused(
        target.curve_from(&sweep, &[0.0; 3], usize::MAX),
        "too large",
    );
    assert_refused(target.optimize("", &sweep, 0), "at least one coordinate");
}
