//! Shared scalar expressions, compiled to batched column programs.
//!
//! A [`Graph`] holds expressions over a state vector, simplified as they are built. A [`Program`]
//! computes chosen ones on SIMD lanes. Nothing here knows of models.

mod build;
mod copy;
mod derivative;
mod evaluate;
mod facts;
mod function;
mod graph;
mod identity;
mod log_sum;
mod logarithm;
mod matrix;
mod operation;
mod population;
mod program;
mod series;
mod sum;
mod symbol;
mod value;

pub use copy::{Copier, Inputs};
pub use facts::Facts;
pub use function::Function;
pub use graph::{Graph, Node};
pub use matrix::transposed;
pub use operation::{Binary, Library, Unary};
pub use population::Population;
pub use program::{Cost, Memory, Program, Summation};
pub use series::Series;
pub use symbol::{Symbol, Symbols};
pub use value::{Id, Value};
