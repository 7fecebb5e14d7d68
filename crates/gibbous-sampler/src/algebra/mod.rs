//! Full conditionals as expressions, and the forms that they can be put in.
//!
//! A conditional's log density is split into terms, each a fixed coefficient times a varying
//! basis. Equal bases merge, which yields sufficient statistics, and the set of bases that is
//! left tells which family the conditional belongs to.

mod affine;
mod local;
mod products;
mod quadratic;
mod separate;

pub(crate) use local::{Lane, Local};
pub(crate) use quadratic::{Fidelity, Quadratic};
pub(crate) use separate::{Separator, Term, add_up};

/// Why a method does not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Refusal {
    /// The factor at fault, if it is one.
    pub(crate) factor: Option<u32>,
    /// Follows the factor's name, or stands alone.
    pub(crate) why: &'static str,
}

impl Refusal {
    pub(crate) fn at(term: &Term, why: &'static str) -> Self {
        Refusal {
            factor: Some(term.factor),
            why,
        }
    }

    pub(crate) fn because(why: &'static str) -> Self {
        Refusal { factor: None, why }
    }
}
