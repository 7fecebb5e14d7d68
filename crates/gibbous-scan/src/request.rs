//! The steps of the scan language, before they are matched to a model.

use std::fmt;

/// What the text of a scan asks for at one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// `auto`: whatever the planner chooses.
    Auto,
    /// `single-site`: every unknown in turn.
    SingleSite,
    /// `random`: one unknown, chosen uniformly.
    Random,
    /// `beta`, `beta[1:3]`: a step on each selected node in turn.
    Each(Selector),
    /// `[a, b]`, `hmc[a, b]`: one joint step.
    Block {
        /// The method's name, if one is given.
        method: Option<String>,
        /// The nodes to update together.
        members: Vec<Selector>,
    },
}

/// A variable or a part of it: `m`, `m[1,2]`, `m[,1:3]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    /// The variable's name.
    pub name: String,
    /// One range for each dimension, or `None` for the whole variable.
    pub indices: Option<Vec<Range>>,
}

/// The indices selected along one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    /// Every index, written as nothing.
    All,
    /// From the first to the second inclusive, counting from 1.
    Span(usize, usize),
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::SingleSite => f.write_str("single-site"),
            Self::Random => f.write_str("random"),
            Self::Each(selector) => selector.fmt(f),
            Self::Block { method, members } => {
                f.write_str(method.as_deref().unwrap_or_default())?;
                write_list(f, ["[", ", ", "]"], members)
            }
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        match &self.indices {
            Some(ranges) => write_list(f, ["[", ",", "]"], ranges),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => Ok(()),
            Self::Span(first, last) if first == last => write!(f, "{first}"),
            Self::Span(first, last) => write!(f, "{first}:{last}"),
        }
    }
}

pub(crate) fn write_list(
    f: &mut fmt::Formatter<'_>,
    [open, separator, close]: [&str; 3],
    items: impl IntoIterator<Item: fmt::Display>,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { separator })?;
    }
    f.write_str(close)
}
