//! Fitting the slowest combination of features. Matrices are column-major.

use std::ops::Range;

use gibbous_math::linalg::{multiply_into, symmetric_eigen};

use crate::Symmetry;
use crate::features::Features;

/// Multiplications in one covariance; longer runs are sampled at intervals.
const MOST_WORK: usize = 200_000_000;
/// Draws multiplied at a time.
const BATCH: usize = 256;
/// Combinations with less of the largest variance than this only repeat others.
const NEGLIGIBLE: f64 = 1e-6;
const SQUARINGS: usize = 24;

/// The second moments of all features, at lag 0 and at one other lag.
pub(crate) struct Moments {
    size: usize,
    /// How many pairs of draws they rest on.
    pub(crate) pairs: usize,
    at_once: Vec<f64>,
    /// The row's feature is the earlier.
    lagged: Vec<f64>,
}

/// The eigenfunctions of the eigenvalue of largest modulus, as weights of features: one for a
/// real eigenvalue, and two that span a complex pair.
pub(crate) struct Mode {
    /// The modulus at the fitted lag. Overfitting makes it too large.
    pub(crate) modulus: f64,
    /// Whether the eigenvalue is real and negative.
    pub(crate) alternates: bool,
    /// Of the reversed chain: they are taken at the earlier time.
    pub(crate) earlier: Vec<Vec<f64>>,
    pub(crate) later: Vec<Vec<f64>>,
}

impl Moments {
    /// From the draws at `times` of every chain, which must be longer than `lag`.
    pub(crate) fn new(features: &Features, times: Range<usize>, lag: usize) -> Self {
        let (size, shape) = (features.values.len(), features.shape);
        let work = (shape.chains * times.len()).saturating_mul(size * size);
        let stride = work.div_ceil(MOST_WORK).max(lag / 4).max(1);
        let places: Vec<usize> = (0..shape.chains)
            .flat_map(|chain| (times.start..times.end - lag).map(move |t| chain * shape.draws + t))
            .step_by(stride)
            .collect();
        let (mut at_once, mut lagged) = (vec![0.0; size * size], vec![0.0; size * size]);
        let share = 1.0 / places.len() as f64;
        for batch in places.chunks(BATCH) {
            let gather = |shift: usize| -> Vec<f64> {
                let mut values = Vec::with_capacity(size * batch.len());
                for feature in &features.values {
                    values.extend(batch.iter().map(|place| f64::from(feature[place + shift])));
                }
                values
            };
            let (early, late) = (gather(0), gather(lag));
            let [early_rows, late_rows] = [&early, &late].map(|x| transpose(x, batch.len()));
            add(
                &mut at_once,
                share / 2.0,
                &product(&early_rows, &early, size),
            );
            add(&mut at_once, share / 2.0, &product(&late_rows, &late, size));
            add(&mut lagged, share, &product(&early_rows, &late, size));
        }
        Self {
            size,
            pairs: places.len(),
            at_once,
            lagged,
        }
    }

    /// The slowest mode of the first `size` features; `None` if they are all zero.
    pub(crate) fn slowest(&self, size: usize, symmetry: Symmetry) -> Option<Mode> {
        let corner = |matrix: &[f64]| -> Vec<f64> {
            let columns = matrix.chunks_exact(self.size).take(size);
            columns
                .flat_map(|column| &column[..size])
                .copied()
                .collect()
        };
        let whitening: Vec<f64> = leading(&corner(&self.at_once), NEGLIGIBLE)?
            .into_iter()
            .flat_map(|(variance, vector)| vector.into_iter().map(move |x| x / variance.sqrt()))
            .collect();
        let rank = whitening.len() / size;
        let half = product(&corner(&self.lagged), &whitening, size);
        let operator = product(&transpose(&whitening, size), &half, rank);
        let [earlier, later] = match symmetry {
            Symmetry::SelfAdjoint => {
                let (_, vectors) = symmetric_eigen(&symmetrised(&operator), rank)?;
                let top = vec![vectors[rank * (rank - 1)..].to_vec()];
                [top.clone(), top]
            }
            Symmetry::General => dominant_subspaces(&operator, rank)?,
        };

        let images: Vec<_> = later.iter().map(|f| product(&operator, f, rank)).collect();
        let ratio = eigenvalue(
            pairings(&earlier, &later),
            pairings(&earlier, &images),
            later.len(),
        );
        let weights = |vectors: Vec<Vec<f64>>| {
            let unwhiten = |vector: Vec<f64>| product(&whitening, &vector, size);
            vectors.into_iter().map(unwhiten).collect()
        };
        let alternates = ratio < 0.0 && symmetry == Symmetry::General;
        Some(Mode {
            modulus: if alternates { -ratio } else { ratio },
            alternates,
            earlier: weights(earlier),
            later: weights(later),
        })
    }
}

/// The inner products of one or two vectors with as many others.
pub(crate) fn pairings(left: &[impl AsRef<[f64]>], right: &[impl AsRef<[f64]>]) -> [f64; 4] {
    let mut products = [0.0; 4];
    for (i, a) in left.iter().enumerate() {
        for (j, b) in right.iter().enumerate() {
            products[i + 2 * j] = a.as_ref().iter().zip(b.as_ref()).map(|(a, b)| a * b).sum();
        }
    }
    products
}

/// The determinant of the [`pairings`] of `rank` vectors.
pub(crate) fn volume([a, b, c, d]: [f64; 4], rank: usize) -> f64 {
    if rank == 1 { a } else { a * d - b * c }
}

/// The eigenvalue that takes `before` to `after`, or for a complex pair its modulus.
pub(crate) fn eigenvalue(before: [f64; 4], after: [f64; 4], rank: usize) -> f64 {
    let ratio = volume(after, rank) / volume(before, rank);
    let ratio = if rank == 1 {
        ratio
    } else {
        ratio.max(0.0).sqrt()
    };
    if ratio.is_finite() { ratio } else { 0.0 }
}

/// The left and right subspaces of the eigenvalue of largest modulus, which are all that is left
/// in a high power. Unlike power iteration on one vector, this settles for a complex pair too.
fn dominant_subspaces(operator: &[f64], n: usize) -> Option<[Vec<Vec<f64>>; 2]> {
    let mut power = operator.to_vec();
    for _ in 0..SQUARINGS {
        power = product(&power, &power, n);
        let largest = power.iter().fold(0.0, |most, x| x.abs().max(most));
        power.iter_mut().for_each(|x| *x /= largest);
    }
    let transposed = transpose(&power, n);
    let range = leading(&product(&power, &transposed, n), NEGLIGIBLE)?;
    let right: Vec<_> = range
        .into_iter()
        .take(2)
        .map(|(_, vector)| vector)
        .collect();
    let left = right.iter().map(|vector| product(&transposed, vector, n));
    Some([left.collect(), right])
}

/// The eigenpairs of a covariance above `share` of the largest, in descending order, if any.
fn leading(matrix: &[f64], share: f64) -> Option<Vec<(f64, Vec<f64>)>> {
    let n = matrix.len().isqrt();
    let (values, vectors) = symmetric_eigen(&symmetrised(matrix), n)?;
    let least = share * values[n - 1];
    let pairs = values
        .into_iter()
        .zip(vectors.chunks_exact(n).map(<[f64]>::to_vec));
    (least > 0.0).then(|| pairs.rev().filter(|(value, _)| *value > least).collect())
}

fn symmetrised(matrix: &[f64]) -> Vec<f64> {
    let mirror = transpose(matrix, matrix.len().isqrt());
    matrix
        .iter()
        .zip(mirror)
        .map(|(a, b)| a.midpoint(b))
        .collect()
}

fn transpose(matrix: &[f64], rows: usize) -> Vec<f64> {
    let mut out = Vec::with_capacity(matrix.len());
    (0..rows).for_each(|i| out.extend(matrix[i..].iter().step_by(rows)));
    out
}

/// `a b`, where `a` has `rows` rows.
fn product(a: &[f64], b: &[f64], rows: usize) -> Vec<f64> {
    let inner = a.len() / rows;
    let columns = b.len() / inner;
    let mut out = vec![0.0; rows * columns];
    multiply_into(a, b, rows, inner, columns, &mut out);
    out
}

pub(crate) fn add(sum: &mut [f64], weight: f64, terms: &[f64]) {
    sum.iter_mut()
        .zip(terms)
        .for_each(|(sum, term)| *sum += weight * term);
}
