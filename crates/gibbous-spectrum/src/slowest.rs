//! Names the slowest function, and finds the block that would remove it.

use foldhash::{HashSet, HashSetExt};

use crate::analysis::Analysis;
use crate::block::abridge;
use crate::solve::Operator;
use crate::solve::vector::{by_magnitude, dot, scale};
use crate::{Block, Loading, Slowest, Target};

const LISTED_LOADINGS: usize = 12;
/// The share of the function's variance that the block must remove.
const REMOVED: f64 = 0.75;
/// The share of the squared loadings that the description covers.
const DESCRIBED: f64 = 0.95;
/// A longer block is widened to whole variables.
const LONG_BLOCK: usize = 12;
/// A block of more variables is cut short in print.
const MAX_VARIABLES: usize = 64;
/// A Gaussian's blocks are tried up to this many rows. Each trial is a factorisation.
const TRIED_ROWS: usize = 5000;

/// `beta` for `beta[2]`.
fn variable(name: &str) -> &str {
    name.split_once('[').map_or(name, |(variable, _)| variable)
}

/// The variables of `coordinates`, in order of first appearance.
fn variables<'a>(coordinates: &[usize], names: &'a [String]) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    coordinates
        .iter()
        .map(|&i| variable(&names[i]))
        .filter(|name| seen.insert(*name))
        .collect()
}

/// Lists coordinates by name, or by variable if they are many.
fn list(coordinates: &[usize], names: &[String]) -> String {
    if coordinates.len() <= 4 {
        return abridge(Block::new(coordinates.iter().copied()).pick(names).iter());
    }
    let variables = variables(coordinates, names);
    let counted = variables.iter().map(|&name| {
        let mut members = coordinates
            .iter()
            .map(|&i| &names[i])
            .filter(|member| variable(member) == name);
        match (members.next(), members.count()) {
            (Some(only), 0) => only.clone(),
            (_, others) => format!("{name} ({} elements)", others + 1),
        }
    });
    abridge(counted)
}

/// `leading` holds the coordinates that matter, largest first.
fn describe(leading: &[usize], loadings: &[f64], names: &[String]) -> String {
    let (with, against): (Vec<usize>, Vec<usize>) =
        leading.iter().partition(|&&i| loadings[i] > 0.0);
    match (with.len(), against.len()) {
        (0, _) => "an interaction that no coordinate shows alone".into(),
        (1, 0) => format!("{} alone", list(&with, names)),
        (_, 0) => format!("{} moving together", list(&with, names)),
        _ => format!("{} against {}", list(&with, names), list(&against, names)),
    }
}

impl Analysis<'_> {
    /// The report on the function `x`, and the coordinates from most to least involved.
    pub(crate) fn slowest(&self, x: &[f64]) -> (Slowest, Vec<usize>) {
        let names = self.target.names();
        let mut loadings = self.target.loadings(x);
        let mut order = by_magnitude(&loadings);
        let length = dot(&loadings, &loadings).sqrt();
        let is_visible = length > 1e-2 * self.defect().norm(x);
        let sign = loadings[order[0]];
        scale(
            &mut loadings,
            if is_visible {
                length.recip().copysign(sign)
            } else {
                0.0
            },
        );
        let mut missing = DESCRIBED;
        let leading = order.iter().take_while(|&&i| {
            let is_needed = missing > 0.0;
            missing -= loadings[i] * loadings[i];
            is_needed
        });
        let leading = leading.count();
        let description = describe(&order[..leading], &loadings, names);
        let can_try = matches!(self.target, Target::Finite(_)) || x.len() <= TRIED_ROWS;
        if can_try && !is_visible {
            let changes: Vec<f64> = (0..names.len())
                .map(|i| self.removal(x, &Block::new([i])).unwrap_or(0.0))
                .collect();
            order = by_magnitude(&changes);
        }
        let size = if can_try {
            self.fewest_that_remove(x, &order)
                .max(if is_visible { leading } else { 1 })
        } else {
            leading
        };
        let (block, coordinates) = name_block(&order[..size], names);
        let listed = order
            .iter()
            .take(LISTED_LOADINGS)
            .filter(|&&i| loadings[i].abs() > 1e-6);
        let slowest = Slowest {
            description,
            loadings: listed
                .map(|&i| Loading {
                    name: names[i].clone(),
                    loading: loadings[i],
                })
                .collect(),
            removes: can_try.then(|| self.removal(x, &coordinates)).flatten(),
            block,
            coordinates,
        };
        (slowest, order)
    }

    /// The share of the variance of `x` that a step on `block` removes.
    fn removal(&self, x: &[f64], block: &Block) -> Option<f64> {
        let mut left = x.to_vec();
        self.target
            .space(std::slice::from_ref(block))
            .ok()?
            .project(&[0], &mut left);
        let operator = self.defect();
        Some((1.0 - operator.inner(&left, &left) / operator.inner(x, x)).clamp(0.0, 1.0))
    }

    /// The length of the shortest start of `order` that removes `x` and is not within a present step.
    fn fewest_that_remove(&self, x: &[f64], order: &[usize]) -> usize {
        let falls_short = |&size: &usize| {
            let block = Block::new(order[..size].iter().copied());
            self.plan.blocks.iter().any(|step| step.holds(&block))
                || self.removal(x, &block).is_some_and(|share| share < REMOVED)
        };
        1 + Vec::from_iter(1..order.len()).partition_point(falls_short)
    }
}

fn name_block(coordinates: &[usize], names: &[String]) -> (String, Block) {
    let block = Block::new(coordinates.iter().copied());
    if block.len() <= LONG_BLOCK {
        return (block.text(names), block);
    }
    let variables = variables(block.coordinates(), names);
    if variables.len() > MAX_VARIABLES {
        return (block.label(names), block);
    }
    let whole = (0..names.len()).filter(|&i| variables.contains(&variable(&names[i])));
    (format!("[{}]", variables.join(", ")), Block::new(whole))
}
