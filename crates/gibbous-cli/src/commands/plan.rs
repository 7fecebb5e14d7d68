//! `gibbous plan`.

use clap::Args;
use gibbous::Result;

use crate::problem::{Problem, load};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    problem: Problem,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<String> {
    let seed = arguments.problem.seed.unwrap_or_else(gibbous::fresh_seed);
    let (model, options) = load(arguments.problem, seed)?;
    let plan = gibbous::plan(&model, &options)?;
    Ok(if arguments.json {
        format!("{:#}", serde_json::json!(plan.report()))
    } else {
        plan.report().to_string()
    })
}
