//! Distributions, special functions and random streams.
