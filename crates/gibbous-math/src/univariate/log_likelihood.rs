//! OpenBUGS `dloglik(l)`: adds `l` to the log density, whatever the value is.

use super::law::{Kind, Law, Support, real};
use crate::{Parameter, Real, Stream};

pub(super) struct LogLikelihood;

impl Law for LogLikelihood {
    const PARAMETERS: &'static [Parameter] = &[real("log likelihood")];
    const KIND: Kind = Kind::Improper;

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        (None, None)
    }

    fn formula<R: Real>(_x: R, p: &[R]) -> Option<R> {
        Some(p[0])
    }

    #[inline]
    fn draw(_p: &[f64], _rng: &mut Stream) -> f64 {
        f64::NAN
    }
}
