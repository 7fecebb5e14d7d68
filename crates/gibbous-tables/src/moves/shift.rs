//! The exact draw along one cycle.

use gibbous_math::Stream;

use crate::Law;
use crate::factorials::Factorials;
use crate::urn::Urn;

/// Redraws `table` from `law` among the tables that differ from it only along `cycle`.
#[inline(always)]
pub(super) fn redraw(
    table: &mut [f64],
    cycle: &[usize],
    law: Law,
    factorials: &Factorials,
    rng: &mut Stream,
) {
    let pairs = cycle.as_chunks::<2>().0;
    let least = |a: f64, b: f64| if a < b { a } else { b };
    let (mut below, mut above) = (f64::INFINITY, f64::INFINITY);
    for &[rising, falling] in pairs {
        (below, above) = (least(below, table[rising]), least(above, table[falling]));
    }
    let shift = match (law, cycle) {
        (Law::Continuous, _) => least(rng.uniform() * (below + above) - below, above),
        (Law::Uniform, _) => rng.below((below + above) as i64 as usize + 1) as i64 as f64 - below,
        (Law::Hypergeometric, _) if below + above == 0.0 => return,
        (Law::Hypergeometric, &[a, b, d, c]) => {
            let [a, b, c, d] = [table[a], table[b], table[c], table[d]];
            let urn = Urn {
                total: a + b + c + d,
                marked: a + b,
                taken: a + c,
            };
            urn.draw(factorials, rng) - a
        }
        (Law::Hypergeometric, _) => Slice {
            table,
            pairs,
            factorials,
            low: -below,
            high: above,
        }
        .draw(rng),
    };
    for &[rising, falling] in pairs {
        table[rising] += shift;
        table[falling] -= shift;
    }
}

/// The hypergeometric law of the shift along a long cycle. Its log weight is concave.
struct Slice<'a> {
    table: &'a [f64],
    pairs: &'a [[usize; 2]],
    factorials: &'a Factorials,
    low: f64,
    high: f64,
}

impl Slice<'_> {
    /// Rejection from a hat that is flat around the mode, with a geometric tail on each side.
    fn draw(&self, rng: &mut Stream) -> f64 {
        let mode = self.mode();
        let curvature: f64 = (self
            .cells(mode)
            .map(|[a, b]| (a + 1.0).recip() + (b + 1.0).recip()))
        .sum();
        // Two modes can tie, but the weight two places away is always less.
        let reach = (1.2 / curvature.sqrt()).ceil().max(2.0);
        let falls = [-reach, reach].map(|offset| self.ln_fall(mode, offset));
        let [left, right] = falls.map(|fall| (-fall).exp() / -(-fall / reach).exp_m1());
        let flat = 2.0 * reach - 1.0;
        loop {
            let (offset, hat) = match rng.weighted(&[left, right, flat]) {
                2 => (rng.below(flat as usize) as f64 - (reach - 1.0), 0.0),
                side => {
                    let slope = falls[side] / reach;
                    let distance = reach + (rng.exponential() / slope).floor();
                    ([-distance, distance][side], slope * distance)
                }
            };
            if self.ln_fall(mode, offset) - hat <= rng.exponential() {
                return mode + offset;
            }
        }
    }

    fn cells(&self, shift: f64) -> impl Iterator<Item = [f64; 2]> {
        (self.pairs.iter()).map(move |&[rising, falling]| {
            [self.table[rising] + shift, self.table[falling] - shift]
        })
    }

    /// Bisects for the first shift that is at least as likely as the next.
    fn mode(&self) -> f64 {
        let (mut low, mut high) = (self.low as i64, self.high as i64);
        while low < high {
            let middle = (low + high) >> 1;
            let ratios = self
                .cells(middle as f64)
                .map(|[rising, falling]| falling / (rising + 1.0));
            // A product of more ratios than this could overflow.
            let rises = if self.pairs.len() <= 20 {
                ratios.product::<f64>() > 1.0
            } else {
                ratios.map(f64::ln).sum::<f64>() > 0.0
            };
            (low, high) = if rises {
                (middle + 1, high)
            } else {
                (low, middle)
            };
        }
        low as f64
    }

    /// How far the log weight at `offset` from the mode lies below that at the mode.
    fn ln_fall(&self, mode: f64, offset: f64) -> f64 {
        if !(self.low..=self.high).contains(&(mode + offset)) {
            return f64::INFINITY;
        }
        let ln_ratio = |count, base| self.factorials.ln_ratio(count, base);
        let falls = self
            .cells(mode)
            .map(|[a, b]| ln_ratio(a + offset, a) + ln_ratio(b - offset, b));
        falls.sum()
    }
}
