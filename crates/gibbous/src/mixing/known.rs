//! Mixing times of chains whose structure is known: finite, Gaussian and pair-update ones.

use gibbous_simplex::{MixingOptions, PairChain};

use super::Settings;
use super::report::{Method, Mixing, Point};
use crate::spectrum::Exact;
use crate::{Result, simplex};

/// The distances at which a pair chain's proven bounds are drawn.
const LEVELS: u32 = 50;

pub(super) fn of_exact(
    exact: &Exact,
    epsilon: f64,
) -> std::result::Result<Mixing, gibbous_spectrum::Error> {
    let found = exact.law().mixing(&exact.scan, epsilon)?;
    let method = if found.exact {
        Method::Exact
    } else {
        Method::Proof
    };
    let curve = found.curve.iter();
    let curve = curve.map(|at| Point::between(at.iteration, Some(at.lower), Some(at.upper)));
    Ok(Mixing {
        lower: found.lower,
        upper: found.upper,
        curve: curve.collect(),
        notes: [&exact.notes[..], &found.notes].concat(),
        ..Mixing::new(epsilon, method, found.starts)
    })
}

/// The answer for a scan that is reducible, which coupled runs from one class cannot show.
pub(super) fn of_reducible(exact: &Exact, epsilon: f64) -> Option<Mixing> {
    let split = exact.law().reducibility(&exact.scan).ok()??;
    Some(Mixing {
        notes: vec![split.to_string()],
        ..Mixing::new(epsilon, Method::Proof, "any start".to_owned())
    })
}

pub(super) fn of_independent_draws(epsilon: f64) -> Mixing {
    Mixing {
        upper: Some(1),
        notes: vec!["Nothing is left for a scan to update, so every draw is exact.".to_owned()],
        ..Mixing::new(epsilon, Method::Proof, "every start".to_owned())
    }
}

pub(super) fn of_pair_chain(chain: &PairChain, settings: &Settings, seed: u64) -> Result<Mixing> {
    let report = chain.mixing(&MixingOptions {
        epsilon: settings.epsilon,
        confidence: settings.confidence,
        seed,
        ..MixingOptions::default()
    })?;
    let mut curve = Vec::new();
    for level in (1..LEVELS).rev().map(|k| f64::from(k) / f64::from(LEVELS)) {
        let proven = chain.proven_bounds(level)?;
        let too_few = proven.lower.checked_sub(1);
        curve.extend(too_few.map(|steps| Point::between(steps, Some(level), None)));
        curve.extend(
            proven
                .upper
                .map(|steps| Point::between(steps, None, Some(level))),
        );
    }
    curve.sort_by_key(|point| point.iteration);
    let method = match report.upper == report.proven.upper {
        true => Method::Proof,
        false => Method::TwoPhaseCoupling,
    };
    let answer = Mixing::new(settings.epsilon, method, report.starts.clone());
    Ok(Mixing {
        lower: Some(report.lower),
        upper: report.upper,
        confidence: report.confidence,
        seed: Some(seed),
        curve,
        notes: Vec::from_iter(simplex::size_of_file(chain).map(|size| format!("Note: {size}."))),
        pair_chain: Some(report),
        ..answer
    })
}
