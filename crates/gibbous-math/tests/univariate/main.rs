//! Every scalar distribution against mpmath, against itself, and against its own draws.

mod draws;
mod edges;
mod fixtures;
mod values;
