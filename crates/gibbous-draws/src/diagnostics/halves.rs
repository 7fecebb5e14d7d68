//! R-hat and ESS of chains that are split in two, so that a drift shows as disagreement.

use super::autocovariance::Autocovariance;
use super::sums::sum_by;

/// The first and last halves of each chain, end to end. A middle draw is left out.
#[derive(Default)]
pub(super) struct Halves {
    values: Vec<f64>,
    length: usize,
    autocovariance: Autocovariance,
}

/// Halves with their own means taken off.
pub(super) struct Centred<'a> {
    halves: &'a mut Halves,
    constant: bool,
    /// The mean of the halves' variances.
    within: f64,
    /// The variance of the halves' means.
    between: f64,
}

impl Halves {
    /// Takes `transform` of each draw. The chains have one length, of at least 4.
    pub(super) fn load(
        &mut self,
        chains: &[&[f64]],
        transform: impl Fn(f64) -> f64,
    ) -> Centred<'_> {
        let length = chains[0].len() / 2;
        self.length = length;
        self.values.clear();
        self.values.reserve_exact(2 * length * chains.len());
        for chain in chains {
            for half in [&chain[..length], &chain[chain.len() - length..]] {
                self.values
                    .extend(half.iter().map(|&value| transform(value)));
            }
        }
        self.centre()
    }

    /// Lets `write` replace every value of the chains last loaded.
    pub(super) fn rewrite(&mut self, write: impl FnOnce(&mut [f64])) -> Centred<'_> {
        write(&mut self.values);
        self.centre()
    }

    fn centre(&mut self) -> Centred<'_> {
        self.autocovariance.forget();
        let constant = self.values.iter().all(|&value| value == self.values[0]);
        let length = self.length as f64;
        let (mut count, mut grand_mean, mut between, mut within) = (0.0, 0.0, 0.0, 0.0);
        for half in self.values.chunks_exact_mut(self.length) {
            // Measured from the first value, a stuck half has a variance of exactly zero.
            let origin = half[0];
            let mean = origin + sum_by(half, |value| value - origin) / length;
            half.iter_mut().for_each(|value| *value -= mean);
            within += sum_by(half, |value| value * value);
            count += 1.0;
            let step = mean - grand_mean;
            grand_mean += step / count;
            between += step * (mean - grand_mean);
        }
        Centred {
            halves: self,
            constant,
            within: within / (count * (length - 1.0)),
            between: between / (count - 1.0),
        }
    }
}

impl Centred<'_> {
    /// The estimate of the posterior variance that counts disagreement between halves.
    fn pooled_variance(&self) -> f64 {
        let length = self.halves.length as f64;
        self.within * (length - 1.0) / length + self.between
    }

    pub(super) fn r_hat(&self) -> f64 {
        (self.pooled_variance() / self.within).sqrt()
    }

    /// Sums autocorrelations by Geyer's initial monotone sequence.
    pub(super) fn ess(self) -> f64 {
        let pooled = self.pooled_variance();
        let Halves {
            values,
            length,
            autocovariance,
        } = self.halves;
        let size = values.len() as f64;
        if self.constant {
            return size;
        }
        let to_correlation = |covariance| 1.0 - (self.within - covariance) / pooled;
        let (mut even, mut odd) = (1.0, to_correlation(autocovariance.at(1, values, *length)));
        autocovariance.anticipate(odd);
        let mut correlation = |lag| to_correlation(autocovariance.at(lag, values, *length));
        let (mut sum, mut least_pair) = (0.0, f64::INFINITY);
        let mut lag = 2;
        while lag + 2 < *length && even + odd > 0.0 {
            least_pair = least_pair.min(even + odd);
            sum += least_pair;
            (even, odd) = (correlation(lag), correlation(lag + 1));
            lag += 2;
        }
        // The last even lag steadies the estimate for antithetic chains.
        let last = if even + odd >= 0.0 {
            even
        } else {
            even.max(0.0)
        };
        size / (2.0 * sum - 1.0 + last).max(size.log10().recip())
    }
}
