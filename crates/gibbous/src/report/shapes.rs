//! Reduces any number of draws to the few points that a chart shows.

pub(super) type Points = Vec<(f64, f64)>;

const TRACE_SPANS: usize = 200;
pub(super) const RANK_BINS: usize = 20;
const DENSITY_BINS: usize = 128;
/// A scalar with no more values than this is shown by their frequencies.
const FEW_VALUES: usize = 30;

/// The least and greatest draw of each span, so that no excursion is lost, as it is by thinning.
pub(super) fn trace(draws: &[f64]) -> Points {
    let width = draws.len().div_ceil(TRACE_SPANS).max(1);
    let mut points = Vec::new();
    for (span, start) in draws.chunks(width).zip((1..).step_by(width)) {
        let finite = || (start..).zip(span).filter(|(_, value)| value.is_finite());
        let least = finite().min_by(|a, b| a.1.total_cmp(b.1));
        let greatest = finite().max_by(|a, b| a.1.total_cmp(b.1));
        let mut ends = [least, greatest].map(|end| end.unwrap_or((start, &f64::NAN)));
        ends.sort_by_key(|end| end.0);
        points.extend(ends.map(|(number, &value)| (number as f64, value)));
    }
    points.dedup();
    points
}

/// The finite draws of all chains, sorted. Each chain is measured against them.
pub(super) struct Pool(Vec<f64>);

impl Pool {
    pub(super) fn new<'a>(chains: impl Iterator<Item = &'a [f64]>) -> Self {
        let mut sorted: Vec<f64> = chains.flat_map(finite).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        Self(sorted)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn quantile(&self, p: f64) -> f64 {
        self.0[(p * (self.0.len() - 1) as f64).round() as usize]
    }

    /// How often a chain's ranks fall in each bin, where 1 is its fair share.
    ///
    /// A tied draw is spread over all the ranks of its tie. One rank for them all would make a
    /// discrete scalar look far from flat, however well it mixed.
    pub(super) fn ranks(&self, draws: &[f64]) -> [f64; RANK_BINS] {
        let weight = RANK_BINS as f64 / finite(draws).count() as f64;
        // Only a value at the edge of a bin can lie in two, so only those need their ranks.
        let edges: [f64; RANK_BINS - 1] =
            std::array::from_fn(|bin| self.0[(bin + 1) * self.0.len() / RANK_BINS]);
        let (mut heights, mut at_edges) = ([0.0; RANK_BINS], [0.0; RANK_BINS - 1]);
        for value in finite(draws) {
            let bin = edges.partition_point(|&edge| edge < value);
            if edges.get(bin) == Some(&value) {
                at_edges[bin] += weight;
            } else {
                heights[bin] += weight;
            }
        }
        let place = |rank: usize| (rank * RANK_BINS) as f64 / self.0.len() as f64;
        for (value, weight) in edges.into_iter().zip(at_edges) {
            let from = place(self.0.partition_point(|&other| other < value));
            let to = place(self.0.partition_point(|&other| other <= value));
            for (bin, height) in (heights.iter_mut().enumerate())
                .take(to.ceil() as usize)
                .skip(from as usize)
            {
                let overlap = to.min(bin as f64 + 1.0) - from.max(bin as f64);
                *height += weight * overlap / (to - from);
            }
        }
        heights
    }

    /// The distinct values, if they are few.
    pub(super) fn few_values(&self) -> Option<Vec<f64>> {
        let ties = self.0.chunk_by(|a, b| a == b).take(FEW_VALUES + 1);
        let values: Vec<f64> = ties.map(|tie| tie[0]).collect();
        (values.len() <= FEW_VALUES).then_some(values)
    }

    /// The range of a density. It leaves out far tails, which would squeeze the rest to a spike.
    pub(super) fn window(&self) -> Window {
        let [least, low, high, greatest] = [0.0, 0.025, 0.975, 1.0].map(|p| self.quantile(p));
        let margin = if high > low {
            0.5 * (high - low)
        } else {
            f64::INFINITY
        };
        let (low, high) = (least.max(low - margin), greatest.min(high + margin));
        let outside = self.0.iter().filter(|value| !(low..=high).contains(value));
        Window {
            low,
            high,
            outside: outside.count() as f64 / self.0.len() as f64,
            is_whole: self.0.iter().all(|value| value.fract() == 0.0),
        }
    }
}

pub(super) struct Window {
    low: f64,
    high: f64,
    /// The share of the draws that it leaves out.
    pub(super) outside: f64,
    is_whole: bool,
}

impl Window {
    /// A binned Gaussian kernel estimate with Silverman's bandwidth. It is reflected at the ends,
    /// so it does not spill over a bound such as zero.
    pub(super) fn density(&self, draws: &[f64]) -> Points {
        let own = Pool::new([draws].into_iter());
        if own.is_empty() {
            return Vec::new();
        }
        let (size, bins) = (own.0.len() as f64, DENSITY_BINS as f64);
        let step = (self.high - self.low) / bins;
        let mut shares = [0.0; DENSITY_BINS];
        for value in finite(draws).filter(|value| (self.low..=self.high).contains(value)) {
            shares[(((value - self.low) / step) as usize).min(DENSITY_BINS - 1)] += 1.0 / size;
        }
        // Each is the sd of a normal. The second is the smaller if there are two modes.
        let spread = [(0.25, 1.349), (0.05, 3.290)]
            .map(|(tail, width)| (own.quantile(1.0 - tail) - own.quantile(tail)) / width);
        let least = if self.is_whole { 0.7 } else { 0.0 };
        let bandwidth = (0.9 * spread[0].min(spread[1]) * size.powf(-0.2)).max(least);
        let bandwidth = (bandwidth / step).max(0.7).min(bins / 4.0);
        let kernel = |distance: f64| (-0.5 * (distance / bandwidth).powi(2)).exp();
        let scale = step * bandwidth * std::f64::consts::TAU.sqrt();
        let centres = || (0..DENSITY_BINS).map(|bin| bin as f64 + 0.5);
        let height = |at: f64| -> f64 {
            let pull =
                |from: f64| kernel(at - from) + kernel(at + from) + kernel(2.0 * bins - at - from);
            (centres().zip(shares))
                .map(|(from, share)| share * pull(from))
                .sum()
        };
        centres()
            .map(|at| (self.low + at * step, height(at) / scale))
            .collect()
    }
}

/// The share of a chain's draws at each of `values`.
pub(super) fn frequencies(values: &[f64], draws: &[f64]) -> Points {
    let count = |value: f64| draws.iter().filter(|&&draw| draw == value).count();
    (values.iter())
        .map(|&value| (value, count(value) as f64 / draws.len() as f64))
        .collect()
}

fn finite(draws: &[f64]) -> impl Iterator<Item = f64> {
    draws.iter().copied().filter(|value| value.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pool(chains: &[&[f64]]) -> Pool {
        Pool::new(chains.iter().copied())
    }

    #[test]
    fn a_long_trace_is_short_and_keeps_a_single_excursion() {
        let mut draws = vec![0.0; 100_003];
        (draws[54_321], draws[54_322], draws[7]) = (9.0, -4.0, f64::INFINITY);
        let points = trace(&draws);
        assert!(points.len() <= 2 * TRACE_SPANS);
        assert!((points.windows(2)).any(|pair| pair == [(54_322.0, 9.0), (54_323.0, -4.0)]));
        assert!(points.iter().all(|point| point.1.is_finite()));
    }

    #[test]
    fn ranks_are_flat_for_like_chains_even_with_ties_and_split_for_unlike_ones() {
        let is_near = |found: &[f64], due: f64| found.iter().all(|it| (it - due).abs() < 1e-9);
        let coin = [0.0, 1.0, -0.0, f64::NAN];
        assert!(is_near(&pool(&[&coin, &coin]).ranks(&coin), 1.0));

        for length in [3, 137] {
            let all: Vec<f64> = (0..2 * length).map(f64::from).collect();
            let heights = pool(&[&all]).ranks(&all[..length as usize]);
            assert!(is_near(&heights[..10], 2.0) && is_near(&heights[10..], 0.0));
        }
    }

    #[test]
    fn a_density_matches_an_exponential_up_to_its_bound() {
        let quantile = |i: i32| -(1.0 - (f64::from(i) + 0.5) / 1e5).ln();
        let draws: Vec<f64> = (0..100_000).map(quantile).collect();
        let window = pool(&[&draws]).window();
        assert!((window.outside - (-window.high).exp()).abs() < 1e-4);
        for (at, height) in window.density(&draws) {
            // Smoothing costs the peak about 0.8 bandwidths, 6%. Without reflection it costs half.
            assert!((height * at.exp() - 1.0).abs() < 0.06, "{height} at {at}");
        }
    }
}
