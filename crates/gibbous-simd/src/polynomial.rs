//! Polynomials by Estrin's scheme, whose latency grows with the log of the degree.

use crate::Lanes;

/// Evaluates up to 16 coefficients, given in rising powers.
#[inline(always)]
pub(crate) fn polynomial<L: Lanes, const N: usize>(x: L, coefficients: &[f64; N]) -> L {
    const { assert!(0 < N && N <= 16) };
    // Unlike a loop, this is unrolled and pruned before the optimiser sees it,
    // which matters when it is inlined hundreds of times.
    macro_rules! terms {
        ($start:expr;) => {
            x.splat(coefficients[$start])
        };
        ($start:expr; $half:literal $power:ident $($lower:tt)*) => {{
            let low = terms!($start; $($lower)*);
            if const { $start + $half < N } {
                terms!($start + $half; $($lower)*).mul_add($power, low)
            } else {
                low
            }
        }};
    }
    let x2 = x * x;
    let x4 = x2 * x2;
    let x8 = x4 * x4;
    terms!(0; 8 x8 4 x4 2 x2 1 x)
}

/// Evaluates a numerator over a denominator.
#[inline(always)]
pub(crate) fn rational<L: Lanes, const N: usize, const D: usize>(
    x: L,
    (numerator, denominator): &([f64; N], [f64; D]),
) -> L {
    polynomial(x, numerator) / polynomial(x, denominator)
}
