//! Turning what a scan asks for into steps on the nodes of a model.

use foldhash::HashSet;
use gibbous_graph::{Law, Model};
use gibbous_math::Univariate;
use gibbous_scan::{Request, Scan, Selector};
use gibbous_syntax::Error;

use super::method::Wish;
use super::report::abbreviate;
use crate::select::{Names, is_top_level, nodes_of};
use crate::site::{Site, Structure};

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

/// The nodes that the names in a scan stand for.
pub trait Namespace {
    /// All that need a step.
    fn nodes(&self) -> Vec<u32>;

    fn select(&self, selector: &Selector) -> Result<Vec<u32>, Error>;

    /// The inverse of [`select`](Self::select).
    fn selectors(&self, nodes: &[u32]) -> Vec<Selector>;

    /// The variables, in the order of `single-site`.
    fn single_site(&self) -> Vec<Vec<u32>> {
        vec![self.nodes()]
    }

    /// These nodes and any that can move only with them, each once.
    fn site(&self, nodes: &[u32]) -> Vec<u32> {
        let mut site = nodes.to_vec();
        site.sort_unstable();
        site.dedup();
        site
    }

    /// The smallest sets of nodes that can move, which together hold these.
    fn sites(&self, nodes: &[u32]) -> Vec<Vec<u32>> {
        nodes.iter().map(|&node| vec![node]).collect()
    }

    fn error_at(&self, _node: u32, message: String) -> Error {
        Error::new(message)
    }
}

/// The nodes of a model.
pub(super) struct Nodes<'a> {
    pub(super) structure: &'a Structure<'a>,
    pub(super) names: &'a Names<'a>,
}

impl Namespace for Nodes<'_> {
    fn nodes(&self) -> Vec<u32> {
        self.names.sampled.concat()
    }

    fn select(&self, selector: &Selector) -> Result<Vec<u32>, Error> {
        nodes_of(self.names.model, selector)
    }

    fn selectors(&self, nodes: &[u32]) -> Vec<Selector> {
        self.names.selectors(nodes)
    }

    fn single_site(&self) -> Vec<Vec<u32>> {
        single_site_order(self.names.model, self.names.sampled.clone())
    }

    fn site(&self, nodes: &[u32]) -> Vec<u32> {
        self.structure.site(nodes).into_vec()
    }

    fn sites(&self, nodes: &[u32]) -> Vec<Vec<u32>> {
        let sites = self.structure.sites(nodes);
        sites.into_iter().map(Site::into_vec).collect()
    }

    fn error_at(&self, node: u32, message: String) -> Error {
        self.names.model.error_at(node, message)
    }
}

/// Fails unless every node but the `hidden` ones gets a step.
pub(super) fn expand(
    names: &impl Namespace,
    scan: Scan<Request>,
    hidden: &[u32],
) -> Result<Scan<Order>, Error> {
    let hidden: HashSet<u32> = hidden.iter().copied().collect();
    let shown = |mut nodes: Vec<u32>| {
        nodes.retain(|node| !hidden.contains(node));
        nodes
    };
    let each = |nodes| Scan::Step(Order::Each(shown(nodes)));
    let orders = scan.try_flat_map(|request| {
        Ok(match request {
            Request::Auto => {
                return Err(Error::new("`auto` cannot be part of a larger scan")
                    .help("`gibbous plan` prints its scan, which can be edited"));
            }
            Request::SingleSite => Scan::cycle(names.single_site().into_iter().map(each)),
            Request::Random => Scan::Step(Order::Any(shown(names.nodes()))),
            Request::Each(selector) => each(names.select(&selector)?),
            Request::Block { method, members } => {
                let nodes = members
                    .iter()
                    .map(|member| names.select(member))
                    .collect::<Result<Vec<_>, _>>()?;
                Scan::Step(Order::Block(
                    shown(nodes.concat()),
                    method.map_or(Ok(Wish::Best), |name| Wish::named(&name))?,
                ))
            }
        })
    })?;
    check_coverage(names, &orders, shown(names.nodes()))?;
    Ok(orders)
}

/// A scan as the blocks of nodes that it updates. `in_turn` orders the sites of a step such as
/// `beta`. The `hidden` nodes need no step, and are left out of those that name them.
pub fn expand_to_blocks(
    names: &impl Namespace,
    scan: Scan<Request>,
    hidden: &[u32],
    mut in_turn: impl FnMut(Vec<Vec<u32>>) -> Vec<Vec<u32>>,
) -> Result<Scan<Vec<u32>>, Error> {
    expand(names, scan, hidden)?.try_flat_map(|order| {
        let sites = match &order {
            Order::Each(nodes) => in_turn(names.sites(nodes)),
            Order::Any(nodes) => names.sites(nodes),
            Order::Block(nodes, _) if nodes.is_empty() => Vec::new(),
            Order::Block(nodes, _) => vec![names.site(nodes)],
        };
        let mut steps: Vec<_> = sites.into_iter().map(Scan::Step).collect();
        Ok(match order {
            _ if steps.len() == 1 => steps.remove(0),
            Order::Any(_) => Scan::mix(steps),
            _ => Scan::cycle(steps),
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

fn check_coverage(
    names: &impl Namespace,
    orders: &Scan<Order>,
    mut missed: Vec<u32>,
) -> Result<(), Error> {
    let covered: HashSet<u32> = orders
        .steps()
        .filter(|order| !matches!(order, Order::Block(_, Wish::Relabel)))
        .flat_map(|order| names.site(order.nodes()))
        .collect();
    missed.retain(|node| !covered.contains(node));
    let Some(&first) = missed.first() else {
        return Ok(());
    };
    let message = format!(
        "the scan never updates {}",
        abbreviate(&names.selectors(&missed))
    );
    Err(names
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
