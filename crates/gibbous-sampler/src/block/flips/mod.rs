//! Inclusion indicators and scales, moved with a normal field integrated out, which is then drawn.
//!
//! Only the `q` coefficients that are in the model are factorised, so to judge or to take a flip
//! costs `q^2` however many are out.

mod coupled;
mod regression;
mod share;
mod stack;
mod switches;

use std::ops::Range;

use gibbous_expr::Memory;
use gibbous_graph::Model;
use gibbous_math::Stream;
use gibbous_scan::{Context, Footprint};
use serde::{Deserialize, Serialize};

use self::regression::Regression;
pub(crate) use self::share::Share;
use self::stack::Stack;
use self::switches::sort_factors;
pub(crate) use self::switches::{Switch, find_switches};
use super::chart::{Bounds, Chart, is_plain};
use super::scales::{Point, ScaleMoves, Surface};
use crate::algebra::Refusal;
use crate::kernel::{Coupling, Kernel, Turn};
use crate::state::{Scratch, StepState, carve};

/// As in a normal block, larger terms would leave a marginal density too few digits.
const LARGEST_SAFE_TERMS: f64 = 1e11;
/// Each indicator tries swaps with this many others, if their predictors are correlated enough.
const PARTNERS: usize = 2;
const LEAST_CORRELATION: f64 = 0.3;
/// The chance of taking a flip that leaves the density as it is. At 1 a chain could be periodic.
const EVEN_CHANCE: f64 = 0.8;
/// A sweep of flips, in evaluations of the marginal density.
const SWEEP_COST: f64 = 10.0;

/// What a block of flips is made of.
#[derive(Clone, Debug)]
pub(crate) struct FlipDesign {
    pub(crate) switches: Vec<Switch>,
    /// The nodes of the field that no indicator switches.
    pub(crate) steady: Vec<u32>,
    /// In increasing order.
    pub(crate) scales: Vec<u32>,
    pub(crate) share: Option<Share>,
}

pub(crate) struct Flips {
    switches: Vec<Switch>,
    /// The coordinates of each switch.
    spans: Vec<Range<usize>>,
    /// The field's, with the steady ones last.
    slots: Vec<u32>,
    regression: Regression,
    scales: Chart,
    share: Option<Share>,
    /// What the share adds to the log density, by the number of switches at 1.
    ln_patterns: Vec<f64>,
    /// Pairs of switches that can stand in for each other.
    rivals: Vec<[usize; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FlipTuning(ScaleMoves);

/// Memory that every update fills afresh.
#[derive(Clone, Debug, Default)]
pub(crate) struct FlipBuffers {
    settings: Vec<usize>,
    fit: Fit,
    spare: Fit,
}

/// The field's conditional at one value of the scales.
#[derive(Clone, Debug, Default)]
struct Fit {
    outputs: Vec<f64>,
    stack: Stack,
}

impl FlipDesign {
    /// Whether a node can be a steady part of the field.
    pub(crate) fn admits(model: &Model, node: u32) -> bool {
        is_plain(model, node)
    }

    pub(crate) fn field(&self) -> Vec<u32> {
        let switched = self.switches.iter().flat_map(|switch| &switch.coefficients);
        switched
            .map(|&(node, _)| node)
            .chain(self.steady.iter().copied())
            .collect()
    }

    pub(crate) fn nodes(&self) -> Vec<u32> {
        let switches = self.switches.iter().map(|switch| switch.node);
        switches
            .chain(self.field())
            .chain(self.scales.iter().copied())
            .chain(self.share.iter().map(|share| share.node))
            .collect()
    }
}

impl Flips {
    /// `factors` are all that change with the design's nodes.
    pub(crate) fn new(
        model: &Model,
        design: &FlipDesign,
        factors: &[u32],
    ) -> Result<Flips, Refusal> {
        let field = design.field();
        let mut sorted = sort_factors(model, &design.switches, &field, factors)?;
        let mut ln_patterns = vec![0.0; design.switches.len() + 1];
        if let Some(share) = &design.share {
            ln_patterns = share.ln_patterns();
            sorted.shared.retain(|&index| index != share.node);
            for (own, switch) in sorted.own.iter_mut().zip(&design.switches) {
                own.retain(|&index| index != switch.node);
            }
        }
        let slots: Vec<_> = field.iter().flat_map(|&node| model.slots(node)).collect();
        let regression = Regression::new(model, &design.switches, &slots, &sorted)?;
        let span = |end: &mut usize, switch: &Switch| {
            *end += switch.coefficients.len();
            Some(*end - switch.coefficients.len()..*end)
        };
        let spans: Vec<_> = design.switches.iter().scan(0, span).collect();
        Ok(Flips {
            switches: design.switches.clone(),
            rivals: rivals(&regression, &spans),
            spans,
            share: design.share.clone(),
            ln_patterns,
            slots,
            regression,
            scales: Chart::new(model, &design.scales, Bounds::Fixed),
        })
    }

    /// How many coordinates each one shares a factor with, on average.
    pub(crate) fn neighbours(&self) -> usize {
        let entries = (0..self.slots.len()).flat_map(|k| self.regression.precision_row(k));
        entries.filter(|entry| entry.scale != 0.0).count() / self.slots.len()
    }

    /// The coordinates of a switch, each with whether this setting has it in the model.
    fn coordinates(&self, switch: usize, setting: usize) -> impl Iterator<Item = (usize, bool)> {
        let Switch {
            coefficients, on, ..
        } = &self.switches[switch];
        let is_in = coefficients
            .iter()
            .map(move |&(_, is_gated)| !is_gated || setting == *on);
        self.spans[switch].clone().zip(is_in)
    }

    #[inline]
    fn prior(&self, coordinate: usize, setting: usize, fit: &Fit) -> [f64; 2] {
        self.regression.priors[setting][coordinate].map(|number| number.at(&fit.outputs))
    }

    #[inline]
    fn push(
        &self,
        coordinate: usize,
        [mean, precision]: [f64; 2],
        fit: &mut Fit,
    ) -> Option<[f64; 2]> {
        let row = self.regression.precision_row(coordinate);
        fit.stack.push(
            coordinate as u32,
            |other| row[other as usize].at(&fit.outputs),
            row[coordinate].at(&fit.outputs) + precision,
            self.regression.shifts[coordinate].at(&fit.outputs) + precision * mean,
        )
    }

    /// Adds a switch's coefficients to the fit. Returns what they and the switch add to the log
    /// of the marginal density, unless the fit is singular.
    fn enter(&self, switch: usize, setting: usize, fit: &mut Fit) -> Option<Gain> {
        let outer = self.regression.ln_weights[setting][switch].at(&fit.outputs);
        let mut gain = Gain {
            outer,
            squares: 0.0,
        };
        for (coordinate, is_in) in self.coordinates(switch, setting) {
            let [mean, precision] = self.prior(coordinate, setting, fit);
            if !(precision > 0.0 && (precision + mean).is_finite() && outer.is_finite()) {
                return Some(Gain {
                    outer: f64::NEG_INFINITY,
                    squares: 0.0,
                });
            } else if is_in {
                let [pivot, centre] = self.push(coordinate, [mean, precision], fit)?;
                gain.outer += 0.5 * (precision / pivot).ln();
                gain.squares += 0.5 * (centre * centre - precision * mean * mean);
            }
        }
        Some(gain)
    }

    /// Makes the fit for these values, and returns the log of their marginal density.
    fn refit(
        &self,
        values: &[f64],
        settings: &[usize],
        fit: &mut Fit,
        memory: &mut Memory,
        numbers: &mut Vec<f64>,
    ) -> Option<f64> {
        self.regression.evaluate(values, memory, &mut fit.outputs);
        fit.stack.truncate(0);
        let constant = self.regression.constant.at(&fit.outputs);
        let (mut outer, mut squares) = (0.0, constant);
        for coordinate in self.regression.priors[0].len()..self.slots.len() {
            let [pivot, centre] = self.push(coordinate, [0.0; 2], fit)?;
            outer -= 0.5 * pivot.ln();
            squares += 0.5 * centre * centre;
        }
        for (switch, &setting) in settings.iter().enumerate() {
            let gain = self.enter(switch, setting, fit)?;
            (outer, squares) = (outer + gain.outer, squares + gain.squares);
        }
        let terms = fit
            .stack
            .centre
            .iter()
            .fold(constant.abs(), |sum, x| sum + x * x);
        if terms > LARGEST_SAFE_TERMS && (outer + squares).is_finite() {
            let mode = self.locate(fit, numbers, || 0.0);
            squares = self.regression.ln_density(values, mode, memory);
            for (switch, &setting) in settings.iter().enumerate() {
                for (coordinate, _) in self
                    .coordinates(switch, setting)
                    .filter(|&(_, is_in)| is_in)
                {
                    let [mean, precision] = self.prior(coordinate, setting, fit);
                    squares -= 0.5 * precision * (mode[coordinate] - mean).powi(2);
                }
            }
        }
        Some(outer + squares).filter(|height| height.is_finite())
    }

    /// The field at whitened coordinates that `noise` gives, with zeros for those that are out.
    fn locate<'a>(
        &self,
        fit: &Fit,
        numbers: &'a mut Vec<f64>,
        mut noise: impl FnMut() -> f64,
    ) -> &'a [f64] {
        let Stack {
            members, centre, ..
        } = &fit.stack;
        let [point, stacked] = carve(numbers, [self.slots.len(), members.len()]);
        stacked
            .iter_mut()
            .zip(centre)
            .for_each(|(x, centre)| *x = centre + noise());
        fit.stack.solve_upper(stacked);
        point.fill(0.0);
        members
            .iter()
            .zip(stacked)
            .for_each(|(&member, x)| point[member as usize] = *x);
        point
    }

    /// Proposes to flip all these switches at once.
    fn try_flip(
        &self,
        switches: &[usize],
        settings: &mut [usize],
        ones: &mut usize,
        fit: &mut Fit,
        rng: &mut Stream,
    ) -> Option<()> {
        for &switch in switches {
            for (coordinate, _) in self
                .coordinates(switch, settings[switch])
                .filter(|&(_, is_in)| is_in)
            {
                fit.stack.remove(coordinate as u32);
            }
        }
        let others = fit.stack.members.len();
        let mut enter_all = |flip: usize| {
            fit.stack.truncate(others);
            switches.iter().try_fold(0.0, |total, &switch| {
                let gain = self.enter(switch, settings[switch] ^ flip, fit)?;
                Some(total + gain.outer + gain.squares)
            })
        };
        // The present settings go last, since they mostly stay.
        let ln_ratio = enter_all(1)? - enter_all(0)?;
        let new_ones = switches
            .iter()
            .fold(*ones, |count, &switch| count + 1 - 2 * settings[switch]);
        let ln_ratio = ln_ratio + self.ln_patterns[new_ones] - self.ln_patterns[*ones];
        // The chance is the least of 1, `r` and `EVEN_CHANCE * sqrt(r)`, which is in detailed balance.
        if -rng.exponential() < ln_ratio.min(EVEN_CHANCE.ln() + 0.5 * ln_ratio) {
            enter_all(1)?;
            *ones = new_ones;
            switches.iter().for_each(|&switch| settings[switch] ^= 1);
        }
        Some(())
    }

    fn sweep(&self, settings: &mut [usize], fit: &mut Fit, rng: &mut Stream) -> Option<()> {
        let mut ones = settings.iter().sum();
        for switch in 0..settings.len() {
            self.try_flip(&[switch], settings, &mut ones, fit, rng)?;
        }
        for pair in &self.rivals {
            let [first, second] = pair.map(|switch| settings[switch] == self.switches[switch].on);
            if first != second {
                self.try_flip(pair, settings, &mut ones, fit, rng)?;
            }
        }
        Some(())
    }

    fn scale_values(&self, values: &[f64]) -> Point {
        self.scales
            .slots
            .iter()
            .map(|&slot| values[slot as usize])
            .collect()
    }

    fn set_scales(&self, values: &mut [f64], scales: &[f64]) {
        self.scales
            .slots
            .iter()
            .zip(scales)
            .for_each(|(&slot, &x)| values[slot as usize] = x);
    }

    /// If it fails, it has changed nothing but the scales.
    fn advance(
        &self,
        values: &mut [f64],
        scratch: &mut Scratch,
        moves: &mut ScaleMoves,
        update: Option<u64>,
        rng: &mut Stream,
    ) -> Option<()> {
        let Scratch {
            memory,
            numbers,
            flips,
            ..
        } = scratch;
        let setting_of = |switch: &Switch| usize::from(values[switch.slot as usize] > switch.low);
        flips.settings.clear();
        flips.settings.extend(self.switches.iter().map(setting_of));
        let height = self.refit(values, &flips.settings, &mut flips.fit, memory, numbers)?;

        let mut point = Point::from_elem(0.0, self.scales.dimension());
        self.scales.read(values, memory, &mut point);
        if let Some(ln_jacobian) = self
            .scales
            .visit(&point, values, memory)
            .filter(|_| !point.is_empty())
        {
            let kept = self.scale_values(values);
            let mut surface = Marginal {
                flips: self,
                values,
                buffers: flips,
                memory,
                numbers,
                kept,
            };
            moves.update(
                &point,
                height + ln_jacobian,
                &mut surface,
                update,
                SWEEP_COST,
                rng,
            );
            self.set_scales(surface.values, &surface.kept);
        }
        self.sweep(&mut flips.settings, &mut flips.fit, rng)?;

        if let Some(share) = &self.share {
            values[share.slot as usize] = share.draw(flips.settings.iter().sum(), rng);
        }
        let field = self.locate(&flips.fit, numbers, || rng.normal());
        self.slots
            .iter()
            .zip(field)
            .for_each(|(&slot, &x)| values[slot as usize] = x);
        for (position, (switch, &setting)) in self.switches.iter().zip(&flips.settings).enumerate()
        {
            values[switch.slot as usize] = switch.low + setting as f64;
            for (coordinate, _) in self
                .coordinates(position, setting)
                .filter(|&(_, is_in)| !is_in)
            {
                let [mean, precision] = self.prior(coordinate, setting, &flips.fit);
                values[self.slots[coordinate] as usize] = mean + rng.normal() / precision.sqrt();
            }
        }
        Some(())
    }
}

/// A part of the log marginal density.
struct Gain {
    /// From weights and determinants.
    outer: f64,
    /// From the quadratic form at the mode, where large terms can cancel.
    squares: f64,
}

/// Judged by the data's cross-products alone, so that the choice never depends on the state.
fn rivals(regression: &Regression, spans: &[Range<usize>]) -> Vec<[usize; 2]> {
    let entry = |a: usize, b: usize| regression.precision_row(spans[a].start)[spans[b].start].scale;
    let squares: Vec<_> = (0..spans.len()).map(|a| entry(a, a)).collect();
    let mut pairs = Vec::new();
    for a in 0..spans.len() {
        let mut others: Vec<_> = (0..spans.len())
            .map(|b| (entry(a, b).abs() / (squares[a] * squares[b]).sqrt(), b))
            .filter(|&(correlation, b)| b != a && correlation > LEAST_CORRELATION)
            .collect();
        others.sort_by(|x, y| y.0.total_cmp(&x.0));
        pairs.extend(
            others
                .iter()
                .take(PARTNERS)
                .map(|&(_, b)| [a.min(b), a.max(b)]),
        );
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// The log density of the scales given the switches.
struct Marginal<'a> {
    flips: &'a Flips,
    /// Visits overwrite the scales here.
    values: &'a mut [f64],
    buffers: &'a mut FlipBuffers,
    memory: &'a mut Memory,
    numbers: &'a mut Vec<f64>,
    /// The scales' values at the present point.
    kept: Point,
}

impl Surface for Marginal<'_> {
    fn visit(&mut self, point: &[f64]) -> f64 {
        let FlipBuffers {
            settings, spare, ..
        } = self.buffers;
        let Some(ln_jacobian) = self.flips.scales.visit(point, self.values, self.memory) else {
            return f64::NEG_INFINITY;
        };
        self.flips.scales.write(point, self.memory, self.values);
        let height = self
            .flips
            .refit(self.values, settings, spare, self.memory, self.numbers);
        height.map_or(f64::NEG_INFINITY, |height| height + ln_jacobian)
    }

    fn accept(&mut self) {
        std::mem::swap(&mut self.buffers.fit, &mut self.buffers.spare);
        self.kept = self.flips.scale_values(self.values);
    }
}

impl Kernel for Flips {
    fn update(&self, turn: Turn, context: &mut Context) -> Option<f64> {
        let update = turn.own.count_update(context);
        let before = self.scale_values(turn.values);
        let FlipTuning(moves) = turn.own.flips.as_deref_mut()?;
        if self
            .advance(turn.values, turn.scratch, moves, update, &mut context.rng)
            .is_none()
        {
            self.set_scales(turn.values, &before);
            turn.own.failed += u64::from(update.is_none());
        }
        None
    }

    fn coupling(&self) -> Option<&dyn Coupling> {
        Some(self)
    }

    fn footprint(&self) -> Footprint {
        let switches = self.switches.iter().map(|switch| switch.slot);
        let moved: Vec<_> = switches.chain(self.scales.slots.iter().copied()).collect();
        Footprint {
            writes: moved
                .iter()
                .chain(&self.slots)
                .copied()
                .chain(self.share.iter().map(|share| share.slot))
                .collect(),
            reads: self.regression.reads().chain(moved).collect(),
        }
    }

    fn cost(&self, own: &StepState) -> f64 {
        let visits = own
            .flips
            .as_ref()
            .map_or(0.0, |tuning| tuning.0.evaluations());
        // A guess, with a quarter of the coefficients in the model.
        let members = 0.25 * self.slots.len() as f64;
        let fit = members * (40.0 + 0.2 * members * members);
        (1.0 + visits) * (self.regression.cost() + self.scales.cost() + fit) + SWEEP_COST * fit
    }

    fn initial_state(&self) -> StepState {
        let moves = ScaleMoves::new(self.scales.dimension(), 0.0);
        StepState {
            flips: Some(Box::new(FlipTuning(moves))),
            ..StepState::default()
        }
    }
}
