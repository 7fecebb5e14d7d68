//! Copying expressions from one graph into another, with their inputs replaced.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::{Graph, Id, Node, Value};

/// Says what an input of the source graph becomes.
pub trait Inputs {
    /// Nodes of the source, all earlier than the input, that its replacement is made from.
    fn needs(&self, _slot: u32) -> &[Id] {
        &[]
    }

    /// What a node becomes, if that is known without looking at its operands.
    fn shortcut(&self, _node: Id) -> Option<Value> {
        None
    }

    fn replace(&mut self, copier: &mut Copier, node: Id, slot: u32) -> Value;
}

impl<F: FnMut(&mut Graph, Id, u32) -> Value> Inputs for F {
    fn replace(&mut self, copier: &mut Copier, node: Id, slot: u32) -> Value {
        self(&mut copier.target, node, slot)
    }
}

/// Builds a small graph from parts of a large one. Copies are simplified afresh.
pub struct Copier<'a> {
    source: &'a Graph,
    pub target: Graph,
    copies: HashMap<Id, Value>,
    order: Vec<Id>,
}

impl<'a> Copier<'a> {
    /// `nodes` is about how many will be copied.
    pub fn new(source: &'a Graph, nodes: usize) -> Self {
        let copies = HashMap::with_capacity_and_hasher(nodes, Default::default());
        Copier {
            source,
            target: Graph::with_capacity(2 * nodes),
            copies,
            order: Vec::new(),
        }
    }

    /// Copies into a graph that has nodes already.
    pub fn onto(source: &'a Graph, target: Graph) -> Self {
        Copier {
            source,
            target,
            copies: HashMap::default(),
            order: Vec::new(),
        }
    }

    /// Forgets what has been copied, so that it can be copied again with other inputs.
    pub fn forget(&mut self) {
        // Clearing costs as much as the capacity, which one large copy would leave large for all.
        let len = self.copies.len();
        self.copies.clear();
        self.copies.shrink_to(4 * len.max(16));
    }

    /// Copies `roots` and all that they need, keeping their order in the source.
    pub fn copy(&mut self, roots: impl IntoIterator<Item = Id>, inputs: &mut impl Inputs) {
        let source = self.source;
        let mut order = std::mem::take(&mut self.order);
        let mut add = |id: Id, order: &mut Vec<Id>| {
            if !matches!(source.node(id), Node::Constant(_)) {
                self.copies.entry(id).or_insert_with(|| {
                    inputs.shortcut(id).unwrap_or_else(|| {
                        order.push(id);
                        Value::ZERO
                    })
                });
            }
        };
        roots.into_iter().for_each(|root| add(root, &mut order));
        let mut next = 0;
        while let Some(&id) = order.get(next) {
            next += 1;
            match source.node(id) {
                Node::Input(slot) => inputs
                    .needs(slot)
                    .iter()
                    .for_each(|&need| add(need, &mut order)),
                _ => source.for_each_operand(id, |operand| add(operand, &mut order)),
            }
        }
        order.sort_unstable();
        for id in order.drain(..) {
            let copy = match source.node(id) {
                Node::Input(slot) => inputs.replace(self, id, slot),
                Node::Item { .. } => continue,
                node => self.rebuild(id, node),
            };
            self.copies.insert(id, copy);
        }
        self.order = order;
    }

    /// The copy of a node that [`copy`](Self::copy) has reached.
    #[inline]
    pub fn get(&self, id: Id) -> Value {
        copy_of(self.source, &self.copies, id)
    }

    /// The same, as a node: what a list needs.
    pub fn id(&mut self, id: Id) -> Id {
        self.target.id(self.get(id))
    }

    fn rebuild(&mut self, id: Id, node: Node) -> Value {
        match node {
            Node::Unary(operation, a) => self.target.unary(operation, self.get(a)),
            Node::Binary(operation, a, b) => {
                self.target.binary(operation, self.get(a), self.get(b))
            }
            Node::Linear {
                offset,
                terms,
                weights,
            } => {
                let copies = terms
                    .iter()
                    .map(|&term| copy_of(self.source, &self.copies, term));
                let scaled = copies
                    .zip(weights)
                    .map(|(copy, &weight)| copy.scaled(weight));
                // The source has opened whatever inner sums are worth opening.
                self.target
                    .sum_merging(scaled.chain([Value::constant(offset)]), 0)
            }
            Node::List(items) => {
                let items: SmallVec<[Id; 16]> = items.iter().map(|&item| self.id(item)).collect();
                let list = self.target.list(&items);
                if self.source.facts(id).is_simplex {
                    self.target.mark_simplex(list);
                }
                Value::of(list)
            }
            Node::Select { index, table } => {
                let table = self.id(table);
                self.target.select(self.get(index), table)
            }
            Node::Call {
                function,
                arguments,
                results,
            } => {
                let arguments = self.id(arguments);
                let lists = self.target.items(arguments).to_vec();
                let items = self
                    .target
                    .call_on_lists(function, &lists, results as usize);
                self.copies
                    .extend((id.index() + 1..).map(Id::new).zip(items));
                Value::ZERO
            }
            Node::Constant(_) | Node::Input(_) | Node::Item { .. } => {
                unreachable!("leaves are not rebuilt")
            }
        }
    }
}

#[inline]
fn copy_of(source: &Graph, copies: &HashMap<Id, Value>, id: Id) -> Value {
    match source.node(id) {
        Node::Constant(number) => Value::constant(number),
        _ => copies[&id],
    }
}
