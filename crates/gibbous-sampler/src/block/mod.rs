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
mod normal_like;
mod scales;
mod scattered;
mod sparsity;
mod transform;
mod workspace;

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use gibbous_expr::Id;
use gibbous_graph::{Model, Reach};
use gibbous_math::Stream;
use gibbous_math::special::LN_SQRT_2PI;
use gibbous_scan::{Context, Footprint};
use serde::{Deserialize, Serialize};

use self::chart::{Bounds, Chart};
pub(crate) use self::chart::{dimension, is_count};
use self::copula::Copula;
pub(crate) use self::coupled::ADDED_SPREAD;
use self::field::{Curvature, Curved, Field};
pub(crate) use self::flips::{FlipBuffers, FlipDesign, FlipTuning, Flips, Share, find_switches};
use self::hamiltonian::{Dynamics, Terrain, slice_on_ellipse};
pub(crate) use self::lower::check_normal;
use self::metric::{Learner, Window};
pub(crate) use self::normal_like::precision_of;
use self::scales::{Point, ScaleMoves, Surface};
pub(crate) use self::workspace::Workspace;
use self::workspace::dot;
use crate::algebra::Refusal;
use crate::kernel::{Coupling, ExactKernel, Kernel, Turn};
use crate::select::is_top_level;
use crate::state::{Scratch, StepState};

const ELLIPSE_CHANCE: f64 = 0.01;
/// A copula is fitted with the curvature of each window from this update on.
const FIRST_COPULA: u64 = 200;
/// One trajectory in this many does without the copula, whose tails may be too light.
const PLAIN_ODDS: usize = 16;
/// A marginal density from sufficient statistics is a small difference of large terms. With terms
/// beyond this, too few digits are left.
const LARGEST_SAFE_TERMS: f64 = 1e11;
/// Beyond this, rounding is the likely reason that a precision matrix needed repair.
const LARGEST_RESOLVED_TERMS: f64 = 1e14;
/// The operations of an iteration that no kernel sees: recording the draw, and its share of set-up.
const ITERATION_OVERHEAD: f64 = 600.0;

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

    /// Moves the scales from a point where the log density of the block, or of its marginal, is
    /// `height`. Returns the same at the new point.
    fn move_scales(
        &self,
        values: &mut [f64],
        tuning: &mut Tuning,
        work: &mut Workspace,
        height: f64,
        update: Option<u64>,
        rng: &mut Stream,
    ) -> f64 {
        let mut point = Point::from_elem(0.0, self.scales.dimension());
        if point.is_empty() {
            return height;
        }
        self.scales.read(values, &mut work.memory, &mut point);
        let Some(ln_jacobian) = self.scales.visit(&point, values, &mut work.memory) else {
            return height;
        };
        let overhead = update.map_or(0.0, |_| {
            0.5 + (ITERATION_OVERHEAD + self.field_cost(&tuning.dynamics)) / self.visit_cost()
        });
        let start = if height.is_finite() {
            height + ln_jacobian - work.frame.ln_det
        } else {
            f64::MIN
        };
        let kept = self
            .scales
            .slots
            .iter()
            .map(|&slot| values[slot as usize])
            .collect();
        let mut surface = Whitened {
            block: self,
            values,
            curvature: &tuning.curvature,
            work,
            kept,
            height,
            tried_height: height,
        };
        tuning
            .scales
            .update(&point, start, &mut surface, update, overhead, rng);
        let Whitened { kept, height, .. } = surface;
        self.scales
            .slots
            .iter()
            .zip(kept)
            .for_each(|(&slot, x)| values[slot as usize] = x);
        work.evaluator.reset();
        height
    }

    /// The log density of a normal field at its mode, in the present frame or the spare one.
    fn peak(&self, values: &[f64], work: &mut Workspace, is_spare: bool) -> f64 {
        let frame = if is_spare {
            &mut work.spare_frame
        } else {
            &mut work.frame
        };

        let height = dot(&frame.centre, &frame.centre);
        if frame.constant.abs() + height + frame.size_at(&work.u) < LARGEST_SAFE_TERMS {
            return frame.constant + 0.5 * height;
        }
        self.field
            .pattern
            .solve_upper(&mut frame.factor, &frame.centre, &mut work.tried_u);
        work.evaluator.reset();
        work.evaluator
            .ln_density(&self.field, values, &work.tried_u)
    }

    /// Draws a normal field in the present frame. Returns how far its log density is below the peak's.
    fn draw_field(
        &self,
        values: &mut [f64],
        work: &mut Workspace,
        rng: &mut Stream,
    ) -> Option<f64> {
        work.z.fill_with(|| rng.normal());
        self.field
            .colour(&mut work.frame, &work.z, &mut work.scratch, &mut work.u);
        Some(0.5 * dot(&work.z, &work.z) + self.write_field(values, work)?)
    }

    /// Returns the log of the Jacobian, unless rounding leaves the point outside the support.
    fn write_field(&self, values: &mut [f64], work: &mut Workspace) -> Option<f64> {
        self.field.chart.round_counts(&mut work.u);
        let ln_jacobian = self.field.chart.visit(&work.u, values, &mut work.memory)?;
        self.field.chart.write(&work.u, &work.memory, values);
        Some(ln_jacobian)
    }

    fn update_normal(
        &self,
        values: &mut [f64],
        tuning: &mut Tuning,
        work: &mut Workspace,
        update: Option<u64>,
        rng: &mut Stream,
    ) -> Option<f64> {
        self.field.chart.read(values, &mut work.memory, &mut work.u);
        let has_frame = work.ensure_frame(&self.field, values, &tuning.curvature);
        let peak = if has_frame {
            self.peak(values, work, false)
        } else {
            f64::NAN
        };
        let peak = Some(self.move_scales(values, tuning, work, peak, update, rng))
            .filter(|peak| peak.is_finite())?;
        Some(peak - self.draw_field(values, work, rng)?)
    }

    /// A copula is of one fixed density, and dense.
    fn suits_copula(&self) -> bool {
        self.is_whole
            && self.scales.slots.is_empty()
            && self.field.chart.counts.is_empty()
            && self.field.dimension() <= copula::MOST_DIMENSIONS
    }

    fn fit_copula(
        &self,
        curved: &Curved,
        values: &[f64],
        tuning: &Tuning,
        work: &mut Workspace,
        rng: &mut Stream,
    ) -> Option<(Copula, Dynamics)> {
        if !work.ensure_frame(&self.field, values, &tuning.curvature) {
            return None;
        }
        let gradient_at =
            |u: &[f64], out: &mut [f64]| work.evaluator.gradient(curved, values, u, out);
        let copula = Copula::fit(&self.field, &mut work.frame, gradient_at, rng)?;
        Some((copula, tuning.usual_dynamics().restarted()))
    }

    fn update_smooth(
        &self,
        curved: &Curved,
        turn: &mut Turn,
        tuning: &mut Tuning,
        work: &mut Workspace,
        update: Option<u64>,
        rng: &mut Stream,
    ) -> Option<f64> {
        let (field, values) = (&self.field, &mut *turn.values);
        work.evaluator.reset();
        field.chart.read(values, &mut work.memory, &mut work.u);
        let ln_jacobian = field.chart.visit(&work.u, values, &mut work.memory)?;
        let known = turn
            .ln_posterior
            .filter(|_| self.is_whole)
            .map(|ln_posterior| ln_posterior + ln_jacobian);
        let mut height =
            Some(known.unwrap_or_else(|| work.evaluator.ln_density(field, values, &work.u)))
                .filter(|height| height.is_finite())?;
        field
            .chart
            .counts
            .iter()
            .for_each(|&k| work.u[k as usize] += rng.uniform() - 0.5);
        let climbs = update == Some(0);
        if climbs {
            Learner {
                field,
                curved,
                values,
                work,
            }
            .climb(&mut tuning.curvature, &mut height);
        }
        if !work.ensure_frame(field, values, &tuning.curvature) {
            return None;
        }
        field.whiten(&mut work.frame, &work.u, &mut work.z);
        if climbs {
            Learner {
                field,
                curved,
                values,
                work,
            }
            .scatter(&mut height, rng);
        }

        height = self.move_scales(values, tuning, work, height, update, rng);
        work.was_singular |=
            work.frame.is_repaired && work.frame.size_at(&work.u) > LARGEST_RESOLVED_TERMS;
        if rng.uniform() < ELLIPSE_CHANCE {
            slice_on_ellipse(field, values, work, &mut height, rng);
        }
        let (copula, dynamics) = match &mut tuning.copula {
            Some((copula, dynamics)) if rng.below(PLAIN_ODDS) > 0 => (Some(&*copula), dynamics),
            _ => (None, &mut tuning.dynamics),
        };
        let terrain = Terrain {
            field,
            curved,
            values,
            copula,
        };
        let outcome = dynamics.travel(terrain, work, &mut height, update, rng);
        if let Some(update) = update {
            // Other steps may be what slows a coordinate, and then no length would help.
            dynamics.learn(&outcome, work, if self.is_whole { 25.0 } else { 4.0 });
            if (Learner {
                field,
                curved,
                values,
                work,
            })
            .observe(&mut tuning.window, &mut tuning.curvature, update + 1)
            {
                tuning.dynamics.restart();
                if update + 1 >= FIRST_COPULA && self.suits_copula() {
                    tuning.copula = self.fit_copula(curved, values, tuning, work, rng);
                }
            }
        } else {
            turn.own.divergent += u64::from(outcome.is_divergent);
            turn.own.invalid += u64::from(outcome.is_invalid);
        }
        Some(height - self.write_field(values, work)?)
    }
}

/// The block's log density as a function of the scales, with the whitened field held still.
struct Whitened<'a> {
    block: &'a Block,
    /// Visits overwrite the scales here.
    values: &'a mut [f64],
    curvature: &'a Curvature,
    work: &'a mut Workspace,
    /// The scales' values at the present point.
    kept: Point,
    height: f64,
    tried_height: f64,
}

impl Surface for Whitened<'_> {
    fn visit(&mut self, point: &[f64]) -> f64 {
        let (Block { field, scales, .. }, work) = (self.block, &mut *self.work);
        let Some(ln_jacobian) = scales.visit(point, self.values, &mut work.memory) else {
            return f64::NEG_INFINITY;
        };
        scales.write(point, &work.memory, self.values);
        if !field.frame(
            self.values,
            self.curvature,
            &mut work.memory,
            &mut work.numbers,
            &mut work.spare_frame,
        ) {
            work.was_singular |= work.numbers[0].is_finite();
            return f64::NEG_INFINITY;
        }
        self.tried_height = if field.curved.is_none() {
            self.block.peak(self.values, work, true)
        } else {
            field.colour(
                &mut work.spare_frame,
                &work.z,
                &mut work.scratch,
                &mut work.tried_u,
            );
            work.evaluator.reset();
            work.evaluator.ln_density(field, self.values, &work.tried_u)
        };
        self.tried_height + ln_jacobian - work.spare_frame.ln_det
    }

    fn accept(&mut self) {
        self.work.take_spare_frame(&self.block.field, self.values);
        if self.block.field.curved.is_some() {
            std::mem::swap(&mut self.work.u, &mut self.work.tried_u);
        }
        self.kept
            .iter_mut()
            .zip(&self.block.scales.slots)
            .for_each(|(kept, &slot)| *kept = self.values[slot as usize]);
        self.height = self.tried_height;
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

impl ExactKernel for Block {
    fn draw(&self, values: &mut [f64], _: &mut Scratch, rng: &mut Stream) {
        let work = &mut Workspace::new(&self.field);
        if work.ensure_frame(&self.field, values, &Curvature::default()) {
            self.draw_field(values, work, rng);
        }
    }

    fn ln_density(&self, values: &[f64], _: &mut Scratch) -> f64 {
        let (field, work) = (&self.field, &mut Workspace::new(&self.field));
        field.chart.read(values, &mut work.memory, &mut work.u);
        let Some(ln_jacobian) = field.chart.visit(&work.u, values, &mut work.memory) else {
            return f64::NEG_INFINITY;
        };
        if !work.ensure_frame(field, values, &Curvature::default()) {
            return f64::NAN;
        }
        field.whiten(&mut work.frame, &work.u, &mut work.z);
        work.frame.ln_det
            - 0.5 * dot(&work.z, &work.z)
            - field.dimension() as f64 * LN_SQRT_2PI
            - ln_jacobian
    }
}
