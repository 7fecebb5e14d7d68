//! How many steps a chain needs to come near the uniform law.

mod lower;
mod proven;
mod report;
mod upper;

use gibbous_coupling::Experiment;
use gibbous_math::{Key, Stream};

use self::lower::Waits;
pub use self::proven::Proven;
use self::proven::check_probability;
pub use self::report::{Lagged, MixingReport};
pub use self::upper::RunBound;
use self::upper::Search;
use crate::graph::Shape;
use crate::{PairChain, Phases, Result, Space};

const EVERY_START: &str = "every start";

/// What [`PairChain::mixing`] is to bound, and how hard it may try.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MixingOptions {
    /// The distance from uniform, in total variation.
    pub epsilon: f64,
    /// The chance that `lower` and `upper` both hold.
    pub confidence: f64,
    pub seed: u64,
    /// About the most coupled steps to take. A bound that would need more is left out.
    pub effort: u64,
}

impl Default for MixingOptions {
    fn default() -> Self {
        Self {
            epsilon: 0.25,
            confidence: 0.95,
            seed: 0,
            effort: 1_500_000_000,
        }
    }
}

/// What the bounds from runs have in common.
struct Study<'a> {
    chain: &'a PairChain,
    start: Vec<f64>,
    walk_gap: f64,
    epsilon: f64,
    /// For each of the four bounds that can decide `lower` and `upper`.
    risk: f64,
    effort: f64,
    key: Key,
}

impl PairChain {
    /// Proven bounds on the mixing time, and tighter ones from runs. The runs use the present
    /// thread pool, whose size changes nothing.
    pub fn mixing(&self, options: &MixingOptions) -> Result<MixingReport> {
        check_probability("the confidence", options.confidence)?;
        let (proven, walk) = (self.proven_bounds(options.epsilon)?, self.graph.walk()?);
        let study = Study {
            chain: self,
            start: self.corner()?,
            walk_gap: walk.gap,
            epsilon: options.epsilon,
            risk: 0.25 * (1.0 - options.confidence),
            effort: options.effort as f64,
            key: Key::new(options.seed),
        };
        let waits = Waits {
            epsilon: study.epsilon,
            risk: study.risk,
            effort: study.effort / 32.0,
            key: study.key.with(0),
        };
        let is_simplex = self.space == Space::Simplex;
        let connection = waits.for_connection(&self.graph);
        let decay = is_simplex
            .then(|| waits.for_decay(&self.graph, walk))
            .flatten();
        let coupling = study.two_copies();
        let worst_start = coupling
            .filter(|_| is_simplex)
            .and_then(|two| study.all_copies(two));

        let corner = self.corner_in_words(walk.peak);
        let steps = |bound: Option<RunBound>| bound.map(|bound| bound.steps);
        let candidates = [
            (proven.upper, EVERY_START),
            (steps(worst_start), EVERY_START),
            (steps(coupling), corner.as_str()),
        ];
        let best = candidates
            .into_iter()
            .min_by_key(|(steps, _)| steps.unwrap_or(u64::MAX));
        let (upper, starts) = best.unwrap_or((None, EVERY_START));
        let lower = proven.lower.max(connection.max(decay).unwrap_or(0));
        let is_proven = upper == proven.upper && lower == proven.lower;
        Ok(MixingReport {
            target: self.name(),
            size: self.size(),
            epsilon: options.epsilon,
            lower,
            upper,
            confidence: if is_proven { 1.0 } else { options.confidence },
            starts: starts.to_owned(),
            corner,
            walk_gap: walk.gap,
            proven,
            coupling,
            worst_start,
            lagged: study.lagged()?,
            connection,
            decay,
            seed: options.seed,
        })
    }

    /// With the starts that symmetry makes equal to it.
    fn corner_in_words(&self, peak: usize) -> String {
        match (self.space, self.graph.shape) {
            (Space::NarrowTable, _) => {
                "any corner (half of the rows 2, 0 and half 0, 2)".to_owned()
            }
            (_, Shape::Complete | Shape::Cayley) => {
                "any corner (all weight on one vertex)".to_owned()
            }
            (_, Shape::Path) => "a corner (all weight on one end)".to_owned(),
            (_, Shape::Any) => format!("a corner (all weight on `{}`)", self.graph.label(peak)),
        }
    }
}

impl Study<'_> {
    fn search<F>(&self, part: u64, effort: f64, succeeds: F) -> Search<F> {
        Search {
            succeeds,
            epsilon: self.epsilon,
            risk: self.risk,
            effort,
            overhead: 100.0 + self.chain.size() as f64,
            time_scale: 2.0 / self.walk_gap,
            key: self.key.with(part),
        }
    }

    fn natural_time(&self) -> f64 {
        (self.chain.size() as f64).ln() / self.walk_gap
    }

    /// The corner against an exact draw.
    fn two_copies(&self) -> Option<RunBound> {
        let succeeds = |steps, rng: &mut Stream| {
            let (mut x, mut y) = (self.start.clone(), self.chain.draw(rng));
            self.chain
                .couple([&mut x, &mut y], Phases::within(steps), rng)
        };
        let guess = 2.0 * self.natural_time();
        self.search(1, self.effort, succeeds).run(guess as u64)
    }

    /// Every start at once, which takes a little longer than `two` copies do.
    fn all_copies(&self, two: RunBound) -> Option<RunBound> {
        let succeeds = |steps, rng: &mut Stream| {
            let rounds = self.chain.rounds(Phases::within(steps));
            rounds.is_ok_and(|rounds| rounds.run(&mut self.start.clone(), rng))
        };
        let cost_of_a_step = 2.0 + self.chain.size() as f64 / 8.0;
        let search = self.search(2, self.effort / 4.0 / cost_of_a_step, succeeds);
        search.run(two.steps + two.steps / 2)
    }

    fn lagged(&self) -> Result<Option<Lagged>> {
        // The copies draw close, and then their differences wander until they cancel.
        let guess = 12.0 * self.natural_time() + (self.chain.size() as f64).powi(2);
        let experiment = Experiment {
            key: self.key.with(3),
            pairs: ((self.effort / 128.0 / guess) as u64).min(1000),
            cap: (100.0 * guess) as u64,
            lag: None,
        };
        if experiment.pairs < 100 {
            return Ok(None);
        }
        let bound = self.chain.lag_bound(&self.start, &experiment)?;
        Ok(Some(Lagged {
            steps: bound.mixing_time(self.epsilon, 1.0 - self.risk),
            lag: bound.lag(),
            pairs: bound.pairs(),
            unmet: bound.unmet(),
        }))
    }
}
