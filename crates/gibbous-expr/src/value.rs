//! Handles to expressions.

use std::ops::Neg;

/// A node of a [`Graph`](crate::Graph). Operands always have smaller ids than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(crate) u32);

impl Id {
    const NONE: Id = Id(u32::MAX);

    #[inline]
    pub fn new(index: usize) -> Self {
        Id(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// `offset + scale * node`, or a constant. Arithmetic with constants needs no new node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    node: Id,
    pub scale: f64,
    pub offset: f64,
}

impl Value {
    pub const ZERO: Value = Value::constant(0.0);
    pub const ONE: Value = Value::constant(1.0);

    #[inline]
    pub const fn constant(number: f64) -> Self {
        Value {
            node: Id::NONE,
            scale: 0.0,
            offset: number,
        }
    }

    #[inline]
    pub fn of(node: Id) -> Self {
        Value {
            node,
            scale: 1.0,
            offset: 0.0,
        }
    }

    #[inline]
    pub fn node(self) -> Option<Id> {
        (self.node != Id::NONE).then_some(self.node)
    }

    #[inline]
    pub fn known(self) -> Option<f64> {
        (self.node == Id::NONE).then_some(self.offset)
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.known() == Some(0.0)
    }

    /// The product with a finite constant.
    #[inline]
    pub fn scaled(self, factor: f64) -> Self {
        if factor == 0.0 {
            return Value::ZERO;
        }
        Value {
            node: self.node,
            scale: self.scale * factor,
            offset: self.offset * factor,
        }
    }

    #[inline]
    pub fn shifted(self, term: f64) -> Self {
        Value {
            offset: self.offset + term,
            ..self
        }
    }

    /// `1 - self`.
    #[inline]
    pub fn complement(self) -> Self {
        (-self).shifted(1.0)
    }
}

impl Neg for Value {
    type Output = Value;

    #[inline]
    fn neg(self) -> Value {
        // Subtracting keeps zeros positive, so that equal values have equal bits.
        Value {
            node: self.node,
            scale: 0.0 - self.scale,
            offset: 0.0 - self.offset,
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Value::constant(number)
    }
}
