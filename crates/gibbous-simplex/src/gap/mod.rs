//! Spectral gaps: of the walk on the graph, and of the sampler itself.

mod laplacian;

use std::fmt;

use serde::Serialize;

use self::laplacian::Laplacian;
use crate::graph::Shape;
use crate::{Error, Graph, PairChain, Result, Space};

/// The most vertices and edges of the two-particle walk that gives the sampler's own gap.
const MOST_STATES: u64 = 140_000;
const MOST_MOVES: u64 = 2_000_000;

/// The walk that the chain's mean follows: each step averages the two ends of an edge.
#[derive(Clone, Debug)]
pub(crate) struct Walk {
    pub(crate) gap: f64,
    /// The slowest eigenvector. It sums to 0, and is 1 at `peak`, where it is largest in size.
    pub(crate) mode: Vec<f64>,
    pub(crate) peak: usize,
}

impl Walk {
    pub(crate) fn new(gap: f64, mut mode: Vec<f64>) -> Self {
        let mean = mode.iter().sum::<f64>() / mode.len() as f64;
        let size = |k: &usize| (mode[*k] - mean).abs();
        let peak = (0..mode.len())
            .rev()
            .max_by(|a, b| size(a).total_cmp(&size(b)))
            .unwrap_or(0);
        let height = mode[peak] - mean;
        mode.iter_mut()
            .for_each(|value| *value = (*value - mean) / height);
        Self { gap, mode, peak }
    }

    pub(crate) fn range(&self) -> f64 {
        1.0 - self.mode.iter().copied().fold(0.0, f64::min)
    }
}

/// The gaps of a chain, per pair update. Its spectrum is not negative, so its rate and its norm
/// are both one minus its gap.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gaps {
    /// The rate at which the chain's mean converges.
    pub walk_gap: f64,
    /// See [`PairChain::contraction`].
    pub contraction: f64,
    /// The sampler's own gap is at least this.
    pub lower: f64,
    /// The sampler's own gap is at most this.
    pub upper: f64,
    /// Whether the sampler's own gap is known, in which case `lower` and `upper` both give it.
    pub exact: bool,
}

impl Graph {
    pub(crate) fn walk(&self) -> Result<&Walk> {
        let solve =
            || {
                let halved = self
                    .edges()
                    .map(|(i, j, probability)| (i, j, 0.5 * probability));
                let (gap, mode) = Laplacian::new(self.size(), halved).slowest().ok_or_else(|| {
                Error::TooLarge(format!(
                    "the walk gap of `{}` cannot be found accurately: the graph is too large, \
                     or its weights too unequal",
                    self.name()
                ))
            })?;
                Ok(Walk::new(gap, mode))
            };
        self.walk.get_or_init(solve).as_ref().map_err(Error::clone)
    }

    /// Half the second eigenvalue of the Laplacian whose weights are the edges' probabilities.
    pub fn walk_gap(&self) -> Result<f64> {
        Ok(self.walk()?.gap)
    }

    /// The simplex sampler's gap is attained on polynomials of degree 2. On those it acts as a walk
    /// of two like particles, in which an edge shares out those on its ends uniformly.
    fn two_particle_gap(&self) -> Option<f64> {
        let n = self.size();
        let states = n as u64 * (n as u64 + 1) / 2;
        if states > MOST_STATES || self.edge_count() * (n as u64 + 1) > MOST_MOVES {
            return None;
        }
        let state = |a: usize, b: usize| a.max(b) * (a.max(b) + 1) / 2 + a.min(b);
        let moves = self.edges().flat_map(|(i, j, probability)| {
            let one_moves = (0..n)
                .filter(move |&k| k != i && k != j)
                .map(move |k| (state(i, k), state(j, k), probability / 2.0));
            let (left, split, right) = (state(i, i), state(i, j), state(j, j));
            let both_move = [(left, split), (split, right), (left, right)];
            one_moves.chain(both_move.map(|(from, to)| (from, to, probability / 3.0)))
        });
        Some(Laplacian::new(states as usize, moves).slowest()?.0)
    }
}

impl PairChain {
    /// The `c` for which proportionally coupled copies have `E|D_t|^2 <= (n - 1)(1 - c)^t |D_0|^2`.
    /// On the complete graph the factor `n - 1` is not needed.
    pub fn contraction(&self) -> Result<f64> {
        let n = self.size() as f64;
        Ok((2.0 * (n + 1.0) * self.graph.walk_gap()? / (3.0 * n)).min(1.0))
    }

    /// The sampler's own gap is only bounded for tables, and for large graphs that are neither
    /// complete nor paths.
    pub fn gaps(&self) -> Result<Gaps> {
        let (walk_gap, contraction) = (self.graph.walk_gap()?, self.contraction()?);
        let (lower, upper) = match (self.space, self.graph.shape) {
            // Distances contract by `sqrt(1 - c)`, which bounds the rate of a reversible chain.
            (Space::NarrowTable, _) => (contraction / (1.0 + (1.0 - contraction).sqrt()), walk_gap),
            (_, Shape::Complete) => (contraction, contraction),
            // Caputo, Labbé and Lacoin (2020), "Mixing time of the adjacent walk on the simplex".
            (_, Shape::Path) => (walk_gap, walk_gap),
            _ => (self.graph.two_particle_gap()).map_or((contraction, walk_gap), |gap| {
                (gap.min(walk_gap), gap.min(walk_gap))
            }),
        };
        Ok(Gaps {
            walk_gap,
            contraction,
            lower,
            upper,
            exact: lower == upper,
        })
    }
}

impl fmt::Display for Gaps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "walk gap     {:.6e}", self.walk_gap)?;
        if self.exact {
            write!(f, "sampler gap  {:.6e}", self.lower)
        } else {
            write!(f, "sampler gap  {:.6e} to {:.6e}", self.lower, self.upper)
        }
    }
}
