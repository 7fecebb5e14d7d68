//! Effects whose spread may be too small to tell them from their mean.
//!
//! The precision matrix of `b[i] ~ dnorm(mu, tau)` holds what the data say of `mu` as a difference
//! of terms of size `tau`, and in the end `b[i]` itself rounds to `mu`. With `b[i] - mu` as the
//! unknown nothing cancels, but a chain of effects turns dense. So this is done only where the
//! prior allows such a spread and a trial goes there.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use gibbous_expr::{Id, Node};
use gibbous_graph::{Factor, Law, Model, Reach};
use gibbous_math::{Multivariate, Univariate};
use gibbous_scan::sink_fn;

use super::pilot::{DRAWS, INDEX, WARMUP};
use super::{Claims, Plan};
use crate::columns::Quantity;
use crate::{Column, State};

/// A prior reaches as far as its quantiles with this much beyond them.
const TAIL: f64 = 1e-3;
/// Of a precision times the square of the largest datum.
const SUSPECT_RATIO: f64 = 1e12;
/// Of a precision times the posterior variance of its effect.
const RISKY_RATIO: f64 = 1e10;
const FOLLOWED_PER_RELATION: usize = 4;
/// A longer chain of deviations would cost too much.
const LONGEST_CHAIN: u32 = 500;

/// A model in which some slots hold deviations from a mean.
pub(crate) struct Deviations {
    pub(crate) model: Arc<Model>,
    /// By slot, as nodes of the original model. Empty if there are none.
    means: Vec<Option<Id>>,
}

/// The means of a factor's elements, if it is an effect that could be shifted by them.
fn means_of<'a>(model: &'a Model, factor: &Factor<'a>) -> Option<&'a [Id]> {
    use Univariate::{Laplace, Logistic, Normal, StudentT};
    let graph = model.graph();
    let means = match factor.law {
        _ if factor.is_observed || !factor.is_informative || factor.bounds.is_some() => None,
        Law::Scalar(Normal | StudentT | Logistic | Laplace) => Some(&factor.parameters[..1]),
        Law::Array(Multivariate::Normal) => match graph.node(factor.parameters[0]) {
            Node::List(items) => Some(items),
            _ => None,
        },
        _ => None,
    };
    means.filter(|means| means.iter().any(|&mean| !graph.value(mean).is_zero()))
}

/// The precision of an effect's first element.
fn first_precision(model: &Model, index: u32) -> Id {
    let mut node = model.factor(index).parameters[1];
    while let Law::Array(_) = model.factor(index).law {
        node = match model.graph().node(node) {
            Node::List(items) => items[0],
            Node::Select { table, .. } => table,
            _ => break,
        };
    }
    node
}

/// About the largest value that the prior gives a node.
fn prior_reach(model: &Model, root: Id, values: &mut [f64], reach: &mut Reach) -> f64 {
    // Parents of the unknowns above it count too, to a depth that covers hyperpriors.
    let mut roots = vec![root];
    for _ in 0..3 {
        reach.search_up(model, roots.iter().copied());
        let slots = reach.nodes.iter().filter_map(|&node| model.slot(node));
        roots.extend(slots.flat_map(|slot| &model.prior(slot).arguments[1..]));
    }
    reach.nodes.sort_unstable();
    let at_corner = |corner: u32| {
        let mut side = corner;
        for &node in &reach.nodes {
            let Some(slot) = model.slot(node) else {
                model.graph().evaluate(node, values);
                continue;
            };
            let is_high = side & 1 == 1;
            side = side >> 1 | (side & 1) << 2;
            values[node.index()] = extreme(model, slot, values, is_high);
        }
        values[root.index()]
    };
    (0..8).map(at_corner).fold(0.0, f64::max)
}

fn extreme(model: &Model, slot: u32, values: &[f64], is_high: bool) -> f64 {
    let Law::Scalar(law) = model.prior(slot).law else {
        return f64::NAN;
    };
    let at = model.factor_at(model.unknowns()[slot as usize].factor, values);
    let (parameters, [low, high]) = (at.scalars(), at.bounds());
    match (law.check(&parameters).is_ok(), law.is_proper()) {
        (false, _) => f64::NAN,
        (_, false) if is_high => high,
        (_, false) => low,
        _ => {
            let (below, above) = (law.cdf(low, &parameters), law.cdf(high, &parameters));
            let share = if is_high { 1.0 - TAIL } else { TAIL };
            law.quantile(below + (above - below) * share, &parameters)
        }
    }
}

/// A few effects of each relation whose prior lets its precision dwarf that of the data.
fn suspects(model: &Model) -> Vec<u32> {
    let (mut by_relation, mut largest) = (BTreeMap::<_, Vec<u32>>::new(), 1f64);
    for index in model.informative_factors() {
        let factor = model.factor(index);
        if means_of(model, &factor).is_some() {
            by_relation.entry(factor.statement).or_default().push(index);
        } else if matches!(factor.law, Law::Scalar(law) if !law.is_discrete()) {
            largest = largest.max(model.graph().value(factor.value).offset.abs());
        }
    }
    let (mut values, mut reach) = (vec![0.0; model.graph().len()], Reach::default());
    let spaced = |effects: Vec<u32>| {
        let step = effects.len().div_ceil(FOLLOWED_PER_RELATION);
        effects.into_iter().step_by(step)
    };
    let mut reaches = BTreeMap::new();
    let is_suspect = |&index: &u32| {
        let precision = first_precision(model, index);
        let most = reaches
            .entry(precision)
            .or_insert_with(|| prior_reach(model, precision, &mut values, &mut reach));
        *most * largest * largest > SUSPECT_RATIO
    };
    by_relation
        .into_values()
        .flat_map(spaced)
        .filter(is_suspect)
        .collect()
}

/// The relations of those effects that a trial of the plan finds in danger.
fn endangered(plan: &Plan, effects: &[u32], seed: u64) -> Option<Vec<usize>> {
    let model = &plan.model;
    let nodes = |&index: &u32| [first_precision(model, index), model.value_nodes(index)[0]];
    let column = |node| Column {
        name: String::new(),
        quantity: Quantity::Node(node),
        is_monitored: false,
    };
    let monitor = plan.monitor(
        &effects
            .iter()
            .flat_map(nodes)
            .map(column)
            .collect::<Vec<_>>(),
    );
    let mut rows = Vec::new();
    let mut sink = sink_fn(|state: &mut State, at| {
        rows.extend((!at.warming_up).then(|| monitor.row(state, at.output_key()).to_vec()));
        Ok(ControlFlow::Continue(()))
    });
    let mut chain = plan.start(seed, INDEX, None, Some(WARMUP)).ok()?;
    chain
        .advance(&plan.scan, WARMUP + DRAWS as u64, &mut sink)
        .ok()?;
    let has_failed = chain
        .state
        .steps
        .iter()
        .any(|own| own.failed > DRAWS as u64 / 4);
    let is_endangered = |k: usize| {
        let most = rows.iter().map(|row| row[2 * k]).fold(0.0, f64::max);
        let jumps = rows
            .iter()
            .map(|row| (row[2 * k + 1] - rows[0][2 * k + 1]).powi(2));
        // A trial that rounding has stuck shows no variance, but still a huge precision.
        has_failed || most > SUSPECT_RATIO || most * jumps.sum::<f64>() / DRAWS as f64 > RISKY_RATIO
    };
    let found = (0..effects.len()).filter(|&k| is_endangered(k));
    Some(found.map(|k| model.factor(effects[k]).statement).collect())
}

/// The most deviations that are added up in turn to give one node.
fn longest_chain(model: &Model, means: &[Option<Id>]) -> u32 {
    let graph = model.graph();
    let mut depths = vec![0; graph.len()];
    for id in (0..graph.len()).map(Id::new) {
        let mean = model.slot(id).and_then(|slot| means[slot as usize]);
        let mut depth = mean.map_or(0, |mean| depths[mean.index()] + 1);
        graph.for_each_operand(id, |operand| depth = depth.max(depths[operand.index()]));
        depths[id.index()] = depth;
    }
    depths.into_iter().max().unwrap_or(0)
}

impl Deviations {
    pub(super) fn none(model: &Arc<Model>) -> Self {
        Deviations {
            model: model.clone(),
            means: Vec::new(),
        }
    }

    /// Those that the posterior of a plan without any calls for.
    pub(super) fn needed_by(plan: &Plan, seed: u64) -> Option<Self> {
        let model = &plan.model;
        let some = |effects: Vec<u32>| Some(effects).filter(|effects| !effects.is_empty());
        let mut effects = some(suspects(model))?;
        // Flips integrate a spike out, however narrow it is.
        let claims = Claims::of(model, &[]).ok()?;
        effects.retain(|&effect| !claims.holds(effect));
        let relations = endangered(plan, &some(effects)?, seed)?;
        let mut means = vec![None; model.unknowns().len()];
        for index in model.informative_factors() {
            let factor = model.factor(index);
            let own = means_of(model, &factor).filter(|_| relations.contains(&factor.statement));
            for (&node, &mean) in model.value_nodes(index).iter().zip(own.unwrap_or_default()) {
                means[model.slot(node)? as usize] = Some(mean);
            }
        }
        (1..=LONGEST_CHAIN)
            .contains(&longest_chain(model, &means))
            .then(|| Deviations {
                model: Arc::new(model.in_deviations(&means)),
                means,
            })
    }

    /// What a slot is a deviation from.
    pub(crate) fn mean(&self, slot: u32) -> &[Id] {
        self.means.get(slot as usize).map_or(&[], Option::as_slice)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.means.is_empty()
    }

    /// Turns values of the original model's unknowns into a state.
    pub(super) fn subtract_means(&self, original: &Model, mut values: Vec<f64>) -> Vec<f64> {
        if !self.is_empty() {
            let nodes = original.graph().evaluate_all(&values);
            for (value, mean) in values.iter_mut().zip(&self.means) {
                *value -= mean.map_or(0.0, |mean| nodes[mean.index()]);
            }
        }
        values
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let model = &self.model;
        let shifted = (0..).zip(&self.means).filter(|(_, mean)| mean.is_some());
        let variables: std::collections::BTreeSet<_> = shifted
            .map(|(slot, _)| model.prior(slot).variable)
            .collect();
        variables.into_iter().map(|variable| {
            let name = model.variables()[variable].name();
            format!("{name} is sampled as a deviation from its mean, since its spread may be lost in rounding")
        })
    }
}
