//! Bound how many iterations a chain needs.
//!
//! [`bound`] answers for any [`Target`]. To bound a sampler of your own, use [`coupling`].
//!
//! ```
//! use gibbous::mixing::{self, Settings};
//! use gibbous::{Data, Model, Options, Source};
//!
//! let text = "model {
//!     mean ~ dnorm(0, 0.01)
//!     precision ~ dgamma(1, 1)
//!     for (i in 1:4) { y[i] ~ dnorm(mean, precision) }
//! }";
//! let data = Data::parse(&Source::new("data.R", "y <- c(1.4, -0.6, 0.2, 2.5)"))?;
//! let model = Model::new(&Source::new("normal.bug", text), data, 1)?;
//! let scan = gibbous::scan::parse("single-site").unwrap();
//! let options = Options { seed: 1, scan, ..Options::default() };
//!
//! let answer = mixing::bound(&model.into(), &options, &Settings::default())?;
//! assert!(answer.upper.is_some_and(|iterations| iterations <= 3));
//! # Ok::<(), gibbous::Error>(())
//! ```

mod known;
mod pairs;
mod report;

pub use gibbous_coupling as coupling;
pub use gibbous_sampler::CoupledPlan;
use gibbous_scan::{Request, Scan, with_threads};

pub use self::report::{Method, Mixing, Pairs, Point};
use crate::spectrum::{Form, Target};
use crate::{Error, Model, Options, Result};

const MOST_PAIRS: u64 = 10_000_000;
const MOST_ITERATIONS: u64 = 1 << 40;

/// What to bound, and how, named as on the command line.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The distance in total variation to come within.
    pub epsilon: f64,
    /// Of a bound from runs.
    pub confidence: f64,
    /// Whether to run coupled chains even where the answer can be computed. Initial values and
    /// each of the settings below imply it.
    pub couple: bool,
    /// Iterations of warm-up that each copy makes by itself, as in `sample`, before the count
    /// begins. By default none, unless HMC would start from random values, far from the posterior.
    pub start_after: Option<u64>,
    /// By default, as many as take a few seconds and suit `epsilon`.
    pub pairs: Option<u64>,
    /// By default it is chosen on separate runs.
    pub lag: Option<u64>,
    /// The most iterations that a pair may run together; by default it depends on their cost.
    pub cap: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            epsilon: 0.25,
            confidence: 0.95,
            couple: false,
            start_after: None,
            pairs: None,
            lag: None,
            cap: None,
        }
    }
}

impl Settings {
    fn needs_pairs(&self) -> bool {
        let given = [self.start_after, self.pairs, self.lag, self.cap];
        self.couple || given.iter().any(Option::is_some)
    }

    fn check(&self) -> Result<()> {
        let is_count = |count: Option<u64>, most| count.is_none_or(|n| (1..=most).contains(&n));
        let problem = if !(self.epsilon > 0.0 && self.epsilon < 1.0) {
            format!("epsilon must lie between 0 and 1, not {}", self.epsilon)
        } else if !(self.confidence >= 0.5 && self.confidence < 1.0) {
            let confidence = self.confidence;
            format!("the confidence must be at least 0.5 and below 1, not {confidence}")
        } else if !is_count(self.pairs, MOST_PAIRS) {
            format!("there must be from 1 to {MOST_PAIRS} pairs")
        } else if !is_count(self.lag, MOST_ITERATIONS) || !is_count(self.cap, MOST_ITERATIONS) {
            format!("the lag and the cap must each be from 1 to {MOST_ITERATIONS}")
        } else if self.start_after > Some(MOST_ITERATIONS) {
            format!("the count must start after at most {MOST_ITERATIONS} iterations")
        } else {
            return Ok(());
        };
        Err(Error::Options(problem))
    }
}

/// The mixing time of a target's chain, or bounds on it.
///
/// It is computed for finite and Gaussian targets under exact steps, and otherwise bounded by
/// coupled runs. Of `options`, the scan, collapses, seed, threads, warm-up and initial values count.
pub fn bound(target: &Target, options: &Options, settings: &Settings) -> Result<Mixing> {
    options.check()?;
    settings.check()?;
    let needs_pairs = settings.needs_pairs() || !options.inits.is_empty();
    with_threads(options.threads, || match target {
        Target::Model(model) if needs_pairs => {
            match target.form(&options.scan, &options.collapse, options.seed) {
                Ok(Form::Exact(exact)) => pairs::bound(model, Some(&exact), options, settings),
                _ => pairs::bound(model, None, options, settings),
            }
        }
        Target::Model(model) => of_model(target, model, options, settings),
        Target::Run(_) => Err(Error::target(
            "a stored run cannot be coupled: give its model and data, or estimate its gap with `gibbous spectrum`",
        )),
        _ if needs_pairs => Err(Error::Options(
            "--couple, --inits, --start-after, --pairs, --lag and --cap need a BUGS model"
                .to_owned(),
        )),
        Target::Joint(_) => match target.form(&options.scan, &options.collapse, options.seed)? {
            Form::Exact(exact) => known::of_exact(&exact, settings.epsilon).map_err(Error::target),
            Form::Independent => Ok(known::of_independent_draws(settings.epsilon)),
            Form::Other(why) => Err(Error::target(why)),
        },
        _ if options.scan != Scan::Step(Request::Auto) || !options.collapse.is_empty() => {
            Err(Error::Options(
                "a simplex or narrow table has its own scan, so it takes no --scan or --collapse"
                    .to_owned(),
            ))
        }
        Target::Pairs(chain) => known::of_pair_chain(chain, settings, options.seed),
    })
}

fn of_model(
    target: &Target,
    model: &Model,
    options: &Options,
    settings: &Settings,
) -> Result<Mixing> {
    let exact = match target.form(&options.scan, &options.collapse, options.seed)? {
        Form::Exact(exact) => exact,
        Form::Independent => return Ok(known::of_independent_draws(settings.epsilon)),
        Form::Other(_) => return pairs::bound(model, None, options, settings),
    };
    // There is no plan for a collapse that only the analysis can make.
    let plan = crate::plan(model, options).ok();
    let report = plan.as_ref().map(|plan| plan.report());
    if report.is_some_and(|report| report.steps.iter().any(|step| !step.exact)) {
        return pairs::bound(model, Some(&exact), options, settings);
    }
    match known::of_exact(&exact, settings.epsilon) {
        Err(gibbous_spectrum::Error::TooLarge(_)) if plan.is_some() => {
            pairs::bound(model, Some(&exact), options, settings)
        }
        answer => Ok(Mixing {
            scan: report.map(|report| report.scan.clone()),
            ..answer.map_err(Error::target)?
        }),
    }
}
