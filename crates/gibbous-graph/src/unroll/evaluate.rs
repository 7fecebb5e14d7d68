//! Terms turned into expressions, at the present values of the loop counters.

use std::rc::Rc;
use std::slice;

use gibbous_expr::Value;
use gibbous_math::Readable;
use gibbous_syntax::Span;
use smallvec::SmallVec;

use super::builtin::{Builtin, Elementwise};
use super::resolve::{Term, TermKind};
use super::{Attempt, Unroller};
use crate::variable::{Dims, describe_shape, dropped};

/// A scalar, or an array in storage order.
#[derive(Clone, Debug)]
pub(super) enum Operand {
    Scalar(Value),
    Array(Rc<(Dims, Vec<Value>)>),
}

pub(super) type Operands = SmallVec<[Operand; 4]>;

impl Operand {
    pub(super) fn array(dims: &[usize], values: Vec<Value>) -> Self {
        match values[..] {
            [only] => Operand::Scalar(only),
            _ => Operand::Array(Rc::new((dims.into(), values))),
        }
    }

    pub(super) fn vector(values: Vec<Value>) -> Self {
        Operand::array(&[values.len()], values)
    }

    pub(super) fn dims(&self) -> &[usize] {
        match self {
            Operand::Scalar(_) => &[],
            Operand::Array(array) => &array.0,
        }
    }

    pub(super) fn values(&self) -> &[Value] {
        match self {
            Operand::Scalar(value) => slice::from_ref(value),
            Operand::Array(array) => &array.1,
        }
    }
}

/// The whole number that `number` is, but for rounding in the arithmetic that made it.
pub(super) fn as_integer(number: f64) -> Option<f64> {
    if number == (number as i64) as f64 {
        return Some(number);
    }
    let nearest = number.round();
    ((number - nearest).abs() < 1e-9).then_some(nearest)
}

impl Unroller<'_> {
    pub(super) fn evaluate(&mut self, term: &Term) -> Attempt<Operand> {
        match &term.kind {
            TermKind::Number(number) => Ok(Operand::Scalar(Value::constant(*number))),
            TermKind::Counter(depth) => Ok(Operand::Scalar(Value::constant(f64::from(
                self.counters[*depth],
            )))),
            TermKind::Reference(reference) => self.read(reference),
            TermKind::Index { value, indices } => {
                let value = self.evaluate(value)?;
                self.index_into(&value, indices, term.span)
            }
            TermKind::Sum(terms) => {
                let mut operands = Operands::new();
                for (_, term) in terms {
                    operands.push(self.evaluate(term)?);
                }
                self.map_elements("+", &operands, term.span, |unroller, values| {
                    let signed = values
                        .iter()
                        .zip(terms)
                        .map(|(&value, (sign, _))| if *sign < 0.0 { -value } else { value });
                    Ok(unroller.model.graph.sum(signed))
                })
            }
            TermKind::Call {
                builtin: Builtin::Elementwise(function),
                name,
                arguments,
            } => self.elementwise(*function, name, arguments, term.span),
            TermKind::Call {
                builtin,
                name,
                arguments,
            } => {
                if term.counters.count_ones() as usize == self.counters.len() {
                    return self.array_function(*builtin, name, arguments, term.span);
                }
                let used = self
                    .counters
                    .iter()
                    .enumerate()
                    .filter(|(depth, _)| term.counters >> depth & 1 == 1);
                let key = (
                    term.span.start,
                    term.span.end,
                    used.map(|(_, &value)| value).collect(),
                );
                if let Some(known) = self.invariants.get(&key) {
                    return Ok(known.clone());
                }
                let result = self.array_function(*builtin, name, arguments, term.span)?;
                self.invariants.insert(key, result.clone());
                Ok(result)
            }
        }
    }

    pub(super) fn evaluate_all(&mut self, terms: &[Term]) -> Attempt<Operands> {
        let mut operands = Operands::new();
        for term in terms {
            operands.push(self.evaluate(term)?);
        }
        Ok(operands)
    }

    fn elementwise(
        &mut self,
        function: Elementwise,
        name: &str,
        arguments: &[Term],
        span: Span,
    ) -> Attempt<Operand> {
        // A branch that the data rule out may well be invalid, as in `ifelse(n > 0, y / n, 0)`.
        if let (Elementwise::IfElse, [condition, yes, no]) = (function, arguments)
            && let Operand::Scalar(condition) = self.evaluate(condition)?
            && let Some(condition) = condition.known()
        {
            return self.evaluate(if condition != 0.0 { yes } else { no });
        }
        let operands = self.evaluate_all(arguments)?;
        self.map_elements(name, &operands, span, |unroller, values| {
            match function.apply(&mut unroller.model.graph, values) {
                Ok(value) => Ok(value),
                Err(why) => unroller.invalid_call(name, &why, span),
            }
        })
    }

    /// Applies `apply` across arrays of one shape, mixed with scalars.
    #[inline]
    fn map_elements(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
        mut apply: impl FnMut(&mut Self, &[Value]) -> Attempt<Value>,
    ) -> Attempt<Operand> {
        let at = |k: usize| -> SmallVec<[Value; 4]> {
            let element = |operand: &Operand| match operand {
                Operand::Scalar(value) => *value,
                Operand::Array(array) => array.1[k],
            };
            operands.iter().map(element).collect()
        };
        let mut arrays = operands
            .iter()
            .filter(|operand| matches!(operand, Operand::Array(_)));
        let Some(first) = arrays.next() else {
            return apply(self, &at(0)).map(Operand::Scalar);
        };
        if let Some(other) = arrays.find(|other| dropped(other.dims()) != dropped(first.dims())) {
            let (first, other) = (describe_shape(first.dims()), describe_shape(other.dims()));
            return self.fail(
                span,
                format!("`{name}` needs arguments of one shape, but has {first} and {other}"),
            );
        }
        let values = (0..first.values().len())
            .map(|k| apply(self, &at(k)))
            .collect::<Attempt<_>>()?;
        Ok(Operand::array(first.dims(), values))
    }

    /// The error for a function whose arguments are fixed and invalid.
    #[cold]
    pub(super) fn invalid_call<T>(&mut self, name: &str, why: &str, span: Span) -> Attempt<T> {
        let is_in_relation =
            |&relation: &usize| self.block.relations[relation].loops.len() == self.counters.len();
        let target = self
            .relation
            .filter(is_in_relation)
            .filter(|&relation| span.start >= self.block.relations[relation].target.span.end);
        let context = target
            .map(|relation| format!(" for `{}`", self.target_name(relation)))
            .unwrap_or_default();
        self.fail(span, format!("`{name}` cannot be computed{context}: {why}"))
    }

    pub(super) fn scalar(&mut self, term: &Term, what: impl FnOnce() -> String) -> Attempt<Value> {
        match self.evaluate(term)? {
            Operand::Scalar(value) => Ok(value),
            array => self.fail(
                term.span,
                format!(
                    "{} must be a scalar, but is {}",
                    what(),
                    describe_shape(array.dims())
                ),
            ),
        }
    }

    pub(super) fn fixed_integer(&mut self, term: &Term, what: &str) -> Attempt<f64> {
        let value = self.scalar(term, || what.to_owned())?;
        self.integer(value, what, term.span)
    }

    pub(super) fn integer(&self, value: Value, what: &str, span: Span) -> Attempt<f64> {
        let text = || self.model.source.excerpt(span);
        let Some(number) = value.known() else {
            return self.fail(
                span,
                format!(
                    "{what} must be fixed by the data, but `{}` is unknown",
                    text()
                ),
            );
        };
        match as_integer(number) {
            Some(integer) => Ok(integer),
            None => self.fail(
                span,
                format!(
                    "{what} must be a whole number, but `{}` is {}",
                    text(),
                    Readable(number)
                ),
            ),
        }
    }

    /// The ends of `a:b`, if the term is that.
    pub(super) fn range_ends(&mut self, term: &Term) -> Attempt<Option<(f64, f64)>> {
        let TermKind::Call {
            builtin: Builtin::Range,
            arguments,
            ..
        } = &term.kind
        else {
            return Ok(None);
        };
        self.ends(arguments, term.span).map(Some)
    }

    pub(super) fn ends(&mut self, arguments: &[Term], span: Span) -> Attempt<(f64, f64)> {
        let first = self.fixed_integer(&arguments[0], "the start of a range")?;
        let last = self.fixed_integer(&arguments[1], "the end of a range")?;
        self.check_size(last - first + 1.0, span)?;
        Ok((first, last))
    }

    pub(super) fn loop_values(&mut self, range: &Term) -> Attempt<Vec<i32>> {
        let numbers: Vec<f64> = match self.range_ends(range)? {
            Some((first, last)) => (first as i64..=last as i64)
                .map(|value| value as f64)
                .collect(),
            None => {
                let operand = self.evaluate(range)?;
                let integer = |&value: &Value| {
                    self.integer(value, "each value of a loop counter", range.span)
                };
                operand
                    .values()
                    .iter()
                    .map(integer)
                    .collect::<Attempt<_>>()?
            }
        };
        match numbers
            .iter()
            .find(|number| number.abs() > f64::from(i32::MAX))
        {
            Some(&huge) => self.fail(
                range.span,
                format!("a loop counter cannot be as large as {}", Readable(huge)),
            ),
            None => Ok(numbers.into_iter().map(|number| number as i32).collect()),
        }
    }
}
