//! Which factors shape the posterior, and which of them each unknown reaches.

use gibbous_expr::{Id, Node};
use gibbous_math::Multivariate;
use gibbous_syntax::Error;

use crate::{Law, Model};

impl Model {
    /// Marks the factors that are data or have data below them.
    pub(crate) fn mark_informative(&mut self) -> Result<(), Error> {
        let mut needed = vec![false; self.graph.len()];
        let mark = |model: &mut Model, factor: u32, needed: &mut [bool]| {
            if !std::mem::replace(&mut model.factors[factor as usize].is_informative, true) {
                model
                    .factor(factor)
                    .arguments
                    .iter()
                    .for_each(|argument| needed[argument.index()] = true);
            }
        };
        for index in 0..self.factor_count() {
            if self.factors[index as usize].is_observed || self.factors[index as usize].is_censored
            {
                mark(self, index, &mut needed);
            }
        }
        for id in (0..self.graph.len()).rev().map(Id::new) {
            match self.graph.node(id) {
                _ if !needed[id.index()] => {}
                Node::Input(slot) => mark(self, self.unknowns[slot as usize].factor, &mut needed),
                _ => self
                    .graph
                    .for_each_operand(id, |operand| needed[operand.index()] = true),
            }
        }
        let is_improper = |law| match law {
            Law::Scalar(law) => !law.is_proper(),
            law => law == Law::Array(Multivariate::CarL1),
        };
        let is_adrift = |&index: &u32| {
            !self.factor(index).is_informative && is_improper(self.factor(index).law)
        };
        match (0..self.factor_count()).find(is_adrift) {
            Some(index) => {
                let (name, law) = (self.factor_name(index), self.factor(index).law.name());
                let message =
                    format!("`{name}` has the improper prior `{law}`, and no data depend on it");
                Err(self.error_at(index, message).help("give it a proper prior"))
            }
            None => Ok(()),
        }
    }

    /// The informative factors, parents first.
    pub fn informative_factors(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.factor_count()).filter(|&index| self.factors[index as usize].is_informative)
    }
}

/// Marks a factor among the users of a node.
const FACTOR: u32 = 1 << 31;

/// The edges from each node to its users, kept only where they lead to an informative factor.
pub struct Dependence {
    starts: Vec<u32>,
    users: Vec<u32>,
}

/// What a search reached, and its memory for the next one.
#[derive(Default)]
pub struct Reach {
    /// In no particular order, the origins included.
    pub nodes: Vec<Id>,
    /// In increasing order.
    pub factors: Vec<u32>,
    seen: Vec<bool>,
}

impl Reach {
    fn restart(&mut self, node_count: usize) {
        self.seen.resize(node_count, false);
        self.nodes
            .drain(..)
            .for_each(|node| self.seen[node.index()] = false);
        self.factors.clear();
    }

    pub fn contains(&self, node: Id) -> bool {
        self.seen[node.index()]
    }

    #[inline]
    fn visit(&mut self, node: Id) {
        if !std::mem::replace(&mut self.seen[node.index()], true) {
            self.nodes.push(node);
        }
    }

    /// Finds all that `roots` are computed from, down to the unknowns.
    pub fn search_up(&mut self, model: &Model, roots: impl IntoIterator<Item = Id>) {
        self.restart(model.graph.len());
        roots.into_iter().for_each(|root| self.visit(root));
        let mut next = 0;
        while let Some(&node) = self.nodes.get(next) {
            next += 1;
            model
                .graph
                .for_each_operand(node, |operand| self.visit(operand));
        }
    }

    /// Finds the nodes and informative factors that change with the unknowns in `slots`.
    pub fn search_down(&mut self, model: &Model, dependence: &Dependence, slots: &[u32]) {
        self.restart(model.graph.len());
        slots
            .iter()
            .for_each(|&slot| self.visit(model.unknowns[slot as usize].node));
        let mut next = 0;
        while let Some(&node) = self.nodes.get(next) {
            next += 1;
            for &user in dependence.users(node) {
                if user >= FACTOR {
                    self.factors.push(user - FACTOR)
                } else {
                    self.visit(Id::new(user as usize))
                }
            }
        }
        self.factors.sort();
        self.factors.dedup();
    }
}

impl Dependence {
    pub fn of(model: &Model) -> Self {
        let count = model.graph.len();
        // Each node's entry is first its count of users, then the end of its run, then the start.
        let mut starts = vec![0u32; count + 1];
        for_each_edge(model, |operand, _| starts[operand.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut users = vec![0; total as usize];
        for_each_edge(model, |operand, user| {
            starts[operand.index()] -= 1;
            users[starts[operand.index()] as usize] = user;
        });
        Dependence { starts, users }
    }

    /// The one node that uses this one, factors aside.
    pub fn only_user(&self, node: Id) -> Option<Id> {
        let mut users = self.users(node).iter().filter(|&&user| user < FACTOR);
        users
            .next()
            .filter(|_| users.next().is_none())
            .map(|&user| Id::new(user as usize))
    }

    #[inline]
    fn users(&self, node: Id) -> &[u32] {
        &self.users[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}

/// Visits edges from the last user to the first.
fn for_each_edge(model: &Model, mut visit: impl FnMut(Id, u32)) {
    let graph = &model.graph;
    let mut needed = vec![false; graph.len()];
    let mut edge = |operand: Id, user: u32, needed: &mut [bool]| {
        if !matches!(graph.node(operand), Node::Constant(_)) {
            needed[operand.index()] = true;
            visit(operand, user);
        }
    };
    for index in (0..model.factor_count())
        .rev()
        .filter(|&index| model.factors[index as usize].is_informative)
    {
        model
            .factor(index)
            .arguments
            .iter()
            .for_each(|&argument| edge(argument, FACTOR + index, &mut needed));
    }
    for user in (0..graph.len()).rev() {
        if needed[user] {
            graph.for_each_operand(Id::new(user), |operand| {
                edge(operand, user as u32, &mut needed)
            });
        }
    }
}
