//! Steps as they act on quadratic functions, which can be the slowest under a nested scan.

use crate::error::{Error, Result};
use crate::solve::vector::{add_multiple, transpose};
use crate::space::Space;

const MAX_COORDINATES: usize = 400;

/// Square matrices `S`, which a step with projection `p` on linear functions sends to `p S p'`.
pub(crate) struct Squared<'a>(&'a dyn Space);

impl<'a> Squared<'a> {
    pub(crate) fn new(linear: &'a dyn Space) -> Result<Self> {
        if linear.len() > MAX_COORDINATES {
            return Err(Error::TooLarge(format!(
                "a scan that nests cycles and mixtures is limited to {MAX_COORDINATES} normal coordinates, \
                 and the target has {}; a plain cycle or mixture of steps has no such limit",
                linear.len()
            )));
        }
        Ok(Self(linear))
    }

    fn on_both_sides(&self, matrix: &mut [f64], mut map: impl FnMut(&mut [f64])) {
        let n = self.0.len();
        for _ in 0..2 {
            matrix.chunks_mut(n).for_each(&mut map);
            transpose(matrix, n);
        }
    }
}

impl Space for Squared<'_> {
    fn len(&self) -> usize {
        self.0.len().pow(2)
    }

    fn project(&self, steps: &[usize], x: &mut [f64]) {
        self.on_both_sides(x, |column| self.0.project(steps, column));
    }

    fn add_changes(&self, steps: &[(usize, f64)], x: &[f64], out: &mut [f64]) {
        let mut moved = vec![0.0; x.len()];
        for &(step, weight) in steps {
            moved.copy_from_slice(x);
            self.project(&[step], &mut moved);
            add_multiple(&mut moved, -1.0, x);
            add_multiple(out, -weight, &moved);
        }
    }

    fn centre(&self, x: &mut [f64]) {
        self.on_both_sides(x, |column| self.0.centre(column));
    }

    fn lower<'b>(&self, x: &'b [f64], room: &'b mut Vec<f64>) -> &'b [f64] {
        x.clone_into(room);
        let mut lowered = Vec::new();
        self.on_both_sides(room, |column| {
            let copy = column.to_vec();
            column.copy_from_slice(self.0.lower(&copy, &mut lowered));
        });
        room
    }

    fn work(&self, step: usize) -> f64 {
        2.0 * (self.0.len() as f64 * self.0.work(step) + self.len() as f64)
    }

    fn cost(&self, step: usize) -> f64 {
        self.0.cost(step)
    }
}
