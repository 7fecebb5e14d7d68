//! Steps as they act on linear functions: block Gauss-Seidel updates.

use super::bands::Bands;
use super::{Cholesky, Gaussian, pencil};
use crate::Block;
use crate::error::{Error, Result};
use crate::solve::vector::merge;
use crate::solve::{Goal, Modes, lanczos};
use crate::space::Space;

/// The most rows over all the steps, once collapsed ones have joined them.
const MAX_ROWS: usize = 1 << 24;
/// A gap that needs more plain products than this is left to shift and invert.
const PLAIN_PRODUCTS: usize = 2000;

pub(super) enum Step {
    Site(usize),
    Joint(Box<Joint>),
}

pub(super) struct Joint {
    /// Ascending rows of the matrix, and whether each one's gradient is read. That of a collapsed
    /// row is 0 once the vector is centred.
    pub(super) rows: Vec<(usize, bool)>,
    factor: Cholesky,
}

pub(super) struct Steps<'a> {
    target: &'a Gaussian,
    steps: Vec<Step>,
    /// The step on all the collapsed rows.
    hidden: Option<Step>,
    /// The entries that a single-site sweep reads.
    sweep: f64,
}

impl Step {
    fn new(target: &Gaussian, read: &[usize], unread: Vec<usize>) -> Result<Self> {
        if let ([row], []) = (read, &unread[..]) {
            return Ok(Self::Site(*row));
        }
        let all = Block::new(unread.into_iter().chain(read.iter().copied()));
        let factor = Cholesky::new(all.len(), &target.matrix().triangle(all.coordinates()))?;
        let rows = all
            .coordinates()
            .iter()
            .map(|row| (*row, read.binary_search(row).is_ok()));
        Ok(Self::Joint(Box::new(Joint {
            rows: rows.collect(),
            factor,
        })))
    }
}

impl<'a> Steps<'a> {
    pub(super) fn new(target: &'a Gaussian, blocks: &[Block]) -> Result<Self> {
        let hidden = target.hidden();
        let joining = |rows: &[usize]| -> Vec<&Vec<usize>> {
            let touched = target.touched(&hidden, rows);
            touched
                .coordinates()
                .iter()
                .map(|&at| &hidden.components[at])
                .collect()
        };
        if target.is_collapsed() {
            let joined = blocks
                .iter()
                .flat_map(|block| joining(&block.pick(&target.rows)));
            let total: usize = joined.map(Vec::len).sum();
            if total > MAX_ROWS {
                return Err(Error::TooLarge(format!(
                    "the steps redraw {total} collapsed coordinates between them, and the limit is {MAX_ROWS}"
                )));
            }
        }
        let step = |block: &Block| match block.coordinates() {
            [i] if !target.is_collapsed() => Ok(Step::Site(*i)),
            _ => {
                let rows = block.pick(&target.rows);
                Step::new(
                    target,
                    &rows,
                    joining(&rows).into_iter().flatten().copied().collect(),
                )
            }
        };
        let all_hidden = Block::new(hidden.components.concat());
        Ok(Self {
            target,
            steps: blocks.iter().map(step).collect::<Result<_>>()?,
            hidden: target
                .is_collapsed()
                .then(|| Step::new(target, all_hidden.coordinates(), Vec::new()))
                .transpose()?,
            sweep: target.rows.iter().map(|&row| entries(target, row)).sum(),
        })
    }

    /// What `joint` takes from each of its rows of `x`.
    fn change(&self, joint: &Joint, x: &[f64]) -> Vec<f64> {
        let matrix = self.target.matrix();
        let gradient = |&(row, is_read)| {
            if is_read {
                x[row] + matrix.pull(row, x)
            } else {
                0.0
            }
        };
        let mut change: Vec<f64> = joint.rows.iter().map(gradient).collect();
        joint.factor.solve(&mut change);
        change
    }

    #[inline(always)]
    fn apply(&self, step: &Step, x: &mut [f64]) {
        match step {
            Step::Site(row) => x[*row] = -self.target.matrix().pull(*row, x),
            Step::Joint(joint) => {
                for (&(row, _), change) in joint.rows.iter().zip(self.change(joint, x)) {
                    x[row] -= change;
                }
            }
        }
    }

    /// The entries of the precision that a step reads, and those of its two triangular solves.
    fn operations(&self, step: usize) -> f64 {
        match &self.steps[step] {
            Step::Site(row) => entries(self.target, *row),
            Step::Joint(joint) => {
                let read = joint.rows.iter().filter(|(_, is_read)| *is_read);
                let size = joint.rows.len() as f64;
                let solves =
                    (size * (size - 1.0)).min(2.0 * joint.factor.solve_work().max(size * 16.0));
                solves + read.map(|&(row, _)| entries(self.target, row)).sum::<f64>()
            }
        }
    }
}

fn entries(target: &Gaussian, row: usize) -> f64 {
    (1 + target.matrix().row(row).len()) as f64
}

impl Space for Steps<'_> {
    fn len(&self) -> usize {
        self.target.matrix().order()
    }

    fn project(&self, steps: &[usize], x: &mut [f64]) {
        for &step in steps.iter().rev() {
            self.apply(&self.steps[step], x);
        }
    }

    fn add_changes(&self, steps: &[(usize, f64)], x: &[f64], out: &mut [f64]) {
        for &(step, weight) in steps {
            match &self.steps[step] {
                &Step::Site(row) => {
                    out[row] += weight * (x[row] + self.target.matrix().pull(row, x))
                }
                Step::Joint(joint) => {
                    for (&(row, _), change) in joint.rows.iter().zip(self.change(joint, x)) {
                        out[row] += weight * change;
                    }
                }
            }
        }
    }

    fn centre(&self, x: &mut [f64]) {
        if let Some(step) = &self.hidden {
            self.apply(step, x);
        }
    }

    fn lower<'b>(&self, x: &'b [f64], room: &'b mut Vec<f64>) -> &'b [f64] {
        self.target.matrix().multiply(x, room);
        room
    }

    fn work(&self, step: usize) -> f64 {
        let overhead = if matches!(self.steps[step], Step::Site(_)) {
            0.0
        } else {
            100.0
        };
        overhead + self.operations(step)
    }

    fn cost(&self, step: usize) -> f64 {
        self.operations(step) / self.sweep
    }

    fn guess(&self) -> Option<Vec<f64>> {
        Some(self.target.joint.scales.clone())
    }

    fn least_changed(&self, steps: &[(usize, f64)], start: &[f64], goal: Goal) -> Option<Modes> {
        // Each row's step and its weight, which needs the blocks to be disjoint.
        let mut owners = vec![None; self.len()];
        for &(step, weight) in steps {
            let mut claim =
                |row: usize| owners[row].replace((step, weight)).is_none().then_some(());
            match &self.steps[step] {
                Step::Site(row) => claim(*row)?,
                Step::Joint(joint) => joint
                    .rows
                    .iter()
                    .try_for_each(|&(row, is_read)| claim(row).filter(|()| is_read))?,
            }
        }
        let owners: Vec<_> = owners.into_iter().collect::<Option<_>>()?;
        if steps.len() == self.len() {
            let roots: Vec<f64> = owners.iter().map(|owner| owner.1.sqrt()).collect();
            let mut bands = Bands::new(self.target.matrix(), &roots);
            let start: Vec<f64> = start.iter().zip(&roots).map(|(x, root)| x / root).collect();
            let goal = Goal {
                max_products: PLAIN_PRODUCTS,
                ..goal
            };
            let mut modes = lanczos::extreme(&mut bands, &start, goal, true);
            if modes.converged {
                merge(&mut modes.vector, &roots, |x, root| x * root);
                return Some(modes);
            }
        }
        pencil::least(self.target, &owners, start.to_vec())
    }
}
