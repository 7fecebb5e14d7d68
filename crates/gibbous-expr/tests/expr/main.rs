//! Random expression graphs, against plain arithmetic and against their programs.

mod cancellation;
mod gradients;
mod plain;
mod programs;
mod random;
mod simplification;
