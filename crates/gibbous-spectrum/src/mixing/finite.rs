//! The distance from the worst start of a finite target.

use super::Decay;
use super::powers::Powers;
use crate::analysis::Analysis;
use crate::error::Result;
use crate::{Finite, Mixing};

/// The most possible states for which every start is followed.
const EXACT_STATES: usize = 2048;

pub(super) fn mixing(target: &Finite, analysis: &Analysis, epsilon: f64) -> Result<Mixing> {
    let (n, ln_least) = (target.support(), target.least_ln_probability());
    let (starts, initial) = ("every possible state".into(), -ln_least.exp_m1());
    let mut notes = Vec::from_iter(analysis.split.iter().map(|split| split.0.to_string()));
    // One of the classes has at most half of the probability.
    let is_hopeless = analysis.split.is_some() && epsilon < 0.5;
    if n <= EXACT_STATES {
        let worst = |deviations: &[f64]| {
            let distances = deviations
                .chunks(n)
                .map(|law| 0.5 * law.iter().map(|x| x.abs()).sum::<f64>());
            let worst = distances.fold(0.0, f64::max);
            (worst, worst)
        };
        let powers = Powers::new(
            target.deviations(analysis.plan)?,
            n,
            (initial, initial),
            &worst,
        );
        return Ok(powers.mixing(epsilon, true, is_hopeless, starts, notes));
    }
    let decay = Decay::new(analysis);
    notes.push(format!("Beyond {EXACT_STATES} possible states, the distance is bounded through the rate and the norm."));
    notes.extend(decay.doubts.iter().cloned());
    let mixing = Mixing::from_bounds(epsilon, starts, notes, |t| {
        let (ln_rate, ln_norm) = decay.ln_powers(t);
        let upper = 0.5 * (0.5 * (initial.ln() - ln_least) + ln_norm).exp();
        (
            if t == 0 { initial } else { 0.5 * ln_rate.exp() },
            upper.min(initial),
        )
    });
    Ok(Mixing {
        lower: mixing.lower.filter(|_| !is_hopeless),
        ..mixing
    })
}
