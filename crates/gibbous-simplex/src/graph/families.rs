//! The named graphs, with their walks in closed form.

use std::f64::consts::{PI, TAU};

use super::cayley::Group;
use super::{Edges, Graph, MOST_VERTICES, Shape, check_size};
use crate::gap::Walk;
use crate::{Error, Result};

/// `1 - cos(angle)`, without cancellation.
fn versine(angle: f64) -> f64 {
    2.0 * (0.5 * angle).sin().powi(2)
}

fn checked_name(
    family: &str,
    size: usize,
    [least, most]: [usize; 2],
    unit: &str,
) -> Result<String> {
    let name = format!("{family}:{size}");
    check_size(&name, size, least, most, unit).map(|()| name)
}

impl Graph {
    /// The graph that text such as `cycle:8` names, or `None` if it names no family.
    pub fn named(text: &str) -> Option<Result<Self>> {
        let (family, size) = text.split_once(':').unwrap_or((text, ""));
        let build = match family {
            "complete" => Self::complete,
            "cycle" => Self::cycle,
            "path" => Self::path,
            "hypercube" => Self::hypercube,
            "dihedral" => Self::dihedral,
            "symmetric" => Self::symmetric,
            _ => return None,
        };
        Some(Self::parse_size(family, size).and_then(build))
    }

    pub(crate) fn parse_size(family: &str, size: &str) -> Result<usize> {
        size.parse().map_err(|_| {
            Error::Graph(
                if !size.is_empty() && size.bytes().all(|b| b.is_ascii_digit()) {
                    format!("`{family}:{size}` is too large")
                } else {
                    format!("`{family}` needs a whole number for its size, as in `{family}:4`")
                },
            )
        })
    }

    fn with_walk(self, gap: f64, mode: impl Fn(usize) -> f64) -> Self {
        let walk = Walk::new(gap, (0..self.size).map(mode).collect());
        Self {
            walk: Ok(walk).into(),
            ..self
        }
    }

    /// Every pair of `n` vertices.
    pub fn complete(n: usize) -> Result<Self> {
        let name = checked_name("complete", n, [2, MOST_VERTICES], "vertices")?;
        let graph = Self::new(name, n, Edges::Complete, Shape::Complete);
        Ok(graph.with_walk(1.0 / (n - 1) as f64, |i| f64::from(i == 0)))
    }

    pub fn cycle(n: usize) -> Result<Self> {
        let name = checked_name("cycle", n, [3, MOST_VERTICES], "vertices")?;
        let ends = (0..n as u32).map(|i| [i, (i + 1) % n as u32]).collect();
        let angle = TAU / n as f64;
        let graph = Self::new(name, n, Edges::Equal(ends), Shape::Cayley);
        Ok(graph.with_walk(versine(angle) / n as f64, |i| (angle * i as f64).cos()))
    }

    pub fn path(n: usize) -> Result<Self> {
        let name = checked_name("path", n, [2, MOST_VERTICES], "vertices")?;
        let ends = (1..n as u32).map(|i| [i - 1, i]).collect();
        let angle = PI / n as f64;
        let mode = |i| (angle * (i as f64 + 0.5)).cos();
        let graph = Self::new(name, n, Edges::Equal(ends), Shape::Path);
        Ok(graph.with_walk(versine(angle) / (n - 1) as f64, mode))
    }

    /// Vertices are joined if their numbers, from 0, differ in one bit.
    pub fn hypercube(dimension: usize) -> Result<Self> {
        let range = [1, MOST_VERTICES.ilog2() as usize];
        let name = checked_name("hypercube", dimension, range, "dimensions")?;
        let n = 1 << dimension;
        let graph = Self::new(name, n, Edges::Hypercube(dimension), Shape::Cayley);
        Ok(graph.with_walk(2.0 / (dimension * n) as f64, |i| -f64::from(i.count_ones())))
    }

    /// The symmetries of a polygon with `k` sides, under a turn either way and one reflection:
    /// two cycles, with vertex `i` joined to `i + k`.
    pub fn dihedral(k: usize) -> Result<Self> {
        let name = checked_name("dihedral", k, [3, MOST_VERTICES / 2], "sides")?;
        let sides = k as u32;
        let ends = (0..sides).flat_map(|i| {
            let next = (i + 1) % sides;
            [[i, next], [i + sides, next + sides], [i, i + sides]]
        });
        let graph = Self::new(name, 2 * k, Edges::Equal(ends.collect()), Shape::Cayley);
        let (angle, edges) = (TAU / k as f64, 3.0 * k as f64);
        Ok(if k == 3 {
            // Triangles even out faster than their two totals do.
            graph.with_walk(1.0 / edges, |i| f64::from(i < k))
        } else {
            graph.with_walk(versine(angle) / edges, |i| (angle * (i % k) as f64).cos())
        })
    }

    /// The permutations of `k` points, under all transpositions.
    pub fn symmetric(k: usize) -> Result<Self> {
        let name = checked_name("symmetric", k, [2, 9], "points")?;
        let transpositions = (0..k).flat_map(|b| {
            (0..b).map(move |a| {
                let mut images: Vec<usize> = (0..k).collect();
                images.swap(a, b);
                images
            })
        });
        let group = Group::generate(&name, &transpositions.collect::<Vec<_>>())?;
        let fixed = group.fixed_points();
        let graph = group.into_graph(name);
        let gap = 2.0 / ((k - 1) * graph.size) as f64;
        Ok(graph.with_walk(gap, |i| fixed[i] as f64))
    }
}
