//! The paths that only large targets take, against closed forms and small equivalents.

use std::f64::consts::PI;

use gibbous_scan::{Scan, with_threads};
use gibbous_spectrum::{Block, Finite, Gaussian, Options, Spectrum, Target, random, single_site};

use crate::dense::{Law, Matrix, Table};
use crate::fixtures::*;

fn brief(target: &Target, scan: &Scan<Block>) -> Spectrum {
    let spectrum = target
        .spectrum(
            scan,
            &Options {
                eigenvalues: Some(1),
                variances: Some(false),
            },
        )
        .unwrap();
    assert!(spectrum.converged, "{spectrum}");
    spectrum
}

fn ring(spins: usize) -> Target {
    let ln_weight = |x: u32| -f64::from((x ^ (x >> 1 | (x & 1) << (spins - 1))).count_ones());
    Finite::from_ln_weights(
        names(spins),
        vec![2; spins],
        (0..1 << spins).map(ln_weight).collect(),
    )
    .unwrap()
    .into()
}

#[test]
fn a_ring_of_spins_has_the_rates_of_its_linear_functions() {
    // A spin's mean given the rest is half of tanh(1) times the sum of its neighbours.
    let (n, pull) = (13, 1.0_f64.tanh());
    let step = |block: &[usize]| {
        let is_next = |i: usize, j: usize| (i + 1) % n == j || (j + 1) % n == i;
        Matrix::new(n, |i, j| {
            if i == block[0] {
                0.5 * pull * f64::from(is_next(i, j))
            } else {
                f64::from(i == j)
            }
        })
    };
    let sweep = brief(&ring(n), &single_site(n));
    assert_near(
        sweep.rate,
        Matrix::of_scan(&single_site(n), &step).radius(),
        1e-8,
    );
    assert_eq!(
        (sweep.commutation.count, sweep.commutation.complete),
        (13 * 12 / 2 - 13, true)
    );
    let spectrum = brief(&ring(n), &random(n));
    assert_near(spectrum.gap, (1.0 - pull) / 13.0, 1e-10);
    spectrum
        .slowest
        .unwrap()
        .loadings
        .iter()
        .for_each(|part| assert_near(part.loading, 13_f64.powf(-0.5), 5e-3));
}

#[test]
fn tiles_agree_with_dense_matrices_on_a_target_padded_with_noise() {
    let rng = &mut stream(50);
    for (zeros, text) in [
        (0.0, "cycle([a, e], [b, e], [c, d, e])"),
        (0.15, "mix(0.2: [a, e], 0.3: [b, c, e], 0.5: [d, e])"),
        (0.15, "cycle(mix(a, [b, c]), e, cycle(d, b))"),
    ] {
        let small = table(vec![3, 2, 3, 2], &[vec![0, 1, 2, 3]], zeros, rng);
        // The last coordinate is independent, and puts some blocks past the size of a tile.
        let padded = |size: usize| {
            let weights = small
                .weights
                .iter()
                .flat_map(|w| (0..size).map(move |k| w * (1 + k % 3) as f64));
            Law::Finite(Table {
                shape: vec![3, 2, 3, 2, size],
                weights: weights.collect(),
            })
        };
        let (found, expected) = (
            analyse(&padded(401).target(), &scan(text)),
            checked(&padded(2), &scan(text)),
        );
        assert_near(found.rate, expected.rate, 1e-8);
        assert_near(found.norm, expected.norm, 1e-8);
        assert_near(
            found.variances[1].asymptotic,
            expected.variances[1].asymptotic,
            1e-7,
        );
    }
}

/// A unit diagonal, with `-pull` between neighbours of a grid.
fn grid(rows: usize, columns: usize, pull: f64) -> Target {
    let n = rows * columns;
    let entries = (0..n).flat_map(|i| {
        let earlier = [(i % columns > 0).then(|| i - 1), i.checked_sub(columns)];
        earlier
            .into_iter()
            .flatten()
            .map(move |j| (i, j, -pull))
            .chain([(i, i, 1.0)])
    });
    Gaussian::sparse(names(n), entries.collect())
        .unwrap()
        .into()
}

#[test]
fn grids_have_the_rates_of_jacobi_and_gauss_seidel() {
    // On the weak chain, Arnoldi's method would find 0.33 with a tiny residual, not 0.25.
    for (rows, columns, pull) in [(40, 50, 0.25), (1, 1500, 0.25), (1, 5000, 0.5)] {
        let wave = |length: usize| 2.0 * pull * (PI / (length + 1) as f64).cos();
        let (jacobi, n) = (wave(rows) + wave(columns), rows * columns);
        let target = grid(rows, columns, pull);
        assert_near(
            brief(&target, &random(n)).gap * n as f64 / (1.0 - jacobi),
            1.0,
            1e-8,
        );
        assert_near(
            brief(&target, &single_site(n)).gap / (1.0 - jacobi * jacobi),
            1.0,
            1e-8,
        );
    }
}

#[test]
fn restarted_solvers_agree_with_dense_matrices() {
    let rng = &mut stream(51);
    let cliques: Vec<Vec<usize>> = (0..150)
        .map(|i| vec![i, (i + 1 + rng.below(70)) % 150, (i + 75) % 150])
        .collect();
    let law = Law::Gaussian(precision(150, &cliques, rng));
    let thirds = [0..60, 50..110, 100..150].map(|block| Scan::step(Block::new(block)));
    checked(&law, &Scan::cycle(thirds));
    let cliques: Vec<Vec<usize>> = (0..7).map(|i| vec![i, (i + 1) % 7, (i + 3) % 7]).collect();
    assert_eq!(
        checked(
            &Law::Finite(table(vec![2; 7], &cliques, 0.0, rng)),
            &single_site(7)
        )
        .eigenvalues
        .len()
            / 2,
        3
    );
}

#[test]
fn a_rate_that_rounding_moves_is_marked() {
    // The second neighbours rule out the two-block twin.
    let entries = (0..400_usize).flat_map(|i| {
        [(0, 1.0), (1, -0.2), (2, -0.01)]
            .map(|(back, value)| Some((i, i.checked_sub(back)?, value)))
    });
    let target = Gaussian::sparse(names(400), entries.flatten().collect())
        .unwrap()
        .into();
    let spectrum = analyse(&target, &single_site(400));
    assert!(
        !spectrum.converged && spectrum.notes[0].contains("rate"),
        "{spectrum}"
    );
}

#[test]
fn a_large_collapse_matches_the_schur_complement() {
    // A hub with 300 spokes. The marginal of the spokes has precision `2I - 11'/400`.
    let n = 300;
    let entries = (0..n)
        .flat_map(|i| [(i, i, 2.0), (n, i, -1.0)])
        .chain([(n, n, 400.0)]);
    let whole = Target::from(Gaussian::sparse(names(n + 1), entries.collect()).unwrap());
    let explicit =
        Law::Gaussian(Matrix::new(n, |i, j| 2.0 * f64::from(i == j) - 1.0 / 400.0)).target();
    let collapsed = whole.collapse(&[n]).unwrap();
    for scan in [single_site(n), random(n)] {
        let (found, expected) = (brief(&collapsed, &scan), brief(&explicit, &scan));
        assert_near(found.rate, expected.rate, 1e-8);
        assert_near(found.norm, expected.norm, 1e-8);
    }
}

#[test]
fn threads_do_not_change_the_result() {
    let target = grid(1, 1 << 18, 0.0);
    let halves = Scan::mix(
        [0..1 << 17, 1 << 17..1 << 18]
            .map(|half| Scan::cycle(half.map(|i| Scan::step(Block::new([i]))))),
    );
    let start: Vec<f64> = (0..1 << 18).map(|i| 1e-3 * f64::from(i).sin()).collect();
    // Nested scans are refused at this size, before any work.
    assert!(target.curve_from(&halves, &start, 1).is_err());
    let run = |threads| {
        with_threads(threads, || {
            target.curve_from(&random(1 << 18), &start, 1).unwrap()
        })
    };
    assert_eq!(run(1), run(3));
}
