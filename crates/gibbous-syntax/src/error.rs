//! Messages that point into a source.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Source, Span};

/// A fault in a model or its data. `Display` gives the full report, starting with `error: `.
#[derive(Clone, Debug)]
pub struct Error(Box<Report>);

#[derive(Clone, Debug)]
struct Report {
    message: String,
    place: Option<(Source, Span)>,
    related: Vec<(Span, String)>,
    notes: Vec<String>,
    helps: Vec<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Report {
            message: message.into(),
            place: None,
            related: Vec::new(),
            notes: Vec::new(),
            helps: Vec::new(),
        }))
    }

    /// Sets the place of the fault.
    #[must_use]
    pub fn at(mut self, source: &Source, span: Span) -> Self {
        self.0.place = Some((source.clone(), span));
        self
    }

    /// Also shows another place in the source given to [`Error::at`].
    #[must_use]
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.0.related.push((span, label.into()));
        self
    }

    /// Adds a fact that explains the fault.
    #[must_use]
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.0.notes.push(text.into());
        self
    }

    /// Adds a way to fix the fault.
    #[must_use]
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.helps.push(text.into());
        self
    }

    /// The headline alone.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = &self.0;
        let mut group = Group::with_title(Level::ERROR.primary_title(&report.message));
        if let Some((source, span)) = &report.place {
            let quote = Quote::new(source, *span);
            group = group
                .element(
                    Origin::path(source.name())
                        .line(quote.line)
                        .char_column(quote.column),
                )
                .element(quote.snippet(AnnotationKind::Primary, None));
            for (span, label) in &report.related {
                let quote = Quote::new(source, *span);
                group = group.element(quote.snippet(AnnotationKind::Context, Some(label)));
            }
        }
        let group = group
            .elements(report.notes.iter().map(|text| Level::NOTE.message(text)))
            .elements(report.helps.iter().map(|text| Level::HELP.message(text)));
        // The snippets have no path, as their columns are wrong once a line is cut. That leaves
        // the renderer's path lines empty.
        let rendered = Renderer::plain().render(&[group]);
        let lines: Vec<_> = rendered
            .lines()
            .filter(|line| line.trim() != ":::")
            .collect();
        formatter.write_str(&lines.join("\n"))
    }
}

/// The part of one line around the start of a span. A line of data can be megabytes long.
struct Quote {
    line: usize,
    column: usize,
    text: String,
    marked: Range<usize>,
}

impl Quote {
    /// Bytes kept on each side of the span's start.
    const REACH: usize = 64;

    fn new(source: &Source, span: Span) -> Self {
        let text = source.text();
        let start = text.floor_char_boundary(span.start as usize);
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let line_end = text[start..]
            .find(['\n', '\r'])
            .map_or(text.len(), |at| start + at);
        let from = text
            .floor_char_boundary(start.saturating_sub(Self::REACH))
            .max(line_start);
        let to = text
            .floor_char_boundary(from + 2 * Self::REACH)
            .min(line_end);
        let end = text.floor_char_boundary(span.end as usize).clamp(start, to);
        let before = if from > line_start { "..." } else { "" };
        let after = if to < line_end { "..." } else { "" };
        Self {
            line: source.line(span),
            column: 1 + text[line_start..start].chars().count(),
            text: [before, &text[from..to], after].concat(),
            marked: before.len() + start - from..before.len() + end - from,
        }
    }

    fn snippet(
        self,
        kind: AnnotationKind,
        label: Option<&str>,
    ) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
        Snippet::source(self.text)
            .line_start(self.line)
            .annotation(kind.span(self.marked).label(label))
    }
}
