//! Everything that can be analysed.

use std::path::Path;

use gibbous_draws::Run;
use gibbous_scan::{Request, Scan, Selector};
use gibbous_syntax::Source;

use super::form::Recogniser;
use super::{Form, Joint};
use crate::simplex::{self, PairChain};
use crate::{Error, Model, Result};

/// What a scan samples from.
#[derive(Debug)]
pub enum Target {
    /// A finite or Gaussian law, given outright.
    Joint(Joint),
    /// A model's posterior.
    Model(Model),
    /// The uniform law on a simplex or on narrow tables, with its chain of pair updates.
    Pairs(Box<PairChain>),
    /// Whatever a stored run sampled.
    Run(Box<Run>),
}

impl Target {
    /// Reads `simplex:GRAPH`, `narrow-table:N`, a run's folder, a JSON file, or a model's file with
    /// its `data`. `seed` matters only if the model's `data` block draws at random.
    pub fn read(target: impl AsRef<Path>, data: &[impl AsRef<Path>], seed: u64) -> Result<Target> {
        let path = target.as_ref();
        let target = match path.to_str().and_then(simplex::target) {
            Some(chain) => chain?.into(),
            _ if path.is_dir() => Run::open(path)?.into(),
            _ => {
                let source = Source::read(path)?;
                let is_json = source.text().trim_start().starts_with(['{', '['])
                    || (path.extension()).is_some_and(|end| end.eq_ignore_ascii_case("json"));
                match is_json {
                    true => Target::Joint(Joint::parse(&source)?),
                    false => return Ok(Target::Model(Model::with_files(&source, data, seed)?)),
                }
            }
        };
        if !data.is_empty() {
            return Err(Error::Options(format!(
                "`{}` is not a BUGS model, so it takes no data",
                path.display()
            )));
        }
        Ok(target)
    }

    /// What was read in one of two possible ways, or is otherwise suspect.
    pub fn warnings(&self) -> Vec<String> {
        match self {
            Target::Model(model) => model.warnings().iter().map(ToString::to_string).collect(),
            Target::Pairs(chain) => chain.graph().warnings().to_vec(),
            Target::Joint(_) | Target::Run(_) => Vec::new(),
        }
    }

    /// Whether this scan can be analysed exactly. `seed` is that of the planner's trial.
    ///
    /// Fails if the target is improper, or the scan does not fit it.
    pub fn form(&self, scan: &Scan<Request>, collapse: &[Selector], seed: u64) -> Result<Form> {
        Ok(Recogniser::new(self, collapse, seed).form(scan)?.0)
    }
}

impl From<Joint> for Target {
    fn from(joint: Joint) -> Target {
        Target::Joint(joint)
    }
}

impl From<Model> for Target {
    fn from(model: Model) -> Target {
        Target::Model(model)
    }
}

impl From<PairChain> for Target {
    fn from(chain: PairChain) -> Target {
        Target::Pairs(Box::new(chain))
    }
}

impl From<Run> for Target {
    fn from(run: Run) -> Target {
        Target::Run(Box::new(run))
    }
}
