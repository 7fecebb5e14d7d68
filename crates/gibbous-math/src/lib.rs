//! Distributions, special functions and random streams.

mod domain;
pub mod fit;
pub mod linalg;
pub mod multivariate;
mod pair;
mod real;
pub mod special;
mod stream;
mod univariate;

pub use domain::{Domain, DomainError, Parameter, Readable};
pub use multivariate::*;
pub use pair::Pair;
pub use real::Real;
pub use stream::{Key, Stream};
pub use univariate::Univariate;
