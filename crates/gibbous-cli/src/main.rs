//! The `gibbous` command: a thin layer over the library.

mod arguments;
mod bars;
mod heap;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use gibbous::{Data, Error, Model, Options, Result, Run, Summary};

use crate::arguments::{Arguments, Command, Format, Problem};

fn main() -> ExitCode {
    heap::return_large_blocks();
    let text = match Arguments::parse().command {
        Command::Sample(arguments) => sample(arguments),
        Command::Summary(arguments) => summary(&arguments),
        Command::Export(arguments) => export(&arguments),
        Command::Plan(arguments) => plan(arguments),
    };
    match text.map(|text| {
        if text.is_empty() {
            Ok(())
        } else {
            writeln!(io::stdout(), "{}", text.trim_end())
        }
    }) {
        // A reader such as `head` may stop early.
        Ok(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
            complain(format_args!("error: cannot write the result: {error}"));
            ExitCode::FAILURE
        }
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            complain(&error);
            ExitCode::from(if matches!(error, Error::Options(_)) {
                2
            } else {
                1
            })
        }
    }
}

fn complain(message: impl Display) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(io::stderr(), "{message}");
}

/// The model, and the options that concern planning.
fn load(problem: Problem, seed: u64) -> Result<(Model, Options)> {
    let model = Model::read(&problem.model, &problem.data, seed)?;
    model
        .warnings()
        .iter()
        .for_each(|warning| complain(format_args!("warning: {warning}")));
    Ok((
        model,
        Options {
            seed,
            scan: problem.scan,
            collapse: problem
                .collapse
                .into_iter()
                .flat_map(|selectors| selectors.0)
                .collect(),
            threads: problem.threads.unwrap_or(0),
            ..Options::default()
        },
    ))
}

fn sample(arguments: arguments::Sample) -> Result<String> {
    let inits = arguments
        .inits
        .iter()
        .map(|path| Ok(Data::read(path)?))
        .collect::<Result<Vec<_>>>()?;
    let seed = arguments
        .problem
        .seed
        .or_else(|| inits.iter().find_map(Data::rng_seed));
    let (model, options) = load(arguments.problem, seed.unwrap_or_else(gibbous::fresh_seed))?;
    for (path, inits) in arguments.inits.iter().zip(&inits) {
        for (name, _) in inits
            .iter()
            .filter(|(name, _)| model.graph().find_variable(name).is_none())
        {
            complain(format_args!(
                "warning: {} gives `{name}`, which the model does not have",
                path.display()
            ));
        }
    }
    if arguments.quiet && arguments.output.is_none() {
        complain("warning: with --quiet and no --output, the draws are neither shown nor kept");
    }
    let options = Options {
        chains: arguments.chains.unwrap_or(if inits.len() > 1 {
            inits.len() as u32
        } else {
            options.chains
        }),
        warmup: arguments.warmup,
        draws: arguments.draws,
        thin: arguments.thin,
        monitor: arguments
            .monitor
            .into_iter()
            .flat_map(|selectors| selectors.0)
            .collect(),
        inits,
        output: arguments.output,
        ..options
    };
    let fit = bars::with_bars(!arguments.quiet, |progress| {
        gibbous::sample_with_progress(&model, &options, progress)
    })?;
    Ok(if arguments.quiet {
        String::new()
    } else {
        table(&fit.summary()?, arguments.all)
    })
}

fn table(summary: &Summary, all: bool) -> String {
    if all {
        format!("{summary:#}")
    } else {
        summary.to_string()
    }
}

fn summary(arguments: &arguments::Summary) -> Result<String> {
    let summary = Summary::of(&Run::open_all(&arguments.runs)?)?;
    Ok(if arguments.json {
        format!("{:#}", serde_json::json!(summary))
    } else {
        table(&summary, arguments.all)
    })
}

fn export(arguments: &arguments::Export) -> Result<String> {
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

fn plan(arguments: arguments::Plan) -> Result<String> {
    let seed = arguments.problem.seed.unwrap_or_else(gibbous::fresh_seed);
    let (model, options) = load(arguments.problem, seed)?;
    let plan = gibbous::plan(&model, &options)?;
    Ok(if arguments.json {
        format!("{:#}", serde_json::json!(plan.report()))
    } else {
        plan.report().to_string()
    })
}
