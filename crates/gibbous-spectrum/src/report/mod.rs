//! What the analyses return. Each result prints as text and serialises as JSON.

mod design;
mod mixing;
mod spectrum;
mod text;

pub use design::{Comparison, Design, Proposal, Row};
pub use mixing::{Mixing, Point};
pub use spectrum::{
    Commutation, Eigenvalue, Loading, MarginalChain, MarginalKernel, Reducibility, Slowest,
    Spectrum, Variance,
};
pub(crate) use text::figure;
