//! A scan made ready on its target.

use gibbous_scan::Scan;

use crate::commute::Conflicts;
use crate::error::{Error, Result};
use crate::gaussian::Squared;
use crate::plan::Plan;
use crate::solve::Operator;
use crate::solve::vector::{add_multiple, noise};
use crate::space::{Defect, Space};
use crate::{Block, Reducibility, Target};

/// The most work for one application of a scan, in about nanoseconds.
const MAX_PRODUCT: f64 = 2e9;

pub(crate) struct Analysis<'a> {
    pub(crate) target: &'a Target,
    pub(crate) plan: &'a Plan,
    pub(crate) space: &'a dyn Space,
    /// Quadratic functions, where they can be slower than linear ones.
    pub(crate) squared: Option<Squared<'a>>,
    pub(crate) conflicts: Conflicts,
    /// If the scan is reducible: how, and a function that it never changes.
    pub(crate) split: Option<(Reducibility, Vec<f64>)>,
}

impl Target {
    /// Lends `job` the analysis of `scan`.
    pub(crate) fn analyse<T>(
        &self,
        scan: &Scan<Block>,
        job: impl FnOnce(&Analysis) -> Result<T>,
    ) -> Result<T> {
        let plan = Plan::new(scan, self.names())?;
        let space = self.space(&plan.blocks)?;
        job(&Analysis::new(self, &plan, &*space)?)
    }
}

impl<'a> Analysis<'a> {
    fn new(target: &'a Target, plan: &'a Plan, space: &'a dyn Space) -> Result<Self> {
        let is_quadratic = matches!(target, Target::Gaussian(_)) && plan.root.is_nested();
        let squared = is_quadratic.then(|| Squared::new(space)).transpose()?;
        let largest = squared.as_ref().map_or(space, |squared| squared);
        let work = Defect::new(largest, &plan.root).work();
        if work > MAX_PRODUCT {
            return Err(Error::TooLarge(format!(
                "applying the scan once takes {work:.1e} operations, and the limit is {MAX_PRODUCT:e}"
            )));
        }
        let (is_collapsed, split) = match target {
            Target::Finite(finite) => (false, finite.split_by(&plan.blocks)),
            Target::Gaussian(gaussian) => (gaussian.is_collapsed(), None),
        };
        let conflicts = Conflicts::new(
            plan,
            space,
            target.names().len(),
            target.graph(),
            is_collapsed,
        );
        Ok(Self {
            target,
            plan,
            space,
            squared,
            conflicts,
            split,
        })
    }

    pub(crate) fn defect(&self) -> Defect<'a> {
        Defect::new(self.space, &self.plan.root)
    }

    /// The mean cost of an iteration, in single-site sweeps.
    pub(crate) fn cost(&self) -> f64 {
        self.plan.root.mean_cost(&|step| self.space.cost(step))
    }

    /// Whether the scan is its own adjoint, by its form or on a random function.
    pub(crate) fn is_reversible(&self) -> bool {
        let (root, adjoint) = (&self.plan.root, self.plan.root.reversed());
        let agrees_on = |space: &dyn Space| {
            let (forward, mut probe) = (Defect::new(space, root), noise(space.len(), 1));
            let (size, mut other) = (forward.norm(&probe), probe.clone());
            forward.advance(&mut probe);
            Defect::new(space, &adjoint).advance(&mut other);
            add_multiple(&mut probe, -1.0, &other);
            forward.norm(&probe) <= 1e-13 * size
        };
        *root == adjoint
            || (agrees_on(self.space)
                && self
                    .squared
                    .as_ref()
                    .is_none_or(|squared| agrees_on(squared)))
    }

    /// Whether it is a cycle of two blocks that split the coordinates.
    pub(crate) fn is_two_block(&self) -> bool {
        self.plan.blocks.len() == 2
            && self.plan.is_sweep()
            && self.plan.is_partition(self.target.names().len())
    }
}
