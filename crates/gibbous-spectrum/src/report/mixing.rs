//! Distances to the target, and the time to come close.

use serde::Serialize;

/// The iterations needed to come within `epsilon` of the target in total variation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mixing {
    /// The distance to reach.
    pub epsilon: f64,
    /// At least this many are needed. Absent if the chain never comes that close.
    pub lower: Option<u64>,
    /// This many suffice. Absent if no number is known to.
    pub upper: Option<u64>,
    /// Whether the distances were computed rather than bounded.
    pub exact: bool,
    /// The starts over which the distance is the worst, in words.
    pub starts: String,
    /// The distance at increasing iterations, which thin out as they grow.
    pub curve: Vec<Point>,
    /// How the figures were found.
    pub notes: Vec<String>,
}

/// Bounds on the distance after some iterations. They are equal where it is known exactly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The iterations run.
    pub iteration: u64,
    /// The distance is at least this.
    pub lower: f64,
    /// The distance is at most this.
    pub upper: f64,
}
