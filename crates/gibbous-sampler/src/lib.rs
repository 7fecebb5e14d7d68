//! Step kernels, starting values and the planner.
//!
//! A [`Plan`] gives each step of a scan a kernel and starts chains, whose [`State`] is all that
//! changes. A [`Monitor`] turns states into the [`Columns`] that a run records.

mod algebra;
mod block;
mod closed_form;
mod collapse;
mod columns;
mod kernel;
mod monitor;
mod parallel;
mod plan;
mod posterior;
mod select;
mod site;
mod start;
mod state;

pub use closed_form::ClosedForm;
pub use columns::{Column, Columns};
pub use monitor::Monitor;
pub use plan::{CollapseReport, Incident, Plan, PlannedStep, Report, Settings, StepReport};
pub use plan::{CoupledPlan, Namespace, Outline, SampledVariable, expand_to_blocks};
pub use state::State;
