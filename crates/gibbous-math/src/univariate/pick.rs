//! `dpick(p, a, b)`: `a` with probability `p`, otherwise `b`.

use super::algebra::{max, min};
use super::law::{Kind, Law, Support, probability, real};
use crate::special::Tails;
use crate::{Parameter, Real, Stream};

pub(super) struct Pick;

impl Law for Pick {
    const PARAMETERS: &'static [Parameter] = &[
        probability("probability"),
        real("first value"),
        real("second value"),
    ];
    const KIND: Kind = Kind::Atoms;

    fn support<R: Real>(p: &[R]) -> Support<R> {
        (Some(min(p[1], p[2])), Some(max(p[1], p[2])))
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (prob, a, b) = (p[0], p[1], p[2]);
        Some((x.equals(a) * prob + x.equals(b) * (-prob + 1.0)).ln())
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        if rng.uniform() < p[0] { p[1] } else { p[2] }
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        let first_below = Tails {
            lower: p[0].ln(),
            upper: (-p[0]).ln_1p(),
        };
        if p[1] <= x {
            first_below
        } else {
            first_below.swapped()
        }
    }

    fn inverse(target: Tails, p: &[f64]) -> Option<f64> {
        let (low, high) = (p[1].min(p[2]), p[1].max(p[2]));
        Some(if Self::tails(low, p).log_odds() < target.log_odds() {
            high
        } else {
            low
        })
    }
}
