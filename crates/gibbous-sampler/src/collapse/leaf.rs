//! Nodes with only data below them, and a conditional whose integral is known: gamma-Poisson,
//! beta-binomial, normal-gamma, Dirichlet-multinomial, normal-normal, and censored values.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::sync::Arc;

use gibbous_expr::{Binary, Copier, Graph, Id, Unary, Value};
use gibbous_graph::{Factor, Law, Model, Reach, add_censored, ln_mass};
use gibbous_math::{Multivariate, Univariate};

use super::Rewrite;
use crate::algebra::{Lane, Local, Refusal};
use crate::kernel::exact::{AnyFamily, View};
use crate::parallel::FACTORS_PER_PART;
use crate::plan::batch::Batcher;
use crate::plan::method::{Wish, exact_family};
use crate::select::is_top_level;
use crate::site::Structure;

fn only_bounds(model: &Model, node: u32, factors: &[u32]) -> bool {
    factors.iter().all(|&index| {
        index == node || matches!(model.factor(index).law, Law::Interval | Law::Round)
    })
}

/// How a node is integrated. The first two kinds treat its prior apart from its other factors.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Censored,
    /// A whole gamma, beta or Dirichlet prior.
    Compound,
    Other,
}

impl Kind {
    fn of(model: &Model, node: u32, factors: &[u32]) -> Kind {
        let prior = model.factor(node);
        match prior.law {
            Law::Scalar(_) if only_bounds(model, node, factors) => Kind::Censored,
            Law::Scalar(Univariate::Gamma | Univariate::Beta)
            | Law::Array(Multivariate::Dirichlet)
                if prior.bounds.is_none() =>
            {
                Kind::Compound
            }
            _ => Kind::Other,
        }
    }
}

/// The nodes of a variable that `auto` tries to collapse. Normal ones are left to blocks.
pub(super) fn worth_collapsing(structure: &Structure, nodes: &[u32]) -> Vec<u32> {
    let (model, mut reach) = (structure.model, Reach::default());
    let latent: Vec<_> = nodes
        .iter()
        .copied()
        .filter(|&node| model.factor(node).is_informative && !is_top_level(model, node))
        .collect();
    let Some(&first) = latent
        .first()
        .filter(|&&node| !model.graph().facts(model.factor(node).value).integer)
    else {
        return Vec::new();
    };
    let is_conjugate_prior = matches!(
        model.factor(first).law,
        Law::Scalar(
            Univariate::Gamma | Univariate::Exponential | Univariate::ChiSquared | Univariate::Beta
        ) | Law::Array(Multivariate::Dirichlet)
    );
    structure.search(&[first], &mut reach);
    if is_conjugate_prior && latent.len() > 1 && !only_bounds(model, first, &reach.factors) {
        return latent;
    }
    if !only_bounds(model, first, &reach.factors) {
        return Vec::new();
    }
    let is_censored = |&node: &u32| {
        structure.search(&[node], &mut reach);
        matches!(model.factor(node).law, Law::Scalar(_)) && only_bounds(model, node, &reach.factors)
    };
    latent.into_iter().filter(is_censored).collect()
}

pub(super) fn collapse(structure: &Structure, nodes: &[u32]) -> Result<Rewrite, Refusal> {
    let (model, mut reach) = (structure.model, Reach::default());
    let (mut is_taken, mut factors) = (vec![false; model.factor_count() as usize], Vec::new());
    for &node in nodes {
        if model.factor(node).is_absorbed {
            return Err(Refusal::because("its prior is part of another collapse"));
        }
        structure.search(&[node], &mut reach);
        for &index in &reach.factors {
            if index != node && !model.slots(index).is_empty() {
                return Err(Refusal {
                    factor: Some(index),
                    why: "depends on it and is not data",
                });
            }
            if std::mem::replace(&mut is_taken[index as usize], true) {
                return Err(Refusal {
                    factor: Some(index),
                    why: "depends on several of its nodes at once",
                });
            }
        }
        let kind = Kind::of(model, node, &reach.factors);
        factors.push((
            reach
                .factors
                .iter()
                .copied()
                .filter(|&index| kind == Kind::Other || index != node)
                .collect::<Vec<_>>(),
            kind,
        ));
    }

    let (mut graph, mut methods) = (model.graph().clone(), BTreeSet::new());
    let (mut removed, mut potentials) = (nodes.to_vec(), Vec::new());
    let per_part = (FACTORS_PER_PART * nodes.len()
        / factors
            .iter()
            .map(|(factors, _)| 1 + factors.len())
            .sum::<usize>())
    .max(1);
    for (nodes, factors) in nodes.chunks(per_part).zip(factors.chunks(per_part)) {
        let lanes: Vec<_> = nodes
            .chunks(1)
            .zip(factors)
            .map(|(site, (factors, _))| Lane {
                site,
                slots: structure.slots(site),
                factors,
            })
            .collect();
        let mut local = Local::keeping_fixed(model, &lanes);
        let (mut integrals, mut means) = (Vec::new(), Vec::new());
        for (number, (lane, &(_, kind))) in lanes.iter().zip(factors).enumerate() {
            let view = &mut View {
                model,
                local: &mut local,
                number,
                lane,
            };
            let (integral, method) = match kind {
                Kind::Censored => censored(view)?,
                Kind::Compound => compound(structure, view)?,
                Kind::Other => conjugate(structure, view, &mut means)?,
            };
            methods.insert(method);
            let fixed = local.fixed_total(number);
            let total = local.graph_mut().add(integral, fixed);
            integrals.push((lane.site[0], local.graph_mut().id(total)));
        }
        graph = add_at_means(model, graph, local.graph(), &means, &mut integrals);
        potentials.extend(
            integrals
                .into_iter()
                .map(|(origin, integral)| (origin, integral, 1.0)),
        );
        removed.extend(lanes.iter().flat_map(|lane| lane.factors));
    }
    let built = Batcher::new(structure).kernels(&structure.sites(nodes), Wish::Best);
    if let Some(why) = built.iter().find_map(|step| step.refusal) {
        return Err(why);
    }
    let method = methods.into_iter().collect::<Vec<_>>().join(", ");
    Ok(Rewrite {
        model: Arc::new(model.rewritten(graph, &removed, &[], &potentials)),
        redraws: built
            .into_iter()
            .map(|step| Arc::new(step.kernel) as _)
            .collect(),
        nodes: nodes.to_vec(),
        method,
    })
}

fn copy_parents(model: &Model, prior: &Factor, copier: &mut Copier) {
    let mut unknown =
        |graph: &mut Graph, node, slot| Value::of(graph.input(slot, model.graph().facts(node)));
    copier.copy(prior.arguments[1..].iter().copied(), &mut unknown);
}

/// The log of the prior's mean of the likelihood, in a form that keeps its digits however
/// concentrated the prior is.
fn compound(structure: &Structure, view: &mut View) -> Result<(Value, &'static str), Refusal> {
    let (model, prior) = (view.model, view.model.factor(view.lane.site[0]));
    let (family, data) = exact_family(structure, view)?;
    let facts = model
        .graph()
        .facts(model.unknowns()[view.lane.slots[0] as usize].node);
    if view.local.bounds(view.number).map(Value::known) != [Some(facts.low()), Some(facts.high())] {
        return Err(Refusal::because("the data bound it"));
    }
    let copier = view.local.copier();
    copy_parents(model, &prior, copier);
    let mut parameters: Vec<_> = prior
        .parameters
        .iter()
        .map(|&parameter| copier.get(parameter))
        .collect();
    let graph = &mut copier.target;
    if let Law::Array(_) = prior.law {
        let shapes = graph.id(parameters[0]);
        parameters = graph
            .values(shapes)
            .into_iter()
            .filter(|shape| !shape.is_zero())
            .collect();
    }
    let mut terms: Vec<_> = parameters
        .iter()
        .map(|&parameter| graph.unary(Unary::RequireNonNegative, parameter))
        .collect();
    match (prior.law, family) {
        (Law::Scalar(Univariate::Gamma), AnyFamily::Gamma(gamma)) if gamma.power == 1.0 => {
            let (shape, rate, count, exposure) = (parameters[0], parameters[1], data[0], -data[1]);
            let (ratio, total) = (graph.divide(exposure, rate), graph.add(rate, exposure));
            let (ln_ratio, ln_total) = (graph.unary(Unary::Ln1p, ratio), graph.ln(total));
            terms.extend([
                graph.binary(Binary::LnRising, shape, count),
                -graph.multiply(shape, ln_ratio),
                -graph.multiply(count, ln_total),
            ]);
        }
        (Law::Scalar(Univariate::Beta), AnyFamily::Beta(_)) | (_, AnyFamily::Dirichlet(_)) => {
            terms.extend(
                parameters
                    .iter()
                    .zip(&data)
                    .map(|(&shape, &count)| graph.binary(Binary::LnRising, shape, count)),
            );
            let (shape, count) = (graph.sum(parameters), graph.sum(data));
            terms.push(-graph.binary(Binary::LnRising, shape, count));
        }
        _ => return Err(Refusal::because("its prior is not conjugate to its data")),
    }
    Ok((graph.sum(terms), family.name()))
}

/// The log probability that the prior gives to the interval in which the node was seen.
fn censored(view: &mut View) -> Result<(Value, &'static str), Refusal> {
    let (model, factor) = (view.model, view.model.factor(view.lane.site[0]));
    if let Some(term) = view.local.terms(view.number).first() {
        return Err(Refusal::at(term, "bounds a function of it"));
    }
    let Law::Scalar(law) = factor.law else {
        return Err(Refusal::because("it is not a scalar"));
    };
    if !law.is_proper() {
        return Err(Refusal::because("its prior is improper"));
    }
    let (bounds, copier, mut terms) = (
        view.local.bounds(view.number),
        view.local.copier(),
        Vec::new(),
    );
    copy_parents(model, &factor, copier);
    add_censored(copier, &factor, law, bounds, &mut terms);
    Ok((copier.target.sum(terms), "probability of its interval"))
}

/// The log integral of a lane's varying terms. A normal one is its height at its mean, which
/// loses no digits, so it adds its slot and mean to `means`.
fn conjugate(
    structure: &Structure,
    view: &mut View,
    means: &mut Vec<(u32, Id)>,
) -> Result<(Value, &'static str), Refusal> {
    let (family, statistics) = exact_family(structure, view)?;
    let bounds = view.local.bounds(view.number);
    let height = matches!(family, AnyFamily::Normal(_)).then(|| view.local.ln_density(view.number));
    let graph = view.local.graph_mut();
    let terms = match (family, height) {
        (AnyFamily::Gamma(gamma), _) => {
            let (shape, rate) = (
                statistics[0].shifted(1.0).scaled(gamma.power.recip()),
                -statistics[1],
            );
            if bounds.map(Value::known) != [Some(0.0), Some(f64::INFINITY)] {
                return Err(Refusal::because("it is truncated"));
            }
            let ln_rate = graph.ln(rate);
            vec![
                graph.unary(Unary::LnGamma, shape),
                -graph.multiply(shape, ln_rate),
                Value::constant(-gamma.power.abs().ln()),
            ]
        }
        (AnyFamily::Beta(_), _) => {
            let shapes: Vec<_> = statistics.iter().map(|power| power.shifted(1.0)).collect();
            let total = graph.sum(shapes.iter().copied());
            let mut terms: Vec<_> = shapes
                .iter()
                .map(|&shape| graph.unary(Unary::LnGamma, shape))
                .collect();
            terms.push(-graph.unary(Unary::LnGamma, total));

            terms.push(ln_mass(graph, Univariate::Beta, bounds, &shapes));
            terms
        }
        (_, Some(height)) => {
            let (precision, mean) = (statistics[0], graph.divide(statistics[1], statistics[0]));
            means.push((view.lane.slots[0], graph.id(mean)));
            vec![
                height,
                graph.ln(precision.scaled(TAU.recip())).scaled(-0.5),
                ln_mass(graph, Univariate::Normal, bounds, &[mean, precision]),
            ]
        }
        _ => return Err(Refusal::because("its integral has no closed form here")),
    };
    Ok((graph.sum(terms), family.name()))
}

/// Copies the integrals into `graph`, which extends the model's, with some slots at their means.
pub(super) fn add_at_means(
    model: &Model,
    graph: Graph,
    local: &Graph,
    means: &[(u32, Id)],
    integrals: &mut [(u32, Id)],
) -> Graph {
    let same = |slot: u32| Value::of(model.unknowns()[slot as usize].node);
    let mut copier = Copier::onto(local, graph);
    copier.copy(
        means.iter().map(|&(_, mean)| mean),
        &mut |_: &mut Graph, _, slot| same(slot),
    );
    let means: foldhash::HashMap<_, _> = means
        .iter()
        .map(|&(slot, mean)| (slot, copier.get(mean)))
        .collect();
    let mut replaced =
        |_: &mut Graph, _, slot| means.get(&slot).copied().unwrap_or_else(|| same(slot));
    copier.copy(
        integrals.iter().map(|&(_, integral)| integral),
        &mut replaced,
    );
    integrals
        .iter_mut()
        .for_each(|(_, integral)| *integral = copier.id(*integral));
    copier.target
}
