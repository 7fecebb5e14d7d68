//! Integrates coordinates out.
//!
//! A marginal's precision is dense, so it is formed only when small. Otherwise the collapsed rows
//! stay in the matrix and join each step that touches them, which gives the same spectrum.

use std::sync::OnceLock;

use gibbous_math::linalg::inverse;

use super::{Failure, Gaussian};
use crate::Block;
use crate::commute::Graph;
use crate::error::Result;

const DENSE: usize = 256;
/// The most edges in the graph of a marginal.
const MAX_EDGES: usize = 1 << 24;

/// The collapsed rows, in connected sets.
pub(super) struct Hidden {
    pub(super) components: Vec<Vec<usize>>,
    component_of: Vec<Option<usize>>,
}

impl Gaussian {
    /// The marginal of the coordinates in `kept`.
    pub(crate) fn marginal(&self, kept: &Block) -> Result<Self> {
        let marginal = Self {
            names: kept.pick(&self.names),
            mean: kept.pick(&self.mean),
            rows: kept.pick(&self.rows),
            joint: self.joint.clone(),
            graph: OnceLock::new(),
        };
        let n = kept.len();
        if n > DENSE || !marginal.is_collapsed() {
            return Ok(marginal);
        }
        let mut precision =
            inverse(&marginal.scaled_covariance()?, n).ok_or(Failure::Indefinite)?;
        let (graph, scales) = (marginal.graph(), kept.pick(&self.scales()));
        for (at, entry) in precision.iter_mut().enumerate() {
            let (i, j) = (at / n, at % n);
            // Rounding would otherwise hide which coordinates stay independent.
            let is_zero = i != j && graph.is_some_and(|graph| graph[i].binary_search(&j).is_err());
            *entry *= if is_zero { 0.0 } else { scales[i] * scales[j] };
        }
        Self::dense(marginal.names, &precision)?.with_mean(marginal.mean)
    }

    pub(super) fn hidden(&self) -> Hidden {
        let order = self.matrix().order();
        let mut hidden = Hidden {
            components: Vec::new(),
            component_of: vec![None; order],
        };
        let mut seen = vec![false; order];
        self.rows.iter().for_each(|&row| seen[row] = true);
        for first in 0..order {
            let (mut members, mut pending) = (Vec::new(), Vec::new());
            let mut next = Some(first);
            while let Some(row) = next {
                if !std::mem::replace(&mut seen[row], true) {
                    hidden.component_of[row] = Some(hidden.components.len());
                    members.push(row);
                    pending.extend(self.matrix().row(row).map(|(j, _)| j));
                }
                next = pending.pop();
            }
            if !members.is_empty() {
                hidden.components.push(members);
            }
        }
        hidden
    }

    /// The components of `hidden` next to any of `rows`.
    pub(super) fn touched(&self, hidden: &Hidden, rows: &[usize]) -> Block {
        let neighbours = rows.iter().flat_map(|&row| self.matrix().row(row));
        Block::new(neighbours.filter_map(|(j, _)| hidden.component_of[j]))
    }

    /// Which coordinates are joined, directly or through collapsed ones. Absent if too many are.
    pub(crate) fn graph(&self) -> Option<&Graph> {
        self.graph.get_or_init(|| self.build_graph()).as_ref()
    }

    fn build_graph(&self) -> Option<Graph> {
        let neighbours = |row: usize| self.matrix().row(row).map(|(j, _)| j);
        if !self.is_collapsed() {
            return Some(
                self.rows
                    .iter()
                    .map(|&row| neighbours(row).collect())
                    .collect(),
            );
        }
        let visible = |row| neighbours(row).filter_map(|j| self.rows.binary_search(&j).ok());
        let mut graph: Graph = self
            .rows
            .iter()
            .map(|&row| visible(row).collect())
            .collect();
        let mut edges = 0;
        for component in self.hidden().components {
            let border = Block::new(component.into_iter().flat_map(visible));
            edges += border.len() * border.len();
            if edges > MAX_EDGES {
                return None;
            }
            for &i in border.coordinates() {
                graph[i].extend(border.coordinates().iter().filter(|&&j| j != i));
            }
        }
        for joined in &mut graph {
            joined.sort_unstable();
            joined.dedup();
        }
        Some(graph)
    }
}
