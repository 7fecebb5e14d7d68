//! The scans that `auto` considers, the most promising first.

use gibbous_scan::Scan;

use super::claims::Claims;
use super::design::{Draft, dimension_of};
use super::expand::single_site_order;
use super::group::{Group, groups_of};
use super::report::abbreviate;
use super::stage::{Builder, Stage};
use crate::algebra::Refusal;

/// With no more scales than this, a normal block needs no rival.
const SURE_SCALES: usize = 5;
/// The safety net may cost this share of an iteration.
const NET_SHARE: f64 = 0.06;
/// The net takes groups, the cheapest first, while their programs have about this many nodes in all.
const LARGEST_NET: f64 = 120_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strategy {
    Normal,
    Gradient,
    /// The same, with counts moved as if they were continuous.
    GradientWithCounts,
    SingleSite,
}

impl Strategy {
    pub(super) fn name(self) -> &'static str {
        match self {
            Strategy::Normal => "normal blocks",
            Strategy::Gradient => "gradient blocks",
            Strategy::GradientWithCounts => "gradient blocks that hold the counts",
            Strategy::SingleSite => "single-site steps",
        }
    }
}

/// The continuous groups of a model, and the nodes that no block can hold.
pub(super) struct Survey {
    groups: Vec<Group>,
    others: Vec<u32>,
}

/// The blocks that each strategy would use.
pub(super) struct Candidates<'g> {
    survey: &'g Survey,
    normal: Draft<'g>,
    not_normal: Vec<(&'g Group, Refusal)>,
    smooth: Draft<'g>,
    with_counts: Draft<'g>,
    /// In the order in which to try them.
    pub(super) strategies: Vec<Strategy>,
}

impl Survey {
    pub(super) fn of(builder: &Builder, claims: &Claims) -> Survey {
        let mut nodes = builder.names.sampled.concat();
        nodes.retain(|&node| !claims.holds(node));
        let (groups, others) = groups_of(builder.structure, &nodes, true);
        Survey { groups, others }
    }

    pub(super) fn has_discrete(&self) -> bool {
        !self.others.is_empty() || self.groups.iter().any(|group| group.is_count)
    }

    pub(super) fn candidates(&self, builder: &Builder) -> Candidates<'_> {
        let (structure, model) = (builder.structure, builder.structure.model);
        let all: Vec<_> = self.groups.iter().filter(|group| !group.is_count).collect();
        let (mut normal, not_normal) = Draft::normal(model, &all);
        let exact: Vec<_> = not_normal
            .iter()
            .map(|&(group, _)| group)
            .filter(|group| group.has_exact_draws(structure))
            .collect();
        let is_exact = |group: &Group| exact.iter().any(|other| std::ptr::eq(*other, group));
        // Beside discrete steps a block gains little from nodes that have exact draws of their own.
        let is_local_scale =
            |group: &Group| group.dimension > 2 * SURE_SCALES && !group.scaled_nodes.is_empty();
        let is_better_alone = |group: &Group| {
            is_local_scale(group)
                || (is_exact(group) && self.has_discrete() && group.scaled_nodes.is_empty())
        };
        normal.add_neighbours(
            not_normal
                .iter()
                .map(|&(group, _)| group)
                .filter(|group| !is_better_alone(group))
                .collect(),
        );
        let smooth: Vec<_> = all
            .iter()
            .copied()
            .filter(|group| group.roughness.is_none() && !is_better_alone(group))
            .collect();

        let has_normal = dimension_of(&normal.field) + dimension_of(&normal.scales) > 1
            && !normal.field.is_empty();
        let covers = smooth
            .iter()
            .all(|group| normal.holds(group) || (is_exact(group) && group.dimension > SURE_SCALES));
        let has_smooth = dimension_of(&smooth) > 1 && smooth.len() > normal.field.len();
        let mut strategies = match (has_normal, has_smooth) {
            (true, _) if covers && dimension_of(&normal.scales) <= SURE_SCALES => {
                vec![Strategy::Normal]
            }
            (true, true) if covers => vec![Strategy::Normal, Strategy::Gradient],
            (true, true) => vec![Strategy::Gradient, Strategy::Normal, Strategy::SingleSite],
            (true, false) => vec![Strategy::Normal],
            (false, true) => vec![Strategy::Gradient, Strategy::SingleSite],
            (false, false) => vec![Strategy::SingleSite],
        };
        let joint: Vec<_> = self
            .groups
            .iter()
            .filter(|group| group.roughness.is_none() && !is_local_scale(group))
            .collect();
        if joint.iter().any(|group| group.is_count) && dimension_of(&joint) > 1 {
            strategies.insert(0, Strategy::GradientWithCounts);
        }
        Candidates {
            survey: self,
            with_counts: Draft::smooth(structure, &joint),
            normal,
            not_normal,
            smooth: Draft::smooth(structure, &smooth),
            strategies,
        }
    }
}

impl Candidates<'_> {
    /// The parts of a cycle. Fails if a block turns out not to be what its samples suggested.
    pub(super) fn parts(
        &self,
        builder: &mut Builder,
        strategy: Strategy,
    ) -> Result<Vec<Scan<Stage>>, Refusal> {
        let drafts = match strategy {
            Strategy::Normal => self.normal.clone().split(builder.structure),
            Strategy::Gradient => self.smooth.clone().split(builder.structure),
            Strategy::GradientWithCounts => vec![self.with_counts.clone()],
            Strategy::SingleSite => Vec::new(),
        };
        let mut blocks = drafts
            .iter()
            .map(|draft| builder.block(draft))
            .collect::<Result<Vec<_>, _>>()?;
        for (draft, stage) in drafts.iter().zip(&mut blocks) {
            let notes = &mut stage.built[0].notes;
            notes.extend((drafts.len() > 1).then(|| {
                "overlaps the other blocks, since one Cholesky factor for all would fill in"
                    .to_owned()
            }));
            let culprit = self
                .not_normal
                .iter()
                .find(|(group, _)| draft.field.iter().any(|other| std::ptr::eq(*other, *group)));
            notes.extend(culprit.map(|(group, why)| {
                format!(
                    "no normal draw of {}: {}",
                    abbreviate(&builder.names.selectors(&group.nodes)),
                    why.describe(builder.structure.model)
                )
            }));
        }

        let (inside, outside): (Vec<&Group>, Vec<_>) = self
            .survey
            .groups
            .iter()
            .partition(|group| drafts.iter().any(|draft| draft.holds(group)));
        let mut steps = single_sites(
            builder,
            outside
                .iter()
                .flat_map(|group| &group.nodes)
                .chain(&self.survey.others),
        );
        for stage in steps
            .iter_mut()
            .filter(|_| strategy != Strategy::SingleSite)
        {
            let roughness = outside
                .iter()
                .find(|group| group.holds(stage.order.nodes()[0]))
                .and_then(|group| group.roughness);
            let note = roughness.map(|why| {
                format!(
                    "no gradient step: {}",
                    why.describe(builder.structure.model)
                )
            });
            stage
                .built
                .iter_mut()
                .for_each(|step| step.notes.extend(note.clone()));
        }
        let mut parts: Vec<_> = steps.into_iter().map(Scan::Step).collect();
        if matches!(strategy, Strategy::Gradient | Strategy::GradientWithCounts) {
            parts.extend(self.safety_net(builder, &inside, blocks.iter().map(Stage::cost).sum()));
        }
        parts.extend(blocks.into_iter().map(Scan::Step));
        Ok(parts)
    }

    /// Single-site steps on the nodes of the blocks, run now and then. A scan that holds the steps
    /// of two blockings has a spectral gap if either has.
    fn safety_net(
        &self,
        builder: &mut Builder,
        inside: &[&Group],
        block_cost: f64,
    ) -> Option<Scan<Stage>> {
        let model = builder.structure.model;
        let (size_per_factor, mut size) = (
            model.graph().size() as f64 / model.informative_factors().count() as f64,
            0.0,
        );
        let mut groups = inside.to_vec();
        groups.sort_by_key(|group| group.work);
        let affordable = groups.into_iter().take_while(|group| {
            size += size_per_factor * group.work as f64;
            size <= LARGEST_NET
        });
        let steps = single_sites(builder, affordable.flat_map(|group| &group.nodes));
        let cost: f64 = steps.iter().map(Stage::cost).sum();
        let per_mille = ((NET_SHARE * block_cost / cost).clamp(0.002, 0.5) * 1000.0).round();
        let net = Scan::cycle(steps.into_iter().map(|stage| {
            Scan::Step(Stage {
                is_net: true,
                ..stage
            })
        }));
        Scan::weighted([
            (per_mille / 1000.0, net),
            ((1000.0 - per_mille) / 1000.0, Scan::cycle([])),
        ])
        .ok()
        .filter(|_| cost > 0.0)
    }
}

fn single_sites<'n>(builder: &mut Builder, nodes: impl Iterator<Item = &'n u32>) -> Vec<Stage> {
    let model = builder.structure.model;
    let mut is_wanted = vec![false; model.factor_count() as usize];
    nodes.for_each(|&node| is_wanted[node as usize] = true);
    let wanted = |nodes: &Vec<u32>| {
        nodes
            .iter()
            .copied()
            .filter(|&node| is_wanted[node as usize])
            .collect()
    };
    let by_variable = builder.names.sampled.iter().map(wanted).collect();
    single_site_order(model, by_variable)
        .into_iter()
        .map(|nodes| builder.each(nodes))
        .collect()
}
