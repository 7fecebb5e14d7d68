//! Choosing the nodes of a block that flips inclusion indicators.

use foldhash::HashSet;
use gibbous_graph::Reach;

use super::design::MOST_SCALES;
use super::group::{Group, groups_of};
use crate::algebra::Refusal;
use crate::block::{FlipDesign, Flips, Share, check_normal, find_switches};
use crate::site::Structure;

/// The table of cross-products is dense.
const LARGEST_FIELD: usize = 3000;
/// A sweep is cubic in the coordinates that are never out of the model.
pub(super) const MOST_ALWAYS_IN: usize = 150;

/// The indicators among `nodes` and their coefficients, with the normal nodes and the scales
/// among them that share a factor with those.
pub(super) fn design(
    structure: &Structure,
    nodes: &[u32],
    most_always_in: usize,
) -> Result<FlipDesign, Refusal> {
    let model = structure.model;
    let mut nodes = nodes.to_vec();
    nodes.sort_unstable();
    nodes.dedup();
    let switches = find_switches(structure, &nodes);
    let coefficients = switches.iter().flat_map(|switch| &switch.coefficients);
    let mut always_in = coefficients.filter(|&&(_, is_gated)| !is_gated).count();
    let mut design = FlipDesign {
        share: Share::find(structure, &switches)
            .filter(|share| nodes.binary_search(&share.node).is_ok()),
        switches,
        steady: Vec::new(),
        scales: Vec::new(),
    };
    let switched = design.field();
    if switched.is_empty() {
        return Err(Refusal::because(
            "part of it is discrete, yet switches no normal coefficient",
        ));
    } else if switched.len() > LARGEST_FIELD || always_in > most_always_in {
        return Err(Refusal::because("it has too many coefficients"));
    }
    let mut reach = Reach::default();
    structure.search(&switched, &mut reach);
    let mut field: HashSet<u32> = switched.iter().copied().collect();
    let is_normal = |field: &HashSet<u32>, factors: &[u32]| {
        check_normal(model, factors, |slot| {
            field.contains(&model.unknowns()[slot as usize].factor)
        })
    };
    // One factor of each relation turns most other likelihoods away before any dear work.
    let mut samples = reach.factors.clone();
    samples.sort_by_key(|&index| model.factor(index).statement);
    samples.dedup_by_key(|&mut index| model.factor(index).statement);
    is_normal(&field, &samples)?;

    let taken: HashSet<u32> = design.nodes().into_iter().collect();
    nodes.retain(|node| !taken.contains(node));
    let (mut groups, _) = groups_of(structure, &nodes, false);
    groups.sort_by_key(|group| group.dimension);
    let mut factors: HashSet<u32> = reach.factors.iter().copied().collect();
    let touches = |group: &Group, factors: &HashSet<u32>| {
        group.factors.iter().any(|index| factors.contains(index))
    };
    groups.retain(|group| {
        let may_join = always_in + group.dimension <= most_always_in.min(LARGEST_FIELD)
            && touches(group, &factors)
            && group
                .nodes
                .iter()
                .all(|&node| FlipDesign::admits(model, node))
            && !group.factors.iter().any(|index| taken.contains(index));
        if !may_join {
            return true;
        }
        let wider = field.iter().chain(&group.nodes).copied().collect();
        let joins = is_normal(&wider, &group.samples).is_ok();
        if joins {
            field = wider;
            always_in += group.dimension;
            factors.extend(group.factors.iter());
            design.steady.extend(&group.nodes);
        }
        !joins
    });
    let mut room = MOST_SCALES;
    for group in groups.iter().filter(|group| touches(group, &factors)) {
        if let Some(left) = room.checked_sub(group.dimension) {
            room = left;
            design.scales.extend(&group.nodes);
        }
    }
    design.scales.sort_unstable();
    Ok(design)
}

pub(super) fn kernel(structure: &Structure, design: &FlipDesign) -> Result<Flips, Refusal> {
    let mut reach = Reach::default();
    structure.search(&design.nodes(), &mut reach);
    Flips::new(structure.model, design, &reach.factors)
}
