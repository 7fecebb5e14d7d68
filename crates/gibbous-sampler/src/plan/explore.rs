//! Starting a chain on a posterior that may have minor modes, as those of mixtures do.
//!
//! Each chain runs a few starts of its own briefly and keeps the best. No chain sees another's, so
//! R-hat still shows modes of like height.

use gibbous_graph::Model;
use gibbous_math::Key;
use gibbous_scan::{Chain, Scan};
use gibbous_syntax::Error;

use super::PlannedStep;
use super::step::{fresh_state, settle};

const ITERATIONS: u64 = 16;
const FEWEST_STARTS: usize = 3;
const MOST_STARTS: u64 = 10;

/// The log posterior on the log scale of positive unknowns, where no spike at zero can win.
fn height(model: &Model, values: &[f64]) -> f64 {
    let nodes = model.graph().evaluate_all(values);
    let density: f64 = model
        .informative_factors()
        .map(|index| model.factor_at(index, &nodes).ln_density())
        .sum();
    let is_positive = |&slot: &u32| {
        let facts = model.graph().facts(model.unknowns()[slot as usize].node);
        model.prior(slot).is_informative && facts.low() == 0.0 && !facts.integer
    };
    let height = density
        + (0..values.len() as u32)
            .filter(is_positive)
            .map(|slot| values[slot as usize].ln())
            .sum::<f64>();
    if height.is_nan() {
        f64::NEG_INFINITY
    } else {
        height
    }
}

/// `model` is the one that `scan` samples.
pub(super) fn best_start(
    model: &Model,
    scan: &Scan<PlannedStep>,
    key: Key,
    start: impl Fn(Key) -> Result<Vec<f64>, Error>,
) -> Result<Vec<f64>, Error> {
    let dimension = (0..model.unknowns().len() as u32)
        .filter(|&slot| model.prior(slot).is_informative)
        .count();
    let noise = 3.0 + 2.0 * (dimension as f64).sqrt();
    let mut ends: Vec<(f64, Vec<f64>)> = Vec::new();
    for key in (0..MOST_STARTS).map(|attempt| key.with(attempt)) {
        let mut chain = Chain::new(
            fresh_state(scan, start(key)?),
            key.as_number().to_bits(),
            0,
            ITERATIONS,
        );
        settle(scan, &mut chain);
        chain
            .advance(scan, ITERATIONS, &mut ())
            .map_err(|why| Error::new(why.to_string()))?;
        settle(scan, &mut chain);
        ends.push((height(model, &chain.state.values), chain.state.values));
        ends.sort_by(|a, b| b.0.total_cmp(&a.0));
        if ends
            .get(FEWEST_STARTS - 1)
            .is_some_and(|(third, _)| ends[0].0 - third < noise)
        {
            break;
        }
    }
    Ok(ends.swap_remove(0).1)
}
