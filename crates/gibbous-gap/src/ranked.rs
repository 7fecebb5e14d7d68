//! A column as normal scores, which no heavy tail or infinite draw can swamp.

use gibbous_math::special::probit;

/// Scores are cut off here, so that they stay bounded however long the run.
const LARGEST_SCORE: f64 = 4.0;
/// A column with more distinct values is treated as continuous.
const MOST_VALUES: usize = 8;

/// Values of equal chains are stored one chain after another.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) chains: usize,
    pub(crate) draws: usize,
}

impl Shape {
    pub(crate) fn total(self) -> usize {
        self.chains * self.draws
    }
}

pub(crate) struct Ranked {
    pub(crate) scores: Vec<f32>,
    /// The distinct scores in order, if there are only a few.
    pub(crate) values: Option<Vec<f32>>,
}

impl Ranked {
    /// `values` hold no NaN. Ties share their mean rank.
    pub(crate) fn new(values: impl Iterator<Item = f64>) -> Self {
        let mut sorted: Vec<(f64, usize)> = values.zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut scores = vec![0.0; sorted.len()];
        let (mut below, mut distinct) = (0, Vec::new());
        for tie in sorted.chunk_by(|a, b| a.0 == b.0) {
            let share = (below as f64 + tie.len() as f64 / 2.0) / sorted.len() as f64;
            let score = probit(share).clamp(-LARGEST_SCORE, LARGEST_SCORE) as f32;
            tie.iter().for_each(|&(_, place)| scores[place] = score);
            below += tie.len();
            if distinct.len() <= MOST_VALUES {
                distinct.push(score);
            }
        }
        let values = (distinct.len() <= MOST_VALUES).then_some(distinct);
        Self { scores, values }
    }

    /// The share of the variance that batch means keep: near 1 if the column hardly mixes.
    pub(crate) fn slowness(&self, shape: Shape) -> f64 {
        let length = shape.draws.isqrt();
        let chains = self.scores.chunks_exact(shape.draws);
        let batches = chains.flat_map(|chain| chain.chunks_exact(length));
        let means: Vec<f32> = batches
            .map(|batch| batch.iter().sum::<f32>() / length as f32)
            .collect();
        mean_and_variance(&means).1 / mean_and_variance(&self.scores).1
    }
}

pub(crate) fn mean_and_variance(values: &[f32]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().map(|&x| f64::from(x)).sum::<f64>() / count;
    let squares = values.iter().map(|&x| (f64::from(x) - mean).powi(2));
    (mean, squares.sum::<f64>() / count)
}
