//! An axis: its range, its ticks and their labels.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// The most ticks on an axis.
const TICKS: f64 = 8.0;

/// Values beyond this are left out, so that a range's width is finite.
const LARGEST: f64 = 1e300;

/// Works on positions: the values themselves, or their logs to base 10.
#[derive(Clone)]
pub(crate) struct Axis {
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

/// Where `value` lies on an axis, if it can be shown there.
pub(crate) fn position(value: f64, log: bool) -> Option<f64> {
    Some(if log { value.log10() } else { value }).filter(|at| at.abs() < LARGEST)
}

impl Axis {
    pub(crate) fn covering(positions: impl Iterator<Item = f64>, log: bool) -> Self {
        let (low, high) = positions
            .map(|at| (at, at))
            .reduce(|(low, high), (at, _)| (low.min(at), high.max(at)))
            .unwrap_or((0.0, 1.0));
        let margin = if high - low > 1e-12 * high.abs() + LARGEST.recip() {
            0.03 * (high - low)
        } else {
            0.5_f64.max(0.05 * high.abs())
        };
        let range = low - margin..high + margin;
        let width = range.end - range.start;
        let values = if !log {
            round_values(&range)
        } else if width < 0.8 {
            round_values(&(10_f64.powf(range.start)..10_f64.powf(range.end)))
        } else {
            powers_of_ten(&range)
        };
        let ticks = (values.into_iter())
            .filter_map(|value| Some((position(value, log)?, label(value))))
            .filter(|(at, _)| range.contains(at))
            .collect();
        Self { range, ticks }
    }

    /// Drops ticks until their labels fit side by side in this many characters.
    pub(crate) fn fitting(mut self, characters: usize) -> Self {
        let fit = (characters / (self.longest_label() + 1)).max(2);
        let stride = self.ticks.len().div_ceil(fit).max(1);
        self.ticks = self.ticks.into_iter().step_by(stride).collect();
        self
    }

    pub(crate) fn longest_label(&self) -> usize {
        let lengths = self.ticks.iter().map(|(_, label)| label.chars().count());
        lengths.max().unwrap_or(0)
    }
}

/// Multiples of 1, 2 or 5 times a power of ten.
fn round_values(range: &Range<f64>) -> Vec<f64> {
    let least = (range.end - range.start) / TICKS;
    let unit = 10_f64.powf(least.log10().floor());
    let multiple = [1.0, 2.0, 5.0].into_iter().find(|k| k * unit >= least);
    let step = unit * multiple.unwrap_or(10.0);
    let first = (range.start / step).ceil();
    (0..=TICKS as u32)
        .map(|k| (first + f64::from(k)) * step)
        .collect()
}

fn powers_of_ten(exponents: &Range<f64>) -> Vec<f64> {
    let width = exponents.end - exponents.start;
    let multiples: &[f64] = if width < 2.5 { &[1., 2., 5.] } else { &[1.] };
    let stride = (width / TICKS).ceil() as i32;
    (exponents.start.floor() as i32..=exponents.end.ceil() as i32)
        .filter(|exponent| exponent % stride == 0)
        .flat_map(|exponent| multiples.iter().map(move |k| k * 10_f64.powi(exponent)))
        .collect()
}

fn label(value: f64) -> String {
    // Rounding removes the noise in products such as 3 * 0.1, and adding 0 the sign of -0.
    let value = format!("{value:.13e}").parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, at: &f64, (from, to): (i32, i32)) -> i32 {
        let share = (at - self.range.start) / (self.range.end - self.range.start);
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = self.ticks.iter().take(hint.max_num_points());
        ticks.map(|&(at, _)| at).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, at: &f64) -> String {
        let tick = self.ticks.iter().find(|(tick, _)| tick == at);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}
