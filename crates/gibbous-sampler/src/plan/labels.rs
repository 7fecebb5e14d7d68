//! Finding which unknowns belong to which latent class, and whether anything tells classes apart.

use std::collections::{BTreeMap, BTreeSet};

use gibbous_expr::{Id, Node};
use gibbous_graph::{Element, Law, Model};
use gibbous_math::{Multivariate, Univariate};

use crate::kernel::Labelling;

const MOST_CLASSES: usize = 30;
/// How far below a class's entry in a table its unknowns are looked for.
const DEPTH: u32 = 5;

/// The classes of one latent variable that has been summed out.
pub(super) struct Classes {
    pub(super) variable: usize,
    pub(super) labelling: Labelling,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Symmetry {
    /// The data can tell the classes apart.
    Broken,
    /// Only the prior can.
    PriorOnly,
    Complete,
}

/// For each summed variable that selects among unknowns, how a swap of its labels would move them.
pub(super) fn classes_of(original: &Model, collapsed: &Model) -> Vec<Classes> {
    let graph = original.graph();
    let summed_variable = |node: Id| {
        let slot = original.slot(graph.value(node).node()?)?;
        (original.prior(slot).is_informative && !collapsed.prior(slot).is_informative)
            .then(|| original.prior(slot).variable)
    };
    let mut tables = BTreeMap::<usize, BTreeSet<Id>>::new();
    for id in (0..graph.len()).map(Id::new) {
        if let Node::Select { index, table } = graph.node(id)
            && let Some(variable) = summed_variable(index)
        {
            tables.entry(variable).or_default().insert(table);
        }
    }
    let mut shares = BTreeMap::<usize, BTreeSet<u32>>::new();
    for factor in original
        .informative_factors()
        .map(|index| original.factor(index))
        .filter(|factor| summed_variable(factor.value).is_some())
    {
        let Some(own) = tables.get_mut(&factor.variable) else {
            continue;
        };
        match (factor.law, graph.node(factor.parameters[0])) {
            (Law::Array(Multivariate::Categorical), Node::Select { table, .. }) => {
                own.extend(graph.items(table))
            }
            (Law::Array(Multivariate::Categorical), _) => own.extend([factor.parameters[0]]),
            (Law::Scalar(Univariate::Bernoulli), Node::Input(slot)) => {
                shares.entry(factor.variable).or_default().extend([slot])
            }
            _ => {}
        }
    }
    let found = tables.into_iter().filter_map(|(variable, tables)| {
        let classes = graph.items(*tables.first()?).len();
        let mut matches = BTreeSet::new();
        for &table in tables.iter().filter(|&&table| {
            graph.items(table).len() == classes && (2..=MOST_CLASSES).contains(&classes)
        }) {
            match_unknowns(original, graph.items(table), DEPTH, &mut matches);
        }
        let mut orbits: BTreeSet<_> = whole_slices(original, &matches).into_iter().collect();
        let facts = |slot: u32| graph.facts(original.unknowns()[slot as usize].node);
        orbits.retain(|(_, orbit)| {
            orbit
                .iter()
                .all(|&slot| facts(slot) == facts(orbit[0]) && collapsed.prior(slot).is_informative)
        });
        let is_share = |&slot: &u32| {
            classes == 2
                && [facts(slot).low(), facts(slot).high()] == [0.0, 1.0]
                && matches!(original.prior(slot).law, Law::Scalar(_))
        };
        let shares = shares
            .remove(&variable)
            .unwrap_or_default()
            .into_iter()
            .filter(is_share)
            .collect();
        let labelling = Labelling {
            classes,
            orbits: orbits.into_iter().flat_map(|(_, orbit)| orbit).collect(),
            shares,
        };
        Some(Classes {
            variable,
            labelling,
        })
        .filter(|found| keeps_supports(original, &found.labelling))
    });
    found.collect()
}

/// Walks the entries of all classes together while they have one shape, and notes distinct unknowns.
fn match_unknowns(model: &Model, entries: &[Id], depth: u32, matches: &mut BTreeSet<Vec<u32>>) {
    let graph = model.graph();
    if depth == 0 || entries.iter().collect::<BTreeSet<_>>().len() < entries.len() {
        return;
    }
    if let Some(slots) = entries
        .iter()
        .map(|&entry| model.slot(entry))
        .collect::<Option<Vec<_>>>()
    {
        matches.insert(slots);
        return;
    }
    let mut operands = vec![Vec::new(); entries.len()];
    entries
        .iter()
        .zip(&mut operands)
        .for_each(|(&entry, own)| graph.for_each_operand(entry, |operand| own.push(operand)));
    for k in
        (0..operands[0].len()).filter(|_| operands.iter().all(|own| own.len() == operands[0].len()))
    {
        match_unknowns(
            model,
            &operands.iter().map(|own| own[k]).collect::<Vec<_>>(),
            depth - 1,
            matches,
        );
    }
}

/// Unknowns that differ along one axis of an array stand for whole slices of it. Each orbit comes
/// with its axis, since a transition matrix has two, whose swaps must not interleave.
fn whole_slices(model: &Model, matches: &BTreeSet<Vec<u32>>) -> Vec<(usize, Vec<u32>)> {
    let (mut orbits, mut axes) = (Vec::new(), BTreeSet::new());
    for slots in matches {
        let index = model.prior(slots[0]).variable;
        if slots
            .iter()
            .any(|&slot| model.prior(slot).variable != index)
        {
            orbits.push((0, slots.clone()));
            continue;
        }
        let positions: Vec<_> = slots
            .iter()
            .map(|&slot| {
                model.variables()[index].position(model.unknowns()[slot as usize].element as usize)
            })
            .collect();
        let differing: Vec<_> = (0..positions[0].len())
            .filter(|&axis| {
                positions
                    .iter()
                    .any(|position| position[axis] != positions[0][axis])
            })
            .collect();
        if let [axis] = differing[..] {
            axes.insert((
                index,
                axis,
                positions
                    .iter()
                    .map(|position| position[axis])
                    .collect::<Vec<_>>(),
            ));
        }
    }
    for (index, axis, along) in axes {
        let variable = &model.variables()[index];
        let stride: usize = variable.dims()[..axis].iter().product();
        let slot_at = |element| {
            if let Element::Node(node) = variable.element(element) {
                model.slot(node)
            } else {
                None
            }
        };
        for element in (0..variable.size()).filter(|&element| variable.position(element)[axis] == 0)
        {
            orbits.extend(
                along
                    .iter()
                    .map(|position| slot_at(element + position * stride))
                    .collect::<Option<Vec<_>>>()
                    .map(|orbit| (axis, orbit)),
            );
        }
    }
    orbits
}

/// Whether every swap is its own inverse and takes whole nodes to whole nodes, so that a simplex
/// stays one.
fn keeps_supports(model: &Model, labelling: &Labelling) -> bool {
    let identity: Vec<f64> = (0..model.unknowns().len())
        .map(|slot| slot as f64)
        .collect();
    let node_of = |slot: f64| model.unknowns()[slot as usize].factor;
    let nodes: BTreeSet<_> = labelling
        .orbits
        .iter()
        .map(|&slot| node_of(f64::from(slot)))
        .collect();
    let permutation = Labelling {
        shares: Vec::new(),
        ..labelling.clone()
    };
    let is_sound = |(a, b): (usize, usize)| {
        let mut moved = identity.clone();
        permutation.swap(a, b, &mut moved);
        let is_whole = |&node: &u32| {
            let own = model.slots(node);
            let source = node_of(moved[own[0] as usize]);
            let is_alike = model.space(source) == model.space(node)
                && !model.factor(source).is_observed
                && !model.factor(node).is_observed;
            is_alike
                && model.slots(source).len() == own.len()
                && own
                    .iter()
                    .all(|&slot| node_of(moved[slot as usize]) == source)
        };
        let is_whole = nodes.iter().all(is_whole);
        permutation.swap(a, b, &mut moved);
        is_whole && moved == identity
    };
    !nodes.is_empty()
        && (0..labelling.classes)
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .all(is_sound)
}

impl Classes {
    /// Judged at one point, which must have nothing special about it.
    pub(super) fn symmetry(&self, collapsed: &Model, point: &[f64]) -> Symmetry {
        let densities = |point: &[f64]| {
            let values = collapsed.graph().evaluate_all(point);
            let mut totals = [0.0; 2];
            for index in collapsed.informative_factors() {
                totals[usize::from(collapsed.factor(index).is_observed)] +=
                    collapsed.factor_at(index, &values).ln_density();
            }
            totals
        };
        let (before, mut is_same) = (densities(point), [true; 2]);
        for class in 1..self.labelling.classes {
            let mut swapped = point.to_vec();
            self.labelling.swap(0, class, &mut swapped);
            for ((is_same, before), after) in
                is_same.iter_mut().zip(before).zip(densities(&swapped))
            {
                *is_same &= (after - before).abs() <= 1e-10 * (1.0 + before.abs());
            }
        }
        match is_same {
            [_, false] => Symmetry::Broken,
            [false, true] => Symmetry::PriorOnly,
            [true, true] => Symmetry::Complete,
        }
    }
}
