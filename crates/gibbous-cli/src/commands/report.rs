//! `gibbous report`.

use std::path::PathBuf;

use clap::Args;
use gibbous::report::Page;
use gibbous::{Error, Result, Run};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Folders that `sample --output` made
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    output: PathBuf,
    /// Plot this scalar or array too, before those that mix worst; may be repeated
    #[arg(long, value_name = "NAME")]
    plot: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<String> {
    let output = &arguments.output;
    let extension = output.extension().unwrap_or_default().to_ascii_lowercase();
    // So a slip cannot replace a model, its data or a run's own files.
    if extension != "html" && extension != "htm" {
        return Err(Error::Options(format!(
            "a report is an HTML page: end the name {} in .html",
            output.display()
        )));
    }
    let page = Page::of(&Run::open_all(&arguments.runs)?, &arguments.plot)?;
    page.save(output)?;
    Ok(page.summary().verdict.to_string())
}
