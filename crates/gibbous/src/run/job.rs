//! Driving the chains of a run to their end, with checkpoints on the way.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use gibbous_draws::{ChainWriter, Checkpoint, RunWriter, Warning};
use gibbous_sampler::State;
use gibbous_scan::{Chain, Position, StepError, run_in_parallel, sink_fn};

use super::goal::{self, Next};
use super::snapshot::{Snapshot, Witness, identity, restore};
use super::{Fit, Sampler};
use crate::{Error, Options, Progress, Result};

/// The least time between checkpoints, unless the user sets one.
const INTERVAL: Duration = Duration::from_secs(2);
/// A chain works this many times as long as its checkpoint took before it makes the next.
const WORK_PER_CHECKPOINT: u32 = 200;
const SHORTEST_TICK: Duration = Duration::from_millis(1);
const LONGEST_TICK: Duration = Duration::from_millis(250);

/// What the chains of a run share.
pub(crate) struct Job<'a> {
    sampler: &'a Sampler,
    options: &'a Options,
    progress: &'a Progress,
    fit: &'a Fit,
    pub(super) writer: RunWriter,
    began: Instant,
    /// Milliseconds since then, as of the last tick. An iteration can cost less than reading a clock.
    clock: AtomicU64,
}

/// A chain as its checkpoint has it, or at its start.
pub(super) struct Restored {
    pub(super) chain: Chain<State>,
    /// False if rounding already parts it from an uninterrupted chain.
    pub(super) is_exact: bool,
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        sampler: &'a Sampler,
        options: &'a Options,
        progress: &'a Progress,
        fit: &'a Fit,
        writer: RunWriter,
    ) -> Self {
        Self {
            sampler,
            options,
            progress,
            fit,
            writer,
            began: Instant::now(),
            clock: AtomicU64::new(0),
        }
    }

    /// Runs until the run is long enough, is cancelled or fails.
    pub(crate) fn finish(mut self, chains: Vec<Chain<State>>) -> Result<()> {
        let is_finished = self.run_rounds(chains);
        if !matches!(is_finished, Ok(true)) {
            let is_kept = self.options.keep_after.is_some() || self.options.output.is_some();
            if is_kept {
                self.fit.keep();
                self.progress.notify(format!(
                    "note: the run is unfinished. `gibbous resume` continues it from {}",
                    self.fit.folder().display()
                ));
            }
        }
        is_finished.map(drop)
    }

    /// Reads the folder and changes nothing in it.
    pub(super) fn restore(&self) -> Result<Vec<Restored>> {
        let manifest = self.writer.manifest();
        let restore_one = |place| {
            let (chain, is_exact) = match self.writer.checkpoint(place)? {
                None => (self.sampler.start(self.options, place)?, true),
                Some(saved) => restore(&saved.state, identity(manifest, place), &self.sampler.plan)
                    .map_err(|why| {
                        let number = manifest.chains[place];
                        let reason = format!("the checkpoint of chain {number} {why}");
                        Error::resume(self.fit.folder(), reason)
                    })?,
            };
            Ok(Restored { chain, is_exact })
        };
        run_in_parallel(0..manifest.chains.len(), self.options.threads, restore_one)
            .into_iter()
            .collect()
    }

    fn run_rounds(&mut self, mut chains: Vec<Chain<State>>) -> Result<bool> {
        loop {
            if !self.run_round(chains)? {
                return Ok(false);
            }
            let Some(goal) = self.writer.manifest().goal else {
                return Ok(true);
            };
            match goal::next(goal, &self.fit.summary()?) {
                Next::Done => return Ok(true),
                Next::GiveUp(note) => {
                    self.progress.notify(format!("warning: {note}"));
                    self.writer.amend(|manifest| manifest.notes.push(note))?;
                    return Ok(true);
                }
                Next::Lengthen(draws) => self.writer.amend(|manifest| manifest.draws = draws)?,
            }
            chains = self.restore()?.into_iter().map(|it| it.chain).collect();
        }
    }

    /// Returns whether every chain got the draws that the manifest asks for.
    fn run_round(&self, chains: Vec<Chain<State>>) -> Result<bool> {
        self.progress.begin(self.writer.manifest());
        for (place, chain) in chains.iter().enumerate() {
            self.progress.record(place, chain.iteration());
        }
        let run = |(place, chain)| {
            self.run_chain(place, chain)
                .inspect_err(|_| self.progress.cancel())
        };
        let ends = thread::scope(|scope| {
            let (_running, finished) = mpsc::channel::<()>();
            let interval = self.options.checkpoint_every.unwrap_or(INTERVAL);
            let tick = (interval / 4).clamp(SHORTEST_TICK, LONGEST_TICK);
            scope.spawn(move || {
                while finished.recv_timeout(tick) == Err(RecvTimeoutError::Timeout) {
                    self.tick();
                }
            });
            run_in_parallel(chains.into_iter().enumerate(), self.options.threads, run)
        });
        self.tick();
        (ends.into_iter()).try_fold(true, |all, is_finished| Ok(all & is_finished?))
    }

    fn tick(&self) {
        let elapsed = self.began.elapsed();
        self.clock.store(elapsed.as_millis() as u64, Relaxed);
        if self.options.keep_after.is_some_and(|long| elapsed >= long) && self.fit.keep() {
            self.progress.notify(format!(
                "note: this run is long, so it is kept in {}. That folder is for temporary files: move the run once it ends, or name a place with --output",
                self.fit.folder().display()
            ));
        }
    }

    fn run_chain(&self, place: usize, mut chain: Chain<State>) -> Result<bool> {
        // A chain that was still waiting for a thread stays as it is.
        if self.progress.is_cancelled() {
            return Ok(false);
        }
        let manifest = self.writer.manifest();
        let total = manifest.iterations();
        let draws = (chain.iteration().saturating_sub(chain.warmup())).div_ceil(manifest.thin);
        let mut file = self.writer.chain_after(place, draws)?;
        let (mut wait, mut last_cost) = (INTERVAL, Duration::MAX);
        loop {
            let wait_ms = self.options.checkpoint_every.unwrap_or(wait).as_millis();
            let due = (self.began.elapsed().as_millis() + wait_ms).min(u64::MAX.into()) as u64;
            let left = total.saturating_sub(chain.iteration());
            self.advance(place, &mut chain, &mut file, left, due)?;
            if chain.iteration() >= total || self.progress.is_cancelled() {
                break;
            }
            let cost = self.save(place, &mut chain, &mut file, true)?;
            // The lesser of two, so that one stall of the disk does not put off the next for hours.
            wait = INTERVAL.max(cost.min(last_cost) * WORK_PER_CHECKPOINT);
            last_cost = cost;
        }
        let (is_finished, warnings) = (chain.iteration() >= total, self.warnings(&chain));
        self.save(place, &mut chain, &mut file, false)?;
        file.finish(warnings)?;
        Ok(is_finished)
    }

    /// Stops early if the run is cancelled or the clock reaches `due`.
    fn advance(
        &self,
        place: usize,
        chain: &mut Chain<State>,
        file: &mut ChainWriter,
        iterations: u64,
        due: u64,
    ) -> Result<()> {
        let mut sink = sink_fn(|state: &mut State, at| {
            self.record(place, file, state, at)?;
            Ok(
                if self.progress.is_cancelled() || self.clock.load(Relaxed) >= due {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                },
            )
        });
        chain.advance(self.sampler.plan.scan(), iterations, &mut sink)?;
        Ok(())
    }

    #[inline]
    fn record(
        &self,
        place: usize,
        file: &mut ChainWriter,
        state: &mut State,
        at: &Position,
    ) -> std::result::Result<(), StepError> {
        if at.kept(self.options.thin) {
            let row = self.sampler.monitor.row(state, at.output_key());
            file.push(row).map_err(StepError::new)?;
        }
        self.progress.record(place, at.iteration + 1);
        Ok(())
    }

    /// Saves a chain with a witness of its next iteration, which counts only if the chain `goes_on`.
    /// Returns the time that saving took.
    fn save(
        &self,
        place: usize,
        chain: &mut Chain<State>,
        file: &mut ChainWriter,
        goes_on: bool,
    ) -> Result<Duration> {
        file.flush()?;
        let began = Instant::now();
        let (draws, snapshot) = (file.written(), Snapshot::of(chain)?);
        let encoding = began.elapsed();
        let mut next = None;
        let mut sink = sink_fn(|state: &mut State, at| {
            next = Some((Instant::now(), Witness::of(state)));
            if goes_on {
                self.record(place, file, state, at)?;
            }
            Ok(ControlFlow::Continue(()))
        });
        chain.advance(self.sampler.plan.scan(), 1, &mut sink)?;
        let (stepped, witness) = next.expect("every iteration reaches the sink");
        let state = snapshot.seal(identity(self.writer.manifest(), place), witness)?;
        file.save(&Checkpoint { draws, state })?;
        Ok(encoding + stepped.elapsed())
    }

    fn warnings(&self, chain: &Chain<State>) -> Vec<Warning> {
        let incidents = self.sampler.plan.incidents(chain).into_iter();
        let warnings = incidents.map(|incident| Warning {
            message: incident.message,
            count: incident.count,
            spoils_trust: incident.spoils_trust,
        });
        warnings.collect()
    }
}
