//! A scan, checked and flattened for computation.

use foldhash::HashMap;
use gibbous_scan::Scan;

use crate::Block;
use crate::block::abridge;
use crate::error::{Error, Result, require};

/// A scan whose steps are positions in a list of blocks.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    /// Steps in order.
    Run(Vec<usize>),
    /// At least two parts, of which one is a mixture.
    Cycle(Vec<Node>),
    /// Branches that are single steps, each listed once, and the other branches.
    Mix(Vec<(usize, f64)>, Vec<(f64, Node)>),
}

pub(crate) struct Plan {
    /// The distinct blocks, in order of first use.
    pub(crate) blocks: Vec<Block>,
    pub(crate) root: Node,
}

impl Plan {
    /// Fails unless the blocks are coordinates of the target, and cover them all.
    pub(crate) fn new(scan: &Scan<Block>, names: &[String]) -> Result<Self> {
        let mut positions = HashMap::default();
        let mut blocks = Vec::new();
        let root = Node::new(scan, &mut |block| {
            *positions.entry(block).or_insert_with(|| {
                blocks.push(block.clone());
                blocks.len() - 1
            })
        });
        let mut covered = vec![false; names.len()];
        for block in &blocks {
            require(block.len() > 0, || {
                "a step of the scan has no coordinates".into()
            })?;
            block.check(names.len())?;
            block.coordinates().iter().for_each(|&i| covered[i] = true);
        }
        let missed = names.iter().zip(covered).filter(|(_, covered)| !covered);
        let missed: Vec<String> = missed.map(|(name, _)| format!("`{name}`")).collect();
        if !missed.is_empty() {
            return Err(Error::Missed(abridge(missed.iter())));
        }
        Ok(Self { blocks, root })
    }

    /// Whether each of the `count` coordinates is in one block only.
    pub(crate) fn is_partition(&self, count: usize) -> bool {
        self.blocks.iter().map(Block::len).sum::<usize>() == count
    }

    /// Whether this is a cycle that runs each block once, and so in their order.
    pub(crate) fn is_sweep(&self) -> bool {
        matches!(&self.root, Node::Run(run) if run.len() == self.blocks.len())
    }
}

impl Node {
    fn new<'a>(scan: &'a Scan<Block>, position: &mut dyn FnMut(&'a Block) -> usize) -> Self {
        match scan {
            Scan::Step(block) => Self::Run(vec![position(block)]),
            Scan::Cycle(parts) => Self::cycle(parts.iter().map(|part| Self::new(part, position))),
            Scan::Mix(branches) => Self::mix(
                branches
                    .iter()
                    .map(|(weight, scan)| (*weight, Self::new(scan, position))),
            ),
        }
    }

    pub(crate) fn cycle(nodes: impl IntoIterator<Item = Self>) -> Self {
        let mut parts = Vec::new();
        let mut push = |node| match (parts.last_mut(), node) {
            (_, Self::Run(run)) if run.is_empty() => {}
            (Some(Self::Run(earlier)), Self::Run(run)) => {
                // A step that repeats at once does nothing.
                earlier.extend(&run[usize::from(earlier.last() == run.first())..]);
            }
            (_, node) => parts.push(node),
        };
        for node in nodes {
            match node {
                Self::Cycle(inner) => inner.into_iter().for_each(&mut push),
                node => push(node),
            }
        }
        if parts.len() > 1 {
            Self::Cycle(parts)
        } else {
            parts.pop().unwrap_or(Self::Run(Vec::new()))
        }
    }

    fn mix(branches: impl Iterator<Item = (f64, Self)>) -> Self {
        let (mut steps, mut others) = (Vec::new(), Vec::new());
        for (weight, node) in branches {
            match node {
                Self::Run(run) if run.len() == 1 => steps.push((run[0], weight)),
                Self::Mix(inner, rest) => {
                    steps.extend(inner.into_iter().map(|(step, w)| (step, weight * w)));
                    others.extend(rest.into_iter().map(|(w, node)| (weight * w, node)));
                }
                node => others.push((weight, node)),
            }
        }
        steps.sort_by_key(|&(step, _)| step);
        let merged = steps.chunk_by(|a, b| a.0 == b.0);
        let steps: Vec<_> = merged
            .map(|same| (same[0].0, same.iter().map(|s| s.1).sum()))
            .collect();
        match (steps.len(), others.len()) {
            (1, 0) => Self::Run(vec![steps[0].0]),
            (0, 1) => others.remove(0).1,
            _ => Self::Mix(steps, others),
        }
    }

    /// The adjoint, which runs every cycle backwards.
    pub(crate) fn reversed(&self) -> Self {
        match self {
            Self::Run(run) => Self::Run(run.iter().rev().copied().collect()),
            Self::Cycle(parts) => Self::Cycle(parts.iter().rev().map(Self::reversed).collect()),
            Self::Mix(steps, others) => {
                let others = others
                    .iter()
                    .map(|(weight, node)| (*weight, node.reversed()));
                Self::Mix(steps.clone(), others.collect())
            }
        }
    }

    /// The weights, if this is a mixture of single steps.
    pub(crate) fn weights(&self) -> Option<&[(usize, f64)]> {
        match self {
            Self::Mix(steps, others) if others.is_empty() => Some(steps),
            _ => None,
        }
    }

    /// Whether it is neither a cycle of steps nor a mixture of steps.
    pub(crate) fn is_nested(&self) -> bool {
        !matches!(self, Self::Run(_)) && self.weights().is_none()
    }

    /// The mean over iterations of the sum of `cost` over the steps run.
    pub(crate) fn mean_cost(&self, cost: &dyn Fn(usize) -> f64) -> f64 {
        match self {
            Self::Run(run) => run.iter().map(|&step| cost(step)).sum(),
            Self::Cycle(parts) => parts.iter().map(|part| part.mean_cost(cost)).sum(),
            Self::Mix(steps, others) => {
                let others = others
                    .iter()
                    .map(|(weight, node)| weight * node.mean_cost(cost));
                steps
                    .iter()
                    .map(|&(step, weight)| weight * cost(step))
                    .chain(others)
                    .sum()
            }
        }
    }

    /// The sum of `work` over the steps of every branch, with `copy` for each vector copied.
    pub(crate) fn total_work(&self, work: &dyn Fn(usize) -> f64, copy: f64) -> f64 {
        match self {
            Self::Run(_) => self.mean_cost(work),
            Self::Cycle(parts) => parts.iter().map(|part| part.total_work(work, copy)).sum(),
            Self::Mix(steps, others) => {
                let others = others
                    .iter()
                    .map(|(_, node)| copy + node.total_work(work, copy));
                copy + steps
                    .iter()
                    .map(|&(step, _)| work(step))
                    .chain(others)
                    .sum::<f64>()
            }
        }
    }
}
