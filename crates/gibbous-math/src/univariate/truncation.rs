//! The mass of an interval, and draws confined to one.

use super::{Kind, Univariate, strictly_inside};
use crate::Stream;
use crate::special::{Tails, ln_1m_exp, ln_add_exp};

impl Univariate {
    /// `ln P(low <= X <= high)`, accurate in far tails; NaN if `p` is invalid.
    ///
    /// It is 0 for an improper distribution, which truncation confines but does not rescale.
    pub fn ln_mass_between(self, low: f64, high: f64, p: &[f64]) -> f64 {
        if low.is_nan() || high.is_nan() || !self.accepts(p) {
            return f64::NAN;
        }
        match self.overlap(low, high, p) {
            None => f64::NEG_INFINITY,
            Some(_) if !self.is_proper() => 0.0,
            Some((low, high)) => self.split(low, high, p).between,
        }
    }

    /// An exact draw given `low <= X <= high`; NaN if that has no mass or `p` is invalid.
    ///
    /// Continuous draws avoid the bounds themselves.
    pub fn draw_between(self, low: f64, high: f64, p: &[f64], rng: &mut Stream) -> f64 {
        if low.is_nan() || high.is_nan() || !self.accepts(p) || !self.is_proper() {
            return f64::NAN;
        }
        let Some((low, high)) = self.overlap(low, high, p) else {
            return f64::NAN;
        };
        // Each method is exact when it succeeds, so giving up on one biases nothing.
        let draw = (0..self.plain_attempts())
            .map(|_| self.draw(p, rng))
            .find(|x| (low..=high).contains(x))
            .or_else(|| self.draw_by_own_method(low, high, p, rng))
            .unwrap_or_else(|| self.draw_by_inversion(low, high, p, rng));
        if self.is_discrete() {
            draw
        } else {
            strictly_inside(draw, low, high)
        }
    }

    fn draw_by_inversion(self, low: f64, high: f64, p: &[f64], rng: &mut Stream) -> f64 {
        let Split {
            below,
            between,
            above,
        } = self.split(low, high, p);
        if !(between > f64::NEG_INFINITY) {
            return f64::NAN;
        }
        let u = rng.uniform();
        let lower = ln_add_exp(below, between + u.ln());
        let upper = ln_add_exp(above, between + (-u).ln_1p());
        // Only the smaller tail is precise enough to give the other.
        let target = if lower < upper {
            Tails::from_lower(lower)
        } else {
            Tails::from_upper(upper)
        };
        self.invert(target, low, high, p)
    }

    /// The part of the interval that lies in the support, unless it is empty.
    fn overlap(self, low: f64, high: f64, p: &[f64]) -> Option<(f64, f64)> {
        let (least, greatest) = self.bounds(p);
        let (mut low, mut high) = (low.max(least), high.min(greatest));
        if self.kind() == Kind::Whole {
            (low, high) = (low.ceil(), high.floor());
        }
        let is_atom = low == high && low.is_finite() && self.is_discrete();
        (low < high || is_atom).then_some((low, high))
    }

    fn split(self, low: f64, high: f64, p: &[f64]) -> Split {
        let start = self.tails(
            if self.is_discrete() {
                low.next_down()
            } else {
                low
            },
            p,
        );
        let end = self.tails(high, p);
        // Subtract within the smaller tail.
        let (whole, part) = if end.lower < start.upper {
            (end.lower, start.lower)
        } else {
            (start.upper, end.upper)
        };
        let between = if part == f64::NEG_INFINITY {
            whole
        } else if whole - part < 1e-4
            && let Some(mass) = self.ln_mass_of_sliver(low, high, p)
        {
            mass
        } else {
            whole + ln_1m_exp((part - whole).min(0.0))
        };
        Split {
            below: start.lower,
            between,
            above: end.upper,
        }
    }

    /// Works from the density, for an interval so narrow that its tails would cancel.
    fn ln_mass_of_sliver(self, low: f64, high: f64, p: &[f64]) -> Option<f64> {
        let at = |x| self.ln_density(x, p);
        match self.kind() {
            Kind::Whole if high - low < 100.0 => {
                let masses = (0..=(high - low) as u32).map(|i| at(low + f64::from(i)));
                masses.reduce(ln_add_exp)
            }
            Kind::Continuous => {
                // Simpson's rule, if the density is nearly level.
                let middle = at(low.midpoint(high));
                let (left, right) = (at(low) - middle, at(high) - middle);
                let mean = (left.exp() + 4.0 + right.exp()) / 6.0;
                (left.abs() + right.abs() < 1e-2).then(|| middle + mean.ln() + (high - low).ln())
            }
            _ => None,
        }
    }
}

/// The log masses of an interval and of what lies on each side.
struct Split {
    below: f64,
    between: f64,
    above: f64,
}
