//! The weights of a mixture, by cutting planes.
//!
//! For any unit function `f`, the gap is at most the sum of `weight * <f, (I - P) f>`, with equality
//! for the slowest. So the gap is concave, and each trial gives a plane above it.

use gibbous_scan::Scan;

use super::game::Game;
use super::{Aim, BUDGET, Found, OVERHEAD};
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::plan::Node;
use crate::rate::{Wish, solve_symmetric};
use crate::solve::Operator;
use crate::solve::vector::{dot, merge, scale};
use crate::space::Defect;

/// The search stops when the bound is within this share of the gap.
const TOLERANCE: f64 = 1e-10;
const CERTIFIED: f64 = 1e-4;
const MAX_TRIALS: usize = 3000;
/// Trials that move weight towards the steps that help most, before the planes take over.
const ASCENTS: usize = 30;

/// Shares are of the total cost, so the gap per unit of cost is concave in them too.
struct Search<'a> {
    analysis: &'a Analysis<'a>,
    costs: Vec<f64>,
    budget: f64,
}

impl Search<'_> {
    fn weights(&self, shares: &[f64]) -> Vec<f64> {
        let weights = shares
            .iter()
            .zip(&self.costs)
            .map(|(share, cost)| share / cost);
        normalised(weights.collect())
    }

    /// The plane that touches the gap per unit of cost at `shares`.
    fn cut(&mut self, shares: &[f64]) -> Vec<f64> {
        let space = self.analysis.space;
        let steps: Vec<(usize, f64)> = self.weights(shares).into_iter().enumerate().collect();
        let node = Node::Mix(steps.clone(), Vec::new());
        let mut modes = solve_symmetric(
            space,
            &node,
            Wish {
                vector: true,
                ..Wish::RATE
            },
            Some((&steps, &[])),
        );
        let (f, operator) = (&mut modes.vector, Defect::new(space, &node));
        space.centre(f);
        let lowered = operator.lower(f, &mut Vec::new()).to_vec();
        let size = dot(&lowered, f);
        self.budget -= OVERHEAD + modes.work + (steps.len() * f.len()) as f64;
        let slope = |(step, cost): (usize, &f64)| {
            let mut change = vec![0.0; f.len()];
            space.add_changes(&[(step, 1.0)], f, &mut change);
            // A target with one state has no function to be slow.
            (if size > 1e-20 {
                dot(&lowered, &change).max(0.0) / size
            } else {
                1.0
            }) / cost
        };
        self.costs.iter().enumerate().map(slope).collect()
    }
}

fn normalised(mut x: Vec<f64>) -> Vec<f64> {
    let total: f64 = x.iter().sum();
    scale(&mut x, total.recip());
    x
}

pub(super) fn best(analysis: &Analysis, aim: Aim) -> Result<Found> {
    let count = analysis.plan.blocks.len();
    let costs = (0..count).map(|step| {
        if aim == Aim::PerCost {
            analysis.space.cost(step)
        } else {
            1.0
        }
    });
    let mut search = Search {
        analysis,
        costs: costs.collect(),
        budget: BUDGET,
    };
    let mut game = Game::new(count);
    let mut shares = normalised(search.costs.clone());
    let (mut best, mut best_gap, mut bound, mut unit) = (shares.clone(), 0.0, f64::INFINITY, None);
    for trial in 0..MAX_TRIALS {
        let mut cut = search.cut(&shares);
        let gap = dot(&cut, &shares);
        if gap > best_gap {
            (best, best_gap) = (shares.clone(), gap);
        }
        // The game works in units of the first gap, which may be tiny.
        let unit = *unit.get_or_insert(gap.max(1e-100));
        scale(&mut cut, unit.recip());
        search.budget -= game.add(cut.clone());
        bound = bound.min(unit * game.bound());
        if search.budget <= 0.0 || !(bound > best_gap * (1.0 + TOLERANCE)) {
            break;
        }
        if trial < ASCENTS {
            let pace = 1.0 / (2.0 + trial as f64).sqrt();
            merge(&mut shares, &cut, |share, slope| {
                share * (0.5 + 0.5 * slope * unit / gap).powf(pace)
            });
        } else {
            // Staying near the best so far keeps the planes where they matter.
            let reach = if trial % 2 == 0 {
                0.5
            } else {
                1.0 / count as f64
            };
            shares = game.shares();
            merge(&mut shares, &best, |proposed, best| {
                best + reach * (proposed - best)
            });
        }
        shares = normalised(shares);
        if !shares.iter().all(|&share| share > 0.0) {
            break;
        }
    }
    let weights = tidy(analysis, search.weights(&best));
    let spent: Vec<f64> = weights
        .iter()
        .zip(&search.costs)
        .map(|(weight, cost)| weight * cost)
        .collect();
    let shares = normalised(spent);
    let gap = dot(&search.cut(&shares), &shares);
    let branches = weights
        .into_iter()
        .zip(&analysis.plan.blocks)
        .filter(|(weight, _)| *weight > 0.0);
    let scan = Scan::weighted(branches.map(|(weight, block)| (weight, Scan::step(block.clone()))));
    Ok(Found {
        scan: scan.map_err(|error| Error::Invalid(error.to_string()))?,
        optimal: bound <= gap * (1.0 + CERTIFIED),
        bound: Some(bound.max(gap)),
    })
}

/// Rounds to decimals that sum to 1, and drops the steps that round to nothing where others cover them.
fn tidy(analysis: &Analysis, weights: Vec<f64>) -> Vec<f64> {
    let blocks = &analysis.plan.blocks;
    let parts = 10_f64.powi(6 + blocks.len().ilog10() as i32);
    let mut counts: Vec<f64> = weights
        .iter()
        .map(|weight| (weight * parts).round())
        .collect();
    let kept = blocks
        .iter()
        .zip(&counts)
        .filter(|(_, count)| **count > 0.0);
    let covered =
        crate::Block::new(kept.flat_map(|(block, _)| block.coordinates().iter().copied()));
    for (count, block) in counts.iter_mut().zip(blocks) {
        *count = count.max(f64::from(!covered.holds(block)));
    }
    let heaviest = crate::solve::vector::by_magnitude(&counts)[0];
    counts[heaviest] += parts - counts.iter().sum::<f64>();
    counts.into_iter().map(|count| count / parts).collect()
}
