//! Functions of a target as vectors, on which steps act as orthogonal projections.

use crate::plan::Node;
use crate::solve::vector::{add_multiple, merge, noise};
use crate::solve::{Goal, Modes, Operator};

/// The steps of a plan, ready to apply.
pub(crate) trait Space: Sync {
    fn len(&self) -> usize;

    /// Applies the projection of each of `steps`, the last first.
    fn project(&self, steps: &[usize], x: &mut [f64]);

    /// Adds the sum of `weight * (x - Px)` over `steps` to `out`.
    fn add_changes(&self, steps: &[(usize, f64)], x: &[f64], out: &mut [f64]);

    /// Removes the part of `x` that is no function of interest, such as its mean.
    fn centre(&self, x: &mut [f64]);

    /// As [`Operator::lower`]. It leaves `room` alone if it returns `x`.
    fn lower<'a>(&self, x: &'a [f64], _room: &'a mut Vec<f64>) -> &'a [f64] {
        x
    }

    /// The work of one projection, in about nanoseconds.
    fn work(&self, step: usize) -> f64;

    /// What the step costs a sampler, in single-site sweeps.
    fn cost(&self, step: usize) -> f64;

    /// A smooth function, likely to have much of the slowest one in it.
    fn guess(&self) -> Option<Vec<f64>> {
        None
    }

    /// The least eigenvalue of what [`add_changes`](Self::add_changes) adds, where there is a
    /// faster way to it than by that.
    fn least_changed(&self, _steps: &[(usize, f64)], _start: &[f64], _goal: Goal) -> Option<Modes> {
        None
    }
}

impl Node {
    /// Replaces the function `x` by its mean after one iteration.
    pub(crate) fn apply(&self, space: &dyn Space, x: &mut [f64]) {
        match self {
            Self::Run(run) => space.project(run, x),
            Self::Cycle(parts) => parts.iter().rev().for_each(|part| part.apply(space, x)),
            Self::Mix(steps, others) => {
                let mut change = vec![0.0; x.len()];
                space.add_changes(steps, x, &mut change);
                for (weight, node) in others {
                    let mut moved = x.to_vec();
                    node.apply(space, &mut moved);
                    add_multiple(&mut moved, -1.0, x);
                    add_multiple(&mut change, -weight, &moved);
                }
                add_multiple(x, -1.0, &change);
            }
        }
    }
}

/// The operator `I - Q + Π` of a scan.
pub(crate) struct Defect<'a> {
    pub(crate) space: &'a dyn Space,
    pub(crate) node: &'a Node,
    work: f64,
    centred: Vec<f64>,
}

impl<'a> Defect<'a> {
    pub(crate) fn new(space: &'a dyn Space, node: &'a Node) -> Self {
        let pass = space.len() as f64;
        let work = 100.0 + 4.0 * pass + node.total_work(&|step| space.work(step), pass);
        Self {
            space,
            node,
            work,
            centred: Vec::new(),
        }
    }

    /// The space's guess, with as much noise, so that no eigenvector is missing from it.
    pub(crate) fn start(&self) -> Vec<f64> {
        let mut start = noise(self.len(), 0);
        if let Some(guess) = self.space.guess() {
            let factor = self.norm(&start) / self.norm(&guess);
            if factor.is_finite() {
                add_multiple(&mut start, factor, &guess);
            }
        }
        start
    }

    /// `(Q - Π) x`.
    pub(crate) fn advance(&self, x: &mut [f64]) {
        self.space.centre(x);
        self.node.apply(self.space, x);
    }
}

impl Operator for Defect<'_> {
    fn len(&self) -> usize {
        self.space.len()
    }

    fn apply(&mut self, x: &[f64], out: &mut [f64]) {
        merge(out, x, |_, x| x);
        if let Some(steps) = self.node.weights() {
            self.space.centre(out);
            self.centred.resize(x.len(), 0.0);
            merge(&mut self.centred, out, |_, centred| centred);
            merge(out, x, |centred, x| x - centred);
            self.space.add_changes(steps, &self.centred, out);
        } else {
            self.advance(out);
            merge(out, x, |moved, x| x - moved);
        }
    }

    fn lower<'a>(&self, x: &'a [f64], room: &'a mut Vec<f64>) -> &'a [f64] {
        self.space.lower(x, room)
    }

    fn work(&self) -> f64 {
        self.work
    }
}
