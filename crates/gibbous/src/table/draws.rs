//! Draws of a given table or a narrow one.

use std::path::Path;

use gibbous_draws::CsvWriter;
use gibbous_tables::{Law, Method, Route, SampleOptions, Sampler, Table};

use super::check_steps;
use crate::simplex::{self, PairChain};
use crate::{Error, Result};

/// A supply of random tables. Each use starts again from the seed.
pub struct Draws {
    table: Table,
    engine: Engine,
}

enum Engine {
    General(Sampler),
    /// With the steps between draws, if they come from the chain, and the seed.
    Narrow(PairChain, Option<u64>, u64),
}

impl Draws {
    /// Tables with the margins and structural zeros of `table`.
    pub fn of(table: &Table, options: &SampleOptions) -> Result<Self> {
        check_steps(options.method == Method::Direct, options.steps)?;
        Ok(Self {
            engine: Engine::General(Sampler::new(table, options)?),
            table: table.clone(),
        })
    }

    /// Tables of `rows` by 2 whose rows sum to 2 and columns to `rows`. A chain starts at the table
    /// of ones.
    pub fn narrow(rows: usize, options: &SampleOptions) -> Result<Self> {
        check_steps(options.method == Method::Direct, options.steps)?;
        let table = Table::new(std::iter::repeat_n([1.0, 1.0], rows))?;
        if options.law.is_whole() {
            return Self::of(&table, options);
        }
        let chain = PairChain::narrow_table(rows)?;
        let steps = match (options.method, options.steps) {
            (Method::Chain, None) => Some(chain.default_steps()?),
            (_, steps) => steps,
        };
        let engine = Engine::Narrow(chain, steps, options.seed);
        Ok(Self { table, engine })
    }

    /// The draws that text such as `narrow-table:8` names, or `None` if it is other text. The law
    /// is `law`, or else continuous.
    pub fn named(text: &str, law: Option<Law>, options: &SampleOptions) -> Option<Result<Self>> {
        let law = law.unwrap_or(Law::Continuous);
        let chain = PairChain::named_table(text)?.map_err(Error::from);
        Some(chain.and_then(|chain| Self::narrow(chain.size(), &SampleOptions { law, ..*options })))
    }

    /// The table whose margins the draws have.
    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn route(&self) -> Route {
        match &self.engine {
            Engine::General(sampler) => sampler.route(),
            Engine::Narrow(_, steps, _) => {
                steps.map_or(Route::Direct, |steps| Route::Chain { steps })
            }
        }
    }

    /// Shows `each` the cells of `draws` tables, row by row.
    pub fn for_each(&self, draws: u64, mut each: impl FnMut(&[f64]) -> Result<()>) -> Result<()> {
        let (chain, steps, seed) = match &self.engine {
            Engine::General(sampler) => return sampler.for_each(draws, each),
            Engine::Narrow(chain, steps, seed) => (chain, *steps, *seed),
        };
        let start = Some(vec![1.0; chain.size()]);
        let method = steps.map_or(simplex::Method::Direct, |_| simplex::Method::Chain {
            start,
            steps,
        });
        let (mut sampler, mut cells) = (chain.sampler(method, seed)?, Vec::new());
        (0..draws).try_for_each(|_| {
            cells.clear();
            cells.extend(sampler.draw()?.iter().flat_map(|&x| [x, 2.0 - x]));
            each(&cells)
        })
    }

    /// Streams `draws` tables, one on each line, to `path` or else to standard output.
    pub fn write_csv(&self, draws: u64, path: Option<&Path>) -> Result<()> {
        let mut writer = CsvWriter::create(path, self.table.cell_names())?;
        self.for_each(draws, |cells| Ok(writer.write(cells)?))?;
        Ok(writer.finish()?)
    }
}
