//! A scan of stages, flattened into steps that can run.

use std::convert::Infallible;

use gibbous_scan::Scan;

use super::expand::Order;
use super::method::Built;
use super::stage::Stage;
use super::{PlannedStep, StepReport};
use crate::select::Names;

/// Enough for slices to find their widths, and for most slow chains to forget their start.
const LONG_WARMUP: u64 = 1000;
/// Blocks finish learning after 240 updates; the rest settles their step sizes.
const BLOCK_WARMUP: u64 = 260;
/// Independent draws need none, but for rounding.
const EXACT_WARMUP: u64 = 10;

pub(super) struct Schedule {
    pub(super) scan: Scan<PlannedStep>,
    /// In the scan language.
    pub(super) text: String,
    pub(super) rows: Vec<StepReport>,
    pub(super) notes: Vec<String>,
    pub(super) cautions: Vec<String>,
    /// It has latent classes or counts, and so may have minor modes.
    pub(super) may_have_modes: bool,
    pub(super) warmup: u64,
    /// Every iteration ends with a step that knows the log posterior.
    pub(super) knows_posterior: bool,
}

impl Schedule {
    pub(super) fn new(stages: Scan<Stage>, names: &Names) -> Schedule {
        let rows = stages
            .steps()
            .flat_map(|stage| stage.report(names.model, names))
            .collect();
        let last = match &stages {
            Scan::Cycle(parts) => parts.last(),
            other => Some(other),
        };
        let knows_posterior = matches!(last, Some(Scan::Step(stage)) if stage.built.last().is_some_and(|step| step.knows_posterior));
        let warmup = match stages.steps().flat_map(|stage| &stage.built).last() {
            None => 0,
            Some(last) if knows_posterior && last.kernel.exact().is_some() => EXACT_WARMUP,
            Some(_) if knows_posterior => BLOCK_WARMUP,
            Some(_) => LONG_WARMUP,
        };
        let Ok(requests) = stages
            .by_reference()
            .try_flat_map(|stage| Ok::<_, Infallible>(stage.request(names)));

        let mut count = 0;
        let Ok(scan) = stages.try_flat_map(
            |Stage {
                 order,
                 built,
                 is_net,
             }| {
                let step = |built: Built| {
                    count += 1;
                    Scan::Step(PlannedStep {
                        kernel: built.kernel,
                        index: count - 1,
                        node: built.nodes[0],
                        is_net,
                    })
                };
                let mut steps: Vec<_> = built.into_iter().map(step).collect();
                Ok::<_, Infallible>(match order {
                    _ if steps.len() == 1 => steps.remove(0),
                    Order::Any(_) => Scan::mix(steps),
                    _ => Scan::cycle(steps),
                })
            },
        );
        Schedule {
            scan,
            text: requests.to_string(),
            rows,
            notes: Vec::new(),
            cautions: Vec::new(),
            may_have_modes: false,
            warmup,
            knows_posterior,
        }
    }
}
