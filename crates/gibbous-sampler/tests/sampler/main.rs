//! Kernels, scans, starting values and the chain contract, through the public API.

mod contract;
mod exact_kernels;
mod finite;
mod harness;
mod large_sites;
mod near_misses;
mod paired;
mod setup;
mod slice_moves;
mod starts;
