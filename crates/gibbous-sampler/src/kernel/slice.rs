//! Slice sampling along lines, in many lanes at once (Neal 2003, Annals of Statistics 31, 705-767).
//!
//! The window is wide and only shrinks, which takes about half the evaluations of stepping out.

use gibbous_expr::Facts;
use gibbous_math::{Key, Stream};
use gibbous_scan::{Context, Footprint, StepError};

use super::dice::{Dice, Grid, position};
use super::line::{Line, Move, Placed};
use super::{Caveat, Coupling, Kernel, Target, Turn, merge_rounding};
use crate::state::{StepState, carve};

/// Warm-up sets each width so that the window shrinks this often on average.
const WANTED_SHRINKS: f64 = 1.5;
/// Giving up is a valid outcome, since the reverse move gives up as often.
const MOST_SHRINKS: u32 = 200;
/// A window over whole numbers has to reach the neighbours.
const NARROWEST_WHOLE: f64 = 4.0;

/// Every lane has the same numbers of unknowns and of moves.
pub(crate) struct Slice {
    target: Target,
    /// Lane after lane.
    moves: Vec<Move>,
    /// A lower and an upper bound for each unknown, where lanes have several.
    bounds: Vec<f64>,
}

/// One lane's search for a point of the slice.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    line: Line,
    level: f64,
    window: [f64; 2],
    t: f64,
    ln_jacobian: f64,
    shrinks: u32,
    lane: usize,
}

impl Search {
    #[inline]
    fn shrink(&mut self) {
        self.window[usize::from(self.t > 0.0)] = self.t;
        self.shrinks += 1;
    }
}

/// The buffers of one update.
struct Sweep<'a> {
    origin: &'a mut [f64],
    point: &'a mut [f64],
    bounds: &'a [f64],
    /// Each lane's log density at its origin, and at its point.
    present: &'a mut [f64],
    proposed: &'a mut [f64],
    memory: &'a mut [f64],
    widths: &'a mut [f64],
    /// How fast widths adapt; zero after warm-up.
    gain: f64,
    invalid: u64,
}

impl Slice {
    pub(crate) fn new(
        target: Target,
        moves: Vec<Move>,
        facts: impl Iterator<Item = Facts>,
    ) -> Self {
        let bounds = facts
            .filter(|_| target.width() > 1)
            .flat_map(|facts| [facts.low(), facts.high()])
            .collect();
        Slice {
            target,
            moves,
            bounds,
        }
    }

    /// Makes move `number` of every lane.
    fn make_move<D: Dice>(
        &self,
        number: usize,
        sweep: &mut Sweep,
        searches: &mut [Search],
        dice: &mut D,
    ) {
        let (lanes, width) = (self.target.lanes, self.target.width());
        let per_lane = self.moves.len() / lanes;
        let rng = dice.begin_move(lanes);
        // Now and then a far wider window lets heavy tails be crossed.
        let luck = rng.below(16);
        let widening = if luck == 0 {
            (2.0 * rng.exponential()).exp()
        } else {
            1.0
        };
        // The last few lanes would double the rounds, so they are mostly left where they were.
        // That depends only on the counts of rejections, which the reverse move shares.
        let stragglers = if luck < 2 || sweep.gain > 0.1 {
            0
        } else {
            lanes / 16
        };
        for (lane, search) in searches.iter_mut().enumerate() {
            let size = widening * sweep.widths[lane * per_lane + number];
            let (step, rng) = (&self.moves[lane * per_lane + number], dice.lane(lane));
            let uniform = rng.uniform();
            step.choose(&mut search.line, rng);
            let low = -size
                * D::phase(uniform, size, || {
                    let origin = &sweep.origin[lane * width..][..width];
                    position(
                        step,
                        &search.line,
                        origin,
                        &sweep.bounds[2 * lane * width..],
                    )
                });
            (search.lane, search.shrinks, search.window) = (lane, 0, [low, low + size]);
            search.level = sweep.present[lane] - rng.exponential();
        }

        let mut active = lanes;
        while active > 0 {
            let is_last = active <= stragglers;
            let mut k = 0;
            while k < active {
                let (search, lane) = (
                    searches[k].lane,
                    searches[k].lane * width..(searches[k].lane + 1) * width,
                );
                let step = &self.moves[search * per_lane + number];
                let (origin, point) = (&sweep.origin[lane.clone()], &mut sweep.point[lane.clone()]);
                if !is_last
                    && propose(
                        step,
                        &mut searches[k],
                        origin,
                        point,
                        &sweep.bounds[2 * lane.start..],
                        dice.lane(search),
                    )
                {
                    k += 1;
                    continue;
                }
                point.iter_mut().zip(origin).for_each(|(x, &old)| *x = old);
                sweep.adapt(search * per_lane + number, step, &searches[k]);
                active -= 1;
                searches.swap(k, active);
            }
            if active > 0 {
                self.target
                    .evaluate(sweep.point, sweep.memory, sweep.proposed);
            }
            let mut k = 0;
            while k < active {
                let search = &mut searches[k];
                let (lane, ln_density) = (search.lane, sweep.proposed[search.lane]);
                // A present density that is not finite, which only rounding can cause, is left at once.
                if !ln_density.is_finite() || ln_density + search.ln_jacobian < search.level {
                    sweep.invalid += u64::from(ln_density.is_nan());
                    search.shrink();
                    k += 1;
                    continue;
                }
                sweep.present[lane] = ln_density;
                (lane * width..(lane + 1) * width)
                    .for_each(|place| sweep.origin[place] = sweep.point[place]);
                sweep.adapt(
                    lane * per_lane + number,
                    &self.moves[lane * per_lane + number],
                    search,
                );
                active -= 1;
                searches.swap(k, active);
            }
        }
    }
}

/// Draws from the window until a point within the bounds turns up. False if the lane stays put.
#[inline]
fn propose(
    step: &Move,
    search: &mut Search,
    origin: &[f64],
    point: &mut [f64],
    bounds: &[f64],
    rng: &mut Stream,
) -> bool {
    while search.shrinks < MOST_SHRINKS {
        let [low, high] = search.window;
        search.t = low + (high - low) * rng.uniform();
        match step.place(&search.line, search.t, origin, point, bounds) {
            Placed::Inside(ln_jacobian) => {
                search.ln_jacobian = ln_jacobian;
                return true;
            }
            Placed::Outside => search.shrink(),
            Placed::Unmoved => break,
        }
    }
    false
}

impl Sweep<'_> {
    #[inline]
    fn adapt(&mut self, index: usize, step: &Move, search: &Search) {
        if self.gain > 0.0 {
            let narrowest = if step.is_whole() {
                NARROWEST_WHOLE
            } else {
                0.0
            };
            self.widths[index] =
                adapted_width(self.widths[index], search.shrinks, self.gain).max(narrowest);
        }
    }
}

impl Slice {
    /// `update` counts the updates of warm-up.
    #[inline]
    fn sweep(&self, turn: Turn, update: Option<u64>, dice: &mut impl Dice) {
        let Turn {
            values,
            own,
            scratch,
            ..
        } = turn;
        let (lanes, unknowns) = (self.target.lanes, self.target.slots.len());
        let [origin, point, bounds, present, proposed] = carve(
            &mut scratch.numbers,
            [unknowns, unknowns, 2 * lanes, lanes, lanes],
        );
        if scratch.searches.len() < lanes {
            scratch.searches.resize_with(lanes, Search::default);
        }
        self.target.read(values, origin);
        self.target.read(values, point);
        self.target.prepare(values, &mut scratch.memory, bounds);
        self.target.evaluate(origin, &mut scratch.memory, present);
        present
            .iter_mut()
            .filter(|ln_density| !ln_density.is_finite())
            .for_each(|ln_density| *ln_density = f64::MIN);

        let gain = width_gain(update);
        let widths = &mut own.widths;
        let bounds = if self.bounds.is_empty() {
            &*bounds
        } else {
            &self.bounds
        };
        let mut sweep = Sweep {
            origin,
            point,
            bounds,
            present,
            proposed,
            memory: &mut scratch.memory,
            widths,
            gain,
            invalid: 0,
        };
        for number in 0..self.moves.len() / lanes {
            self.make_move(number, &mut sweep, &mut scratch.searches[..lanes], dice);
        }
        self.target.write(sweep.origin, values);
        own.invalid += if update.is_some() { 0 } else { sweep.invalid };
    }
}

impl Coupling for Slice {
    fn update_pair(&self, mut pair: [Turn; 2], key: Key, _: f64) -> Result<(), StepError> {
        for turn in &mut pair {
            self.sweep(turn.reborrow(), None, &mut Grid::new(key));
        }
        merge_rounding(&mut pair, &self.target.slots);
        Ok(())
    }

    fn caveat(&self) -> Option<Caveat> {
        let moves_several = |step: &Move| match step {
            Move::Share { members, .. } => members.len() > 2,
            Move::Along { .. } => !step.is_whole(),
            Move::Shear { .. } => true,
            _ => false,
        };
        let converges = self.moves.iter().any(moves_several);
        converges.then_some(Caveat::MeetsByRounding)
    }
}

impl Kernel for Slice {
    fn update(&self, turn: Turn, context: &mut Context) -> Option<f64> {
        let update = turn.own.count_update(context);
        self.sweep(turn, update, &mut context.rng);
        None
    }

    fn coupling(&self) -> Option<&dyn Coupling> {
        Some(self)
    }

    fn footprint(&self) -> Footprint {
        let mut footprint = self.target.footprint();
        footprint.reads.extend(&footprint.writes);
        footprint
    }

    fn cost(&self, _: &StepState) -> f64 {
        let rounds = if self.target.lanes == 1 { 2.5 } else { 5.5 };
        self.target
            .cost(1.0 + rounds * (self.moves.len() / self.target.lanes) as f64)
            + 40.0 * self.moves.len() as f64
    }

    fn initial_state(&self) -> StepState {
        let widths = self.moves.iter().map(|step| {
            if step.is_whole() {
                2.0 * NARROWEST_WHOLE
            } else {
                2.0
            }
        });
        StepState {
            widths: widths.collect(),
            ..StepState::default()
        }
    }
}

/// How fast widths adapt in this warm-up update, if it is one.
pub(crate) fn width_gain(update: Option<u64>) -> f64 {
    update.map_or(0.0, |update| 1.0 / (1.0 + 0.05 * update as f64).min(50.0))
}

/// A width after a search in which its window shrank this often.
#[inline]
pub(crate) fn adapted_width(width: f64, shrinks: u32, gain: f64) -> f64 {
    let excess = gain * (WANTED_SHRINKS - f64::from(shrinks.min(12)));
    (if excess > 0.0 {
        width * (1.0 + excess)
    } else {
        width / (1.0 - excess)
    })
    .clamp(1e-150, 1e150)
}
