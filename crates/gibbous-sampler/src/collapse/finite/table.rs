//! Log densities at every joint value of a few finite variables.

use gibbous_expr::{Binary, Copier, Graph, Id, Inputs, Unary, Value};
use gibbous_graph::{Densities, Model};
use smallvec::SmallVec;

use super::scope::{Scopes, value_count};

pub(super) const IMPOSSIBLE: Value = Value::constant(f64::NEG_INFINITY);

/// A finite variable of one component.
pub(super) struct Variable {
    pub(super) node: Id,
    /// The values that no table has ruled out.
    pub(super) values: SmallVec<[f64; 4]>,
}

impl Variable {
    pub(super) fn new(graph: &Graph, node: Id) -> Self {
        Variable {
            node,
            values: (0..value_count(graph, node) as u32)
                .map(|k| graph.facts(node).low() + f64::from(k))
                .collect(),
        }
    }
}

pub(super) struct Table {
    /// Positions among the component's variables, in increasing order. The first varies fastest.
    pub(super) scope: SmallVec<[u32; 4]>,
    pub(super) entries: SmallVec<[Value; 4]>,
    /// A factor that it comes from.
    pub(super) origin: u32,
}

pub(super) fn is_impossible(entry: Value) -> bool {
    !(entry.offset > f64::NEG_INFINITY)
}

/// Steps through the joint values of a scope, the first variable fastest.
pub(super) fn advance(digits: &mut [usize], sizes: impl Iterator<Item = usize>) {
    for (digit, size) in digits.iter_mut().zip(sizes) {
        *digit += 1;
        if *digit < size {
            return;
        }
        *digit = 0;
    }
}

/// What a table is of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Factor(u32),
    /// A derived variable has to equal its expression.
    Definition(Id),
}

/// Gives variables their values, and leaves what depends on none of them as it is.
struct Assignment<'a> {
    scopes: &'a Scopes,
    graph: &'a Graph,
    values: &'a [(Id, f64)],
}

impl Inputs for Assignment<'_> {
    fn shortcut(&self, node: Id) -> Option<Value> {
        if !self.scopes.is_affected(node) {
            return Some(self.graph.value(node));
        }
        self.values
            .iter()
            .find(|&&(variable, _)| variable == node)
            .map(|&(_, value)| Value::constant(value))
    }

    fn replace(&mut self, _: &mut Copier, node: Id, _: u32) -> Value {
        Value::of(node)
    }
}

/// Builds tables in a graph that starts as a copy of the model's.
pub(super) struct Tabulator<'a> {
    model: &'a Model,
    scopes: &'a Scopes,
    pub(super) copier: Copier<'a>,
    densities: Densities,
    terms: Vec<Value>,
}

impl<'a> Tabulator<'a> {
    pub(super) fn new(model: &'a Model, scopes: &'a Scopes) -> Self {
        Tabulator {
            model,
            scopes,
            copier: Copier::onto(model.graph(), model.graph().clone()),
            densities: Densities::default(),
            terms: Vec::new(),
        }
    }

    /// The product of sources that have one scope.
    pub(super) fn table(
        &mut self,
        variables: &[Variable],
        scope: &[u32],
        sources: &[Source],
        origin: u32,
    ) -> Table {
        let own = || scope.iter().map(|&position| &variables[position as usize]);
        let (mut digits, mut entries) = (
            SmallVec::<[usize; 4]>::from_elem(0, scope.len()),
            SmallVec::new(),
        );
        for _ in 0..own().map(|variable| variable.values.len()).product() {
            let values: SmallVec<[_; 4]> = own()
                .zip(&digits)
                .map(|(variable, &digit)| (variable.node, variable.values[digit]))
                .collect();
            entries.push(self.entry(&values, sources));
            advance(&mut digits, own().map(|variable| variable.values.len()));
        }
        Table {
            scope: scope.into(),
            entries,
            origin,
        }
    }

    fn entry(&mut self, values: &[(Id, f64)], sources: &[Source]) -> Value {
        let (model, scopes) = (self.model, self.scopes);
        let mark = self.copier.target.len();
        self.terms.clear();
        self.copier.forget();
        for &source in sources {
            let first = self.terms.len();
            match source {
                // Definitions sort last, so no factor sees a derived variable's expression.
                Source::Definition(derived) => {
                    let (own, others): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) = values
                        .iter()
                        .copied()
                        .partition(|&(variable, _)| variable == derived);
                    self.copier.forget();
                    self.copier.copy(
                        [derived],
                        &mut Assignment {
                            scopes,
                            graph: model.graph(),
                            values: &others,
                        },
                    );
                    let computed = self.copier.get(derived);
                    let agrees = self.copier.target.binary(
                        Binary::Equal,
                        computed,
                        Value::constant(own[0].1),
                    );
                    self.terms
                        .push(self.copier.target.unary(Unary::RequirePositive, agrees));
                }
                Source::Factor(index) => {
                    let factor = model.factor(index);
                    self.copier.copy(
                        factor.arguments.iter().copied(),
                        &mut Assignment {
                            scopes,
                            graph: model.graph(),
                            values,
                        },
                    );
                    self.densities
                        .factor(&mut self.copier, &factor, &mut self.terms);
                }
            }
            if self.terms[first..].iter().any(|&term| is_impossible(term)) {
                return IMPOSSIBLE;
            }
        }
        self.copier.target.sum_of_new(self.terms.drain(..), mark)
    }
}

impl Table {
    /// For each variable of the scope, which of its values some entry allows.
    pub(super) fn support(&self, variables: &[Variable]) -> SmallVec<[SmallVec<[bool; 16]>; 4]> {
        let sizes = || {
            self.scope
                .iter()
                .map(|&position| variables[position as usize].values.len())
        };
        let mut support: SmallVec<[SmallVec<[bool; 16]>; 4]> = sizes()
            .map(|size| SmallVec::from_elem(false, size))
            .collect();
        let mut digits = SmallVec::<[usize; 4]>::from_elem(0, self.scope.len());
        for &entry in &self.entries {
            support
                .iter_mut()
                .zip(&digits)
                .for_each(|(allowed, &digit)| allowed[digit] |= !is_impossible(entry));
            advance(&mut digits, sizes());
        }
        support
    }

    /// Drops the entries at the values of one variable that are not `kept`.
    pub(super) fn restrict(&mut self, variables: &[Variable], variable: u32, kept: &[bool]) {
        let before = self
            .scope
            .iter()
            .take_while(|&&position| position != variable);
        let stride: usize = before
            .map(|&position| variables[position as usize].values.len())
            .product();
        let mut position = 0;
        self.entries.retain(|_| {
            position += 1;
            kept[(position - 1) / stride % kept.len()]
        });
    }
}
