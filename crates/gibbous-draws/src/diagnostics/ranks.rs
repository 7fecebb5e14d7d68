//! One sort of a column, and the quantiles and normal scores that come from it.

use gibbous_math::special::probit;

/// The normal score of every whole and half rank, shared by all columns of a run.
pub(crate) struct NormalScores {
    /// By the sum of a tie's first and last positions, up to the median; the rest is symmetric.
    lower: Vec<f64>,
}

impl NormalScores {
    pub(crate) fn new(chains: usize, draws: usize) -> Self {
        let size = chains * (draws - draws % 2);
        // Blom's offsets, for the rank `sum / 2 + 1`.
        let score = |sum| probit((sum as f64 / 2.0 + 0.625) / (size as f64 + 0.25));
        Self {
            lower: (0..size).map(score).collect(),
        }
    }

    fn of_tie(&self, first: usize, count: usize) -> f64 {
        let sum = 2 * first + count - 1;
        match self.lower.get(sum) {
            Some(&score) => score,
            None => -self.lower[2 * (self.lower.len() - 1) - sum],
        }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    /// Ordered as the value is, and faster to compare.
    key: i64,
    /// The draw's index among the halves.
    place: usize,
}

/// The place of the middle draw of an odd chain, which is in neither half.
const MIDDLE: usize = usize::MAX;

/// Maps a float's bits to an integer of the same order, and back.
fn flip_negatives(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

impl Entry {
    fn new(value: f64, place: usize) -> Self {
        // Adding zero makes -0 tie with 0.
        Self {
            key: flip_negatives((value + 0.0).to_bits() as i64),
            place,
        }
    }

    fn value(self) -> f64 {
        f64::from_bits(flip_negatives(self.key) as u64)
    }
}

#[derive(Default)]
pub(super) struct Sorted {
    entries: Vec<Entry>,
}

impl Sorted {
    /// The chains have one length, above zero, and hold no NaN.
    pub(super) fn load(&mut self, chains: &[&[f64]]) {
        let length = chains[0].len() / 2;
        self.entries.clear();
        self.entries.reserve_exact(chains.len() * chains[0].len());
        for (index, chain) in chains.iter().enumerate() {
            let (first, rest) = chain.split_at(length);
            let (middle, last) = rest.split_at(rest.len() - length);
            for (half, start) in [
                (first, 2 * index * length),
                (last, (2 * index + 1) * length),
            ] {
                self.entries.extend(
                    half.iter()
                        .enumerate()
                        .map(|(i, &value)| Entry::new(value, start + i)),
                );
            }
            self.entries
                .extend(middle.iter().map(|&value| Entry::new(value, MIDDLE)));
        }
        self.entries.sort_unstable_by_key(|entry| entry.key);
    }

    /// Interpolates linearly, as R and NumPy do by default.
    pub(super) fn quantile(&self, p: f64) -> f64 {
        let position = p * (self.entries.len() - 1) as f64;
        let [below, above] =
            [position.floor(), position.ceil()].map(|i| self.entries[i as usize].value());
        let weight = position.fract();
        if below == above {
            below
        } else {
            (1.0 - weight) * below + weight * above
        }
    }

    /// The quantile as ArviZ rounds it, which decides on which side tied draws fall.
    pub(super) fn tail_cut(&self, p: f64) -> f64 {
        let size = self.entries.len() as f64;
        let rank = size * p + (1.0 - p);
        let whole = rank.clamp(1.0, size - 1.0).floor();
        let weight = (rank - whole).clamp(0.0, 1.0);
        let whole = whole as usize;
        (1.0 - weight) * self.entries[whole - 1].value() + weight * self.entries[whole].value()
    }

    /// Ranks are taken among the halves only, so this comes before either kind of score.
    pub(super) fn drop_middle_draws(&mut self) {
        self.entries.retain(|entry| entry.place != MIDDLE);
    }

    pub(super) fn write_scores(&self, scores: &NormalScores, halves: &mut [f64]) {
        let mut first = 0;
        for tie in self.entries.chunk_by(|a, b| a.key == b.key) {
            let score = scores.of_tie(first, tie.len());
            tie.iter().for_each(|entry| halves[entry.place] = score);
            first += tie.len();
        }
    }

    /// Scores the distances from the median. Walking outwards meets them in order, with no sort.
    pub(super) fn write_folded_scores(&self, scores: &NormalScores, halves: &mut [f64]) {
        let (size, middle) = (self.entries.len(), self.entries.len() / 2);
        let median = self.entries[middle - 1]
            .value()
            .midpoint(self.entries[middle].value());
        if !median.is_finite() {
            return halves.fill(0.0);
        }
        // `low..high` is done. NaN past either end never is the nearer one.
        let (mut low, mut high) = (middle, middle);
        let distance = |i: usize| {
            self.entries
                .get(i)
                .map_or(f64::NAN, |entry| (entry.value() - median).abs())
        };
        while high - low < size {
            let nearest = distance(low.wrapping_sub(1)).min(distance(high));
            let done = low..high;
            while distance(low.wrapping_sub(1)) == nearest {
                low -= 1;
            }
            while distance(high) == nearest {
                high += 1;
            }
            let score = scores.of_tie(done.len(), high - low - done.len());
            for i in (low..done.start).chain(done.end..high) {
                halves[self.entries[i].place] = score;
            }
        }
    }
}
