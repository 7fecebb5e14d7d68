//! Continuous nodes in groups that play one part in a model, and what that part is.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use gibbous_expr::{Binary, Function, Node, Unary};
use gibbous_graph::{Law, Model, Reach};
use gibbous_math::Univariate;

use super::method::has_exact_draw;
use crate::algebra::Refusal;
use crate::block::{dimension, is_count, precision_of};
use crate::select::is_top_level;
use crate::site::Structure;

/// A relation with no more nodes than this has a group for each, since they often differ in role.
const MOST_SINGLED_OUT: usize = 8;

/// The nodes of one relation, or one node.
pub(super) struct Group {
    pub(super) nodes: Vec<u32>,
    pub(super) dimension: usize,
    /// All that change with the nodes, in increasing order.
    pub(super) factors: Arc<[u32]>,
    /// A few of the factors from each relation.
    pub(super) samples: Vec<u32>,
    /// The same for its first node.
    first_samples: Vec<u32>,
    /// About how many factors a sweep over its nodes visits.
    pub(super) work: usize,
    /// Why gradients cannot guide it.
    pub(super) roughness: Option<Refusal>,
    /// Its prior is bell-shaped and depends on other unknowns.
    pub(super) is_latent_bell: bool,
    pub(super) is_count: bool,
    /// Samples of the latent nodes whose spread it sets.
    pub(super) scaled_nodes: Vec<u32>,
    /// It sets the spread of normal data, and does nothing else to them.
    pub(super) scales_data: bool,
}

/// The groups of the nodes that have coordinates, and the nodes that have none.
pub(super) fn groups_of(
    structure: &Structure,
    nodes: &[u32],
    takes_counts: bool,
) -> (Vec<Group>, Vec<u32>) {
    let model = structure.model;
    let (mut by_statement, mut others) = (BTreeMap::<usize, Vec<u32>>::new(), Vec::new());
    for &node in nodes {
        match dimension(model, node) {
            Some(_)
                if !structure.is_tied(node) && (takes_counts || !is_count(&model.factor(node))) =>
            {
                by_statement
                    .entry(model.factor(node).statement)
                    .or_default()
                    .push(node)
            }
            _ => others.push(node),
        }
    }
    let mut reach = Reach::default();
    let (mut groups, mut lists) = (Vec::new(), HashSet::<Arc<[u32]>>::default());
    for mut nodes in by_statement.into_values() {
        nodes.sort_unstable();
        let size = if nodes.len() <= MOST_SINGLED_OUT {
            1
        } else {
            nodes.len()
        };
        for nodes in nodes.chunks(size) {
            let mut group = Group::new(structure, nodes, &mut reach);
            // The coefficients of a regression all reach the same factors.
            lists.insert(group.factors.clone());
            group.factors = lists.get(&group.factors).cloned().unwrap_or(group.factors);
            groups.push(group);
        }
    }
    (groups, others)
}

impl Group {
    fn new(structure: &Structure, nodes: &[u32], reach: &mut Reach) -> Group {
        let model = structure.model;
        structure.search(&nodes[..1], reach);
        let (work, first_samples) = (
            reach.factors.len() * nodes.len(),
            samples_of(model, &reach.factors),
        );
        if nodes.len() > 1 {
            structure.search(nodes, reach);
        }
        let samples = samples_of(model, &reach.factors);
        let spread_by_it = |&&index: &&u32| {
            precision_of(&model.factor(index)).is_some_and(|precision| reach.contains(precision))
        };
        let (data, latent): (Vec<u32>, _) = samples
            .iter()
            .filter(spread_by_it)
            .partition(|&&index| model.factor(index).is_observed);
        let only_scales = |&index: &u32| {
            model
                .factor(index)
                .arguments
                .iter()
                .filter(|&&argument| reach.contains(argument))
                .count()
                == 1
        };
        Group {
            nodes: nodes.to_vec(),
            dimension: nodes
                .iter()
                .filter_map(|&node| dimension(model, node))
                .sum(),
            roughness: roughness(model, &samples, reach),
            is_latent_bell: precision_of(&model.factor(nodes[0])).is_some()
                && !is_top_level(model, nodes[0]),
            is_count: is_count(&model.factor(nodes[0])),
            scaled_nodes: latent,
            scales_data: !data.is_empty() && data.iter().all(only_scales),
            factors: reach.factors[..].into(),
            samples,
            first_samples,
            work,
        }
    }

    /// Judged by its first node.
    pub(super) fn has_exact_draws(&self, structure: &Structure) -> bool {
        has_exact_draw(structure, &self.nodes[..1], &self.first_samples)
    }

    pub(super) fn holds(&self, node: u32) -> bool {
        self.nodes.binary_search(&node).is_ok()
    }
}

fn samples_of(model: &Model, factors: &[u32]) -> Vec<u32> {
    const PER_STATEMENT: usize = 5;
    let mut by_statement = BTreeMap::<usize, Vec<u32>>::new();
    for alike in factors.chunk_by(|&a, &b| model.factor(a).statement == model.factor(b).statement) {
        by_statement
            .entry(model.factor(alike[0]).statement)
            .or_default()
            .extend(alike);
    }
    let spaced = |all: Vec<u32>| {
        (0..PER_STATEMENT).map(move |k| all[k * (all.len() - 1) / (PER_STATEMENT - 1)])
    };
    let mut samples: Vec<_> = by_statement.into_values().flat_map(spaced).collect();
    samples.sort_unstable();
    samples.dedup();
    samples
}

/// A jump or a wall below the nodes that `reach` has searched from.
fn roughness(model: &Model, samples: &[u32], reach: &Reach) -> Option<Refusal> {
    let jumps = |node| {
        matches!(
            node,
            Node::Unary(Unary::Floor | Unary::Truncate, _)
                | Node::Binary(
                    Binary::Less | Binary::AtMost | Binary::Equal | Binary::Close,
                    ..
                )
                | Node::Call {
                    function: Function::Rank | Function::Order | Function::RoundTo,
                    ..
                }
        )
    };
    let selects = |node| matches!(node, Node::Select { index, .. } if reach.contains(index));
    if reach
        .nodes
        .iter()
        .map(|&node| model.graph().node(node))
        .any(|node| jumps(node) || selects(node))
    {
        return Some(Refusal::because("the density jumps as it moves"));
    }
    // The bounds of a continuous unknown are no wall, since its chart moves with them.
    let is_wall = |&&index: &&u32| {
        let factor = model.factor(index);
        let ends = match factor.law {
            Law::Interval | Law::Round => return true,
            Law::Scalar(Univariate::Uniform) => factor.parameters,
            Law::Scalar(Univariate::Pareto) => &factor.parameters[1..],
            _ => &[],
        };
        let is_moved = ends
            .iter()
            .chain(factor.bounds.iter().flatten())
            .any(|&end| reach.contains(end));
        is_moved
            && !reach.contains(factor.value)
            && model.graph().facts(factor.value).integer | factor.is_observed
    };
    samples.iter().find(is_wall).map(|&index| Refusal {
        factor: Some(index),
        why: "puts a wall in its way",
    })
}
