//! The standard normal distribution function and its inverse.

use std::f64::consts::FRAC_1_SQRT_2;

/// The log of the normal density's normalising constant.
pub const LN_SQRT_2PI: f64 = 0.918_938_533_204_672_8;

/// Below this, `phi` nears underflow and its asymptotic series is exact to double precision.
const FAR_TAIL: f64 = -30.0;

/// The standard normal distribution function.
#[inline]
pub fn phi(x: f64) -> f64 {
    0.5 * libm::erfc(-x * FRAC_1_SQRT_2)
}

/// `ln(phi(x))`, finite long after `phi` underflows.
pub fn ln_phi(x: f64) -> f64 {
    if x > 0.0 {
        (-phi(-x)).ln_1p()
    } else if x > FAR_TAIL {
        phi(x).ln()
    } else {
        ln_density(x) + far_mills_ratio(x).ln()
    }
}

fn ln_density(x: f64) -> f64 {
    -0.5 * x * x - LN_SQRT_2PI
}

/// `phi(x)` over the density, for `x <= FAR_TAIL`.
fn far_mills_ratio(x: f64) -> f64 {
    let step = (x * x).recip();
    [15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0]
        .iter()
        .fold(1.0, |sum, k| 1.0 - k * step * sum)
        / -x
}

/// The inverse of [`phi`]; NaN outside [0, 1].
pub fn probit(p: f64) -> f64 {
    if (p - 0.5).abs() < 0.1 {
        central_probit(p - 0.5)
    } else if p < 0.5 {
        probit_of_ln(p.ln())
    } else {
        -probit_of_ln((1.0 - p).ln())
    }
}

/// Works from `p - 1/2`, to keep relative precision where the result is near 0.
fn central_probit(excess: f64) -> f64 {
    let s = excess * LN_SQRT_2PI.exp();
    let mut x = s * (1.0 + s * s * (1.0 / 6.0 + s * s * 7.0 / 120.0));
    for _ in 0..2 {
        x -= (0.5 * libm::erf(x * FRAC_1_SQRT_2) - excess) * (-ln_density(x)).exp();
    }
    x
}

/// The inverse of [`ln_phi`], for probabilities up to 1/2.
pub(crate) fn probit_of_ln(ln_p: f64) -> f64 {
    let t = (-2.0 * ln_p).sqrt();
    if t > 1e10 {
        return -t;
    }
    // Abramowitz and Stegun 26.2.23 is good to 5e-4, and each Halley step triples the digits.
    let mut x = (2.515517 + t * (0.802853 + t * 0.010328))
        / (1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
        - t;
    for _ in 0..2 {
        let value = ln_phi(x);
        let ratio = if x > FAR_TAIL {
            (value - ln_density(x)).exp()
        } else {
            far_mills_ratio(x)
        };
        let newton = (value - ln_p) * ratio;
        x -= newton / (1.0 + 0.5 * newton * (x + ratio.recip()));
    }
    x
}
