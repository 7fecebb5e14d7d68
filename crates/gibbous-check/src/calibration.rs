//! One replicate of simulation-based calibration.

use gibbous_scan::{Chain, Step, StepError};

use crate::Pairs;
use crate::paired::rounded;

const REFERENCE_DRAWS: u64 = 20;

/// For each statistic, the ranks of its true value and of the second chain's last draw among the
/// first chain's draws. Each chain runs its warm-up and then `iterations` more.
///
/// The two ranks are exchangeable once the second chain has converged. Unlike the uniformity of
/// the first, that holds however correlated the draws are.
pub fn calibrate<S>(
    truth: &[f64],
    [reference, control]: &mut [Chain<S>; 2],
    step: &(impl Step<S> + ?Sized),
    iterations: u64,
    statistics: impl Fn(&mut Chain<S>) -> Vec<f64>,
) -> Result<Pairs, StepError> {
    control.advance(step, control.warmup() + iterations, &mut ())?;
    let last = statistics(control);
    reference.advance(step, reference.warmup(), &mut ())?;
    let mut ranks = vec![[0.0; 2]; truth.len()];
    for _ in 0..REFERENCE_DRAWS {
        reference.advance(step, iterations.div_ceil(REFERENCE_DRAWS), &mut ())?;
        for (k, draw) in statistics(reference).into_iter().enumerate() {
            for (rank, x) in ranks[k].iter_mut().zip([truth[k], last[k]]) {
                let order = f64::from(rounded(x).total_cmp(&rounded(draw)) as i8);
                *rank += if x.is_nan() { x } else { order };
            }
        }
    }
    Ok(ranks)
}
