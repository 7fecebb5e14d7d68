//! The Gaussian with a posterior's covariance on the unconstrained scale.
//!
//! The moments come from a run of the planner's scan. The curvature at a mode would not do: that
//! of a hierarchical model is often where a scale is 0, and discrete unknowns have none.

use std::sync::Arc;

use gibbous_math::linalg::{inverse, multiply_into};
use gibbous_sampler::{Outline, Plan, Settings};
use gibbous_scan::{Request, Scan, run_in_parallel};
use gibbous_spectrum::{Gaussian, Spectrum};

use super::frame::{Frame, Names};
use super::measure::{warm_chains, watch};
use super::{Answer, Interval, Law, Method, Options};
use crate::{Error, Model, Result};

/// The covariance is dense, and needs many more draws than it has rows.
const MOST_COORDINATES: usize = 400;
const DRAWS: u64 = 4000;
/// Each chain is cut in two, and each of the 8 parts is left out in turn.
const PARTS_PER_CHAIN: u64 = 2;
/// Student's 97.5% point with 7 degrees of freedom.
const T_QUANTILE: f64 = 2.365;
/// Keeps the correlations invertible where a sum ties unknowns.
const RIDGE: f64 = 1e-9;

pub(super) struct Approximation {
    whole: Frame,
    /// The same without each part of the draws.
    jackknife: Vec<Frame>,
}

/// Sums of products of the coordinates and of a last one that is always 1.
fn products(rows: &[f64], width: usize) -> Vec<f64> {
    let count = rows.len() / width;
    let by_column = (0..width).flat_map(|column| rows[column..].iter().step_by(width));
    let mut sums = vec![0.0; width * width];
    let transposed: Vec<_> = by_column.copied().collect();
    multiply_into(rows, &transposed, width, count, width, &mut sums);
    sums
}

fn draw_parts(model: &Model, outline: &Outline, options: &Options) -> Result<Vec<Vec<f64>>> {
    let settings = Settings {
        seed: options.seed,
        ..Settings::default()
    };
    let plan = Plan::new(model.0.clone(), &settings)?;
    let columns: Vec<_> = (0..outline.slots().len())
        .map(|k| outline.column(k))
        .collect();
    let monitor = plan.monitor(&columns);
    let thin = options.draws.map_or(1, |draws| draws.div_ceil(DRAWS));
    let count = options.draws.unwrap_or(DRAWS) / thin / PARTS_PER_CHAIN;
    let draw = |mut chain| {
        let mut part = |_| {
            let mut rows = Vec::new();
            watch(&plan, &mut chain, [count, thin], |state, at| {
                let values = monitor.row(state, at.output_key()).iter().enumerate();
                rows.extend(values.map(|(k, &value)| outline.unconstrained(k, value)));
                rows.push(1.0);
            })?;
            Ok(rows)
        };
        (0..PARTS_PER_CHAIN).map(&mut part).collect::<Vec<_>>()
    };
    let chains = run_in_parallel(warm_chains(&plan, options, 1)?, options.threads, draw);
    chains.into_iter().flatten().collect()
}

/// What is fixed by the others, or never moved, counts as independent of them.
fn gaussian(outline: &Arc<Outline>, sums: &[f64]) -> Result<Frame> {
    let n = outline.slots().len();
    let moment = |i: usize, j: usize| sums[i + j * (n + 1)] / sums[sums.len() - 1];
    let covariance = |i, j| moment(i, j) - moment(i, n) * moment(j, n);
    let scale = |i| match covariance(i, i) > 0.0 && !outline.is_redundant(i) {
        true => covariance(i, i).sqrt().recip(),
        false => 0.0,
    };
    let scales: Vec<_> = (0..n).map(scale).collect();
    let correlation = |entry: usize| match (entry / n, entry % n) {
        (i, j) if i == j => 1.0 + RIDGE,
        (i, j) => covariance(i.max(j), i.min(j)) * (scales[i] * scales[j]),
    };
    let correlations: Vec<_> = (0..n * n).map(correlation).collect();
    let precision = inverse(&correlations, n)
        .ok_or_else(|| Error::target("the draws give no usable covariance"))?;
    let law = Gaussian::dense(outline.coordinate_names(), &precision).map_err(Error::target)?;
    Ok(Frame::new(Law::from(law), Names::Model(outline.clone())))
}

impl Approximation {
    pub(super) fn new(model: &Model, outline: Outline, options: &Options) -> Result<Self> {
        let (n, outline) = (outline.slots().len(), Arc::new(outline));
        if n > MOST_COORDINATES {
            return Err(Error::target(format!(
                "the model has {n} unknowns to update, and a Gaussian approximation takes at most {MOST_COORDINATES}"
            )));
        }
        let mut parts = draw_parts(model, &outline, options)?;
        // Measured from one draw, the moments do not cancel.
        let origin = parts[0][..n].to_vec();
        for row in parts.iter_mut().flat_map(|rows| rows.chunks_mut(n + 1)) {
            row.iter_mut()
                .zip(&origin)
                .for_each(|(x, origin)| *x -= origin);
        }
        let parts: Vec<_> = parts.iter().map(|rows| products(rows, n + 1)).collect();
        let without = |left_out: Option<usize>| {
            let kept = || (0..parts.len()).filter(|&part| Some(part) != left_out);
            let total = |entry: usize| kept().map(|part| parts[part][entry]).sum();
            gaussian(
                &outline,
                &(0..parts[0].len()).map(total).collect::<Vec<_>>(),
            )
        };
        Ok(Approximation {
            whole: without(None)?,
            jackknife: (0..parts.len())
                .map(Some)
                .map(without)
                .collect::<Result<_>>()?,
        })
    }

    pub(super) fn frame(&self) -> &Frame {
        &self.whole
    }

    pub(super) fn answer(&self, text: String, scan: &Scan<Request>) -> Result<Answer> {
        let blocks = self.whole.blocks(scan)?;
        let options = gibbous_spectrum::Options {
            eigenvalues: None,
            variances: Some(false),
        };
        let solve = |frame: &Frame| -> Result<Spectrum> {
            frame.law.spectrum(&blocks, &options).map_err(Error::target)
        };
        let ln_gap = |frame| Ok(solve(frame)?.gap.max(f64::MIN_POSITIVE).ln());
        let ln_gaps = self
            .jackknife
            .iter()
            .map(ln_gap)
            .collect::<Result<Vec<_>>>()?;
        let count = ln_gaps.len() as f64;
        let mean = ln_gaps.iter().sum::<f64>() / count;
        let squares: f64 = ln_gaps.iter().map(|ln_gap| (ln_gap - mean).powi(2)).sum();
        let margin = T_QUANTILE * (squares * (count - 1.0) / count).sqrt();

        let mut answer = Answer::of_spectrum(text, Method::Approximation, solve(&self.whole)?);
        if let Some(Ok(block)) = answer.block.as_deref().map(gibbous_scan::parse) {
            answer.block = Some(self.whole.tidy(block)?.to_string());
        }
        // Noise in a covariance looks like dependence, so the interval also spans that bias.
        let bias = (count - 1.0) * (mean - answer.gap.ln());
        answer.interval = Some(Interval {
            lower: answer.gap * ((-bias).min(0.0) - margin).exp(),
            upper: (answer.gap * ((-bias).max(0.0) + margin).exp()).min(1.0),
            confidence: 0.95,
        });
        let note = "the interval covers only the noise in the covariance; a Gaussian with exact steps misses funnels, tails and modes, so the true gap is often smaller";
        answer.notes.push(note.to_owned());
        Ok(answer)
    }
}
