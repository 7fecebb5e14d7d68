//! How fast a scan converges, and which scan would be faster.

mod form;
mod frame;
mod joint;
mod labels;
mod target;

pub use form::{Exact, Form};
pub use gibbous_spectrum::{Block, Finite, Gaussian, Target as Law};
pub use joint::Joint;
pub use target::Target;
