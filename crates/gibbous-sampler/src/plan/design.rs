//! Dividing groups of continuous nodes into a block's field and its scales.

use std::cmp::Reverse;

use gibbous_expr::Id;
use gibbous_graph::{Law, Model, Reach};
use gibbous_math::Univariate;
use gibbous_sparse::Pattern;

use super::group::Group;
use crate::algebra::Refusal;
use crate::block::{Design, check_normal};
use crate::parallel::FACTORS_PER_PART;
use crate::select::is_top_level;
use crate::site::Structure;

/// Scales move without a gradient, which only a few can afford.
pub(super) const MOST_SCALES: usize = 10;
/// Groups up to this size join every one of several overlapping blocks.
const LARGEST_SHARED: usize = 64;

/// A block, by its groups.
#[derive(Clone, Default)]
pub(super) struct Draft<'g> {
    pub(super) field: Vec<&'g Group>,
    pub(super) scales: Vec<&'g Group>,
    pub(super) is_normal: bool,
    /// Nodes that enter the model only times a scale, which their coordinates then include.
    multipliers: Vec<(u32, Id)>,
}

pub(super) fn dimension_of(groups: &[&Group]) -> usize {
    groups.iter().map(|group| group.dimension).sum()
}

fn is_among(group: &Group, groups: &[&Group]) -> bool {
    groups.iter().any(|other| std::ptr::eq(*other, group))
}

/// Why `factors` are not jointly normal in the nodes of these groups.
fn check_groups(model: &Model, groups: &[&Group], factors: &[u32]) -> Result<(), Refusal> {
    check_normal(model, factors, |slot| {
        groups
            .iter()
            .any(|group| group.holds(model.unknowns()[slot as usize].factor))
    })
}

fn scales_any(group: &Group, field: &[&Group]) -> bool {
    group
        .scaled_nodes
        .iter()
        .any(|&node| field.iter().any(|other| other.holds(node)))
}

impl<'g> Draft<'g> {
    /// The largest groups that are jointly normal given the rest, and why each other one is not.
    pub(super) fn normal(
        model: &Model,
        groups: &[&'g Group],
    ) -> (Draft<'g>, Vec<(&'g Group, Refusal)>) {
        let (mut order, mut field, mut refused) = (groups.to_vec(), Vec::new(), Vec::new());
        order.sort_by_key(|group| Reverse((group.is_latent_bell, group.dimension)));
        for group in order {
            field.push(group);
            if let Err(why) = group
                .roughness
                .map_or_else(|| check_groups(model, &field, &group.samples), Err)
            {
                refused.extend(field.pop().map(|group| (group, why)));
            }
        }
        (
            Draft {
                field,
                is_normal: true,
                ..Draft::default()
            },
            refused,
        )
    }

    /// Takes as scales, while there is room, the candidates that share a factor with the field.
    /// Those that scale latent nodes gain most, and come first.
    pub(super) fn add_neighbours(&mut self, mut candidates: Vec<&'g Group>) {
        candidates.sort_by_key(|group| (!scales_any(group, &self.field), group.dimension));
        for group in candidates {
            let touches = |other: &&Group| {
                group
                    .samples
                    .iter()
                    .any(|index| other.factors.binary_search(index).is_ok())
            };
            if dimension_of(&self.scales) + group.dimension <= MOST_SCALES
                && self.field.iter().any(touches)
            {
                self.scales.push(group);
            }
        }
    }

    /// A field of all the groups but the few that set the spread of its latent nodes.
    pub(super) fn smooth(structure: &Structure, groups: &[&'g Group]) -> Draft<'g> {
        let (model, mut draft) = (
            structure.model,
            Draft {
                field: groups.to_vec(),
                ..Draft::default()
            },
        );
        groups
            .iter()
            .for_each(|group| draft.absorb_multipliers(structure, group));
        let mut latent: Vec<_> = groups
            .iter()
            .copied()
            .filter(|group| group.is_latent_bell)
            .collect();
        if latent.is_empty()
            && draft.multipliers.is_empty()
            && !groups.iter().any(|group| group.is_count)
        {
            return draft;
        }
        let mut spreads: Vec<_> = groups
            .iter()
            .copied()
            .filter(|group| scales_any(group, &latent) || group.scales_data)
            .collect();
        spreads.sort_by_key(|group| (!scales_any(group, &latent), group.dimension));
        spreads
            .into_iter()
            .for_each(|group| draft.demote(group, MOST_SCALES));
        latent.retain(|group| is_among(group, &draft.field));

        // A coefficient of latent nodes, as in an autoregression, reshapes their prior as a scale does.
        for group in draft
            .field
            .clone()
            .into_iter()
            .filter(|group| group.dimension <= 2 && !group.is_latent_bell)
        {
            let is_latent_prior = |index: &u32| latent.iter().any(|other| other.holds(*index));
            let priors: Vec<_> = group
                .samples
                .iter()
                .copied()
                .filter(is_latent_prior)
                .collect();
            let is_coefficient = || {
                let ties_latent_nodes = |&index: &u32| {
                    latent.iter().any(|other| {
                        !other.holds(index) && other.factors.binary_search(&index).is_ok()
                    })
                };
                (priors.iter().any(ties_latent_nodes) || is_chain(model, &priors, &latent))
                    && check_groups(model, &latent, &priors).is_ok()
                    && check_groups(model, &[&latent[..], &[group]].concat(), &priors).is_err()
            };
            if !priors.is_empty() && is_coefficient() {
                draft.demote(group, 5);
            }
        }
        draft
    }

    /// Effects written as `sd * z` have a curvature that goes with `sd`. That of their product does not.
    fn absorb_multipliers(&mut self, structure: &Structure, group: &Group) {
        let model = structure.model;
        let is_plain_normal = |&node: &u32| {
            model.factor(node).law == Law::Scalar(Univariate::Normal)
                && model.factor(node).bounds.is_none()
                && is_top_level(model, node)
        };
        let multiplier = |&node: &u32| {
            Some((
                node,
                structure.only_multiplier(Some(node).filter(is_plain_normal)?)?,
            ))
        };
        let Some(multipliers) = group
            .nodes
            .iter()
            .map(multiplier)
            .collect::<Option<Vec<_>>>()
        else {
            return;
        };
        let mut reach = Reach::default();
        reach.search_up(model, multipliers.iter().map(|&(_, multiplier)| multiplier));
        let is_above = |other: &&Group| {
            other
                .nodes
                .iter()
                .flat_map(|&node| model.value_nodes(node))
                .any(|&value| reach.contains(value))
        };
        let scales: Vec<_> = self.field.iter().copied().filter(is_above).collect();
        let is_scale = |other: &&Group| {
            other.nodes.iter().all(|&node| {
                model
                    .graph()
                    .facts(model.factor(node).value)
                    .is_non_negative()
            })
        };
        if is_among(group, &self.field)
            && scales.iter().all(is_scale)
            && dimension_of(&self.scales) + dimension_of(&scales) <= MOST_SCALES
        {
            scales
                .into_iter()
                .for_each(|scale| self.demote(scale, MOST_SCALES));
            self.multipliers.extend(multipliers);
        }
    }

    fn demote(&mut self, group: &'g Group, most: usize) {
        if is_among(group, &self.field)
            && dimension_of(&self.scales) + group.dimension <= most
            && self.field.len() > 1
        {
            self.field.retain(|other| !std::ptr::eq(*other, group));
            self.scales.push(group);
        }
    }

    pub(super) fn holds(&self, group: &Group) -> bool {
        is_among(group, &self.field) || is_among(group, &self.scales)
    }

    /// Itself or, if its Cholesky factor would fill in, overlapping blocks of linear cost: the
    /// small groups with each large one in turn (Papaspiliopoulos, Roberts and Zanella 2020).
    pub(super) fn split(self, structure: &Structure) -> Vec<Draft<'g>> {
        let (mut large, shared): (Vec<&Group>, Vec<_>) = self
            .field
            .iter()
            .partition(|group| group.dimension > LARGEST_SHARED);
        if large.len() < 2 {
            return vec![self];
        }
        large.sort_by_key(|group| Reverse(group.dimension));
        let mut sets: Vec<Vec<&Group>> = Vec::new();
        for group in large {
            match sets
                .iter_mut()
                .find(|set| stays_sparse(structure, &[&set[..], &[group]].concat()))
            {
                Some(set) => set.push(group),
                None => sets.push(vec![group]),
            }
        }
        if sets.len() == 1 {
            return vec![self];
        }
        let block = |set: Vec<&'g Group>| Draft {
            scales: self
                .scales
                .iter()
                .copied()
                .filter(|group| scales_any(group, &set) || !self.multipliers.is_empty())
                .collect(),
            multipliers: self.multipliers.clone(),
            field: [set, shared.clone()].concat(),
            is_normal: self.is_normal,
        };
        sets.into_iter().map(block).collect()
    }

    /// The design, and its factors in an order that keeps those of each latent node together.
    pub(super) fn finish(&self, structure: &Structure) -> (Design, Vec<u32>) {
        let sorted = |groups: &[&Group]| {
            let mut nodes: Vec<_> = groups
                .iter()
                .flat_map(|group| &group.nodes)
                .copied()
                .collect();
            nodes.sort_unstable();
            nodes
        };
        let mut is_wanted = vec![false; structure.model.factor_count() as usize];
        self.field
            .iter()
            .chain(&self.scales)
            .flat_map(|group| group.factors.iter())
            .for_each(|&index| is_wanted[index as usize] = true);
        let mut factors = Vec::new();
        let largest = self
            .field
            .iter()
            .max_by_key(|group| group.nodes.len())
            .filter(|group| group.factors.len() > 2 * FACTORS_PER_PART);
        if let Some(group) = largest {
            for_each_reach(structure, &group.nodes, |_, reached| {
                factors.extend(
                    reached
                        .iter()
                        .filter(|&&index| std::mem::take(&mut is_wanted[index as usize])),
                );
            });
        }
        factors.extend((0..is_wanted.len() as u32).filter(|&index| is_wanted[index as usize]));
        let (field, scales) = (sorted(&self.field), sorted(&self.scales));
        let multipliers = self
            .multipliers
            .iter()
            .copied()
            .filter(|(node, _)| field.binary_search(node).is_ok())
            .collect();
        (
            Design {
                field,
                scales,
                multipliers,
                is_normal: self.is_normal,
            },
            factors,
        )
    }
}

/// Whether any of these priors of latent nodes reads another latent node.
fn is_chain(model: &Model, priors: &[u32], latent: &[&Group]) -> bool {
    let mut reach = Reach::default();
    reach.search_up(
        model,
        priors
            .iter()
            .flat_map(|&index| model.factor(index).parameters)
            .copied(),
    );
    let mut parents = reach
        .nodes
        .iter()
        .filter_map(|&node| model.slot(node))
        .map(|slot| model.unknowns()[slot as usize].factor);
    parents.any(|parent| latent.iter().any(|group| group.holds(parent)))
}

/// Visits each node's position and factors. Gives up, returning false, if they overlap too much.
fn for_each_reach(
    structure: &Structure,
    nodes: &[u32],
    mut visit: impl FnMut(u32, &[u32]),
) -> bool {
    let (mut reach, mut budget) = (
        Reach::default(),
        10_000_000 + 4 * structure.model.graph().size(),
    );
    (0..).zip(nodes).all(|(position, &node)| {
        structure.search(&[node], &mut reach);
        visit(position, &reach.factors);
        budget = budget.saturating_sub(reach.nodes.len());
        budget > 0
    })
}

/// Whether factorising these groups together costs no more than a few passes over their factors.
fn stays_sparse(structure: &Structure, groups: &[&Group]) -> bool {
    let nodes: Vec<_> = groups
        .iter()
        .flat_map(|group| &group.nodes)
        .copied()
        .collect();
    let mut incidences = Vec::new();
    if !for_each_reach(structure, &nodes, |position, factors| {
        incidences.extend(factors.iter().map(|&index| (index, position)))
    }) {
        return false;
    }
    incidences.sort_unstable();
    let cliques = || incidences.chunk_by(|a, b| a.0 == b.0);
    if cliques().map(|clique| clique.len().pow(2)).sum::<usize>()
        > 1_000_000 + 50 * incidences.len()
    {
        return false;
    }
    let mut entries = Vec::new();
    for clique in cliques() {
        entries.extend(
            (1..clique.len())
                .flat_map(|k| clique[..k].iter().map(move |other| (clique[k].1, other.1))),
        );
    }
    entries.sort_unstable();
    entries.dedup();
    // A node of several unknowns stands for a square of entries.
    let width = dimension_of(groups) as f64 / nodes.len() as f64;
    Pattern::analyse(
        nodes.len(),
        &entries,
        (200_000.0 + 10.0 * incidences.len() as f64) / width.powi(2),
    )
    .is_some()
}
