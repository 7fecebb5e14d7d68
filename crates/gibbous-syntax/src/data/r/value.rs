//! R's values, and the matching of a call's arguments to parameters.

use super::Reader;
use crate::data::Array;
use crate::{Error, Span};

pub(super) struct Value<'a> {
    pub(super) content: Content<'a>,
    pub(super) span: Span,
}

pub(super) enum Content<'a> {
    Numbers(Array),
    List(Vec<Argument<'a>>),
    Frame(Vec<Argument<'a>>),
    /// Something that a model cannot use: where it is, and what to call it.
    Other(Span, &'static str),
}

impl Content<'_> {
    pub(super) fn vector(values: Vec<f64>) -> Self {
        Self::Numbers(Array::vector(values))
    }
}

impl Value<'_> {
    /// Fails with the first part that is not numeric. A data frame becomes a matrix, as in rjags.
    pub(super) fn into_array(self) -> Result<Array, (Span, &'static str)> {
        match self.content {
            Content::Numbers(array) => Ok(array),
            Content::Other(span, what) => Err((span, what)),
            Content::List(_) => Err((self.span, "a list")),
            Content::Frame(columns) => {
                let width = columns.len();
                let mut rows = None;
                let mut values = Vec::new();
                for Argument { value, .. } in columns {
                    let span = value.span;
                    let column = value.into_array()?;
                    if column.dims != [*rows.get_or_insert(column.values.len())] {
                        return Err((span, "columns of different shapes"));
                    }
                    values.extend(column.values);
                }
                Ok(Array {
                    dims: vec![rows.unwrap_or(0), width],
                    values,
                })
            }
        }
    }
}

pub(super) struct Argument<'a> {
    pub(super) name: Option<&'a str>,
    pub(super) value: Value<'a>,
}

pub(super) struct Call<'a> {
    pub(super) function: &'a str,
    pub(super) arguments: Vec<Argument<'a>>,
    pub(super) span: Span,
}

impl<'a> Call<'a> {
    pub(super) fn take(&mut self, name: Option<&str>) -> Option<Value<'a>> {
        let index = self
            .arguments
            .iter()
            .position(|argument| argument.name == name)?;
        Some(self.arguments.remove(index).value)
    }
}

impl<'a> Reader<'a> {
    /// Matches as R does: by name or an abbreviation of it, then by position. An argument left
    /// over is refused, because ignoring it could change the value.
    pub(super) fn bind<const N: usize>(
        &self,
        call: Call<'a>,
        parameters: [&str; N],
    ) -> Result<[Option<Value<'a>>; N], Error> {
        let mut bound = [const { None }; N];
        let mut arguments = call.arguments;
        arguments.sort_by_key(|argument| argument.name.is_none());
        for Argument { name, value } in arguments {
            let fits = |&index: &usize| {
                bound[index].is_none() && parameters[index].starts_with(name.unwrap_or_default())
            };
            let Some(index) = (0..N).find(fits) else {
                let message = format!("`{}` cannot take this argument", call.function);
                let known = format!("its arguments are: {}", parameters.join(", "));
                return Err(self.error(value.span, message).note(known));
            };
            bound[index] = Some(value);
        }
        Ok(bound)
    }

    pub(super) fn number(&self, value: &Value) -> Result<f64, Error> {
        match &value.content {
            Content::Numbers(Array { values, .. })
                if values.len() == 1 && values[0].is_finite() =>
            {
                Ok(values[0])
            }
            _ => Err(self.error(value.span, "expected one finite number")),
        }
    }

    pub(super) fn counts(&self, value: &Value) -> Result<Vec<usize>, Error> {
        let is_count = |x: &f64| *x >= 0.0 && x.fract() == 0.0;
        match &value.content {
            Content::Numbers(Array { values, .. })
                if !values.is_empty() && values.iter().all(is_count) =>
            {
                Ok(values.iter().map(|&x| x as usize).collect())
            }
            _ => Err(self.error(value.span, "sizes must be whole numbers of 0 or more")),
        }
    }

    pub(super) fn count(&self, value: &Value) -> Result<usize, Error> {
        self.number(value)?;
        Ok(self.counts(value)?[0])
    }
}
