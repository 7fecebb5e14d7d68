//! A run as one self-contained HTML page. `docs/report.md` describes it.

mod charts;
mod choice;
mod html;
mod page;
mod shapes;
mod table;

use std::path::Path;

use gibbous_draws::replace_file;
use gibbous_gap::Estimate;
use serde::Serialize;

use self::charts::{Chains, Panel};
use crate::{Result, Run, Summary};

/// The verdict, summary, plots, plan and slowest direction of a run. Prints as HTML.
#[derive(Clone, Debug, Serialize)]
pub struct Page {
    summary: Summary,
    /// Or why there is none.
    gap: std::result::Result<Estimate, String>,
    panels: Vec<Panel>,
    /// An `<svg>` element for each pair.
    pairs: Vec<String>,
    plan: PlanText,
}

/// What ran, as the run recorded it: planning again might choose otherwise.
#[derive(Clone, Debug, Serialize)]
struct PlanText {
    scan: String,
    steps: Vec<String>,
    warmup: u64,
    thin: u64,
    version: String,
    model: String,
    is_merged: bool,
}

impl Page {
    /// Plots the scalars and arrays named in `wanted`, and then those that mix worst.
    ///
    /// Beyond what a summary needs, it holds the draws of one scalar at a time.
    pub fn of(run: &Run, wanted: &[String]) -> Result<Self> {
        let wanted = choice::named(run, wanted)?;
        let summary = Summary::of(run)?;
        let gap = match summary.gap(run) {
            Err(gibbous_draws::Error::Gap(reason)) => Err(reason.to_string()),
            estimate => Ok(estimate?),
        };
        let plotted = choice::plotted(&summary, &wanted);
        let read = |name: &str| Chains::read(run, name, summary.draws);
        let panels = (plotted.iter())
            .map(|row| Ok(Panel::new(row, &read(&row.name)?)))
            .collect::<Result<_>>()?;
        let paired = (choice::paired(&plotted, &wanted, gap.as_ref().ok()).into_iter())
            .map(|name| Ok((name, read(name)?.thinned())))
            .collect::<Result<Vec<_>>>()?;
        Ok(Self {
            panels,
            pairs: charts::pairs(&paired),
            plan: PlanText::of(run),
            gap,
            summary,
        })
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Writes the page, and leaves any old file as it was if that fails.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(replace_file(path.as_ref(), self.to_string().as_bytes())?)
    }
}

impl PlanText {
    fn of(run: &Run) -> Self {
        let manifest = run.manifest();
        let steps = manifest.recipe.as_ref().map(|recipe| recipe.plan.clone());
        Self {
            scan: manifest.scan.clone(),
            steps: steps.unwrap_or_default(),
            warmup: manifest.warmup,
            thin: manifest.thin,
            version: manifest.gibbous_version.clone(),
            model: manifest.model_text.clone(),
            is_merged: run.chains().len() > manifest.chains.len(),
        }
    }
}
