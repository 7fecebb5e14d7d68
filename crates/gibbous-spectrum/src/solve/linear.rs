//! Solves `G h = f`, by conjugate gradients or by restarted GMRES.

use super::Operator;
use super::basis::Basis;
use super::vector::{add_multiple, merge};

const TOLERANCE: f64 = 1e-11;
/// Up to this length GMRES never restarts, so it cannot stall.
const SHORT: usize = 300;

/// The solution, unless `budget` runs out first. The work done is taken from `budget`.
pub(crate) fn solve(
    operator: &mut dyn Operator,
    f: &[f64],
    symmetric: bool,
    budget: &mut f64,
) -> Option<Vec<f64>> {
    if symmetric && f.len() > SHORT {
        conjugate_gradients(operator, f, budget)
    } else {
        gmres(operator, f, budget)
    }
}

fn conjugate_gradients(
    operator: &mut dyn Operator,
    f: &[f64],
    budget: &mut f64,
) -> Option<Vec<f64>> {
    let (mut h, mut image) = (vec![0.0; f.len()], vec![0.0; f.len()]);
    let (mut residual, mut direction) = (f.to_vec(), f.to_vec());
    let mut squared = operator.inner(f, f);
    let enough = TOLERANCE * TOLERANCE * squared;
    while squared > enough && *budget > 0.0 {
        *budget -= operator.work();
        operator.apply(&direction, &mut image);
        let step = squared / operator.inner(&direction, &image);
        add_multiple(&mut h, step, &direction);
        add_multiple(&mut residual, -step, &image);
        let before = std::mem::replace(&mut squared, operator.inner(&residual, &residual));
        merge(&mut direction, &residual, |d, r| r + squared / before * d);
    }
    (squared <= enough).then_some(h)
}

fn gmres(operator: &mut dyn Operator, f: &[f64], budget: &mut f64) -> Option<Vec<f64>> {
    let len = f.len();
    let capacity = if len <= SHORT {
        len
    } else {
        Basis::capacity(len)
    };
    let enough = TOLERANCE * operator.norm(f);
    let (mut h, mut residual) = (vec![0.0; len], f.to_vec());
    loop {
        let mut target = vec![operator.norm(&residual)];
        let mut basis = Basis::new(operator, residual);
        let (mut rotations, mut triangle) = (Vec::<(f64, f64)>::new(), Vec::new());
        let mut k = 0;
        while k < capacity && target[k].abs() > enough {
            *budget -= operator.work() + (len * k) as f64;
            if *budget < 0.0 {
                return None;
            }
            basis.extend(operator);
            let mut column = basis.columns[k].clone();
            for (i, &(c, s)) in rotations.iter().enumerate() {
                (column[i], column[i + 1]) = (
                    c * column[i] + s * column[i + 1],
                    c * column[i + 1] - s * column[i],
                );
            }
            let length = column[k].hypot(column[k + 1]);
            let (c, s) = (column[k] / length, column[k + 1] / length);
            column[k] = length;
            target.push(-s * target[k]);
            target[k] *= c;
            rotations.push((c, s));
            triangle.push(column);
            k += 1;
        }
        let left = target.pop()?.abs();
        for (j, column) in triangle.iter().enumerate().rev() {
            target[j] /= column[j];
            let factor = -target[j];
            add_multiple(&mut target[..j], factor, column);
        }
        add_multiple(&mut h, 1.0, &basis.combine(&target));
        if !(left > enough) {
            return (left <= enough).then_some(h);
        }
        residual = vec![0.0; len];
        operator.apply(&h, &mut residual);
        merge(&mut residual, f, |image, f| f - image);
    }
}
