//! `gibbous export`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gibbous::{Error, Result, Run};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Coda,
}

#[derive(Args)]
pub(crate) struct Arguments {
    /// Folders that `sample --output` made
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// A .csv file or, for CODA, the stem of the files' names
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// [default: by the extension of --output]
    #[arg(long)]
    format: Option<Format>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<String> {
    let is_csv = arguments
        .output
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    let Some(format) = arguments.format.or(is_csv.then_some(Format::Csv)) else {
        let output = arguments.output.display();
        return Err(Error::Options(format!(
            "the format of {output} is not clear: end its name in .csv, or give --format"
        )));
    };
    let run = Run::open_all(&arguments.runs)?;
    match format {
        Format::Csv => gibbous::export_csv(&run, &arguments.output)?,
        Format::Coda => drop(gibbous::export_coda(&run, &arguments.output)?),
    }
    Ok(String::new())
}
