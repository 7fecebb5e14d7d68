//! The slowest mode of a graph's Laplacian.
//!
//! The method is LOBPCG with one vector (Knyazev 2001), because it takes a preconditioner. The
//! degrees serve for a well-connected graph, and a Cholesky factor for a long thin one, whose
//! factor is small and whose gap is too tiny for plain Krylov steps.

use gibbous_math::Key;
use gibbous_math::linalg::symmetric_eigen;
use gibbous_sparse::Pattern;

/// For the factor, and for the iterations, in about nanoseconds. It is counted, never timed.
const MOST_WORK: f64 = 1e10;
const MOST_ITERATIONS: usize = 20_000;
/// The squared relative residual that is aimed at, and the one that will do among eigenvalues too
/// close to part. Either leaves an error of about its own size.
const AIM: f64 = 1e-14;
const ENOUGH: f64 = 1e-9;

/// The sum over edges of `weight * (e_i - e_j)(e_i - e_j)'`, for a connected graph.
pub(super) struct Laplacian {
    /// Each edge once, with its greater end first.
    edges: Vec<(u32, u32, f64)>,
    degrees: Vec<f64>,
}

impl Laplacian {
    pub(super) fn new(size: usize, edges: impl Iterator<Item = (usize, usize, f64)>) -> Self {
        let mut degrees = vec![0.0; size];
        let mut edges: Vec<_> = edges
            .map(|(i, j, weight)| {
                degrees[i] += weight;
                degrees[j] += weight;
                (i.max(j) as u32, i.min(j) as u32, weight)
            })
            .collect();
        edges.sort_by_key(|&(i, j, _)| (i, j));
        edges.dedup_by(|repeat, kept| {
            let is_repeat = (repeat.0, repeat.1) == (kept.0, kept.1);
            kept.2 += if is_repeat { repeat.2 } else { 0.0 };
            is_repeat
        });
        Self { edges, degrees }
    }

    /// The least eigenvalue above 0, and its eigenvector; `None` if they do not converge.
    pub(super) fn slowest(&self) -> Option<(f64, Vec<f64>)> {
        let n = self.degrees.len();
        let rng = &mut Key::new(0).stream();
        let mut x = orthonormal((0..n).map(|_| rng.normal()).collect(), &[])?;
        let iteration_cost = (4 * self.edges.len() + 20 * n) as f64;
        let affordable = |work: f64| ((work / iteration_cost) as usize).min(MOST_ITERATIONS);

        // Without its last vertex the matrix is positive definite.
        let diagonal = (0..).zip(&self.degrees).map(|(k, &degree)| (k, k, degree));
        let (entries, values): (Vec<_>, Vec<_>) = diagonal
            .chain(self.edges.iter().map(|&(i, j, weight)| (i, j, -weight)))
            .filter(|&(i, ..)| (i as usize) < n - 1)
            .map(|(i, j, value)| ((i, j), value))
            .unzip();
        let pattern = Pattern::analyse(n - 1, &entries, MOST_WORK);

        // The degrees get as much work as the factor would take.
        let work = pattern.as_ref().map_or(MOST_WORK, Pattern::factor_cost);
        let (mut value, mut error) = self.refine(&mut x, affordable(work), |residual, value| {
            let scaled = residual.iter().zip(&self.degrees).map(|(r, d)| r / d);
            (scaled.collect(), dot(residual, residual) / (value * value))
        });
        if let Some(pattern) = pattern.filter(|_| !(error <= AIM)) {
            let (mut factor, mut half) = (pattern.new_factor(), vec![0.0; n - 1]);
            pattern.factorize(&values, &mut factor).then_some(())?;
            let iterations = affordable(MOST_WORK / 4.0).max(30);
            (value, error) = self.refine(&mut x, iterations, |residual, value| {
                let mut solution = vec![0.0; n];
                pattern.solve_lower(&mut factor, &residual[..n - 1], &mut half);
                pattern.solve_upper(&mut factor, &half, &mut solution[..n - 1]);
                (solution, dot(&half, &half) / value)
            });
        }
        (error <= ENOUGH).then_some((value, x))
    }

    /// Improves the unit vector `x`, and returns its eigenvalue and error. `precondition` turns a
    /// residual and an eigenvalue into a direction and an error.
    fn refine(
        &self,
        x: &mut [f64],
        iterations: usize,
        mut precondition: impl FnMut(&[f64], f64) -> (Vec<f64>, f64),
    ) -> (f64, f64) {
        let (mut last_move, mut left) = (None, iterations);
        loop {
            let (value, residual) = self.residual(x);
            let (direction, error) = precondition(&residual, value);
            if !(error > AIM) || left == 0 {
                return (value, error);
            }
            let mut basis = vec![x.to_vec()];
            for candidate in [direction].into_iter().chain(last_move) {
                basis.extend(orthonormal(candidate, &basis));
            }
            let Some((_, mix)) = symmetric_eigen(&self.energies(&basis), basis.len()) else {
                return (value, error);
            };
            let mut step = vec![0.0; x.len()];
            for (vector, &share) in basis.iter().zip(&mix).skip(1) {
                add(&mut step, share, vector);
            }
            x.iter_mut()
                .zip(&step)
                .for_each(|(x, step)| *x = mix[0] * *x + step);
            (last_move, left) = (Some(step), left - 1);
        }
    }

    /// The Rayleigh quotient and the residual. Taking differences first keeps a tiny one accurate.
    fn residual(&self, x: &[f64]) -> (f64, Vec<f64>) {
        let (mut energy, mut image) = (0.0, vec![0.0; x.len()]);
        for &(i, j, weight) in &self.edges {
            let difference = x[i as usize] - x[j as usize];
            energy += weight * difference * difference;
            image[i as usize] += weight * difference;
            image[j as usize] -= weight * difference;
        }
        let value = energy / dot(x, x);
        add(&mut image, -value, x);
        (value, image)
    }

    /// The Laplacian on a basis of up to three vectors.
    fn energies(&self, basis: &[Vec<f64>]) -> Vec<f64> {
        let size = basis.len();
        let padded = [0, 1, 2].map(|k| &basis[k.min(size - 1)][..]);
        let mut sums = [[0.0; 3]; 3];
        for &(i, j, weight) in &self.edges {
            let differences = padded.map(|x| x[i as usize] - x[j as usize]);
            for (row, difference) in sums.iter_mut().zip(differences) {
                add(row, weight * difference, &differences);
            }
        }
        let entry = |at: usize| 0.5 * (sums[at / size][at % size] + sums[at % size][at / size]);
        (0..size * size).map(entry).collect()
    }
}

/// The unit vector along what `x` has beyond the constants and `basis`, if that is anything.
fn orthonormal(mut x: Vec<f64>, basis: &[Vec<f64>]) -> Option<Vec<f64>> {
    let before = dot(&x, &x).sqrt();
    // The second pass removes what rounding left of the first.
    for _ in 0..2 {
        let mean = x.iter().sum::<f64>() / x.len() as f64;
        x.iter_mut().for_each(|x| *x -= mean);
        for vector in basis {
            let share = dot(&x, vector);
            add(&mut x, -share, vector);
        }
    }
    let length = dot(&x, &x).sqrt();
    x.iter_mut().for_each(|x| *x /= length);
    (length > 1e-13 * before).then_some(x)
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

#[inline]
fn add(to: &mut [f64], times: f64, x: &[f64]) {
    to.iter_mut().zip(x).for_each(|(to, x)| *to += times * x);
}
