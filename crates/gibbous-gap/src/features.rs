//! The bounded functions of the state among which the slowest is sought.

use std::ops::Range;

use crate::ranked::{Ranked, Shape, mean_and_variance};

/// Discrete columns are crossed with each other up to this many joint states.
const MOST_STATES: usize = 32;
/// The score beyond which a draw is in a tail: about 2% on each side.
const TAIL: f32 = 2.0;
/// The slowest columns have each tail cut at 1/8, 1/32 and 1/128, to catch a minor mode.
const FINE_TAILS: [f32; 6] = [-2.42, -1.86, -1.15, 1.15, 1.86, 2.42];
const MOST_FINE: usize = 2;
/// An indicator that changes less often in a half could pass for a constant there.
const LEAST_CHANGES: usize = 16;

/// Each has mean 0 and variance 1 over the whole run.
pub(crate) struct Features {
    pub(crate) shape: Shape,
    pub(crate) values: Vec<Vec<f32>>,
    /// The first features are the columns' scores, in their order.
    pub(crate) columns: usize,
    /// For each column, the feature that is its squared score, if it has one.
    pub(crate) spreads: Vec<Option<usize>>,
}

impl Features {
    /// `columns` come slowest first.
    pub(crate) fn new(columns: &[Ranked], shape: Shape) -> Self {
        let mut features = Self {
            shape,
            values: Vec::new(),
            columns: columns.len(),
            spreads: vec![None; columns.len()],
        };
        for column in columns {
            features.push(column.scores.clone());
        }
        let (mut joint, mut states, mut crossed) = (vec![0u8; shape.total()], 1, 0);
        for (index, Ranked { scores, values }) in columns.iter().enumerate() {
            let Some(values) = values else {
                features.spreads[index] = Some(features.values.len());
                features.push(scores.iter().map(|score| score * score).collect());
                if index < MOST_FINE {
                    for edge in FINE_TAILS {
                        features.push_indicator(scores.iter().map(|&score| score > edge));
                    }
                } else {
                    features.push_indicator(scores.iter().map(|score| score.abs() > TAIL));
                }
                continue;
            };
            if states * values.len() <= MOST_STATES {
                for (state, score) in joint.iter_mut().zip(scores) {
                    *state += (states * values.partition_point(|value| value < score)) as u8;
                }
                states *= values.len();
                crossed += 1;
            } else {
                // With the score, two more span the slow functions of a few ordered values.
                for value in values.iter().skip(2).take(2) {
                    features.push_indicator(scores.iter().map(|score| score == value));
                }
            }
        }
        if states > crossed + 1 {
            for state in 0..states as u8 {
                features.push_indicator(joint.iter().map(|&other| other == state));
            }
        }
        features
    }

    fn push(&mut self, mut values: Vec<f32>) {
        let (mean, variance) = mean_and_variance(&values);
        let scale = if variance > 0.0 {
            variance.sqrt().recip()
        } else {
            0.0
        };
        for value in &mut values {
            *value = ((f64::from(*value) - mean) * scale) as f32;
        }
        self.values.push(values);
    }

    fn push_indicator(&mut self, holds: impl Iterator<Item = bool>) {
        let values: Vec<f32> = holds.map(f32::from).collect();
        let changes = |half: &Range<usize>| -> usize {
            let chains = values.chunks_exact(self.shape.draws);
            let pairs = chains.flat_map(|chain| chain[half.clone()].windows(2));
            pairs.filter(|pair| pair[0] != pair[1]).count()
        };
        if self
            .halves()
            .iter()
            .all(|half| changes(half) >= LEAST_CHANGES)
        {
            self.push(values);
        }
    }

    /// The earlier and the later draws of every chain.
    pub(crate) fn halves(&self) -> [Range<usize>; 2] {
        let draws = self.shape.draws;
        [0..draws / 2, draws / 2..draws]
    }

    /// How many features to fit: the scores alone, and then all.
    pub(crate) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![self.columns, self.values.len()];
        sizes.dedup();
        sizes
    }

    /// The weighted sum of the first features, at these places.
    pub(crate) fn combine(&self, weights: &[f64], places: Range<usize>) -> Vec<f64> {
        let mut sums = vec![0.0; places.len()];
        for (weight, feature) in weights.iter().zip(&self.values) {
            for (sum, &value) in sums.iter_mut().zip(&feature[places.clone()]) {
                *sum += weight * f64::from(value);
            }
        }
        sums
    }
}
