//! A Gibbs-sampling engine that runs JAGS and BUGS models.
//!
//! ```
//! use gibbous::{Data, Model, Options, Source};
//!
//! let text = "model {
//!     p ~ dbeta(1, 1)
//!     heads ~ dbin(p, tosses)
//! }";
//! let data = Data::parse(&Source::new("coin.R", "heads <- 7; tosses <- 10"))?;
//! let model = Model::new(&Source::new("coin.bug", text), data, 1)?;
//! let fit = gibbous::sample(&model, &Options { seed: 1, ..Options::default() })?;
//!
//! let p = fit.draws("p")?.concat();
//! assert!((p.iter().sum::<f64>() / p.len() as f64 - 8.0 / 12.0).abs() < 0.01);
//! println!("{}", fit.summary()?);
//! # Ok::<(), gibbous::Error>(())
//! ```
//!
//! [`sample`] runs whole chains into a run folder, and [`resume`] continues them. To drive a chain
//! yourself, make a [`Plan`] with [`plan`]. To write a sampler of your own, implement
//! [`scan::Step`].

pub mod check;
mod error;
pub mod mixing;
mod model;
mod options;
mod progress;
pub mod report;
mod run;
mod sample;
pub mod simplex;
pub mod spectrum;
pub mod table;
mod updates;

pub use error::{Error, Result};
pub use gibbous_draws::{Run, Summary, Verdict, export_coda, export_csv, export_parquet};
pub use gibbous_gap as gap;
pub use gibbous_plot as plot;
pub use gibbous_sampler::{
    CollapseReport, Column, Columns, Incident, Monitor, Plan, Report, State, StepReport,
};
pub use gibbous_scan as scan;
pub use gibbous_syntax::{Array, Data, Source};
pub use model::Model;
pub use options::{Options, fresh_seed};
pub use progress::Progress;
pub use run::{Fit, ResumeOptions, resume, resume_with_progress};
pub use sample::{plan, sample, sample_with_progress};
