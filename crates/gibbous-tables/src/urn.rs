//! One hypergeometric draw, at a cost that does not grow with the counts.

use gibbous_math::Stream;

use crate::factorials::Factorials;

/// Up to this many balls, taking them one by one is fastest.
const FEW: f64 = 12.0;

/// The slope and intercept of the hat's width: 2 sqrt(2 / e) and 3 - 2 sqrt(3 / e).
pub(crate) const HAT: (f64, f64) = (1.715_527_769_921_413_5, 0.898_916_162_058_898_8);

/// `taken` balls are drawn from `total`, of which `marked` are marked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Urn {
    pub(crate) total: f64,
    pub(crate) marked: f64,
    pub(crate) taken: f64,
}

impl Urn {
    /// The number of marked balls among those taken.
    #[inline]
    pub(crate) fn draw(self, factorials: &Factorials, rng: &mut Stream) -> f64 {
        let Self {
            total,
            marked,
            taken,
        } = self;
        let (fewer, more) = if marked < taken {
            (marked, taken)
        } else {
            (taken, marked)
        };
        if fewer <= FEW {
            one_by_one(total, more, fewer, rng)
        } else if total - more <= FEW {
            fewer - one_by_one(total, fewer, total - more, rng)
        } else {
            self.ratio_of_uniforms(factorials, rng)
        }
    }

    #[inline(always)]
    pub(crate) fn variance(self) -> f64 {
        let Self {
            total,
            marked,
            taken,
        } = self;
        marked * taken * (total - marked) * (total - taken) / (total * total * (total - 1.0))
    }

    /// The whole 2 by 2 table at the most probable count.
    #[inline(always)]
    fn cells_at_mode(self) -> [f64; 4] {
        let Self {
            total,
            marked,
            taken,
        } = self;
        let product = (marked + 1.0) * (taken + 1.0);
        let mode = if product < 1e15 {
            (product / (total + 2.0)) as i64 as f64
        } else {
            ((marked as u128 + 1) * (taken as u128 + 1) / (total as u128 + 2)) as f64
        };
        [
            mode,
            total - marked - taken + mode,
            marked - mode,
            taken - mode,
        ]
    }

    /// The centre of the hat, as an offset from the mode, and its width.
    #[inline(always)]
    fn hat(self, [a, d, b, c]: [f64; 4]) -> (f64, f64) {
        let width = HAT.0 * (self.variance() + 0.5).sqrt() + HAT.1;
        ((b * c - a * d) / self.total + 0.5, width)
    }

    /// Stadlober (1990), J. Comput. Appl. Math. 31, 181-189.
    fn ratio_of_uniforms(self, factorials: &Factorials, rng: &mut Stream) -> f64 {
        let cells @ [a, d, b, c] = self.cells_at_mode();
        let (centre, width) = self.hat(cells);
        let (low, high) = (-a.min(d), b.min(c) + 1.0);
        loop {
            let u = rng.uniform();
            let point = centre + width * (rng.uniform() - 0.5) / u;
            if point < low || point >= high {
                continue;
            }
            let whole = point as i64;
            let shift = (whole - i64::from(point < whole as f64)) as f64;
            let fall = ln_fall(cells, shift, factorials);
            // The first two tests bound 2 ln u from above and below.
            if u * (4.0 - u) - 3.0 <= -fall || (u * (u + fall) < 1.0 && 2.0 * u.ln() <= -fall) {
                return a + shift;
            }
        }
    }
}

/// How far the log weight falls when `shift` is added to the first two cells and taken from the others.
#[inline(always)]
fn ln_fall([a, d, b, c]: [f64; 4], shift: f64, factorials: &Factorials) -> f64 {
    (factorials.ln_ratio(a + shift, a) + factorials.ln_ratio(b - shift, b))
        + (factorials.ln_ratio(d + shift, d) + factorials.ln_ratio(c - shift, c))
}

#[inline]
fn one_by_one(total: f64, marked: f64, taken: f64, rng: &mut Stream) -> f64 {
    let mut found = 0.0;
    for gone in 0..taken as i32 {
        let hit = rng.uniform() * (total - f64::from(gone)) < marked - found;
        found += f64::from(u8::from(hit));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hat_covers_every_count() {
        let factorials = Factorials::up_to(1e5);
        for total in (26..70).chain([1_000, 100_000]).map(f64::from) {
            let sizes = || (13..100).map(f64::from).filter(|size| total - size > FEW);
            let sizes = || sizes().flat_map(|size| [size, total - size]);
            for (marked, taken) in sizes().flat_map(|m| sizes().map(move |t| (m, t))) {
                let urn = Urn {
                    total,
                    marked,
                    taken,
                };
                let cells @ [a, d, b, c] = urn.cells_at_mode();
                let (centre, width) = urn.hat(cells);
                for shift in (-a.min(d).min(20.0) as i32..=b.min(c).min(20.0) as i32).map(f64::from)
                {
                    let fall = ln_fall(cells, shift, &factorials);
                    let reach = (shift - centre).abs().max(shift + 1.0 - centre);
                    assert!(fall > -1e-9, "{urn:?} has another mode");
                    assert!(
                        reach * (-0.5 * fall).exp() <= 0.5 * width,
                        "{urn:?} at {shift}"
                    );
                }
            }
        }
    }
}
