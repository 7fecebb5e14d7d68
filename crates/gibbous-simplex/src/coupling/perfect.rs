//! The two-phase coupling of every start at once, for perfect sampling.

use gibbous_math::{Pair, Stream};

use super::schedule::Schedule;
use super::{Phases, subset};
use crate::{Error, PairChain, Result, Space};

/// A round holds a square matrix of this order.
const MOST_VERTICES: usize = 2048;
/// Steps times vertices: a few seconds.
const MOST_WORK: f64 = 1e10;

/// Random maps of the simplex to itself, each of which moves any point as the chain would.
///
/// A round follows one chain from each vertex of the simplex. Its updates are affine, so those
/// chains enclose all others, and if they meet then all do. The chance that a round fails therefore
/// bounds the distance from uniform of the worst start.
#[derive(Clone, Copy, Debug)]
pub struct Rounds<'a> {
    chain: &'a PairChain,
    phases: Phases,
}

impl PairChain {
    /// Fails for a table, whose update is not affine, and for a round too large to run.
    pub fn rounds(&self, phases: Phases) -> Result<Rounds<'_>> {
        let (n, name) = (self.size(), self.name());
        let work = phases.total() as f64 * n as f64;
        if self.space != Space::Simplex {
            let fault = "the perfect sampler works only on the simplex; direct draws are exact too";
            Err(Error::Setting(fault.to_owned()))
        } else if n > MOST_VERTICES || work > MOST_WORK {
            Err(Error::TooLarge(format!(
                "`{name}` is too large for the perfect sampler: it has {n} vertices and needs \
                 {work:.1e} updates a round, and the limits are {MOST_VERTICES} and \
                 {MOST_WORK:.0e}; direct draws are exact too"
            )))
        } else {
            Ok(Rounds {
                chain: self,
                phases,
            })
        }
    }
}

impl Rounds<'_> {
    /// Moves `x` through one round. True if every start would have led to the same point.
    pub fn run(&self, x: &mut [f64], rng: &mut Stream) -> bool {
        let graph = &self.chain.graph;
        let schedule = Schedule::draw(graph, self.phases, rng);
        let mut corners = Corners::new(graph.size());
        graph.for_pairs(schedule.lead, rng, |i, j, rng| {
            let share = rng.uniform();
            Space::Simplex.update(x, i, j, share);
            corners.update(i, j, share);
        });
        let mut is_on_course = schedule.is_connected();
        for (i, j, others) in schedule.forwards() {
            if is_on_course && let Some(others) = others {
                is_on_course = corners.couple(x, (i, j), others, rng);
                continue;
            }
            let share = rng.uniform();
            Space::Simplex.update(x, i, j, share);
            if is_on_course {
                corners.update(i, j, share);
            }
        }
        is_on_course
    }
}

/// The chains from the vertices, with one row for each coordinate.
struct Corners {
    rows: Vec<Vec<f64>>,
    /// Each chain's weight in the rest of the present block.
    offsets: Vec<f64>,
}

impl Corners {
    fn new(n: usize) -> Self {
        let row = |i| (0..n).map(|start| f64::from(start == i)).collect();
        Self {
            rows: (0..n).map(row).collect(),
            offsets: vec![0.0; n],
        }
    }

    fn update(&mut self, i: usize, j: usize, share: f64) {
        for (a, b) in both(&mut self.rows, i, j) {
            (*a, *b) = Pair::new(*a, *b).at(share);
        }
    }

    /// Tries to give the block one weight in all the chains, `x` among them.
    fn couple(
        &mut self,
        x: &mut [f64],
        (i, j): (usize, usize),
        others: impl Iterator<Item = usize>,
        rng: &mut Stream,
    ) -> bool {
        let mut own_offset = 0.0;
        self.offsets.fill(0.0);
        for k in others {
            own_offset += x[k];
            for (offset, value) in self.offsets.iter_mut().zip(&self.rows[k]) {
                *offset += value;
            }
        }
        let (mut low, mut high, mut widest) = (0.0_f64, f64::INFINITY, 0.0_f64);
        for ((a, b), &offset) in both(&mut self.rows, i, j).zip(&self.offsets) {
            let width = *a + *b;
            (low, high, widest) = (low.max(offset), high.min(offset + width), widest.max(width));
        }
        let (own, weight) = (Pair::new(x[i], x[j]), low + rng.uniform() * widest);
        if !(weight <= high) {
            let common = [low - own_offset, high - own_offset];
            (x[i], x[j]) = subset::remainder(own, common, widest, rng);
            return false;
        }
        let place = |pair: Pair, offset: f64| {
            pair.with_first((weight - offset).max(pair.low).min(pair.high))
        };
        (x[i], x[j]) = place(own, own_offset);
        for ((a, b), &offset) in both(&mut self.rows, i, j).zip(&self.offsets) {
            (*a, *b) = place(Pair::new(*a, *b), offset);
        }
        true
    }
}

fn both(rows: &mut [Vec<f64>], i: usize, j: usize) -> impl Iterator<Item = (&mut f64, &mut f64)> {
    let [first, second] = rows.get_disjoint_mut([i, j]).expect("an edge has two ends");
    first.iter_mut().zip(second)
}
