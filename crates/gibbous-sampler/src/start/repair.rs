//! Local search for values that the data allow.
//!
//! A broken factor gains weight each time it is taken up, and one of its unknowns moves to where
//! the broken weight is least. So a sighting outweighs the death before it, which outweighs the one
//! before that (Morris 1993, "The breakout method for escaping from local minima", AAAI-93).

use std::collections::VecDeque;

use gibbous_graph::{Dependence, Law, Model, Reach};
use gibbous_math::{Space, Stream};

use super::guess::{Style, guess};

/// Unknowns tried for each broken factor.
const MOST_SUSPECTS: usize = 6;
/// A factor that has been taken up this often is beyond repair.
const HEAVIEST: f32 = 3000.0;

pub(super) struct Repair<'a> {
    model: &'a Model,
    given: &'a [f64],
    dependence: Dependence,
    reach: Reach,
    weights: Vec<f32>,
    /// Nodes evaluated so far.
    work: usize,
}

/// New values for some unknowns of one node.
type Change = Vec<(u32, f64)>;

impl<'a> Repair<'a> {
    pub(super) fn new(model: &'a Model, given: &'a [f64]) -> Self {
        Repair {
            model,
            given,
            dependence: Dependence::of(model),
            reach: Reach::default(),
            weights: Vec::new(),
            work: 0,
        }
    }

    /// Mends `values`, or names a factor that stays broken.
    pub(super) fn run(
        &mut self,
        values: &mut [f64],
        broken: Vec<u32>,
        rng: &mut Stream,
    ) -> Result<(), u32> {
        self.weights = vec![1.0; self.model.factor_count() as usize];
        self.work = 0;
        let budget = 20_000_000 + 200 * self.model.graph().size();
        let mut is_queued = vec![false; self.weights.len()];
        broken
            .iter()
            .for_each(|&index| is_queued[index as usize] = true);
        let mut queue = VecDeque::from(broken);
        while let Some(index) = queue.pop_front() {
            is_queued[index as usize] = false;
            if !self.is_broken(index, values) {
                continue;
            }
            self.weights[index as usize] += 1.0;
            let suspects = self.suspects(index, rng);
            if suspects.is_empty() || self.weights[index as usize] > HEAVIEST || self.work > budget
            {
                return Err(index);
            }
            let options = suspects
                .into_iter()
                .filter_map(|slot| self.best_change(slot, index, values, rng));
            let mut touched = vec![index];
            if let Some((_, change)) = options.min_by(|a, b| a.0.total_cmp(&b.0)) {
                self.focus(&change.iter().map(|&(slot, _)| slot).collect::<Vec<_>>());
                self.apply(&change, values);
                touched.extend(&self.reach.factors);
            }
            for other in touched {
                if !is_queued[other as usize] && self.is_broken(other, values) {
                    is_queued[other as usize] = true;
                    queue.push_back(other);
                }
            }
        }
        Ok(())
    }

    fn is_broken(&self, index: u32, values: &[f64]) -> bool {
        !self.model.factor_at(index, values).ln_density().is_finite()
    }

    /// Unknowns that a factor reads. At first only the discrete ones, or else the nearest.
    fn suspects(&mut self, index: u32, rng: &mut Stream) -> Vec<u32> {
        let model = self.model;
        self.reach
            .search_up(model, model.factor(index).arguments.iter().copied());
        self.work += self.reach.nodes.len();
        let is_free = |&slot: &u32| self.given[slot as usize].is_nan();
        let mut slots: Vec<_> = self
            .reach
            .nodes
            .iter()
            .filter_map(|&node| model.slot(node))
            .filter(is_free)
            .collect();
        let is_discrete = |&slot: &u32| {
            model
                .graph()
                .facts(model.unknowns()[slot as usize].node)
                .integer
        };
        let weight = self.weights[index as usize];
        if slots.iter().any(is_discrete) {
            let is_stuck = weight % 32.0 == 0.0;
            slots.retain(|slot| is_stuck || is_discrete(slot));
        } else if weight < 4.0 {
            slots = slots.iter().copied().max().into_iter().collect();
        }
        for k in 0..slots.len().min(MOST_SUSPECTS) {
            let other = k + rng.below(slots.len() - k);
            slots.swap(k, other);
        }
        slots.truncate(MOST_SUSPECTS);
        slots
    }

    /// Leaves in `reach` what changes with these unknowns, parents first.
    fn focus(&mut self, slots: &[u32]) {
        self.reach.search_down(self.model, &self.dependence, slots);
        self.reach.nodes.sort_unstable();
    }

    fn apply(&mut self, change: &Change, values: &mut [f64]) {
        change
            .iter()
            .for_each(|&(slot, x)| values[self.model.unknowns()[slot as usize].node.index()] = x);
        self.reach
            .nodes
            .iter()
            .for_each(|&node| self.model.graph().evaluate(node, values));
        self.work += self.reach.nodes.len() + 4 * self.reach.factors.len();
    }

    fn penalty(&self, values: &[f64]) -> f64 {
        let of_factor = |&index: &u32| {
            let distance = self.model.factor_at(index, values).distance();
            f64::from(self.weights[index as usize]) * (1.0 + distance.ln_1p())
        };
        self.reach
            .factors
            .iter()
            .filter(|&&index| self.is_broken(index, values))
            .map(of_factor)
            .sum()
    }

    /// The change to an unknown that lowers the penalty most, and by how much; none that raises it.
    fn best_change(
        &mut self,
        slot: u32,
        broken: u32,
        values: &mut [f64],
        rng: &mut Stream,
    ) -> Option<(f64, Change)> {
        let changes = self.changes(slot, broken, values, rng);
        let slots: Vec<_> = changes
            .iter()
            .max_by_key(|change| change.len())?
            .iter()
            .map(|&(slot, _)| slot)
            .collect();
        let present: Change = slots
            .iter()
            .map(|&slot| {
                (
                    slot,
                    values[self.model.unknowns()[slot as usize].node.index()],
                )
            })
            .collect();
        self.focus(&slots);
        let before = self.penalty(values);
        let mut score = |change: Change| {
            self.apply(&change, values);
            // The noise breaks ties, so that equal moves take turns.
            (self.penalty(values) - before - 1e-6 * rng.uniform(), change)
        };
        let best = changes
            .into_iter()
            .filter(|change| *change != present)
            .map(&mut score)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        self.apply(&present, values);
        best.filter(|&(rise, _)| rise <= 0.0)
    }

    /// The values of an unknown that may mend a broken factor.
    fn changes(&self, slot: u32, broken: u32, values: &mut [f64], rng: &mut Stream) -> Vec<Change> {
        let model = self.model;
        let (unknown, node_of) = (model.unknowns()[slot as usize], |slot: u32| {
            model.unknowns()[slot as usize].node.index()
        });
        let (facts, x) = (
            model.graph().facts(unknown.node),
            values[unknown.node.index()],
        );
        if facts.integer && facts.high() - facts.low() < 16.0 {
            return (0..=(facts.high() - facts.low()) as u32)
                .map(|k| vec![(slot, facts.low() + f64::from(k))])
                .collect();
        }
        let moves_whole = match model.space(unknown.factor) {
            Space::Simplex | Space::SumZero => true,
            space => space == Space::PositiveDefinite && !model.factor(unknown.factor).is_observed,
        };
        let own = model.slots(unknown.factor);
        let saved: Vec<_> = own.iter().map(|&slot| values[node_of(slot)]).collect();
        let mut redraw = |style| {
            guess(model, unknown.factor, self.given, style, values, rng);
            own.iter()
                .filter(|&&other| moves_whole || other == slot)
                .map(|&slot| (slot, values[node_of(slot)]))
                .collect::<Change>()
        };
        let mut changes = vec![redraw(Style::Moderate(1.0)), redraw(Style::Prior)];
        own.iter()
            .zip(saved)
            .for_each(|(&slot, x)| values[node_of(slot)] = x);
        if moves_whole {
            return changes;
        }
        let (luck, distance) = (rng.uniform(), model.factor_at(broken, values).distance());
        let is_sum = model.factor(broken).law == Law::Sum;
        let steps = match facts.integer {
            true => [
                1.0,
                distance.ceil(),
                (luck * distance).ceil(),
                (4.0 * luck * (distance + x.abs())).ceil(),
            ],
            // Stepping past a bound, not onto it, leaves a real value room to move.
            false => [
                if is_sum { distance } else { 2.0 * distance },
                distance * (1.0 + luck),
                distance + luck,
                x.abs() * luck,
            ],
        };
        let near = steps.into_iter().flat_map(|step| [x + step, x - step]);
        let is_in_range = |&x: &f64| {
            facts.low() < x && x < facts.high()
                || facts.integer && facts.low() <= x && x <= facts.high()
        };
        changes.extend(near.filter(is_in_range).map(|x| vec![(slot, x)]));
        changes
    }
}
