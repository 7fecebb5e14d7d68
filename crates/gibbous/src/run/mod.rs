//! Running chains into a run folder, so that they can be stopped and continued at any moment.

mod arrays;
mod fit;
mod goal;
mod job;
mod recipe;
mod resume;
mod snapshot;

pub(crate) use arrays::{Packed, pack_all};
pub use fit::Fit;
pub(crate) use job::Job;
pub(crate) use recipe::{Sampler, as_stored};
pub use resume::{ResumeOptions, resume, resume_with_progress};

const VERSION: &str = env!("CARGO_PKG_VERSION");
