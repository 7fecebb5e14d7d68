//! A chain: a space, and the graph of the pairs that it updates.

use gibbous_math::Stream;

use crate::graph::{MOST_VERTICES, check_size};
use crate::{Error, Graph, Result, Space};

/// How far a given point's sum may be from the right one, as a share of it.
const ROUNDING: f64 = 1e-6;

/// The Gibbs sampler that picks an edge and redraws its two coordinates uniformly, keeping their
/// sum. It is reversible for the uniform law.
#[derive(Clone, Debug)]
pub struct PairChain {
    pub(crate) space: Space,
    pub(crate) graph: Graph,
}

impl PairChain {
    /// The chain on the simplex, with a coordinate for each vertex.
    pub fn simplex(graph: Graph) -> Self {
        Self {
            space: Space::Simplex,
            graph,
        }
    }

    /// The chain on `n` by 2 tables, which updates any two rows. Its state is the first column.
    pub fn narrow_table(n: usize) -> Result<Self> {
        check_size(&format!("narrow-table:{n}"), n, 2, MOST_VERTICES, "rows")?;
        Ok(Self {
            space: Space::NarrowTable,
            graph: Graph::complete(n)?,
        })
    }

    /// The chain that text such as `narrow-table:8` names, or `None` if it is other text.
    pub fn named_table(text: &str) -> Option<Result<Self>> {
        let rows = text.strip_prefix("narrow-table:")?;
        Some(Graph::parse_size("narrow-table", rows).and_then(Self::narrow_table))
    }

    /// `simplex:GRAPH` or `narrow-table:N`.
    pub fn name(&self) -> String {
        match self.space {
            Space::Simplex => format!("simplex:{}", self.graph.name()),
            Space::NarrowTable => format!("narrow-table:{}", self.size()),
        }
    }

    pub fn space(&self) -> Space {
        self.space
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The number of coordinates.
    pub fn size(&self) -> usize {
        self.graph.size()
    }

    /// An exact draw from the uniform law, in linear time.
    pub fn draw(&self, rng: &mut Stream) -> Vec<f64> {
        let mut x = vec![0.0; self.size()];
        self.space.draw(&mut x, rng);
        x
    }

    /// A start far from uniform. On the simplex all the weight is where the walk's slowest mode
    /// is largest. A table has 2 in the first half of its rows and 0 in the second.
    pub fn corner(&self) -> Result<Vec<f64>> {
        let n = self.size();
        let mut x = vec![0.0; n];
        match self.space {
            Space::Simplex => x[self.graph.walk()?.peak] = 1.0,
            Space::NarrowTable => {
                x[..n / 2].fill(2.0);
                x[n / 2] = (n % 2) as f64;
            }
        }
        Ok(x)
    }

    /// `x` if it lies in the space. A sum that is off by under a millionth is put right.
    pub fn point(&self, mut x: Vec<f64>) -> Result<Vec<f64>> {
        let (n, sum) = (self.size(), x.iter().sum::<f64>());
        let (total, cap) = self.space.total_and_cap(n);
        let fault = if x.len() != n {
            format!("has {} values, but `{}` needs {n}", x.len(), self.name())
        } else if let Some(at) = x.iter().position(|x| !(0.0..=cap).contains(x)) {
            let (value, place) = (x[at], at + 1);
            format!("has {value} in place {place}, but each value must be from 0 to {cap}")
        } else if (sum / total - 1.0).abs() > ROUNDING {
            format!("sums to {sum}, but must sum to {total}")
        } else {
            // Scaling towards the nearer face keeps each value within its range.
            let face = if sum > total { 0.0 } else { cap };
            let scale = (total - face * n as f64) / (sum - face * n as f64);
            if (sum / total - 1.0).abs() > 1e-12 {
                x.iter_mut().for_each(|x| *x = face + (*x - face) * scale);
            }
            return Ok(x);
        };
        Err(Error::Point(format!("the start {fault}")))
    }

    /// Makes `steps` pair updates.
    ///
    /// # Panics
    /// May panic if `x` has too few coordinates.
    pub fn advance(&self, x: &mut [f64], steps: u64, rng: &mut Stream) {
        match self.space {
            Space::Simplex => self.graph.for_pairs(steps, rng, |i, j, rng| {
                Space::Simplex.update(x, i, j, rng.uniform());
            }),
            Space::NarrowTable => self.graph.for_pairs(steps, rng, |i, j, rng| {
                Space::NarrowTable.update(x, i, j, rng.uniform());
            }),
        }
    }
}
