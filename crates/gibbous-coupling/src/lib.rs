//! Bounds on mixing from coupled chains.
