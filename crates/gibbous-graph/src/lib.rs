//! BUGS models unrolled into graphs of expressions and factors.
//!
//! [`Model::compile`] turns text and data into a [`Model`]; [`Densities`] turns its factors into
//! expressions; [`Dependence`] says which factors an unknown reaches.

mod density;
mod dependence;
mod deviations;
mod fault;
mod model;
mod rewrite;
mod unroll;
mod variable;

pub use density::{Densities, add_censored, ln_mass, support};
pub use dependence::{Dependence, Reach};
pub use fault::Evaluated;
pub use model::{Factor, Law, Model, Unknown};
pub use variable::{Dims, Element, Variable, elements_of, suggestion};
