//! Targets on a finite product space.

mod classes;
mod functions;
mod index;
mod laws;
mod listed;
mod tiled;

use std::sync::OnceLock;

use gibbous_math::special::ln_sum_exp;

use crate::Block;
use crate::block::{abridge, check_names};
use crate::commute::Graph;
use crate::error::{Error, Result, require};
use crate::space::Space;
use index::Index;

/// A distribution on the states of an array, given by their weights.
#[derive(Clone, Debug)]
pub struct Finite {
    pub(crate) names: Vec<String>,
    shape: Vec<usize>,
    values: Vec<Vec<f64>>,
    ln_probabilities: Vec<f64>,
    /// The number of states of positive probability.
    support: usize,
    /// Those states, if vectors have an entry for them alone. Otherwise every state has one.
    listed: Option<Vec<u32>>,
    /// The root of the probability at each entry. A function `f` is stored as `roots * f`.
    roots: Vec<f64>,
    graph: OnceLock<Option<Graph>>,
}

impl Finite {
    /// The most states, counting those of weight 0.
    pub const MAX_STATES: usize = 1 << 24;

    /// The number of states of this shape, or the refusal if there are too many.
    pub fn count_states(shape: &[usize]) -> Result<usize> {
        require(!shape.contains(&0), || {
            "every coordinate needs at least one value".into()
        })?;
        let count: f64 = shape.iter().map(|&size| size as f64).product();
        if count <= Self::MAX_STATES as f64 {
            return Ok(count as usize);
        }
        let count = if count < 1e15 {
            format!("{count}")
        } else {
            format!(
                "about 10^{:.0}",
                shape.iter().map(|&size| (size as f64).log10()).sum::<f64>()
            )
        };
        let limit = Self::MAX_STATES;
        Err(Error::TooLarge(format!(
            "the target has {count} states, and the limit is {limit}"
        )))
    }

    /// `weights` are row-major (the last coordinate varies fastest), and may be 0.
    pub fn new(names: Vec<String>, shape: Vec<usize>, mut weights: Vec<f64>) -> Result<Self> {
        if let Some(at) = weights.iter().position(|&weight| weight < 0.0) {
            let cause = format!("weight {} is negative ({})", at + 1, weights[at]);
            return Err(Error::Improper(cause));
        }
        weights.iter_mut().for_each(|weight| *weight = weight.ln());
        Self::from_ln_weights(names, shape, weights)
    }

    /// The same from logarithms, which may be minus infinity.
    pub fn from_ln_weights(
        names: Vec<String>,
        shape: Vec<usize>,
        mut ln_weights: Vec<f64>,
    ) -> Result<Self> {
        check_names(&names)?;
        require(names.len() == shape.len(), || {
            format!(
                "there are {} names, but the shape has {} entries",
                names.len(),
                shape.len()
            )
        })?;
        let states = Self::count_states(&shape)?;
        require(ln_weights.len() == states, || {
            format!(
                "the shape has {states} states, but there are {} weights",
                ln_weights.len()
            )
        })?;
        if let Some(at) = ln_weights.iter().position(|&w| !(w < f64::INFINITY)) {
            return Err(Error::Improper(format!(
                "weight {} is not a finite number",
                at + 1
            )));
        }
        let total = ln_sum_exp(&ln_weights);
        if total == f64::NEG_INFINITY {
            return Err(Error::Improper("every weight is 0".into()));
        }
        ln_weights.iter_mut().for_each(|w| *w -= total);
        let mut target = Self {
            names,
            values: shape
                .iter()
                .map(|&size| (0..size).map(|k| k as f64).collect())
                .collect(),
            shape,
            support: ln_weights.iter().filter(|w| w.is_finite()).count(),
            ln_probabilities: ln_weights,
            listed: None,
            roots: Vec::new(),
            graph: OnceLock::new(),
        };
        // Tiles square the roots, so they cannot serve where that would underflow.
        if target.support <= 4096.max(states / 4) || target.least_ln_probability() < -650.0 {
            let possible = |state: &u32| target.ln_probabilities[*state as usize].is_finite();
            target.listed = Some((0..states as u32).filter(possible).collect());
        }
        let entries = target.listed.as_ref().map_or(states, Vec::len);
        target.roots = (0..entries)
            .map(|entry| (0.5 * target.ln_probability(entry)).exp())
            .collect();
        Ok(target)
    }

    /// Sets the values that each coordinate takes. They are 0, 1, ... by default.
    pub fn with_values(mut self, values: Vec<Vec<f64>>) -> Result<Self> {
        require(values.len() == self.shape.len(), || {
            format!(
                "there are {} coordinates, but {} lists of values",
                self.shape.len(),
                values.len()
            )
        })?;
        for ((name, &size), list) in self.names.iter().zip(&self.shape).zip(&values) {
            let mut sorted = list.clone();
            sorted.sort_by(f64::total_cmp);
            sorted.dedup();
            let fits =
                list.len() == size && sorted.len() == size && list.iter().all(|x| x.is_finite());
            require(fits, || {
                format!("`{name}` needs {size} distinct finite values")
            })?;
        }
        self.values = values;
        Ok(self)
    }

    /// The number of values of each coordinate.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The values of each coordinate.
    pub fn values(&self) -> &[Vec<f64>] {
        &self.values
    }

    /// The marginal of the coordinates in `kept`.
    pub(crate) fn marginal(&self, kept: &Block) -> Result<Self> {
        let fibres = Index::fibres(&self.shape, &kept.complement(self.shape.len()));
        let mut largest = vec![f64::MIN; fibres.count];
        fibres.for_each(|state, id| largest[id] = largest[id].max(self.ln_probabilities[state]));
        let mut sums = vec![0.0; fibres.count];
        fibres.for_each(|state, id| sums[id] += (self.ln_probabilities[state] - largest[id]).exp());
        let ln_weights = sums
            .iter()
            .zip(largest)
            .map(|(sum, largest)| largest + sum.ln());
        Self::from_ln_weights(
            kept.pick(&self.names),
            kept.pick(&self.shape),
            ln_weights.collect(),
        )?
        .with_values(kept.pick(&self.values))
    }

    pub(crate) fn space<'a>(&'a self, blocks: &'a [Block]) -> Result<Box<dyn Space + 'a>> {
        Ok(match self.listed {
            Some(_) => Box::new(listed::Listed::for_functions(self, blocks)?),
            None => Box::new(tiled::Tiled {
                target: self,
                blocks,
            }),
        })
    }

    pub(crate) fn support(&self) -> usize {
        self.support
    }

    pub(crate) fn least_ln_probability(&self) -> f64 {
        let finite = self.ln_probabilities.iter().filter(|w| w.is_finite());
        finite.copied().fold(0.0, f64::min)
    }

    /// The number of joint values of `block`.
    fn size(&self, block: &Block) -> usize {
        block.coordinates().iter().map(|&i| self.shape[i]).product()
    }

    /// A step weighs each joint value of its block.
    fn cost(&self, block: &Block) -> f64 {
        self.size(block) as f64 / self.shape.iter().sum::<usize>() as f64
    }

    fn state(&self, entry: usize) -> usize {
        self.listed
            .as_ref()
            .map_or(entry, |states| states[entry] as usize)
    }

    fn ln_probability(&self, entry: usize) -> f64 {
        self.ln_probabilities[self.state(entry)]
    }

    /// The position of each coordinate's value at `entry`.
    fn digits(&self, entry: usize) -> Vec<usize> {
        let mut rest = self.state(entry);
        let mut digits = self.shape.clone();
        for digit in digits.iter_mut().rev() {
            (*digit, rest) = (rest % *digit, rest / *digit);
        }
        digits
    }

    /// The values of `block` at `entry`, such as `a = 0, b = 1`.
    fn describe(&self, entry: usize, block: &Block) -> String {
        let digits = self.digits(entry);
        let assignment = |&i: &usize| format!("{} = {}", self.names[i], self.values[i][digits[i]]);
        let parts = block.coordinates().iter().map(assignment);
        if parts.len() <= 64 {
            parts.collect::<Vec<_>>().join(", ")
        } else {
            abridge(parts)
        }
    }
}
