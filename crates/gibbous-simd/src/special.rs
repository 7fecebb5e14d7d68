//! The gamma function's logarithm and its derivative, and the normal log cdf.

use crate::Lanes;
use crate::coefficients::{
    DIGAMMA_FAR, DIGAMMA_NEAR, DIGAMMA_ROOT, LN_GAMMA_FAR, LN_GAMMA_NEAR, NORMAL_TAIL,
};
use crate::elementary::{exp, ln, ln_of_sum};
use crate::encoding::ROUNDER;
use crate::polynomial::{polynomial, rational};

/// Where asymptotic forms take over from the rational fits.
const FAR: f64 = 8.0;
/// `(ln(2 pi) - 1) / 2`.
const STIRLING_CONSTANT: f64 = 0.4189385332046727;

#[inline(always)]
pub(crate) fn ln_gamma<L: Lanes>(x: L) -> L {
    let (zero, one) = (x.splat(0.0), x.splat(1.0));
    let (below_one, near) = (x.less(one), x.less(x.splat(FAR)));
    let ln_x = if L::any(below_one | !near) {
        ln(x)
    } else {
        zero
    };
    let mut value = zero;
    if L::any(near) {
        // Below 1, use `gamma(x) = gamma(1 + x) / x`. Factoring out both roots
        // keeps the error relative.
        let t = L::select(below_one, x, x - one);
        let recurrence = L::select(below_one, -ln_x, zero);
        value = (t * (t - one)).mul_add(rational(t, &LN_GAMMA_NEAR), recurrence);
    }
    if L::any(!near) {
        let inverse = one / x;
        let series = polynomial(inverse * inverse, &LN_GAMMA_FAR);
        let rest = inverse.mul_add(series, x.splat(STIRLING_CONSTANT));
        value = L::select(near, value, (x - x.splat(0.5)).mul_add(ln_x - one, rest));
    }
    value
}

#[inline(always)]
pub(crate) fn digamma<L: Lanes>(x: L) -> L {
    let (zero, one) = (x.splat(0.0), x.splat(1.0));
    let (below_one, near) = (x.less(one), x.less(x.splat(FAR)));
    let inverse = one / x.abs();
    let mut value = zero;
    if L::any(near) {
        let t = L::select(below_one, x, x - one);
        let recurrence = L::select(below_one, -inverse, zero);
        value = (t - x.splat(DIGAMMA_ROOT)).mul_add(rational(t, &DIGAMMA_NEAR), recurrence);
        value = L::select(x.less(zero), x.splat(f64::NAN), value);
    }
    if L::any(!near) {
        let series = inverse.mul_add(polynomial(inverse * inverse, &DIGAMMA_FAR), x.splat(0.5));
        value = L::select(near, value, (-inverse).mul_add(series, ln(x)));
    }
    value
}

/// `exp(-a^2 / 2)`, making up for the rounding of the square, which would
/// otherwise cost up to 700 ulp.
#[inline(always)]
fn gaussian<L: Lanes>(a: L) -> L {
    // Rounded to 20 binary places, any `a` that matters has an exact square.
    let rounder = a.splat(ROUNDER / f64::from(1 << 20));
    let head = (a + rounder) - rounder;
    let square = a * a;
    let lost = (a - head).mul_add(a + head, head * head - square);
    exp(a.splat(-0.5) * square) * lost.mul_add(a.splat(-0.5), a.splat(1.0))
}

#[inline(always)]
pub(crate) fn ln_phi<L: Lanes>(x: L) -> L {
    let (zero, one) = (x.splat(0.0), x.splat(1.0));
    // Further out the fit would overflow, and `x^2 / 2` swamps its logarithm.
    let distance = x.abs().min(x.splat(1e20));
    let scaled_tail = rational(distance, &NORMAL_TAIL);
    let upper = zero.less(x);
    let (mut rounded, mut lost) = (scaled_tail, zero);
    if L::any(upper) {
        let tail = scaled_tail * gaussian(distance);
        rounded = L::select(upper, one - tail, rounded);
        lost = L::select(upper, (one - rounded) - tail, lost);
    }
    ln_of_sum(rounded, lost) - L::select(upper, zero, x.splat(0.5) * x * x)
}
