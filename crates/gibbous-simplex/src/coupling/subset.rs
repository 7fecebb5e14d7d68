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

#[cfg(test)]
mod tests {
    use gibbous_math::Key;
    use gibbous_math::fit::ks_p_value;

    use super::*;

    const RUNS: usize = 20_000;
    /// For each of 20 checks.
    const ALPHA: f64 = 1e-7;

    /// The least p-value for the copies' shares being uniform, and the rate of success.
    fn outcome(space: Space, starts: [[f64; 2]; 2], excess: f64, is_naive: bool) -> (f64, f64) {
        let rng = &mut Key::new(1).stream();
        let (mut shares, mut successes) = ([Vec::new(), Vec::new()], 0.0);
        for _ in 0..RUNS {
            let [mut x, mut y] = starts;
            if couple(space, [&mut x, &mut y], (0, 1), excess, rng) {
                assert!((x[0] + excess - y[0]).abs() < 1e-15);
                successes += 1.0;
            } else if is_naive {
                space.update(&mut y, 0, 1, rng.uniform());
            }
            for (shares, copy) in shares.iter_mut().zip([x, y]) {
                let pair = space.pair(&copy, 0, 1);
                shares.push((copy[0] - pair.low) / pair.width());
            }
        }
        let [p, q] = shares.map(|mut shares| ks_p_value(&mut shares, |share| share));
        (p.min(q), successes / RUNS as f64)
    }

    #[test]
    fn both_copies_stay_uniform_and_agree_as_often_as_they_can() {
        for (space, starts, excess, overlap_share) in [
            (Space::Simplex, [[0.5, 0.3], [0.1, 0.3]], 0.1, 0.3 / 0.8),
            (Space::Simplex, [[0.5, 0.3], [0.1, 0.3]], -0.5, 0.3 / 0.8),
            (Space::Simplex, [[0.1, 0.1], [0.2, 0.3]], 0.1, 0.2 / 0.5),
            (Space::Simplex, [[0.1, 0.1], [0.2, 0.3]], 0.6, 0.0),
            (Space::NarrowTable, [[1.5, 1.0], [0.2, 1.0]], 0.0, 0.7 / 1.5),
            (Space::NarrowTable, [[1.9, 1.3], [1.0, 1.2]], 0.4, 0.4 / 1.8),
        ] {
            let (p, rate) = outcome(space, starts, excess, false);
            assert!(p > ALPHA, "{starts:?}, {excess}: p = {p:e}");
            assert!((rate - overlap_share).abs() < 0.02, "{starts:?}: {rate}");
        }
    }

    #[test]
    fn a_fresh_draw_in_place_of_the_remainder_is_caught() {
        let (p, _) = outcome(Space::Simplex, [[0.5, 0.3], [0.1, 0.3]], 0.1, true);
        assert!(p < ALPHA);
    }

    #[test]
    fn empty_pairs_agree_only_if_their_blocks_do() {
        let rng = &mut Key::new(1).stream();
        for (excess, agree) in [(0.0, true), (0.1, false)] {
            let [mut x, mut y] = [[0.0; 2]; 2];
            assert_eq!(
                couple(Space::Simplex, [&mut x, &mut y], (0, 1), excess, rng),
                agree
            );
            assert_eq!([x, y], [[0.0; 2]; 2]);
        }
    }
}
