//! A number that hides its value, to reach the branches that formulas take for expressions.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Multivariate, Parameters};
use crate::Real;

#[derive(Clone, Copy)]
struct Unknown {
    value: f64,
    is_data: bool,
}

/// The formula with everything hidden but the parameters that must be data, and zeros.
pub(super) fn hidden_formula(distribution: Multivariate, x: &[f64], p: Parameters) -> Option<f64> {
    let hide = |values: &[f64], fixed: bool| -> Vec<Unknown> {
        values
            .iter()
            .map(|&value| Unknown {
                value,
                is_data: fixed || value == 0.0,
            })
            .collect()
    };
    let p: Vec<_> = p
        .iter()
        .zip(distribution.parameters())
        .map(|(p, it)| hide(p, it.fixed))
        .collect();
    let p: Vec<&[Unknown]> = p.iter().map(Vec::as_slice).collect();
    distribution
        .formula(&hide(x, false), &p)
        .map(|result| result.value)
}

fn values(elements: &[Unknown]) -> Vec<f64> {
    elements.iter().map(|x| x.value).collect()
}

impl From<f64> for Unknown {
    fn from(value: f64) -> Self {
        Self {
            value,
            is_data: false,
        }
    }
}

impl Neg for Unknown {
    type Output = Self;
    fn neg(self) -> Self {
        (-self.value).into()
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Into<Unknown>> $operator<T> for Unknown {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                self.value.$method(other.into().value).into()
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

macro_rules! forward {
    ($($method:ident($($argument:ident)?)),*) => {$(
        fn $method(self $(, $argument: Self)?) -> Self {
            Real::$method(self.value $(, $argument.value)?).into()
        }
    )*};
}

impl Real for Unknown {
    forward!(
        times(other),
        pow(exponent),
        equals(other),
        require_non_negative()
    );
    forward!(square(), abs(), sqrt(), exp(), ln(), ln_1p());
    forward!(ln_gamma(), softplus(), ln_phi(), ln_1m_exp());

    fn known(self) -> Option<f64> {
        self.is_data.then_some(self.value)
    }

    fn select(self, table: &[Self]) -> Self {
        self.value.select(&values(table)).into()
    }

    fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        f64::sum(terms.into_iter().map(|x| x.value)).into()
    }

    fn ln_det(matrix: &[Self], n: usize) -> Self {
        f64::ln_det(&values(matrix), n).into()
    }

    fn inverse(matrix: &[Self], n: usize) -> Vec<Self> {
        f64::inverse(&values(matrix), n)
            .into_iter()
            .map(Self::from)
            .collect()
    }
}
