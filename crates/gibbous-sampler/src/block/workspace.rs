//! The buffers of a block's update, and its density and gradient in them.

use gibbous_expr::Memory;

use super::field::{Curvature, Curved, Field, Frame};
use super::scattered::Scattered;

/// One chain's working memory for one block.
#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    pub(super) frame: Frame,
    pub(super) spare_frame: Frame,
    /// The values that `frame` was made for.
    frame_key: Vec<f64>,
    has_frame: bool,
    /// Rounding left some value of the scales, in this update, without a frame.
    pub(super) was_singular: bool,
    pub(super) numbers: Vec<f64>,
    /// Shared by programs that are prepared afresh for each use.
    pub(super) memory: Memory,
    pub(super) evaluator: Evaluator,
    /// The present point, plain and whitened.
    pub(super) u: Vec<f64>,
    pub(super) z: Vec<f64>,
    /// A point that is being tried.
    pub(super) tried_u: Vec<f64>,
    pub(super) tried_z: Vec<f64>,
    pub(super) first_momentum: Vec<f64>,
    pub(super) momentum: Vec<f64>,
    pub(super) gradient: Vec<f64>,
    pub(super) scratch: Vec<f64>,
}

/// Prepared memory for the density and for the two parts of its gradient.
#[derive(Clone, Debug, Default)]
pub(super) struct Evaluator {
    memories: [Memory; 3],
    is_ready: [bool; 3],
    rounded: Vec<f64>,
}

impl Workspace {
    pub(super) fn new(field: &Field) -> Self {
        let vector = || vec![0.0; field.dimension()];
        Workspace {
            frame: field.new_frame(),
            spare_frame: field.new_frame(),
            frame_key: Vec::new(),
            has_frame: false,
            was_singular: false,
            numbers: Vec::new(),
            memory: Memory::default(),
            evaluator: Evaluator::default(),
            u: vector(),
            z: vector(),
            tried_u: vector(),
            tried_z: vector(),
            first_momentum: vector(),
            momentum: vector(),
            gradient: vector(),
            scratch: vector(),
        }
    }

    /// Makes `frame` the one for these values, unless it is already. False if there is none.
    pub(super) fn ensure_frame(
        &mut self,
        field: &Field,
        values: &[f64],
        curvature: &Curvature,
    ) -> bool {
        let is_current = self.has_frame
            && field
                .reads
                .iter()
                .zip(&self.frame_key)
                .all(|(&slot, &old)| values[slot as usize] == old);
        if !is_current {
            self.has_frame = field.frame(
                values,
                curvature,
                &mut self.memory,
                &mut self.numbers,
                &mut self.frame,
            );
            self.remember_key(field, values);
        }
        self.has_frame
    }

    /// Takes the spare frame, which was made for these values.
    pub(super) fn take_spare_frame(&mut self, field: &Field, values: &[f64]) {
        std::mem::swap(&mut self.frame, &mut self.spare_frame);
        self.has_frame = true;
        self.remember_key(field, values);
    }

    pub(super) fn forget_frame(&mut self) {
        self.has_frame = false;
    }

    fn remember_key(&mut self, field: &Field, values: &[f64]) {
        self.frame_key.clear();
        self.frame_key
            .extend(field.reads.iter().map(|&slot| values[slot as usize]));
    }

    pub(super) fn take_tried(&mut self) {
        std::mem::swap(&mut self.u, &mut self.tried_u);
        std::mem::swap(&mut self.z, &mut self.tried_z);
    }
}

impl Evaluator {
    /// Has to be called whenever values outside the field may have changed.
    pub(super) fn reset(&mut self) {
        self.is_ready = [false; 3];
    }

    #[inline]
    fn add(
        &mut self,
        which: usize,
        programs: &Scattered,
        values: &[f64],
        u: &[f64],
        totals: &mut [f64],
    ) {
        if !std::mem::replace(&mut self.is_ready[which], true) {
            programs.prepare(values, &mut self.memories[which]);
        }
        programs.add(values, u, &mut self.memories[which], totals);
    }

    pub(super) fn ln_density(&mut self, field: &Field, values: &[f64], u: &[f64]) -> f64 {
        if field.chart.counts.is_empty() {
            return self.smooth_ln_density(field, values, u);
        }
        let mut rounded = std::mem::take(&mut self.rounded);
        u.clone_into(&mut rounded);
        field.chart.round_counts(&mut rounded);
        let ln_density = self.smooth_ln_density(field, values, &rounded);
        self.rounded = rounded;
        ln_density
    }

    /// With counts left unrounded: the density that the gradient belongs to.
    pub(super) fn smooth_ln_density(&mut self, field: &Field, values: &[f64], u: &[f64]) -> f64 {
        let mut total = [0.0];
        self.add(0, field.density(), values, u, &mut total);
        total[0]
    }

    /// Of the factors that the stand-in has no formula for.
    pub(super) fn other_gradient(
        &mut self,
        curved: &Curved,
        values: &[f64],
        u: &[f64],
        gradient: &mut [f64],
    ) {
        gradient.fill(0.0);
        self.add(1, &curved.others, values, u, gradient);
    }

    pub(super) fn gradient(
        &mut self,
        curved: &Curved,
        values: &[f64],
        u: &[f64],
        gradient: &mut [f64],
    ) {
        self.other_gradient(curved, values, u, gradient);
        self.add(2, &curved.modelled, values, u, gradient);
    }
}

/// In four sums, so that the compiler may vectorise it.
#[inline]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        (0..4).for_each(|k| sums[k] += a[k] * b[k]);
    }
    a_rest
        .iter()
        .zip(b_rest)
        .fold((sums[0] + sums[1]) + (sums[2] + sums[3]), |sum, (a, b)| {
            sum + a * b
        })
}
