use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::cost::Cost;
use crate::graph::neighbours;
use crate::pattern::Plan;
use crate::{Factor, Pattern};

type Entries = Vec<(u32, u32)>;

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn uniform(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 2_f64.powi(32)
    }

    fn vector(&mut self, n: usize) -> Vec<f64> {
        (0..n).map(|_| 2.0 * self.uniform() - 1.0).collect()
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for i in 1..items.len() {
            items.swap(i, self.0.next_u32() as usize % (i + 1));
        }
    }
}

/// A diagonally dominant matrix with shuffled rows and entries.
struct Matrix {
    n: usize,
    entries: Entries,
    values: Vec<f64>,
}

impl Matrix {
    /// `chance` is the probability that a row and an earlier column meet in an entry.
    fn new(n: usize, chance: impl Fn(usize, usize) -> f64) -> Self {
        let mut random = Random::new(n as u64);
        let mut labels: Vec<u32> = (0..n as u32).collect();
        random.shuffle(&mut labels);
        let (mut diagonal, mut cells) = (vec![0.3; n], Vec::new());
        for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
            if random.uniform() < chance(i, j) {
                let value = 2.0 * random.uniform() - 1.0;
                cells.push(((labels[i].max(labels[j]), labels[i].min(labels[j])), value));
                diagonal[i] += value.abs();
                diagonal[j] += value.abs();
            }
        }
        cells.extend(labels.iter().map(|&i| (i, i)).zip(diagonal));
        random.shuffle(&mut cells);
        let (entries, values) = cells.into_iter().unzip();
        Self { n, entries, values }
    }

    /// The chosen plan, and every other kind whether or not it is cheap.
    fn patterns(&self) -> Vec<Pattern> {
        let (n, graph) = (self.n, neighbours(self.n, &self.entries));
        let splits = [
            (n / 2, true),
            (n / 2, false),
            (n * 15 / 16, true),
            (n, false),
        ];
        let plans = splits.map(|(sparse, bordered)| Plan::Scheduled { sparse, bordered });
        let build = |plan| {
            Pattern::build(
                &graph,
                &self.entries,
                (0..n).rev().collect(),
                plan,
                Cost::default(),
            )
        };
        let forced = plans.into_iter().chain([Plan::Supernodal]).map(build);
        let chosen = Pattern::analyse(n, &self.entries, f64::INFINITY);
        forced.chain([chosen]).map(Option::unwrap).collect()
    }

    /// The log determinant and `Q^-1 b`, by dense Gaussian elimination.
    fn reference(&self, b: &[f64]) -> (f64, Vec<f64>) {
        let n = self.n;
        let mut rows: Vec<Vec<f64>> = b
            .iter()
            .map(|&b| [vec![0.0; n], vec![b]].concat())
            .collect();
        for (&(i, j), &value) in self.entries.iter().zip(&self.values) {
            rows[i as usize][j as usize] = value;
            rows[j as usize][i as usize] = value;
        }
        for j in 0..n {
            let pivot = rows[j].clone();
            for i in (0..n).filter(|&i| i != j) {
                let ratio = rows[i][j] / pivot[j];
                rows[i]
                    .iter_mut()
                    .zip(&pivot)
                    .for_each(|(x, p)| *x -= ratio * p);
            }
        }
        let solution = (0..n).map(|j| rows[j][n] / rows[j][j]).collect();
        ((0..n).map(|j| rows[j][j].ln()).sum(), solution)
    }
}

fn matrices() -> Vec<Matrix> {
    let sure = f64::from;
    let mut matrices = vec![
        Matrix::new(9, |i, _| sure(i == 8)),
        Matrix::new(74, |i, j| sure(i >= 70 || i == 60 + j / 6)),
        Matrix::new(82, |i, j| sure(i >= 80 || i / 2 == j / 2)),
        Matrix::new(193, |i, _| 0.8 * sure(i >= 150)),
        Matrix::new(101, |i, j| sure(i - j <= 3)),
        Matrix::new(100, |i, j| sure(i - j == 1 && i % 20 > 0)),
        Matrix::new(147, |i, j| {
            sure(i >= 144 || i - j == 12 || (i - j == 1 && i % 12 > 0))
        }),
        Matrix::new(200, |i, j| 0.1 * sure(i >= 160 && j < 160)),
    ];
    for n in [1, 2, 3, 7, 8, 16, 17, 40, 90] {
        matrices.extend([0.0, 0.05, 0.3, 1.0].map(|chance| Matrix::new(n, |_, _| chance)));
    }
    matrices
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64]) {
    for (a, e) in actual.iter().zip(expected) {
        assert!((a - e).abs() <= 1e-11 * (1.0 + e.abs()), "{a} is not {e}");
    }
}

/// `L^-1 P b` and `Q^-1 b`.
fn solve(pattern: &Pattern, factor: &mut Factor, b: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let (mut z, mut x) = (vec![f64::NAN; b.len()], vec![f64::NAN; b.len()]);
    pattern.solve_lower(factor, b, &mut z);
    pattern.solve_upper(factor, &z, &mut x);
    (z, x)
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

#[test]
fn every_plan_agrees_with_dense_elimination() {
    for matrix in matrices() {
        let b = Random::new(1).vector(matrix.n);
        let (ln_det, solution) = matrix.reference(&b);
        for pattern in matrix.patterns() {
            let factor = &mut pattern.new_factor();
            assert!(pattern.factorize(&matrix.values, factor));
            let (z, x) = solve(&pattern, factor, &b);
            assert_close(&x, &solution);
            // The two solves must split `Q` evenly for a draw to have the right variance.
            assert_close(
                &[factor.ln_det(), dot(&z, &z)],
                &[ln_det, dot(&b, &solution)],
            );
            let mut product = vec![f64::NAN; matrix.n];
            pattern.multiply_upper(factor, &x, &mut product);
            assert_close(&product, &z);
        }
    }
}

#[test]
fn bad_values_fail_or_are_repaired_and_leave_no_trace() {
    for matrix in matrices() {
        let b = Random::new(2).vector(matrix.n);
        for (k, pattern) in matrix.patterns().iter().enumerate() {
            let used = &mut pattern.new_factor();
            let agrees_with_fresh = |values: &[f64], used: &mut Factor| {
                let fresh = &mut pattern.new_factor();
                assert!(pattern.factorize_repaired(values, fresh) && fresh.ln_det().is_finite());
                assert_eq!(used.ln_det(), fresh.ln_det());
                assert_eq!(solve(pattern, used, &b), solve(pattern, fresh, &b));
            };
            let index = k % matrix.values.len();
            let mut values = matrix.values.clone();
            for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
                values[index] = bad;
                assert!(!pattern.factorize(&values, used));
                assert!(!pattern.factorize_repaired(&values, used));
            }
            for indefinite in [-1e3, -f64::MAX] {
                values[index] = indefinite;
                assert!(!pattern.factorize(&values, used));
                assert!(pattern.factorize_repaired(&values, used));
                agrees_with_fresh(&values, used);
            }
            solve(pattern, used, &vec![f64::NAN; matrix.n]);
            assert!(pattern.factorize(&matrix.values, used));
            agrees_with_fresh(&matrix.values, used);
        }
    }
}

#[test]
fn a_repair_stays_close_in_any_units() {
    let pattern = Pattern::analyse(2, &[(0, 0), (1, 0), (1, 1)], 1e3).unwrap();
    let factor = &mut pattern.new_factor();
    assert!(pattern.factorize_repaired(&[1e12, 1.001, 1e-12], factor));
    for (x, diagonal) in [([1.0, 0.0], 1e12), ([0.0, 1.0], 1e-12)] {
        let mut z = [0.0; 2];
        pattern.multiply_upper(factor, &x, &mut z);
        assert!((1.001..1.02).contains(&(dot(&z, &z) / diagonal)));
    }
}

#[test]
fn a_missing_diagonal_is_zero() {
    let pattern = Pattern::analyse(3, &[(0, 0), (1, 0)], 1e3).unwrap();
    let factor = &mut pattern.new_factor();
    for values in [[1.0, 0.5], [0.0, 0.0]] {
        assert!(!pattern.factorize(&values, factor));
        assert!(pattern.factorize_repaired(&values, factor) && factor.ln_det().is_finite());
    }
}

#[test]
fn an_empty_matrix_has_determinant_one() {
    let pattern = Pattern::analyse(0, &[], 1e3).unwrap();
    let factor = &mut pattern.new_factor();
    assert!(pattern.factorize(&[], factor));
    assert_eq!(factor.ln_det(), 0.0);
    assert_eq!(solve(&pattern, factor, &[]), (vec![], vec![]));
}

#[test]
fn ln_det_does_not_overflow() {
    let entries: Entries = (0..5000).map(|i| (i, i)).collect();
    let pattern = Pattern::analyse(5000, &entries, 1e9).unwrap();
    let factor = &mut pattern.new_factor();
    for value in [1e-300, 1.999, 1e300] {
        assert!(pattern.factorize(&[value; 5000], factor));
        assert_close(&[factor.ln_det()], &[5000.0 * value.ln()]);
    }
}

#[test]
fn the_budget_is_compared_with_the_cost() {
    for Matrix { n, entries, .. } in matrices() {
        let cost = Pattern::analyse(n, &entries, 1e12).unwrap().factor_cost();
        assert!(Pattern::analyse(n, &entries, cost).is_some());
        assert!(Pattern::analyse(n, &entries, 0.99 * cost).is_none());
    }
}

#[test]
fn arrows_bands_and_nests_have_linear_cost() {
    const N: u32 = 100_000;
    let arrow = (2..N).flat_map(|i| [(i, 0), (i, 1)]).collect();
    let band = (3..N)
        .flat_map(|i| [(i, i - 1), (i, i - 2), (i, i - 3)])
        .collect();
    let nest = (1..N).map(|i| (i, i / 300)).collect();
    for entries in [arrow, band, nest] as [Entries; 3] {
        assert!(Pattern::analyse(N as usize, &entries, 20.0 * f64::from(N)).is_some());
    }
}
