//! The update of a block whose field is normal, and so is drawn exactly.

use gibbous_math::Stream;
use gibbous_math::special::LN_SQRT_2PI;

use super::field::Curvature;
use super::workspace::dot;
use super::{Block, Tuning, Workspace};
use crate::kernel::ExactKernel;
use crate::state::Scratch;

/// A marginal density from sufficient statistics is a small difference of large terms. With terms
/// beyond this, too few digits are left.
const LARGEST_SAFE_TERMS: f64 = 1e11;

impl Block {
    /// The log density of a normal field at its mode, in the present frame or the spare one.
    pub(super) fn peak(&self, values: &[f64], work: &mut Workspace, is_spare: bool) -> f64 {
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

    pub(super) fn update_normal(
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
