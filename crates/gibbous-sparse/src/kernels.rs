//! Loops over slices whose length is a multiple of the vector width.

use gibbous_simd::{Isa, Lanes, One, WIDTH, Wide};

#[inline(always)]
pub(crate) fn chunks(x: &[f64]) -> &[[f64; WIDTH]] {
    x.as_chunks().0
}

#[inline(always)]
pub(crate) fn chunks_mut(x: &mut [f64]) -> &mut [[f64; WIDTH]] {
    x.as_chunks_mut().0
}

/// Fills `to` with `value` of each of `from`, then zeros. It stores whole vectors, because
/// loading one that was just stored in pieces stalls.
#[inline(always)]
pub(crate) fn pad<T: Copy>(isa: impl Isa, to: &mut [f64], from: &[T], value: impl Fn(T) -> f64) {
    let (to, (whole, rest)) = (chunks_mut(to), from.as_chunks::<WIDTH>());
    for (to, from) in to.iter_mut().zip(whole) {
        for (to, &from) in to.iter_mut().zip(from) {
            *to = value(from);
        }
    }
    if let Some(last) = to.get_mut(whole.len()) {
        let mut lanes = [0.0; WIDTH];
        for (k, lane) in lanes.iter_mut().enumerate() {
            *lane = value(rest[k.min(rest.len() - 1)]);
        }
        *last = isa.load(&lanes).first(rest.len()).to_array();
    }
}

/// `total - a * b`, fused where the instruction set can.
#[inline(always)]
pub(crate) fn less_product(isa: impl Isa, total: f64, a: f64, b: f64) -> f64 {
    isa.one(-a).mul_add(isa.one(b), isa.one(total)).get()
}

#[inline(always)]
pub(crate) fn dot(isa: impl Isa, x: &[f64], y: &[f64]) -> f64 {
    // Two sums, so that each multiply-add need not wait for the last.
    let (mut older, mut newer) = (isa.wide(0.0), isa.wide(0.0));
    for (x, y) in chunks(x).iter().zip(chunks(y)) {
        (older, newer) = (newer, isa.load(x).mul_add(isa.load(y), older));
    }
    (older + newer).sum()
}

/// `y += a * x`.
#[inline(always)]
pub(crate) fn add_multiple(isa: impl Isa, y: &mut [f64], a: f64, x: &[f64]) {
    for (y, x) in chunks_mut(y).iter_mut().zip(chunks(x)) {
        *y = isa.load(x).mul_add(isa.wide(a), isa.load(y)).to_array();
    }
}

/// `y *= x`, element by element.
#[inline(always)]
pub(crate) fn multiply(isa: impl Isa, y: &mut [f64], x: &[f64]) {
    for (y, x) in chunks_mut(y).iter_mut().zip(chunks(x)) {
        *y = (isa.load(y) * isa.load(x)).to_array();
    }
}

/// Writes `1 / sqrt(pivot)`. False unless every pivot is a positive, normal number.
#[inline(always)]
pub(crate) fn inverse_roots<I: Isa>(isa: I, pivots: &[f64], scales: &mut [f64]) -> bool {
    let mut failed = false;
    for (scale, pivot) in chunks_mut(scales).iter_mut().zip(chunks(pivots)) {
        let pivot = isa.load(pivot);
        let valid = isa.wide(f64::MIN_POSITIVE).at_most(pivot) & pivot.at_most(isa.wide(f64::MAX));
        failed |= I::Wide::any(!valid);
        *scale = (isa.wide(1.0) / pivot.sqrt()).to_array();
    }
    !failed
}
