//! Bounds on the distance from a start of a Gaussian target.
//!
//! In white coordinates, given the steps taken, a chain from `z` has law `N(Az, I - AA')`, where
//! `A` is the product of their projections. Upper bounds are Pinsker's, from the divergence of that
//! law. Lower bounds come from how far its mean is from 0.

use gibbous_math::linalg::{multiply_into, symmetric_eigen};
use gibbous_math::special::phi;

use super::Decay;
use super::powers::{Powers, product};
use crate::analysis::Analysis;
use crate::error::Result;
use crate::plan::Node;
use crate::solve::Operator;
use crate::solve::vector::{dot, transpose};
use crate::{Gaussian, Mixing, Point};

/// The most coordinates for which a cycle's divergence is computed rather than bounded.
const DENSE: usize = 200;

fn is_fixed(analysis: &Analysis) -> bool {
    matches!(analysis.plan.root, Node::Run(_))
}

fn is_dense(analysis: &Analysis) -> bool {
    is_fixed(analysis) && analysis.space.len() <= DENSE
}

/// The least distance of a normal law with mean `shift` and at most unit variance.
fn separation(shift: f64) -> f64 {
    1.0 - 2.0 * phi(-0.5 * shift)
}

/// Twice the divergence that a variance of `1 - deficit` adds along one axis.
fn narrowness(deficit: f64) -> f64 {
    if deficit < 1.0 {
        (-deficit - (-deficit).ln_1p()).max(0.0)
    } else {
        f64::INFINITY
    }
}

/// The largest singular value of `a`, and twice the divergence that `I - aa'` adds.
fn spread(a: &[f64], n: usize) -> (f64, f64) {
    let mut transposed = a.to_vec();
    transpose(&mut transposed, n);
    match symmetric_eigen(&product(a, &transposed, n), n) {
        Some((deficits, _)) => (
            deficits[n - 1].max(0.0).sqrt(),
            deficits.into_iter().map(narrowness).sum(),
        ),
        None => (0.0, f64::INFINITY),
    }
}

/// The bounds for a cycle whose mean is `shift` from the target's.
fn normal_bounds(shift: f64, narrowness: f64) -> (f64, f64) {
    (separation(shift), 0.5 * (shift * shift + narrowness).sqrt())
}

/// The bounds from a start at `radius`, where the mean is `shift` away and the norm's power is `s`.
fn bounds(analysis: &Analysis, radius: f64, shift: f64, s: f64) -> (f64, f64) {
    let n = analysis.target.names().len() as f64;
    if is_fixed(analysis) {
        return (
            separation(shift),
            normal_bounds(radius * s, n * narrowness(s * s)).1,
        );
    }
    // With `F = tr AA'`, the distance given the steps is at most `|Az|/2 + 2F`. The mean of `F` is
    // at most `ns`, and that of `|Az|^2` at most this.
    let square = radius
        * radius
        * if analysis.squared.is_some() {
            (n.sqrt() * s).min(1.0)
        } else {
            s
        };
    // Laws with means `m` apart and deviations `a` and `b` are `m^2 / (m^2 + (a + b)^2)` apart or more.
    let deviations = 1.0 + (1.0 + (square - shift * shift).max(0.0)).sqrt();
    (
        shift * shift / (shift * shift + deviations * deviations),
        0.5 * square.sqrt() + 2.0 * n * s,
    )
}

pub(super) fn mixing(target: &Gaussian, analysis: &Analysis, epsilon: f64) -> Result<Mixing> {
    let radius = (target.names.len() as f64).sqrt();
    let starts = format!(
        "every point within a Mahalanobis distance of {radius:.3} from the mean, that of a typical draw"
    );
    if is_dense(analysis) {
        let (n, (_, map)) = (
            analysis.space.len(),
            target.whitened(analysis.space, analysis.plan)?,
        );
        let worst = |power: &[f64]| {
            let (largest, narrowness) = spread(power, n);
            normal_bounds(radius * largest, narrowness)
        };
        let notes = vec![
            "The upper bound is Pinsker's, from the exact Kullback-Leibler divergence.".into(),
        ];
        return Ok(
            Powers::new(map, n, (1.0, 1.0), &worst).mixing(epsilon, false, false, starts, notes)
        );
    }
    let decay = Decay::new(analysis);
    let mut notes = vec!["The distance is bounded through the rate and the norm.".to_owned()];
    notes.extend(decay.doubts.iter().cloned());
    Ok(Mixing::from_bounds(epsilon, starts, notes, |t| {
        let (ln_rate, ln_norm) = decay.ln_powers(t);
        if t == 0 {
            (1.0, 1.0)
        } else {
            bounds(analysis, radius, radius * ln_rate.exp(), ln_norm.exp())
        }
    }))
}

pub(super) fn curve_from(
    target: &Gaussian,
    analysis: &Analysis,
    start: &[f64],
    iterations: usize,
) -> Result<Vec<Point>> {
    let (space, n) = (analysis.space, analysis.space.len());
    let mut mean = target.displacement(space, start);
    let mut curve = vec![Point::new(0, (1.0, 1.0))];
    // Each iteration of the dense method costs an eigendecomposition.
    if is_dense(analysis) && n.pow(3) * iterations <= 1 << 32 {
        let (root, map) = target.whitened(space, analysis.plan)?;
        let (mut white, mut power) = (vec![0.0; n], map.clone());
        multiply_into(&root, &mean, n, n, 1, &mut white);
        for t in 1..=iterations as u64 {
            multiply_into(&power, &white, n, n, 1, &mut mean);
            curve.push(Point::new(
                t,
                normal_bounds(dot(&mean, &mean).sqrt(), spread(&power, n).1),
            ));
            power = product(&power, &map, n);
        }
        return Ok(curve);
    }
    let (decay, operator, adjoint) = (
        Decay::new(analysis),
        analysis.defect(),
        analysis.plan.root.reversed(),
    );
    let radius = operator.norm(&mean);
    for t in 1..=iterations as u64 {
        adjoint.apply(space, &mut mean);
        curve.push(Point::new(
            t,
            bounds(
                analysis,
                radius,
                operator.norm(&mean),
                decay.ln_powers(t).1.exp(),
            ),
        ));
    }
    Ok(curve)
}
