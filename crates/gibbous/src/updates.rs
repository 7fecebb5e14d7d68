//! What a run records of its plan, so that its draws can be analysed without the model.

use gibbous_draws::Updates;
use gibbous_graph::{Element, elements_of};
use gibbous_sampler::{Column, Plan};
use gibbous_scan::{Range, parse_selectors};

pub(crate) fn updates(plan: &Plan, columns: &[Column]) -> Updates {
    let report = plan.report();
    let mut updates = Updates {
        exact: report.steps.iter().all(|step| step.exact),
        collapsed: report
            .collapsed
            .iter()
            .map(|report| report.collapses.clone())
            .collect(),
        sampled: Vec::new(),
    };
    for (index, column) in columns.iter().enumerate() {
        if slot_of(plan, &column.name)
            .is_some_and(|slot| plan.sampled_model().prior(slot).is_informative)
        {
            match updates.sampled.last_mut() {
                Some([_, end]) if *end == index => *end += 1,
                _ => updates.sampled.push([index, index + 1]),
            }
        }
    }
    updates
}

/// The unknown of this name, and not one that is merely copied to it with `<-`.
fn slot_of(plan: &Plan, name: &str) -> Option<u32> {
    let model = plan.model();
    let selector = parse_selectors(name).ok()?.pop()?;
    let variable = &model.variables()[model.find_variable(&selector.name)?];
    let positions = selector.indices.iter().flatten().map(|range| match *range {
        Range::Span(first, last) => first - 1..last,
        Range::All => 0..0,
    });
    let Element::Node(node) = variable.element(*elements_of(variable.dims(), positions).first()?)
    else {
        return None;
    };
    model
        .slot(node)
        .filter(|&slot| model.unknown_name(slot) == name)
}
