//! Rejection samplers for truncated laws, with exponential envelopes.

use crate::Stream;

/// A draw from 0 to `width` with density proportional to `exp(-rate * x)`, for `rate >= 0`.
pub(super) fn truncated_exponential(rate: f64, width: f64, rng: &mut Stream) -> f64 {
    let decay = rate * width;
    if decay < f64::EPSILON {
        width * rng.uniform()
    } else if decay > 1.0 {
        loop {
            let x = rng.exponential();
            if x < decay {
                return x / rate;
            }
        }
    } else {
        -(rng.uniform() * (-decay).exp_m1()).ln_1p() / rate
    }
}

/// A standard normal draw from `low` to `high`. About half the proposals pass at worst.
///
/// After Robert (1995), Statistics and Computing 5, 121-125.
pub(super) fn truncated_normal(low: f64, high: f64, rng: &mut Stream) -> f64 {
    if low >= 0.0 {
        return normal_tail(low, high, rng);
    }
    if high <= 0.0 {
        return -normal_tail(-high, -low, rng);
    }
    loop {
        if high - low < 2.5 {
            let z = low + (high - low) * rng.uniform();
            if rng.exponential() > 0.5 * z * z {
                return z;
            }
        } else {
            let z = rng.normal();
            if low <= z && z <= high {
                return z;
            }
        }
    }
}

fn normal_tail(low: f64, high: f64, rng: &mut Stream) -> f64 {
    let width = high - low;
    // The envelope touches the density this far above `low`.
    let contact = (2.0 / (low + (low * low + 4.0).sqrt())).min(0.5 * width);
    loop {
        let excess = truncated_exponential(low + contact, width, rng);
        // Negated so that bounds which overflowed to infinity end the loop.
        if !(rng.exponential() < 0.5 * (excess - contact).powi(2)) {
            return low + excess;
        }
    }
}

/// A law with a concave log density, which therefore lies below each of its tangents.
pub(super) struct LogConcave<Density, Slope> {
    pub(super) mode: f64,
    /// Roughly the standard deviation. It affects only the acceptance rate.
    pub(super) spread: f64,
    /// The log density, up to a constant.
    pub(super) ln_density: Density,
    pub(super) slope: Slope,
}

impl<Density: Fn(f64) -> f64, Slope: Fn(f64) -> f64> LogConcave<Density, Slope> {
    /// Gives up where no one tangent fits well, as on a wide interval around the mode.
    pub(super) fn draw_between(&self, low: f64, high: f64, rng: &mut Stream) -> Option<f64> {
        const ATTEMPTS: usize = 10;
        let middle = low.midpoint(high);
        let contact = if middle > self.mode {
            (self.mode + self.spread).min(middle).max(low)
        } else {
            (self.mode - self.spread).max(middle).min(high)
        };
        let (height, slope) = ((self.ln_density)(contact), (self.slope)(contact));
        let (start, direction) = if slope > 0.0 {
            (high, -1.0)
        } else {
            (low, 1.0)
        };
        if !(start.is_finite() && height.is_finite() && slope.is_normal()) {
            return None;
        }
        (0..ATTEMPTS).find_map(|_| {
            let x = start + direction * truncated_exponential(slope.abs(), high - low, rng);
            let gap = height + slope * (x - contact) - (self.ln_density)(x);
            (rng.exponential() > gap).then_some(x)
        })
    }
}
