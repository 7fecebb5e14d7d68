//! `dflat()`: the improper uniform prior on the real line.

use super::law::{Kind, Law, Support};
use crate::{Parameter, Real, Stream};

pub(super) struct Flat;

impl Law for Flat {
    const PARAMETERS: &'static [Parameter] = &[];
    const KIND: Kind = Kind::Improper;

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        (None, None)
    }

    fn formula<R: Real>(_x: R, _p: &[R]) -> Option<R> {
        Some(R::from(0.0))
    }

    #[inline]
    fn draw(_p: &[f64], _rng: &mut Stream) -> f64 {
        f64::NAN
    }
}
