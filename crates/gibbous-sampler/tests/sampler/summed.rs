//! Judging a collapse of counts by brute force.

use gibbous_expr::{Copier, Graph, Value};
use gibbous_graph::{Densities, Model};
use gibbous_math::Key;
use gibbous_sampler::{Columns, Plan};
use gibbous_scan::parse_selectors;

use crate::setup::{SEED, data, try_plan};

pub(crate) fn collapsing(relations: &str, values: &str, names: &str) -> Result<Plan, String> {
    try_plan(relations, data(values), "single-site", names).map_err(|error| error.to_string())
}

pub(crate) fn slot(model: &Model, name: &str) -> usize {
    (0..model.unknowns().len())
        .find(|&slot| model.unknown_name(slot as u32) == name)
        .unwrap_or_else(|| panic!("no unknown `{name}`"))
}

/// The log density of what a plan samples, and its derivative by each slot.
pub(crate) fn marginal(plan: &Plan, state: &[f64]) -> (f64, Vec<f64>) {
    let model = plan.sampled_model();
    let (mut copier, mut terms) = (Copier::new(model.graph(), 0), Vec::new());
    for index in model.informative_factors() {
        let factor = model.factor(index);
        copier.copy(
            factor.arguments.iter().copied(),
            &mut |graph: &mut Graph, node, slot| {
                let facts = model.graph().facts(node);
                Value::of(graph.input(slot, facts.varying(!facts.integer)))
            },
        );
        Densities::default().factor(&mut copier, &factor, &mut terms);
    }
    let graph = &mut copier.target;
    let total = graph.sum(terms);
    let partials = graph.gradient(total);
    let (values, mut gradient) = (graph.evaluate_all(state), vec![0.0; state.len()]);
    let at = |value: Value| {
        value.offset + value.scale * value.node().map_or(0.0, |node| values[node.index()])
    };
    for (slot, partial) in partials {
        gradient[slot as usize] = at(partial);
    }
    (at(total), gradient)
}

pub(crate) fn ln_sum(logs: &[f64]) -> f64 {
    let largest = logs.iter().copied().fold(f64::MIN, f64::max);
    largest + logs.iter().map(|ln| (ln - largest).exp()).sum::<f64>().ln()
}

/// Checks the density and its derivatives by the `continuous` slots against `exact`.
pub(crate) fn assert_marginal(
    plan: &Plan,
    state: &[f64],
    continuous: &[usize],
    exact: impl Fn(&[f64]) -> f64,
    label: &str,
) {
    let ((found, gradient), expected) = (marginal(plan, state), exact(state));
    assert!(
        (found - expected).abs() < 1e-8,
        "{label} at {state:?}: {found}, not {expected}"
    );
    for &slot in continuous {
        let [above, below] = [1e-5, -1e-5].map(|step| {
            let mut moved = state.to_vec();
            moved[slot] += step;
            exact(&moved)
        });
        let (found, expected) = (gradient[slot], (above - below) / 2e-5);
        assert!(
            (found - expected).abs() < 1e-4 * (1.0 + expected.abs()),
            "{label} at {state:?}: slope {found} by slot {slot}, not {expected}"
        );
    }
}

/// Rows of the named nodes, each recovered afresh at one state.
pub(crate) fn recovered(plan: &Plan, state: &[f64], names: &str, draws: u64) -> Vec<Vec<f64>> {
    let chosen = Columns::choose(plan.model(), &parse_selectors(names).unwrap()).unwrap();
    let mut columns = chosen.columns;
    columns.retain(|column| column.is_monitored);
    let (monitor, mut state) = (plan.monitor(&columns), plan.state_at(state.to_vec()));
    (0..draws)
        .map(|k| monitor.row(&mut state, Key::new(SEED).with(k)).to_vec())
        .collect()
}

/// Whether draws of cell numbers fit the cells' log weights. The bound of Dvoretzky, Kiefer and
/// Wolfowitz fails a right sampler once in a million.
pub(crate) fn fits(cells: impl Iterator<Item = usize>, logs: &[f64]) -> bool {
    let (mut counts, total) = (vec![0.0; logs.len()], ln_sum(logs));
    cells.for_each(|cell| counts[cell] += 1.0);
    let draws: f64 = counts.iter().sum();
    let (limit, mut gap) = ((f64::ln(2e6) / (2.0 * draws)).sqrt(), 0.0);
    counts.iter().zip(logs).all(|(&count, &ln)| {
        gap += count / draws - (ln - total).exp();
        gap.abs() < limit && (count == 0.0 || ln > f64::NEG_INFINITY)
    })
}
