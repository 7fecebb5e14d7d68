//! Covariances, and the matrices that move the mean.

use gibbous_math::linalg::{cholesky, multiply_into, solve_lower_transposed};

use super::{Failure, Gaussian};
use crate::MarginalKernel;
use crate::error::Result;
use crate::plan::Plan;
use crate::solve::vector::{dot, scale, unit};
use crate::space::Space;

impl Gaussian {
    /// The reciprocal of each coordinate's unit.
    pub(super) fn scales(&self) -> Vec<f64> {
        self.loadings(&self.joint.scales)
    }

    fn covariance_column(&self, i: usize) -> Result<Vec<f64>> {
        let mut column = unit(self.matrix().order(), self.rows[i]);
        self.factor()?.solve(&mut column);
        Ok(column)
    }

    pub(super) fn scaled_covariance(&self) -> Result<Vec<f64>> {
        let columns = (0..self.rows.len()).map(|i| Ok(self.loadings(&self.covariance_column(i)?)));
        Ok(columns.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Coordinate `i`, less its mean, and the work of finding it.
    pub(crate) fn coordinate(&self, i: usize) -> Result<(Vec<f64>, f64)> {
        let mut u = self.covariance_column(i)?;
        scale(&mut u, self.joint.scales[self.rows[i]].recip());
        Ok((u, self.factor()?.solve_work()))
    }

    /// The asymptotic variance of `u`, where the blocks are disjoint and there is a formula for it.
    pub(crate) fn direct_variance(&self, plan: &Plan, u: &[f64], stationary: f64) -> Option<f64> {
        if self.is_collapsed() || !plan.is_partition(self.rows.len()) {
            return None;
        }
        let within = |step: usize| {
            let block = &plan.blocks[step];
            let row = |&i: &usize| {
                let inside = self.matrix().row(i).filter(|&(j, _)| block.contains(j));
                u[i] * (u[i] + inside.map(|(j, value)| value * u[j]).sum::<f64>())
            };
            block.coordinates().iter().map(row).sum::<f64>()
        };
        // `(I - Q)^-1 = H^-1 K`, with `K` the weighted diagonal blocks or the block triangle.
        match plan.root.weights() {
            Some(steps) => Some(
                steps
                    .iter()
                    .map(|&(step, w)| 2.0 * within(step) / w)
                    .sum::<f64>()
                    - stationary,
            ),
            None => plan
                .is_sweep()
                .then(|| (0..plan.blocks.len()).map(within).sum()),
        }
    }

    /// The displacement of `start` from the mean, as a vector of the space.
    pub(crate) fn displacement(&self, space: &dyn Space, start: &[f64]) -> Vec<f64> {
        let mut x = vec![0.0; space.len()];
        for ((&row, value), mean) in self.rows.iter().zip(start).zip(&self.mean) {
            x[row] = (value - mean) * self.joint.scales[row];
        }
        space.centre(&mut x);
        x
    }

    /// `L'`, where `H = L L'`, and the map of the mean in the coordinates `L'x`, which are white.
    pub(crate) fn whitened(&self, space: &dyn Space, plan: &Plan) -> Result<(Vec<f64>, Vec<f64>)> {
        let n = space.len();
        let mut root = vec![0.0; n * n];
        self.triangle()
            .into_iter()
            .for_each(|(i, j, value)| root[i + j * n] = value);
        if !cholesky(&mut root, n) {
            return Err(Failure::Indefinite.into());
        }
        let adjoint = plan.root.reversed();
        let image = |j: usize| {
            let mut x = unit(n, j);
            solve_lower_transposed(&root, n, &mut x);
            space.centre(&mut x);
            adjoint.apply(space, &mut x);
            x
        };
        let images: Vec<f64> = (0..n).flat_map(image).collect();
        crate::solve::vector::transpose(&mut root, n);
        let mut map = vec![0.0; n * n];
        multiply_into(&root, &images, n, n, n, &mut map);
        Ok((root, map))
    }

    /// The autoregression of the second block of a two-block cycle, if it is small.
    pub(crate) fn marginal_kernel(&self, space: &dyn Space, plan: &Plan) -> Option<MarginalKernel> {
        let second = &plan.blocks[1];
        if second.len() > 16 {
            return None;
        }
        let (rows, scales) = (second.pick(&self.rows), second.pick(&self.scales()));
        let adjoint = plan.root.reversed();
        let mut columns = Vec::new();
        for &row in &rows {
            let mut x = unit(space.len(), row);
            space.centre(&mut x);
            adjoint.apply(space, &mut x);
            columns.push(x);
        }
        let map: Vec<Vec<f64>> = rows
            .iter()
            .map(|&row| columns.iter().map(|x| x[row]).collect())
            .collect();
        let stationary = second.coordinates().iter().map(|&i| {
            let column = self.covariance_column(i).ok()?;
            Some(rows.iter().map(|&row| column[row]).collect::<Vec<f64>>())
        });
        let stationary: Vec<_> = stationary.collect::<Option<_>>()?;
        let square = |entry: &dyn Fn(usize, usize) -> f64| -> Vec<Vec<f64>> {
            (0..rows.len())
                .map(|i| (0..rows.len()).map(|j| entry(i, j)).collect())
                .collect()
        };
        let carried = square(&|i, j| dot(&map[i], &stationary[j]));
        Some(MarginalKernel::Gaussian {
            coefficients: square(&|i, j| map[i][j] * scales[j] / scales[i]),
            covariance: square(&|i, j| {
                (stationary[i][j] - dot(&carried[i], &map[j])) / (scales[i] * scales[j])
            }),
        })
    }
}
