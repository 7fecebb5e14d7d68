//! The partition of the coordinates into blocks.
//!
//! Merging blocks can slow a cycle, so every candidate is measured.

use super::{BUDGET, Found, Judge, Trial, order};
use crate::Block;
use crate::error::Result;

/// The most coordinates whose partitions are all tried, in every order.
const EXHAUSTIVE: usize = 7;
/// The merges tried at each stage of the greedy search.
const CANDIDATES: usize = 8;

pub(super) fn best(mut judge: Judge, max_size: usize) -> Result<Found> {
    let count = judge.target.names().len();
    let mut best = judge.try_cycle((0..count).map(|i| Block::new([i])).collect())?;
    for size in 2..=max_size.min(count) {
        if size == max_size.min(count) || size.is_power_of_two() {
            let neighbours = (0..count)
                .step_by(size)
                .map(|first| Block::new(first..count.min(first + size)));
            judge.offer(&mut best, neighbours.collect())?;
        }
    }
    merge_greedily(&mut judge, &mut best, max_size)?;
    if count <= EXHAUSTIVE {
        let optimal = try_all(&mut judge, &mut best, &mut [], max_size)?;
        return Ok(best.found(optimal));
    }
    judge.budget = judge.budget.clamp(0.0, 0.5 * BUDGET);
    exchange(&mut judge, &mut best, max_size)?;
    judge.budget += 0.25 * BUDGET;
    order::improve(&mut judge, &mut best)?;
    Ok(best.found(false))
}

/// Offers each partition that extends `blocks`, and says whether the budget lasted.
fn try_all(
    judge: &mut Judge,
    best: &mut Trial,
    blocks: &mut [Block],
    max_size: usize,
) -> Result<bool> {
    let next: usize = blocks.iter().map(Block::len).sum();
    if next == judge.target.names().len() {
        return order::try_all(judge, best, blocks, 1);
    }
    for place in 0..=blocks.len() {
        let mut longer = blocks.to_vec();
        longer.resize(blocks.len().max(place + 1), Block::new([]));
        longer[place] = longer[place].union(&Block::new([next]));
        if longer[place].len() <= max_size && !try_all(judge, best, &mut longer, max_size)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// From single sites, merges the best of the likely pairs until none fits. It goes on through
/// merges that do not help, since two slow directions can each hide a gain on the other.
fn merge_greedily(judge: &mut Judge, best: &mut Trial, max_size: usize) -> Result<()> {
    let count = judge.target.names().len();
    let mut present = judge.try_cycle((0..count).map(|i| Block::new([i])).collect())?;
    while !judge.is_spent() {
        let mut next: Option<Trial> = None;
        for (a, b) in likely_merges(judge, &present, max_size) {
            let mut blocks = present.blocks.clone();
            let absorbed = blocks.remove(b);
            blocks[a] = blocks[a].union(&absorbed);
            let trial = judge.try_cycle(blocks)?;
            if next.as_ref().is_none_or(|next| trial.beats(next)) {
                next = Some(trial);
            }
        }
        let Some(next) = next else { break };
        if next.beats(best) {
            *best = next.clone();
        }
        present = next;
    }
    Ok(())
}

/// The pairs of blocks most involved in the slowest function, those that interact first.
fn likely_merges(judge: &Judge, trial: &Trial, max_size: usize) -> Vec<(usize, usize)> {
    let (blocks, graph) = (&trial.blocks, judge.target.graph());
    let share = |block: &Block| {
        block
            .pick(&trial.loadings)
            .iter()
            .map(|x| x * x)
            .sum::<f64>()
    };
    let shares: Vec<f64> = blocks.iter().map(share).collect();
    let interact = |a: usize, b: usize| {
        let is_joined = |graph: &crate::commute::Graph| {
            blocks[a]
                .coordinates()
                .iter()
                .any(|&i| graph[i].iter().any(|&j| blocks[b].contains(j)))
        };
        graph.is_none_or(is_joined)
    };
    let pairs = (0..blocks.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let fitting = pairs.filter(|&(a, b)| blocks[a].len() + blocks[b].len() <= max_size);
    let mut ranked: Vec<_> = fitting
        .map(|(a, b)| (interact(a, b), shares[a] * shares[b], (a, b)))
        .collect();
    ranked.sort_by(|x, y| y.0.cmp(&x.0).then(y.1.total_cmp(&x.1)));
    ranked
        .into_iter()
        .take(CANDIDATES)
        .map(|(_, _, pair)| pair)
        .collect()
}

/// Moves a coordinate to another's block, or swaps the two if that is full, while it helps.
fn exchange(judge: &mut Judge, best: &mut Trial, max_size: usize) -> Result<()> {
    let count = best.loadings.len();
    let mut improved = true;
    while std::mem::take(&mut improved) {
        let ranked = crate::solve::vector::by_magnitude(&best.loadings);
        for (i, j) in (0..count)
            .flat_map(|b| (0..b).map(move |a| (a, b)))
            .map(|(a, b)| (ranked[a], ranked[b]))
        {
            let place = |i| best.blocks.iter().position(|block| block.contains(i));
            let Some((from, to)) = place(i).zip(place(j)).filter(|(from, to)| from != to) else {
                continue;
            };
            if judge.is_spent() {
                return Ok(());
            }
            let returned = (best.blocks[to].len() == max_size).then_some(j);
            let trade = |block: &Block, out: Option<usize>, into: Option<usize>| {
                Block::new(
                    block
                        .coordinates()
                        .iter()
                        .copied()
                        .filter(|&k| Some(k) != out)
                        .chain(into),
                )
            };
            let mut blocks = best.blocks.clone();
            blocks[from] = trade(&blocks[from], Some(i), returned);
            blocks[to] = trade(&blocks[to], returned, Some(i));
            blocks.retain(|block| block.len() > 0);
            improved |= judge.offer(best, blocks)?;
        }
    }
    Ok(())
}
