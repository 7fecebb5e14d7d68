//! Random expression graphs, against plain arithmetic and against their programs.

mod plain;
mod programs;
mod random;
mod simplification;
