//! What an estimate says, and what it makes of awkward draws.

use gibbous_gap::{Error, Estimate, Series, Settings, Symmetry, estimate};
use gibbous_scan::{Scan, parse};

use crate::targets::Small;
use crate::{autoregress, simulate};

fn of(columns: &[Series]) -> Estimate {
    estimate(columns, &Settings::default()).unwrap()
}

/// `alpha` and `beta` trade off at rate 0.96, and `gamma` mixes by itself at rate 0.5.
fn ridge(draws: usize) -> Vec<Series> {
    simulate(&["alpha", "beta", "gamma"], 0.0, draws, 1, |x, rng| {
        x[0] = autoregress(x[1], -0.98, rng);
        x[1] = autoregress(x[0], -0.98, rng);
        x[2] = autoregress(x[2], 0.5, rng);
    })
}

#[test]
fn the_direction_and_its_block_are_named() {
    let mut columns = ridge(2000);
    columns.push(Series::derived("deviance", columns[0].chains.clone()));
    let slowest = of(&columns).slowest.unwrap();
    let block = match slowest.description.as_str() {
        "alpha against beta" => "[alpha, beta]",
        "beta against alpha" => "[beta, alpha]",
        other => panic!("{other}"),
    };
    assert_eq!(slowest.block.unwrap(), block);
    assert_eq!(
        slowest.scan.unwrap(),
        format!("cycle({block}, single-site)")
    );

    let scan = parse("cycle(hmc[beta, alpha], gamma)").unwrap();
    let blocked = estimate(
        &columns,
        &Settings {
            scan,
            ..Settings::default()
        },
    )
    .unwrap();
    assert!(
        blocked
            .to_string()
            .contains("already updates these together")
    );
    assert_eq!(of(&columns[1..]).slowest.unwrap().block, None);
}

#[test]
fn a_large_array_is_named_whole_and_hides_no_scalar() {
    let mut names = vec!["mu".to_owned()];
    names.extend((1..=60).map(|i| format!("effect[{i}]")));
    names.extend((1..=60).map(|i| format!("noise[{i}]")));
    let columns = simulate(&names, 0.0, 500, 2, |x, rng| {
        let slow = autoregress(x[1], 0.95, rng);
        x.iter_mut().for_each(|x| *x = rng.normal());
        x[1..=60].iter_mut().for_each(|x| *x = slow + 0.2 * *x);
        (x[0], x[1]) = (0.6 * x[0] - slow, slow);
    });
    let found = of(&columns);
    assert_eq!(found.columns.len(), 24);
    assert_eq!(found.notes, ["Used 24 slow columns of the 121 that vary."]);
    let slowest = found.slowest.unwrap();
    assert_eq!(slowest.description, "effect against mu");
    assert_eq!(slowest.block.unwrap(), "[effect, mu]");
}

#[test]
fn a_slow_scale_is_found_behind_values_that_look_independent() {
    let columns = simulate(&["scale", "x"], 0.0, 5000, 3, |x, rng| {
        x[0] = autoregress(x[0], 0.95, rng);
        x[1] = x[0].exp() * rng.normal();
    });
    let found = of(&columns[1..]);
    assert!((0.025..0.1).contains(&found.gap), "{found}");
    assert_eq!(found.slowest.unwrap().description, "the size of x");
}

#[test]
fn a_funnel_gets_a_block_of_its_scale_and_its_effects() {
    let mut names = vec!["sigma".to_owned()];
    names.extend((1..=12).map(|i| format!("theta[{i}]")));
    let columns = simulate(&names, 0.0, 2000, 6, |x, rng| {
        let scale = autoregress(x[0], 0.95, rng);
        x.fill_with(|| (0.4 * scale).exp() * rng.normal());
        x[0] = scale;
    });
    let slowest = of(&columns).slowest.unwrap();
    assert_eq!(slowest.description, "sigma with the size of theta");
    assert_eq!(slowest.block.unwrap(), "[sigma, theta]");
}

#[test]
fn only_ranks_matter_and_useless_columns_are_left_out() {
    let clean = of(&ridge(1000));
    let mut columns = ridge(1000);
    let largest = columns[0].chains.concat().into_iter().fold(0.0, f64::max);
    for x in columns[0].chains.iter_mut().flatten() {
        *x = if *x == largest {
            f64::INFINITY
        } else {
            (100.0 * *x).exp()
        };
    }
    columns[1].chains[2].push(1.0);
    columns.push(Series::sampled("fixed", vec![vec![2.0; 1000]; 4]));
    columns.push(Series::derived("spoilt", columns[2].chains.clone()));
    columns[4].chains[1][7] = f64::NAN;
    let found = of(&columns);
    assert_eq!((found.gap, found.columns), (clean.gap, clean.columns));
    assert_eq!(found.notes, ["Left out spoilt, which holds a NaN."]);
}

#[test]
fn independent_draws_give_only_a_lower_limit() {
    let columns = simulate(&["a", "b"], 0.0, 1000, 4, |x, rng| {
        x.fill_with(|| rng.normal())
    });
    let thinned = estimate(
        &columns,
        &Settings {
            thin: 100,
            ..Settings::default()
        },
    )
    .unwrap();
    assert!(!thinned.resolved && thinned.slowest.is_none() && thinned.upper == 1.0);
    // A gap of 0.05 would leave a correlation of 0.006, which these draws cannot tell from 0.
    assert!((0.01..0.05).contains(&thinned.lower), "{thinned}");
    assert!(thinned.to_string().contains("at least"));
}

#[test]
fn stuck_chains_have_a_gap_of_zero() {
    let stuck = |name| Series::sampled(name, vec![vec![0.0; 100], vec![1.0; 100]]);
    let found = of(&[stuck("a"), stuck("b")]);
    assert!(
        found.gap < 1e-6 && (0.01..0.02).contains(&found.upper) && found.lower == 0.0,
        "{found}"
    );
    assert_eq!(found.slowest.unwrap().block.unwrap(), "[a, b]");
}

#[test]
fn a_negative_eigenvalue_counts_by_its_modulus() {
    let found = of(&simulate(&["x"], 0.0, 2000, 5, |x, rng| {
        x[0] = autoregress(x[0], -0.8, rng)
    }));
    assert!((found.gap - 0.2).abs() < 0.05, "{found}");
}

/// A rare state's indicator has the same small covariance at every long lag, as if it never decayed.
#[test]
fn rare_states_are_not_taken_for_slow_ones() {
    let ring = Small::ising_ring(4, 0.7, 0.1);
    for seed in 0..12 {
        let columns = simulate(&ring.names(), 0.0, 5000, seed, |x, rng| {
            ring.redraw(rng.below(4), x, rng)
        });
        let found = estimate(
            &columns,
            &Settings {
                symmetry: Symmetry::SelfAdjoint,
                ..Settings::default()
            },
        )
        .unwrap();
        // The gap is 0.030, and the standard error 0.003.
        assert!((0.015..0.045).contains(&found.gap), "{found}");
    }
}

#[test]
fn bad_input_is_refused() {
    let refusal = |columns: &[Series], settings| estimate(columns, &settings).unwrap_err();
    let plain = Settings::default;
    assert_eq!(refusal(&[], plain()), Error::NothingVaries);
    assert_eq!(
        refusal(&[Series::sampled("a", vec![vec![1.0; 99]])], plain()),
        Error::NothingVaries
    );
    assert_eq!(
        refusal(&ridge(49), plain()),
        Error::TooFewDraws {
            found: 49,
            needed: 50
        }
    );
    let mut columns = ridge(50);
    assert!(estimate(&columns, &plain()).is_ok());
    for settings in [
        Settings { thin: 0, ..plain() },
        Settings {
            confidence: 95.0,
            ..plain()
        },
    ] {
        assert!(refusal(&columns, settings).to_string().contains("must be"));
    }
    columns[1].chains.pop();
    assert!(
        refusal(&columns, plain())
            .to_string()
            .contains("alpha and beta")
    );
}

#[test]
fn only_mixtures_and_palindromes_of_exact_steps_are_called_bounds() {
    let symmetry = |text| {
        let scan: Scan<_> = parse(text).unwrap();
        Symmetry::of(&scan, |step| !step.to_string().starts_with("hmc"))
    };
    for text in ["a", "mix(a, [b, c])", "cycle(a, mix(b, c), a)"] {
        assert_eq!(symmetry(text), Symmetry::SelfAdjoint, "{text}");
    }
    for text in [
        "cycle(a, b)",
        "mix(a, hmc[b])",
        "mix(a, cycle(b, c))",
        "cycle(cycle(a, b), cycle(a, b))",
    ] {
        assert_eq!(symmetry(text), Symmetry::General, "{text}");
    }
    assert!(of(&ridge(100)).to_string().contains("not a bound"));
}
