//! The solvers against dense computations, known figures and closed forms.
//!
//! Targets are random but seeded, and every check is a theorem with a tolerance for rounding, so
//! a correct solver has no false alarms on any seed short of a nearly defective matrix.

mod dense;
mod design;
mod figures;
mod fixtures;
mod large;
mod mixing;
mod refusals;
mod theorems;
