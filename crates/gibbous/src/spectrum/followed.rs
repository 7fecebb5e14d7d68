//! Choosing what to record of a model with more unknowns than an estimate can use.

use gibbous_gap::Series;
use gibbous_sampler::Outline;

/// A model of up to this many coordinates has them all recorded.
const MOST_COLUMNS: usize = 120;
const LEAST_PER_VARIABLE: usize = 4;

/// How far each coordinate moves from draw to draw, beside how far it ranges.
pub(super) struct Motion {
    draws: f64,
    /// The last value, the mean, and the sums of squared deviations and of squared moves.
    moments: Vec<[f64; 4]>,
}

impl Motion {
    pub(super) fn new(outline: &Outline) -> Motion {
        Motion {
            draws: 0.0,
            moments: vec![[0.0; 4]; outline.slots().len()],
        }
    }

    pub(super) fn add(&mut self, outline: &Outline, values: &[f64]) {
        self.draws += 1.0;
        let (share, has_last) = (self.draws.recip(), self.draws > 1.0);
        for ([last, mean, deviations, moves], &slot) in self.moments.iter_mut().zip(outline.slots())
        {
            let value = values[slot as usize];
            let deviation = value - *mean;
            *mean += deviation * share;
            *deviations += deviation * (value - *mean);
            if has_last {
                *moves += (value - *last).powi(2);
            }
            *last = value;
        }
    }
}

/// The variance over all chains for each squared move, or 0 for what never varied.
fn slowness(motions: &[Motion], coordinate: usize) -> f64 {
    let first_mean = motions[0].moments[coordinate][1];
    let (mut range, mut moved) = (0.0, 0.0);
    for motion in motions {
        let [_, mean, deviations, moves] = motion.moments[coordinate];
        range += deviations + motion.draws * (mean - first_mean).powi(2) / 2.0;
        moved += moves;
    }
    (range / moved).max(0.0)
}

/// Named averages of unknowns: single ones, and whole variables that are too large to list.
pub(super) struct Followed(Vec<(String, Vec<u32>)>);

impl Followed {
    /// Takes the coordinates of each variable that were slowest in `motions`.
    pub(super) fn choose(outline: &Outline, motions: &[Motion]) -> Followed {
        let mut variables = outline.variables();
        for (_, coordinates) in &mut variables {
            coordinates.retain(|&coordinate| !outline.is_redundant(coordinate));
        }
        let total = |quota: usize| -> usize {
            let sizes = variables.iter().map(|(_, all)| all.len().min(quota));
            sizes.sum()
        };
        let quota = (LEAST_PER_VARIABLE..=MOST_COLUMNS)
            .rfind(|&quota| total(quota) <= MOST_COLUMNS)
            .unwrap_or(LEAST_PER_VARIABLE);
        let slot = |&coordinate: &usize| outline.slots()[coordinate];
        let mut columns = Vec::new();
        for (name, mut coordinates) in variables {
            if coordinates.len() > quota {
                columns.push((name, coordinates.iter().map(slot).collect()));
                let speed = |&k: &usize| std::cmp::Reverse(slowness(motions, k).to_bits());
                coordinates.sort_by_cached_key(speed);
                coordinates.truncate(quota);
                coordinates.sort_unstable();
            }
            columns.extend(
                coordinates
                    .iter()
                    .map(|k| (outline.name(*k), vec![slot(k)])),
            );
        }
        Followed(columns)
    }

    pub(super) fn row(&self, values: &[f64]) -> Vec<f64> {
        let average = |(_, slots): &(String, Vec<u32>)| {
            slots.iter().map(|&slot| values[slot as usize]).sum::<f64>() / slots.len() as f64
        };
        self.0.iter().map(average).collect()
    }

    /// Turns the rows of each chain into columns.
    pub(super) fn series(&self, chains: &[&[Vec<f64>]]) -> Vec<Series> {
        let column = |(index, (name, _)): (usize, &(String, _))| {
            let of_chain = |rows: &&[Vec<f64>]| rows.iter().map(|row| row[index]).collect();
            Series::sampled(name, chains.iter().map(of_chain).collect())
        };
        self.0.iter().enumerate().map(column).collect()
    }
}
