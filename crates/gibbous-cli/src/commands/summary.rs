//! `gibbous summary`.

use std::path::PathBuf;

use clap::Args;
use gibbous::{Result, Run, Summary};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Folders that `sample --output` made
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// List every row of a long summary
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<String> {
    let summary = Summary::of(&Run::open_all(&arguments.runs)?)?;
    Ok(if arguments.json {
        format!("{:#}", serde_json::json!(summary))
    } else {
        table_of(&summary, arguments.all)
    })
}

pub(crate) fn table_of(summary: &Summary, all: bool) -> String {
    if all {
        format!("{summary:#}")
    } else {
        summary.to_string()
    }
}
