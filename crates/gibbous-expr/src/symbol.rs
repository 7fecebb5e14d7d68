//! Expressions with operators, so that the formulas of distributions can build them.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use gibbous_math::Real;
use smallvec::SmallVec;

use crate::{Binary, Function, Graph, Unary, Value};

/// A [`Value`] together with its graph.
#[derive(Clone, Copy)]
pub struct Symbol<'a, 'g> {
    pub value: Value,
    /// Constants made by a formula have none.
    graph: Option<&'a RefCell<&'g mut Graph>>,
}

/// Lends a graph to symbols.
pub struct Symbols<'g>(RefCell<&'g mut Graph>);

impl<'g> Symbols<'g> {
    pub fn new(graph: &'g mut Graph) -> Self {
        Symbols(RefCell::new(graph))
    }

    #[inline]
    pub fn of(&self, value: Value) -> Symbol<'_, 'g> {
        Symbol {
            value,
            graph: Some(&self.0),
        }
    }

    pub fn all(&self, values: &[Value]) -> SmallVec<[Symbol<'_, 'g>; 4]> {
        values.iter().map(|&value| self.of(value)).collect()
    }
}

impl Symbol<'_, '_> {
    /// Runs `build` in the graph of `operands`; if they are all bare constants, any graph will do.
    #[inline]
    fn within<T>(operands: &[Self], build: impl FnOnce(&mut Graph) -> T) -> (T, Self) {
        let graph = operands.iter().find_map(|operand| operand.graph);
        let built = match graph {
            Some(graph) => build(&mut graph.borrow_mut()),
            None => build(&mut Graph::default()),
        };
        (
            built,
            Symbol {
                value: Value::ZERO,
                graph,
            },
        )
    }

    #[inline]
    fn build(operands: &[Self], build: impl FnOnce(&mut Graph) -> Value) -> Self {
        let (value, home) = Self::within(operands, build);
        Symbol { value, ..home }
    }

    #[inline]
    fn unary(self, operation: Unary) -> Self {
        Self::build(&[self], |graph| graph.unary(operation, self.value))
    }

    #[inline]
    fn binary(self, operation: Binary, other: Self) -> Self {
        Self::build(&[self, other], |graph| {
            graph.binary(operation, self.value, other.value)
        })
    }
}

fn values(symbols: &[Symbol]) -> Vec<Value> {
    symbols.iter().map(|symbol| symbol.value).collect()
}

impl From<f64> for Symbol<'_, '_> {
    #[inline]
    fn from(number: f64) -> Self {
        Symbol {
            value: Value::constant(number),
            graph: None,
        }
    }
}

impl Neg for Symbol<'_, '_> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Symbol {
            value: -self.value,
            ..self
        }
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident, $build:ident) => {
        impl<T: Into<Self>> $operator<T> for Symbol<'_, '_> {
            type Output = Self;

            #[inline]
            fn $method(self, other: T) -> Self {
                let other = other.into();
                Self::build(&[self, other], |graph| {
                    graph.$build(self.value, other.value)
                })
            }
        }
    };
}

operator!(Add, add, add);
operator!(Sub, sub, subtract);
operator!(Mul, mul, multiply);
operator!(Div, div, divide);

macro_rules! unary {
    ($($method:ident => $operation:ident),*) => {
        $(fn $method(self) -> Self {
            self.unary(Unary::$operation)
        })*
    };
}

impl Real for Symbol<'_, '_> {
    unary!(square => Square, abs => Abs, sqrt => Sqrt, exp => Exp, ln => Ln, ln_1p => Ln1p);
    unary!(ln_gamma => LnGamma, softplus => Softplus, ln_phi => LnPhi, ln_1m_exp => Ln1mExp);
    unary!(require_non_negative => RequireNonNegative, require_positive => RequirePositive);

    fn known(self) -> Option<f64> {
        self.value.known()
    }

    fn times(self, other: Self) -> Self {
        self * other
    }

    fn pow(self, exponent: Self) -> Self {
        self.binary(Binary::Power, exponent)
    }

    fn ln_rising(self, n: Self) -> Self {
        // Sums over counts look for plain log gammas of them.
        let has_count = Self::within(&[self, n], |graph| {
            graph.facts_of(self.value).integer || n.known().is_none()
        })
        .0;
        if has_count {
            (self + n).ln_gamma() - self.ln_gamma()
        } else {
            self.binary(Binary::LnRising, n)
        }
    }

    fn equals(self, other: Self) -> Self {
        self.binary(Binary::Equal, other)
    }

    fn select(self, table: &[Self]) -> Self {
        let home = table
            .iter()
            .copied()
            .find(|item| item.graph.is_some())
            .unwrap_or(self);
        Self::build(&[self, home], |graph| {
            let table = graph.list_of(&values(table));
            graph.select(self.value, table)
        })
    }

    fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        let terms: SmallVec<[Self; 8]> = terms.into_iter().collect();
        Self::build(&terms, |graph| {
            graph.sum(terms.iter().map(|term| term.value))
        })
    }

    fn ln_det(matrix: &[Self], _: usize) -> Self {
        Self::build(matrix, |graph| {
            graph.scalar_call(Function::LnDet, &values(matrix))
        })
    }

    fn inverse(matrix: &[Self], n: usize) -> Vec<Self> {
        let (inverse, home) = Self::within(matrix, |graph| {
            graph.call(Function::Inverse, &[&values(matrix)], n * n)
        });
        inverse
            .into_iter()
            .map(|value| Symbol { value, ..home })
            .collect()
    }
}
