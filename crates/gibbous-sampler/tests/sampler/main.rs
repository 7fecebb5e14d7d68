//! Kernels, scans, starting values and the chain contract, through the public API.

mod agreement;
mod allocation;
mod collapsed_densities;
mod collapses;
mod contract;
mod count_chains;
mod exact_kernels;
mod extremes;
mod finite;
mod flips;
mod gradient_blocks;
mod harness;
mod large_sites;
mod near_misses;
mod normal_blocks;
mod paired;
mod patterns;
mod planner;
mod refusals;
mod setup;
mod slice_moves;
mod starts;
mod summed;
mod totals;
mod traces;
