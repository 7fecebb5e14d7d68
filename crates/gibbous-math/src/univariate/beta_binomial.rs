//! `dbetabin(a, b, n)`: `dbin(p, n)`, where `p` is `dbeta(a, b)`.

use super::algebra::{ln_beta, ln_choose};
use super::law::{Kind, Law, Support, count, positive, zero_to};
use super::quadrature::{find_peak, ln_integral};
use crate::special::{Tails, ln_add_exp, ln_incomplete_beta_of_logit, softplus};
use crate::{Parameter, Real, Stream};

pub(super) struct BetaBinomial;

impl Law for BetaBinomial {
    const PARAMETERS: &'static [Parameter] = &[
        positive("first shape"),
        positive("second shape"),
        count("number of trials"),
    ];
    const KIND: Kind = Kind::Whole;

    fn support<R: Real>(p: &[R]) -> Support<R> {
        zero_to(p[2])
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (a, b, n) = (p[0], p[1], p[2]);
        let ln_mass = a.ln_rising(x) + b.ln_rising(n - x) - (a + b).ln_rising(n) + ln_choose(n, x);
        // Over no steps a rising factorial cancels, so a shape of zero would go unseen.
        Some(ln_mass + a.require_positive() + b.require_positive())
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        let prob = rng.beta(p[0], p[1]);
        rng.binomial(p[2], prob)
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        let (a, b, n) = (p[0], p[1], p[2]);
        let lower = ln_lower_tail(x, a, b, n);
        // Up to here the complement loses at most two digits.
        if lower < -0.01 {
            Tails::from_lower(lower)
        } else {
            Tails::from_upper(ln_lower_tail(n - x - 1.0, b, a, n))
        }
    }
}

fn ln_lower_tail(x: f64, a: f64, b: f64, n: f64) -> f64 {
    const LONGEST_SUM: f64 = 2000.0;
    if x <= LONGEST_SUM {
        // The mass at 0 is symmetric in `a` and `n`, and cancels least this way round.
        let (small, large) = (a.min(n), a.max(n));
        let mut ln_mass = b.ln_rising(small) - (b + large).ln_rising(small);
        return (0..x as u32).map(f64::from).fold(ln_mass, |total, k| {
            ln_mass += ((n - k) / (k + 1.0) * ((a + k) / (b + (n - k - 1.0)))).ln();
            ln_add_exp(total, ln_mass)
        });
    }
    // There are at most `x` successes when `p` is below the next smallest of `n` uniforms, which
    // has a beta law. Integrate over its logit.
    let (below, above) = (x + 1.0, n - x);
    let integrand = |y: f64| {
        ln_incomplete_beta_of_logit(a, b, y).lower - below * softplus(-y) - above * softplus(y)
    };
    ln_integral(find_peak(-750.0, 750.0, integrand), integrand) - ln_beta(below, above)
}
