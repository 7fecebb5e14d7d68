//! Spectra and mixing times of Gibbs scans.
#![allow(missing_docs, unused)]

mod block;
mod error;
mod report;

pub use block::{Block, random, single_site};
pub use error::Error;
pub use report::*;
use error::Result;
use gibbous_scan::Scan;

#[derive(Clone, Debug)]
pub struct Finite;
impl Finite {
    /// The most states, counting those of weight 0.
    pub const MAX_STATES: usize = 1 << 24;
    /// The number of states of this shape, or the refusal if there are too many.
    pub fn count_states(shape: &[usize]) -> Result<usize> { todo!() }
    /// `weights` are row-major (the last coordinate varies fastest), and may be 0.
    pub fn new(names: Vec<String>, shape: Vec<usize>, weights: Vec<f64>) -> Result<Self> { todo!() }
    /// The same from logarithms, which may be minus infinity.
    pub fn from_ln_weights(names: Vec<String>, shape: Vec<usize>, ln_weights: Vec<f64>) -> Result<Self> { todo!() }
    /// Sets the values that each coordinate takes. They are 0, 1, ... by default.
    pub fn with_values(self, values: Vec<Vec<f64>>) -> Result<Self> { todo!() }
    pub fn shape(&self) -> &[usize] { todo!() }
    pub fn values(&self) -> &[Vec<f64>] { todo!() }
    /// The normalised log probabilities, row-major.
    pub fn ln_probabilities(&self) -> &[f64] { todo!() }
}

#[derive(Clone, Debug)]
pub struct Gaussian;
impl Gaussian {
    /// The most coordinates.
    pub const MAX_COORDINATES: usize = 1 << 21;
    /// `precision` is the whole matrix, row after row. The mean is 0.
    pub fn dense(names: Vec<String>, precision: &[f64]) -> Result<Self> { todo!() }
    /// `entries` are `(row, column, value)` from 0, and repeats add up. Give one triangle, or both.
    pub fn sparse(names: Vec<String>, entries: Vec<(usize, usize, f64)>) -> Result<Self> { todo!() }
    pub fn with_mean(self, mean: Vec<f64>) -> Result<Self> { todo!() }
    pub fn mean(&self) -> &[f64] { todo!() }
}

/// How much to compute beyond the rate and the norm. The default is what is cheap.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// How many leading eigenvalues to find, whatever the target's size.
    pub eigenvalues: Option<usize>,
    /// Whether to find every asymptotic variance, or none, whatever the target's size.
    pub variances: Option<bool>,
}

#[derive(Clone, Debug)]
pub enum Target { Finite(Finite), Gaussian(Gaussian) }
impl From<Finite> for Target { fn from(target: Finite) -> Self { Self::Finite(target) } }
impl From<Gaussian> for Target { fn from(target: Gaussian) -> Self { Self::Gaussian(target) } }
impl Target {
    pub fn names(&self) -> &[String] { todo!() }
    /// The marginal without `coordinates`. The others keep their order and are numbered afresh.
    pub fn collapse(&self, coordinates: &[usize]) -> Result<Self> { todo!() }
    pub fn spectrum(&self, scan: &Scan<Block>, options: &Options) -> Result<Spectrum> { todo!() }
    /// From the worst start; for a Gaussian, the worst at a typical distance from the mean.
    pub fn mixing(&self, scan: &Scan<Block>, epsilon: f64) -> Result<Mixing> { todo!() }
    /// The distance after 0, 1, ..., `iterations` from the state with the values `start`:
    /// exact for a finite target, and bounded for a Gaussian.
    pub fn curve_from(&self, scan: &Scan<Block>, start: &[f64], iterations: usize) -> Result<Vec<Point>> { todo!() }
    /// Each scan comes with the text to show for it.
    pub fn compare(&self, scans: &[(String, Scan<Block>)]) -> Result<Comparison> { todo!() }
    /// Searches weights and orders of the steps of `scan`, shown as `text`, and blocks of up to `max_block` coordinates.
    pub fn optimize(&self, text: &str, scan: &Scan<Block>, max_block: usize) -> Result<Design> { todo!() }
}
macro_rules! shown { ($($t:ty),*) => { $(impl std::fmt::Display for $t {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { write!(f, "{self:#?}") }
})* } }
shown!(Spectrum, Mixing, Comparison, Design, Slowest);
