//! Finding chains of counts in a graph: each stage's size is its survivors plus its recruits.

use gibbous_expr::{Id, Node};
use gibbous_graph::{Law, Model, Reach};
use gibbous_math::Univariate;

use crate::site::Structure;

/// The factors of one stage. It has survivors, recruits or both.
#[derive(Clone, Default)]
pub(super) struct Stage {
    pub(super) survivors: Option<u32>,
    pub(super) recruits: Option<u32>,
    /// Binomial data whose size is the stage's.
    pub(super) visits: Vec<u32>,
}

impl Stage {
    pub(super) fn members(&self) -> impl Iterator<Item = u32> + use<> {
        self.survivors.into_iter().chain(self.recruits)
    }
}

fn has_law(model: &Model, index: u32, law: Univariate) -> bool {
    let factor = model.factor(index);
    factor.law == Law::Scalar(law) && factor.bounds.is_none()
}

/// The factors of the unknowns that a node is the plain sum of.
fn summands(model: &Model, node: Id) -> Option<Vec<u32>> {
    let factor_of = |&node: &Id| Some(model.unknowns()[model.slot(node)? as usize].factor);
    match model.graph().node(node) {
        Node::Linear {
            offset: 0.0,
            terms,
            weights: [1.0, 1.0],
        } => terms.iter().map(factor_of).collect(),
        _ => Some(vec![factor_of(&node)?]),
    }
}

/// The Poisson node that binomial sizes add to these survivors.
fn recruits_beside(structure: &Structure, survivors: u32, reach: &mut Reach) -> Option<u32> {
    let model = structure.model;
    structure.search(&[survivors], reach);
    let sizes = reach
        .factors
        .iter()
        .filter(|&&index| index != survivors && has_law(model, index, Univariate::Binomial));
    sizes
        .filter_map(|&index| summands(model, model.factor(index).parameters[1]))
        .flatten()
        .find(|&other| has_law(model, other, Univariate::Poisson))
}

/// Fills in a stage's visits and returns the next stage, which is empty after the last.
/// `None` if anything else depends on the stage.
fn follow(structure: &Structure, stage: &mut Stage, reach: &mut Reach) -> Option<Stage> {
    let (model, members) = (structure.model, stage.members().collect::<Vec<_>>());
    if members.iter().any(|&member| structure.is_tied(member)) {
        return None;
    }
    structure.search(&members, reach);
    let mut next = Stage::default();
    for &index in reach
        .factors
        .iter()
        .filter(|index| !members.contains(index))
    {
        let (factor, is_data) = (model.factor(index), model.slots(index).is_empty());
        let thins = has_law(model, index, Univariate::Binomial)
            && summands(model, factor.parameters[1]).is_some_and(|parts| {
                parts.len() == members.len() && parts.iter().all(|part| members.contains(part))
            });
        match (thins, is_data) {
            (true, true) => stage.visits.push(index),
            (true, false) if next.survivors.is_none() => next.survivors = Some(index),
            (false, false)
                if next.recruits.is_none() && has_law(model, index, Univariate::Poisson) =>
            {
                next.recruits = Some(index);
            }
            _ => return None,
        }
    }
    if let (Some(survivors), None) = (next.survivors, next.recruits) {
        next.recruits = recruits_beside(structure, survivors, reach);
    }
    Some(next)
}

/// The chains of several stages that start at a Poisson node. They share no node.
pub(super) fn chains(structure: &Structure) -> Vec<Vec<Stage>> {
    let (model, mut reach) = (structure.model, Reach::default());
    let (mut is_met, mut chains) = (vec![false; model.factor_count() as usize], Vec::new());
    for first in model.unknowns().iter().map(|unknown| unknown.factor) {
        if !has_law(model, first, Univariate::Poisson) || !model.factor(first).is_informative {
            continue;
        }
        let mut stage = Stage {
            recruits: Some(first),
            ..Stage::default()
        };
        let mut stages = Vec::new();
        while !stage.members().any(|member| is_met[member as usize]) {
            let Some(next) = follow(structure, &mut stage, &mut reach) else {
                break;
            };
            stage
                .members()
                .for_each(|member| is_met[member as usize] = true);
            stages.push(std::mem::replace(&mut stage, next));
            if stage.members().next().is_none() {
                chains.extend((stages.len() > 1).then_some(stages));
                break;
            }
        }
    }
    chains
}
