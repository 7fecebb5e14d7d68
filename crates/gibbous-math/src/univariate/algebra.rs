//! Pieces shared by the formulas. Where the arguments are known, each avoids the rounding that
//! its general form would suffer.

use crate::{Real, special};

pub(super) fn min<R: Real>(a: R, b: R) -> R {
    match (a.known(), b.known()) {
        (Some(a), Some(b)) => a.min(b).into(),
        _ => (a + b - (a - b).abs()) * 0.5,
    }
}

pub(super) fn max<R: Real>(a: R, b: R) -> R {
    match (a.known(), b.known()) {
        (Some(a), Some(b)) => a.max(b).into(),
        _ => (a + b + (a - b).abs()) * 0.5,
    }
}

pub(super) fn ln_beta<R: Real>(a: R, b: R) -> R {
    match (a.known(), b.known()) {
        (Some(a), Some(b)) => special::ln_beta(a, b).into(),
        _ => a.ln_gamma() + b.ln_gamma() - (a + b).ln_gamma(),
    }
}

/// The log binomial coefficient, for `0 <= k <= n`.
pub(super) fn ln_choose<R: Real>(n: R, k: R) -> R {
    match (n.known(), k.known()) {
        (Some(n), Some(k)) => {
            let k = k.min(n - k);
            (special::ln_rising(n - k + 1.0, k) - special::ln_gamma(k + 1.0)).into()
        }
        _ => (n + 1.0).ln_gamma() - (k + 1.0).ln_gamma() - (n - k + 1.0).ln_gamma(),
    }
}

/// One log tail of a law whose survival function is `exp(-hazard)`.
pub(super) fn tail_from_hazard<R: Real>(hazard: R, upper: bool) -> R {
    if upper {
        -hazard
    } else {
        (-hazard).ln_1m_exp()
    }
}
