//! Measures scans, and searches for better ones.

mod blocks;
mod game;
mod order;
mod weights;

use gibbous_scan::Scan;

use crate::analysis::Analysis;
use crate::block::scan_text;
use crate::error::{Result, require};
use crate::rate::Wish;
use crate::{Block, Design, Proposal, Row, Target};

/// The work of each search, in about nanoseconds.
const BUDGET: f64 = 3e9;
/// The work of setting up a trial.
const OVERHEAD: f64 = 3e4;
/// A search that could not afford this many trials is not begun.
const MIN_TRIALS: f64 = 10.0;
/// The most steps or coordinates to search among.
const MAX_STEPS: usize = 500;

/// What a search maximises.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    PerIteration,
    PerCost,
}

/// What a search found.
struct Found {
    scan: Scan<Block>,
    optimal: bool,
    bound: Option<f64>,
}

/// Tries cycles within a budget.
struct Judge<'a> {
    target: &'a Target,
    aim: Aim,
    budget: f64,
}

/// A cycle, and how good it is.
#[derive(Clone)]
struct Trial {
    blocks: Vec<Block>,
    /// The decay per iteration or per unit of cost. It is -1 if the rate is in doubt.
    score: f64,
    cost: f64,
    /// Each coordinate's part in the slowest function.
    loadings: Vec<f64>,
}

impl Trial {
    /// Between cycles that score alike, the cheaper is better.
    fn beats(&self, other: &Self) -> bool {
        let margin = 1e-9 * other.score.abs().min(1e3);
        self.score > other.score + margin
            || (self.score >= other.score - margin && self.cost < other.cost * (1.0 - 1e-9))
    }

    fn found(self, optimal: bool) -> Found {
        Found {
            scan: cycle(&self.blocks),
            optimal,
            bound: None,
        }
    }
}

fn cycle(blocks: &[Block]) -> Scan<Block> {
    Scan::cycle(blocks.iter().cloned().map(Scan::step))
}

impl<'a> Judge<'a> {
    fn new(target: &'a Target, aim: Aim) -> Self {
        Self {
            target,
            aim,
            budget: BUDGET,
        }
    }

    fn is_spent(&self) -> bool {
        self.budget <= 0.0
    }

    fn try_cycle(&mut self, blocks: Vec<Block>) -> Result<Trial> {
        self.target.analyse(&cycle(&blocks), |analysis| {
            let rate = analysis.rate(
                false,
                Wish {
                    vector: true,
                    ..Wish::RATE
                },
            );
            self.budget -=
                OVERHEAD + rate.work + 100.0 * (analysis.space.len() * blocks.len()) as f64;
            let cost = analysis.cost();
            let score = rate.figure.decay() / if self.aim == Aim::PerCost { cost } else { 1.0 };
            let score = if rate.figure.doubt.is_some() {
                -1.0
            } else {
                score
            };
            Ok(Trial {
                blocks,
                score,
                cost,
                loadings: self.target.loadings(&rate.vector),
            })
        })
    }

    /// Makes `blocks` the `best` if it is better, and says whether it was.
    fn offer(&mut self, best: &mut Trial, blocks: Vec<Block>) -> Result<bool> {
        let trial = self.try_cycle(blocks)?;
        let is_better = trial.beats(best);
        if is_better {
            *best = trial;
        }
        Ok(is_better)
    }
}

impl Analysis<'_> {
    /// The scan's figures, and the work of finding its rate.
    fn row(&self, scan: String) -> (Row, f64) {
        let (rate, norm) = self.rate_and_norm(self.is_reversible(), Wish::RATE);
        let (figure, cost) = (rate.figure, self.cost());
        let row = Row {
            scan,
            rate: figure.value(),
            gap: figure.gap,
            norm: norm.value(),
            cost,
            speed: figure.decay() / cost,
            implications: self.implications(),
            doubt: figure.doubt.or(norm.doubt),
        };
        (row, rate.work)
    }
}

impl Target {
    /// The figures that set `scan`, which is shown as `text`, beside others.
    pub fn row(&self, text: &str, scan: &Scan<Block>) -> Result<Row> {
        self.analyse(scan, |analysis| Ok(analysis.row(text.to_owned()).0))
    }

    /// Searches the weights and the order of the steps of `scan`, which is shown as `text`, and
    /// disjoint blocks of up to `max_block` coordinates.
    pub fn optimize(&self, text: &str, scan: &Scan<Block>, max_block: usize) -> Result<Design> {
        require(max_block > 0, || {
            "a block needs at least one coordinate".into()
        })?;
        self.analyse(scan, |analysis| {
            let (given, work) = analysis.row(text.to_owned());
            let (steps, count) = (&analysis.plan.blocks, self.names().len());
            let obstacle = |size: usize| {
                if work * MIN_TRIALS > BUDGET {
                    Some("each trial takes too long on a target this large".to_owned())
                } else {
                    (size > MAX_STEPS)
                        .then(|| format!("the limit is {MAX_STEPS} steps, and there are {size}"))
                }
            };
            let of_steps = match steps.len() {
                1 => Some("the scan has one step".to_owned()),
                _ if analysis.split.is_some() => Some("none give these steps a gap".to_owned()),
                size => obstacle(size),
            };
            let of_blocks = obstacle(count);
            let reweigh = |aim| self.propose(&of_steps, || weights::best(analysis, aim));
            let regroup = |aim| {
                self.propose(&of_blocks, || {
                    blocks::best(Judge::new(self, aim), max_block)
                })
            };
            let notes = [("Weights and orders", &of_steps), ("Blocks", &of_blocks)].into_iter();
            Ok(Design {
                weights: reweigh(Aim::PerIteration)?,
                weights_per_cost: reweigh(Aim::PerCost)?,
                order: self.propose(&of_steps, || {
                    order::best(Judge::new(self, Aim::PerIteration), steps)
                })?,
                blocks: regroup(Aim::PerIteration)?,
                blocks_per_cost: regroup(Aim::PerCost)?,
                notes: notes
                    .filter_map(|(what, why)| {
                        Some(format!("{what} were not searched: {}.", why.as_ref()?))
                    })
                    .collect(),
                given,
            })
        })
    }

    /// Unless there is an obstacle, runs `search` and measures afresh the scan that it prints.
    fn propose(
        &self,
        obstacle: &Option<String>,
        search: impl FnOnce() -> Result<Found>,
    ) -> Result<Option<Proposal>> {
        if obstacle.is_some() {
            return Ok(None);
        }
        let Found {
            scan,
            optimal,
            bound,
        } = search()?;
        let (row, _) = self.analyse(&scan, |analysis| {
            Ok(analysis.row(scan_text(&scan, self.names())))
        })?;
        Ok(Some(Proposal {
            row,
            steps: scan,
            optimal,
            bound,
        }))
    }
}
