//! Summing out finite unknowns: indicators, classes, change points and chains of states.
//!
//! Each factor is tabulated over the finite unknowns that it depends on, by substituting their
//! values into its expression. Sums are then built as more expressions, in logs, so that equal
//! components are one node and batching and gradients apply unchanged.

mod backward;
mod component;
mod scope;
mod table;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use gibbous_expr::{Id, Node};
use gibbous_graph::{Law, Model, Reach};
use gibbous_math::{Space, Univariate};
use smallvec::SmallVec;

use self::backward::Batch;
use self::component::{Component, Failure};
use self::scope::{Scopes, value_count};
use self::table::{Source, Tabulator, Variable};
use super::Rewrite;
use crate::algebra::Refusal;
use crate::site::Structure;

const MOST_CATEGORIES: f64 = 2000.0;
const MOST_COUNTS: f64 = 64.0;
/// The sums may add this many nodes and operands to the graph, plus ten times what it has.
const MOST_GROWTH: usize = 20_000_000;

/// Whether a node has few enough values to be summed over.
pub(super) fn is_finite(structure: &Structure, node: u32) -> bool {
    let (model, value) = (structure.model, structure.model.factor(node).value);
    let most = if matches!(model.space(node), Space::Category(_)) {
        MOST_CATEGORIES
    } else {
        MOST_COUNTS
    };
    model.slot(value).is_some()
        && model.graph().facts(value).integer
        && value_count(model.graph(), value) <= most
        && !structure.is_tied(node)
}

/// A refusal, and the relation without whose nodes the rest might be summed out.
type Blame = (Refusal, Option<usize>);

/// Sums out these nodes or, if `may_leave_some`, those of as many of their relations as it can.
/// Also says why each relation was left.
pub(super) fn collapse(
    structure: &Structure,
    nodes: &[u32],
    may_leave_some: bool,
    left: &mut Vec<(u32, Refusal)>,
) -> Result<Option<Rewrite>, Refusal> {
    let (model, mut nodes) = (structure.model, nodes.to_vec());
    while !nodes.is_empty() {
        let (why, statement) = match attempt(model, &nodes) {
            Ok(rewrite) => return Ok(Some(rewrite)),
            Err((why, _)) if !may_leave_some => return Err(why),
            Err(blame) => blame,
        };
        let is_blamed = |node: &mut u32| {
            statement.is_none_or(|statement| model.factor(*node).statement == statement)
        };
        let dropped: Vec<_> = nodes.extract_if(.., is_blamed).collect();
        left.push((*dropped.first().ok_or(why)?, why));
    }
    Ok(None)
}

fn attempt(model: &Model, nodes: &[u32]) -> Result<Rewrite, Blame> {
    let mut is_summed = vec![false; model.unknowns().len()];
    nodes
        .iter()
        .flat_map(|&node| model.slots(node))
        .for_each(|slot| is_summed[slot as usize] = true);
    let scopes = Scopes::new(model.graph(), |slot| is_summed[slot as usize]);
    let blame = |roots: &[Id], why: Refusal| (why, commonest_relation(model, roots, &is_summed));
    let (sources, absorbed) = sources_by_component(model, &scopes, &is_summed).map_err(|why| {
        blame(
            why.factor
                .map_or(&[], |index| &model.factor(index).arguments[1..]),
            why,
        )
    })?;

    let (mut tabulator, mut batches, mut potentials) = (
        Tabulator::new(model, &scopes),
        vec![Batch::default()],
        HashMap::default(),
    );
    for connected in sources.chunk_by(|a, b| a.0 == b.0) {
        let summed =
            component(model, &scopes, &mut tabulator, connected).and_then(|mut component| {
                let steps = component.eliminate(&mut tabulator.copier.target)?;
                Ok((component, steps))
            });
        let (component, steps) = summed.map_err(|failure| match failure {
            Failure::Impossible(index) => (
                Refusal {
                    factor: Some(index),
                    why: "is impossible whatever their values",
                },
                None,
            ),
            Failure::TooWide(variable) => blame(
                &[variable],
                Refusal::because("too many of its nodes depend on each other"),
            ),
        })?;
        let graph = &mut tabulator.copier.target;
        if graph.size() > MOST_GROWTH + 11 * model.graph().size() {
            return Err(blame(
                &[component.variables[0].node],
                Refusal::because("its sums would be too large"),
            ));
        }
        for (origin, total) in component.totals().filter(|(_, total)| !total.is_zero()) {
            potentials.entry(graph.id(total)).or_insert((origin, 0.0)).1 += 1.0;
        }
        let batch = match batches.last_mut() {
            Some(batch) if !batch.is_full() => batch,
            full => {
                full.into_iter().for_each(Batch::close);
                batches.push_mut(Batch::default())
            }
        };
        batch.add(model, graph, &component, &steps);
    }
    let removed: Vec<_> = sources
        .into_iter()
        .filter_map(|(_, source)| {
            if let Source::Factor(index) = source {
                Some(index)
            } else {
                None
            }
        })
        .collect();
    let mut potentials: Vec<_> = potentials
        .into_iter()
        .map(|(node, (origin, weight))| (origin, node, weight))
        .collect();
    potentials.sort_by_key(|&(_, node, _)| node);
    let rewritten =
        Arc::new(model.rewritten(tabulator.copier.target, &removed, &absorbed, &potentials));
    let redraws = batches
        .into_iter()
        .map(|batch| batch.into_redraw(&rewritten))
        .collect();
    Ok(Rewrite {
        model: rewritten,
        redraws,
        nodes: nodes.to_vec(),
        method: "variable elimination".to_owned(),
    })
}

type InComponent = (u32, Source);

/// What has to be tabulated, in order of component, and which of those factors are priors of
/// unknowns that stay.
fn sources_by_component(
    model: &Model,
    scopes: &Scopes,
    is_summed: &[bool],
) -> Result<(Vec<InComponent>, Vec<u32>), Refusal> {
    let graph = model.graph();
    let mut sets = DisjointSets::new(graph.len());
    let (mut sources, mut absorbed, mut is_defined) =
        (Vec::new(), Vec::new(), foldhash::HashSet::default());
    for index in model.informative_factors() {
        let factor = model.factor(index);
        if !factor
            .arguments
            .iter()
            .any(|&argument| scopes.is_affected(argument))
        {
            continue;
        }
        let refusal = |why| Refusal {
            factor: Some(index),
            why,
        };
        let mut pending = scopes
            .of(graph, factor.arguments)
            .ok_or(refusal("depends on too many of them at once"))?;
        if model
            .slots(index)
            .first()
            .is_some_and(|&slot| !is_summed[slot as usize])
        {
            if factor.bounds.is_some()
                || matches!(
                    factor.law,
                    Law::Scalar(Univariate::Uniform | Univariate::Pareto)
                )
            {
                return Err(refusal("is an unknown with bounds that depend on them"));
            }
            absorbed.push(index);
        }
        let first = pending[0].index() as u32;
        sources.push((first, Source::Factor(index)));
        while let Some(variable) = pending.pop() {
            sets.join(first, variable.index() as u32);
            if let Some(more) = scopes
                .sources(variable)
                .filter(|_| is_defined.insert(variable))
            {
                sources.push((first, Source::Definition(variable)));
                pending.extend_from_slice(more);
            }
        }
    }
    sources
        .iter_mut()
        .for_each(|(member, _)| *member = sets.find(*member));
    sources.sort_by_key(|&(root, _)| root);
    Ok((sources, absorbed))
}

fn component(
    model: &Model,
    scopes: &Scopes,
    tabulator: &mut Tabulator,
    connected: &[(u32, Source)],
) -> Result<Component, Failure> {
    let graph = model.graph();
    let scope_of = |&(_, source): &(u32, Source)| match source {
        Source::Factor(index) => scopes
            .of(graph, model.factor(index).arguments)
            .unwrap_or_default(),
        Source::Definition(derived) => scopes
            .sources(derived)
            .unwrap_or_default()
            .iter()
            .copied()
            .chain([derived])
            .collect(),
    };
    let all: Vec<SmallVec<[Id; 4]>> = connected.iter().map(scope_of).collect();
    let mut nodes: Vec<_> = all.iter().flatten().copied().collect();
    nodes.sort_unstable();
    nodes.dedup();
    let positions = |scope: &SmallVec<[Id; 4]>| {
        scope
            .iter()
            .map(|node| nodes.partition_point(|other| other < node) as u32)
            .collect()
    };
    let mut sources: Vec<(SmallVec<[u32; 4]>, Source)> = all
        .iter()
        .map(positions)
        .zip(connected.iter().map(|&(_, source)| source))
        .collect();
    // Narrow tables first: what they rule out is never tabulated in the wide ones.
    sources.sort_by(|a, b| (a.0.len(), a).cmp(&(b.0.len(), b)));
    let origin = connected.iter().find_map(|&(_, source)| {
        if let Source::Factor(index) = source {
            Some(index)
        } else {
            None
        }
    });
    Component::new(
        tabulator,
        nodes
            .iter()
            .map(|&node| Variable::new(graph, node))
            .collect(),
        &sources,
        origin.unwrap_or(0),
    )
}

/// The relation with the most summed unknowns above these nodes.
fn commonest_relation(model: &Model, roots: &[Id], is_summed: &[bool]) -> Option<usize> {
    let (mut reach, mut counts) = (Reach::default(), BTreeMap::new());
    reach.search_up(model, roots.iter().copied());
    for &node in &reach.nodes {
        if let Node::Input(slot) = model.graph().node(node)
            && is_summed[slot as usize]
        {
            *counts.entry(model.prior(slot).statement).or_insert(0) += 1;
        }
    }
    counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .map(|(statement, _)| statement)
}

struct DisjointSets(Vec<u32>);

impl DisjointSets {
    fn new(len: usize) -> Self {
        DisjointSets((0..len as u32).collect())
    }

    fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
