//! `gibbous check`.

use std::io::{self, Write};

use clap::Args;
use gibbous::check::{self, Effort, Verdict};
use gibbous::{Error, Result};

use crate::inputs::warn;
use crate::problem::Problem;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    problem: Problem,
    /// Simulated data sets [default: 100 to 2000, fewer for larger models]
    #[arg(long, value_name = "N")]
    replicates: Option<u32>,
    /// How many of them also serve for calibration; 0 skips it [default: 50 to 200]
    #[arg(long, value_name = "N")]
    calibrations: Option<u32>,
    /// Iterations after warm-up within which a chain must converge
    #[arg(long, value_name = "N", default_value_t = Effort::default().iterations)]
    iterations: u64,
    /// Simulate from the priors as written, however vague
    #[arg(long)]
    keep_priors: bool,
    /// The chance that a right scan fails
    #[arg(long, value_name = "P", default_value_t = Effort::default().false_alarm_rate)]
    false_alarm_rate: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<String> {
    let problem = arguments.problem;
    let (model, data) = (problem.model.clone(), problem.data.clone());
    let seed = problem.seed.unwrap_or_else(gibbous::fresh_seed);
    let effort = Effort {
        replicates: arguments.replicates,
        calibrations: arguments.calibrations,
        iterations: arguments.iterations,
        keep_priors: arguments.keep_priors,
        false_alarm_rate: arguments.false_alarm_rate,
    };
    let answer = check::files(model, &data, &problem.options(seed), &effort)?;
    warn(&answer.warnings);
    let text = match arguments.json {
        true => format!("{:#}", serde_json::json!(answer)),
        false => answer.to_string(),
    };
    match answer.report.verdict {
        Verdict::Passed => Ok(text),
        verdict => {
            // The status is a failure whether or not this can be written.
            let _ = writeln!(io::stdout(), "{}", text.trim_end());
            Err(Error::Target(format!("the check {verdict}").into()))
        }
    }
}
