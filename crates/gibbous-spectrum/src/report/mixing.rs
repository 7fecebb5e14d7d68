//! Distances to the target, and the time to come close.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::text::{figure, headings, paragraph, table};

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

impl Display for Mixing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Iterations to come within {} in total variation: ",
            self.epsilon
        )?;
        match (self.lower, self.upper) {
            (None, _) => f.write_str("no number suffices"),
            (Some(lower), None) => write!(f, "at least {lower}"),
            (Some(lower), Some(upper)) if lower == upper => write!(f, "{upper}"),
            (Some(lower), Some(upper)) => write!(f, "from {lower} to {upper}"),
        }?;
        writeln!(f, "\nThe distance is the worst over {}.", self.starts)?;
        let mut rows = headings(if self.exact {
            &["iteration", "distance"]
        } else {
            &["iteration", "at least", "at most"]
        });
        for point in self
            .curve
            .iter()
            .step_by(self.curve.len().div_ceil(24).max(1))
        {
            let bounds = [point.lower, point.upper]
                .map(figure)
                .into_iter()
                .skip(usize::from(self.exact));
            rows.push(
                [point.iteration.to_string()]
                    .into_iter()
                    .chain(bounds)
                    .collect(),
            );
            if point.upper < 1e-3 * self.epsilon {
                break;
            }
        }
        table(f, &rows)?;
        paragraph(f, "Notes", &self.notes)
    }
}
