//! Arithmetic with nothing simplified, which tracks how far rounding could move each result.

use gibbous_expr::{Binary, Unary};
use gibbous_math::special::{digamma, ln_gamma, phi};

const ROUNDING: f64 = 1e-12;

/// A result, and how far a correct rearrangement may stray from it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plain {
    pub(crate) value: f64,
    error: f64,
}

impl Plain {
    /// Invalid, infinite or ill conditioned, so that nothing is claimed of it.
    pub(crate) const UNSURE: Plain = Plain {
        value: f64::NAN,
        error: f64::NAN,
    };

    /// Whole numbers have to stay exact, since they may be compared or used as indices.
    pub(crate) fn given(value: f64) -> Plain {
        Plain::new(value, 0.0, true)
    }

    fn new(value: f64, spread: f64, keeps_whole: bool) -> Plain {
        let is_exact = keeps_whole && spread == 0.0 && value.fract() == 0.0;
        let error = if is_exact {
            0.0
        } else {
            spread + ROUNDING * (1.0 + value.abs())
        };
        if value.abs() < 1e5 && error < 1e-6 {
            Plain { value, error }
        } else {
            Plain::UNSURE
        }
    }

    pub(crate) fn is_sure(self) -> bool {
        !self.value.is_nan()
    }

    pub(crate) fn admits(self, other: f64) -> bool {
        !self.is_sure() || (other - self.value).abs() <= 4.0 * self.error
    }

    pub(crate) fn is_within(self, low: f64, high: f64) -> bool {
        low <= self.value + self.error && self.value - self.error <= high
    }

    /// Perturbs each operand in turn.
    pub(crate) fn apply(operands: &[Plain], keeps_whole: bool, f: impl Fn(&[f64]) -> f64) -> Plain {
        if !operands.iter().all(|operand| operand.is_sure()) {
            return Plain::UNSURE;
        }
        let mut point: Vec<_> = operands.iter().map(|operand| operand.value).collect();
        let (value, mut spread) = (f(&point), 0.0);
        for (k, operand) in operands.iter().enumerate() {
            for shift in [operand.error, -operand.error, 0.0] {
                point[k] = operand.value + shift;
                spread += (f(&point) - value).abs();
            }
        }
        Plain::new(
            value,
            spread,
            keeps_whole && operands.iter().all(|operand| operand.error == 0.0),
        )
    }

    pub(crate) fn sum(terms: impl Iterator<Item = (Plain, f64)>) -> Plain {
        let (value, spread) = terms.fold((0.0, 0.0), |(value, spread), (term, weight)| {
            let rounding = weight.fract().abs() * ROUNDING * (1.0 + term.value.abs());
            (
                value + weight * term.value,
                spread + weight.abs() * term.error + rounding,
            )
        });
        Plain::new(value, spread, true)
    }

    pub(crate) fn unary(self, operation: Unary) -> Plain {
        let keeps_whole = matches!(
            operation,
            Unary::Abs | Unary::Square | Unary::Floor | Unary::Truncate
        );
        Plain::apply(&[self], keeps_whole, |x| unary(operation, x[0]))
    }

    pub(crate) fn binary(self, operation: Binary, other: Plain) -> Plain {
        let is_close_call = (self.value - other.value).abs() < 4.0 * (self.error + other.error);
        if matches!(operation, Binary::Equal | Binary::Close) && is_close_call {
            return Plain::UNSURE;
        }
        let keeps_whole = !matches!(operation, Binary::Divide | Binary::Power);
        Plain::apply(&[self, other], keeps_whole, |x| {
            binary(operation, x[0], x[1])
        })
    }
}

fn unary(operation: Unary, x: f64) -> f64 {
    match operation {
        Unary::Abs => x.abs(),
        Unary::Square => x * x,
        Unary::Sqrt => x.sqrt(),
        Unary::Reciprocal => 1.0 / x,
        Unary::Exp => x.exp(),
        Unary::ExpM1 => x.exp_m1(),
        Unary::Ln => x.ln(),
        Unary::Ln1p => x.ln_1p(),
        Unary::Ln1mExp => (-x.exp_m1()).ln(),
        Unary::Softplus => x.exp().ln_1p(),
        Unary::InverseLogit => 1.0 / (1.0 + (-x).exp()),
        Unary::LnPhi => phi(x).ln(),
        Unary::LnGamma if x > 0.0 => ln_gamma(x),
        Unary::Digamma if x > 0.0 => digamma(x),
        Unary::Floor => x.floor(),
        Unary::Truncate => x.trunc(),
        Unary::RequireNonNegative if x >= 0.0 => 0.0,
        Unary::RequirePositive if x > 0.0 => 0.0,
        // These only call the standard library, so there is no second formula.
        Unary::Library(_) => operation.apply(x),
        _ => f64::NAN,
    }
}

fn binary(operation: Binary, a: f64, b: f64) -> f64 {
    match operation {
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Power => a.powf(b),
        Binary::Min => a.min(b),
        Binary::Max | Binary::Unit => a.max(b),
        Binary::LnAddExp => (a.exp() + b.exp()).ln(),
        Binary::LnRising => ln_gamma(a + b) - ln_gamma(a),
        Binary::LnRisingSlope => digamma(a + b) - digamma(a),
        Binary::Less => f64::from(a < b),
        Binary::AtMost => f64::from(a <= b),
        Binary::Equal | Binary::Close => f64::from(a == b),
    }
}
