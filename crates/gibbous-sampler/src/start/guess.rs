//! A first value for one node, given its parents.

use gibbous_graph::{Law, Model};
use gibbous_math::{Multivariate, Space, Stream, Univariate};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Style {
    /// Within about this spread of 0, or of 1 on a log scale, wherever the prior allows it.
    Moderate(f64),
    /// Near the prior's median.
    Central,
    Prior,
}

/// Sets the unknowns of a factor in `values`, keeping those that are `given`.
pub(super) fn guess(
    model: &Model,
    index: u32,
    given: &[f64],
    style: Style,
    values: &mut [f64],
    rng: &mut Stream,
) {
    let (graph, at) = (model.graph(), model.factor_at(index, values));
    let nodes = model.value_nodes(index);
    let fixed = |&node| {
        model
            .slot(node)
            .map_or_else(|| graph.value(node).offset, |slot| given[slot as usize])
    };
    let mut x: SmallVec<[f64; 4]> = nodes.iter().map(fixed).collect();
    match model.factor(index).law {
        Law::Scalar(law) if x[0].is_nan() => {
            x[0] = scalar(law, &at.scalars(), at.bounds(), style, rng)
        }
        Law::Array(law) if x.iter().any(|x| x.is_nan()) => {
            at.with_arrays(|p| array(law, model.space(index), p, style, &mut x, rng))
        }
        Law::Scalar(law) if !law.is_discrete() => {
            x[0] = off_the_bounds(x[0], range(law, &at.scalars(), at.bounds()))
        }
        _ => {}
    }
    for (&node, x) in nodes
        .iter()
        .zip(x)
        .filter(|&(&node, _)| model.slot(node).is_some())
    {
        // Invalid parents give no guess; any value in range will do until they are repaired.
        let facts = graph.facts(node);
        let x = if x.is_nan() {
            1f64.max(facts.low()).min(facts.high())
        } else {
            x
        };
        values[node.index()] = if facts.integer {
            x
        } else {
            off_the_bounds(x, [facts.low(), facts.high()])
        };
    }
}

/// Raises a count to `level`, that of the last count of its relation, if that is possible. Under
/// moderate rates most populations die out, and no gradient leads back from zero.
pub(super) fn keep_level(model: &Model, index: u32, level: &mut f64, values: &mut [f64]) {
    let node = model.factor(index).value.index();
    let drawn = values[node];
    values[node] = drawn.max(*level);
    if !model.factor_at(index, values).ln_density().is_finite() {
        values[node] = drawn;
    }
    *level = values[node];
}

/// A value on a bound, such as a probability of 1, moved just inside it: a log or logit needs that.
fn off_the_bounds(x: f64, [low, high]: [f64; 2]) -> f64 {
    let margin = 1e-9 * (high - low).min(1.0 + x.abs());
    if x == low {
        x + margin
    } else if x == high {
        x - margin
    } else {
        x
    }
}

/// The support, within the bounds of a truncation.
fn range(law: Univariate, parameters: &[f64], [low, high]: [f64; 2]) -> [f64; 2] {
    let (least, most) = law.support(parameters);
    [
        least.map_or(low, |end| end.max(low)),
        most.map_or(high, |end| end.min(high)),
    ]
}

fn scalar(
    law: Univariate,
    parameters: &[f64],
    bounds: [f64; 2],
    style: Style,
    rng: &mut Stream,
) -> f64 {
    if law.check(parameters).is_err() {
        return f64::NAN;
    }
    let [low, high] = range(law, parameters, bounds);
    let spread = if let Style::Moderate(spread) = style {
        spread
    } else {
        1.0
    };
    let jitter = spread * (2.0 * rng.uniform() - 1.0);
    // The mean of a vague prior is often chosen to point at the mode that is meant.
    let has_location = matches!(
        law,
        Univariate::Normal | Univariate::StudentT | Univariate::Logistic | Univariate::Laplace
    );
    let location = Some(parameters.first().copied().unwrap_or(0.0))
        .filter(|&at| has_location && low < at && at < high)
        .unwrap_or(0.0);
    let moderate = location + near_unity(low - location, high - location, jitter);
    if !law.is_proper() {
        return moderate;
    }
    let draw = law.draw_between(low, high, parameters, rng);
    if law.is_discrete() || style == Style::Prior {
        return draw;
    }
    // A vague prior is one that finds the moderate value about as likely as its own draw, on the
    // plain scale or on the log scale.
    let ratio = law.ln_density(moderate, parameters) - law.ln_density(draw, parameters);
    let stretch = if low.is_finite() {
        ((moderate - low) / (draw - low)).ln()
    } else {
        0.0
    };
    if style != Style::Central && (ratio.max(ratio + stretch) > -3.0 || !draw.is_finite()) {
        return moderate;
    }
    let (below, above) = (law.cdf(low, parameters), law.cdf(high, parameters));
    let central = law.quantile(below + (above - below) * (0.5 + 0.3 * jitter), parameters);
    if low < central && central < high {
        central
    } else {
        draw
    }
}

/// A point that is neither large nor close to a bound. `jitter` is from -1 to 1.
fn near_unity(low: f64, high: f64, jitter: f64) -> f64 {
    let middle = low + (high - low) * (0.5 + 0.25 * jitter);
    match (low, high) {
        _ if high - low <= 4.0 => middle,
        (..-1.0, 1.0..) => jitter,
        // Both ends of a range such as (100, 15000) were chosen, and say where the value lies.
        (1.0.., _) | (_, ..=-1.0) if middle.is_finite() => middle,
        (-1.0.., _) => low + jitter.exp(),
        _ => high - jitter.exp(),
    }
}

/// Fills the elements of `x` that are NaN.
fn array(
    law: Multivariate,
    space: Space,
    parameters: &[&[f64]],
    style: Style,
    x: &mut [f64],
    rng: &mut Stream,
) {
    let mut draw = vec![f64::NAN; x.len()];
    let is_valid = parameters
        .iter()
        .all(|array| array.iter().all(|p| !p.is_nan()))
        && law.check(parameters).is_ok();
    if is_valid && space != Space::SumZero {
        law.draw(parameters, rng, &mut draw);
    }
    let spread = match style {
        Style::Moderate(spread) => spread,
        Style::Central => 0.5,
        Style::Prior => f64::INFINITY,
    };
    let n = x.len().isqrt();
    match space {
        Space::Real
            if is_valid && x.len() == parameters[0].len() && law != Multivariate::NormalMixture =>
        {
            let farthest = draw
                .iter()
                .zip(parameters[0])
                .map(|(x, mean)| (x - mean).abs())
                .fold(0.0, f64::max);
            let shrink = (spread / farthest).min(1.0);
            draw.iter_mut()
                .zip(parameters[0])
                .for_each(|(x, mean)| *x = mean + shrink * (*x - mean));
        }
        Space::SumZero => draw.fill_with(|| spread.min(1.0) * (rng.uniform() - 0.5)),
        // `max` also replaces the NaN of an invalid draw.
        Space::Simplex => draw
            .iter_mut()
            .for_each(|x_k| *x_k = x_k.max(0.0) + 1.0 / (spread.min(1e3) * x.len() as f64)),
        Space::PositiveDefinite if !is_valid || style != Style::Prior => {
            // Vague Wishart draws are often nearly singular, so only their diagonal is kept.
            let diagonal = |entry: f64| {
                if entry.is_nan() {
                    1.0
                } else {
                    entry.clamp(1e-3, 1e3)
                }
            };
            draw.iter_mut()
                .enumerate()
                .for_each(|(k, x)| *x = if k % (n + 1) == 0 { diagonal(*x) } else { 0.0 });
        }
        _ => {}
    }
    let total = |missing: bool, of: &[f64]| {
        of.iter()
            .zip(&*x)
            .filter(|(_, x)| x.is_nan() == missing)
            .map(|(value, _)| value)
            .sum::<f64>()
    };
    let (fixed, free, count) = (
        total(false, x),
        total(true, &draw),
        x.iter().filter(|x| x.is_nan()).count(),
    );
    for (x, draw) in x.iter_mut().zip(draw).filter(|(x, _)| x.is_nan()) {
        *x = match space {
            Space::Simplex => draw * (1.0 - fixed) / free,
            Space::SumZero => draw - (fixed + free) / count as f64,
            _ => draw,
        };
    }
}
