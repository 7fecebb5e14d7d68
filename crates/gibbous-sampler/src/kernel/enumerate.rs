//! Exact draws for sites with few possible values, by evaluating them all.

use gibbous_coupling::{Law, couple};
use gibbous_expr::Facts;
use gibbous_math::{Key, Stream};
use gibbous_scan::StepError;
use gibbous_simd::{Isa, Lanes, Task, WIDTH, Wide, dispatch};

use super::{Coupling, ExactKernel, ExactLanes, Target, Turn};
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

    #[inline]
    fn choices<'a>(&self, (weights, stride): (&'a [f64], usize), lane: usize) -> Choices<'a> {
        Choices {
            weights,
            stride,
            lane,
            count: self.count,
            total: weights[self.count * stride + lane],
        }
    }

    /// A lane with no possible value stays as it is.
    #[inline]
    fn put(&self, &Choices { lane, total, .. }: &Choices, choice: usize, values: &mut [f64]) {
        let slots = &self.target.slots;
        if total > 0.0 && slots.len() == self.target.lanes {
            values[slots[lane] as usize] = self.ranges[lane].0 + choice as f64;
        } else if total > 0.0 {
            self.decode(lane, choice, |k, x| values[slots[k] as usize] = x);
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

/// One lane's column of the weights: the law of the number of its joint value.
struct Choices<'a> {
    weights: &'a [f64],
    stride: usize,
    lane: usize,
    count: usize,
    total: f64,
}

impl Choices<'_> {
    #[inline]
    fn pick(&self, rng: &mut Stream) -> usize {
        let (threshold, mut below, mut choice) = (rng.uniform() * self.total, 0.0, 0);
        for k in 0..self.count - 1 {
            below += self.weights[k * self.stride + self.lane];
            choice += usize::from(below < threshold);
        }
        choice
    }

    fn ln_chance(&self, choice: usize) -> f64 {
        (self.weights[choice * self.stride + self.lane] / self.total).ln()
    }
}

impl Law for Choices<'_> {
    fn draw(&mut self, x: &mut [f64], rng: &mut Stream) -> Result<(), StepError> {
        x[0] = self.pick(rng) as f64;
        Ok(())
    }

    fn ln_density(&mut self, x: &[f64]) -> f64 {
        self.ln_chance(x[0] as usize)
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
        for lane in 0..self.target.lanes {
            let choices = self.choices((weights, stride), lane);
            self.put(&choices, choices.pick(rng), values);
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
            self.choices((weights, stride), lane).ln_chance(choice)
        };
        (0..self.target.lanes).map(of_lane).sum()
    }
}

impl Coupling for Enumerate {
    fn update_pair(&self, pair: [Turn; 2], key: Key, _: f64) -> Result<(), StepError> {
        let copies = pair.map(|turn| (self.weights(turn.values, turn.scratch), turn.values));
        // With two values, a shared uniform is already a maximal coupling.
        let reach = if self.count > 2 { f64::INFINITY } else { 0.0 };
        for lane in 0..self.target.lanes {
            let [mut p, mut q] = [0, 1].map(|copy| self.choices(copies[copy].0, lane));
            let (mut x, mut y) = ([0.0], [0.0]);
            couple(
                [&mut p, &mut q],
                [&mut x, &mut y],
                reach,
                key.with(lane as u64),
            )?;
            self.put(&p, x[0] as usize, copies[0].1);
            self.put(&q, y[0] as usize, copies[1].1);
        }
        Ok(())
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
