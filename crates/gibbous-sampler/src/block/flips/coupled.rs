//! The coupling of flips, by shared random numbers. Once the copies agree in their indicators and
//! scales, and in all that is outside the step, they draw the same field.

use gibbous_math::Key;
use gibbous_scan::StepError;

use super::Flips;
use crate::kernel::{Caveat, Coupling, Kernel, Turn, merge_rounding, update_alike};

impl Coupling for Flips {
    fn update_pair(&self, mut pair: [Turn; 2], key: Key, _: f64) -> Result<(), StepError> {
        for tuning in pair.iter_mut().flat_map(|turn| &mut turn.own.flips) {
            tuning.0.is_coupled = true;
        }
        update_alike(self, &mut pair, key);
        merge_rounding(&mut pair, &self.scales.slots);
        merge_rounding(&mut pair, &self.slots);
        Ok(())
    }

    fn caveat(&self) -> Option<Caveat> {
        let mut footprint = self.footprint();
        footprint.writes.sort_unstable();
        let is_outside = |slot| footprint.writes.binary_search(slot).is_err();
        let reads_others = footprint.reads.iter().any(is_outside);
        reads_others.then_some(Caveat::MeetsByRounding)
    }
}
