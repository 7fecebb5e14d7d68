//! Steps on a list of the support, which suits few states, many zeros or extreme weights.

use gibbous_math::special::ln_sum_exp;

use super::{Finite, Index};
use crate::Block;
use crate::error::{Error, Result};
use crate::space::Space;

/// The most pairs of a state and a distinct step.
const LIMIT: usize = 1 << 26;

/// A state within its fibre. A step sums `read * x` over the fibre, and gives each state `write`
/// times that.
struct Member {
    entry: u32,
    ends_fibre: bool,
    read: f64,
    write: f64,
}

pub(super) struct Listed<'a> {
    target: &'a Finite,
    blocks: &'a [Block],
    members: Vec<Vec<Member>>,
}

impl<'a> Listed<'a> {
    pub(super) fn for_functions(target: &'a Finite, blocks: &'a [Block]) -> Result<Self> {
        Self::new(target, blocks, 0.5)
    }

    /// Steps that move probabilities instead.
    pub(super) fn for_laws(target: &'a Finite, blocks: &'a [Block]) -> Result<Self> {
        Self::new(target, blocks, 0.0)
    }

    /// A step reads each state with its conditional probability to the power `read`.
    fn new(target: &'a Finite, blocks: &'a [Block], read: f64) -> Result<Self> {
        let (entries, steps) = (target.roots.len(), blocks.len());
        if entries.saturating_mul(steps) > LIMIT {
            return Err(Error::TooLarge(format!(
                "{steps} steps on {entries} possible states pass the limit of {LIMIT} pairs, \
                 which holds when most states are impossible or some have probability below 1e-282"
            )));
        }
        let members = blocks.iter().map(|block| {
            let index = Index::fibres(&target.shape, block);
            let mut order: Vec<(usize, usize)> = (0..entries)
                .map(|e| (index.of(target.state(e)), e))
                .collect();
            order.sort_unstable();
            let (mut members, mut ln_weights) = (Vec::with_capacity(entries), Vec::new());
            for fibre in order.chunk_by(|a, b| a.0 == b.0) {
                ln_weights.clear();
                ln_weights.extend(fibre.iter().map(|&(_, entry)| target.ln_probability(entry)));
                // Shifted first, so that the conditionals sum to 1 however small the weights are.
                let largest = ln_weights.iter().copied().fold(f64::MIN, f64::max);
                ln_weights.iter_mut().for_each(|w| *w -= largest);
                let total = ln_sum_exp(&ln_weights);
                members.extend(fibre.iter().zip(&ln_weights).map(|(member, w)| Member {
                    entry: member.1 as u32,
                    ends_fibre: Some(member) == fibre.last(),
                    read: (read * (w - total)).exp(),
                    write: ((1.0 - read) * (w - total)).exp(),
                }));
            }
            members
        });
        Ok(Self {
            target,
            blocks,
            members: members.collect(),
        })
    }

    fn fibres(&self, step: usize) -> impl Iterator<Item = &[Member]> {
        self.members[step].split_inclusive(|member| member.ends_fibre)
    }
}

fn total(fibre: &[Member], x: &[f64]) -> f64 {
    fibre
        .iter()
        .map(|member| member.read * x[member.entry as usize])
        .sum()
}

impl Space for Listed<'_> {
    fn len(&self) -> usize {
        self.target.roots.len()
    }

    fn project(&self, steps: &[usize], x: &mut [f64]) {
        for fibre in steps.iter().rev().flat_map(|&step| self.fibres(step)) {
            let total = total(fibre, x);
            fibre
                .iter()
                .for_each(|member| x[member.entry as usize] = member.write * total);
        }
    }

    fn add_changes(&self, steps: &[(usize, f64)], x: &[f64], out: &mut [f64]) {
        for &(step, weight) in steps {
            for fibre in self.fibres(step) {
                let total = total(fibre, x);
                for member in fibre {
                    let entry = member.entry as usize;
                    out[entry] += weight * (x[entry] - member.write * total);
                }
            }
        }
    }

    fn centre(&self, x: &mut [f64]) {
        self.target.centre(x);
    }

    fn work(&self, _: usize) -> f64 {
        2.0 * self.len() as f64
    }

    fn cost(&self, step: usize) -> f64 {
        self.target.cost(&self.blocks[step])
    }
}
