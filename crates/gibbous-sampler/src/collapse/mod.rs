//! Integrating unknowns out of a model, and drawing them again for output.
//!
//! A collapse is a rewrite: the factors that hold the unknowns give way to their integral, so
//! every kernel applies to what is left.

mod finite;
mod leaf;
mod line;
mod lineage;
mod open_population;
mod polynomial;
mod summand;
mod total;

use std::sync::Arc;

use gibbous_graph::{Law, Model};
use gibbous_math::{Key, Univariate};
use gibbous_scan::{Selector, Step};
use gibbous_syntax::Error;

use crate::State;
use crate::algebra::Refusal;
use crate::kernel::Kernel;
use crate::plan::{Claims, CollapseReport};
use crate::select::{Names, nodes_of, sampled_nodes};
use crate::site::{Analysis, Structure};
use crate::state::Scratch;

/// An exact draw of collapsed unknowns given the rest.
trait Redraw: Send + Sync {
    fn redraw(&self, values: &mut [f64], scratch: &mut Scratch, key: Key);
}

impl Redraw for Box<dyn Kernel> {
    fn redraw(&self, values: &mut [f64], scratch: &mut Scratch, key: Key) {
        if let Some(exact) = self.exact() {
            exact.draw(values, scratch, &mut key.stream());
        }
    }
}

/// Exact draws of collapsed unknowns given the rest, in the order in which they have to run.
#[derive(Clone, Default)]
pub(crate) struct Recovery {
    redraws: Vec<Arc<dyn Redraw>>,
    /// The collapsed slots, in increasing order.
    slots: Vec<u32>,
}

impl Recovery {
    pub(crate) fn covers(&self, slot: u32) -> bool {
        self.slots.binary_search(&slot).is_ok()
    }

    pub(crate) fn run(&self, values: &mut [f64], scratch: &mut Scratch, key: Key) {
        for (redraw, number) in self.redraws.iter().zip(0..) {
            redraw.redraw(values, scratch, key.with(number));
        }
    }
}

/// A model with some unknowns integrated out.
pub(crate) struct Collapsed {
    pub(crate) model: Arc<Model>,
    pub(crate) recovery: Recovery,
    pub(crate) reports: Vec<CollapseReport>,
    /// Why discrete unknowns were left in.
    pub(crate) notes: Vec<String>,
    /// It has summed out finite unknowns that nobody asked it to.
    pub(crate) sums_states: bool,
    /// Some of those are unbounded counts, whose rates can start on a ridge that runs to infinity.
    pub(crate) sums_counts: bool,
    /// It has summed out finite unknowns that were asked for.
    pub(crate) sums_asked_states: bool,
}

/// What to collapse beyond what is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Nothing,
    ContinuousOnly,
    Everything,
}

/// One collapse, ready to be applied.
struct Rewrite {
    model: Arc<Model>,
    redraws: Vec<Arc<dyn Redraw>>,
    nodes: Vec<u32>,
    method: String,
}

/// A model that is being collapsed, with the analysis of what is left.
struct Progress {
    collapsed: Collapsed,
    analysis: Option<Analysis>,
}

/// A count that is only censored is a leaf, so that is tried first.
fn collapse_endless(structure: &Structure, nodes: &[u32]) -> Result<Rewrite, Refusal> {
    match leaf::collapse(structure, nodes) {
        Err(_) if total::is_count(structure.model, nodes[0]) => {
            open_population::holding(structure, nodes)
                .unwrap_or_else(|| total::collapse(structure, nodes))
        }
        outcome => outcome,
    }
}

impl Progress {
    /// Returns whether there was anything to rewrite.
    fn apply(
        &mut self,
        rewrite: impl FnOnce(&Structure) -> Result<Option<Rewrite>, Refusal>,
    ) -> Result<bool, Refusal> {
        let (collapsed, Some(analysis)) = (&mut self.collapsed, self.analysis.take()) else {
            return Ok(false);
        };
        let before = collapsed.model.clone();
        let structure = Structure::with(&before, analysis);
        let outcome = rewrite(&structure);
        let Ok(Some(Rewrite {
            model,
            redraws,
            nodes,
            method,
        })) = outcome
        else {
            self.analysis = Some(structure.analysis);
            return outcome.map(|_| false);
        };
        // What goes last is drawn first, since earlier collapses were conditional on it.
        collapsed.recovery.redraws.splice(..0, redraws);
        collapsed.recovery.slots.extend(structure.slots(&nodes));
        collapsed.recovery.slots.sort_unstable();
        let selectors = Names {
            model: &before,
            sampled: sampled_nodes(&before),
        }
        .selectors(&nodes);
        collapsed
            .reports
            .push(CollapseReport::new(&selectors, nodes.len(), method));
        self.analysis = Some(structure.analysis.after_rewrite(&model));
        collapsed.model = model;
        Ok(true)
    }

    fn collapse_asked(&mut self, original: &Model, selectors: &[Selector]) -> Result<(), Error> {
        let refuse = |selector: &Selector, first: u32, why: Refusal, model: &Model| {
            let error = model.error_at(
                why.factor.unwrap_or(first),
                format!("`{selector}` cannot be collapsed: {}", why.describe(model)),
            );
            match original.factor(first).law {
                Law::Scalar(Univariate::Normal) => error.help("a block such as `marginal[theta, sd]` integrates normal nodes out of the moves of their scales"),
                _ => error,
            }
        };
        // Finite unknowns go together and last, since one may be the parent of another.
        let mut finite = Vec::new();
        for selector in selectors {
            let nodes = nodes_of(&self.collapsed.model, selector)?;
            let Some(&first) = nodes.first() else {
                continue;
            };
            let applied = self.apply(|structure| {
                match nodes.iter().all(|&node| finite::is_finite(structure, node)) {
                    true => Ok(None),
                    false => collapse_endless(structure, &nodes).map(Some),
                }
            });
            if !applied.map_err(|why| refuse(selector, first, why, &self.collapsed.model))? {
                finite.push((selector, nodes));
            }
        }
        let Some((selector, first)) = finite
            .first()
            .map(|(selector, nodes)| (*selector, nodes[0]))
        else {
            return Ok(());
        };
        let mut nodes: Vec<_> = finite.into_iter().flat_map(|(_, nodes)| nodes).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let applied =
            self.apply(|structure| finite::collapse(structure, &nodes, false, &mut Vec::new()));
        self.collapsed.sums_asked_states =
            applied.map_err(|why| refuse(selector, first, why, &self.collapsed.model))?;
        Ok(())
    }

    /// A refusal here only means that the nodes keep their steps.
    fn collapse_unasked(&mut self, scope: Scope, claims: &Claims) {
        for mut nodes in sampled_nodes(&self.collapsed.model) {
            nodes.retain(|&node| !claims.leave_alone(node));
            let _ = self.apply(
                |structure| match leaf::worth_collapsing(structure, &nodes) {
                    leaves if leaves.is_empty() => Ok(None),
                    leaves => leaf::collapse(structure, &leaves).map(Some),
                },
            );
        }
        if scope == Scope::Everything {
            self.collapsed.sums_states = self.apply(open_population::if_worthwhile) == Ok(true);
            for nodes in sampled_nodes(&self.collapsed.model) {
                let summed = self.apply(|structure| total::if_worthwhile(structure, &nodes));
                self.collapsed.sums_states |= summed == Ok(true);
            }
            self.collapsed.sums_counts = self.collapsed.sums_states;
            let (model, mut left) = (self.collapsed.model.clone(), Vec::new());
            let summed = self.apply(|structure| {
                let mut nodes = sampled_nodes(structure.model).concat();
                nodes.retain(|&node| {
                    finite::is_finite(structure, node) && !claims.leave_alone(node)
                });
                finite::collapse(structure, &nodes, true, &mut left)
            });
            self.collapsed.sums_states |= summed == Ok(true);
            let note = |(node, why): (u32, Refusal)| {
                format!(
                    "{} is not summed out: {}",
                    model.variables()[model.factor(node).variable].name(),
                    why.describe(&model)
                )
            };
            self.collapsed.notes = left.into_iter().map(note).collect();
        }
    }
}

impl Collapsed {
    /// Also returns the analysis of the model that is left.
    pub(crate) fn new(
        model: &Arc<Model>,
        asked: &[Selector],
        scope: Scope,
        claims: &Claims,
    ) -> Result<(Collapsed, Analysis), Error> {
        let collapsed = Collapsed {
            model: model.clone(),
            recovery: Recovery::default(),
            reports: Vec::new(),
            notes: Vec::new(),
            sums_states: false,
            sums_counts: false,
            sums_asked_states: false,
        };
        let mut progress = Progress {
            collapsed,
            analysis: Some(Analysis::of(model)?),
        };
        progress.collapse_asked(model, asked)?;
        if scope != Scope::Nothing {
            progress.collapse_unasked(scope, claims);
        }
        let analysis = progress
            .analysis
            .map_or_else(|| Analysis::of(&progress.collapsed.model), Ok)?;
        Ok((progress.collapsed, analysis))
    }

    /// Leaving an unknown undrawn is valid only if nothing reads it before it is drawn again
    /// (van Dyk and Park 2008). Output draws it first, so it is the steps that must not.
    pub(crate) fn check_unread<'s>(
        &self,
        steps: impl Iterator<Item = &'s (impl Step<State> + 's)>,
    ) -> Result<(), Error> {
        let mut reads = steps
            .filter(|_| !self.recovery.slots.is_empty())
            .flat_map(|step| step.footprint().reads);
        match reads.find(|&slot| self.recovery.covers(slot)) {
            Some(slot) => Err(Error::new(format!(
                "a step reads `{}`, which is collapsed and so is stale",
                self.model.unknown_name(slot)
            ))),
            None => Ok(()),
        }
    }
}
