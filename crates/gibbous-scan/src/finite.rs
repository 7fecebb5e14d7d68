//! The exact action of a scan on a finite state space.

use std::collections::HashMap;

use crate::{Scan, Step, StepError};

/// The law after one iteration of `scan`, starting from `distribution` on `states`.
///
/// `states` must list the whole support once. `coordinates` gives a state's
/// values, indexed as in the steps' footprints: a step moves between states
/// that differ only in what it writes, with the probabilities that its
/// [`Conditional`](crate::Conditional) reports. These are not normalised again,
/// so a wrong constant shows as lost or gained mass.
///
/// Fails if a step is not exact, or if there is not one probability per state.
pub fn push_forward<S: Clone, T: Step<S>>(
    scan: &Scan<T>,
    states: &[S],
    coordinates: impl Fn(&S) -> Vec<f64>,
    distribution: &[f64],
) -> Result<Vec<f64>, StepError> {
    if states.len() != distribution.len() {
        return Err(StepError::new(
            "the distribution needs one probability for each state",
        ));
    }
    // Adding zero gives -0 the bits of 0.
    let bits = |state| {
        coordinates(state)
            .iter()
            .map(|x| (x + 0.0).to_bits())
            .collect()
    };
    let mut space = Space {
        states: states.to_vec(),
        points: states.iter().map(bits).collect(),
    };
    space.push(scan, distribution)
}

struct Space<S> {
    states: Vec<S>,
    points: Vec<Vec<u64>>,
}

impl<S> Space<S> {
    fn push<T: Step<S>>(&mut self, scan: &Scan<T>, law: &[f64]) -> Result<Vec<f64>, StepError> {
        match scan {
            Scan::Step(step) => self.redraw(step, law),
            Scan::Cycle(parts) => parts
                .iter()
                .try_fold(law.to_vec(), |law, part| self.push(part, &law)),
            Scan::Mix(branches) => {
                let mut mixed = vec![0.0; law.len()];
                for (weight, branch) in branches {
                    for (total, mass) in mixed.iter_mut().zip(self.push(branch, law)?) {
                        *total += weight * mass;
                    }
                }
                Ok(mixed)
            }
        }
    }

    fn redraw(&mut self, step: &impl Step<S>, law: &[f64]) -> Result<Vec<f64>, StepError> {
        let conditional = step
            .conditional()
            .ok_or_else(|| StepError::new("only a scan of exact steps can be computed exactly"))?;
        let block = step.footprint().writes;
        let outside_block = |point: &[u64]| -> Vec<u64> {
            let outside = (0..).zip(point).filter(|(index, _)| !block.contains(index));
            outside.map(|(_, value)| *value).collect()
        };
        let mut fibre_mass = HashMap::new();
        for (point, mass) in self.points.iter().zip(law) {
            *fibre_mass.entry(outside_block(point)).or_insert(0.0) += mass;
        }
        let masses = self
            .states
            .iter_mut()
            .zip(&self.points)
            .map(|(state, point)| {
                fibre_mass[&outside_block(point)] * conditional.ln_density(state).exp()
            });
        Ok(masses.collect())
    }
}
