//! What is known of an expression without evaluating it.

use crate::{Binary, Library, Unary};

/// Bounds on the valid values of a node, and its kind. Bounds are rounded outwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facts {
    low: f32,
    high: f32,
    pub integer: bool,
    /// Depends on an input that changes within a step. The rest is computed once per step.
    pub varying: bool,
    /// For a list, that its items add up to 1.
    pub is_simplex: bool,
}

const INF: f64 = f64::INFINITY;

/// A product of bounds, in which zero beats infinity.
fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

impl Facts {
    pub const ANY: Facts = Facts {
        low: f32::NEG_INFINITY,
        high: f32::INFINITY,
        integer: false,
        varying: false,
        is_simplex: false,
    };

    #[inline]
    pub fn between(low: f64, high: f64) -> Self {
        let (near_low, near_high) = (low as f32, high as f32);
        Facts {
            low: match f64::from(near_low) {
                x if x <= low => near_low,
                x if x > low => near_low.next_down(),
                _ => f32::NEG_INFINITY,
            },
            high: match f64::from(near_high) {
                x if x >= high => near_high,
                x if x < high => near_high.next_up(),
                _ => f32::INFINITY,
            },
            ..Facts::ANY
        }
    }

    /// NaN stands for a hole in a table: it has no valid value, so it widens no union.
    pub(crate) fn constant(number: f64) -> Self {
        if number.is_nan() {
            return Facts {
                low: f32::INFINITY,
                high: f32::NEG_INFINITY,
                integer: true,
                ..Facts::ANY
            };
        }
        Facts::between(number, number).whole(number == number.trunc())
    }

    pub fn whole(self, integer: bool) -> Self {
        Facts { integer, ..self }
    }

    pub fn varying(self, varying: bool) -> Self {
        Facts { varying, ..self }
    }

    pub fn low(self) -> f64 {
        f64::from(self.low)
    }

    pub fn high(self) -> f64 {
        f64::from(self.high)
    }

    pub fn is_non_negative(self) -> bool {
        self.low >= 0.0
    }

    pub fn is_binary(self) -> bool {
        self.integer && self.low >= 0.0 && self.high <= 1.0
    }

    pub(crate) fn union(self, other: Facts) -> Self {
        Facts {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            integer: self.integer && other.integer,
            varying: self.varying || other.varying,
            is_simplex: false,
        }
    }

    #[inline]
    pub(crate) fn linear(offset: f64, terms: impl Iterator<Item = (Facts, f64)>) -> Self {
        let is_whole = |x: f64| x == (x as i64) as f64;
        let (mut low, mut high, mut integer, mut varying) =
            (offset, offset, is_whole(offset), false);
        for (facts, weight) in terms {
            let (a, b) = (weight * facts.low(), weight * facts.high());
            let (least, most) = if weight < 0.0 { (b, a) } else { (a, b) };
            low += least;
            high += most;
            integer = integer && facts.integer && is_whole(weight);
            varying |= facts.varying;
        }
        Facts::between(low, high).whole(integer).varying(varying)
    }

    pub(crate) fn unary(self, operation: Unary) -> Self {
        let (low, high) = (self.low(), self.high());
        let nearest = if low > 0.0 { low } else { (-high).max(0.0) };
        let farthest = low.abs().max(high.abs());
        let signed = |root: f64| {
            Facts::between(
                if low >= root { 0.0 } else { -INF },
                if high <= root { 0.0 } else { INF },
            )
        };
        let facts = match operation {
            Unary::Abs => Facts::between(nearest, farthest).whole(self.integer),
            Unary::Square => {
                Facts::between(nearest * nearest, farthest * farthest).whole(self.integer)
            }
            Unary::Sqrt => Facts::between(low.max(0.0).sqrt(), high.sqrt()),
            Unary::Reciprocal if low >= 0.0 => Facts::between(1.0 / high, 1.0 / low.abs()),
            Unary::Weight => Facts::between(0.0, INF),
            Unary::Exp => Facts::between(
                if low >= 0.0 { 1.0 } else { 0.0 },
                if high <= 0.0 { 1.0 } else { INF },
            ),
            Unary::ExpM1 => Facts::between(
                if low >= 0.0 { 0.0 } else { -1.0 },
                if high <= 0.0 { 0.0 } else { INF },
            ),
            Unary::Ln => signed(1.0),
            Unary::Ln1p => signed(0.0),
            Unary::Softplus => Facts::between(0.0, INF),
            Unary::InverseLogit | Unary::Library(Library::Phi) => Facts::between(0.0, 1.0),
            Unary::Ln1mExp | Unary::LnPhi | Unary::RequireNonNegative | Unary::RequirePositive => {
                Facts::between(-INF, 0.0)
            }
            Unary::Floor => Facts::between(low.floor(), high.floor()).whole(true),
            Unary::Truncate => Facts::between(low.trunc(), high.trunc()).whole(true),
            Unary::Library(Library::Sin | Library::Cos | Library::Tanh) => {
                Facts::between(-1.0, 1.0)
            }
            Unary::Reciprocal | Unary::LnGamma | Unary::Digamma | Unary::Library(_) => Facts::ANY,
        };
        facts.varying(self.varying)
    }

    pub(crate) fn binary(self, operation: Binary, other: Facts) -> Self {
        let integer = self.integer && other.integer;
        let facts = match operation {
            Binary::Multiply => self.product(other).whole(integer),
            Binary::Divide => self.product(other.unary(Unary::Reciprocal)),
            Binary::Power if self.is_non_negative() => {
                let within_one = self.high <= 1.0 && other.is_non_negative();
                Facts::between(0.0, if within_one { 1.0 } else { INF })
                    .whole(integer && other.is_non_negative())
            }
            Binary::Power => Facts::ANY.whole(integer && other.is_non_negative()),
            Binary::Unit | Binary::LnAddExp | Binary::LnRising | Binary::LnRisingSlope => {
                Facts::ANY
            }
            Binary::Min => Facts {
                high: self.high.min(other.high),
                ..self.union(other)
            },
            Binary::Max => Facts {
                low: self.low.max(other.low),
                ..self.union(other)
            },
            Binary::Less | Binary::AtMost | Binary::Equal | Binary::Close => {
                Facts::between(0.0, 1.0).whole(true)
            }
        };
        facts.varying(self.varying || other.varying)
    }

    fn product(self, other: Facts) -> Self {
        let corners = [
            times(self.low(), other.low()),
            times(self.low(), other.high()),
            times(self.high(), other.low()),
            times(self.high(), other.high()),
        ];
        Facts::between(
            corners.into_iter().fold(INF, f64::min),
            corners.into_iter().fold(-INF, f64::max),
        )
    }
}
