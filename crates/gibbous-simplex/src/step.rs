//! The chain as steps and scans.

use std::fmt;

use gibbous_math::Stream;
use gibbous_scan::{Conditional, Context, Footprint, Scan, Step, StepError};

use crate::graph::{MOST_EDGES, check_size};
use crate::{Error, PairChain, Result, Space};

/// Redraws two coordinates uniformly, keeping their sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PairStep {
    space: Space,
    i: usize,
    j: usize,
}

/// A number of steps on random edges, in one loop. It has the law of that many iterations of
/// [`PairChain::scan`], without seeding a stream for each.
#[derive(Clone, Copy, Debug)]
pub struct Steps<'a> {
    chain: &'a PairChain,
    count: u64,
}

impl PairChain {
    /// The mixture with one step for each edge. It fails if they are too many to list.
    pub fn scan(&self) -> Result<Scan<PairStep>> {
        let edges = usize::try_from(self.graph.edge_count()).unwrap_or(usize::MAX);
        check_size(&self.name(), edges, 1, MOST_EDGES, "edges in a scan")?;
        let space = self.space;
        let branch = |(i, j, probability)| (probability, Scan::step(PairStep { space, i, j }));
        Scan::weighted(self.graph.edges().map(branch))
            .map_err(|cause| Error::Graph(cause.to_string()))
    }

    /// One [`Step`] that makes `count` pair updates.
    pub fn steps(&self, count: u64) -> Steps<'_> {
        Steps { chain: self, count }
    }
}

fn on(coordinates: Vec<u32>) -> Footprint {
    Footprint {
        reads: coordinates.clone(),
        writes: coordinates,
    }
}

impl Step<Vec<f64>> for PairStep {
    fn update(
        &self,
        x: &mut Vec<f64>,
        context: &mut Context,
    ) -> std::result::Result<(), StepError> {
        self.draw(x, &mut context.rng)
    }

    fn footprint(&self) -> Footprint {
        on(vec![self.i as u32, self.j as u32])
    }

    fn conditional(&self) -> Option<&dyn Conditional<Vec<f64>>> {
        Some(self)
    }
}

/// The density is that of the first coordinate, given the pair's sum.
impl Conditional<Vec<f64>> for PairStep {
    fn draw(&self, x: &mut Vec<f64>, rng: &mut Stream) -> std::result::Result<(), StepError> {
        if x.len() <= self.i.max(self.j) {
            return Err(StepError::new("the state has too few coordinates"));
        }
        self.space.update(x, self.i, self.j, rng.uniform());
        Ok(())
    }

    fn ln_density(&self, x: &mut Vec<f64>) -> f64 {
        let pair = self.space.pair(x, self.i, self.j);
        if (pair.low..=pair.high).contains(&x[self.i]) {
            -pair.width().ln()
        } else {
            f64::NEG_INFINITY
        }
    }
}

impl fmt::Display for PairStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[x[{}], x[{}]]", self.i + 1, self.j + 1)
    }
}

impl Step<Vec<f64>> for Steps<'_> {
    fn update(
        &self,
        x: &mut Vec<f64>,
        context: &mut Context,
    ) -> std::result::Result<(), StepError> {
        if x.len() != self.chain.size() {
            return Err(StepError::new(
                "the state needs a coordinate for each vertex",
            ));
        }
        self.chain.advance(x, self.count, &mut context.rng);
        Ok(())
    }

    fn footprint(&self) -> Footprint {
        on((0..self.chain.size() as u32).collect())
    }
}
