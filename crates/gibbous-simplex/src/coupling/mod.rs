//! Couplings of two copies of a chain, or of the copies from every start.

mod markovian;
mod perfect;
mod schedule;
mod subset;
mod two_phase;

pub use perfect::Rounds;
pub use schedule::Phases;
