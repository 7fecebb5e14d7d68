//! Exact draws for sites with few possible values, by evaluating them all.

use gibbous_expr::Facts;
use gibbous_math::Stream;
use gibbous_simd::{Isa, Lanes, Task, WIDTH, Wide, dispatch};

use super::{ExactKernel, ExactLanes, Target};
use crate::state::{Scratch, carve};

/// Every lane has the same number of joint values.
pub(crate) struct Enumerate {
    target: Target,
    /// For each unknown, its least value and how many it has.
    ranges: Vec<(f64, usize)>,
    count: usize,
}

impl Enumerate {
    pub(crate) fn new(target: Target, facts: impl Iterator<Item = Facts>) -> Self {
        let ranges: Vec<_> = facts
            .map(|facts| (facts.low(), (facts.high() - facts.low()) as usize + 1))
            .collect();
        let count = ranges[..target.width()]
            .iter()
            .map(|&(_, count)| count)
            .product();
        Enumerate {
            target,
            ranges,
            count,
        }
    }

    /// Writes a lane's joint value number `choice`.
    #[inline]
    fn decode(&self, lane: usize, mut choice: usize, mut set: impl FnMut(usize, f64)) {
        let width = self.target.width();
        for k in lane * width..(lane + 1) * width {
            let (least, count) = self.ranges[k];
            set(k, least + (choice % count) as f64);
            choice /= count;
        }
    }

    /// The lanes' probabilities, unnormalised: a padded row for each value, then a row of totals.
    fn weights<'a>(&self, values: &[f64], scratch: &'a mut Scratch) -> (&'a [f64], usize) {
        let (lanes, unknowns) = (self.target.lanes, self.target.slots.len());
        let stride = lanes.next_multiple_of(WIDTH);
        let [point, bounds, weights] = carve(
            &mut scratch.numbers,
            [unknowns, 2 * lanes, (self.count + 1) * stride],
        );
        self.target.prepare(values, &mut scratch.memory, bounds);
        for (choice, row) in weights
            .chunks_exact_mut(stride)
            .take(self.count)
            .enumerate()
        {
            if unknowns == lanes {
                point
                    .iter_mut()
                    .zip(&self.ranges)
                    .for_each(|(x, &(least, _))| *x = least + choice as f64);
            } else {
                (0..lanes).for_each(|lane| self.decode(lane, choice, |k, x| point[k] = x));
            }
            self.target
                .evaluate(point, &mut scratch.memory, &mut row[..lanes]);
            if unknowns == lanes {
                for ((ln_density, &x), bounds) in
                    row.iter_mut().zip(&*point).zip(bounds.chunks_exact(2))
                {
                    *ln_density = if bounds[0] <= x && x <= bounds[1] {
                        *ln_density
                    } else {
                        f64::NEG_INFINITY
                    };
                }
            }
        }
        dispatch(Exponentiate {
            rows: weights,
            stride,
        });
        (weights, stride)
    }
}

/// Turns each column of log densities into weights whose largest is 1, and adds them up.
struct Exponentiate<'a> {
    rows: &'a mut [f64],
    stride: usize,
}

impl Task for Exponentiate<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let (vectors, stride) = (self.rows.as_chunks_mut::<WIDTH>().0, self.stride / WIDTH);
        let (vectors, totals) = vectors.split_at_mut(vectors.len() - stride);
        let zero = isa.wide(0.0);
        for (column, total) in totals.iter_mut().enumerate() {
            let mut largest = isa.wide(f64::MIN);
            for vector in vectors[column..].iter().step_by(stride) {
                let ln_density = isa.load(vector);
                largest = Lanes::select(largest.less(ln_density), ln_density, largest);
            }
            let mut sum = zero;
            for vector in vectors[column..].iter_mut().step_by(stride) {
                let weight = (isa.load(vector) - largest).exp();
                // A value at which the density cannot be computed is impossible.
                let weight = Lanes::select(zero.less(weight), weight, zero);
                *vector = weight.to_array();
                sum = sum + weight;
            }
            *total = sum.to_array();
        }
    }
}

impl ExactKernel for Enumerate {
    fn draw(&self, values: &mut [f64], scratch: &mut Scratch, rng: &mut Stream) {
        let (weights, stride) = self.weights(values, scratch);
        let (slots, lanes) = (&self.target.slots, self.target.lanes);
        for (lane, &total) in weights[self.count * stride..][..lanes].iter().enumerate() {
            let (threshold, mut below, mut choice) = (rng.uniform() * total, 0.0, 0);
            for k in 0..self.count - 1 {
                below += weights[k * stride + lane];
                choice += usize::from(below < threshold);
            }
            if !(total > 0.0) {
                continue;
            } else if slots.len() == lanes {
                values[slots[lane] as usize] = self.ranges[lane].0 + choice as f64;
            } else {
                self.decode(lane, choice, |k, x| values[slots[k] as usize] = x);
            }
        }
    }

    fn ln_density(&self, values: &[f64], scratch: &mut Scratch) -> f64 {
        let (weights, stride) = self.weights(values, scratch);
        let width = self.target.width();
        let of_lane = |lane: usize| {
            let digit =
                |k: usize| (values[self.target.slots[k] as usize] - self.ranges[k].0) as usize;
            let choice = (lane * width..(lane + 1) * width)
                .rfold(0, |choice, k| choice * self.ranges[k].1 + digit(k));
            (weights[choice * stride + lane] / weights[self.count * stride + lane]).ln()
        };
        (0..self.target.lanes).map(of_lane).sum()
    }
}

impl ExactLanes for Enumerate {
    fn target(&self) -> &Target {
        &self.target
    }

    fn evaluations(&self) -> usize {
        self.count
    }
}
