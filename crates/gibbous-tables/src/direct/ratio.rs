//! Hypergeometric draws of large variance, by the ratio of uniforms in SIMD lanes.

use gibbous_math::Stream;
use gibbous_simd::{Isa, Lanes, WIDTH};

use crate::urn::HAT;

/// Every cell's mean is at least the variance. From here up, Stirling's series then gives the log
/// weights to 1e-9 wherever a draw may fall.
pub(super) const LEAST_VARIANCE: f64 = 200.0;

/// As [`Urn::draw`](crate::urn::Urn::draw), but -1 in each lane whose variance is too small.
#[inline(always)]
pub(super) fn draw<I: Isa>(
    isa: I,
    [total, marked, taken]: [I::Wide; 3],
    mode: I::Wide,
    rng: &mut Stream,
) -> I::Wide {
    let (zero, half, one) = (isa.wide(0.0), isa.wide(0.5), isa.wide(1.0));
    let (a, d, b, c) = (
        mode,
        total - marked - taken + mode,
        marked - mode,
        taken - mode,
    );
    let variance =
        marked * taken * (total - marked) * (total - taken) / (total * total * (total - one));
    let centre = (b * c - a * d) / total + half;
    let width = (variance + half)
        .sqrt()
        .mul_add(isa.wide(HAT.0), isa.wide(HAT.1));
    let (low, high) = (-a.min(d), b.min(c));
    let bases = [a + one, d + one, b + one, c + one];
    let inverses = [
        one / bases[0],
        one / bases[1],
        one / bases[2],
        one / bases[3],
    ];
    let slope = (bases[0] * bases[1] * inverses[2] * inverses[3]).ln();

    let (mut count, mut waiting) = (-one, isa.wide(LEAST_VARIANCE).at_most(variance));
    while I::Wide::any(waiting) {
        let mut uniforms = [[0.0; WIDTH]; 2];
        for uniform in uniforms.as_flattened_mut() {
            *uniform = rng.uniform();
        }
        let (u, v) = (isa.load(&uniforms[0]), isa.load(&uniforms[1]));
        let shift = (centre + width * (v - half) / u).floor();
        let possible = low.at_most(shift) & shift.at_most(high);
        let shift = I::Wide::select(possible, shift, zero);
        let fall = shift * slope
            + (bend(bases[0], inverses[0], shift) + bend(bases[1], inverses[1], shift))
            + (bend(bases[2], inverses[2], -shift) + bend(bases[3], inverses[3], -shift));
        let accepted = waiting & possible & (u * u).ln().at_most(-fall);
        count = I::Wide::select(accepted, mode + shift, count);
        waiting = waiting & !accepted;
    }
    count
}

/// `ln_gamma(base + shift) - ln_gamma(base) - shift * (ln(base) - 1)`.
#[inline(always)]
fn bend<L: Lanes>(base: L, inverse: L, shift: L) -> L {
    let (end, relative) = (base + shift, shift * inverse);
    (end - base.splat(0.5)) * relative.ln_1p() - relative / (base.splat(12.0) * end)
}
