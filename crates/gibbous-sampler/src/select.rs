//! Finding what a name such as `beta[1:3]` stands for.

use gibbous_expr::Node;
use gibbous_graph::{Element, Model, elements_of, suggestion};
use gibbous_scan::{Range, Selector};
use gibbous_syntax::Error;

/// A selector's variable, and its elements in storage order.
pub(crate) fn select(model: &Model, selector: &Selector) -> Result<(usize, Vec<usize>), Error> {
    let name = &selector.name;
    let Some(index) = model
        .find_variable(name)
        .filter(|&index| !model.variables()[index].dims().is_empty())
    else {
        let help = suggestion(
            name,
            model.variables().iter().map(|variable| variable.name()),
        );
        return Err(help.into_iter().fold(
            Error::new(format!("the model has no variable `{name}`")),
            Error::help,
        ));
    };
    let dims = model.variables()[index].dims();
    let all = vec![Range::All; dims.len()];
    let ranges = selector.indices.as_ref().unwrap_or(&all);
    let within = |(range, &extent): (&Range, &usize)| match *range {
        Range::All => Some(0..extent),
        Range::Span(first, last) => {
            (1 <= first && first <= last && last <= extent).then(|| first - 1..last)
        }
    };
    match ranges
        .iter()
        .zip(dims)
        .map(within)
        .collect::<Option<Vec<_>>>()
    {
        Some(spans) if ranges.len() == dims.len() => {
            Ok((index, elements_of(dims, spans.into_iter())))
        }
        _ => Err(Error::new(format!(
            "`{selector}` is not within `{}`",
            whole(model, index)
        ))),
    }
}

fn whole(model: &Model, variable: usize) -> String {
    let variable = &model.variables()[variable];
    variable.box_name(0, variable.size() - 1)
}

/// The nodes of the scan, by their prior factors, for each variable.
pub(crate) fn sampled_nodes(model: &Model) -> Vec<Vec<u32>> {
    let mut nodes = vec![Vec::new(); model.variables().len()];
    for alike in model.unknowns().chunk_by(|a, b| a.factor == b.factor) {
        let factor = model.factor(alike[0].factor);
        if factor.is_informative {
            nodes[factor.variable].push((alike[0].element, alike[0].factor));
        }
    }
    let in_storage_order = |mut nodes: Vec<(u32, u32)>| {
        nodes.sort_unstable();
        nodes.into_iter().map(|(_, factor)| factor).collect()
    };
    nodes.into_iter().map(in_storage_order).collect()
}

/// Whether a node's prior is fixed by the data alone.
pub(crate) fn is_top_level(model: &Model, factor: u32) -> bool {
    let graph = model.graph();
    let is_fixed = |node| match graph.node(node) {
        Node::List(items) => items
            .iter()
            .all(|&item| graph.value(item).known().is_some()),
        _ => graph.value(node).known().is_some(),
    };
    model
        .factor(factor)
        .parameters
        .iter()
        .copied()
        .all(is_fixed)
}

/// The sampled nodes that have an element among those selected.
pub(crate) fn nodes_of(model: &Model, selector: &Selector) -> Result<Vec<u32>, Error> {
    let (variable, elements) = select(model, selector)?;
    let own_factor = |element| match model.variables()[variable].element(element) {
        Element::Node(node) => model
            .slot(node)
            .map(|slot| model.unknowns()[slot as usize].factor),
        _ => None,
    };
    let mut seen = foldhash::HashSet::default();
    let is_own = |&factor: &u32| model.factor(factor).variable == variable && seen.insert(factor);
    let nodes: Vec<_> = elements
        .into_iter()
        .filter_map(own_factor)
        .filter(is_own)
        .collect();
    if nodes.is_empty() {
        return Err(
            Error::new(format!("`{selector}` is data or is computed with `<-`"))
                .help("only unknowns that stand left of `~` can be updated or collapsed"),
        );
    }
    Ok(nodes
        .into_iter()
        .filter(|&node| model.factor(node).is_informative)
        .collect())
}

/// Names sets of nodes as a user would.
pub(crate) struct Names<'a> {
    pub(crate) model: &'a Model,
    /// The nodes of the scan, for each variable.
    pub(crate) sampled: Vec<Vec<u32>>,
}

impl Names<'_> {
    /// The fewest selectors that it is easy to find for these nodes: whole variables, or runs.
    pub(crate) fn selectors(&self, nodes: &[u32]) -> Vec<Selector> {
        let Names { model, sampled } = self;
        let mut nodes = nodes.to_vec();
        nodes.sort_by_key(|&node| (model.factor(node).variable, node));
        nodes.dedup();
        let mut selectors = Vec::new();
        for alike in nodes.chunk_by(|&a, &b| model.factor(a).variable == model.factor(b).variable) {
            let index = model.factor(alike[0]).variable;
            let variable = &model.variables()[index];
            if alike.len() == sampled[index].len() {
                selectors.push(Selector {
                    name: variable.name().to_owned(),
                    indices: None,
                });
                continue;
            }
            let mut boxes: Vec<Vec<(usize, usize)>> = Vec::new();
            for &node in alike {
                let [first, last] = model
                    .factor_corners(node)
                    .map(|corner| variable.position(corner));
                let next: Vec<_> = first.into_iter().zip(last).collect();
                let joined = boxes.last_mut().is_some_and(|last| join(last, &next));
                boxes.extend((!joined).then_some(next));
            }
            let ranges = |spans: Vec<(usize, usize)>| {
                spans
                    .into_iter()
                    .map(|(first, last)| Range::Span(first + 1, last + 1))
                    .collect()
            };
            selectors.extend(boxes.into_iter().map(|spans| Selector {
                name: variable.name().to_owned(),
                indices: Some(ranges(spans)),
            }));
        }
        selectors
    }
}

/// Extends a box by the next one if together they make a box.
fn join(last: &mut [(usize, usize)], next: &[(usize, usize)]) -> bool {
    let differing: Vec<_> = (0..next.len())
        .filter(|&axis| last[axis] != next[axis])
        .collect();
    let [axis] = differing[..] else { return false };
    let touches = last[axis].1 + 1 == next[axis].0;
    if touches {
        last[axis].1 = next[axis].1;
    }
    touches
}
