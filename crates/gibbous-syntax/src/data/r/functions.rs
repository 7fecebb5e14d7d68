//! The R functions that appear in data files.

use std::iter::repeat_n;

use super::Reader;
use super::value::{Call, Content, Value};
use crate::data::Array;
use crate::data::array::element_count;
use crate::{Error, Span};

/// Leaves the function with its argument's fault, if that is not numeric.
macro_rules! numbers_or_return {
    ($value:expr) => {
        match $value.into_array() {
            Ok(array) => array,
            Err((span, what)) => return Ok(Content::Other(span, what)),
        }
    };
}

impl<'a> Reader<'a> {
    pub(super) fn call(&mut self, call: Call<'a>) -> Result<Content<'a>, Error> {
        match call.function {
            "list" => Ok(Content::List(call.arguments)),
            "data.frame" => Ok(Content::Frame(call.arguments)),
            "structure" => self.structure(call),
            "as.numeric" | "as.double" | "as.vector" | "as.integer" | "as.logical"
            | "as.matrix" | "as.array" => self.convert(call),
            "numeric" | "double" | "integer" | "logical" => self.zeros(call),
            "matrix" => self.matrix(call),
            "array" => self.array(call),
            "rep" => self.rep(call),
            "seq" => self.seq(call),
            "character" => Ok(Content::Other(call.span, "text")),
            _ => Ok(Content::Other(
                call.span,
                "a call to a function that only R can run",
            )),
        }
    }

    fn required(&self, value: Option<Value<'a>>, span: Span) -> Result<Value<'a>, Error> {
        value.ok_or_else(|| self.error(span, "this call lacks an argument"))
    }

    fn optional_count(&self, value: Option<Value>) -> Result<Option<usize>, Error> {
        value.map(|value| self.count(&value)).transpose()
    }

    fn optional_number(&self, value: Option<Value>) -> Result<Option<f64>, Error> {
        value.map(|value| self.number(&value)).transpose()
    }

    fn convert(&self, call: Call<'a>) -> Result<Content<'a>, Error> {
        let Call { function, span, .. } = call;
        let [x] = self.bind(call, ["x"])?;
        let Array {
            mut dims,
            mut values,
        } = numbers_or_return!(self.required(x, span)?);
        let present = values.iter_mut().filter(|x| !x.is_nan());
        match function {
            "as.integer" => present.for_each(|x| *x = x.trunc()),
            "as.logical" => present.for_each(|x| *x = f64::from(*x != 0.0)),
            _ => {}
        }
        match function {
            "as.matrix" if dims.len() != 2 => dims = vec![values.len(), 1],
            "as.matrix" | "as.array" => {}
            _ => dims = vec![values.len()],
        }
        Ok(Content::Numbers(Array { dims, values }))
    }

    fn zeros(&mut self, call: Call<'a>) -> Result<Content<'a>, Error> {
        let span = call.span;
        let [length] = self.bind(call, ["length"])?;
        let length = self.optional_count(length)?.unwrap_or(0);
        self.expand(length, span)?;
        Ok(Content::vector(vec![0.0; length]))
    }

    fn matrix(&mut self, call: Call<'a>) -> Result<Content<'a>, Error> {
        let span = call.span;
        let [data, nrow, ncol, byrow, _] =
            self.bind(call, ["data", "nrow", "ncol", "byrow", "dimnames"])?;
        let values = match data {
            Some(data) => numbers_or_return!(data).values,
            None => vec![f64::NAN],
        };
        let other_extent = |extent: usize| values.len().div_ceil(extent.max(1));
        let dims = match (self.optional_count(nrow)?, self.optional_count(ncol)?) {
            (Some(rows), Some(columns)) => vec![rows, columns],
            (Some(rows), None) => vec![rows, other_extent(rows)],
            (None, Some(columns)) => vec![other_extent(columns), columns],
            (None, None) => vec![values.len(), 1],
        };
        let values = self.fill(values, &dims, span)?;
        Ok(Content::Numbers(match self.optional_number(byrow)? {
            Some(flag) if flag != 0.0 => Array::from_row_major(dims, values),
            _ => Array { dims, values },
        }))
    }

    fn array(&mut self, call: Call<'a>) -> Result<Content<'a>, Error> {
        let span = call.span;
        let [data, dim, _] = self.bind(call, ["data", "dim", "dimnames"])?;
        let values = match data {
            Some(data) => numbers_or_return!(data).values,
            None => vec![f64::NAN],
        };
        let dims = dim.map_or(Ok(vec![values.len()]), |dim| self.counts(&dim))?;
        let values = self.fill(values, &dims, span)?;
        Ok(Content::Numbers(Array { dims, values }))
    }

    /// Recycles as R does, but only a whole number of times: anything else is a miscount.
    fn fill(&mut self, values: Vec<f64>, dims: &[usize], span: Span) -> Result<Vec<f64>, Error> {
        let (given, needed) = (values.len(), element_count(dims));
        if given == needed {
            return Ok(values);
        }
        self.expand(needed, span)?;
        if given > 1 && (given > needed || needed % given != 0) {
            let message = format!("the dimensions need {needed} values, but there are {given}");
            return Err(self.error(span, message));
        }
        Ok(recycle(values.into_iter(), needed))
    }

    fn rep(&mut self, call: Call<'a>) -> Result<Content<'a>, Error> {
        let span = call.span;
        let [x, times, length, each] = self.bind(call, ["x", "times", "length.out", "each"])?;
        let values = numbers_or_return!(self.required(x, span)?).values;
        let each = self.optional_count(each)?.unwrap_or(1);
        let times = times.map_or(Ok(vec![1]), |times| self.counts(&times))?;
        let cycle_length = values.len().saturating_mul(each);
        let cycle = values.iter().flat_map(|&x| repeat_n(x, each));
        let length = match (self.optional_count(length)?, times.as_slice()) {
            (Some(length), _) => length,
            (None, [times]) => cycle_length.saturating_mul(*times),
            (None, _) if times.len() == cycle_length => {
                self.expand(times.iter().fold(0, |sum, &n| n.saturating_add(sum)), span)?;
                let repeated = cycle.zip(times).flat_map(|(x, times)| repeat_n(x, times));
                return Ok(Content::vector(repeated.collect()));
            }
            _ => return Err(self.error(span, "`times` must be one number, or one for each value")),
        };
        self.expand(length, span)?;
        Ok(Content::vector(recycle(cycle, length)))
    }

    fn seq(&mut self, call: Call<'a>) -> Result<Content<'a>, Error> {
        let span = call.span;
        let [from, to, by, length] = self.bind(call, ["from", "to", "by", "length.out"])?;
        let (from, to) = (self.optional_number(from)?, self.optional_number(to)?);
        let by = self.optional_number(by)?;
        let Some(length) = self.optional_count(length)? else {
            return match (from, to, by) {
                (Some(last), None, None) => self.range(1.0, last, None, span),
                _ => self.range(from.unwrap_or(1.0), to.unwrap_or(1.0), by, span),
            };
        };
        let steps = length.saturating_sub(1) as f64;
        let (first, step) = match (from, to, by) {
            (Some(_), Some(_), Some(_)) => {
                return Err(self.error(span, "`seq` has one argument too many"));
            }
            (Some(from), Some(to), None) => (from, (to - from) / steps.max(1.0)),
            (None, Some(to), _) => (to - steps * by.unwrap_or(1.0), by.unwrap_or(1.0)),
            (_, None, _) => (from.unwrap_or(1.0), by.unwrap_or(1.0)),
        };
        self.expand(length, span)?;
        Ok(Content::vector(
            (0..length)
                .map(|index| first + index as f64 * step)
                .collect(),
        ))
    }

    /// `from:to`, or with `step` the same as `seq`.
    pub(super) fn range(
        &mut self,
        from: f64,
        to: f64,
        step: Option<f64>,
        span: Span,
    ) -> Result<Content<'a>, Error> {
        let step = step.unwrap_or(if to < from { -1.0 } else { 1.0 });
        let steps = if from == to { 0.0 } else { (to - from) / step };
        if !(steps >= 0.0) || (step == 0.0 && from != to) {
            return Err(self.error(
                span,
                format!("steps of {step} never lead from {from} to {to}"),
            ));
        }
        // R's allowance for rounding, so that `seq(0, 0.3, 0.1)` reaches its end.
        let length = ((steps + 1e-10) as usize).saturating_add(1);
        self.expand(length, span)?;
        let element = |index| (from + index as f64 * step).clamp(from.min(to), from.max(to));
        Ok(Content::vector((0..length).map(element).collect()))
    }
}

/// Repeats `values` to `length`. Without any, every element is missing.
fn recycle(values: impl Iterator<Item = f64> + Clone, length: usize) -> Vec<f64> {
    let mut recycled = Vec::with_capacity(length);
    recycled.extend(values.cycle().take(length));
    recycled.resize(length, f64::NAN);
    recycled
}
