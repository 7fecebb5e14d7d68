//! Every function against an outside reference, at every level of this CPU.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, SQRT_2, TAU};

use crate::dispatch::Level;
use crate::{Isa, Lanes, One, Task, WIDTH, Wide};

const ULP: f64 = f64::EPSILON;

trait Function: Copy {
    fn apply<L: Lanes>(self, x: L) -> L;
}

macro_rules! function {
    (|$x:ident| $body:expr) => {{
        #[derive(Clone, Copy)]
        struct Anonymous;
        impl Function for Anonymous {
            #[inline(always)]
            fn apply<L: Lanes>(self, $x: L) -> L {
                $body
            }
        }
        Anonymous
    }};
}

/// Gives the scalar and the wide result for each input.
struct BothWays<'a, F>(F, &'a [f64]);

impl<F: Function> Task for BothWays<'_, F> {
    type Output = Vec<(f64, f64)>;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> Self::Output {
        let mut results = Vec::new();
        for chunk in self.1.chunks(WIDTH) {
            let mut padded = [1.0; WIDTH];
            padded[..chunk.len()].copy_from_slice(chunk);
            for (&x, wide) in chunk.iter().zip(self.0.apply(isa.load(&padded)).to_array()) {
                results.push((self.0.apply(isa.one(x)).get(), wide));
            }
        }
        results
    }
}

/// Special values, both sides of each boundary, and seeded draws on several
/// scales: first sorted by scale, then mixed so that lanes take different paths.
fn inputs() -> Vec<f64> {
    let edges = [
        0.0,
        f64::MIN_POSITIVE,
        1e-17,
        0.5 * LN_2,
        0.5,
        LN_2,
        FRAC_1_SQRT_2,
        1.0,
        SQRT_2,
        2.0,
        8.0,
        38.5,
        708.0,
        f64::MAX.ln(),
        710.0,
        745.0,
        746.0,
        1e5,
        1e20,
        1.5e154,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    let mut inputs: Vec<f64> = edges
        .iter()
        .flat_map(|x| [x.next_down(), *x, x.next_up()])
        .flat_map(|x| [x, -x])
        .collect();
    let mut bits = 0x9e37_79b9_7f4a_7c15_u64;
    for scale in [1e-310, 1e-15, 1e-5, 1.0, 3.0, 10.0, 40.0, 760.0, 1e5] {
        for draw in 0..20_000 {
            bits ^= bits << 13;
            bits ^= bits >> 7;
            bits ^= bits << 17;
            inputs.push(if draw < 18_000 {
                scale * (bits.cast_signed() as f64 / i64::MAX as f64)
            } else {
                f64::from_bits(bits)
            });
        }
    }
    let count = inputs.len();
    let mixed: Vec<f64> = (0..count).map(|i| inputs[i * 20_011 % count]).collect();
    [inputs, mixed].concat()
}

fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

#[track_caller]
fn check_at(
    inputs: &[f64],
    function: impl Function,
    reference: impl Fn(f64) -> f64,
    agree: impl Fn(f64, f64) -> bool,
) {
    for level in Level::available() {
        let name = level.name();
        for (&x, (one, wide)) in inputs.iter().zip(level.run(BothWays(function, inputs))) {
            assert!(
                same(one, wide),
                "{name} at {x:e}: scalar {one:e}, wide {wide:e}"
            );
            let expected = reference(x);
            assert!(
                agree(one, expected),
                "{name} at {x:e}: {one:e}, expected {expected:e}"
            );
        }
    }
}

/// A relative tolerance, which turns absolute below `floor`.
fn within(tolerance: f64, floor: f64) -> impl Fn(f64, f64) -> bool {
    move |found, expected| {
        let allowed = tolerance * expected.abs().max(floor);
        same(found, expected) || (expected.is_finite() && (found - expected).abs() <= allowed)
    }
}

#[track_caller]
fn check_ulps(ulps: f64, function: impl Function, reference: impl Fn(f64) -> f64) {
    check_at(
        &inputs(),
        function,
        reference,
        within(ulps * ULP, f64::MIN_POSITIVE),
    );
}

#[track_caller]
fn check_exact(function: impl Function, reference: impl Fn(f64) -> f64) {
    check_at(&inputs(), function, reference, same);
}

#[test]
fn exact_operations_match_std() {
    check_exact(function!(|x| x.abs()), f64::abs);
    check_exact(function!(|x| x.sqrt()), f64::sqrt);
    check_exact(function!(|x| x.floor()), f64::floor);
    check_exact(function!(|x| x.trunc()), f64::trunc);
    check_exact(function!(|x| x.map(libm::cbrt)), libm::cbrt);
    check_exact(
        function!(|x| L::select(x.at_most(x.splat(1.0)), -x, x)),
        |x| if x <= 1.0 { -x } else { x },
    );
}

#[test]
fn min_and_max_keep_nan_from_either_side() {
    let least = |x: f64| x.clamp(f64::NEG_INFINITY, 2.0);
    check_exact(function!(|x| x.min(x.splat(2.0))), least);
    check_exact(function!(|x| x.splat(2.0).min(x)), least);
    let greatest = |x: f64| x.clamp(2.0, f64::INFINITY);
    check_exact(function!(|x| x.max(x.splat(2.0))), greatest);
    check_exact(function!(|x| x.splat(2.0).max(x)), greatest);
}

#[test]
fn exponentials_match_libm() {
    check_ulps(2.0, function!(|x| x.exp()), libm::exp);
    check_ulps(3.0, function!(|x| x.exp_m1()), libm::expm1);
    check_at(&[0.0, -0.0], function!(|x| x.exp_m1()), |x| x, same);
    check_at(&[0.0, -0.0], function!(|x| x.exp()), |_| 1.0, same);
}

#[test]
fn logarithms_match_libm() {
    check_ulps(2.0, function!(|x| x.ln()), libm::log);
    check_ulps(3.0, function!(|x| x.ln_1p()), libm::log1p);
    check_at(&[0.0, -0.0], function!(|x| x.ln_1p()), |x| x, same);
    check_at(&[1.0], function!(|x| x.ln()), |_| 0.0, same);
}

#[test]
fn compositions_match_libm() {
    let softplus = |x: f64| {
        if x > 40.0 {
            x
        } else {
            libm::log1p(libm::exp(x))
        }
    };
    let ilogit = |x: f64| {
        if x < -40.0 {
            libm::exp(x)
        } else {
            1.0 / (1.0 + libm::exp(-x))
        }
    };
    check_ulps(4.0, function!(|x| x.softplus()), softplus);
    check_ulps(4.0, function!(|x| x.ilogit()), ilogit);
    check_ulps(4.0, function!(|x| x.softplus_and_ilogit().0), softplus);
    check_ulps(4.0, function!(|x| x.softplus_and_ilogit().1), ilogit);
    check_ulps(4.0, function!(|x| x.ln_1m_exp()), |x| {
        if x > -1.0 {
            libm::log(-libm::expm1(x))
        } else {
            libm::log1p(-libm::exp(x))
        }
    });
}

#[test]
fn ln_gamma_matches_libm_even_near_its_roots() {
    check_ulps(8.0, function!(|x| x.ln_gamma()), |x| {
        if x < 0.0 { f64::NAN } else { libm::lgamma(x) }
    });
    check_at(&[1.0, 2.0], function!(|x| x.ln_gamma()), |_| 0.0, same);
}

#[test]
fn digamma_matches_its_recurrence_and_series() {
    let reference = |x: f64| {
        if x < 0.0 {
            return f64::NAN;
        }
        let far = x + 50.0;
        let z = far.powi(-2);
        let series = far.ln() - 0.5 / far - z * (1.0 / 12.0 - z * (1.0 / 120.0 - z / 252.0));
        series - (0..50).map(|k| 1.0 / (x + f64::from(k))).sum::<f64>()
    };
    check_at(
        &inputs(),
        function!(|x| x.digamma()),
        reference,
        within(1e-13, 1.0),
    );
}

#[test]
fn ln_phi_is_relatively_accurate_in_both_tails() {
    // Laplace's continued fraction, because rounding `x / sqrt(2)` spoils `erfc` far out.
    let inverse_mills = |a: f64| (1..=100).rev().fold(a, |rest, k| a + f64::from(k) / rest);
    let reference = |x: f64| {
        if x.abs() > 1e155 {
            if x < 0.0 { f64::NEG_INFINITY } else { 0.0 }
        } else if x < -3.0 {
            -0.5 * x * x - (inverse_mills(-x) * TAU.sqrt()).ln()
        } else if x < 0.0 {
            (0.5 * libm::erfc(-x / SQRT_2)).ln()
        } else if x < 3.0 {
            (-0.5 * libm::erfc(x / SQRT_2)).ln_1p()
        } else if x > 40.0 {
            0.0
        } else {
            let gaussian = (-0.5 * x * x).exp() * (-0.5 * x.mul_add(x, -x * x)).exp();
            (-gaussian / (inverse_mills(x) * TAU.sqrt())).ln_1p()
        }
    };
    check_at(
        &inputs(),
        function!(|x| x.ln_phi()),
        reference,
        within(1e-14, f64::MIN_POSITIVE),
    );
}

struct SumOfFirst([f64; WIDTH], usize);

impl Task for SumOfFirst {
    type Output = f64;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> f64 {
        (isa.load(&self.0) * isa.wide(1.0)).first(self.1).sum()
    }
}

#[test]
fn sums_have_a_fixed_order_and_skip_dropped_lanes() {
    for level in Level::available() {
        let powers = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, f64::NAN];
        for n in 0..WIDTH {
            assert_eq!(level.run(SumOfFirst(powers, n)), f64::from((1 << n) - 1));
        }
        assert!(level.run(SumOfFirst(powers, usize::MAX)).is_nan());
        // The small terms survive only if the large ones cancel first.
        let cancelling = [1e30, 1e60, 1.0, 2.0, -1e30, -1e60, 4.0, 8.0];
        assert_eq!(level.run(SumOfFirst(cancelling, WIDTH)), 15.0);
    }
}

#[test]
fn a_cap_lowers_the_level() {
    let names: Vec<_> = Level::available().map(Level::name).collect();
    for name in &names {
        assert_eq!(Level::best(Some(name)).name(), *name);
    }
    assert_eq!(Some(&Level::best(None).name()), names.last());
    assert_eq!(Some(&Level::best(Some("unknown")).name()), names.last());
}
