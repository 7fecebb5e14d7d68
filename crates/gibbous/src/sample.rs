//! Starting a new run.

use std::io::Read;

use gibbous_draws::{Input, RunWriter};
use gibbous_sampler::{Plan, Settings};
use gibbous_scan::{run_in_parallel, with_threads};

use crate::run::{Job, Sampler, as_stored, pack_all};
use crate::{Error, Fit, Model, Options, Progress, Result};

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

/// Samples the posterior. Draws stream to disk, so memory does not grow with their number, and
/// [`resume`](crate::resume) continues a run that was stopped in any way.
pub fn sample(model: &Model, options: &Options) -> Result<Fit> {
    sample_with_progress(model, options, &Progress::default())
}

/// The same, while another thread may watch or cancel.
pub fn sample_with_progress(model: &Model, options: &Options, progress: &Progress) -> Result<Fit> {
    let sampler = Sampler::new(model, &as_stored(options))?;
    let start = |place| sampler.start(options, place);
    let chains = run_in_parallel(0..options.chains as usize, options.threads, start)
        .into_iter()
        .collect::<Result<_>>()?;

    // Nothing is written until every chain has started, so that a bad model leaves nothing behind.
    let manifest = sampler.manifest(model, options);
    progress.begin(&manifest);
    let fit = Fit::new(options.output.as_deref(), options.threads)?;
    let inits = pack_all(&options.inits);
    let writer = model.given().data.read(|data| {
        let inputs: &mut [(Input, &mut dyn Read)] =
            &mut [(Input::Data, data), (Input::Inits, &mut &inits[..])];
        RunWriter::create_with(fit.folder(), &manifest, inputs)
    });
    let writer = writer.map_err(Error::Temporary)??;
    Job::new(&sampler, options, progress, &fit, writer).finish(chains)?;
    Ok(fit)
}
