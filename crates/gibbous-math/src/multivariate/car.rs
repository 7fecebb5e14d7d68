//! The intrinsic conditional autoregressions `car.normal(adj, weights, num, precision)` and `car.l1`.
//!
//! The values sum to 0, and an area with no neighbour is fixed at 0. The density leaves out a
//! constant that depends only on the map, and that is infinite if the map is in several pieces.

use std::marker::PhantomData;

use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{MatMut, Side};

use super::adjacency::{Edge, Map};
use super::definition::{Checked, Definition, Shape, all_known, known_zeros};
use super::random_walk::PRECISION;
use super::{ArrayParameter, Space};
use crate::{Domain, DomainError, Real, Stream};

const COUNTS: ArrayParameter = ArrayParameter::vector("neighbour counts", Domain::Count).data();

/// How differences between neighbours are penalised.
pub(super) trait Penalty {
    const NAMES: &'static [&'static str];
    /// The log density is this multiple of `rank * ln(precision) - precision * sum(w * cost)`.
    const MULTIPLE: f64;

    fn cost<R: Real>(difference: R) -> R;
    /// False if there is no exact draw.
    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) -> bool;
}

pub(super) struct Squared;

impl Penalty for Squared {
    const NAMES: &'static [&'static str] = &["car.normal"];
    const MULTIPLE: f64 = 0.5;

    fn cost<R: Real>(difference: R) -> R {
        difference.square()
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) -> bool {
        let (counts, precision) = (p[2], p[3][0]);
        let linked = || (0..counts.len()).filter(|&area| counts[area] > 0.0);
        let size = linked().count();
        let Some(map) = Map::new(p[0], p[1], counts)
            .ok()
            .filter(|map| map.rank + 1 == size)
        else {
            return false;
        };
        // Anchoring each island and one linked area makes the matrix invertible, and changes
        // no difference between neighbours.
        let anchors = (0..counts.len())
            .filter(|&area| counts[area] == 0.0)
            .chain(linked().take(1));
        if draw_anchored(&map.edges, anchors, rng, out).is_none() {
            return false;
        }
        let mean = linked().map(|area| out[area]).sum::<f64>() / size as f64;
        linked().for_each(|area| out[area] = (out[area] - mean) / precision.sqrt());
        true
    }
}

pub(super) struct Absolute;

impl Penalty for Absolute {
    const NAMES: &'static [&'static str] = &["car.l1"];
    const MULTIPLE: f64 = 1.0;

    fn cost<R: Real>(difference: R) -> R {
        difference.abs()
    }

    fn draw(_: &[&[f64]], _: &mut Stream, _: &mut [f64]) -> bool {
        false
    }
}

pub(super) struct Car<P>(PhantomData<P>);

impl<P: Penalty> Definition for Car<P> {
    const NAMES: &'static [&'static str] = P::NAMES;
    const PARAMETERS: &'static [ArrayParameter] = &[
        ArrayParameter::vector("neighbours", Domain::Count).data(),
        ArrayParameter::vector("weights", Domain::Positive).data(),
        COUNTS,
        PRECISION,
    ];

    fn value_shape(lengths: &[usize]) -> Shape {
        let (neighbours, weights) = (lengths[0], lengths[1]);
        if neighbours != weights {
            return Err(DomainError(format!(
                "the neighbours and weights must be equally long, \
                 but have {neighbours} and {weights} elements"
            )));
        }
        Ok(vec![lengths[2]])
    }

    fn space(_: &[usize]) -> Space {
        Space::SumZero
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let known_map = || Map::new(&all_known(p[0])?, &all_known(p[1])?, &all_known(p[2])?).ok();
        let Some(Map { edges, rank }) = known_map() else {
            return Some(f64::NAN.into());
        };
        let precision = p[3][0];
        let cost = R::sum(
            edges
                .iter()
                .map(|edge| P::cost(x[edge.from] - x[edge.to]) * edge.weight),
        );
        Some(precision.ln() * (P::MULTIPLE * rank as f64) - precision * cost * P::MULTIPLE)
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        if !P::draw(p, rng, out) {
            out.fill(f64::NAN);
        }
    }

    fn structural_zeros(p: &[&[Option<f64>]]) -> Vec<usize> {
        known_zeros(p[2])
    }

    fn check(p: &[&[f64]]) -> Checked {
        Map::new(p[0], p[1], p[2]).map(drop)
    }

    fn check_value(x: &[f64], p: &[&[f64]]) -> Checked {
        COUNTS.check_forced_zeros(p[2], x)
    }
}

/// Draws a field with precision 1 up to a shift, leaving each island at 0.
///
/// Noise on the edges has the graph Laplacian as its covariance, so a solve gives it as precision.
fn draw_anchored(
    edges: &[Edge],
    anchors: impl Iterator<Item = usize>,
    rng: &mut Stream,
    out: &mut [f64],
) -> Option<()> {
    let n = out.len();
    let mut lower: Vec<_> = anchors
        .map(|area| Triplet::new(area, area, edges[0].weight))
        .collect();
    out.fill(0.0);
    for &Edge { from, to, weight } in edges {
        lower.extend([
            Triplet::new(from, from, weight),
            Triplet::new(to, to, weight),
            Triplet::new(to, from, -weight),
        ]);
        let noise = weight.sqrt() * rng.normal();
        out[from] += noise;
        out[to] -= noise;
    }
    let matrix = SparseColMat::try_new_from_triplets(n, n, &lower).ok()?;
    let factor = matrix.sp_cholesky(Side::Lower).ok()?;
    factor.solve_in_place(MatMut::from_column_major_slice_mut(out, n, 1));
    Some(())
}
