//! The graphs whose edges a chain updates.

mod cayley;
mod families;

use std::sync::OnceLock;

use gibbous_math::Stream;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;

use crate::blocks::Blocks;
use crate::gap::Walk;
use crate::{Error, Result};

/// The most vertices of any graph.
pub const MOST_VERTICES: usize = 1 << 22;
/// The most edges of a graph that lists them. Complete graphs and hypercubes do not.
pub(crate) const MOST_EDGES: usize = 1 << 23;

/// A connected graph with a fixed probability for each edge. Vertices count from 0.
#[derive(Clone, Debug)]
pub struct Graph {
    name: String,
    size: usize,
    edges: Edges,
    labels: Option<Vec<String>>,
    warnings: Vec<String>,
    pub(crate) shape: Shape,
    pub(crate) walk: OnceLock<Result<Walk>>,
}

/// What is known of a graph without looking at its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Complete,
    Path,
    /// All vertices are alike.
    Cayley,
    Any,
}

#[derive(Clone, Debug)]
enum Edges {
    Complete,
    Hypercube(usize),
    Equal(Vec<[u32; 2]>),
    Weighted {
        ends: Vec<[u32; 2]>,
        probabilities: Vec<f64>,
        choice: WeightedAliasIndex<f64>,
    },
}

impl Graph {
    fn new(name: String, size: usize, edges: Edges, shape: Shape) -> Self {
        Self {
            name,
            size,
            edges,
            labels: None,
            warnings: Vec::new(),
            shape,
            walk: OnceLock::new(),
        }
    }

    /// A graph with one vertex for each label, whose edges `(i, j, weight)` are chosen in
    /// proportion to their weights. Those of a repeated edge add up, and 0 means no edge.
    pub fn from_edges(
        name: impl Into<String>,
        labels: Vec<String>,
        edges: &[(usize, usize, f64)],
    ) -> Result<Self> {
        let name = name.into();
        check_size(&name, labels.len(), 2, MOST_VERTICES, "vertices")?;
        check_size(&name, edges.len(), 0, MOST_EDGES, "edges")?;
        let heaviest = edges.iter().fold(0.0, |most, edge| edge.2.max(most));
        let mut blocks = Blocks::singletons(labels.len());
        let (mut ends, mut weights) = (Vec::new(), Vec::new());
        for &(i, j, weight) in edges {
            check_edge(&labels, i, j, weight)?;
            if weight / heaviest > 0.0 {
                blocks.join(i, j);
                ends.push([i as u32, j as u32]);
                weights.push(weight / heaviest);
            }
        }
        let root = blocks.root(0);
        if let Some(apart) = (1..labels.len()).find(|&vertex| blocks.root(vertex) != root) {
            return Err(Error::Disconnected {
                parts: blocks.count(),
                from: labels[0].clone(),
                to: labels[apart].clone(),
            });
        }
        let edges = if weights.iter().all(|&weight| weight == 1.0) {
            Edges::Equal(ends)
        } else {
            let total: f64 = weights.iter().sum();
            Edges::Weighted {
                ends,
                probabilities: weights.iter().map(|weight| weight / total).collect(),
                choice: WeightedAliasIndex::new(weights)
                    .map_err(|cause| Error::Graph(cause.to_string()))?,
            }
        };
        let graph = Self::new(name, labels.len(), edges, Shape::Any);
        Ok(Self {
            labels: Some(labels),
            ..graph
        })
    }

    /// Records a doubt about how the graph was read.
    #[must_use]
    pub fn with_warning(mut self, warning: String) -> Self {
        self.warnings.push(warning);
        self
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of vertices.
    pub fn size(&self) -> usize {
        self.size
    }

    /// What users call a vertex: its label, or else its number from 1.
    pub fn label(&self, vertex: usize) -> String {
        match &self.labels {
            Some(labels) => labels[vertex].clone(),
            None => (vertex + 1).to_string(),
        }
    }

    pub fn edge_count(&self) -> u64 {
        let n = self.size as u64;
        match &self.edges {
            Edges::Complete => n * (n - 1) / 2,
            Edges::Hypercube(dimension) => n * *dimension as u64 / 2,
            Edges::Equal(ends) | Edges::Weighted { ends, .. } => ends.len() as u64,
        }
    }

    /// Each edge, with its probability.
    pub fn edges(&self) -> Box<dyn Iterator<Item = (usize, usize, f64)> + '_> {
        let (n, equal) = (self.size, 1.0 / self.edge_count() as f64);
        let listed = |(&[i, j], &p): (&[u32; 2], &f64)| (i as usize, j as usize, p);
        match &self.edges {
            Edges::Complete => {
                Box::new((0..n).flat_map(move |j| (0..j).map(move |i| (i, j, equal))))
            }
            Edges::Hypercube(dimension) => Box::new(
                (0..n)
                    .flat_map(move |i| (0..*dimension).map(move |bit| (i, i ^ (1 << bit), equal)))
                    .filter(|(i, j, _)| i < j),
            ),
            Edges::Equal(ends) => Box::new(ends.iter().map(move |edge| listed((edge, &equal)))),
            Edges::Weighted {
                ends,
                probabilities,
                ..
            } => Box::new(ends.iter().zip(probabilities).map(listed)),
        }
    }

    pub(crate) fn least_probability(&self) -> f64 {
        match &self.edges {
            Edges::Weighted { probabilities, .. } => {
                probabilities.iter().copied().fold(1.0, f64::min)
            }
            _ => 1.0 / self.edge_count() as f64,
        }
    }

    /// A random edge, either way round.
    #[inline(always)]
    pub fn pair(&self, rng: &mut Stream) -> (usize, usize) {
        let mut pair = (0, 0);
        self.for_pairs(1, rng, |i, j, _| pair = (i, j));
        pair
    }

    /// Visits `count` random edges. Each kind of graph gets a loop of its own.
    #[inline(always)]
    pub(crate) fn for_pairs(
        &self,
        count: u64,
        rng: &mut Stream,
        visit: impl FnMut(usize, usize, &mut Stream),
    ) {
        let n = self.size;
        let leaving = |ends: &[u32], end: usize| (ends[end] as usize, ends[end ^ 1] as usize);
        match &self.edges {
            Edges::Complete => repeat(count, rng, |rng| rng.pair(n), visit),
            &Edges::Hypercube(dimension) => {
                let pick = |rng: &mut Stream| {
                    let end = rng.below(n * dimension);
                    let vertex = end & (n - 1);
                    (vertex, vertex ^ (1 << (end >> dimension)))
                };
                repeat(count, rng, pick, visit);
            }
            Edges::Equal(ends) => {
                let ends = ends.as_flattened();
                let pick = |rng: &mut Stream| leaving(ends, rng.below(ends.len()));
                repeat(count, rng, pick, visit);
            }
            Edges::Weighted { ends, choice, .. } => {
                let pick = |rng: &mut Stream| {
                    leaving(ends.as_flattened(), 2 * choice.sample(rng) + rng.below(2))
                };
                repeat(count, rng, pick, visit);
            }
        }
    }
}

#[inline(always)]
fn repeat(
    count: u64,
    rng: &mut Stream,
    pick: impl Fn(&mut Stream) -> (usize, usize),
    mut visit: impl FnMut(usize, usize, &mut Stream),
) {
    // A copy can stay in registers.
    let mut local = rng.clone();
    for _ in 0..count {
        let (i, j) = pick(&mut local);
        visit(i, j, &mut local);
    }
    *rng = local;
}

fn check_edge(labels: &[String], i: usize, j: usize, weight: f64) -> Result<()> {
    let fault = match (labels.get(i), labels.get(j)) {
        (Some(from), Some(_)) if i == j => format!("an edge joins `{from}` to itself"),
        (Some(_), Some(_)) if weight >= 0.0 && weight.is_finite() => return Ok(()),
        (Some(from), Some(to)) => format!(
            "the edge from `{from}` to `{to}` has weight {weight}, \
             but weights must be finite and not negative"
        ),
        _ => format!("the edge ({i}, {j}) has an end without a label"),
    };
    Err(Error::Graph(fault))
}

pub(crate) fn check_size(
    name: &str,
    size: usize,
    least: usize,
    most: usize,
    unit: &str,
) -> Result<()> {
    if size < least {
        let fault = format!("`{name}` is too small: it needs at least {least} {unit}");
        Err(Error::Graph(fault))
    } else if size > most {
        let fault = format!("`{name}` is too large: the limit is {most} {unit}");
        Err(Error::TooLarge(fault))
    } else {
        Ok(())
    }
}
