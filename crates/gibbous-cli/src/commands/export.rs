//! `gibbous export`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gibbous::{Error, Result, Run};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Parquet,
    Coda,
}

#[derive(Args)]
pub(crate) struct Arguments {
    /// Folders that `sample --output` made
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// A .csv or .parquet file or, for CODA, the stem of the files' names
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// [default: by the extension of --output]
    #[arg(long)]
    format: Option<Format>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<String> {
    let by_extension = || {
        let extension = arguments.output.extension()?.to_str()?;
        let format = Format::from_str(extension, true).ok();
        format.filter(|format| !matches!(format, Format::Coda))
    };
    let Some(format) = arguments.format.or_else(by_extension) else {
        let output = arguments.output.display();
        return Err(Error::Options(format!(
            "the format of {output} is not clear: end its name in .csv or .parquet, or give --format"
        )));
    };
    let run = Run::open_all(&arguments.runs)?;
    match format {
        Format::Csv => gibbous::export_csv(&run, &arguments.output)?,
        Format::Parquet => gibbous::export_parquet(&run, &arguments.output)?,
        Format::Coda => drop(gibbous::export_coda(&run, &arguments.output)?),
    }
    Ok(String::new())
}
