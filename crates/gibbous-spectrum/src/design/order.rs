//! The order of a cycle's steps.

use super::{Found, Judge, Trial};
use crate::Block;
use crate::error::Result;

/// The most steps whose orders are all tried.
const EXHAUSTIVE: usize = 8;

pub(super) fn best(mut judge: Judge, blocks: &[Block]) -> Result<Found> {
    let mut best = judge.try_cycle(blocks.to_vec())?;
    let optimal = improve(&mut judge, &mut best)?;
    Ok(best.found(optimal))
}

/// Reorders `best`, and says whether every order was tried.
pub(super) fn improve(judge: &mut Judge, best: &mut Trial) -> Result<bool> {
    let count = best.blocks.len();
    if count <= EXHAUSTIVE {
        return try_all(judge, best, &mut best.blocks.clone(), 1);
    }
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for (from, to) in
            (1..count).flat_map(|reach| (0..count).map(move |from| (from, (from + reach) % count)))
        {
            if judge.is_spent() {
                break;
            }
            let mut blocks = best.blocks.clone();
            let moved = blocks.remove(from);
            blocks.insert(to, moved);
            improved |= judge.offer(best, blocks)?;
        }
    }
    Ok(false)
}

/// Offers each order of `blocks` that keeps the first `fixed`, and says whether the budget lasted.
///
/// Rotating or reversing a cycle keeps its rate, so one order stands for each such family.
pub(super) fn try_all(
    judge: &mut Judge,
    best: &mut Trial,
    blocks: &mut [Block],
    fixed: usize,
) -> Result<bool> {
    if judge.is_spent() {
        return Ok(false);
    }
    if fixed == blocks.len() && blocks.get(1) <= blocks.last() {
        judge.offer(best, blocks.to_vec())?;
    }
    for next in fixed..blocks.len() {
        blocks.swap(fixed, next);
        let lasted = try_all(judge, best, blocks, fixed + 1)?;
        blocks.swap(fixed, next);
        if !lasted {
            return Ok(false);
        }
    }
    Ok(true)
}
