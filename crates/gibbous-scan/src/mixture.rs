//! Weighted branches, and the choice among them.

use std::ops::Deref;

use gibbous_math::Stream;

use crate::Scan;

/// The branches of a [`Scan::Mix`], read as a slice of `(weight, scan)`.
///
/// There is at least one. The weights are positive and sum to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture<T> {
    branches: Vec<(f64, Scan<T>)>,
    /// The running sums of all weights but the last. Empty if the weights are equal.
    thresholds: Vec<f64>,
}

/// Why weights do not define a mixture.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum WeightError {
    /// There are no branches.
    #[error("a mixture needs at least one branch")]
    Empty,
    /// A weight is zero, negative, infinite or NaN.
    #[error("a weight must be positive and finite, not {0:?}")]
    Invalid(f64),
    /// A weight would round to zero on being normalised.
    #[error("the weight {0:?} is too small beside the others")]
    Negligible(f64),
}

pub(crate) fn check_weight(weight: f64) -> Result<f64, WeightError> {
    if weight > 0.0 && weight.is_finite() {
        Ok(weight)
    } else {
        Err(WeightError::Invalid(weight))
    }
}

impl<T> Mixture<T> {
    pub(crate) fn new(mut branches: Vec<(f64, Scan<T>)>) -> Result<Self, WeightError> {
        if branches.is_empty() {
            return Err(WeightError::Empty);
        }
        normalise(&mut branches)?;
        if branches.iter().all(|(weight, _)| *weight == branches[0].0) {
            return Ok(Self::uniform(
                branches.into_iter().map(|(_, scan)| scan).collect(),
            ));
        }
        let running_sums = branches.iter().scan(0.0, |sum, (weight, _)| {
            *sum += weight;
            Some(*sum)
        });
        let thresholds = running_sums.take(branches.len() - 1).collect();
        Ok(Self {
            branches,
            thresholds,
        })
    }

    /// `scans` must not be empty.
    pub(crate) fn uniform(scans: Vec<Scan<T>>) -> Self {
        let weight = 1.0 / scans.len() as f64;
        let branches = scans.into_iter().map(|scan| (weight, scan)).collect();
        Self {
            branches,
            thresholds: Vec::new(),
        }
    }

    pub(crate) fn is_uniform(&self) -> bool {
        self.thresholds.is_empty()
    }

    /// Draws the index of a branch, in at most logarithmic time.
    #[inline]
    pub fn choose(&self, rng: &mut Stream) -> usize {
        if self.is_uniform() {
            return rng.below(self.branches.len());
        }
        let level = rng.uniform();
        self.thresholds
            .partition_point(|&threshold| threshold < level)
    }

    pub(crate) fn by_reference(&self) -> Mixture<&T> {
        let branches = self
            .branches
            .iter()
            .map(|(weight, scan)| (*weight, scan.by_reference()));
        Mixture {
            branches: branches.collect(),
            thresholds: self.thresholds.clone(),
        }
    }

    pub(crate) fn try_map<U, E>(
        self,
        mut f: impl FnMut(Scan<T>) -> Result<Scan<U>, E>,
    ) -> Result<Mixture<U>, E> {
        let branches = self
            .branches
            .into_iter()
            .map(|(weight, scan)| Ok((weight, f(scan)?)));
        Ok(Mixture {
            branches: branches.collect::<Result<_, E>>()?,
            thresholds: self.thresholds,
        })
    }
}

fn normalise<T>(branches: &mut [(f64, T)]) -> Result<(), WeightError> {
    let (mut total, mut largest) = (0.0, 0.0_f64);
    for (weight, _) in &*branches {
        total += check_weight(*weight)?;
        largest = largest.max(*weight);
    }
    // Leaving normalised weights alone lets a printed scan parse back bit for bit.
    if (total - 1.0).abs() <= 2.0 * f64::EPSILON * branches.len() as f64 {
        return Ok(());
    }
    let unit = if total.is_finite() { 1.0 } else { largest };
    let total: f64 = branches.iter().map(|(weight, _)| weight / unit).sum();
    for (weight, _) in branches {
        let share = *weight / unit / total;
        if share == 0.0 {
            return Err(WeightError::Negligible(*weight));
        }
        *weight = share;
    }
    Ok(())
}

impl<T> Deref for Mixture<T> {
    type Target = [(f64, Scan<T>)];

    fn deref(&self) -> &Self::Target {
        &self.branches
    }
}

impl<T> IntoIterator for Mixture<T> {
    type Item = (f64, Scan<T>);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.branches.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Mixture<T> {
    type Item = &'a (f64, Scan<T>);
    type IntoIter = std::slice::Iter<'a, (f64, Scan<T>)>;

    fn into_iter(self) -> Self::IntoIter {
        self.branches.iter()
    }
}
