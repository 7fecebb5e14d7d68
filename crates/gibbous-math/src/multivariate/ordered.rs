//! `dordered.logit(location, cuts)` and `dordered.probit`: `P(x <= k) = F(cuts[k] - location)`.

use std::marker::PhantomData;

use super::definition::{Checked, Definition, Shape};
use super::{ArrayParameter, Space};
use crate::{Domain, Real, Stream, special};

const CUTS: ArrayParameter = ArrayParameter::vector("cut points", Domain::Real);

/// The law `F` of the latent noise, which is symmetric about 0.
pub(super) trait Noise {
    const NAMES: &'static [&'static str];

    fn ln_cdf<R: Real>(z: R) -> R;
    /// The log probability that the noise plus `location` lies between two cut points.
    fn ln_between<R: Real>(location: R, lower: R, upper: R) -> R;
    fn draw(rng: &mut Stream) -> f64;
}

pub(super) struct Logit;

impl Noise for Logit {
    const NAMES: &'static [&'static str] = &["dordered.logit"];

    fn ln_cdf<R: Real>(z: R) -> R {
        -(-z).softplus()
    }

    fn ln_between<R: Real>(location: R, lower: R, upper: R) -> R {
        // F(b) - F(a) = F(b) F(-a) (1 - exp(a - b)), in which nothing cancels.
        Self::ln_cdf(upper - location)
            + Self::ln_cdf(location - lower)
            + (lower - upper).ln_1m_exp()
    }

    fn draw(rng: &mut Stream) -> f64 {
        special::logit(rng.uniform())
    }
}

pub(super) struct Probit;

impl Noise for Probit {
    const NAMES: &'static [&'static str] = &["dordered.probit"];

    fn ln_cdf<R: Real>(z: R) -> R {
        z.ln_phi()
    }

    fn ln_between<R: Real>(location: R, lower: R, upper: R) -> R {
        // Reflected into the lower tail, where the two probabilities cannot both round to 1.
        let centre = -((lower + upper) * 0.5 - location).abs();
        let radius = (upper - lower) * 0.5;
        let (near, far) = ((centre + radius).ln_phi(), (centre - radius).ln_phi());
        near + (far - near).ln_1m_exp()
    }

    fn draw(rng: &mut Stream) -> f64 {
        rng.normal()
    }
}

pub(super) struct Ordered<F>(PhantomData<F>);

impl<F: Noise> Ordered<F> {
    fn ln_probability<R: Real>(x: R, location: R, cuts: &[R]) -> R {
        let n = cuts.len();
        let last_category = (n + 1) as f64;
        let below = || F::ln_cdf(cuts[0] - location);
        let above = || F::ln_cdf(location - cuts[n - 1]);
        match x.known() {
            Some(1.0) => below(),
            Some(k) if k == last_category => above(),
            Some(_) => F::ln_between(location, (x - 1.0).select(cuts), x.select(cuts)),
            None => {
                let (first, last) = (x.equals(1.0.into()), x.equals(last_category.into()));
                let ends = first.times(below()) + last.times(above());
                if n == 1 {
                    return ends;
                }
                // The end categories borrow the next interval, so the masked term stays finite.
                let inner = x + first - last;
                let between =
                    F::ln_between(location, (inner - 1.0).select(cuts), inner.select(cuts));
                ends + (-first - last + 1.0).times(between)
            }
        }
    }
}

impl<F: Noise> Definition for Ordered<F> {
    const NAMES: &'static [&'static str] = F::NAMES;
    const PARAMETERS: &'static [ArrayParameter] =
        &[ArrayParameter::scalar("location", Domain::Real), CUTS];

    fn value_shape(_: &[usize]) -> Shape {
        Ok(Vec::new())
    }

    fn space(lengths: &[usize]) -> Space {
        Space::Category(lengths[1] + 1)
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let gaps = p[1].windows(2).map(|pair| pair[1] - pair[0]);
        Some(Self::ln_probability(x[0], p[0][0], p[1]) + R::sum(gaps.map(R::require_positive)))
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        let latent = p[0][0] + F::draw(rng);
        out[0] = (p[1].partition_point(|&cut| cut < latent) + 1) as f64;
    }

    fn check(p: &[&[f64]]) -> Checked {
        CUTS.check_increasing(p[1])
    }
}
