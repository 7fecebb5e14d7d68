//! Moving a block's scales with its field's whitened coordinates held still.

use gibbous_math::Stream;

use super::field::Curvature;
use super::scales::{Point, Surface};
use super::{Block, Tuning, Workspace};

/// The operations of an iteration that no kernel sees: recording the draw, and its share of set-up.
const ITERATION_OVERHEAD: f64 = 600.0;

impl Block {
    /// Moves the scales from a point where the log density of the block, or of its marginal, is
    /// `height`. Returns the same at the new point.
    pub(super) fn move_scales(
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
