//! `structure(...)`, which gives values their shape.

use super::Reader;
use super::value::{Argument, Call, Content, Value};
use crate::Error;
use crate::data::Array;
use crate::data::array::element_count;

impl<'a> Reader<'a> {
    /// Attributes other than the shape are dropped, which leaves a factor's codes.
    pub(super) fn structure(&mut self, mut call: Call<'a>) -> Result<Content<'a>, Error> {
        let named = call.take(Some(".Data"));
        let winbugs_spelling = named.is_some();
        let Some(value) = named.or_else(|| call.take(None)) else {
            return Err(self.error(call.span, "`structure` has no values"));
        };
        if let Some(stray) = call.take(None) {
            let error = self.error(stray.span, "this attribute of `structure` has no name");
            return Err(error.help("write `structure(c(...), dim = c(...))`"));
        }
        let array = match value.content {
            Content::Numbers(array) => array,
            Content::List(entries) => return Ok(self.list_with_attributes(entries, call)),
            other => return Ok(other),
        };
        let (shape, order_in_doubt) = match (call.take(Some("dim")), call.take(Some(".Dim"))) {
            (Some(shape), _) => (shape, false),
            (None, Some(shape)) => (shape, self.in_bare_list),
            (None, None) => return Ok(Content::Numbers(array)),
        };
        let dims = self.dims_for(&shape, array.values.len())?;
        let values = array.values;
        if order_in_doubt && winbugs_spelling {
            return Ok(Content::Numbers(Array::from_row_major(dims, values)));
        }
        if order_in_doubt && !same_in_both_orders(&dims, &values) {
            return Err(self
                .error(shape.span, "`.Dim` leaves the order of the values in doubt")
                .note("in a list, WinBUGS fills arrays by rows and R by columns")
                .help("for rows, write `structure(.Data = c(...), .Dim = ...)`")
                .help("for columns, write `dim =` in place of `.Dim =`"));
        }
        Ok(Content::Numbers(Array { dims, values }))
    }

    fn dims_for(&self, shape: &Value, length: usize) -> Result<Vec<usize>, Error> {
        let dims = self.counts(shape)?;
        match element_count(&dims) {
            needed if needed == length => Ok(dims),
            needed => {
                let message =
                    format!("the dimensions need {needed} values, but there are {length}");
                Err(self.error(shape.span, message))
            }
        }
    }

    fn list_with_attributes(&self, entries: Vec<Argument<'a>>, mut call: Call) -> Content<'a> {
        let class = call
            .take(Some("class"))
            .map(|class| self.cursor.source().excerpt(class.span));
        if class.is_some_and(|class| class.contains("data.frame")) {
            Content::Frame(entries)
        } else {
            Content::List(entries)
        }
    }
}

fn same_in_both_orders(dims: &[usize], values: &[f64]) -> bool {
    let by_rows = Array::from_row_major(dims.to_vec(), values.to_vec());
    by_rows
        .values
        .iter()
        .zip(values)
        .all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
}
