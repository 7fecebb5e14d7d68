//! Both tests, for a step and a state of your own.

use gibbous_scan::{Chain, Purpose, Step, StepError, Stream, chain_key, run_in_parallel};

use crate::{Kind, Pairs, Report, Test, calibrate};

/// A model from which parameters and data can be drawn together.
pub trait Joint: Sync {
    /// Holds the data as well as the parameters. The step reads the data from here.
    type State;

    /// Parameters from their prior, and data given them.
    fn draw(&self, rng: &mut Stream) -> Self::State;

    /// Where a chain for the data of `drawn` starts. It must not depend on their parameters.
    fn start(&self, drawn: &Self::State, rng: &mut Stream) -> Self::State;

    /// Named functions of the parameters, always the same ones, each of which the step should
    /// change. Include the log-likelihood, or a step that ignores the data may pass.
    fn statistics(&self, state: &Self::State) -> Vec<(&str, f64)>;
}

/// How hard to look.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Data sets for the invariance test; 0 skips it.
    pub replicates: u32,
    /// Updates from the true parameters of each.
    pub sweeps: u64,
    /// Data sets for calibration; 0 skips it.
    pub calibrations: u32,
    /// What a chain needs to converge. It runs this many as warm-up, and as many after.
    pub iterations: u64,
    /// The chance that a right step fails, over all tests and statistics.
    pub false_alarm_rate: f64,
    pub seed: u64,
    /// 0 for one per core. The report does not depend on it.
    pub threads: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            replicates: 10_000,
            sweeps: 4,
            calibrations: 1000,
            iterations: 200,
            false_alarm_rate: 1e-3,
            seed: 0,
            threads: 0,
        }
    }
}

/// Tests a step, or a scan of them. Fails only if the step does, or the settings test nothing.
pub fn step<J: Joint>(
    joint: &J,
    step: &(impl Step<J::State> + ?Sized),
    settings: &Settings,
) -> Result<Report, StepError> {
    let &Settings { seed, threads, .. } = settings;
    let stream = |index: u32| chain_key(seed, index, Purpose::Start).stream();
    let example = joint.statistics(&joint.draw(&mut stream(0)));
    let names: Vec<_> = example.iter().map(|&(name, _)| name.to_owned()).collect();
    if names.is_empty() || (settings.replicates == 0 && settings.calibrations == 0) {
        return Err(StepError::new(
            "there are no statistics or no data sets to test",
        ));
    }
    let values = |state: &J::State| -> Vec<f64> {
        let statistics = joint.statistics(state);
        assert_eq!(statistics.len(), names.len(), "the statistics changed");
        statistics.into_iter().map(|(_, value)| value).collect()
    };

    let sweep = |index: u32| -> Result<Pairs, StepError> {
        let mut chain = Chain::new(joint.draw(&mut stream(index)), seed, index, 0);
        let before = values(&chain.state);
        chain.advance(step, settings.sweeps, &mut ())?;
        let pairs = before.into_iter().zip(values(&chain.state));
        Ok(pairs.map(Into::into).collect())
    };
    let rank = |replicate: u32| {
        let (index, iterations) = (u32::MAX - 2 * replicate, settings.iterations);
        let rng = &mut stream(index);
        let drawn = joint.draw(rng);
        let chains = &mut [index, index - 1]
            .map(|index| Chain::new(joint.start(&drawn, rng), seed, index, iterations));
        calibrate(&values(&drawn), chains, step, iterations, |chain| {
            values(&chain.state)
        })
    };
    let swept = run_in_parallel(0..settings.replicates, threads, sweep);
    let swept = swept.into_iter().collect::<Result<Vec<_>, _>>()?;
    let ranked = run_in_parallel(0..settings.calibrations, threads, rank);
    let ranked = ranked.into_iter().collect::<Result<Vec<_>, _>>()?;

    let is_still = |&k: &usize| !swept.is_empty() && swept.iter().all(|x| x[k][0] == x[k][1]);
    let unmoved = (0..names.len()).filter(is_still).map(|k| names[k].clone());
    let tests = [
        (Kind::Invariance, &swept[..]),
        (Kind::Calibration, &ranked[..]),
    ];
    let rate = settings.false_alarm_rate;
    Ok(Report::new(
        Test::all(&tests, &names, rate),
        unmoved.collect(),
        rate,
    ))
}
