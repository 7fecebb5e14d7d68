//! Choosing what to record of a model with more unknowns than an estimate can use.

use std::cmp::Reverse;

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

/// What a column says of the values in its slots.
#[derive(Clone, Copy)]
enum Statistic {
    Mean,
    /// It shows the effects that are tied to a scale.
    Variance,
    /// The value with this many below it.
    Ranked(usize),
}

struct Column {
    name: String,
    statistic: Statistic,
    slots: Vec<u32>,
}

impl Column {
    fn at(&self, values: &[f64]) -> f64 {
        let own = || self.slots.iter().map(|&slot| values[slot as usize]);
        let mean = own().sum::<f64>() / self.slots.len() as f64;
        match self.statistic {
            Statistic::Mean => mean,
            Statistic::Variance => own().map(|value| (value - mean).powi(2)).sum(),
            Statistic::Ranked(rank) => {
                let mut all: Vec<_> = own().collect();
                *all.select_nth_unstable_by(rank, f64::total_cmp).1
            }
        }
    }
}

/// Single unknowns, and summaries that go by the name of a whole variable.
pub(super) struct Followed(Vec<Column>);

impl Followed {
    /// Takes the coordinates of each variable that were slowest in `motions`.
    pub(super) fn choose(outline: &Outline, motions: &[Motion]) -> Followed {
        let mut variables = outline.variables();
        for variable in &mut variables {
            (variable.coordinates).retain(|&coordinate| !outline.is_redundant(coordinate));
        }
        let total = |quota: usize| -> usize {
            let sizes = variables.iter().map(|all| all.coordinates.len().min(quota));
            sizes.sum()
        };
        let quota = (LEAST_PER_VARIABLE..=MOST_COLUMNS)
            .rfind(|&quota| total(quota) <= MOST_COLUMNS)
            .unwrap_or(LEAST_PER_VARIABLE);
        let mut columns = Vec::new();
        let mut add = |name, statistic, coordinates: &[usize]| {
            columns.push(Column {
                name,
                statistic,
                slots: coordinates.iter().map(|&k| outline.slots()[k]).collect(),
            });
        };
        for variable in variables {
            let (name, mut all) = (variable.name, variable.coordinates);
            if variable.is_unsorted {
                for rank in (0..all.len()).step_by(all.len().div_ceil(quota)) {
                    add(
                        format!("sort({name})[{}]", rank + 1),
                        Statistic::Ranked(rank),
                        &all,
                    );
                }
                continue;
            }
            if variable.is_latent && all.len() >= LEAST_PER_VARIABLE {
                add(name.clone(), Statistic::Variance, &all);
            }
            if all.len() > quota {
                add(name, Statistic::Mean, &all);
                all.sort_by_cached_key(|&k| Reverse(slowness(motions, k).to_bits()));
                all.truncate(quota);
                all.sort_unstable();
            }
            for coordinate in all {
                add(outline.name(coordinate), Statistic::Mean, &[coordinate]);
            }
        }
        Followed(columns)
    }

    pub(super) fn row(&self, values: &[f64]) -> Vec<f64> {
        self.0.iter().map(|column| column.at(values)).collect()
    }

    /// Turns the rows of each chain into columns.
    pub(super) fn series(&self, chains: &[&[Vec<f64>]]) -> Vec<Series> {
        let series = |(index, column): (usize, &Column)| {
            let of_chain = |rows: &&[Vec<f64>]| rows.iter().map(|row| row[index]).collect();
            let draws = chains.iter().map(of_chain).collect();
            match column.statistic {
                Statistic::Ranked(_) => Series::derived(&column.name, draws),
                _ => Series::sampled(&column.name, draws),
            }
        };
        self.0.iter().enumerate().map(series).collect()
    }
}
