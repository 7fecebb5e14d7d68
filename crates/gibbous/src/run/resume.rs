//! Continuing a stored run.

use std::path::Path;
use std::time::Duration;

use gibbous_draws::{Chain, Input, Manifest, Recipe, Run, RunWriter};
use gibbous_syntax::Source;

use super::arrays::unpack_all;
use super::goal::MISSED;
use super::recipe::options_of;
use super::{Fit, Job, Sampler, VERSION};
use crate::{Error, Model, Options, Progress, Result};

/// How to continue a run. By default it goes on to the end that it was given.
#[derive(Clone, Debug, Default)]
pub struct ResumeOptions {
    /// Kept draws per chain, in all. Unless `until_ess` is given too, the run ends there.
    pub draws: Option<u64>,
    /// This and the rest are as in [`Options`].
    pub until_ess: Option<u64>,
    pub max_draws: Option<u64>,
    pub threads: usize,
    pub checkpoint_every: Option<Duration>,
}

/// Finishes an interrupted run, or lengthens a finished one, with the draws that an uninterrupted
/// run would have. If this build or CPU gives other draws that are as valid, the summary says so.
pub fn resume(folder: impl AsRef<Path>, options: &ResumeOptions) -> Result<Fit> {
    resume_with_progress(folder, options, &Progress::default())
}

/// The same, while another thread may watch or cancel.
pub fn resume_with_progress(
    folder: impl AsRef<Path>,
    asked: &ResumeOptions,
    progress: &Progress,
) -> Result<Fit> {
    let folder = folder.as_ref();
    let fit = Fit::new(Some(folder), asked.threads)?;
    if asked.leaves_nothing_to_do(&fit.run()?) {
        return Ok(fit);
    }
    recipe_of(&fit.run()?)?;
    let writer = RunWriter::reopen(folder)?;
    // Only now can nothing else change it.
    let run = fit.run()?;
    let options = asked.applied_to(&run)?;
    let model = Model::of_run(&run)?;
    let sampler = Sampler::new(&model, &options)?;
    let (stored, remade) = (run.manifest(), sampler.manifest(&model, &options));
    if let Some(difference) = difference(stored, &remade) {
        return Err(Error::resume(
            folder,
            format!("{difference}. {}", remedy(stored)),
        ));
    }

    let mut job = Job::new(&sampler, &options, progress, &fit, writer);
    let restored = job.restore()?;
    let is_exact = restored.iter().all(|chain| chain.is_exact)
        && (&stored.gibbous_version, &stored.simd) == (&remade.gibbous_version, &remade.simd);
    let note = (!is_exact).then(|| {
        format!(
            "Begun by gibbous {} ({}) and continued by another build or CPU, gibbous {VERSION} ({}). The plan is the same and the draws are valid, but they may not be those of an uninterrupted run.",
            stored.gibbous_version, stored.simd, remade.simd
        )
    });
    if let Some(note) = &note {
        progress.notify(format!("warning: {note}"));
    }
    job.writer.amend(|manifest| {
        (manifest.draws, manifest.goal) = (remade.draws, remade.goal);
        (manifest.notes).retain(|old| !old.starts_with(MISSED) && Some(old) != note.as_ref());
        manifest.notes.extend(note);
    })?;
    job.finish(restored.into_iter().map(|it| it.chain).collect())?;
    Ok(fit)
}

impl ResumeOptions {
    fn leaves_nothing_to_do(&self, run: &Run) -> bool {
        let manifest = run.manifest();
        run.is_finished()
            && self.draws.is_none_or(|draws| draws == manifest.draws)
            && (self.until_ess, self.max_draws, manifest.goal) == (None, None, None)
    }

    fn applied_to(&self, run: &Run) -> Result<Options> {
        let stored = options_of(run.manifest(), recipe_of(run)?).map_err(|cause| {
            Error::resume(run.folder(), format!("its recipe cannot be read: {cause}"))
        })?;
        let keeps_goal = self.draws.is_none();
        let keeps_cap = keeps_goal && self.until_ess.is_none();
        let options = Options {
            draws: self.draws.unwrap_or(stored.draws),
            until_ess: self.until_ess.or(stored.until_ess.filter(|_| keeps_goal)),
            max_draws: self.max_draws.or(stored.max_draws.filter(|_| keeps_cap)),
            threads: self.threads,
            checkpoint_every: self.checkpoint_every,
            inits: unpack_all(&Input::Inits.path(run.folder()))?,
            output: Some(run.folder().to_owned()),
            ..stored
        };
        options.check()?;
        let longest = run.chains().iter().map(Chain::draws).max().unwrap_or(0);
        if options.first_draws() < longest as u64 {
            return Err(Error::Options(format!(
                "{} already has {longest} draws in a chain, and is never shortened: {} counts the draws in all, not the new ones",
                run.folder().display(),
                options.first_draws()
            )));
        }
        Ok(options)
    }
}

impl Model {
    /// The model and data that a run holds.
    pub fn of_run(run: &Run) -> Result<Model> {
        let (manifest, recipe) = (run.manifest(), recipe_of(run)?);
        let path = Input::Data.path(run.folder());
        let data = unpack_all(&path)?.pop().unwrap_or_default();
        let source = Source::new(&manifest.model_name, &manifest.model_text);
        let model = Model::new(&source, data, recipe.data_seed)?;
        if model.fingerprint() != manifest.fingerprint {
            let reason = format!(
                "its model and data no longer give its fingerprint, so they were changed or this build reads them differently. {}",
                remedy(manifest)
            );
            return Err(Error::resume(run.folder(), reason));
        }
        Ok(model)
    }
}

fn recipe_of(run: &Run) -> Result<&Recipe> {
    run.manifest().recipe.as_ref().ok_or_else(|| {
        let reason = "it has run format 1, which holds no data and no checkpoints. It can still be summarised and exported";
        Error::resume(run.folder(), reason)
    })
}

fn difference(stored: &Manifest, remade: &Manifest) -> Option<&'static str> {
    if (&stored.scan, stored.warmup) != (&remade.scan, remade.warmup)
        || stored.recipe.as_ref().map(|it| &it.plan) != remade.recipe.as_ref().map(|it| &it.plan)
    {
        Some("this build or CPU makes another plan for its model")
    } else if stored.columns != remade.columns {
        Some("this build keeps other columns")
    } else {
        (stored.chains != remade.chains).then_some("its chains are not numbered consecutively")
    }
}

fn remedy(manifest: &Manifest) -> String {
    format!(
        "It was made by gibbous {} at the SIMD level {}, which GIBBOUS_SIMD={1} selects on a CPU that has it",
        manifest.gibbous_version, manifest.simd
    )
}
