//! How fast a scan converges, and which scan would be faster.
//!
//! ```
//! use gibbous::scan::parse;
//! use gibbous::spectrum::{self, Gaussian, Joint, Options, Target};
//!
//! let names = vec!["a".to_owned(), "b".to_owned()];
//! let target = Target::from(Joint::new(Gaussian::dense(names, &[10.0, -9.0, -9.0, 10.0])?)?);
//! let answer = spectrum::analyse(&target, &parse("cycle(a, b)")?, &Options::default())?;
//! assert!(answer.exact && (answer.rate - 0.81).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analyst;
mod answer;
mod approximation;
mod comparison;
mod followed;
mod form;
mod frame;
mod joint;
mod labels;
mod measure;
mod optimize;
mod options;
mod plot;
mod target;

use gibbous_scan::{Request, Scan, with_threads};
pub use gibbous_spectrum::{Block, Finite, Gaussian, Spectrum, Target as Law};

use self::analyst::Analyst;
pub use self::answer::{Answer, Cost, Interval};
pub use self::comparison::Comparison;
pub use self::form::{Exact, Form};
pub use self::joint::Joint;
pub use self::optimize::Design;
pub use self::options::{Method, Options};
pub use self::plot::save_chart;
pub use self::target::Target;
use crate::{Error, Result};

/// The rate and gap of one scan. A stored run, a simplex and a narrow table take only `auto`.
pub fn analyse(target: &Target, scan: &Scan<Request>, options: &Options) -> Result<Answer> {
    options.check()?;
    with_threads(options.threads, || {
        Analyst::new(target, options).answer(scan)
    })
}

/// Several scans, per iteration and per unit of cost.
pub fn compare(target: &Target, scans: &[Scan<Request>], options: &Options) -> Result<Comparison> {
    check(scans, options)?;
    with_threads(options.threads, || {
        Analyst::new(target, options).compare(scans)
    })
}

/// Searches the weights and the order of each scan's steps, and blocks of bounded size. For `auto`
/// the search starts from `single-site`.
pub fn optimize(target: &Target, scans: &[Scan<Request>], options: &Options) -> Result<Design> {
    check(scans, options)?;
    with_threads(options.threads, || {
        optimize::optimize(target, scans, options)
    })
}

fn check(scans: &[Scan<Request>], options: &Options) -> Result<()> {
    match scans {
        [] => Err(Error::Options("give at least one scan".to_owned())),
        _ => options.check(),
    }
}
