//! Whole runs, through the public API.

mod conformance;
mod reproducibility;
