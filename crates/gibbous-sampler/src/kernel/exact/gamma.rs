//! Conditionals proportional to `x^a exp(c x^power)`: rates, precisions, and their powers such as
//! a standard deviation under a uniform prior.

use gibbous_expr::{Binary, Id, Node, Unary, Value};
use gibbous_math::{Stream, Univariate};

use super::{Family, View, fallback, keep_if_inside, truncated_ln_density};
use crate::algebra::{Local, Refusal};

/// `x^power` is gamma distributed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gamma {
    pub(crate) power: f64,
}

/// The power of the unknown that a node is.
fn power_of(local: &Local, node: Id, depth: u32) -> Option<f64> {
    let depth = depth.checked_sub(1)?;
    let inner = |node| power_of(local, node, depth);
    match local.graph().node(node) {
        Node::Input(_) => local.place(node).map(|_| 1.0),
        Node::Unary(Unary::Square, a) => Some(2.0 * inner(a)?),
        Node::Unary(Unary::Sqrt, a) => Some(0.5 * inner(a)?),
        Node::Unary(Unary::Reciprocal, a) => Some(-inner(a)?),
        Node::Binary(Binary::Multiply, a, b) => Some(inner(a)? + inner(b)?),
        _ => None,
    }
}

impl Gamma {
    /// The member of the family that a lane's terms suggest.
    pub(crate) fn guess(view: &View) -> Self {
        let mut powers = view
            .local
            .terms(view.number)
            .iter()
            .filter_map(|term| power_of(view.local, term.basis, 6));
        Gamma {
            power: powers.rfind(|&power| power != 0.0).unwrap_or(1.0),
        }
    }

    /// The shape and rate of `x^power`.
    fn parameters(self, statistics: &[f64]) -> [f64; 2] {
        [(statistics[0] + 1.0) / self.power, -statistics[1]]
    }

    #[inline]
    fn raise(x: f64, power: f64) -> f64 {
        match power {
            1.0 => x,
            -1.0 => x.recip(),
            -0.5 => x.sqrt().recip(),
            _ => x.powf(power),
        }
    }

    fn raise_bounds(self, bounds: [f64; 2]) -> [f64; 2] {
        let [a, b] = bounds.map(|bound| Self::raise(bound.abs(), self.power));
        [a.min(b), a.max(b)]
    }
}

impl Family for Gamma {
    fn statistics(self, view: &mut View) -> Result<Vec<Value>, Refusal> {
        let statistics =
            view.gather(2, "is not of gamma form in it", |local, basis| match local
                .graph()
                .node(basis)
            {
                Node::Unary(Unary::Ln, x) => local.place(x),
                _ => (power_of(local, basis, 6)? == self.power).then_some(1),
            })?;
        let has_no_shape = statistics[0]
            .known()
            .is_some_and(|a| self.parameters(&[a, 0.0])[0] <= 0.0);
        if statistics[1].is_zero() || has_no_shape {
            return Err(Refusal::because("too few data inform it for a gamma form"));
        }
        Ok(statistics)
    }

    #[inline]
    fn draw(self, statistics: &mut [f64], bounds: [f64; 2], x: &mut [f64], rng: &mut Stream) {
        let [shape, rate] = self.parameters(statistics);
        if !(shape > 0.0 && rate > 0.0 && (shape + rate).is_finite()) {
            let mut ln_x = x[0].ln();
            let ln_density =
                |ln_x: f64| shape * self.power * ln_x - rate * (self.power * ln_x).exp();
            fallback::slice(ln_density, bounds.map(f64::ln), &mut ln_x, rng);
            return keep_if_inside(&mut x[0], ln_x.exp(), bounds);
        }
        let mut draw = Self::raise(
            (rng.gamma(shape) / rate).max(f64::MIN_POSITIVE),
            self.power.recip(),
        );
        if !(bounds[0] < draw && draw < bounds[1]) {
            let [low, high] = self.raise_bounds(bounds);
            draw = Self::raise(
                Univariate::Gamma.draw_between(low, high, &[shape, rate], rng),
                self.power.recip(),
            );
        }
        keep_if_inside(&mut x[0], draw, bounds);
    }

    fn ln_density(self, statistics: &mut [f64], bounds: [f64; 2], x: &[f64]) -> f64 {
        let raised = Self::raise(x[0], self.power);
        let ln_jacobian = (self.power * raised / x[0]).abs().ln();
        truncated_ln_density(
            Univariate::Gamma,
            raised,
            self.raise_bounds(bounds),
            &self.parameters(statistics),
        ) + ln_jacobian
    }
}
