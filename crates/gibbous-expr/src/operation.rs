//! Elementwise operations, written once for scalars and SIMD lanes.

use gibbous_math::special;
use gibbous_simd::{Isa, Lanes, One, Task, dispatch};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unary {
    Abs,
    Square,
    Sqrt,
    Reciprocal,
    Exp,
    /// `exp`, but 0 for an invalid operand.
    Weight,
    ExpM1,
    Ln,
    Ln1p,
    Ln1mExp,
    Softplus,
    InverseLogit,
    LnPhi,
    LnGamma,
    Digamma,
    Floor,
    Truncate,
    /// A term of a log density: 0 where the operand is at least 0, else minus infinity.
    RequireNonNegative,
    /// The same, for an operand above 0.
    RequirePositive,
    Library(Library),
}

/// Functions too rare in inner loops to have a SIMD kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Library {
    Phi,
    Probit,
    Trigamma,
    Sin,
    Cos,
    Tan,
    Sinh,
    Cosh,
    Tanh,
    Asin,
    Acos,
    Atan,
    Asinh,
    Acosh,
    Atanh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Binary {
    /// A zero factor masks the other, even an infinite or invalid one.
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    /// The larger of the valid operands, taken as a constant by gradients.
    Unit,
    /// `ln(exp(a) + exp(b))`, with an invalid operand as minus infinity.
    LnAddExp,
    /// `ln_gamma(a + b) - ln_gamma(a)`, accurate however large `a` is.
    LnRising,
    /// Its derivative by `a`.
    LnRisingSlope,
    Less,
    AtMost,
    Equal,
    /// Equal but for rounding, as BUGS's `equals` is.
    Close,
}

impl Unary {
    #[inline(always)]
    pub(crate) fn on<V: Lanes>(self, x: V) -> V {
        let zero = x.splat(0.0);
        match self {
            Unary::Abs => x.abs(),
            Unary::Square => x * x,
            Unary::Sqrt => x.sqrt(),
            Unary::Reciprocal => x.splat(1.0) / x,
            Unary::Exp => x.exp(),
            Unary::Weight => V::select(x.equal(x), x.exp(), zero),
            Unary::ExpM1 => x.exp_m1(),
            Unary::Ln => x.ln(),
            Unary::Ln1p => x.ln_1p(),
            Unary::Ln1mExp => x.ln_1m_exp(),
            Unary::Softplus => x.softplus(),
            Unary::InverseLogit => x.ilogit(),
            Unary::LnPhi => x.ln_phi(),
            Unary::LnGamma => x.ln_gamma(),
            Unary::Digamma => x.digamma(),
            Unary::Floor => x.floor(),
            Unary::Truncate => x.trunc(),
            Unary::RequireNonNegative => {
                V::select(zero.at_most(x), zero, x.splat(f64::NEG_INFINITY))
            }
            Unary::RequirePositive => V::select(zero.less(x), zero, x.splat(f64::NEG_INFINITY)),
            Unary::Library(function) => x.map(|x| function.apply(x)),
        }
    }

    pub fn apply(self, x: f64) -> f64 {
        struct Apply(Unary, f64);
        impl Task for Apply {
            type Output = f64;
            #[inline(always)]
            fn run<I: Isa>(self, isa: I) -> f64 {
                self.0.on(isa.one(self.1)).get()
            }
        }
        dispatch(Apply(self, x))
    }
}

impl Library {
    #[inline(never)]
    fn apply(self, x: f64) -> f64 {
        match self {
            // BUGS models count on `phi` never reaching 0 or 1.
            Library::Phi => match special::phi(x) {
                0.0 => f64::EPSILON,
                1.0 => 1.0 - f64::EPSILON,
                p => p,
            },
            Library::Probit => special::probit(x),
            Library::Trigamma => special::trigamma(x),
            Library::Sin => x.sin(),
            Library::Cos => x.cos(),
            Library::Tan => x.tan(),
            Library::Sinh => x.sinh(),
            Library::Cosh => x.cosh(),
            Library::Tanh => x.tanh(),
            Library::Asin => x.asin(),
            Library::Acos => x.acos(),
            Library::Atan => x.atan(),
            Library::Asinh => x.asinh(),
            Library::Acosh => x.acosh(),
            Library::Atanh => x.atanh(),
        }
    }
}

impl Binary {
    pub(crate) fn commutes(self) -> bool {
        matches!(
            self,
            Binary::Multiply
                | Binary::Min
                | Binary::Max
                | Binary::Unit
                | Binary::LnAddExp
                | Binary::Equal
                | Binary::Close
        )
    }

    /// Every operation but [`Binary::Power`], which goes through [`power`].
    #[inline(always)]
    pub(crate) fn on<V: Lanes>(self, a: V, b: V) -> V {
        let zero = a.splat(0.0);
        let holds = match self {
            Binary::Multiply => return V::select(a.equal(zero) | b.equal(zero), zero, a * b),
            Binary::Divide => return a / b,
            Binary::Power => unreachable!("powers are taken one at a time"),
            Binary::Min => return a.min(b),
            Binary::Max => return a.max(b),
            Binary::Unit => return larger_valid(a, b),
            Binary::LnAddExp => {
                let gap = -(a - b).abs();
                return larger_valid(a, b) + V::select(gap.equal(gap), gap.softplus(), zero);
            }
            Binary::LnRising | Binary::LnRisingSlope => {
                return rising(a, b, self == Binary::LnRisingSlope);
            }
            Binary::Less => a.less(b),
            Binary::AtMost => a.at_most(b),
            Binary::Equal => a.equal(b),
            Binary::Close => (a - b).abs().less(a.splat(16.0 * f64::EPSILON)) | a.equal(b),
        };
        // An invalid operand must not pass for a false comparison.
        let valid = a.equal(a) & b.equal(b);
        V::select(
            valid,
            V::select(holds, a.splat(1.0), zero),
            a.splat(f64::NAN),
        )
    }

    #[inline(always)]
    pub(crate) fn on_scalars<I: Isa>(self, isa: I, a: f64, b: f64) -> f64 {
        match self {
            Binary::Power => power(a, b),
            _ => self.on(isa.one(a), isa.one(b)).get(),
        }
    }

    pub fn apply(self, a: f64, b: f64) -> f64 {
        struct Apply(Binary, f64, f64);
        impl Task for Apply {
            type Output = f64;
            #[inline(always)]
            fn run<I: Isa>(self, isa: I) -> f64 {
                self.0.on_scalars(isa, self.1, self.2)
            }
        }
        dispatch(Apply(self, a, b))
    }
}

/// For large `a` the plain difference cancels, so Stirling's series is differenced instead.
#[inline(always)]
fn rising<V: Lanes>(a: V, b: V, is_slope: bool) -> V {
    let (sum, is_large) = (a + b, a.splat(1e5).less(a));
    let plain = if is_slope {
        sum.digamma() - a.digamma()
    } else {
        sum.ln_gamma() - a.ln_gamma()
    };
    if !V::any(is_large) {
        return plain;
    }
    let (ln_ratio, gap) = ((b / a).ln_1p(), b / a / sum);
    let series = match is_slope {
        true => ln_ratio + a.splat(0.5) * gap,
        false => {
            (a - a.splat(0.5)) * ln_ratio + b * (sum.ln() - a.splat(1.0)) - gap / a.splat(12.0)
        }
    };
    V::select(is_large, series, plain)
}

#[inline(always)]
fn larger_valid<V: Lanes>(a: V, b: V) -> V {
    let a = V::select(a.equal(a), a, a.splat(f64::NEG_INFINITY));
    V::select(a.less(b), b, a)
}

#[inline(never)]
fn power(base: f64, exponent: f64) -> f64 {
    if base.is_nan() || exponent.is_nan() {
        f64::NAN
    } else {
        base.powf(exponent)
    }
}
