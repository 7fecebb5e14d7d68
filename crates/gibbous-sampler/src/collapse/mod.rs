//! Integrating unknowns out of a model, and drawing them again for output.
//!
//! A collapse is a rewrite: the factors that hold the unknowns give way to their integral, so
//! every kernel applies to what is left.

mod leaf;

use std::sync::Arc;

use gibbous_graph::Model;
use gibbous_math::Key;
use gibbous_scan::{Selector, Step};
use gibbous_syntax::Error;

use crate::State;
use crate::algebra::Refusal;
use crate::kernel::Kernel;
use crate::plan::CollapseReport;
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
}

/// One collapse, ready to be applied.
struct Rewrite {
    model: Model,
    redraws: Vec<Arc<dyn Redraw>>,
    nodes: Vec<u32>,
    method: String,
}

impl Collapsed {
    /// Collapses what is `asked` and, if `is_auto`, whatever else is worth it.
    /// Also returns the analysis of the model that is left.
    pub(crate) fn new(
        model: &Arc<Model>,
        asked: &[Selector],
        is_auto: bool,
    ) -> Result<(Collapsed, Analysis), Error> {
        let mut collapsed = Collapsed {
            model: model.clone(),
            recovery: Recovery::default(),
            reports: Vec::new(),
        };
        let mut analysis = Analysis::of(model)?;
        for selector in asked {
            let nodes = nodes_of(&collapsed.model, selector)?;
            let Some(&first) = nodes.first() else {
                continue;
            };
            analysis = collapsed.apply(analysis, |structure| leaf::collapse(structure, &nodes).map(Some)).or_else(|(why, _)| {
                let message = format!("`{selector}` cannot be collapsed: {}", why.describe(model));
                let help = "a normal variable is also integrated out by a block that holds it and its scales, such as `[theta, sd]`";
                Err(model.error_at(why.factor.filter(|&index| index < model.factor_count()).unwrap_or(first), message).help(help))
            })?;
        }
        for nodes in sampled_nodes(&collapsed.model.clone())
            .into_iter()
            .filter(|_| is_auto)
        {
            let attempt = collapsed.apply(analysis, |structure| {
                match leaf::worth_collapsing(structure, &nodes) {
                    leaves if leaves.is_empty() => Ok(None),
                    leaves => leaf::collapse(structure, &leaves).map(Some),
                }
            });
            analysis = attempt.unwrap_or_else(|(_, unchanged)| *unchanged);
        }
        Ok((collapsed, analysis))
    }

    /// A refusal hands the analysis back.
    fn apply(
        &mut self,
        analysis: Analysis,
        rewrite: impl FnOnce(&Structure) -> Result<Option<Rewrite>, Refusal>,
    ) -> Result<Analysis, (Refusal, Box<Analysis>)> {
        let before = self.model.clone();
        let structure = Structure::with(&before, analysis);
        let Rewrite {
            model,
            redraws,
            nodes,
            method,
        } = match rewrite(&structure) {
            Ok(Some(rewrite)) => rewrite,
            Ok(None) => return Ok(structure.analysis),
            Err(why) => return Err((why, Box::new(structure.analysis))),
        };
        // What goes last is drawn first, since earlier collapses were conditional on it.
        self.recovery.redraws.splice(..0, redraws);
        self.recovery.slots.extend(structure.slots(&nodes));
        self.recovery.slots.sort_unstable();
        let selectors = Names {
            model: &before,
            sampled: sampled_nodes(&before),
        }
        .selectors(&nodes);
        self.reports
            .push(CollapseReport::new(&selectors, nodes.len(), method));
        self.model = Arc::new(model);
        Ok(structure.analysis.after_rewrite(&self.model))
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
