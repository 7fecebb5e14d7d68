//! Joint updates of many continuous unknowns.
//!
//! A block is a field, whose conditional is normal or nearly so, and a few scales that set its
//! spread. The scales move with the field's whitened coordinates held still, so there is no funnel.
//! For a normal field that is the same as integrating it out, and it is then drawn exactly;
//! any other field moves by Hamiltonian Monte Carlo.

mod chart;
mod copula;
mod coupled;
mod field;
mod flips;
mod hamiltonian;
mod lower;
mod metric;
mod normal;
mod normal_like;
mod scales;
mod scattered;
mod smooth;
mod sparsity;
mod transform;
mod whitened;
mod workspace;

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use gibbous_expr::Id;
use gibbous_graph::{Model, Reach};
use gibbous_scan::{Context, Footprint};
use serde::{Deserialize, Serialize};

use self::chart::{Bounds, Chart};
pub(crate) use self::chart::{dimension, is_count};
use self::copula::Copula;
pub(crate) use self::coupled::ADDED_SPREAD;
use self::field::{Curvature, Curved, Field};
pub(crate) use self::flips::{FlipBuffers, FlipDesign, FlipTuning, Flips, Share, find_switches};
use self::hamiltonian::Dynamics;
pub(crate) use self::lower::check_normal;
use self::metric::Window;
pub(crate) use self::normal_like::precision_of;
use self::scales::{Point, ScaleMoves};
pub(crate) use self::workspace::Workspace;
use crate::algebra::Refusal;
use crate::kernel::{Coupling, ExactKernel, Kernel, Turn};
use crate::select::is_top_level;
use crate::state::StepState;

/// What a block is made of. Nodes are in increasing order.
#[derive(Clone, Debug)]
pub(crate) struct Design {
    pub(crate) field: Vec<u32>,
    pub(crate) scales: Vec<u32>,
    /// Normal nodes of the field whose coordinate is their value times this, which no node of the field changes.
    pub(crate) multipliers: HashMap<u32, Id>,
    pub(crate) is_normal: bool,
}

pub(crate) struct Block {
    field: Field,
    scales: Chart,
    /// Coordinates that show whether trajectories are long enough.
    followed: Vec<u32>,
    /// It has every factor of the posterior.
    is_whole: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tuning {
    scales: ScaleMoves,
    curvature: Curvature,
    dynamics: Dynamics,
    /// With the tuning of the trajectories that use it.
    copula: Option<(Copula, Dynamics)>,
    window: Window,
}

impl Tuning {
    fn usual_dynamics(&self) -> &Dynamics {
        self.copula
            .as_ref()
            .map_or(&self.dynamics, |(_, dynamics)| dynamics)
    }
}

impl Block {
    /// `factors` are all that change with the design's nodes.
    pub(crate) fn new(
        model: &Arc<Model>,
        design: &Design,
        factors: &[u32],
    ) -> Result<Block, Refusal> {
        let build = if design.is_normal {
            Field::normal
        } else {
            Field::smooth
        };
        // Factors of data alone cost nothing to add, and may make the block's density the posterior.
        let (mut is_held, mut reach) =
            (vec![false; model.factor_count() as usize], Reach::default());
        factors
            .iter()
            .for_each(|&index| is_held[index as usize] = true);
        let others: Vec<_> = model
            .informative_factors()
            .filter(|&index| !is_held[index as usize])
            .collect();
        reach.search_up(
            model,
            others
                .iter()
                .flat_map(|&index| model.factor(index).arguments)
                .copied(),
        );
        let is_whole = reach.nodes.iter().all(|&node| model.slot(node).is_none());
        drop((is_held, reach));
        let factors: Cow<[u32]> = if is_whole && !others.is_empty() {
            [factors, &others].concat().into()
        } else {
            factors.into()
        };
        let field = build(
            model,
            Chart::multiplied(
                model,
                &design.field,
                Bounds::Moving,
                design.multipliers.clone(),
            ),
            &design.field,
            &factors,
        )?;
        // The slowest direction nearly always involves a top-level parameter.
        let top_level = design
            .field
            .iter()
            .filter(|&&node| is_top_level(model, node))
            .filter_map(|&node| field.chart.locate(model.slots(node)[0]));
        let spaced = (0..field.dimension() as u32).step_by(field.dimension().div_ceil(8).max(1));
        Ok(Block {
            followed: top_level.take(24).chain(spaced).collect(),
            field,
            scales: Chart::new(model, &design.scales, Bounds::Fixed),
            is_whole,
        })
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// The cost of one visit to a value of the scales.
    fn visit_cost(&self) -> f64 {
        let density = self.field.curved.as_ref().map_or(0.0, |_| {
            self.field.density().cost(1.0) + self.field.pattern.solve_cost()
        });
        60.0 + self.scales.cost() + self.field.frame_cost() + density
    }

    /// The cost of one update of the field.
    fn field_cost(&self, dynamics: &Dynamics) -> f64 {
        let (field, steps) = (&self.field, dynamics.steps());
        let solve = field.pattern.solve_cost() + 0.5 * field.dimension() as f64;
        let motion = field.curved.as_ref().map_or(
            0.0,
            |Curved {
                 modelled, others, ..
             }| {
                modelled.cost(steps)
                    + others.cost(steps)
                    + (2.0 * steps + 1.0) * solve
                    + field.density().cost(1.0)
            },
        );
        50.0 + field.chart.cost() + solve + 2.0 * field.dimension() as f64 + motion
    }

    /// Returns the log of the Jacobian, unless rounding leaves the point outside the support.
    fn write_field(&self, values: &mut [f64], work: &mut Workspace) -> Option<f64> {
        self.field.chart.round_counts(&mut work.u);
        let ln_jacobian = self.field.chart.visit(&work.u, values, &mut work.memory)?;
        self.field.chart.write(&work.u, &work.memory, values);
        Some(ln_jacobian)
    }
}

impl Kernel for Block {
    fn update(&self, mut turn: Turn, context: &mut Context) -> Option<f64> {
        let update = turn.own.count_update(context);
        let mut tuning = turn.own.block.take()?;
        let mut work = turn
            .own
            .cache
            .take()
            .unwrap_or_else(|| Box::new(Workspace::new(&self.field)));
        let before: Point = self
            .scales
            .slots
            .iter()
            .map(|&slot| turn.values[slot as usize])
            .collect();
        let ln_density = match &self.field.curved {
            None => self.update_normal(
                turn.values,
                &mut tuning,
                &mut work,
                update,
                &mut context.rng,
            ),
            Some(curved) => self.update_smooth(
                curved,
                &mut turn,
                &mut tuning,
                &mut work,
                update,
                &mut context.rng,
            ),
        };
        if ln_density.is_none() {
            // The field stayed, so scales that moved without it have to go back.
            self.scales
                .slots
                .iter()
                .zip(before)
                .for_each(|(&slot, x)| turn.values[slot as usize] = x);
        }
        turn.own.failed += u64::from(
            (std::mem::take(&mut work.was_singular) || ln_density.is_none()) && update.is_none(),
        );
        (turn.own.block, turn.own.cache) = (Some(tuning), Some(work));
        ln_density.or(turn.ln_posterior).filter(|_| self.is_whole)
    }

    fn coupling(&self) -> Option<&dyn Coupling> {
        Some(self)
    }

    fn footprint(&self) -> Footprint {
        let writes = [&self.field.chart.slots[..], &self.scales.slots].concat();
        let mut reads = self.field.all_reads();
        reads.extend(
            self.field
                .curved
                .iter()
                .flat_map(|_| &self.field.chart.slots)
                .chain(&self.scales.slots),
        );
        Footprint { reads, writes }
    }

    fn cost(&self, own: &StepState) -> f64 {
        let Some(tuning) = &own.block else { return 0.0 };
        let visits = tuning.scales.evaluations() + f64::from(!self.is_whole);
        visits * self.visit_cost() + self.field_cost(tuning.usual_dynamics())
    }

    fn initial_state(&self) -> StepState {
        let (n, is_curved) = (self.field.dimension(), self.field.curved.is_some());
        // Until warm-up has measured it, the unknown curvature is taken to be 1.
        let identity = self
            .field
            .entries
            .iter()
            .map(|(row, column)| f64::from(row == column));
        let curvature = match is_curved {
            true => Curvature {
                numbers: std::iter::repeat_n(0.0, n).chain(identity).collect(),
                reference: vec![0.0; n],
            },
            false => Curvature::default(),
        };
        let dynamics = Dynamics::new(&self.followed, n, !self.field.chart.counts.is_empty());
        let tuning = Tuning {
            scales: ScaleMoves::new(self.scales.dimension(), if is_curved { 0.2 } else { 0.0 }),
            curvature,
            dynamics,
            copula: None,
            window: Window::default(),
        };
        StepState {
            block: Some(Box::new(tuning)),
            ..StepState::default()
        }
    }

    fn exact(&self) -> Option<&dyn ExactKernel> {
        (self.field.curved.is_none() && self.scales.slots.is_empty()).then_some(self)
    }
}
