//! One pair update of two copies, which tries to give a block the same weight in both.

use gibbous_math::{Pair, Stream};

use crate::Space;

/// Couples the block's new weights maximally, and says whether they are equal. The block holds
/// `i` but not `j`, and its other members weigh `excess` more in `x` than in `y`.
pub(super) fn couple(
    space: Space,
    [x, y]: [&mut [f64]; 2],
    (i, j): (usize, usize),
    excess: f64,
    rng: &mut Stream,
) -> bool {
    let (wide, narrow, excess) = if space.pair(x, i, j).width() >= space.pair(y, i, j).width() {
        (x, y, excess)
    } else {
        (y, x, -excess)
    };
    let (leader, follower) = (space.pair(wide, i, j), space.pair(narrow, i, j));
    (wide[i], wide[j]) = leader.at(rng.uniform());
    let matching = wide[i] + excess;
    let fits = (follower.low..=follower.high).contains(&matching);
    (narrow[i], narrow[j]) = if fits {
        follower.with_first(matching)
    } else {
        let common = [leader.low + excess, leader.high + excess];
        remainder(follower, common, leader.width(), rng)
    };
    fits
}

/// A draw from what is left of the uniform law of `pair` once successes have used a density of
/// `1 / widest` on `common`.
pub(super) fn remainder(pair: Pair, common: [f64; 2], widest: f64, rng: &mut Stream) -> (f64, f64) {
    let (low, high) = (common[0].max(pair.low), common[1].min(pair.high));
    if !(low < high) {
        return pair.at(rng.uniform());
    }
    let thinning = (1.0 - pair.width() / widest).max(0.0);
    let (left, middle, right) = (low - pair.low, (high - low) * thinning, pair.high - high);
    let level = rng.uniform() * (left + middle + right);
    let first = if level < left {
        pair.low + level
    } else if level < left + middle {
        low + (level - left) / thinning
    } else {
        high + (level - left - middle)
    };
    pair.with_first(first.min(pair.high))
}
