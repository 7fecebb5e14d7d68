//! Naming the slowest direction, and the block that would remove it.

use gibbous_scan::{Range, Request, Scan, Selector, parse_selectors};

use crate::features::Features;
use crate::mode::Mode;
use crate::{Direction, Loading, Series, variable_of};

/// A column takes part if it follows the direction this closely, relative to the closest.
const INVOLVED: f64 = 0.4;
/// So many elements of an array stand for all of it, which may not all have been looked at.
const WHOLE_ARRAY: usize = 4;
/// Names in one phrase.
const MOST_NAMED: usize = 4;

/// `columns` are those of `features`, and `scan` is the one that ran.
pub(crate) fn describe(
    columns: &[&Series],
    features: &Features,
    mode: &Mode,
    scan: &Scan<Request>,
) -> Option<Direction> {
    let mut involved: Vec<_> = loadings(columns, features, mode)
        .into_iter()
        .zip(columns)
        .collect();
    involved.sort_by(|a, b| b.0.correlation.abs().total_cmp(&a.0.correlation.abs()));
    let closest = involved.first()?.0.correlation.abs();
    // A scale that stands alone is held back by many nodes, each of which follows it loosely.
    let is_partner = |(loading, column): &(Loading, &&Series)| {
        column.is_sampled && loading.correlation.abs() >= INVOLVED * closest
    };
    let share = if involved.iter().filter(|pair| is_partner(pair)).count() > 1 {
        INVOLVED
    } else {
        INVOLVED / 2.0
    };
    involved.retain(|(loading, _)| loading.correlation.abs() >= share * closest);
    let has_nodes = involved.iter().any(|(_, column)| column.is_sampled);
    involved.retain(|(_, column)| column.is_sampled || !has_nodes);
    let mut loadings: Vec<Loading> = involved.into_iter().map(|(loading, _)| loading).collect();
    let sign = loadings.first()?.correlation.signum();
    loadings
        .iter_mut()
        .for_each(|loading| loading.correlation *= sign);

    let side = |positive: bool| {
        let alike = loadings
            .iter()
            .filter(|loading| (loading.correlation > 0.0) == positive);
        phrase(&alike.collect::<Vec<_>>())
    };
    let description = match (side(true), side(false)) {
        (with, against) if against.is_empty() => with,
        (with, against) => format!("{with} against {against}"),
    };

    let selectors = |names: &[&str]| parse_selectors(&names.join(", ")).ok();
    let names: Vec<&str> = loadings
        .iter()
        .map(|loading| loading.name.as_str())
        .collect();
    let members = selectors(&block_of(&loadings)).filter(|_| has_nodes && names.len() > 1);
    let block = members.map(|members| Request::Block {
        method: None,
        members,
    });
    let is_new = !selectors(&names).is_some_and(|nodes| updates_together(scan, &nodes));
    Some(Direction {
        description,
        block: block.as_ref().map(Request::to_string),
        scan: block
            .filter(|_| is_new)
            .map(|block| with_block(scan, block).to_string()),
        collapse: Vec::new(),
        loadings,
    })
}

/// Each column's correlation with the mode. Of a complex pair, one function is enough.
fn loadings(columns: &[&Series], features: &Features, mode: &Mode) -> Vec<Loading> {
    let total = features.shape.total();
    let slow = features.combine(&mode.earlier[0], 0..total);
    let scale = (total as f64 * slow.iter().map(|x| x * x).sum::<f64>()).sqrt();
    let correlation = |feature: usize| {
        let products = features.values[feature].iter().zip(&slow);
        products.map(|(&a, b)| f64::from(a) * b).sum::<f64>() / scale
    };
    let loading = |(index, column): (usize, &&Series)| {
        let level = correlation(index);
        // In a skewed column the spread follows the value, which is the plainer thing to say.
        let spread = features.spreads[index]
            .map(correlation)
            .filter(|spread| spread.abs() > 1.5 * level.abs());
        Loading {
            name: column.name.clone(),
            correlation: spread.unwrap_or(level),
            is_spread: spread.is_some(),
        }
    };
    columns.iter().enumerate().map(loading).collect()
}

/// The names, with an array for its elements if there are many.
fn gathered<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let mut gathered = Vec::new();
    for &name in names {
        let variable = variable_of(name);
        let elements = names
            .iter()
            .filter(|other| variable_of(other) == variable)
            .count();
        let shown = if elements >= WHOLE_ARRAY {
            variable
        } else {
            name
        };
        if !gathered.contains(&shown) {
            gathered.push(shown);
        }
    }
    gathered
}

/// A scale is held back by all its effects, although the sizes of only a few may stand out.
fn block_of(loadings: &[Loading]) -> Vec<&str> {
    let is_effect = |name: &str| {
        let mut spreads = loadings.iter().filter(|loading| loading.is_spread);
        spreads.any(|loading| variable_of(&loading.name) == variable_of(name))
    };
    let names = loadings.iter().map(|loading| loading.name.as_str());
    let widened = names.map(|name| {
        if is_effect(name) {
            variable_of(name)
        } else {
            name
        }
    });
    gathered(&widened.collect::<Vec<_>>())
}

/// Such as `a with b and the size of c`.
fn phrase(loadings: &[&Loading]) -> String {
    let mut names = Vec::new();
    for (is_spread, prefix) in [(false, ""), (true, "the size of ")] {
        let alike = loadings
            .iter()
            .filter(|loading| loading.is_spread == is_spread);
        let alike: Vec<&str> = alike.map(|loading| loading.name.as_str()).collect();
        names.extend(
            gathered(&alike)
                .into_iter()
                .map(|name| format!("{prefix}{name}")),
        );
    }
    if names.len() > MOST_NAMED {
        let others = names.drain(MOST_NAMED - 1..).count();
        names.push(format!("{others} others"));
    }
    match &names[..] {
        [] => String::new(),
        [only] => only.clone(),
        [first, second] => format!("{first} with {second}"),
        [first, middle @ .., last] => format!("{first} with {} and {last}", middle.join(", ")),
    }
}

fn updates_together(scan: &Scan<Request>, nodes: &[Selector]) -> bool {
    scan.steps().any(|step| match step {
        Request::Block { members, .. } => {
            let is_member = |node| members.iter().any(|member| contains(member, node));
            nodes.iter().all(is_member)
        }
        _ => false,
    })
}

fn contains(outer: &Selector, element: &Selector) -> bool {
    let covers = |(outer, inner): (&Range, &Range)| match (*outer, *inner) {
        (Range::Span(first, last), Range::Span(index, _)) => (first..=last).contains(&index),
        _ => true,
    };
    let (outer_ranges, inner_ranges) = (outer.indices.iter(), element.indices.iter());
    outer.name == element.name
        && outer_ranges
            .flatten()
            .zip(inner_ranges.flatten())
            .all(covers)
}

/// The block is added rather than swapped in: extra exact steps never destroy a gap.
fn with_block(scan: &Scan<Request>, block: Request) -> Scan<Request> {
    let rest = match scan {
        Scan::Cycle(parts) => parts.clone(),
        Scan::Step(Request::Auto) => vec![Scan::Step(Request::SingleSite)],
        _ => vec![scan.clone()],
    };
    Scan::cycle([Scan::Step(block)].into_iter().chain(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_of_one_effect_puts_them_all_in_the_block() {
        let loadings = [
            ("sd", false),
            ("b[3]", true),
            ("b[5]", false),
            ("a[2]", false),
        ]
        .map(|(name, is_spread)| Loading {
            name: name.to_owned(),
            correlation: 0.5,
            is_spread,
        });
        assert_eq!(block_of(&loadings), ["sd", "b", "a[2]"]);
    }
}
