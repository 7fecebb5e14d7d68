//! Turning what a scan asks for into steps on the nodes of a model.

use gibbous_graph::{Law, Model};
use gibbous_math::Univariate;
use gibbous_scan::{Request, Scan};
use gibbous_syntax::Error;

use super::method::Wish;
use super::report::abbreviate;
use crate::select::{Names, is_top_level, nodes_of};
use crate::site::Structure;

/// A step of a scan, with nodes named by their prior factors.
#[derive(Clone, Debug)]
pub(super) enum Order {
    /// Each node in turn.
    Each(Vec<u32>),
    /// One node, chosen uniformly.
    Any(Vec<u32>),
    Block(Vec<u32>, Wish),
}

impl Order {
    pub(super) fn nodes(&self) -> &[u32] {
        match self {
            Order::Each(nodes) | Order::Any(nodes) | Order::Block(nodes, _) => nodes,
        }
    }
}

const METHODS: [(&str, Wish); 5] = [
    ("exact", Wish::Exact),
    ("marginal", Wish::Marginal),
    ("hmc", Wish::Hmc),
    ("relabel", Wish::Relabel),
    ("slice", Wish::Slice),
];

impl Wish {
    pub(super) fn name(self) -> Option<&'static str> {
        METHODS
            .iter()
            .find(|&&(_, wish)| wish == self)
            .map(|&(name, _)| name)
    }

    fn named(name: &str) -> Result<Wish, Error> {
        METHODS
            .iter()
            .find(|&&(known, _)| known == name)
            .map(|&(_, wish)| wish)
            .ok_or_else(|| {
                let names = METHODS.map(|(name, _)| format!("`{name}`")).join(", ");
                Error::new(format!("the scan names an unknown method, `{name}`"))
                    .help(format!("the methods are {names}"))
            })
    }
}

pub(super) fn expand(names: &Names, scan: Scan<Request>) -> Result<Scan<Order>, Error> {
    let Names { model, sampled } = names;
    scan.try_flat_map(|request| {
        Ok(match request {
            Request::Auto => {
                return Err(Error::new("`auto` cannot be part of a larger scan")
                    .help("`gibbous plan` prints its scan, which can be edited"));
            }
            Request::SingleSite => Scan::cycle(
                single_site_order(model, sampled.clone())
                    .into_iter()
                    .map(Order::Each)
                    .map(Scan::Step),
            ),
            Request::Random => Scan::Step(Order::Any(sampled.concat())),
            Request::Each(selector) => Scan::Step(Order::Each(nodes_of(model, &selector)?)),
            Request::Block { method, members } => {
                let nodes = members
                    .iter()
                    .map(|member| nodes_of(model, member))
                    .collect::<Result<Vec<_>, _>>()?;
                Scan::Step(Order::Block(
                    nodes.concat(),
                    method.map_or(Ok(Wish::Best), |name| Wish::named(&name))?,
                ))
            }
        })
    })
}

/// Fixed effects first, then latent nodes from the data upwards, and scales last. So from a poor
/// start the intercept takes up the mean before the effects can, and those before their scale shrinks.
pub(super) fn single_site_order(model: &Model, mut variables: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
    variables.retain(|nodes| !nodes.is_empty());
    variables.sort_by_key(|nodes| {
        let last = nodes[nodes.len() - 1];
        let is_top = is_top_level(model, last);
        let is_scale = model
            .graph()
            .facts(model.value_nodes(last)[0])
            .is_non_negative();
        if is_top {
            (if is_scale { 2 } else { 0 }, i64::from(last))
        } else {
            (1, -i64::from(last))
        }
    });
    variables
}

pub(super) fn check_coverage(
    structure: &Structure,
    names: &Names,
    orders: &Scan<Order>,
) -> Result<(), Error> {
    let mut covered = vec![false; names.model.factor_count() as usize];
    orders
        .steps()
        .filter(|order| !matches!(order, Order::Block(_, Wish::Relabel)))
        .flat_map(|order| structure.site(order.nodes()))
        .for_each(|node| covered[node as usize] = true);
    let missed: Vec<_> = names
        .sampled
        .iter()
        .flatten()
        .copied()
        .filter(|&node| !covered[node as usize])
        .collect();
    let Some(&first) = missed.first() else {
        return Ok(());
    };
    let message = format!(
        "the scan never updates {}",
        abbreviate(&names.selectors(&missed))
    );
    Err(names
        .model
        .error_at(first, message)
        .help("every unknown needs a step"))
}

/// No kernel moves between two real values.
pub(super) fn check_picks(model: &Model) -> Result<(), Error> {
    let is_pick_of_reals = |&node: &u32| {
        let prior = model.factor(node);
        prior.law == Law::Scalar(Univariate::Pick)
            && prior.is_informative
            && !model.graph().facts(prior.value).integer
    };
    let Some(node) = model
        .unknowns()
        .iter()
        .map(|unknown| unknown.factor)
        .find(is_pick_of_reals)
    else {
        return Ok(());
    };
    let message = format!(
        "`{}` picks between numbers that are not whole, and data depend on it",
        model.factor_name(node)
    );
    Err(model
        .error_at(node, message)
        .help("write it as `ifelse(z, a, b)` with `z ~ dbern(p)`"))
}
