use super::*;

/// Both sides of every switch between plain loops and `faer`.
const ORDERS: [usize; 9] = [1, 2, 3, 6, 9, 16, 17, 70, 150];
const RHO: f64 = 0.6;

fn tabulate(n: usize, entry: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    (0..n * n).map(|at| entry(at % n, at / n)).collect()
}

/// The AR(1) correlation matrix, whose factor, determinant and inverse have closed forms.
fn autoregressive(n: usize) -> Vec<f64> {
    tabulate(n, |i, j| RHO.powi(i.abs_diff(j) as i32))
}

fn product(a: &[f64], b: &[f64], n: usize) -> Vec<f64> {
    let mut out = vec![f64::NAN; b.len()];
    multiply_into(a, b, n, n, b.len() / n, &mut out);
    out
}

fn exp(matrix: &[f64], n: usize) -> Vec<f64> {
    let mut out = vec![7.0; n * n];
    exp_into(matrix, n, &mut out);
    out
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64]) {
    assert_eq!(actual.len(), expected.len());
    for (a, e) in actual.iter().zip(expected) {
        assert!((a - e).abs() <= 1e-12 * e.abs().max(1.0), "{a} is not {e}");
    }
}

#[test]
fn cholesky_touches_only_the_lower_triangle() {
    for n in ORDERS {
        let full = autoregressive(n);
        let mut matrix = tabulate(n, |i, j| if i < j { 99.0 } else { full[i + j * n] });
        assert!(cholesky(&mut matrix, n));
        let expected = tabulate(n, |i, j| match j {
            _ if i < j => 99.0,
            0 => full[i],
            _ => full[i + j * n] * (1.0 - RHO * RHO).sqrt(),
        });
        assert_close(&matrix, &expected);
    }
}

#[test]
fn indefinite_and_invalid_matrices_are_refused() {
    for n in ORDERS {
        for (at, value) in [
            (n * n - 1, -1.0),
            (n * n - 1, f64::INFINITY),
            (n - 1, f64::NAN),
        ] {
            let mut matrix = autoregressive(n);
            matrix[at] = value;
            assert_eq!(ln_det(&matrix, n), None);
            assert_eq!(inverse(&matrix, n), None);
            assert!(!cholesky(&mut matrix, n));
        }
    }
    assert_eq!(ln_det(&[2.0, 0.5, 0.4, 2.0], 2), None);
}

#[test]
fn solves_determinant_and_inverse_match_closed_forms() {
    for n in ORDERS {
        let matrix = autoregressive(n);
        let expected = (n - 1) as f64 * (1.0 - RHO * RHO).ln();
        assert_close(&[ln_det(&matrix, n).unwrap()], &[expected]);

        let inverse = inverse(&matrix, n).unwrap();
        assert_eq!(inverse, tabulate(n, |i, j| inverse[j + i * n]));
        let identity = tabulate(n, |i, j| f64::from(i == j));
        assert_close(&product(&matrix, &inverse, n), &identity);

        let solution: Vec<f64> = (0..n).map(|i| (i as f64).cos()).collect();
        let mut rhs = product(&matrix, &solution, n);
        with_factor(&matrix, n, |factor| {
            solve_lower(factor, n, &mut rhs);
            solve_lower_transposed(factor, n, &mut rhs);
        });
        assert_close(&rhs, &solution);
    }
}

#[test]
fn ln_det_survives_a_determinant_out_of_range() {
    let matrix = tabulate(4, |i, j| if i == j { 1e-200 } else { 0.0 });
    assert_close(&[ln_det(&matrix, 4).unwrap()], &[-800.0 * 10f64.ln()]);
}

#[test]
fn symmetry_allows_rounding_at_any_scale() {
    for scale in [1e-200, 1.0, 1e200] {
        let scaled = |matrix: [f64; 4]| is_symmetric(&matrix.map(|x| x * scale), 2);
        assert!(scaled([1.0, 0.33333333, 1.0 / 3.0, 1.0]));
        assert!(scaled([1.0, 1e-17, -1e-17, 1.0]));
        assert!(!scaled([1.0, 0.3333, 1.0 / 3.0, 1.0]));
    }
}

#[test]
fn rectangular_products_are_column_major() {
    for (rows, inner, columns) in [(2, 3, 4), (20, 7, 31)] {
        let a: Vec<f64> = (0..rows * inner).map(|at| (at % rows) as f64).collect();
        let b: Vec<f64> = (0..inner * columns).map(|at| (at / inner) as f64).collect();
        let mut out = vec![f64::NAN; rows * columns];
        multiply_into(&a, &b, rows, inner, columns, &mut out);
        for (at, &entry) in out.iter().enumerate() {
            assert_eq!(entry, (inner * (at % rows) * (at / rows)) as f64);
        }
    }
}

#[test]
fn eigenpairs_ascend_and_solve_the_eigenproblem() {
    for n in ORDERS {
        let matrix = autoregressive(n);
        let (values, vectors) = symmetric_eigen(&matrix, n).unwrap();
        assert!(values.is_sorted());
        let stretched = tabulate(n, |i, j| values[j] * vectors[i + j * n]);
        assert_close(&product(&matrix, &vectors, n), &stretched);
        let transposed = tabulate(n, |i, j| vectors[j + i * n]);
        assert_close(&product(&stretched, &transposed, n), &matrix);
    }
    assert_eq!(symmetric_eigen(&[f64::NAN], 1), None);
}

#[test]
fn exponential_matches_closed_forms() {
    for angle in [0.0, 0.01, 1.0, 40.0] {
        let (sin, cos) = f64::sin_cos(angle);
        assert_close(&exp(&[0.0, angle, -angle, 0.0], 2), &[cos, sin, -sin, cos]);
    }
    let two_states = exp(&[-1e9, 2e9, 1e9, -2e9], 2);
    assert_close(&two_states, &[2.0, 2.0, 1.0, 1.0].map(|x| x / 3.0));

    // A Poisson process with mean 3.
    let n = 30;
    let rates = tabulate(n, |i, j| 3.0 * (f64::from(j == i + 1) - f64::from(j == i)));
    let poisson = |k| (1..=k).fold((-3f64).exp(), |p, k| p * 3.0 / k as f64);
    let expected = tabulate(n, |i, j| j.checked_sub(i).map_or(0.0, poisson));
    assert_close(&exp(&rates, n), &expected);
}

#[test]
fn exponential_keeps_slow_rates_small_entries_and_zeros() {
    let stiff = exp(&[-1e8, 0.0, 1e8, -1.0], 2);
    assert_close(&stiff[3..], &[(-1f64).exp()]);
    let leaving = exp(&[-1e8, 0.0, 0.0, 1e8, -1.0, 0.0, 0.0, 1.0, 0.0], 3);
    assert_close(&leaving[4..5], &[(-1f64).exp()]);
    let absorbing = exp(&[-50.0, 0.0, 50.0, 0.0], 2);
    assert_close(&[absorbing[0] * 50f64.exp()], &[1.0]);
    assert_eq!([absorbing[1], absorbing[3]], [0.0, 1.0]);
}

#[test]
fn exponential_of_an_invalid_matrix_is_nan() {
    for bad in [f64::NAN, f64::INFINITY] {
        assert!(exp(&[1.0, bad, 0.0, 1.0], 2).iter().all(|x| x.is_nan()));
    }
}
