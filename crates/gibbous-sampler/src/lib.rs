//! Step kernels, starting values and the planner.
