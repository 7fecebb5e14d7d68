//! `gibbous table`.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, value_parser};
use gibbous::table::{
    self, Draws, Labels, Law, Method, ReadOptions, Route, SampleOptions, Table, Test, TestMethod,
    TestOptions, Totals,
};
use gibbous::{Error, Result, fresh_seed};

use crate::complain;
use crate::inputs::{spare_inputs, warn};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Draw tables with the margins of TABLE, as CSV
    Sample(Sampling),
    /// Test TABLE for independence: conditional, Fisher and volume tests
    Test(Testing),
}

#[derive(Args)]
struct Common {
    /// A CSV file, with * for a structural zero; for `sample`, also narrow-table:N
    table: PathBuf,
    /// Whether the first column names the rows, and the first row the columns
    #[arg(long, default_value = "auto", value_parser = one_of::<Labels>(Labels::WORDS))]
    labels: Labels,
    /// Drop a row or column that is the sum of the others, or keep it as data
    #[arg(long, default_value = "auto", value_parser = one_of::<Totals>(Totals::WORDS))]
    totals: Totals,
    /// Steps of the chain between draws [default: found by a pilot run]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    steps: Option<u64>,
    /// Makes the result repeatable [default: a fresh one, which is shown]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Args)]
struct Sampling {
    #[command(flatten)]
    common: Common,
    /// [default: hypergeometric, or continuous for narrow-table:N]
    #[arg(long, value_parser = one_of::<Law>(Law::WORDS))]
    law: Option<Law>,
    /// Independent draws or the chain; auto takes the first where it can, unless --steps is set
    #[arg(long, default_value = "auto", value_parser = one_of::<Method>(Method::WORDS))]
    method: Method,
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u64).range(1..))]
    draws: u64,
    /// [default: standard output]
    #[arg(long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
}

#[derive(Args)]
struct Testing {
    #[command(flatten)]
    common: Common,
    /// Which tests to run, separated by commas [default: all]
    #[arg(long, value_delimiter = ',', value_parser = one_of::<Test>(Test::WORDS))]
    tests: Vec<Test>,
    /// auto enumerates a small table, and simulates any other
    #[arg(long, default_value = "auto", value_parser = one_of::<TestMethod>(TestMethod::WORDS))]
    method: TestMethod,
    /// For each simulated test [default: 100000, or fewer where draws are slow]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1_000_000_000_000))]
    draws: Option<u64>,
    /// The results do not depend on this [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words.iter().copied()).try_map(|word| word.parse::<T>())
}

pub(crate) fn run(arguments: Arguments) -> Result<String> {
    match arguments.action {
        Action::Sample(arguments) => sample(&arguments).map(|()| String::new()),
        Action::Test(arguments) => test(arguments),
    }
}

fn sample(arguments: &Sampling) -> Result<()> {
    let Sampling { common, output, .. } = arguments;
    let options = SampleOptions {
        law: arguments.law.unwrap_or_default(),
        method: arguments.method,
        steps: common.steps,
        seed: common.seed.unwrap_or_else(fresh_seed),
    };
    spare_inputs("--output", output.as_deref(), [&common.table])?;
    let draws = match Draws::named(&common.table.to_string_lossy(), arguments.law, &options) {
        Some(draws) => draws?,
        None => Draws::of(&common.read(!options.law.is_whole())?, &options)?,
    };
    if let (Route::Chain { steps }, None) = (draws.route(), common.steps) {
        complain(format_args!(
            "note: the draws come from a chain, {steps} steps apart"
        ));
    }
    if common.seed.is_none() {
        complain(format_args!("note: the seed is {}", options.seed));
    }
    match draws.write_csv(arguments.draws, output.as_deref()) {
        Err(Error::Run(error)) if error.is_broken_pipe() => Ok(()),
        outcome => outcome,
    }
}

fn test(arguments: Testing) -> Result<String> {
    let common = arguments.common;
    let options = TestOptions {
        tests: arguments.tests,
        method: arguments.method,
        draws: arguments.draws,
        steps: common.steps,
        seed: common.seed.unwrap_or_else(fresh_seed),
        threads: arguments.threads.unwrap_or(0),
    };
    let report = table::test(&common.read(false)?, &options)?;
    warn(&report.warnings);
    Ok(if arguments.json {
        format!("{:#}", serde_json::json!(report))
    } else {
        report.to_string()
    })
}

impl Common {
    fn read(&self, fractions: bool) -> Result<Table> {
        let Self { labels, totals, .. } = *self;
        let (table, warnings) = table::read(
            &self.table,
            &ReadOptions {
                labels,
                totals,
                fractions,
            },
        )?;
        warn(&warnings);
        Ok(table)
    }
}
