//! Where a slice update gets its random numbers: one stream, or streams that couple two copies.

use gibbous_coupling::fork;
use gibbous_math::special::logit;
use gibbous_math::{Key, Stream};

use super::coupling::phase_on_grid;
use super::line::{Line, Move};

pub(super) trait Dice {
    /// Begins a move of all lanes, and gives the stream for what they have in common.
    fn begin_move(&mut self, lanes: usize) -> &mut Stream;

    fn lane(&mut self, lane: usize) -> &mut Stream;

    /// How far along its window a lane lies, given a uniform number.
    fn phase(uniform: f64, width: f64, position: impl FnOnce() -> f64) -> f64;
}

impl Dice for Stream {
    #[inline]
    fn begin_move(&mut self, _: usize) -> &mut Stream {
        self
    }

    #[inline]
    fn lane(&mut self, _: usize) -> &mut Stream {
        self
    }

    #[inline]
    fn phase(uniform: f64, _: f64, _: impl FnOnce() -> f64) -> f64 {
        uniform
    }
}

/// Each lane has its own stream, and its window is a cell of a shifted grid. So copies in one cell
/// try the same points, and meet if the first that either takes is in both slices.
pub(super) struct Grid {
    common: Stream,
    lanes: Vec<Stream>,
}

impl Grid {
    pub(super) fn new(key: Key) -> Self {
        Grid {
            common: key.stream(),
            lanes: Vec::new(),
        }
    }
}

impl Dice for Grid {
    fn begin_move(&mut self, lanes: usize) -> &mut Stream {
        let key = fork(&mut self.common);
        self.lanes.clear();
        self.lanes
            .extend((0..lanes as u64).map(|lane| key.with(lane).stream()));
        &mut self.common
    }

    fn lane(&mut self, lane: usize) -> &mut Stream {
        &mut self.lanes[lane]
    }

    fn phase(uniform: f64, width: f64, position: impl FnOnce() -> f64) -> f64 {
        phase_on_grid(position(), width, uniform)
    }
}

/// A function of a lane's values that a move by `t` raises by `t`. Any other would leave the
/// update's law the same, and only keep copies from meeting.
pub(super) fn position(step: &Move, line: &Line, origin: &[f64], bounds: &[f64]) -> f64 {
    let changes = || {
        let mut point = origin.to_vec();
        step.place(line, 1.0, origin, &mut point, bounds);
        origin.iter().zip(point).map(|(&x, new)| (x, new - x))
    };
    let entry = |matrix: &[u32], row: u32, column: u32| {
        origin[matrix[row as usize + column as usize * matrix.len().isqrt()] as usize]
    };
    match *step {
        Move::Add(place) | Move::AddWhole(place) => origin[place as usize],
        Move::Multiply(place) => origin[place as usize].ln(),
        Move::MultiplyOdds(place) => logit(origin[place as usize]),
        Move::Share { .. } => changes()
            .filter(|&(_, change)| change != 0.0)
            .map(|(x, change)| change.signum() * x.ln())
            .sum(),
        Move::Along { .. } => {
            let (product, squares) = changes().fold((0.0, 0.0), |sums, (x, change)| {
                (sums.0 + x * change, sums.1 + change * change)
            });
            product / squares
        }
        Move::Shear {
            ref matrix,
            row,
            from,
        } => entry(matrix, row, from) / entry(matrix, from, from),
        Move::Stretch { ref matrix, row } => 0.5 * entry(matrix, row, row).ln(),
    }
}
