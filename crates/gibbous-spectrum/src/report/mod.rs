//! What the analyses return.

mod design;
mod mixing;
mod spectrum;
mod text;

pub use design::{Design, Proposal, Row};
pub use mixing::{Mixing, Point};
pub use spectrum::{
    Commutation, Eigenvalue, Loading, MarginalChain, MarginalKernel, Reducibility, Slowest,
    Spectrum, Variance,
};
pub(crate) use text::figure;
