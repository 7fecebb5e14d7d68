//! Whole runs, through the public API.

mod conformance;
mod mixing;
mod reproducibility;
mod resume;
