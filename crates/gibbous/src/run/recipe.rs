//! From options to a sampler and its manifest, and back.

use gibbous_draws::{Manifest, Recipe, Role};
use gibbous_sampler::{Columns, Monitor, Plan, Report, State};
use gibbous_scan::{Chain, ParseError, Selector, parse, parse_selectors, with_threads};

use super::VERSION;
use crate::updates::updates;
use crate::{Error, Model, Options, Result, plan};

/// What turns a model's chains into rows.
pub(crate) struct Sampler {
    pub(super) plan: Plan,
    pub(super) monitor: Monitor,
    columns: Columns,
}

impl Sampler {
    pub(crate) fn new(model: &Model, options: &Options) -> Result<Self> {
        let columns = Columns::choose(&model.0, &options.monitor)?;
        if !columns.columns.iter().any(|column| column.is_monitored) {
            return Err(Error::Options(
                "nothing is kept by default in this model: name what to monitor".to_owned(),
            ));
        }
        let plan = plan(model, options)?;
        let monitor = with_threads(options.threads, || plan.monitor(&columns.columns));
        Ok(Self {
            plan,
            monitor,
            columns,
        })
    }

    /// The chain at `place` (from 0) among those of this run.
    pub(crate) fn start(&self, options: &Options, place: usize) -> Result<Chain<State>> {
        Ok(self.plan.start(
            options.seed,
            options.first_chain - 1 + place as u32,
            options.inits.get(place).or(options.inits.first()),
            options.warmup,
        )?)
    }

    pub(crate) fn manifest(&self, model: &Model, options: &Options) -> Manifest {
        let report = self.plan.report();
        let column = |column: &gibbous_sampler::Column| gibbous_draws::Column {
            name: column.name.clone(),
            role: if column.is_monitored {
                Role::Monitored
            } else {
                Role::Watched
            },
        };
        let texts = |selectors: &[Selector]| selectors.iter().map(Selector::to_string).collect();
        Manifest {
            gibbous_version: VERSION.to_owned(),
            simd: gibbous_simd::level_name().to_owned(),
            seed: options.seed,
            chains: (options.first_chain..options.first_chain + options.chains).collect(),
            warmup: options.warmup.unwrap_or(report.warmup),
            thin: options.thin,
            draws: options.first_draws(),
            model_name: model.0.source().name().to_owned(),
            model_text: model.0.source().text().to_owned(),
            fingerprint: model.fingerprint(),
            scan: report.scan.clone(),
            columns: self.columns.columns.iter().map(column).collect(),
            notes: (self.left_out().into_iter())
                .chain(report.cautions.iter().cloned())
                .collect(),
            updates: updates(&self.plan, &self.columns.columns),
            recipe: Some(Recipe {
                data_seed: model.given().seed,
                scan: options.scan.to_string(),
                collapse: texts(&options.collapse),
                monitor: texts(&options.monitor),
                warmup: options.warmup,
                plan: lines(report),
            }),
            goal: options.goal(),
        }
    }

    fn left_out(&self) -> Option<String> {
        let arrays: Vec<_> = (self.columns.left_out.iter())
            .map(|(name, size)| format!("{name} ({size} values)"))
            .collect();
        (!arrays.is_empty()).then(|| {
            format!(
                "Large latent arrays were left out: {}. Monitor them by name to keep them.",
                arrays.join(", ")
            )
        })
    }
}

/// The options with the scan read back from its text, as `resume` will read it: that can move a
/// mixture's weights by a last bit.
pub(crate) fn as_stored(options: &Options) -> Options {
    let stored = parse(&options.scan.to_string());
    Options {
        scan: stored.unwrap_or_else(|_| options.scan.clone()),
        ..options.clone()
    }
}

fn lines(report: &Report) -> Vec<String> {
    let collapses = report.collapsed.iter().map(|collapse| {
        format!(
            "{} ({}): collapsed, {}",
            collapse.collapses, collapse.nodes, collapse.method
        )
    });
    let steps = (report.steps.iter())
        .map(|step| format!("{} ({}): {}", step.updates, step.nodes, step.method));
    collapses.chain(steps).collect()
}

/// The options that a run was made with, but for its initial values.
pub(super) fn options_of(
    manifest: &Manifest,
    recipe: &Recipe,
) -> std::result::Result<Options, ParseError> {
    let selectors = |texts: &[String]| match texts {
        [] => Ok(Vec::new()),
        _ => parse_selectors(&texts.join(",")),
    };
    Ok(Options {
        chains: manifest.chains.len() as u32,
        first_chain: manifest.chains[0],
        warmup: recipe.warmup,
        draws: manifest.draws,
        thin: manifest.thin,
        seed: manifest.seed,
        scan: parse(&recipe.scan)?,
        collapse: selectors(&recipe.collapse)?,
        monitor: selectors(&recipe.monitor)?,
        until_ess: manifest.goal.map(|goal| goal.ess),
        max_draws: manifest.goal.map(|goal| goal.max_draws),
        ..Options::default()
    })
}
