//! Measures how many moves make a table nearly independent of the last.

use gibbous_math::Stream;

use super::Moves;
use crate::Error;

/// The tables in one round.
const RECORDS: u64 = 256;

/// The most moves in one round. All rounds together make under twice as many.
const BUDGET: u64 = 1 << 28;

/// A round passes if the lag-1 autocorrelation of every cell is below the first of these, and
/// that of all cells together below the second. Both lie well above the noise of a round.
const LIMITS: (f64, f64) = (0.5, 0.2);

/// Counts that are rarely positive have noisy autocorrelations. This is added to their variance.
const RARE: f64 = 0.05;

impl Moves {
    /// Runs the chain from `table` in rounds, doubling the moves between records until successive
    /// records are little correlated, and returns that number. `table` is then warmed up.
    pub(crate) fn pilot(&self, table: &mut [f64], rng: &mut Stream) -> Result<u64, Error> {
        let mut spacing = self.fibre.freedom as u64;
        if spacing == 0 {
            return Ok(1);
        }
        // Even a dense table needs several moves for each cell, so some are hopeless at once.
        while spacing.max(4 * self.fibre.freedom as u64) * RECORDS <= BUDGET {
            if self.decorrelates(table, spacing, rng) {
                return Ok(spacing);
            }
            spacing *= 2;
        }
        Err(Error::SlowChain(self.law))
    }

    fn decorrelates(&self, table: &mut [f64], spacing: u64, rng: &mut Stream) -> bool {
        self.make(table, spacing * RECORDS / 8, rng);
        let start = table.to_vec();
        // Real cells can be so small that their squares would vanish.
        let unit = if self.law.is_whole() {
            1.0
        } else {
            self.fibre.total
        };
        let mut cells = vec![Moments::default(); table.len()];
        for _ in 0..RECORDS {
            self.make(table, spacing, rng);
            for ((cell, value), start) in cells.iter_mut().zip(&*table).zip(&start) {
                cell.add((value - start) / unit);
            }
        }
        let rare = if self.law.is_whole() { RARE } else { 0.0 };
        let (mut all_variance, mut all_covariance) = (0.0, 0.0);
        for (variance, covariance) in cells.iter().map(Moments::variance_and_covariance) {
            if covariance > LIMITS.0 * (variance + rare) {
                return false;
            }
            all_variance += variance;
            all_covariance += covariance;
        }
        all_covariance < LIMITS.1 * all_variance
    }
}

#[derive(Clone, Default)]
struct Moments {
    last: f64,
    sum: f64,
    squares: f64,
    jumps: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        self.sum += value;
        self.squares += value * value;
        self.jumps += (value - self.last).powi(2);
        self.last = value;
    }

    fn variance_and_covariance(&self) -> (f64, f64) {
        let count = RECORDS as f64;
        let variance = self.squares / count - (self.sum / count).powi(2);
        (variance, variance - 0.5 * self.jumps / count)
    }
}
