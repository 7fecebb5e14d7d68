//! Checks a precision, and says what is wrong with a bad one.

use std::sync::{Arc, OnceLock};

use super::{Cholesky, Failure, Gaussian, Joint, Matrix};
use crate::block::{abridge, check_names};
use crate::error::{Error, Result, require};
use crate::solve::vector::{by_magnitude, dot, noise, scale};

const MAX_ENTRIES: usize = 1 << 26;
/// How far mirrored entries may differ, beside the diagonal: the accuracy of typed data.
const ASYMMETRY: f64 = 1e-7;
/// A scaled precision with a smaller eigenvalue cannot be told from a singular one.
const SINGULAR: f64 = 1e-14;

type Entry = (usize, usize, f64);

fn check_size(coordinates: usize, entries: usize) -> Result<()> {
    let sizes = [
        (coordinates, Gaussian::MAX_COORDINATES, "coordinates"),
        (entries, MAX_ENTRIES, "entries"),
    ];
    match sizes.into_iter().find(|(count, limit, _)| count > limit) {
        Some((count, limit, what)) => Err(Error::TooLarge(format!(
            "the precision has {count} {what}, and the limit is {limit}"
        ))),
        None => Ok(()),
    }
}

impl Gaussian {
    /// `precision` is the whole matrix, row after row. The mean is 0.
    pub fn dense(names: Vec<String>, precision: &[f64]) -> Result<Self> {
        let n = names.len();
        check_size(n, precision.len())?;
        require(precision.len() == n * n, || {
            format!(
                "there are {n} names, so the precision must be {n} by {n}, but it has {} entries",
                precision.len()
            )
        })?;
        let nonzero = precision
            .iter()
            .enumerate()
            .filter(|(_, value)| **value != 0.0);
        Self::new(
            names,
            nonzero
                .map(|(at, &value)| (at / n, at % n, value))
                .collect(),
            true,
        )
    }

    /// `entries` are `(row, column, value)` from 0, and repeats add up. Give one triangle, or both.
    pub fn sparse(names: Vec<String>, entries: Vec<(usize, usize, f64)>) -> Result<Self> {
        check_size(names.len(), entries.len())?;
        let both = entries.iter().any(|(i, j, _)| i < j) && entries.iter().any(|(i, j, _)| i > j);
        Self::new(names, entries, both)
    }

    fn new(names: Vec<String>, entries: Vec<Entry>, both_triangles: bool) -> Result<Self> {
        check_names(&names)?;
        let n = names.len();
        let scales = diagonal_roots(&names, &entries)?;
        let lower = scaled_triangle(&names, &scales, entries, both_triangles)?;
        let joint = Joint {
            matrix: Matrix::new(n, &lower),
            scales,
            factor: OnceLock::new(),
        };
        let target = Self {
            names,
            mean: vec![0.0; n],
            rows: (0..n).collect(),
            joint: Arc::new(joint),
            graph: OnceLock::new(),
        };
        target.check_definite(&lower)?;
        Ok(target)
    }

    fn check_definite(&self, lower: &[Entry]) -> Result<()> {
        let (n, scales) = (self.names.len(), &self.joint.scales);
        let is_dominant = |i: usize| {
            let others: f64 = self
                .matrix()
                .row(i)
                .map(|(j, value)| value.abs() * scales[j])
                .sum();
            others < (1.0 - 1e-9) * scales[i]
        };
        if (0..n).all(is_dominant) {
            return Ok(());
        }
        let refuse = |cause| Err(Error::NotPositiveDefinite(cause));
        if let Some(&(i, j, _)) = lower.iter().find(|entry| entry.2.abs() >= 1.0) {
            let (a, b) = (&self.names[j], &self.names[i]);
            return refuse(format!(
                "the entry for `{a}` and `{b}` is too large beside their diagonal entries"
            ));
        }
        let direction = match self.factor() {
            Ok(factor) => match flattest(factor, n) {
                (least, _) if least > SINGULAR => return Ok(()),
                (_, direction) => direction,
            },
            Err(error @ Error::TooLarge(_)) => return Err(error),
            Err(_) => {
                let mut ridged = self.triangle();
                ridged
                    .iter_mut()
                    .filter(|(i, j, _)| i == j)
                    .for_each(|entry| entry.2 += 1e-9);
                match Cholesky::new(n, &ridged) {
                    Ok(factor) => flattest(&factor, n).1,
                    Err(Failure::Indefinite) => {
                        return refuse("it has a negative eigenvalue".into());
                    }
                    Err(failure) => return Err(failure.into()),
                }
            }
        };
        let mut involved = by_magnitude(&direction);
        let floor = 1e-3 * direction[involved[0]].abs();
        involved.retain(|&i| direction[i].abs() > floor);
        let involved = abridge(involved.iter().map(|&i| format!("`{}`", self.names[i])));
        refuse(format!(
            "the density is flat along a combination of {involved}"
        ))
    }
}

/// The least eigenvalue and its eigenvector, roughly, by inverse iteration.
fn flattest(factor: &Cholesky, n: usize) -> (f64, Vec<f64>) {
    let (mut x, mut least) = (noise(n, 0), 0.0);
    for _ in 0..3 {
        factor.solve(&mut x);
        least = dot(&x, &x).sqrt().recip();
        scale(&mut x, least);
    }
    (least, x)
}

fn diagonal_roots(names: &[String], entries: &[Entry]) -> Result<Vec<f64>> {
    let n = names.len();
    let mut diagonal = vec![0.0; n];
    for &(i, j, value) in entries {
        require(i < n && j < n, || {
            format!(
                "the precision has an entry outside its {n} rows and columns: ({i}, {j}), counting from 0"
            )
        })?;
        require(value.is_finite(), || {
            format!(
                "the precision's entry for `{}` and `{}` is {value}",
                names[i], names[j]
            )
        })?;
        if i == j {
            diagonal[i] += value;
        }
    }
    match diagonal
        .iter()
        .position(|&value| !(value > 0.0 && value.is_finite()))
    {
        Some(i) => Err(Error::NotPositiveDefinite(format!(
            "the diagonal entry for `{}` is {}",
            names[i], diagonal[i]
        ))),
        None => Ok(diagonal.into_iter().map(f64::sqrt).collect()),
    }
}

/// The nonzero entries below the diagonal once that is scaled to 1, in order.
fn scaled_triangle(
    names: &[String],
    scales: &[f64],
    mut entries: Vec<Entry>,
    both: bool,
) -> Result<Vec<Entry>> {
    let place = |&(i, j, _): &Entry| (i.max(j), i.min(j));
    entries.retain(|(i, j, _)| i != j);
    entries.sort_by_key(place);
    let mut lower = Vec::new();
    for same in entries.chunk_by(|a, b| place(a) == place(b)) {
        let (i, j) = place(&same[0]);
        let side = |row| {
            same.iter()
                .filter(|entry| entry.0 == row)
                .fold(0.0, |sum, entry| sum + entry.2)
        };
        let (below, above) = (side(i), side(j));
        let unit = scales[i] * scales[j];
        if both && (below - above).abs() > ASYMMETRY * unit {
            let (a, b) = (&names[j], &names[i]);
            return Err(Error::NotSymmetric(format!(
                "row `{a}` has {above} for `{b}`, but row `{b}` has {below} for `{a}`"
            )));
        }
        let value = (below / unit + above / unit) * if both { 0.5 } else { 1.0 };
        if value != 0.0 {
            lower.push((i, j, value));
        }
    }
    Ok(lower)
}
