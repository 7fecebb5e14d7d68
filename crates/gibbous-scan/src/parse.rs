//! Reads the scan language.
//!
//! ```text
//! scan     = "cycle(" [scan, ...] ")" | "mix(" scan, ... ")" | "mix(" weight ":" scan, ... ")"
//!          | "auto" | "single-site" | "random" | [method] "[" selector, ... "]" | selector
//! selector = name ["[" range, ... "]"]
//! range    = [index [":" index]]
//! ```

use crate::mixture::check_weight;
use crate::{Range, Request, Scan, Selector};

const NESTING_LIMIT: usize = 64;

/// Where and why text is not a scan.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {cause}")]
pub struct ParseError {
    /// Counted in characters, from 1.
    pub column: usize,
    /// What is wrong there.
    pub cause: String,
}

/// Reads a scan, such as `cycle(tau, mix(0.25: [a, b], 0.75: hmc[a, b]))`.
///
/// A variable called `auto` or `random` must be written in a block or with indices.
pub fn parse(text: &str) -> Result<Scan<Request>, ParseError> {
    let mut parser = Parser::new(text);
    let scan = parser.scan(0)?;
    parser.finish("the end (join several steps with `cycle(...)`)")?;
    Ok(scan)
}

/// Reads a list of selectors, such as `a,b[1:3],m[1,2],z[,2]`.
pub fn parse_selectors(text: &str) -> Result<Vec<Selector>, ParseError> {
    let mut parser = Parser::new(text);
    let selectors = parser.list(Parser::selector)?;
    parser.finish("`,` or the end")?;
    Ok(selectors)
}

/// A place in the text. Copies serve to look ahead and to report errors.
#[derive(Clone, Copy)]
struct Parser<'a> {
    text: &'a str,
    /// Never starts with white space.
    rest: &'a str,
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '.' || c == '_'
}

/// Hyphens occur in `single-site` and in methods' names.
fn is_word_character(c: char) -> bool {
    is_name_character(c) || c == '-'
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            rest: text.trim_start(),
        }
    }

    fn scan(&mut self, depth: usize) -> Result<Scan<Request>, ParseError> {
        let start = *self;
        if self.eat('[') {
            return self.block(None);
        }
        if !self.at_name() {
            return Err(self.expected("a step, such as `a`, `[a, b]` or `cycle(a, b)`"));
        }
        let word = self.take(is_word_character);
        if self.eat('(') {
            return match word {
                _ if depth == NESTING_LIMIT => {
                    Err(start.error(format!("scans nest at most {NESTING_LIMIT} deep")))
                }
                "cycle" => self.cycle(depth + 1),
                "mix" => self.mix(depth + 1),
                _ => Err(start.error(format!(
                    "only `cycle` and `mix` take parentheses; a method is written `{word}[...]`"
                ))),
            };
        }
        let bracketed = self.eat('[');
        if bracketed && self.at_name() {
            return self.block(Some(word.to_owned()));
        }
        Ok(Scan::Step(match word {
            "auto" if !bracketed => Request::Auto,
            "single-site" if !bracketed => Request::SingleSite,
            "random" if !bracketed => Request::Random,
            _ => {
                *self = start;
                Request::Each(self.selector()?)
            }
        }))
    }

    fn cycle(&mut self, depth: usize) -> Result<Scan<Request>, ParseError> {
        if self.eat(')') {
            return Ok(Scan::cycle([]));
        }
        let parts = self.list(|parser| parser.scan(depth))?;
        self.close(')')?;
        Ok(Scan::Cycle(parts))
    }

    fn mix(&mut self, depth: usize) -> Result<Scan<Request>, ParseError> {
        let start = *self;
        let weighted = self.at_number();
        let branches = self.list(|parser| {
            let branch = *parser;
            let weight = parser.at_number().then(|| parser.weight()).transpose()?;
            let scan = parser.scan(depth)?;
            if weight.is_some() != weighted {
                return Err(branch.error("give a weight to every branch or to none"));
            }
            Ok((weight.unwrap_or(1.0), scan))
        })?;
        self.close(')')?;
        Scan::weighted(branches).map_err(|error| start.error(error))
    }

    fn weight(&mut self) -> Result<f64, ParseError> {
        let start = *self;
        let number = self.take(|c| is_word_character(c) || c == '+');
        let weight = number.parse().map_err(|_| start.expected("a weight"))?;
        let weight = check_weight(weight).map_err(|error| start.error(error))?;
        if self.eat(':') {
            Ok(weight)
        } else {
            Err(self.expected("`:` after the weight"))
        }
    }

    fn block(&mut self, method: Option<String>) -> Result<Scan<Request>, ParseError> {
        let members = self.list(Self::selector)?;
        self.close(']')?;
        Ok(Scan::Step(Request::Block { method, members }))
    }

    fn selector(&mut self) -> Result<Selector, ParseError> {
        let start = *self;
        let name = self.take(is_word_character);
        if !start.at_name() || !name.chars().all(is_name_character) {
            return Err(start.expected("a variable's name"));
        }
        let mut indices = None;
        if self.eat('[') {
            indices = Some(self.list(Self::range)?);
            self.close(']')?;
        }
        Ok(Selector {
            name: name.to_owned(),
            indices,
        })
    }

    fn range(&mut self) -> Result<Range, ParseError> {
        if self.rest.starts_with([',', ']']) {
            return Ok(Range::All);
        }
        let start = *self;
        let first = self.index()?;
        let last = if self.eat(':') { self.index()? } else { first };
        if last < first {
            return Err(start.error(format!("the range {first}:{last} runs backwards")));
        }
        Ok(Range::Span(first, last))
    }

    fn index(&mut self) -> Result<usize, ParseError> {
        let start = *self;
        match self.take(is_word_character).parse() {
            Ok(0) => Err(start.error("indices start at 1")),
            Ok(index) => Ok(index),
            Err(_) => Err(start.expected("an index")),
        }
    }

    fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, ParseError>,
    ) -> Result<Vec<T>, ParseError> {
        let mut items = vec![item(self)?];
        while self.eat(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn close(&mut self, bracket: char) -> Result<(), ParseError> {
        if self.eat(bracket) {
            Ok(())
        } else {
            Err(self.expected(&format!("`,` or `{bracket}`")))
        }
    }

    fn finish(self, expectation: &str) -> Result<(), ParseError> {
        if self.rest.is_empty() {
            Ok(())
        } else {
            Err(self.expected(expectation))
        }
    }

    fn at_number(self) -> bool {
        let digits = self.rest.trim_start_matches(['+', '-', '.']);
        digits.starts_with(|c: char| c.is_ascii_digit())
    }

    fn at_name(self) -> bool {
        self.rest.starts_with(is_name_character) && !self.at_number()
    }

    fn eat(&mut self, symbol: char) -> bool {
        let rest = self.rest.strip_prefix(symbol);
        self.rest = rest.map_or(self.rest, str::trim_start);
        rest.is_some()
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn expected(self, expectation: &str) -> ParseError {
        let word = { self }.take(is_word_character);
        let found = match self.rest.chars().next() {
            None => "the end".to_owned(),
            Some(symbol) if word.is_empty() => format!("`{symbol}`"),
            Some(_) => format!("`{word}`"),
        };
        self.error(format!("expected {expectation}, found {found}"))
    }

    fn error(self, cause: impl ToString) -> ParseError {
        let before = &self.text[..self.text.len() - self.rest.len()];
        ParseError {
            column: before.chars().count() + 1,
            cause: cause.to_string(),
        }
    }
}
