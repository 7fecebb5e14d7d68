//! Starting a chain on a posterior that may have minor modes, as those of mixtures do.
//!
//! Each chain runs a few starts of its own briefly and keeps the best. No chain sees another's, so
//! R-hat still shows modes of like height.

use gibbous_graph::Model;
use gibbous_math::Key;
use gibbous_scan::{Chain, Scan};
use gibbous_syntax::Error;

use super::PlannedStep;
use super::step::{cost_of, fresh_state, settle};
use crate::block::is_count;

const ITERATIONS: u64 = 16;
/// Exploring stops once this many starts end about as high as the best.
const AGREEING: usize = 3;
/// Chains of counts that die out all agree.
const FEWEST_WITH_COUNTS: u64 = 8;
const MOST_STARTS: u64 = 24;
/// A start whose tuning has made iterations this much dearer is likely wedged against a wall or a
/// kink, however many others end beside it.
const WEDGED: f64 = 2.5;

/// Where one start led.
struct End {
    height: f64,
    is_wedged: bool,
    values: Vec<f64>,
}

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
    let mut ends: Vec<End> = Vec::new();
    let has_counts = (0..model.unknowns().len() as u32)
        .map(|slot| model.prior(slot))
        .any(|prior| prior.is_informative && is_count(&prior));
    let fewest = if has_counts { FEWEST_WITH_COUNTS } else { 0 };
    for attempt in 0..MOST_STARTS {
        let key = key.with(attempt);
        let mut chain = Chain::new(
            fresh_state(scan, start(key)?),
            key.as_number().to_bits(),
            0,
            ITERATIONS,
        );
        let untuned_cost = cost_of(scan, &chain.state);
        settle(scan, &mut chain);
        chain
            .advance(scan, ITERATIONS, &mut ())
            .map_err(|why| Error::new(why.to_string()))?;
        settle(scan, &mut chain);
        ends.push(End {
            height: height(model, &chain.state.values),
            is_wedged: cost_of(scan, &chain.state) > WEDGED * untuned_cost,
            values: chain.state.values,
        });
        ends.sort_by(|a, b| b.height.total_cmp(&a.height));
        ends.truncate(AGREEING);
        if attempt + 1 >= fewest
            && ends
                .get(AGREEING - 1)
                .is_some_and(|third| ends[0].height - third.height < noise && !ends[0].is_wedged)
        {
            break;
        }
    }
    Ok(ends.swap_remove(0).values)
}
