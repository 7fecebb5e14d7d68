//! Draws, one at a time, by any of the three methods.

use gibbous_math::Stream;
use gibbous_scan::{Chain, Purpose, chain_key};

use crate::{Error, PairChain, Phases, Result, Rounds, Steps};

/// The default thinning leaves each draw this near to independent of the last, in total variation.
const INDEPENDENCE: f64 = 0.01;
/// The most steps between draws that are taken unasked: about a second.
const MOST_DEFAULT_STEPS: u64 = 500_000_000;
const MOST_FAILED_ROUNDS: u32 = 100_000;

/// How to draw.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Method {
    /// Exact and independent, in linear time. The graph gives only the size.
    #[default]
    Direct,
    /// The chain's state after every `steps` updates.
    Chain {
        /// By default an exact draw, which makes every later state exactly uniform.
        start: Option<Vec<f64>>,
        /// By default [`PairChain::default_steps`].
        steps: Option<u64>,
    },
    /// Exact and independent, by read-once coupling from the past. Simplex only.
    Perfect {
        /// The length of a round, by default [`PairChain::ample_phases`].
        phases: Option<Phases>,
    },
}

/// An endless supply of draws.
pub struct Sampler<'a> {
    chain: &'a PairChain,
    rng: Stream,
    point: Vec<f64>,
    source: Source<'a>,
}

enum Source<'a> {
    Direct,
    Chain(Steps<'a>, Chain<Vec<f64>>),
    /// With the state that is followed from the last round that succeeded.
    Perfect(Rounds<'a>, Vec<f64>),
}

impl PairChain {
    /// Steps that provably bring any start within 0.01 of uniform in total variation. It fails
    /// if they are so many that the caller should choose.
    pub fn default_steps(&self) -> Result<u64> {
        match self.proven_bounds(INDEPENDENCE)?.upper {
            Some(steps) if steps <= MOST_DEFAULT_STEPS => Ok(steps),
            _ => Err(Error::TooLarge(format!(
                "`{}` needs more than {MOST_DEFAULT_STEPS} steps between draws to be sure that \
                 they are nearly independent: give the number of steps, or use direct draws",
                self.name()
            ))),
        }
    }

    pub fn sampler(&self, method: Method, seed: u64) -> Result<Sampler<'_>> {
        let mut rng = chain_key(seed, 0, Purpose::Start).stream();
        let source = match method {
            Method::Direct => Source::Direct,
            Method::Chain { steps: Some(0), .. } => {
                return Err(Error::Setting("steps must be at least 1".to_owned()));
            }
            Method::Chain { start, steps } => {
                let start = start.map_or_else(|| Ok(self.draw(&mut rng)), |x| self.point(x))?;
                let steps = steps.map_or_else(|| self.default_steps(), Ok)?;
                Source::Chain(self.steps(steps), Chain::new(start, seed, 0, 0))
            }
            Method::Perfect { phases } => {
                let rounds = self.rounds(phases.map_or_else(|| self.ample_phases(), Ok)?)?;
                let mut followed = self.corner()?;
                run_to_success(rounds, &mut followed, &mut self.corner()?, &mut rng)?;
                Source::Perfect(rounds, followed)
            }
        };
        Ok(Sampler {
            chain: self,
            rng,
            point: vec![0.0; self.size()],
            source,
        })
    }
}

impl Sampler<'_> {
    /// Only the perfect sampler can fail, if its rounds are far too short.
    pub fn draw(&mut self) -> Result<&[f64]> {
        match &mut self.source {
            Source::Direct => self.chain.space.draw(&mut self.point, &mut self.rng),
            Source::Chain(steps, chain) => {
                let outcome = chain.advance(steps, 1, &mut ());
                outcome.map_err(|cause| Error::Point(cause.to_string()))?;
                return Ok(&chain.state);
            }
            Source::Perfect(rounds, followed) => {
                run_to_success(*rounds, followed, &mut self.point, &mut self.rng)?;
            }
        }
        Ok(&self.point)
    }
}

/// Leaves in `before` the state from just before the round that succeeds. That one is uniform;
/// the state after the round is not.
fn run_to_success(
    rounds: Rounds,
    x: &mut [f64],
    before: &mut [f64],
    rng: &mut Stream,
) -> Result<()> {
    for _ in 0..MOST_FAILED_ROUNDS {
        before.copy_from_slice(x);
        if rounds.run(x, rng) {
            return Ok(());
        }
    }
    Err(Error::Setting(format!(
        "the perfect sampler's rounds are too short: {MOST_FAILED_ROUNDS} failed in a row"
    )))
}
