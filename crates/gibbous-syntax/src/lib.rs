//! BUGS model text and data files, with spans.
//!
//! ```
//! use gibbous_syntax::{Data, Source, parse_model};
//!
//! let program = parse_model(&Source::new("model.bug", "model { y ~ dpois(2) }"))?;
//! assert_eq!(program.model.len(), 1);
//!
//! let data = Data::parse(&Source::new("data.R", "y <- 3:5"))?;
//! assert_eq!(data.get("y").unwrap().values, [3.0, 4.0, 5.0]);
//! # Ok::<(), gibbous_syntax::Error>(())
//! ```

pub mod ast;
mod cursor;
mod data;
mod error;
mod model;
mod source;

pub use data::{Array, Data, Field, Mark, Reading, Sheet};
pub use error::Error;
pub use model::parse_model;
pub use source::{Source, Span};

/// The parsers recurse once for each level of brackets, so this bounds their stack.
const MAX_NESTING: usize = 200;
