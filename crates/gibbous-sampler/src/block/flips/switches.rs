//! Finding which coefficients each indicator switches, and proving that it does nothing else.

use foldhash::HashMap;
use gibbous_expr::{Binary, Graph, Id, Node};
use gibbous_graph::{Law, Model, Reach};
use gibbous_math::Univariate;

use crate::algebra::Refusal;
use crate::block::chart::is_plain;
use crate::site::Structure;

/// A two-valued unknown. Its settings, 0 and 1, stand for its lower and higher value.
#[derive(Clone, Debug)]
pub(crate) struct Switch {
    pub(crate) node: u32,
    pub(super) slot: u32,
    pub(super) low: f64,
    /// The setting that lets its gated coefficients through.
    pub(super) on: usize,
    /// Normal nodes, each with whether it is gated: multiplied by zero unless the switch is on.
    /// The switch may set the prior of any of them.
    pub(crate) coefficients: Vec<(u32, bool)>,
}

/// How a node depends on the switches, which are named by position.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Only through gated coefficients that have passed their gates.
    Free,
    /// A function of one switch alone, with its value at each setting.
    Setting(usize, [f64; 2]),
    /// Zero unless the switch has this setting, and then free.
    Mask(usize, usize),
    /// Linear in coefficients that have yet to pass this mask.
    Ungated(usize, usize),
    Entangled,
}

/// What a node reads of the switches and of the field.
#[derive(Clone, Copy, PartialEq)]
enum Reads {
    Nothing,
    Only(usize),
    More,
}

/// A block's factors, other than the priors of its switched coefficients.
pub(super) struct Sorted {
    /// They see the switches only through gated coefficients.
    pub(super) shared: Vec<u32>,
    /// For each switch, those that read it and no other, nor any of the field.
    pub(super) own: Vec<Vec<u32>>,
}

impl Reads {
    fn and(self, other: Reads) -> Reads {
        match (self, other) {
            (Reads::Nothing, only) | (only, Reads::Nothing) => only,
            _ if self == other => self,
            _ => Reads::More,
        }
    }

    fn of(nodes: &[Id], reads: &[Reads]) -> Reads {
        nodes
            .iter()
            .fold(Reads::Nothing, |all, id| all.and(reads[id.index()]))
    }

    fn of_graph(model: &Model, switches: &[Switch], field: &[u32]) -> Vec<Reads> {
        let graph = model.graph();
        let mut reads = vec![Reads::Nothing; graph.len()];
        for (position, switch) in switches.iter().enumerate() {
            reads[model.factor(switch.node).value.index()] = Reads::Only(position);
        }
        for id in field.iter().flat_map(|&node| model.value_nodes(node)) {
            if model.slot(*id).is_some() {
                reads[id.index()] = Reads::More;
            }
        }
        for k in 0..graph.len() {
            graph.for_each_operand(Id::new(k), |id| reads[k] = reads[k].and(reads[id.index()]));
        }
        reads
    }
}

impl Role {
    fn as_mask(self) -> Option<(usize, usize)> {
        match self {
            Role::Setting(switch, [0.0, _]) => Some((switch, 1)),
            Role::Setting(switch, [_, 0.0]) => Some((switch, 0)),
            Role::Mask(switch, on) => Some((switch, on)),
            _ => None,
        }
    }

    fn map(self, function: impl Fn(f64) -> f64) -> Role {
        match self {
            Role::Setting(switch, values) => Role::Setting(switch, values.map(function)),
            _ => Role::Entangled,
        }
    }
}

/// The mask and the other factor of a node that is a product with a mask, or a choice of zero.
fn gate(graph: &Graph, id: Id, roles: &[Role]) -> Option<((usize, usize), Id)> {
    let masking = |mask: Id, other| Some((roles[mask.index()].as_mask()?, other));
    match graph.node(id) {
        Node::Binary(Binary::Multiply, a, b) => masking(a, b).or(masking(b, a)),
        Node::Select { index, table } => {
            let Role::Setting(switch, positions) = roles[index.index()] else {
                return None;
            };
            let item = |position: f64| graph.items(table).get((position as usize).wrapping_sub(1));
            let items = [*item(positions[0])?, *item(positions[1])?];
            let off = items.iter().position(|&item| graph.value(item).is_zero())?;
            Some(((switch, 1 - off), items[1 - off]))
        }
        _ => None,
    }
}

/// The role of a node that has an operand which is not free.
fn derive(graph: &Graph, id: Id, roles: &[Role]) -> Role {
    let role = |id: Id| roles[id.index()];
    if let Some(((switch, on), other)) = gate(graph, id, roles) {
        return match role(other) {
            Role::Free => Role::Mask(switch, on),
            other if other == Role::Ungated(switch, on) => Role::Free,
            _ => Role::Entangled,
        };
    }
    match graph.node(id) {
        Node::Linear {
            offset,
            terms,
            weights,
        } => match role(terms[0]) {
            first @ Role::Ungated(..)
                if offset == 0.0 && terms.iter().all(|&term| role(term) == first) =>
            {
                first
            }
            only if terms.len() == 1 => only.map(|x| offset + weights[0] * x),
            _ => Role::Entangled,
        },
        Node::Unary(operation, a) => role(a).map(|x| operation.apply(x)),
        Node::Binary(operation, a, b) => match (role(a), role(b), graph.node(a), graph.node(b)) {
            (ungated @ Role::Ungated(..), Role::Free, ..)
            | (Role::Free, ungated @ Role::Ungated(..), ..)
                if operation == Binary::Multiply =>
            {
                ungated
            }
            (a, _, _, Node::Constant(b)) => a.map(|a| operation.apply(a, b)),
            (_, b, Node::Constant(a), _) => b.map(|b| operation.apply(a, b)),
            _ => Role::Entangled,
        },
        _ => Role::Entangled,
    }
}

fn roles(model: &Model, switches: &[Switch]) -> Vec<Role> {
    let graph = model.graph();
    let mut roles = vec![Role::Free; graph.len()];
    for (position, switch) in switches.iter().enumerate() {
        roles[model.factor(switch.node).value.index()] =
            Role::Setting(position, [switch.low, switch.low + 1.0]);
        for &(node, _) in switch
            .coefficients
            .iter()
            .filter(|&&(_, is_gated)| is_gated)
        {
            roles[model.factor(node).value.index()] = Role::Ungated(position, switch.on);
        }
    }
    for id in (0..graph.len()).map(Id::new) {
        let mut is_free = true;
        graph.for_each_operand(id, |operand| {
            is_free &= roles[operand.index()] == Role::Free
        });
        if !is_free {
            roles[id.index()] = derive(graph, id, &roles);
        }
    }
    roles
}

/// The two-valued nodes among `nodes` that seem to switch normal ones among them.
pub(crate) fn find_switches(structure: &Structure, nodes: &[u32]) -> Vec<Switch> {
    let (model, graph) = (structure.model, structure.model.graph());
    let untied = || {
        nodes
            .iter()
            .copied()
            .filter(|&node| !structure.is_tied(node))
    };
    let as_switch = |node: u32| {
        let value = model.factor(node).value;
        let (slot, facts) = (model.slot(value)?, graph.facts(value));
        (facts.integer && facts.high() - facts.low() == 1.0).then(|| Switch {
            node,
            slot,
            low: facts.low(),
            on: 1,
            coefficients: Vec::new(),
        })
    };
    let is_normal = |&node: &u32| {
        model.factor(node).law == Law::Scalar(Univariate::Normal) && is_plain(model, node)
    };
    let mut switches: Vec<_> = untied().filter_map(as_switch).collect();
    let mut unowned: HashMap<Id, u32> = untied()
        .filter(is_normal)
        .map(|node| (model.factor(node).value, node))
        .collect();
    if switches.is_empty() || unowned.is_empty() {
        return Vec::new();
    }

    let reads = Reads::of_graph(model, &switches, &[]);
    let switch_of_prior = |node: u32| match Reads::of(model.factor(node).parameters, &reads) {
        Reads::Only(position) => Some(position),
        _ => None,
    };
    // A product within a switched prior, as in `dnorm(g * mean, ..)`, is no gate.
    let mut priors = Reach::default();
    let switched = unowned
        .values()
        .filter(|&&node| switch_of_prior(node).is_some());
    priors.search_up(
        model,
        switched
            .flat_map(|&node| model.factor(node).parameters)
            .copied(),
    );

    let (roles, mut reach) = (roles(model, &switches), Reach::default());
    structure.search(
        &Vec::from_iter(switches.iter().map(|switch| switch.node)),
        &mut reach,
    );
    let (mut is_seen, mut pending) = (vec![false; graph.len()], Vec::new());
    let gates = (0..graph.len())
        .map(Id::new)
        .filter(|&id| reach.contains(id) && !priors.contains(id));
    for ((position, on), gated) in gates.filter_map(|id| gate(graph, id, &roles)) {
        pending.push(gated);
        while let Some(id) = pending.pop() {
            match graph.node(id) {
                _ if std::mem::replace(&mut is_seen[id.index()], true) => {}
                Node::Linear { terms, .. } => pending.extend(terms),
                Node::Binary(Binary::Multiply, a, b) => pending.extend([a, b]),
                _ => {
                    if let Some(node) = unowned.remove(&id) {
                        switches[position].on = on;
                        switches[position].coefficients.push((node, true));
                    }
                }
            }
        }
    }
    for node in unowned.into_values() {
        if let Some(position) = switch_of_prior(node) {
            switches[position].coefficients.push((node, false));
        }
    }
    switches.retain(|switch| !switch.coefficients.is_empty());
    switches
        .iter_mut()
        .for_each(|switch| switch.coefficients.sort_unstable());
    switches
}

/// Fails if the switches act on these factors in any way but those that [`Switch`] describes.
pub(super) fn sort_factors(
    model: &Model,
    switches: &[Switch],
    field: &[u32],
    factors: &[u32],
) -> Result<Sorted, Refusal> {
    let (roles, reads) = (
        roles(model, switches),
        Reads::of_graph(model, switches, field),
    );
    let owners: HashMap<u32, usize> = (0..)
        .zip(switches)
        .flat_map(|(position, switch)| {
            switch
                .coefficients
                .iter()
                .map(move |&(node, _)| (node, position))
        })
        .collect();
    let mut sorted = Sorted {
        shared: Vec::new(),
        own: vec![Vec::new(); switches.len()],
    };
    for &index in factors {
        let factor = model.factor(index);
        let refuse = |why| {
            Err(Refusal {
                factor: Some(index),
                why,
            })
        };
        if let Some(&owner) = owners.get(&index) {
            if Reads::of(factor.parameters, &reads).and(Reads::Only(owner)) == Reads::More {
                return refuse(
                    "has a prior that depends on other coefficients or on their indicators",
                );
            }
        } else if factor
            .arguments
            .iter()
            .all(|id| roles[id.index()] == Role::Free)
        {
            sorted.shared.push(index);
        } else if let Reads::Only(position) = Reads::of(factor.arguments, &reads) {
            sorted.own[position].push(index);
        } else {
            return refuse(
                "uses indicators other than to switch coefficients, one indicator to each",
            );
        }
    }
    Ok(sorted)
}
