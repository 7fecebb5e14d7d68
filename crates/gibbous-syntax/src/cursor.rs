//! The blanks, names, numbers and strings that models and data files share.

use crate::{Error, MAX_NESTING, Source, Span};

/// A position in a source. Copy it to look ahead.
///
/// Every method that consumes a token also consumes the blanks and comments after it, so the
/// cursor always rests on a token or at the end.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    source: &'a Source,
    text: &'a str,
    position: usize,
    token_end: usize,
    nesting: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(source: &'a Source) -> Result<Self, Error> {
        let (name, text) = (source.name(), source.text());
        if u32::try_from(text.len()).is_err() {
            return Err(Error::new(format!(
                "`{name}` is larger than the limit of 4 GB"
            )));
        }
        if text.bytes().take(1024).any(|byte| byte == 0) {
            return Err(Error::new(format!("`{name}` is not a text file")).help(
                "save it as UTF-8 text: export a spreadsheet as CSV, and R objects with `dump()`",
            ));
        }
        let mut cursor = Self {
            source,
            text,
            position: 0,
            token_end: 0,
            nesting: 0,
        };
        cursor.advance(0);
        Ok(cursor)
    }

    pub(crate) fn source(&self) -> &'a Source {
        self.source
    }

    pub(crate) fn position(&self) -> usize {
        self.position
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    #[inline]
    pub(crate) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    pub(crate) fn at_end(&self) -> bool {
        self.peek().is_none()
    }

    #[inline]
    pub(crate) fn at(&self, symbol: &str) -> bool {
        self.text.as_bytes()[self.position..].starts_with(symbol.as_bytes())
    }

    /// Whether anything separates the last token from the next.
    pub(crate) fn after_blank(&self) -> bool {
        self.token_end < self.position
    }

    /// Whether a line ends between the last token and the next.
    pub(crate) fn at_line_start(&self) -> bool {
        self.text[self.token_end..self.position].contains(['\n', '\r'])
    }

    /// From `start` to the end of the last token.
    pub(crate) fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.token_end)
    }

    /// Consumes a token of `length` bytes.
    #[inline]
    pub(crate) fn advance(&mut self, length: usize) {
        self.position += length;
        self.token_end = self.position;
        loop {
            match self.peek() {
                Some(b' ' | b'\t'..=b'\r') => self.position += 1,
                Some(b'#' | b'/' | 0x1a | 0x80..) if self.skip_rare_blank() => {}
                _ => break,
            }
        }
    }

    #[cold]
    fn skip_rare_blank(&mut self) -> bool {
        let rest = self.rest();
        let length = if rest.starts_with('#') {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(0, |at| at + 4)
        } else {
            rest.len() - rest.trim_start_matches(is_blank).len()
        };
        self.position += length;
        length > 0
    }

    #[inline]
    pub(crate) fn eat(&mut self, symbol: &str) -> bool {
        let found = self.at(symbol);
        if found {
            self.advance(symbol.len());
        }
        found
    }

    pub(crate) fn expect(&mut self, symbol: &str) -> Result<(), Error> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    /// A name as R defines it, which may start with a dot.
    pub(crate) fn peek_name(&self) -> Option<&'a str> {
        let rest = self.rest();
        let name = &rest[..rest.find(|c| !is_name_char(c)).unwrap_or(rest.len())];
        name.trim_start_matches('.')
            .starts_with(char::is_alphabetic)
            .then_some(name)
    }

    pub(crate) fn name(&mut self) -> Option<&'a str> {
        let name = self.peek_name()?;
        self.advance(name.len());
        Some(name)
    }

    pub(crate) fn eat_name(&mut self, name: &str) -> bool {
        self.peek_name() == Some(name) && self.eat(name)
    }

    /// A decimal number with an optional sign, `E` or `D` exponent and R's `L` suffix.
    #[inline]
    pub(crate) fn number(&mut self) -> Option<f64> {
        let rest = self.rest();
        let (value, mut length) = leading_number(rest)?;
        length += usize::from(rest.as_bytes().get(length) == Some(&b'L'));
        self.advance(length);
        Some(value)
    }

    /// A number, or one of R's names for a missing, logical or infinite value.
    #[inline]
    pub(crate) fn scalar(&mut self) -> Option<f64> {
        self.number().or_else(|| {
            let mut ahead = *self;
            let sign = if ahead.eat("-") { -1.0 } else { 1.0 };
            let value = match ahead.name()? {
                "NA" | "NA_real_" | "NA_integer_" | "NaN" => f64::NAN,
                "TRUE" | "T" => sign,
                "FALSE" | "F" => 0.0,
                "Inf" => sign * f64::INFINITY,
                _ => return None,
            };
            *self = ahead;
            Some(value)
        })
    }

    /// The text between the quote under the cursor and its partner, with escapes left as written.
    pub(crate) fn quoted(&mut self) -> Result<&'a str, Error> {
        let rest = self.rest();
        let mut at = 1;
        while let Some(byte) = rest.as_bytes().get(at) {
            if Some(*byte) == self.peek() {
                self.advance(at + 1);
                return Ok(&rest[1..at]);
            }
            at += if *byte == b'\\' { 2 } else { 1 };
        }
        Err(self.error("this quote is never closed"))
    }

    /// Counts one more level of recursion, until [`Cursor::ascend`].
    pub(crate) fn descend(&mut self) -> Result<(), Error> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.error(format!("nesting is deeper than {MAX_NESTING} levels")));
        }
        Ok(())
    }

    pub(crate) fn ascend(&mut self) {
        self.nesting -= 1;
    }

    pub(crate) fn nesting(&self) -> usize {
        self.nesting
    }

    /// Consumes an opening bracket and returns its span for [`Cursor::close`].
    pub(crate) fn open(&mut self, bracket: &str) -> Result<Span, Error> {
        let start = self.position;
        self.descend()?;
        self.expect(bracket)?;
        Ok(self.span_from(start))
    }

    /// Consumes the partner of the bracket at `opening`.
    pub(crate) fn close(&mut self, bracket: &str, opening: Span) -> Result<(), Error> {
        self.close_or(bracket, opening, "")
    }

    /// Like [`Cursor::close`], where a comma could have continued a list.
    pub(crate) fn close_list(&mut self, bracket: &str, opening: Span) -> Result<(), Error> {
        self.close_or(bracket, opening, "`,` or ")
    }

    fn close_or(&mut self, bracket: &str, opening: Span, alternative: &str) -> Result<(), Error> {
        if self.eat(bracket) {
            self.ascend();
            return Ok(());
        }
        let label = format!("this `{}` is not closed", self.source.excerpt(opening));
        Err(self
            .expected(&format!("{alternative}`{bracket}`"))
            .related(opening, label))
    }

    /// The next token or, at the end of the file, the point after the last one.
    fn next_span(&self) -> Span {
        let mut ahead = *self;
        match self.rest().chars().next() {
            None => return self.span_from(self.token_end),
            Some(_) if ahead.name().is_some() || ahead.number().is_some() || ahead.eat("<-") => {}
            Some(other) => ahead.advance(other.len_utf8()),
        }
        ahead.span_from(self.position)
    }

    /// An error at the next token.
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(self.source, self.next_span())
    }

    /// An error that names the next token, and why it is wrong if it only looks right.
    #[cold]
    pub(crate) fn expected(&self, wanted: &str) -> Error {
        let found = |what: &str| self.error(format!("expected {wanted}, found {what}"));
        match self.rest().chars().next() {
            None => found("the end of the file"),
            Some('/') if self.at("/*") => self.error("this `/*` comment is never closed"),
            Some('/') if self.at("//") => found("`//`").help("comments start with `#`"),
            Some(dash @ ('\u{2010}'..='\u{2015}' | '\u{2212}')) => {
                found(&format!("the typographic minus sign `{dash}`")).help("retype it as `-`")
            }
            Some(quote @ '\u{2018}'..='\u{201f}') => {
                found(&format!("the typographic quote `{quote}`")).help("retype it as `\"`")
            }
            Some('\u{223c}' | '\u{2dc}') => found("a typographic tilde").help("retype it as `~`"),
            Some('\u{2190}') => found("a typographic arrow").help("retype it as `<-`"),
            Some(char::REPLACEMENT_CHARACTER) => {
                found("a character that is not UTF-8").help("retype it, or save the file as UTF-8")
            }
            Some(other) if other.is_control() => found(&format!("U+{:04X}", u32::from(other))),
            Some(_) => found(&format!(
                "`{}`",
                shorten(self.source.excerpt(self.next_span()))
            )),
        }
    }
}

/// White space, including the byte-order mark, zero-width space and DOS end-of-file mark.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '.' || c == '_'
}

/// Cuts text that a message quotes.
pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((at, _)) => format!("{}...", &text[..at]),
        None => text.to_owned(),
    }
}

/// The correctly rounded number at the start of `text`, and its length.
#[inline]
pub(crate) fn leading_number(text: &str) -> Option<(f64, usize)> {
    const EXACT_POWERS: [f64; 16] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
    ];
    let bytes = text.as_bytes();
    let sign_length = |at: usize| usize::from(matches!(bytes.get(at), Some(b'+' | b'-')));
    let mut mantissa = 0_u64;
    let mut end = sign_length(0);
    let mut take_digits = |end: &mut usize| {
        let start = *end;
        while let Some(digit @ b'0'..=b'9') = bytes.get(*end) {
            mantissa = mantissa
                .wrapping_mul(10)
                .wrapping_add(u64::from(digit - b'0'));
            *end += 1;
        }
        *end - start
    };
    let whole_digits = take_digits(&mut end);
    let mut decimals = 0;
    if bytes.get(end) == Some(&b'.') {
        end += 1;
        decimals = take_digits(&mut end);
    }
    if whole_digits + decimals == 0 {
        return None;
    }
    if let Some(marker @ (b'e' | b'E' | b'd' | b'D')) = bytes.get(end) {
        let mut exponent_end = end + 1 + sign_length(end + 1);
        if take_digits(&mut exponent_end) > 0 {
            let number = &text[..exponent_end];
            let value = match marker {
                b'e' | b'E' => number.parse(),
                _ => number.replace(['d', 'D'], "e").parse(),
            };
            return Some((value.ok()?, exponent_end));
        }
    }
    if whole_digits + decimals >= EXACT_POWERS.len() {
        return Some((text[..end].parse().ok()?, end));
    }
    // Both operands are exact, so the quotient is rounded once.
    let size = mantissa as f64 / EXACT_POWERS[decimals];
    Some((if bytes[0] == b'-' { -size } else { size }, end))
}
