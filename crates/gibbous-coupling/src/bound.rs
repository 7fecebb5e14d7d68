//! From meeting times to total variation.

use gibbous_math::special::{ln_incomplete_beta, probit};
use serde::Serialize;

/// The meeting times of independent lagged pairs, and the bound that they give.
///
/// With `m` the iterations that a pair ran together and `L` the lag, the distance from the target
/// after `t` iterations is at most the expectation of `max(0, ceil((m - t) / L))`.
#[derive(Clone, Debug, PartialEq)]
pub struct LagBound {
    lag: u64,
    /// In increasing order.
    times: Vec<u64>,
    unmet: u64,
}

/// The bound on total variation after some iterations. It may exceed 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CurvePoint {
    pub iteration: u64,
    pub estimate: f64,
    pub standard_error: f64,
    /// An upper confidence limit for what is estimated.
    pub limit: f64,
}

impl LagBound {
    /// `times` has `None` for each pair that did not meet. Panics if the lag is 0.
    pub fn new(lag: u64, times: impl IntoIterator<Item = Option<u64>>) -> Self {
        assert!(lag > 0, "the lag must be positive");
        let mut unmet = 0;
        let mut times: Vec<_> = times
            .into_iter()
            .inspect(|time| unmet += u64::from(time.is_none()))
            .flatten()
            .collect();
        times.sort_unstable();
        Self { lag, times, unmet }
    }

    pub fn lag(&self) -> u64 {
        self.lag
    }

    /// Those that met and those that did not.
    pub fn pairs(&self) -> u64 {
        self.times.len() as u64 + self.unmet
    }

    pub fn unmet(&self) -> u64 {
        self.unmet
    }

    /// A pair that has not met might have taken any time at all, so nothing is bounded.
    pub fn is_void(&self) -> bool {
        self.unmet > 0 || self.times.is_empty()
    }

    /// The longest time of a pair that met, or 0.
    pub fn longest(&self) -> u64 {
        self.times.last().copied().unwrap_or(0)
    }

    /// `None` if the bound is void.
    pub fn mean_time(&self) -> Option<f64> {
        let total: f64 = self.times.iter().map(|&time| time as f64).sum();
        (!self.is_void()).then(|| total / self.times.len() as f64)
    }

    /// The bound after `iteration` iterations, unless it is void.
    ///
    /// The limit is exact for the share of pairs still apart. To that it adds the further lags that
    /// they need, which a well-chosen lag makes rare: a normal limit for those seen, or as many as
    /// a fresh pair needs if that is more. Like any limit for an unbounded mean, it cannot allow
    /// for meeting times far beyond all that were seen.
    pub fn at(&self, iteration: u64, confidence: f64) -> Option<CurvePoint> {
        if self.is_void() {
            return None;
        }
        let apart = &self.times[self.times.partition_point(|&time| time <= iteration)..];
        let count = self.times.len() as f64;
        // The mean, with its standard error, of the lags needed beyond the first `spared`.
        let lags_beyond = |spared: u64| {
            let lags = apart
                .iter()
                .map(|time| ((time - iteration).div_ceil(self.lag) - spared) as f64);
            let mean = lags.clone().fold(0.0, |sum, lags| sum + lags) / count;
            let variance = lags.map(|lags| lags * lags).sum::<f64>() / count - mean * mean;
            (mean, (variance.max(0.0) / (count - 1.0).max(1.0)).sqrt())
        };
        let ((estimate, standard_error), (further, error)) = (lags_beyond(0), lags_beyond(1));
        let share = proportion_limit(apart.len() as u64, self.pairs(), confidence);
        let of_fresh = |time: &u64| (time.saturating_sub(1) / self.lag) as f64;
        let expected = share * self.times.iter().map(of_fresh).sum::<f64>() / count;
        Some(CurvePoint {
            iteration,
            estimate,
            standard_error,
            limit: share + expected.max(further + probit(confidence).max(0.0) * error),
        })
    }

    /// At most `points` evenly spaced points, up to the last meeting. Empty if the bound is void.
    pub fn curve(&self, points: u64, confidence: f64) -> Vec<CurvePoint> {
        let spacing = self.longest().div_ceil(points.max(2) - 1).max(1);
        (0..=self.longest().div_ceil(spacing))
            .filter_map(|k| self.at(k * spacing, confidence))
            .collect()
    }

    /// Iterations that bring the chain within `epsilon` of its target, with this confidence.
    /// `None` if the bound is void, or if the pairs are too few, or the lag too short, to show so small a distance.
    ///
    /// The true bound falls with time, so a search errs only if the limit fails at one fixed
    /// iteration: trying many costs no confidence.
    pub fn mixing_time(&self, epsilon: f64, confidence: f64) -> Option<u64> {
        let is_near = |iteration| {
            self.at(iteration, confidence)
                .is_some_and(|point| point.limit <= epsilon)
        };
        let (mut low, mut high) = (0, self.longest());
        if !is_near(high) {
            return None;
        }
        while low < high {
            let middle = low + (high - low) / 2;
            if is_near(middle) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Some(high)
    }
}

/// The Clopper-Pearson upper confidence limit for a probability, from `hits` in `trials`.
pub fn proportion_limit(hits: u64, trials: u64, confidence: f64) -> f64 {
    if hits >= trials {
        return 1.0;
    }
    let (a, b) = (hits as f64 + 1.0, (trials - hits) as f64);
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..50 {
        let middle = 0.5 * (low + high);
        if ln_incomplete_beta(a, b, middle).upper > (-confidence).ln_1p() {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}
