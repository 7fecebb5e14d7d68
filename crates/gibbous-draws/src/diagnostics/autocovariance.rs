//! Autocovariances, computed only as far as they are asked for.

use realfft::RealFftPlanner;
use realfft::num_complex::Complex;

use super::sums::lagged_product;

/// About where summing each lag has cost as much as one FFT, which gives them all.
const DIRECT_LAGS: usize = 32;
/// With more autocorrelation than this at lag 1, the sequence is sure to run long.
const SLOW_DECAY: f64 = 0.8;

#[derive(Default)]
pub(super) struct Autocovariance {
    direct_lags: usize,
    /// Every lag, or nothing if the FFT has not been needed.
    all_lags: Vec<f64>,
    planner: Option<RealFftPlanner<f64>>,
    spectrum: Vec<Complex<f64>>,
    power: Vec<Complex<f64>>,
}

impl Autocovariance {
    /// Must be called whenever the values change.
    pub(super) fn forget(&mut self) {
        self.all_lags.clear();
        self.direct_lags = DIRECT_LAGS;
    }

    /// Goes straight to the FFT if the autocorrelation at lag 1 shows that it will be needed.
    pub(super) fn anticipate(&mut self, first_correlation: f64) {
        if first_correlation > SLOW_DECAY {
            self.direct_lags = 0;
        }
    }

    /// The mean autocovariance of the series of `length` that lie end to end in `centred`.
    pub(super) fn at(&mut self, lag: usize, centred: &[f64], length: usize) -> f64 {
        let total = if lag < self.direct_lags {
            centred
                .chunks_exact(length)
                .map(|series| lagged_product(series, lag))
                .sum()
        } else {
            if self.all_lags.is_empty() {
                self.transform(centred, length);
            }
            self.all_lags[lag] / self.all_lags.len() as f64
        };
        total / centred.len() as f64
    }

    /// Power spectra add, so one inverse transform serves all the series.
    fn transform(&mut self, centred: &[f64], length: usize) {
        let padded = (2 * length).next_power_of_two();
        let planner = self.planner.get_or_insert_with(RealFftPlanner::new);
        let (forward, inverse) = (
            planner.plan_fft_forward(padded),
            planner.plan_fft_inverse(padded),
        );
        self.spectrum.resize(padded / 2 + 1, Complex::default());
        self.power.clear();
        self.power.resize(padded / 2 + 1, Complex::default());
        for series in centred.chunks_exact(length) {
            self.all_lags.clear();
            self.all_lags.extend_from_slice(series);
            self.all_lags.resize(padded, 0.0);
            forward
                .process(&mut self.all_lags, &mut self.spectrum)
                .expect("the buffers fit the plan");
            for (power, amplitude) in self.power.iter_mut().zip(&self.spectrum) {
                power.re += amplitude.norm_sqr();
            }
        }
        inverse
            .process(&mut self.power, &mut self.all_lags)
            .expect("the buffers fit the plan, and power is real");
    }
}
