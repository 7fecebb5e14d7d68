//! A batch's conditional, compiled.

use gibbous_expr::{Memory, Program};
use gibbous_scan::Footprint;

/// Programs over shares of the factors, whose outputs add up.
///
/// Each program puts out a lower and an upper bound for every lane, and then the lanes' numbers.
pub(crate) struct Target {
    parts: Vec<Program>,
    /// The unknowns, lane after lane.
    pub(crate) slots: Vec<u32>,
    pub(crate) lanes: usize,
    memory_len: usize,
}

impl Target {
    pub(crate) fn new(parts: Vec<Program>, slots: Vec<u32>, lanes: usize) -> Self {
        Target {
            memory_len: parts.iter().map(Program::memory_len).sum(),
            parts,
            slots,
            lanes,
        }
    }

    /// Unknowns per lane.
    pub(crate) fn width(&self) -> usize {
        self.slots.len() / self.lanes
    }

    /// Operations to prepare once and evaluate this often.
    pub(crate) fn cost(&self, evaluations: f64) -> f64 {
        let of_part = |part: &Program| {
            part.cost().prepare + evaluations * (part.cost().evaluate + self.lanes as f64)
        };
        20.0 + self.parts.iter().map(of_part).sum::<f64>()
    }

    pub(crate) fn footprint(&self) -> Footprint {
        let mut reads: Vec<_> = self
            .parts
            .iter()
            .flat_map(Program::reads)
            .copied()
            .collect();
        reads.sort_unstable();
        reads.dedup();
        Footprint {
            reads,
            writes: self.slots.clone(),
        }
    }

    #[inline]
    pub(crate) fn read(&self, values: &[f64], point: &mut [f64]) {
        point
            .iter_mut()
            .zip(&self.slots)
            .for_each(|(x, &slot)| *x = values[slot as usize]);
    }

    #[inline]
    pub(crate) fn write(&self, point: &[f64], values: &mut [f64]) {
        point
            .iter()
            .zip(&self.slots)
            .for_each(|(&x, &slot)| values[slot as usize] = x);
    }

    /// Fills `bounds` and readies `memory` for [`evaluate`](Self::evaluate).
    #[inline]
    pub(crate) fn prepare(&self, values: &[f64], memory: &mut Memory, bounds: &mut [f64]) {
        let mut memory = memory.at_least(self.memory_len);
        for (k, part) in self.parts.iter().enumerate() {
            let own = memory
                .split_off_mut(..part.memory_len())
                .unwrap_or_default();
            part.prepare(values, own);
            tighten(part, own, bounds, k == 0);
        }
    }

    #[inline]
    pub(crate) fn evaluate(&self, point: &[f64], mut memory: &mut [f64], numbers: &mut [f64]) {
        for (k, part) in self.parts.iter().enumerate() {
            let own = memory
                .split_off_mut(..part.memory_len())
                .unwrap_or_default();
            part.evaluate(point, own);
            self.accumulate(part, own, numbers, k == 0);
        }
    }

    /// For programs in which nothing varies, whose parts can share their memory.
    #[inline]
    pub(crate) fn compute(
        &self,
        values: &[f64],
        memory: &mut Memory,
        bounds: &mut [f64],
        numbers: &mut [f64],
    ) {
        for (k, part) in self.parts.iter().enumerate() {
            let own = memory.at_least(part.memory_len());
            part.prepare(values, own);
            tighten(part, own, bounds, k == 0);
            self.accumulate(part, own, numbers, k == 0);
        }
    }

    #[inline]
    fn accumulate(&self, part: &Program, memory: &[f64], numbers: &mut [f64], is_first: bool) {
        let pairs = numbers.iter_mut().zip(part.outputs(memory, 2 * self.lanes));
        if is_first {
            pairs.for_each(|(total, number)| *total = number);
        } else {
            pairs.for_each(|(total, number)| *total += number);
        }
    }
}

#[inline]
fn tighten(part: &Program, memory: &[f64], bounds: &mut [f64], is_first: bool) {
    let pairs = bounds.iter_mut().zip(part.outputs(memory, 0));
    if is_first {
        pairs.for_each(|(bound, new)| *bound = new);
    } else {
        pairs.enumerate().for_each(|(k, (bound, new))| {
            *bound = if k % 2 == 0 {
                bound.max(new)
            } else {
                bound.min(new)
            }
        });
    }
}
