//! Figures found by other means, and the parts of the report.

use gibbous_spectrum::{Finite, Gaussian, MarginalKernel, Options, Target};
use serde_json::Value;

use crate::dense::{Law, Matrix};
use crate::fixtures::*;

fn cases() -> Vec<Value> {
    serde_json::from_str(include_str!("cases.json")).unwrap()
}

fn target_of(case: &Value) -> Target {
    macro_rules! field {
        ($name:literal) => {
            serde_json::from_value(case["target"][$name].clone()).unwrap()
        };
    }
    if case["target"]["kind"] == "finite" {
        return Finite::new(field!("names"), field!("shape"), field!("weights"))
            .unwrap()
            .into();
    }
    let rows: Vec<Vec<f64>> = field!("precision");
    Gaussian::dense(field!("names"), &rows.concat())
        .unwrap()
        .into()
}

pub(crate) fn case(name: &str) -> Target {
    target_of(cases().iter().find(|case| case["name"] == name).unwrap())
}

#[test]
fn rates_and_norms_match_the_reference_cases() {
    assert_eq!(cases().len(), 27);
    for case in cases() {
        let whole = target_of(&case);
        let position = |name: &Value| {
            whole
                .names()
                .iter()
                .position(|known| name == known)
                .unwrap()
        };
        let collapsed: Vec<usize> = case["collapse"]
            .as_array()
            .into_iter()
            .flatten()
            .map(position)
            .collect();
        let target = whole.collapse(&collapsed).unwrap();
        let spectrum = analyse(
            &target,
            &scan_of(case["scan"].as_str().unwrap(), target.names()),
        );
        println!("{}\n{spectrum}", case["name"]);
        assert_near(spectrum.rate, case["rate"].as_f64().unwrap(), 1e-8);
        assert_near(spectrum.norm, case["norm"].as_f64().unwrap(), 1e-8);
        assert_near(
            spectrum.eigenvalues[0].re.hypot(spectrum.eigenvalues[0].im),
            spectrum.rate,
            1e-8,
        );
        assert!(spectrum.converged);
    }
}

#[test]
fn asymptotic_variances_match_the_reference() {
    for (name, text, coordinate, expected) in [
        ("finite-cycle", "cycle(a, b, c)", 1, 1.83124326),
        ("finite-cycle", "mix(a, b, c)", 1, 9.74378022),
        ("gauss-pair-cycle", "cycle(a, b)", 0, 5.01385042),
        ("gauss-pair-cycle", "mix(a, b)", 0, 19.52908587),
        // The same chains, written so that no closed form applies.
        (
            "gauss-pair-cycle",
            "cycle(a, mix(b, b), cycle())",
            0,
            5.01385042,
        ),
        (
            "gauss-pair-cycle",
            "mix(cycle(a, b), cycle(a, b))",
            0,
            5.01385042,
        ),
    ] {
        assert_near(
            analyse(&case(name), &scan(text)).variances[coordinate].asymptotic,
            expected,
            1e-8,
        );
    }
}

#[test]
fn asymptotic_variances_are_sums_of_autocovariances() {
    let texts = [
        "cycle(c, [a, b])",
        "mix(0.2: a, 0.8: [b, c])",
        "cycle([a, b], mix(c, [b, c]), a)",
    ];
    for (law, text) in positive(20, 3)
        .iter()
        .flat_map(|law| texts.map(|text| (law, text)))
    {
        // The first coordinate, in the dense operator's basis.
        let f: Vec<f64> = match law {
            Law::Finite(table) => {
                let mean: f64 = table.support().iter().map(|(x, p)| x[0] as f64 * p).sum();
                table
                    .support()
                    .iter()
                    .map(|(x, p)| (x[0] as f64 - mean) * p.sqrt())
                    .collect()
            }
            Law::Gaussian(h) => {
                let (mut root, mut f) = (h.entries.clone(), vec![1.0, 0.0, 0.0]);
                gibbous_math::linalg::cholesky(&mut root, 3);
                gibbous_math::linalg::solve_lower(&root, 3, &mut f);
                f
            }
        };
        let mut power = law.operator(&scan(text));
        let mut sum = Matrix::identity(power.n);
        for _ in 0..30 {
            (sum, power) = (sum.plus(1.0, &sum.times(&power)), power.times(&power));
        }
        let terms = Matrix::new(f.len(), |i, j| {
            f[i] * (2.0 * sum.at(i, j) - f64::from(i == j)) * f[j]
        });
        let expected: f64 = terms.entries.iter().sum();
        assert_near(
            analyse(&law.target(), &scan(text)).variances[0].asymptotic / expected,
            1.0,
            1e-8,
        );
    }
}

#[test]
fn eigenvalues_have_the_traces_of_the_dense_powers() {
    let (mut complex, all) = (
        0,
        Options {
            eigenvalues: Some(40),
            variances: None,
        },
    );
    for law in positive(21, 4) {
        let sweep = scan("cycle(a, b, c, d)");
        let values = law.target().spectrum(&sweep, &all).unwrap().eigenvalues;
        complex += values.iter().filter(|value| value.im != 0.0).count();
        let q = law.operator(&sweep);
        let trace = |m: &Matrix| m.entries.iter().step_by(m.n + 1).sum();
        assert_near(values.iter().map(|z| z.re).sum(), trace(&q), 1e-6);
        assert_near(
            values.iter().map(|z| z.re * z.re - z.im * z.im).sum(),
            trace(&q.times(&q)),
            1e-8,
        );
    }
    assert!(complex > 0);
}

#[test]
fn the_slowest_direction_is_named_with_its_cure() {
    let names = ["alpha", "sigma", "beta"].map(String::from).to_vec();
    let precision = [1.0, 0.05, 990.0, 0.05, 1.0, 0.0, 990.0, 0.0, 1e6];
    let target = Target::from(Gaussian::dense(names, &precision).unwrap());
    let before = analyse(&target, &scan("cycle(a, b, c)"));
    let slowest = before.slowest.unwrap();
    assert!(["alpha against beta", "beta against alpha"].contains(&&*slowest.description));
    assert_eq!(slowest.block, "[alpha, beta]");
    assert_near(slowest.loadings[0].loading, 0.5_f64.sqrt(), 0.01);
    let after = analyse(&target, &scan("cycle([a, c], b)"));
    assert!(before.rate > 0.98 && after.rate < 0.2);
}

#[test]
fn a_pair_has_an_autoregression_for_its_marginal_chain() {
    let chain = analyse(&case("gauss-pair-cycle"), &scan("cycle(a, b)"))
        .marginal_chain
        .unwrap();
    let Some(MarginalKernel::Gaussian {
        coefficients,
        covariance,
    }) = chain.kernel
    else {
        panic!("no kernel")
    };
    assert_eq!(chain.block, "b");
    assert_near(coefficients[0][0], 0.81, 1e-12);
    assert_near(covariance[0][0], 0.1 + 0.81 * 0.1, 1e-12);
}

#[test]
fn states_too_light_for_a_float_still_trap_the_chain() {
    // From (1, 1), each way out has a chance of 1 / (1 + e^5).
    let ln_weights = vec![0.0, -5005.0, -5005.0, -5000.0];
    let target = Target::from(Finite::from_ln_weights(names(2), vec![2, 2], ln_weights).unwrap());
    let stays = 1.0 / (1.0 + (-5.0_f64).exp());
    assert_near(
        analyse(&target, &scan("cycle(a, b)")).rate,
        stays * stays,
        1e-10,
    );
    assert_near(
        target
            .curve_from(&scan("cycle(a, b)"), &[1.0, 1.0], 1)
            .unwrap()[1]
            .upper,
        stays,
        1e-10,
    );
}

#[test]
fn an_exact_draw_has_rate_zero() {
    let point = Finite::new(names(2), vec![1, 2], vec![0.0, 3.0])
        .unwrap()
        .into();
    for (target, text) in [
        (case("gauss-pair-cycle"), "[a, b]"),
        (case("finite-cycle"), "cycle(a, [a, b, c])"),
        (point, "mix(a, b)"),
    ] {
        let spectrum = analyse(&target, &scan(text));
        assert_eq!(
            (spectrum.rate, spectrum.norm, spectrum.speed),
            (0.0, 0.0, f64::INFINITY)
        );
        assert!(
            spectrum
                .variances
                .iter()
                .all(|v| (v.asymptotic - v.stationary).abs() < 1e-12)
        );
        assert!(target.mixing(&scan(text), 0.25).unwrap().upper <= Some(1));
        assert_eq!(
            target
                .optimize(text, &scan(text), 3)
                .unwrap()
                .blocks
                .unwrap()
                .row
                .rate,
            0.0
        );
    }
}
