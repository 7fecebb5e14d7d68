//! Multivariate normal targets.
//!
//! Coordinates are scaled so that the precision `H` has a unit diagonal. A vector `u` stands for
//! the linear function `u'Hx`, so inner products are taken with `H`.

mod bands;
mod collapse;
mod input;
mod matrix;
mod moments;
mod pencil;
mod squared;
mod steps;

use std::sync::{Arc, OnceLock};

use crate::Block;
use crate::commute::Graph;
use crate::error::{Error, Result, require};
use crate::space::Space;
use matrix::{Cholesky, Failure, Matrix};
pub(crate) use squared::Squared;

/// A normal distribution, given by its precision.
#[derive(Clone, Debug)]
pub struct Gaussian {
    pub(crate) names: Vec<String>,
    mean: Vec<f64>,
    /// The row of the matrix for each coordinate, ascending. Other rows are collapsed.
    rows: Vec<usize>,
    joint: Arc<Joint>,
    graph: OnceLock<Option<Graph>>,
}

/// What a target shares with its marginals.
#[derive(Debug)]
struct Joint {
    matrix: Matrix,
    /// The root of each diagonal entry before scaling.
    scales: Vec<f64>,
    factor: OnceLock<std::result::Result<Cholesky, Failure>>,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::TooDense => {
                Self::TooLarge("the Cholesky factor of the precision fills in too much".into())
            }
            Failure::Indefinite => {
                Self::NotPositiveDefinite("it is singular to within rounding".into())
            }
        }
    }
}

impl Gaussian {
    /// The most coordinates.
    pub const MAX_COORDINATES: usize = 1 << 21;

    /// Sets the mean, which matters only for the distance from a given start.
    pub fn with_mean(mut self, mean: Vec<f64>) -> Result<Self> {
        let count = self.names.len();
        require(
            mean.len() == count && mean.iter().all(|x| x.is_finite()),
            || format!("the mean must be {count} finite numbers, one for each name"),
        )?;
        self.mean = mean;
        Ok(self)
    }

    /// The mean of each coordinate.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    fn matrix(&self) -> &Matrix {
        &self.joint.matrix
    }

    /// Whether some rows of the matrix are integrated out.
    pub(crate) fn is_collapsed(&self) -> bool {
        self.rows.len() < self.matrix().order()
    }

    fn triangle(&self) -> Vec<(usize, usize, f64)> {
        self.matrix()
            .triangle(&Vec::from_iter(0..self.matrix().order()))
    }

    /// The factor of the whole matrix.
    fn factor(&self) -> Result<&Cholesky> {
        let factor = self
            .joint
            .factor
            .get_or_init(|| Cholesky::new(self.matrix().order(), &self.triangle()));
        factor.as_ref().map_err(|&failure| failure.into())
    }

    pub(crate) fn space<'a>(&'a self, blocks: &[Block]) -> Result<Box<dyn Space + 'a>> {
        Ok(Box::new(steps::Steps::new(self, blocks)?))
    }

    /// The move along `u`, in each coordinate's conditional standard deviations.
    pub(crate) fn loadings(&self, u: &[f64]) -> Vec<f64> {
        self.rows.iter().map(|&row| u[row]).collect()
    }
}
