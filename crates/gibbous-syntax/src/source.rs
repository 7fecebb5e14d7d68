//! Named text and positions in it.

use std::path::Path;
use std::sync::Arc;

use crate::Error;

/// A half-open range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The offsets fit, because a cursor refuses longer texts.
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }
}

/// A text and the name that messages call it by. Clones share the text.
#[derive(Clone, Debug)]
pub struct Source {
    name: Arc<str>,
    text: Arc<String>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into().into(),
            text: Arc::new(text.into()),
        }
    }

    /// Reads UTF-8, or the encoding that a byte-order mark names. Invalid bytes become U+FFFD,
    /// which does no harm in a comment.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let bytes = std::fs::read(path)
            .map_err(|cause| Error::new(format!("cannot read `{name}`: {cause}")))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Ok(Self::new(name, text))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line on which `span` starts, counted from 1. Lines end with LF, CRLF or CR.
    pub fn line(&self, span: Span) -> usize {
        let bytes = self.text.as_bytes();
        let ends_line = |&at: &usize| {
            bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        };
        1 + (0..bytes.len().min(span.start as usize))
            .filter(ends_line)
            .count()
    }

    /// The text under `span`, or nothing if the span does not fit this source.
    pub fn excerpt(&self, span: Span) -> &str {
        self.text
            .get(span.start as usize..span.end as usize)
            .unwrap_or_default()
    }
}
