//! How fast the slowest mode decays: fitted on one half of each chain, and measured on the other.

use std::ops::Range;

use gibbous_math::special::probit;
use gibbous_math::{Key, Stream};

use crate::Settings;
use crate::features::Features;
use crate::mode::{Mode, Moments, add, eigenvalue, pairings, volume};

/// The lag sought, in relaxation times.
const LAG: f64 = 0.4;
/// How many times further a settled estimate is checked.
const PROBE: usize = 4;
/// A block's least length, in lags.
const BLOCK_LAGS: usize = 8;
const MOST_BLOCKS: usize = 64;
const RESAMPLES: usize = 400;
/// In standard errors: how large a correlation must be to be divided by.
const CLEAR: f64 = 20.0;
/// A weaker correlation is never divided by, however long the run.
const FAINT: f64 = 0.03;

/// The factor by which the slowest mode shrinks in `lag` draws, with its interval.
#[derive(Clone, Copy)]
pub(crate) struct Shrinkage {
    pub(crate) lag: usize,
    pub(crate) factor: f64,
    pub(crate) least: f64,
    pub(crate) most: f64,
}

impl Shrinkage {
    /// The gap and its interval, for steps of which `thin` make one draw.
    pub(crate) fn gaps(self, thin: u64) -> [f64; 3] {
        let steps = self.lag as f64 * thin as f64;
        [self.factor, self.most, self.least]
            .map(|factor| (factor.clamp(0.0, 1.0).ln() / steps).exp_m1().abs())
    }
}

pub(crate) struct Decay {
    pub(crate) shrinkage: Shrinkage,
    /// How many features it takes to describe the mode; `None` if there is only noise.
    pub(crate) size: Option<usize>,
}

pub(crate) fn measure(features: &Features, settings: &Settings) -> Decay {
    let whole = Moments::new(features, 0..features.shape.draws, 1);
    let error = (whole.pairs as f64).sqrt().recip();
    let (mut modulus, mut resolved) = (0.0, false);
    for size in features.sizes() {
        let found = whole
            .slowest(size, settings.symmetry)
            .map_or(0.0, |mode| mode.modulus);
        // The edge of the spectrum of pure noise, and a margin.
        resolved |= found > ((2.0 * size as f64).sqrt() + 3.0) * error;
        modulus = found.max(modulus);
    }
    let unresolved = Decay {
        shrinkage: Shrinkage {
            lag: 1,
            factor: 0.0,
            least: 0.0,
            most: modulus + critical_value(settings) * error,
        },
        size: None,
    };
    if !resolved {
        return unresolved;
    }

    let offset = usize::from(modulus > CLEAR * error);
    at_lag(features, offset, 1, settings)
        .map_or(unresolved, |first| lengthen(features, first, settings))
}

/// Each estimate tells the lag for the next, at which faster modes have faded further.
fn lengthen(features: &Features, mut decay: Decay, settings: &Settings) -> Decay {
    let longest = (features.shape.draws / 20).max(1);
    loop {
        let Shrinkage { lag, least, .. } = decay.shrinkage;
        let fading = -least.clamp(0.0, 1.0 - f64::EPSILON).ln();
        let wanted = ((LAG * lag as f64 / fading).round() as usize).min(8 * lag);
        // Once settled, it looks further out, where a slow mode of little variance would show.
        let is_settled = 2 * wanted <= 3 * lag;
        let next = longest.min(if is_settled { PROBE * lag } else { wanted });
        let is_surely_slower =
            |other: &Decay| other.shrinkage.gaps(1)[2] < decay.shrinkage.gaps(1)[1];
        let further = (2 * next > 3 * lag).then(|| at_lag(features, next, next, settings));
        match further
            .flatten()
            .filter(|other| !is_settled || is_surely_slower(other))
        {
            Some(other) => decay = other,
            None => return decay,
        }
    }
}

fn critical_value(settings: &Settings) -> f64 {
    probit(settings.confidence.midpoint(1.0))
}

/// Compares the covariances at `offset` and at `offset + lag`. The first lets fresh noise and
/// faster modes fade, which features that are not quite eigenfunctions always carry.
fn at_lag(features: &Features, offset: usize, lag: usize, settings: &Settings) -> Option<Decay> {
    let [first, second] = features.halves();
    let splits = [(first.clone(), second.clone()), (second, first)]
        .map(|(fitted, held_out)| (Moments::new(features, fitted, lag), held_out));
    let with_size = |size: usize| {
        let folds = splits.iter().map(|(moments, held_out)| {
            let mode = moments.slowest(size, settings.symmetry)?;
            Some(Fold::new(features, &mode, held_out.clone(), offset, lag))
        });
        let folds: Vec<Fold> = folds.collect::<Option<_>>()?;
        // Once a mode has faded, the ratio is of two errors, and a rare event makes them equal.
        let faint = FAINT.max(2.0 * (lag as f64 / features.shape.total() as f64).sqrt());
        if lag > 1 && folds.iter().any(|fold| fold.correlation < faint) {
            return None;
        }
        Some(Decay {
            shrinkage: bootstrap(&folds, lag, settings),
            size: Some(size),
        })
    };
    // More features add noise, so they count only if they are more surely slow, and describe the
    // mode only if the scores clearly cannot.
    features
        .sizes()
        .into_iter()
        .filter_map(with_size)
        .reduce(|plain, rich| {
            let [few, all] = [plain.shrinkage, rich.shrinkage];
            match all.least > few.least.midpoint(few.factor) {
                true if all.least > few.most.min(2.0 * few.least) => rich,
                true => Decay {
                    shrinkage: all,
                    ..plain
                },
                false => plain,
            }
        })
}

/// A fitted mode's lagged products on the other half.
struct Fold {
    rank: usize,
    sign: f64,
    /// The size of the correlation at the shorter lag.
    correlation: f64,
    /// For each block of draws, the sums at the shorter and at the longer lag.
    blocks: Vec<[[f64; 4]; 2]>,
}

impl Fold {
    fn new(
        features: &Features,
        mode: &Mode,
        times: Range<usize>,
        offset: usize,
        lag: usize,
    ) -> Self {
        let shape = features.shape;
        let origins = times.len() - offset - lag;
        let count = (origins / (BLOCK_LAGS * lag)).clamp(1, MOST_BLOCKS.div_ceil(shape.chains));
        let count = count.max(4_usize.div_ceil(shape.chains));
        let mut blocks = Vec::new();
        let [mut early, mut late, mut across] = [[0.0; 4]; 3];
        for start in (0..shape.chains).map(|chain| chain * shape.draws + times.start) {
            for block in 0..count {
                let [from, to] = [block, block + 1].map(|edge| start + edge * origins / count);
                let evaluate = |functions: &[Vec<f64>], places: Range<usize>| -> Vec<_> {
                    let values = |weights: &Vec<f64>| features.combine(weights, places.clone());
                    functions.iter().map(values).collect()
                };
                let earlier = evaluate(&mode.earlier, from..to);
                let later = evaluate(&mode.later, from + offset..to + offset + lag);
                add(&mut early, 1.0, &pairings(&earlier, &earlier));
                add(&mut late, 1.0, &pairings(&later, &later));
                add(&mut across, 1.0, &pairings(&earlier, &later));
                blocks.push([0, lag].map(|shift| {
                    let shifted: Vec<_> = later.iter().map(|values| &values[shift..]).collect();
                    pairings(&earlier, &shifted)
                }));
            }
        }
        let rank = mode.later.len();
        Self {
            rank,
            correlation: (volume(across, rank) / (volume(early, rank) * volume(late, rank)).sqrt())
                .abs()
                .powf(1.0 / rank as f64),
            sign: if mode.alternates { -1.0 } else { 1.0 },
            blocks,
        }
    }

    /// The factor of all blocks or, given a stream, of a resample of them.
    fn factor(&self, mut rng: Option<&mut Stream>) -> f64 {
        let (mut before, mut after) = ([0.0; 4], [0.0; 4]);
        for index in 0..self.blocks.len() {
            let index = rng
                .as_mut()
                .map_or(index, |rng| rng.below(self.blocks.len()));
            add(&mut before, 1.0, &self.blocks[index][0]);
            add(&mut after, 1.0, &self.blocks[index][1]);
        }
        self.sign * eigenvalue(before, after, self.rank)
    }
}

fn bootstrap(folds: &[Fold], lag: usize, settings: &Settings) -> Shrinkage {
    let average = |mut rng: Option<&mut Stream>| {
        let factors = folds
            .iter()
            .map(|fold| fold.factor(rng.as_deref_mut()).clamp(-1.0, 1.5));
        factors.sum::<f64>() / folds.len() as f64
    };
    let factor = average(None);
    let rng = &mut Key::new(settings.seed).stream();
    let squares = (0..RESAMPLES).map(|_| (average(Some(rng)) - factor).powi(2));
    let blocks = folds[0].blocks.len() as f64;
    let error = (squares.sum::<f64>() / RESAMPLES as f64 * blocks / (blocks - 1.0)).sqrt();
    // Student's quantile, to first order in the reciprocal of its degrees of freedom.
    let z = critical_value(settings);
    let margin = error * z * (1.0 + (z * z + 1.0) / (8.0 * (blocks - 1.0)));
    Shrinkage {
        lag,
        factor,
        least: factor - margin,
        most: factor + margin,
    }
}
