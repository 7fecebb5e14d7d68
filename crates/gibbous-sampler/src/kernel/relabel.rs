//! Metropolis moves that permute the labels of latent classes, once those have been summed out.

use gibbous_math::{Key, Stream};
use gibbous_scan::{Context, Footprint, StepError};

use super::{Coupling, Kernel, Turn, update_alike};
use crate::posterior::Total;
use crate::state::StepState;

/// How the unknowns change when two classes swap labels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labelling {
    pub(crate) classes: usize,
    /// Runs of one slot for each class.
    pub(crate) orbits: Vec<u32>,
    /// With two classes, probabilities of one of them.
    pub(crate) shares: Vec<u32>,
}

impl Labelling {
    pub(crate) fn swap(&self, a: usize, b: usize, values: &mut [f64]) {
        self.orbits
            .chunks_exact(self.classes)
            .for_each(|orbit| values.swap(orbit[a] as usize, orbit[b] as usize));
        self.shares
            .iter()
            .for_each(|&slot| values[slot as usize] = 1.0 - values[slot as usize]);
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = u32> + '_ {
        self.orbits.iter().chain(&self.shares).copied()
    }

    /// A few random swaps. A permutation is as likely as its inverse.
    fn shuffle(&self, values: &mut [f64], rng: &mut Stream) {
        for _ in 0..=rng.below(self.classes - 1) {
            let a = rng.below(self.classes);
            self.swap(
                a,
                (a + 1 + rng.below(self.classes - 1)) % self.classes,
                values,
            );
        }
    }
}

pub(crate) struct Relabel {
    pub(crate) labelling: Labelling,
    pub(crate) posterior: Total,
}

impl Coupling for Relabel {
    fn update_pair(&self, mut pair: [Turn; 2], key: Key, _: f64) -> Result<(), StepError> {
        update_alike(self, &mut pair, key);
        Ok(())
    }

    /// Some swap would bring the copies nearer, so their labels differ.
    fn needs_independence(&self, [x, y]: [&[f64]; 2]) -> bool {
        let distance = |y: &[f64]| -> f64 {
            let slots = self.labelling.slots().map(|slot| slot as usize);
            slots.map(|slot| (x[slot] - y[slot]).powi(2)).sum()
        };
        let (present, mut swapped) = (distance(y), y.to_vec());
        let mut swaps = (0..self.labelling.classes).flat_map(|a| (0..a).map(move |b| (a, b)));
        swaps.any(|(a, b)| {
            self.labelling.swap(a, b, &mut swapped);
            let is_nearer = distance(&swapped) < present;
            self.labelling.swap(a, b, &mut swapped);
            is_nearer
        })
    }
}

impl Kernel for Relabel {
    fn update(&self, turn: Turn, context: &mut Context) -> Option<f64> {
        let Turn {
            values,
            scratch,
            ln_posterior,
            ..
        } = turn;
        let mut height =
            ln_posterior.unwrap_or_else(|| self.posterior.at(values, &mut scratch.memory));
        for _ in 1..self.labelling.classes {
            scratch.numbers.clear();
            scratch
                .numbers
                .extend(self.labelling.slots().map(|slot| values[slot as usize]));
            self.labelling.shuffle(values, &mut context.rng);
            let reached = self.posterior.at(values, &mut scratch.memory);
            let is_inside = self
                .labelling
                .shares
                .iter()
                .all(|&slot| values[slot as usize] < 1.0);
            if is_inside && reached.is_finite() && reached > height - context.rng.exponential() {
                height = reached;
            } else {
                self.labelling
                    .slots()
                    .zip(&scratch.numbers)
                    .for_each(|(slot, &old)| values[slot as usize] = old);
            }
        }
        Some(height)
    }

    fn coupling(&self) -> Option<&dyn Coupling> {
        Some(self)
    }

    fn footprint(&self) -> Footprint {
        Footprint {
            reads: self.posterior.reads().collect(),
            writes: self.labelling.slots().collect(),
        }
    }

    fn cost(&self, _: &StepState) -> f64 {
        self.labelling.classes as f64 * self.posterior.cost()
    }
}
