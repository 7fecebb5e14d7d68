//! The two polytopes, and exact uniform draws from them.

use gibbous_math::{Pair, Stream};

/// Where a chain lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// `n` numbers that are not negative and sum to 1.
    Simplex,
    /// The first column of an `n` by 2 table whose rows sum to 2 and columns to `n`.
    NarrowTable,
}

impl Space {
    #[inline(always)]
    pub(crate) fn pair(self, x: &[f64], i: usize, j: usize) -> Pair {
        match self {
            Self::Simplex => Pair::new(x[i], x[j]),
            Self::NarrowTable => Pair::capped(x[i], x[j], 2.0),
        }
    }

    /// The pair update, for a given uniform `share`.
    #[inline(always)]
    pub(crate) fn update(self, x: &mut [f64], i: usize, j: usize, share: f64) {
        (x[i], x[j]) = self.pair(x, i, j).at(share);
    }

    /// The sum of `n` coordinates, and the most that one can be.
    pub(crate) fn total_and_cap(self, n: usize) -> (f64, f64) {
        match self {
            Self::Simplex => (1.0, 1.0),
            Self::NarrowTable => (n as f64, 2.0),
        }
    }

    pub(crate) fn draw(self, x: &mut [f64], rng: &mut Stream) {
        match self {
            Self::Simplex => {
                x.fill_with(|| rng.exponential());
                let total: f64 = x.iter().sum();
                x.iter_mut().for_each(|x| *x /= total);
            }
            Self::NarrowTable => draw_column(x, rng),
        }
    }
}

/// Each entry is a fraction plus 0 or 1. Fractions with a whole sum are drawn, and accepted in
/// proportion to the ways of placing the ones that are then needed. About 87% are, whatever `n`,
/// where drawing whole entries until the last fits would take `sqrt(n)` tries.
fn draw_column(x: &mut [f64], rng: &mut Stream) {
    let n = x.len();
    let mut ones = loop {
        x[1..].fill_with(|| rng.uniform());
        let total: f64 = x[1..].iter().sum();
        x[0] = total.ceil() - total;
        let ones = n - total.ceil() as usize;
        let share_of_most_ways: f64 = (ones.min(n - ones)..n / 2)
            .map(|k| (k + 1) as f64 / (n - k) as f64)
            .product();
        if rng.uniform() < share_of_most_ways {
            break ones;
        }
    };
    for (placed, entry) in x.iter_mut().enumerate() {
        let is_one = rng.below(n - placed) < ones;
        *entry += f64::from(is_one);
        ones -= usize::from(is_one);
    }
}
