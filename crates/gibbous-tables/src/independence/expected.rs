//! Expected counts under independence or, with structural zeros, quasi-independence.

use crate::Error;
use crate::fibre::{Fibre, Line};

const TOLERANCE: f64 = 1e-13;
const ROUNDS: usize = 500;

/// The table with the fibre's margins whose live cells are a row's factor times a column's.
pub(super) fn expected_counts(fibre: &Fibre) -> Result<Vec<f64>, Error> {
    if fibre.freedom == 0 {
        return Ok(fibre.observed.clone());
    }
    let (lines, crossing) = fibre.oriented(fibre.long_side());
    let mut fit = vec![0.0; fibre.size()];
    for line in lines {
        for at in &line.cells {
            fit[at.cell] = line.total * crossing[at.line].total / fibre.total;
        }
    }
    if fibre.is_complete() {
        return Ok(fit);
    }
    let mut error = f64::INFINITY;
    for _ in 0..ROUNDS {
        rescale(&mut fit, crossing);
        rescale(&mut fit, lines);
        let errors = crossing
            .iter()
            .map(|line| (sum(&fit, line) / line.total - 1.0).abs());
        let before = std::mem::replace(&mut error, errors.fold(0.0, f64::max));
        if error < TOLERANCE {
            return Ok(fit);
        }
        // Proportional fitting alone crawls when some cells must become tiny.
        if error > 0.5 * before {
            newton_step(&mut fit, lines, crossing);
            rescale(&mut fit, lines);
        }
    }
    // Rounding in long sums can keep the error above the tolerance.
    if error < 1e-10 {
        Ok(fit)
    } else {
        Err(Error::NoFit)
    }
}

fn sum(fit: &[f64], line: &Line) -> f64 {
    line.cells.iter().map(|at| fit[at.cell]).sum()
}

fn rescale(fit: &mut [f64], lines: &[Line]) {
    for line in lines {
        let factor = line.total / sum(fit, line);
        line.cells.iter().for_each(|at| fit[at.cell] *= factor);
    }
}

/// Moves the log factors of the crossing lines, given that `lines` fit and will be refitted.
/// Conjugate gradients find the direction, and damping keeps the likelihood rising.
fn newton_step(fit: &mut [f64], lines: &[Line], crossing: &[Line]) {
    // The ridge fixes the common factor, which the margins leave open.
    const RIDGE: f64 = 1e-14;
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let scaled = |v: &[f64]| -> Vec<f64> {
        v.iter()
            .zip(crossing)
            .map(|(v, line)| v / line.total)
            .collect()
    };
    let curvature = |v: &[f64]| {
        let mut product: Vec<f64> = v
            .iter()
            .zip(crossing)
            .map(|(v, line)| RIDGE * line.total * v)
            .collect();
        for line in lines {
            let mean = line
                .cells
                .iter()
                .map(|at| fit[at.cell] * v[at.line])
                .sum::<f64>()
                / line.total;
            for at in &line.cells {
                product[at.line] += fit[at.cell] * (v[at.line] - mean);
            }
        }
        product
    };
    let mut residual: Vec<f64> = crossing
        .iter()
        .map(|line| line.total - sum(fit, line))
        .collect();
    let (mut step, mut direction) = (vec![0.0; crossing.len()], scaled(&residual));
    let mut size = dot(&residual, &direction);
    let enough = (1e-6 * size).max(1e-31 * crossing.iter().map(|line| line.total).sum::<f64>());
    for _ in 0..2 * crossing.len() {
        let bent = curvature(&direction);
        let length = size / dot(&direction, &bent);
        if size <= enough || !(length > 0.0 && length.is_finite()) {
            break;
        }
        for k in 0..step.len() {
            step[k] += length * direction[k];
            residual[k] -= length * bent[k];
        }
        let next = scaled(&residual);
        let before = std::mem::replace(&mut size, dot(&residual, &next));
        for (direction, next) in direction.iter_mut().zip(next) {
            *direction = next + size / before * *direction;
        }
    }
    let spread = 2.0
        * step
            .iter()
            .fold(f64::MIN_POSITIVE, |most, x| x.abs().max(most));
    for (line, step) in crossing.iter().zip(step) {
        let factor = (step * (spread.ln_1p() / spread)).exp();
        line.cells.iter().for_each(|at| fit[at.cell] *= factor);
    }
}
