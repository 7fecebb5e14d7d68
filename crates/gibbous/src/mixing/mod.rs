//! Bound how many iterations a chain needs.
