//! `gibbous mixing`.

use std::path::PathBuf;

use clap::Args;
use gibbous::mixing::{self, Settings};
use gibbous::spectrum::{self, Target};
use gibbous::{Data, Options, Result};

use crate::inputs::{spare_inputs, warn};
use crate::problem::Problem;

#[derive(Args)]
#[command(mut_arg("model", |model| model
    .value_name("TARGET")
    .help("A BUGS model, a JSON target, simplex:GRAPH or narrow-table:N")))]
pub(crate) struct Arguments {
    #[command(flatten)]
    problem: Problem,
    /// The distance in total variation to come within
    #[arg(long, default_value_t = Settings::default().epsilon, allow_negative_numbers = true)]
    epsilon: f64,
    /// Of a bound from runs
    #[arg(long, default_value_t = Settings::default().confidence)]
    confidence: f64,
    /// Run coupled chains of a model even where the answer can be computed
    #[arg(long)]
    couple: bool,
    /// Start the coupled chains here [default: where `sample` starts]
    #[arg(long, value_name = "FILE")]
    inits: Option<PathBuf>,
    /// Iterations that tune the scan [default: what the plan needs]
    #[arg(long, value_name = "N")]
    warmup: Option<u64>,
    /// Count from the end of this many iterations of warm-up [default: 0, or 20 for HMC with no --inits]
    #[arg(long, value_name = "N")]
    start_after: Option<u64>,
    /// Pairs of coupled chains [default: as many as take a few seconds]
    #[arg(long, value_name = "N")]
    pairs: Option<u64>,
    /// The first chain's lead [default: chosen on separate runs]
    #[arg(long, value_name = "N")]
    lag: Option<u64>,
    /// The most iterations that a pair may take to meet [default: set by their cost]
    #[arg(long, value_name = "N")]
    cap: Option<u64>,
    /// Draw the distance from the target against the iteration
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<String> {
    let problem = arguments.problem;
    let inputs = problem
        .data
        .iter()
        .chain([&problem.model])
        .chain(&arguments.inits);
    spare_inputs("--plot", arguments.plot.as_deref(), inputs)?;
    let seed = problem.seed.unwrap_or_else(gibbous::fresh_seed);
    let target = Target::read(&problem.model, &problem.data, seed)?;
    let inits = arguments.inits.as_deref().map(Data::read).transpose()?;
    warn(&target.warnings());
    let options = Options {
        warmup: arguments.warmup,
        inits: Vec::from_iter(inits),
        ..problem.options(seed)
    };
    let settings = Settings {
        epsilon: arguments.epsilon,
        confidence: arguments.confidence,
        couple: arguments.couple,
        start_after: arguments.start_after,
        pairs: arguments.pairs,
        lag: arguments.lag,
        cap: arguments.cap,
    };
    let answer = mixing::bound(&target, &options, &settings)?;
    if let Some(path) = &arguments.plot {
        spectrum::save_chart(&answer.chart(), path)?;
    }
    Ok(match arguments.json {
        true => format!("{:#}", serde_json::json!(answer)),
        false => answer.to_string(),
    })
}
