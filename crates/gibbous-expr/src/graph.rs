//! Storage for expressions, in which equal ones are one node.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::{Binary, Facts, Function, Id, Unary, Value};

/// A node and its operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node<'a> {
    Constant(f64),
    /// An element of the state.
    Input(u32),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    /// `offset + weights . terms`, with terms in increasing order.
    Linear {
        offset: f64,
        terms: &'a [Id],
        weights: &'a [f64],
    },
    /// An array. Its items may be lists.
    List(&'a [Id]),
    /// The item of a list at a position counted from 1; NaN if there is none.
    Select {
        index: Id,
        table: Id,
    },
    /// `arguments` is a list of lists. The results are the [`Node::Item`]s that follow this node.
    Call {
        function: Function,
        arguments: Id,
        results: u32,
    },
    Item {
        call: Id,
    },
}

#[derive(Clone, Copy, Debug)]
enum Stored {
    Constant(f64),
    Input(u32),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    /// The offset comes first among the weights.
    Linear {
        terms: u32,
        weights: u32,
        len: u32,
    },
    List {
        items: u32,
        len: u32,
    },
    Select {
        index: Id,
        table: Id,
    },
    Call {
        function: Function,
        arguments: Id,
        results: u32,
    },
    Item {
        call: Id,
    },
}

/// Scalar expressions over a state vector.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<Stored>,
    facts: Vec<Facts>,
    ids: Vec<Id>,
    weights: Vec<f64>,
    /// Each node with its hash, so that growing the table reads no nodes.
    shared: HashTable<(u32, Id)>,
    /// Tables with an operation applied to each item, or to its complement.
    pub(crate) mapped_tables: HashMap<(Id, Unary, bool), Id>,
    pub(crate) scratch: Vec<(Id, f64)>,
}

fn hash(node: Node) -> u32 {
    let mut hasher = FixedState::default().build_hasher();
    let pair = |a: Id, b: Id| u64::from(a.0) << 32 | u64::from(b.0);
    match node {
        Node::Constant(number) => number.to_bits().hash(&mut hasher),
        Node::Input(slot) => (1u8, slot).hash(&mut hasher),
        Node::Unary(operation, a) => (operation, a).hash(&mut hasher),
        Node::Binary(operation, a, b) => (operation as u8, pair(a, b)).hash(&mut hasher),
        Node::Linear {
            offset,
            terms,
            weights,
        } => {
            offset.to_bits().hash(&mut hasher);
            for (term, weight) in terms.iter().zip(weights) {
                hasher.write_u128(u128::from(term.0) << 64 | u128::from(weight.to_bits()));
            }
        }
        Node::List(items) => items.hash(&mut hasher),
        Node::Select { index, table } => (255u8, pair(index, table)).hash(&mut hasher),
        Node::Call {
            function,
            arguments,
            ..
        } => (function, arguments).hash(&mut hasher),
        Node::Item { .. } => unreachable!("items are made with their call"),
    }
    (hasher.finish() >> 16) as u32
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Graph {
    /// An empty graph with room for this many nodes.
    pub fn with_capacity(nodes: usize) -> Self {
        Graph {
            nodes: Vec::with_capacity(nodes),
            facts: Vec::with_capacity(nodes),
            ids: Vec::with_capacity(2 * nodes),
            weights: Vec::with_capacity(3 * nodes),
            shared: HashTable::with_capacity(nodes),
            ..Graph::default()
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Nodes plus operands: a measure of memory and of work.
    pub fn size(&self) -> usize {
        self.nodes.len() + self.ids.len()
    }

    #[inline(always)]
    pub fn node(&self, id: Id) -> Node<'_> {
        match self.nodes[id.index()] {
            Stored::Constant(number) => Node::Constant(number),
            Stored::Input(slot) => Node::Input(slot),
            Stored::Unary(operation, a) => Node::Unary(operation, a),
            Stored::Binary(operation, a, b) => Node::Binary(operation, a, b),
            Stored::Linear {
                terms,
                weights,
                len,
            } => Node::Linear {
                offset: self.weights[weights as usize],
                terms: &self.ids[terms as usize..][..len as usize],
                weights: &self.weights[weights as usize + 1..][..len as usize],
            },
            Stored::List { items, len } => Node::List(&self.ids[items as usize..][..len as usize]),
            Stored::Select { index, table } => Node::Select { index, table },
            Stored::Call {
                function,
                arguments,
                results,
            } => Node::Call {
                function,
                arguments,
                results,
            },
            Stored::Item { call } => Node::Item { call },
        }
    }

    #[inline(always)]
    pub fn for_each_operand(&self, id: Id, mut visit: impl FnMut(Id)) {
        match self.node(id) {
            Node::Constant(_) | Node::Input(_) => {}
            Node::Unary(_, a) | Node::Call { arguments: a, .. } | Node::Item { call: a } => {
                visit(a)
            }
            Node::Binary(_, a, b) | Node::Select { index: a, table: b } => {
                visit(a);
                visit(b);
            }
            Node::Linear { terms: items, .. } | Node::List(items) => {
                items.iter().copied().for_each(visit)
            }
        }
    }

    /// The items of a list.
    pub fn items(&self, list: Id) -> &[Id] {
        match self.node(list) {
            Node::List(items) => items,
            other => panic!("expected a list, found {other:?}"),
        }
    }

    #[inline(always)]
    pub fn facts(&self, id: Id) -> Facts {
        self.facts[id.index()]
    }

    #[inline]
    pub fn facts_of(&self, value: Value) -> Facts {
        match value.node() {
            None => Facts::constant(value.offset),
            Some(id) if value == Value::of(id) => self.facts(id),
            Some(id) => Facts::linear(value.offset, [(self.facts(id), value.scale)].into_iter()),
        }
    }

    #[inline]
    pub fn is_varying(&self, value: Value) -> bool {
        value.node().is_some_and(|id| self.facts(id).varying)
    }

    /// The node as a value, with constants and one-term sums unwrapped.
    #[inline(always)]
    pub fn value(&self, id: Id) -> Value {
        match self.node(id) {
            Node::Constant(number) => Value::constant(number),
            Node::Linear {
                offset,
                terms: &[term],
                weights,
            } => Value::of(term).scaled(weights[0]).shifted(offset),
            _ => Value::of(id),
        }
    }

    pub fn values(&self, list: Id) -> Vec<Value> {
        self.items(list)
            .iter()
            .map(|&item| self.value(item))
            .collect()
    }

    /// Frees the memory that only adding nodes needs. Nodes added later may repeat earlier ones.
    pub fn freeze(&mut self) {
        self.shared = HashTable::new();
        self.mapped_tables = HashMap::default();
    }

    /// The element `slot` of the state.
    pub fn input(&mut self, slot: u32, facts: Facts) -> Id {
        self.intern(Node::Input(slot), |_| facts)
    }

    pub fn list(&mut self, items: &[Id]) -> Id {
        self.intern(Node::List(items), |graph| {
            items.iter().fold(Facts::constant(f64::NAN), |all, &item| {
                all.union(graph.facts(item))
            })
        })
    }

    /// Records that the items of a list always add up to 1.
    pub fn mark_simplex(&mut self, list: Id) {
        self.facts[list.index()].is_simplex = true;
    }

    pub fn list_of(&mut self, values: &[Value]) -> Id {
        let items: smallvec::SmallVec<[Id; 16]> =
            values.iter().map(|&value| self.id(value)).collect();
        self.list(&items)
    }

    /// Finds or adds a node exactly as given.
    #[inline]
    pub(crate) fn intern(&mut self, node: Node, facts: impl FnOnce(&Graph) -> Facts) -> Id {
        let hash = hash(node);
        let same = |&(other_hash, other): &(u32, Id)| {
            other_hash == hash
                && match (self.node(other), node) {
                    (Node::Constant(a), Node::Constant(b)) => a.to_bits() == b.to_bits(),
                    (a, b) => a == b,
                }
        };
        if let Some(&(_, id)) = self.shared.find(widen(hash), same) {
            return id;
        }
        let id = self.push(node, facts(self));
        self.shared
            .insert_unique(widen(hash), (hash, id), |&(hash, _)| widen(hash));
        if let Node::Call { results, .. } = node {
            for _ in 0..results {
                self.push(Node::Item { call: id }, self.facts(id));
            }
        }
        id
    }

    #[inline]
    fn push(&mut self, node: Node, facts: Facts) -> Id {
        let start = self.ids.len() as u32;
        let stored = match node {
            Node::Constant(number) => Stored::Constant(number),
            Node::Input(slot) => Stored::Input(slot),
            Node::Unary(operation, a) => Stored::Unary(operation, a),
            Node::Binary(operation, a, b) => Stored::Binary(operation, a, b),
            Node::Linear {
                offset,
                terms,
                weights,
            } => {
                let stored = Stored::Linear {
                    terms: start,
                    weights: self.weights.len() as u32,
                    len: terms.len() as u32,
                };
                self.ids.extend_from_slice(terms);
                self.weights.push(offset);
                self.weights.extend_from_slice(weights);
                stored
            }
            Node::List(items) => {
                self.ids.extend_from_slice(items);
                Stored::List {
                    items: start,
                    len: items.len() as u32,
                }
            }
            Node::Select { index, table } => Stored::Select { index, table },
            Node::Call {
                function,
                arguments,
                results,
            } => Stored::Call {
                function,
                arguments,
                results,
            },
            Node::Item { call } => Stored::Item { call },
        };
        self.nodes.push(stored);
        self.facts.push(facts);
        Id::new(self.nodes.len() - 1)
    }
}
