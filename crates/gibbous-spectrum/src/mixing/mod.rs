//! Distances in total variation, and mixing times.

mod finite;
mod gaussian;
mod powers;

use gibbous_scan::Scan;

use crate::analysis::Analysis;
use crate::error::{Error, Result, require};
use crate::rate::{Figure, Wish};
use crate::solve::Operator;
use crate::{Block, Mixing, Point, Target};

/// Beyond this many iterations, rounding in the rate would matter.
const HORIZON: u64 = 1 << 42;
/// About how many points a curve has.
const POINTS: u64 = 40;
/// The most work for a curve from one start, in about nanoseconds.
const CURVE_BUDGET: f64 = 1e11;
const MAX_CURVE: usize = 10_000_000;

impl Target {
    /// The iterations that `scan` needs to come within `epsilon` of the target, from the worst
    /// start. For a Gaussian that is the worst at a typical distance from the mean.
    pub fn mixing(&self, scan: &Scan<Block>, epsilon: f64) -> Result<Mixing> {
        require(epsilon > 0.0 && epsilon < 1.0, || {
            format!("epsilon must lie between 0 and 1, not {epsilon}")
        })?;
        self.analyse(scan, |analysis| match self {
            Self::Finite(target) => finite::mixing(target, analysis, epsilon),
            Self::Gaussian(target) => gaussian::mixing(target, analysis, epsilon),
        })
    }

    /// The distance after 0, 1, ..., `iterations` from the state with the values `start`: exact
    /// for a finite target, and bounded for a Gaussian.
    pub fn curve_from(
        &self,
        scan: &Scan<Block>,
        start: &[f64],
        iterations: usize,
    ) -> Result<Vec<Point>> {
        let count = self.names().len();
        require(
            start.len() == count && start.iter().all(|x| x.is_finite()),
            || format!("the start must be {count} finite numbers, one for each coordinate"),
        )?;
        self.analyse(scan, |analysis| {
            let most = MAX_CURVE.min((CURVE_BUDGET / analysis.defect().work()) as usize);
            if iterations > most {
                return Err(Error::TooLarge(format!(
                    "a curve on this target is limited to {most} iterations"
                )));
            }
            match self {
                Self::Finite(target) => {
                    let distances = target.distances(analysis.plan, start)?.take(iterations + 1);
                    Ok((0..)
                        .zip(distances)
                        .map(|(t, distance)| Point::new(t, (distance, distance)))
                        .collect())
                }
                Self::Gaussian(target) => gaussian::curve_from(target, analysis, start, iterations),
            }
        })
    }
}

impl Point {
    fn new(iteration: u64, (lower, upper): (f64, f64)) -> Self {
        let upper = upper.min(1.0);
        Self {
            iteration,
            lower: lower.min(upper),
            upper,
        }
    }
}

/// Logarithms of the powers of the rate and of the norm, each erring to its safe side.
struct Decay {
    rate: f64,
    norm: f64,
    doubts: Vec<String>,
}

impl Decay {
    fn new(analysis: &Analysis) -> Self {
        let (rate, norm) = analysis.rate_and_norm(analysis.is_reversible(), Wish::RATE);
        let least = Figure {
            gap: (norm.gap - norm.residual).max(0.0),
            ..Figure::default()
        };
        Self {
            rate: if rate.linear.doubt.is_some() {
                f64::INFINITY
            } else {
                rate.linear.decay()
            },
            norm: least.decay(),
            doubts: rate.linear.doubt.into_iter().chain(norm.doubt).collect(),
        }
    }

    fn ln_powers(&self, iteration: u64) -> (f64, f64) {
        let power = |decay: f64| {
            if iteration == 0 {
                0.0
            } else {
                -decay * iteration as f64
            }
        };
        (power(self.rate), power(self.norm))
    }
}

/// The first iteration at which the falling `distance` is within `epsilon`.
fn first_within(epsilon: f64, distance: impl Fn(u64) -> f64) -> Option<u64> {
    let (mut low, mut high) = (0, HORIZON);
    while low < high {
        let middle = low.midpoint(high);
        if distance(middle) <= epsilon {
            high = middle
        } else {
            low = middle + 1
        }
    }
    (high < HORIZON).then_some(high)
}

/// The iterations between the `points` of a curve that runs a little past the mixing time.
fn stride(lower: Option<u64>, upper: Option<u64>, points: u64) -> u64 {
    (upper.or(lower).unwrap_or(0) * 3 / 2)
        .div_ceil(points)
        .max(1)
}

impl Mixing {
    /// From a formula for the lower and the upper bound after each number of iterations.
    fn from_bounds(
        epsilon: f64,
        starts: String,
        notes: Vec<String>,
        bounds: impl Fn(u64) -> (f64, f64),
    ) -> Self {
        let lower = first_within(epsilon, |t| bounds(t).0).or(Some(HORIZON));
        let upper = first_within(epsilon, |t| bounds(t).1);
        let stride = stride(lower, upper, POINTS);
        let curve = (0..=POINTS)
            .map(|k| Point::new(k * stride, bounds(k * stride)))
            .collect();
        Self {
            epsilon,
            lower,
            upper,
            exact: false,
            starts,
            curve,
            notes,
        }
    }
}
