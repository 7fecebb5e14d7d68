//! A map of neighbouring areas, in the `adj`, `weights`, `num` layout of BUGS.

use crate::DomainError;
use crate::domain::Readable;

/// A pair of neighbouring areas, counted from 0.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) weight: f64,
}

pub(super) struct Map {
    /// Each pair once, with `from < to`.
    pub(super) edges: Vec<Edge>,
    /// The number of areas minus the number of connected components.
    pub(super) rank: usize,
}

impl Map {
    /// `neighbours` and `weights` list the `counts[0]` neighbours of area 1, then those of area 2.
    pub(super) fn new(
        neighbours: &[f64],
        weights: &[f64],
        counts: &[f64],
    ) -> Result<Self, DomainError> {
        let mut edges = listed_edges(neighbours, weights, counts)?;
        edges.sort_unstable_by_key(|edge| (edge.from, edge.to));
        check_mutual(&edges)?;
        edges.retain(|edge| edge.from < edge.to);
        Ok(Self {
            rank: spanning_forest_size(&edges, counts.len()),
            edges,
        })
    }
}

fn listed_edges(
    neighbours: &[f64],
    weights: &[f64],
    counts: &[f64],
) -> Result<Vec<Edge>, DomainError> {
    let (areas, listed, promised) = (counts.len(), neighbours.len(), counts.iter().sum::<f64>());
    if promised != listed as f64 {
        return Err(DomainError(format!(
            "the neighbour counts sum to {promised}, but {listed} neighbours are listed"
        )));
    }
    let owners = (0..areas).flat_map(|area| std::iter::repeat_n(area, counts[area] as usize));
    let edge = |(from, (&neighbour, &weight)): (usize, (&f64, &f64))| {
        let area = from + 1;
        match neighbour as usize {
            to if to == area => Err(format!("area {area} lists itself as a neighbour")),
            to if (1..=areas).contains(&to) => Ok(Edge {
                from,
                to: to - 1,
                weight,
            }),
            _ => Err(format!(
                "area {area} lists {neighbour} as a neighbour, but the areas are 1 to {areas}"
            )),
        }
    };
    let edges = owners.zip(neighbours.iter().zip(weights)).map(edge);
    edges.collect::<Result<_, _>>().map_err(DomainError)
}

/// Fails unless each of the sorted edges is listed once from each end, with the same weight.
fn check_mutual(edges: &[Edge]) -> Result<(), DomainError> {
    const TOLERANCE: f64 = 1e-6;
    let ends = |edge: &Edge| (edge.from, edge.to);
    if let Some(pair) = edges
        .windows(2)
        .find(|pair| ends(&pair[0]) == ends(&pair[1]))
    {
        let (a, b) = (pair[0].from + 1, pair[0].to + 1);
        return Err(DomainError(format!(
            "area {a} lists area {b} as a neighbour twice"
        )));
    }
    for edge in edges {
        let (a, b) = (edge.from + 1, edge.to + 1);
        let Ok(reverse) = edges.binary_search_by_key(&(edge.to, edge.from), ends) else {
            return Err(DomainError(format!(
                "area {a} lists area {b} as a neighbour, but area {b} does not list area {a}"
            )));
        };
        if (edge.weight - edges[reverse].weight).abs() > TOLERANCE * edge.weight {
            let (there, back) = (Readable(edge.weight), Readable(edges[reverse].weight));
            return Err(DomainError(format!(
                "area {a} gives area {b} weight {there}, but area {b} gives area {a} weight {back}"
            )));
        }
    }
    Ok(())
}

fn spanning_forest_size(edges: &[Edge], areas: usize) -> usize {
    fn root(parents: &mut [usize], mut area: usize) -> usize {
        while parents[area] != area {
            parents[area] = parents[parents[area]];
            area = parents[area];
        }
        area
    }
    let mut parents: Vec<usize> = (0..areas).collect();
    let mut size = 0;
    for edge in edges {
        let (a, b) = (root(&mut parents, edge.from), root(&mut parents, edge.to));
        parents[a] = b;
        size += usize::from(a != b);
    }
    size
}
