//! Arnoldi's method with Krylov-Schur restarts (Stewart, 2001). On a self-adjoint operator it is
//! Lanczos's, reorthogonalised.

use super::basis::Basis;
use super::schur::Schur;
use super::vector::add_multiple;
use super::{Complex, Goal, Modes, Operator};

/// Whether the basis may grow to the whole space, which finds repeated eigenvalues too.
fn is_exhaustive(len: usize, symmetric: bool, wanted: usize) -> bool {
    let limit = match (wanted, symmetric) {
        (1, _) => 24,
        (_, true) => 300,
        (_, false) => 100,
    };
    len <= limit.max(2 * wanted + 8)
}

/// The eigenvalues farthest from 1. Those after the first are listed only as far as they converged.
pub(crate) fn leading(
    operator: &mut dyn Operator,
    start: Vec<f64>,
    symmetric: bool,
    goal: Goal,
) -> Modes {
    let len = operator.len();
    let exhaustive = is_exhaustive(len, symmetric, goal.wanted);
    let capacity = if exhaustive {
        len
    } else {
        Basis::capacity(len).max(2 * goal.wanted + 8)
    };
    let kept = (capacity * 2 / 5).max(goal.wanted);
    // A check costs about `capacity^3`, which matters only beside short vectors.
    let check_every = if exhaustive {
        len
    } else if len > 1 << 15 {
        2
    } else {
        10
    };
    let mut basis = Basis::new(operator, start);
    let (mut products, mut work) = (0_usize, 0.0);
    loop {
        basis.extend(operator);
        products += 1;
        let k = basis.columns.len();
        work += operator.work() + (len * k) as f64;
        let is_last = k == len || (!exhaustive && products >= goal.max_products);
        if !(is_last || k == capacity || (products.is_multiple_of(check_every) && k > goal.wanted))
        {
            continue;
        }
        let schur = Schur::new(&basis.square(), k, symmetric, kept + 2);
        work += if symmetric { 3.0 } else { 40.0 } * (k as f64).powi(3);
        let has_converged = |place: &usize| {
            let residual = basis.leak() * schur.vector(*place)[k - 1].norm();
            goal.is_met(residual, schur.value(*place).norm(), schur.scale)
        };
        // One more than is wanted, in case it completes a conjugate pair.
        let count = (0..k.min(goal.wanted + 1))
            .take_while(has_converged)
            .count();
        if count
            < if products < goal.patience {
                goal.wanted
            } else {
                1
            }
            && !is_last
        {
            if k < capacity {
                continue;
            }
            if let Some(span) = schur.real_span(kept) {
                basis.restart(&span);
                continue;
            }
        }
        let factors = schur.vector(0);
        let part =
            |of: fn(&Complex) -> f64| basis.combine(&factors.iter().map(of).collect::<Vec<_>>());
        let mut modes = Modes {
            defects: (0..count.max(1)).map(|place| schur.value(place)).collect(),
            vector: part(|y| y.re),
            imaginary: if schur.value(0).im == 0.0 {
                Vec::new()
            } else {
                part(|y| y.im)
            },
            residual: 0.0,
            converged: count > 0,
            work,
        };
        drop(basis);
        modes.residual = residual(operator, &modes);
        return modes;
    }
}

/// Measured afresh, since restarts can erode the relation that the estimates rest on.
fn residual(operator: &mut dyn Operator, modes: &Modes) -> f64 {
    let (re, im, g) = (&modes.vector, &modes.imaginary, modes.defects[0]);
    let mut image = vec![0.0; re.len()];
    let (mut error, mut length) = (0.0, 0.0);
    for (own, other, cross) in [(re, im, g.im), (im, re, -g.im)] {
        if !own.is_empty() {
            operator.apply(own, &mut image);
            add_multiple(&mut image, -g.re, own);
            if !other.is_empty() {
                add_multiple(&mut image, cross, other);
            }
            error += operator.inner(&image, &image);
            length += operator.inner(own, own);
        }
    }
    (error / length).max(0.0).sqrt()
}

/// The cosine between the first eigenvectors of an operator and of its adjoint. An error in the
/// operator moves the eigenvalue by that error over this.
pub(crate) fn alignment(operator: &dyn Operator, right: &Modes, left: &Modes) -> f64 {
    let inner = |x: &[f64], y: &[f64]| {
        if x.is_empty() || y.is_empty() {
            0.0
        } else {
            operator.inner(x, y)
        }
    };
    let (rr, ii) = (
        inner(&right.vector, &left.vector),
        inner(&right.imaginary, &left.imaginary),
    );
    let (ri, ir) = (
        inner(&right.vector, &left.imaginary),
        inner(&right.imaginary, &left.vector),
    );
    // Either of a conjugate pair may have been found.
    (rr + ii).hypot(ri - ir).max((rr - ii).hypot(ri + ir))
}
