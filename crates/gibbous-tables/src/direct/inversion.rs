//! Hypergeometric draws for many tables at once, by searching outwards from the mode in SIMD lanes.

use gibbous_math::Stream;
use gibbous_simd::{Isa, Lanes, WIDTH, Wide};

use super::{MAX_LANES, ratio};
use crate::factorials::Factorials;
use crate::urn::Urn;

/// The search takes time in proportion to the standard deviation, so wider laws use rejection.
const WIDEST_VARIANCE: f64 = 1.25 * ratio::LEAST_VARIANCE;

/// One urn for each table of a batch.
pub(super) struct Urns<'a> {
    pub(super) total: &'a [f64],
    pub(super) marked: &'a [f64],
    pub(super) taken: &'a [f64],
}

impl Urns<'_> {
    #[inline(always)]
    fn urn(&self, lane: usize) -> Urn {
        Urn {
            total: self.total[lane],
            marked: self.marked[lane],
            taken: self.taken[lane],
        }
    }

    /// `factorials` covers every total if `covered`.
    #[inline(always)]
    pub(super) fn draw<I: Isa>(
        &self,
        isa: I,
        (factorials, covered): (&Factorials, bool),
        rng: &mut Stream,
        out: &mut [f64],
    ) {
        let (one, groups) = (isa.wide(1.0), out.len() / WIDTH);
        for group in 0..groups {
            let [total, marked, taken] = self.load(isa, group);
            let mode = ((marked + one) * (taken + one) / (total + one + one)).floor();
            out.as_chunks_mut().0[group] = mode.to_array();
        }
        let is_wide = self.urn(0).variance() > WIDEST_VARIANCE;
        if is_wide {
            for group in 0..groups {
                let count = ratio::draw(isa, self.load(isa, group), load(isa, out, group), rng);
                out.as_chunks_mut().0[group] = count.to_array();
            }
        }
        if is_wide || !covered {
            for (lane, count) in out.iter_mut().enumerate() {
                if !is_wide || *count < 0.0 {
                    *count = self.urn(lane).draw(factorials, rng);
                }
            }
            return;
        }
        // Separate passes keep the look-ups apart from the search, whose end is hard to predict.
        let (mut ln_mass, mut uniforms) = ([0.0; MAX_LANES], [0.0; MAX_LANES]);
        for (lane, &mode) in out.iter().enumerate() {
            let Urn {
                total,
                marked,
                taken,
            } = self.urn(lane);
            let ln = |count| factorials.ln(count);
            let margins = (ln(marked) + ln(total - marked)) + (ln(taken) + ln(total - taken));
            let cells = (ln(mode) + ln(total - marked - taken + mode))
                + (ln(marked - mode) + ln(taken - mode));
            ln_mass[lane] = margins - cells - ln(total);
            uniforms[lane] = rng.uniform();
        }
        for group in 0..groups {
            let mode = load(isa, out, group);
            let (mass, uniform) = (
                load(isa, &ln_mass, group).exp(),
                load(isa, &uniforms, group),
            );
            let (count, missed) = search(self.load(isa, group), mode, mass, uniform);
            out.as_chunks_mut().0[group] = count.to_array();
            if I::Wide::any(isa.wide(0.0).less(missed)) {
                // Rounding left the masses a sliver short of this uniform.
                for (lane, missed) in (group * WIDTH..).zip(missed.to_array()) {
                    if missed > 0.0 {
                        out[lane] = self.urn(lane).draw(factorials, rng);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn load<I: Isa>(&self, isa: I, group: usize) -> [I::Wide; 3] {
        [
            load(isa, self.total, group),
            load(isa, self.marked, group),
            load(isa, self.taken, group),
        ]
    }
}

#[inline(always)]
fn load<I: Isa>(isa: I, values: &[f64], group: usize) -> I::Wide {
    isa.load(&values.as_chunks().0[group])
}

/// Takes the masses of the mode, the count above, the count below, and so on, from `uniform`.
/// Returns the count that used it up, and what is left, which is positive only if none did.
#[inline(always)]
fn search<L: Lanes>([total, marked, taken]: [L; 3], mode: L, mass: L, uniform: L) -> (L, L) {
    let (zero, one, negligible) = (mode.splat(0.0), mode.splat(1.0), mode.splat(1e-18));
    let (a, b, c, d) = (
        mode,
        marked - mode,
        taken - mode,
        total - marked - taken + mode,
    );
    let (mut up, mut down, mut left) = (mass, mass, uniform - mass);
    let (mut count, mut distance) = (mode, zero);
    while L::any(zero.less(left) & negligible.less(up + down)) {
        let next = distance + one;
        // Each mass becomes 0 at the end of the support, and stays so.
        up = up * ((b - distance) * (c - distance) / ((a + next) * (d + next)));
        down = down * ((a - distance) * (d - distance) / ((b + next) * (c + next)));
        let found = L::select(left.at_most(up), mode + next, mode - next);
        count = L::select(zero.less(left), found, count);
        left = left - up - down;
        distance = next;
    }
    (count, left)
}
