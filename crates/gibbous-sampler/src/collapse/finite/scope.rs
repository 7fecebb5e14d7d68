//! Which finite unknowns each expression depends on.

use foldhash::HashMap;
use gibbous_expr::{Graph, Id, Node};
use smallvec::SmallVec;

/// The most joint values of the variables of one expression.
pub(super) const LARGEST_TABLE: f64 = 20_000.0;
/// A whole-valued expression with at most this many values may become a variable.
const MOST_DERIVED_VALUES: f64 = 64.0;

const EMPTY: u32 = 0;
const TOO_WIDE: u32 = 1;

pub(super) fn value_count(graph: &Graph, variable: Id) -> f64 {
    graph.facts(variable).high() - graph.facts(variable).low() + 1.0
}

/// Variables are the finite unknowns, and also whole-valued expressions that sum up several of them
/// in few values. "Not yet recruited", a product over all earlier years, is then one more state.
pub(super) struct Scopes {
    /// For each node, the number of its set.
    set_of: Vec<u32>,
    /// Where each set starts among the members, and where the last ends.
    starts: Vec<u32>,
    members: Vec<Id>,
    /// For each derived variable, the set that determines it.
    derived: HashMap<Id, u32>,
}

impl Scopes {
    pub(super) fn new(graph: &Graph, is_finite: impl Fn(u32) -> bool) -> Self {
        let mut scopes = Scopes {
            set_of: vec![EMPTY; graph.len()],
            starts: vec![0; 3],
            members: Vec::new(),
            derived: HashMap::default(),
        };
        for id in (0..graph.len()).map(Id::new) {
            scopes.set_of[id.index()] = match graph.node(id) {
                Node::Input(slot) if is_finite(slot) => scopes.add(&[id]),
                node => {
                    let mut sets = SmallVec::<[u32; 8]>::new();
                    graph.for_each_operand(id, |operand| {
                        sets.extend(
                            Some(scopes.set_of[operand.index()]).filter(|&set| set != EMPTY),
                        )
                    });
                    let set = scopes.unite(graph, &mut sets);
                    let is_array = match node {
                        Node::Select { table, .. } => {
                            matches!(graph.node(graph.items(table)[0]), Node::List(_))
                        }
                        _ => matches!(node, Node::List(_) | Node::Call { .. }),
                    };
                    let sums_up = || {
                        value_count(graph, id) <= MOST_DERIVED_VALUES
                            && value_count(graph, id) < size(graph, scopes.members(set))
                    };
                    if scopes.members(set).len() > 1
                        && !is_array
                        && graph.facts(id).integer
                        && sums_up()
                    {
                        scopes.derived.insert(id, set);
                        scopes.add(&[id])
                    } else {
                        set
                    }
                }
            };
        }
        scopes
    }

    fn add(&mut self, members: &[Id]) -> u32 {
        self.members.extend_from_slice(members);
        self.starts.push(self.members.len() as u32);
        self.starts.len() as u32 - 2
    }

    fn members(&self, set: u32) -> &[Id] {
        &self.members[self.starts[set as usize] as usize..self.starts[set as usize + 1] as usize]
    }

    fn unite(&mut self, graph: &Graph, sets: &mut SmallVec<[u32; 8]>) -> u32 {
        sets.sort_unstable();
        sets.dedup();
        match sets[..] {
            [] => EMPTY,
            [TOO_WIDE, ..] => TOO_WIDE,
            [only] => only,
            _ => self
                .union(graph, sets.iter().copied())
                .map_or(TOO_WIDE, |members| self.add(&members)),
        }
    }

    fn union(&self, graph: &Graph, sets: impl Iterator<Item = u32>) -> Option<SmallVec<[Id; 4]>> {
        let mut members = SmallVec::new();
        for set in sets {
            members.extend_from_slice(self.members(Some(set).filter(|&set| set != TOO_WIDE)?));
        }
        members.sort_unstable();
        members.dedup();
        (size(graph, &members) <= LARGEST_TABLE && members.len() <= 14).then_some(members)
    }

    pub(super) fn is_affected(&self, node: Id) -> bool {
        self.set_of[node.index()] != EMPTY
    }

    /// The variables of some expressions, in increasing order; `None` if they are too many.
    pub(super) fn of(&self, graph: &Graph, nodes: &[Id]) -> Option<SmallVec<[Id; 4]>> {
        self.union(graph, nodes.iter().map(|node| self.set_of[node.index()]))
    }

    /// The variables that a derived one is a function of.
    pub(super) fn sources(&self, variable: Id) -> Option<&[Id]> {
        self.derived.get(&variable).map(|&set| self.members(set))
    }
}

fn size(graph: &Graph, variables: &[Id]) -> f64 {
    variables
        .iter()
        .map(|&variable| value_count(graph, variable))
        .product()
}
