//! Turning what a scan asks for into steps on the nodes of a model.

use gibbous_graph::{Element, Law, Model};
use gibbous_math::Univariate;
use gibbous_scan::{Request, Scan, Selector};
use gibbous_syntax::Error;

use super::method::Wish;
use crate::select::{is_top_level, select};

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

const METHODS: [(&str, Wish); 2] = [("exact", Wish::Exact), ("slice", Wish::Slice)];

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

/// `sampled` holds the nodes of each variable.
pub(super) fn expand(
    model: &Model,
    sampled: &[Vec<u32>],
    scan: Scan<Request>,
) -> Result<Scan<Order>, Error> {
    let is_pick_of_reals = |&&node: &&u32| {
        model.factor(node).law == Law::Scalar(Univariate::Pick)
            && !model.graph().facts(model.factor(node).value).integer
    };
    if let Some(&node) = sampled.iter().flatten().find(is_pick_of_reals) {
        let message = format!(
            "`{}` picks between numbers that are not whole, and data depend on it",
            model.factor_name(node)
        );
        return Err(model
            .error_at(node, message)
            .help("write it as `ifelse(z, a, b)` with `z ~ dbern(p)`"));
    }
    scan.try_flat_map(|request| {
        Ok(match request {
            Request::Auto | Request::SingleSite => {
                Scan::cycle(single_site(model, sampled).map(Scan::Step))
            }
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
fn single_site(model: &Model, sampled: &[Vec<u32>]) -> impl Iterator<Item = Order> {
    let mut variables: Vec<_> = sampled.iter().filter(|nodes| !nodes.is_empty()).collect();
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
        .into_iter()
        .map(|nodes| Order::Each(nodes.clone()))
}

/// The sampled nodes that have an element among those selected.
fn nodes_of(model: &Model, selector: &Selector) -> Result<Vec<u32>, Error> {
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
        return Err(Error::new(format!(
            "the scan names `{selector}`, which is data or is computed with `<-`"
        ))
        .help("a scan updates the unknowns that stand left of `~`"));
    }
    Ok(nodes
        .into_iter()
        .filter(|&node| model.factor(node).is_informative)
        .collect())
}
