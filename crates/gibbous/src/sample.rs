//! Running whole chains into a run folder.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use gibbous_draws::{Manifest, Role, Run, RunWriter, Summary, Warning};
use gibbous_sampler::{Columns, Monitor, Plan, Settings, State};
use gibbous_scan::{Chain, Outcome, StepError, run_in_parallel, sink_fn, with_threads};
use tempfile::TempDir;

use crate::updates::updates;
use crate::{Error, Model, Options, Progress, Result};

/// A finished run.
#[derive(Debug)]
pub struct Fit {
    folder: PathBuf,
    threads: usize,
    /// Removes the folder with the fit, if no output was named.
    _temporary: Option<TempDir>,
}

impl Fit {
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn run(&self) -> Result<Run> {
        Ok(Run::open(&self.folder)?)
    }

    pub fn summary(&self) -> Result<Summary> {
        let run = self.run()?;
        Ok(with_threads(self.threads, || Summary::of(&run))?)
    }

    /// The draws of one scalar, such as `beta[2]`, chain by chain.
    pub fn draws(&self, name: &str) -> Result<Vec<Vec<f64>>> {
        Ok(self.run()?.column(name)?)
    }
}

/// The plan that [`sample`] would follow.
pub fn plan(model: &Model, options: &Options) -> Result<Plan> {
    options.check()?;
    Ok(with_threads(options.threads, || {
        Plan::new(
            model.0.clone(),
            &Settings {
                scan: options.scan.clone(),
                collapse: options.collapse.clone(),
                seed: options.seed,
            },
        )
    })?)
}

/// Samples the posterior. Draws stream to disk, so memory does not grow with their number.
pub fn sample(model: &Model, options: &Options) -> Result<Fit> {
    sample_with_progress(model, options, &Progress::default())
}

/// The same, while another thread may watch or cancel.
pub fn sample_with_progress(model: &Model, options: &Options, progress: &Progress) -> Result<Fit> {
    let columns = Columns::choose(&model.0, &options.monitor)?;
    if !columns.columns.iter().any(|column| column.is_monitored) {
        return Err(Error::Options(
            "nothing is kept by default in this model: name what to monitor".to_owned(),
        ));
    }
    let plan = plan(model, options)?;
    let start = |index: u32| {
        plan.start(
            options.seed,
            index,
            options.inits.get(index as usize).or(options.inits.first()),
            options.warmup,
        )
    };
    let chains = run_in_parallel(0..options.chains, options.threads, start)
        .into_iter()
        .collect::<std::result::Result<Vec<_>, _>>()?;
    let monitor = with_threads(options.threads, || plan.monitor(&columns.columns));

    // Nothing is written until every chain has started, so that a bad model leaves nothing behind.
    let (folder, temporary) = match &options.output {
        Some(folder) => (folder.clone(), None),
        None => {
            let temporary = TempDir::with_prefix("gibbous-").map_err(Error::Temporary)?;
            (temporary.path().to_owned(), Some(temporary))
        }
    };
    let manifest = manifest(model, options, &plan, &columns);
    let writer = RunWriter::create(&folder, &manifest)?;
    let iterations = manifest.warmup + (options.draws - 1) * options.thin + 1;
    progress.begin(options.chains, manifest.warmup, iterations);
    let job = Job {
        plan: &plan,
        monitor: &monitor,
        writer: &writer,
        progress,
        iterations,
        thin: options.thin,
    };
    let run = |chain| job.run(chain).inspect_err(|_| progress.cancel());
    run_in_parallel(chains, options.threads, run)
        .into_iter()
        .collect::<Result<()>>()?;
    Ok(Fit {
        folder,
        threads: options.threads,
        _temporary: temporary,
    })
}

/// What the chains of a run share.
struct Job<'a> {
    plan: &'a Plan,
    monitor: &'a Monitor,
    writer: &'a RunWriter,
    progress: &'a Progress,
    iterations: u64,
    thin: u64,
}

impl Job<'_> {
    fn run(&self, mut chain: Chain<State>) -> Result<()> {
        let mut file = self.writer.chain(chain.index() as usize)?;
        let mut sink = sink_fn(|state: &mut State, at| {
            if at.kept(self.thin) {
                file.push(self.monitor.row(state, at.output_key()))
                    .map_err(StepError::new)?;
            }
            Ok(if self.progress.record(at.chain, at.iteration + 1) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        });
        if chain.advance(self.plan.scan(), self.iterations, &mut sink)? == Outcome::Cancelled {
            return Ok(file.flush()?);
        }
        let incidents = self.plan.incidents(&chain).into_iter();
        let warnings = incidents.map(|incident| Warning {
            message: incident.message,
            count: incident.count,
            spoils_trust: incident.spoils_trust,
        });
        Ok(file.finish(warnings.collect())?)
    }
}

fn manifest(model: &Model, options: &Options, plan: &Plan, columns: &Columns) -> Manifest {
    let left_out: Vec<_> = columns
        .left_out
        .iter()
        .map(|(name, size)| format!("{name} ({size} values)"))
        .collect();
    let note = format!(
        "Large latent arrays were left out: {}. Monitor them by name to keep them.",
        left_out.join(", ")
    );
    let column = |column: &gibbous_sampler::Column| gibbous_draws::Column {
        name: column.name.clone(),
        role: if column.is_monitored {
            Role::Monitored
        } else {
            Role::Watched
        },
    };
    Manifest {
        gibbous_version: env!("CARGO_PKG_VERSION").to_owned(),
        simd: gibbous_simd::level_name().to_owned(),
        seed: options.seed,
        chains: (1..=options.chains).collect(),
        warmup: options.warmup.unwrap_or(plan.report().warmup),
        thin: options.thin,
        draws: options.draws,
        model_name: model.0.source().name().to_owned(),
        model_text: model.0.source().text().to_owned(),
        fingerprint: format!("{:016x}", model.0.fingerprint()),
        scan: plan.report().scan.clone(),
        columns: columns.columns.iter().map(column).collect(),
        notes: (!left_out.is_empty())
            .then_some(note)
            .into_iter()
            .chain(plan.report().cautions.iter().cloned())
            .collect(),
        updates: updates(plan, &columns.columns),
    }
}
