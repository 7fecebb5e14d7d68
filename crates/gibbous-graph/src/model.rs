//! A model with its data: a product of factors over shared expressions.

use gibbous_expr::{Graph, Id, Node};
use gibbous_math::{Multivariate, Space, Univariate};
use gibbous_syntax::ast::BoundsKind;
use gibbous_syntax::{Error, Source, Span};
use smallvec::SmallVec;

use crate::variable::{Dims, Variable};

/// What stands right of `~`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Law {
    Scalar(Univariate),
    /// Each parameter is a list; the weights of `dcat` may be a selection among lists.
    Array(Multivariate),
    /// Observed `dinterval`, with a scalar and a list of cut points.
    Interval,
    /// Observed `dround`, with a scalar and its digits.
    Round,
    /// Observed `dsum` or `sum`, with the total.
    Sum,
    /// What a rewrite leaves of the factors that it removed: a weight as the value, and a log density.
    Potential,
}

impl Law {
    pub fn name(self) -> &'static str {
        match self {
            Law::Scalar(law) => law.name(),
            Law::Array(law) => law.name(),
            Law::Interval => "dinterval",
            Law::Round => "dround",
            Law::Sum => "dsum",
            Law::Potential => "marginal density",
        }
    }
}

/// One `~` relation of the text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Statement {
    pub(crate) variable: u32,
    pub(crate) law: Law,
    pub(crate) bounds: Option<BoundsKind>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredFactor {
    pub(crate) statement: u32,
    /// The corners of the box of elements on the left.
    pub(crate) corners: [u32; 2],
    /// Where the value, the parameters and any two bounds start in the pool.
    pub(crate) arguments: u32,
    pub(crate) is_observed: bool,
    pub(crate) is_censored: bool,
    pub(crate) is_informative: bool,
    pub(crate) is_absorbed: bool,
}

/// One stochastic node: a value and the distribution it has.
#[derive(Clone, Copy, Debug)]
pub struct Factor<'a> {
    pub law: Law,
    /// A scalar, or a list. Observed elements are constants and the others are inputs.
    pub value: Id,
    pub parameters: &'a [Id],
    /// Inclusive, and infinite where there is none.
    pub bounds: Option<[Id; 2]>,
    /// The value, the parameters and the bounds.
    pub arguments: &'a [Id],
    /// At least one element is data.
    pub is_observed: bool,
    /// The bounds say where the value was seen to lie, so the density is not renormalised.
    pub is_censored: bool,
    /// It is data or has data below it. The other factors do not shape the posterior.
    pub is_informative: bool,
    /// A rewrite has moved its density elsewhere, and left it no arguments but its value.
    pub is_absorbed: bool,
    pub variable: usize,
    /// The same for all the factors that one relation of the text makes.
    pub statement: usize,
}

/// One element of the state.
#[derive(Clone, Copy, Debug)]
pub struct Unknown {
    pub node: Id,
    pub factor: u32,
    pub element: u32,
}

/// A BUGS model and its data, unrolled. Factors and unknowns come after their parents.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) source: Source,
    pub(crate) graph: Graph,
    pub(crate) variables: Vec<Variable>,
    pub(crate) statements: Vec<Statement>,
    pub(crate) factors: Vec<StoredFactor>,
    pub(crate) arguments: Vec<Id>,
    pub(crate) unknowns: Vec<Unknown>,
    pub(crate) warnings: Vec<String>,
    pub(crate) fingerprint: u64,
}

impl Model {
    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// In order of first mention.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    pub fn find_variable(&self, name: &str) -> Option<usize> {
        self.variables
            .iter()
            .position(|variable| variable.name == name)
    }

    /// By state slot.
    pub fn unknowns(&self) -> &[Unknown] {
        &self.unknowns
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Equal for the same text and the same data, however the files were laid out.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    pub fn factor_count(&self) -> u32 {
        self.factors.len() as u32
    }

    #[inline(always)]
    pub fn factor(&self, index: u32) -> Factor<'_> {
        let stored = self.factors[index as usize];
        let statement = self.statements[stored.statement as usize];
        let end = self
            .factors
            .get(index as usize + 1)
            .map_or(self.arguments.len(), |next| next.arguments as usize);
        let arguments = &self.arguments[stored.arguments as usize..end];
        let (parameters, bounds) = match (&arguments[1..], statement.bounds) {
            ([parameters @ .., low, high], Some(_)) => (parameters, Some([*low, *high])),
            (parameters, _) => (parameters, None),
        };
        Factor {
            law: statement.law,
            value: arguments[0],
            parameters,
            bounds,
            arguments: if stored.is_absorbed {
                &arguments[..1]
            } else {
                arguments
            },
            is_absorbed: stored.is_absorbed,
            is_observed: stored.is_observed,
            is_censored: stored.is_censored,
            is_informative: stored.is_informative,
            variable: statement.variable as usize,
            statement: stored.statement as usize,
        }
    }

    /// The factor that gives an unknown its prior.
    pub fn prior(&self, slot: u32) -> Factor<'_> {
        self.factor(self.unknowns[slot as usize].factor)
    }

    /// The nodes of a factor's value, in storage order.
    pub fn value_nodes(&self, index: u32) -> &[Id] {
        let factor = self.factor(index);
        match self.graph.node(factor.value) {
            Node::List(items) => items,
            _ => &factor.arguments[..1],
        }
    }

    /// The state slot that a node is, if it is an unknown.
    #[inline]
    pub fn slot(&self, node: Id) -> Option<u32> {
        match self.graph.node(node) {
            Node::Input(slot) => Some(slot),
            _ => None,
        }
    }

    /// The slots of a factor's unknown elements, each once.
    pub fn slots(&self, index: u32) -> SmallVec<[u32; 4]> {
        let mut slots: SmallVec<_> = self
            .value_nodes(index)
            .iter()
            .filter_map(|&node| self.slot(node))
            .collect();
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// Where the value of a factor lives. Every scalar law counts as real.
    pub fn space(&self, index: u32) -> Space {
        let factor = self.factor(index);
        let Law::Array(law) = factor.law else {
            return Space::Real;
        };
        law.space(
            &factor
                .parameters
                .iter()
                .map(|&list| array_len(&self.graph, list))
                .collect::<Dims>(),
        )
    }

    /// The first and last elements of its variable that a factor's value is.
    pub fn factor_corners(&self, index: u32) -> [usize; 2] {
        self.factors[index as usize]
            .corners
            .map(|corner| corner as usize)
    }

    /// Such as `y[3]` or `p[2,1:4]`.
    pub fn factor_name(&self, index: u32) -> String {
        let [first, last] = self.factor_corners(index);
        self.variables[self.factor(index).variable].box_name(first, last)
    }

    pub fn unknown_name(&self, slot: u32) -> String {
        self.variables[self.prior(slot).variable]
            .element_name(self.unknowns[slot as usize].element as usize)
    }

    pub fn line(&self, factor: u32) -> usize {
        self.source.line(self.span(factor))
    }

    /// An error that shows the relation of a factor.
    pub fn error_at(&self, factor: u32, message: impl Into<String>) -> Error {
        Error::new(message).at(&self.source, self.span(factor))
    }

    fn span(&self, factor: u32) -> Span {
        self.statements[self.factor(factor).statement].span
    }
}

/// The length of a list, or of each list that a selection chooses among.
pub(crate) fn array_len(graph: &Graph, array: Id) -> usize {
    match graph.node(array) {
        Node::Select { table, .. } => array_len(graph, graph.items(table)[0]),
        _ => graph.items(array).len(),
    }
}
