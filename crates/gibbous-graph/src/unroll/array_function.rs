//! What each array function of the language means.

use gibbous_expr::{Binary, Function, Graph, Unary, Value, transposed};
use gibbous_math::Multivariate;
use gibbous_syntax::Span;

use super::builtin::Builtin;
use super::evaluate::Operand;
use super::resolve::{Term, TermKind};
use super::{Attempt, Unroller};
use crate::density::{Densities, transition_probabilities};
use crate::variable::{Dims, describe_shape, dropped};

fn mean(graph: &mut Graph, values: &[Value]) -> Value {
    let total = graph.sum(values.iter().copied());
    graph.divide(total, Value::constant(values.len() as f64))
}

fn count(graph: &mut Graph, comparison: Binary, values: &[Value], other: Value) -> Value {
    let holds: Vec<_> = values
        .iter()
        .map(|&value| graph.binary(comparison, value, other))
        .collect();
    graph.sum(holds)
}

fn numbers(numbers: impl IntoIterator<Item = f64>) -> Operand {
    Operand::vector(numbers.into_iter().map(Value::constant).collect())
}

impl Unroller<'_> {
    pub(super) fn array_function(
        &mut self,
        builtin: Builtin,
        name: &str,
        terms: &[Term],
        span: Span,
    ) -> Attempt<Operand> {
        match builtin {
            Builtin::Range => {
                let (first, last) = self.ends(terms, span)?;
                return Ok(numbers(
                    (first as i64..=last as i64).map(|value| value as f64),
                ));
            }
            Builtin::Length => {
                return Ok(numbers([
                    self.shape(&terms[0])?.iter().product::<usize>() as f64
                ]));
            }
            Builtin::Dim => {
                return Ok(numbers(
                    self.shape(&terms[0])?.iter().map(|&extent| extent as f64),
                ));
            }
            Builtin::LnDensity(law) => return self.array_ln_density(law, name, terms, span),
            _ => {}
        }
        let operands = self.evaluate_all(terms)?;
        let result = match builtin {
            Builtin::MatrixProduct => self.matrix_product(&operands[0], &operands[1], span)?,
            Builtin::Repeat => {
                self.repeat(operands[0].values(), operands[1].values(), terms[1].span)?
            }
            _ => match apply(&mut self.model.graph, builtin, &operands) {
                Ok(result) => result,
                Err(why) => return self.fail(span, format!("`{name}` {why}")),
            },
        };
        if result.values().iter().any(|value| value.offset.is_nan()) {
            let why = match builtin {
                Builtin::Matrix(_) => "its argument is not symmetric and positive definite",
                Builtin::Interpolate => "its second argument is not increasing",
                _ => "it is not defined for these values",
            };
            return self.invalid_call(name, why, span);
        }
        Ok(result)
    }

    /// The extents of a term. Those of a reference are known before its elements are.
    fn shape(&mut self, term: &Term) -> Attempt<Dims> {
        if let TermKind::Reference(reference) = &term.kind {
            return Ok(self
                .indices(reference)?
                .iter()
                .map(|index| index.len())
                .collect());
        }
        Ok(match self.evaluate(term)?.dims() {
            [] => [1].into_iter().collect(),
            dims => dims.into(),
        })
    }

    fn repeat(&mut self, values: &[Value], times: &[Value], span: Span) -> Attempt<Operand> {
        let counts = times
            .iter()
            .map(|&count| self.integer(count, "the count of `rep`", span))
            .collect::<Attempt<Vec<_>>>()?;
        if let Some(negative) = counts.iter().find(|&&count| count < 0.0) {
            return self.fail(
                span,
                format!("the count of `rep` must not be negative, but is {negative}"),
            );
        }
        if let [count] = counts[..] {
            self.check_size(count * values.len() as f64, span)?;
            return Ok(Operand::vector(values.repeat(count as usize)));
        }
        if counts.len() != values.len() {
            let message = format!(
                "`rep` needs one count, or one for each of its {} values, but has {}",
                values.len(),
                counts.len()
            );
            return self.fail(span, message);
        }
        self.check_size(counts.iter().sum(), span)?;
        let repeated = values
            .iter()
            .zip(counts)
            .flat_map(|(&value, count)| std::iter::repeat_n(value, count as usize));
        Ok(Operand::vector(repeated.collect()))
    }

    fn matrix_product(&mut self, left: &Operand, right: &Operand, span: Span) -> Attempt<Operand> {
        // A vector is a row on the left and a column on the right, unless only the other way fits.
        let readings = |operand: &Operand, as_row: bool| match *operand.dims() {
            [] => vec![(1, 1)],
            [n] if as_row => vec![(1, n), (n, 1)],
            [n] => vec![(n, 1), (1, n)],
            [rows, columns] => vec![(rows, columns)],
            _ => Vec::new(),
        };
        let both_vectors = left.dims().len() == 1 && right.dims().len() == 1;
        let pairs = readings(left, true)
            .into_iter()
            .flat_map(|a| readings(right, false).into_iter().map(move |b| (a, b)));
        let fitting = pairs
            .take(if both_vectors { 1 } else { 4 })
            .find(|(a, b)| a.1 == b.0);
        let Some(((rows, inner), (_, columns))) = fitting else {
            let (left, right) = (describe_shape(left.dims()), describe_shape(right.dims()));
            return self.fail(span, format!("`%*%` cannot multiply {left} by {right}"));
        };
        self.check_size(rows as f64 * columns as f64, span)?;
        if rows * inner * columns == 0 {
            return self.fail(span, "`%*%` cannot multiply empty arrays");
        }
        let values = self
            .model
            .graph
            .matrix_product(rows, left.values(), right.values());
        Ok(Operand::array(&dropped(&[rows, columns]), values))
    }

    fn array_ln_density(
        &mut self,
        law: Multivariate,
        name: &str,
        terms: &[Term],
        span: Span,
    ) -> Attempt<Operand> {
        let x = self.evaluate(&terms[0])?;
        let (parameters, shape) = self.array_parameters(law, &terms[1..], span)?;
        if dropped(x.dims()) != dropped(&shape) {
            let (wanted, given) = (describe_shape(&shape), describe_shape(x.dims()));
            return self.fail(
                terms[0].span,
                format!("`{name}` needs {wanted} here, but has {given}"),
            );
        }
        let known: Option<Vec<f64>> = x.values().iter().map(|value| value.known()).collect();
        if let (Some(x), Some(parameters)) = (known, self.known_lists(&parameters)) {
            let parameters: Vec<_> = parameters.iter().map(Vec::as_slice).collect();
            return match law.check(&parameters) {
                Ok(()) => Ok(numbers([law.ln_density(&x, &parameters)])),
                Err(why) => self.invalid_call(name, &why.to_string(), span),
            };
        }
        let graph = &mut self.model.graph;
        let mut terms = Vec::new();
        if law == Multivariate::MultiState {
            let weights = transition_probabilities(graph, &parameters);
            Densities::default().array(
                graph,
                Multivariate::Categorical,
                x.values(),
                &[weights],
                &mut terms,
            );
        } else {
            Densities::default().array(graph, law, x.values(), &parameters, &mut terms);
        }
        Ok(Operand::Scalar(graph.sum(terms)))
    }
}

/// Fails with the rest of a sentence that starts with the function's name.
fn apply(graph: &mut Graph, builtin: Builtin, operands: &[Operand]) -> Result<Operand, String> {
    let (first, shape) = (operands[0].values(), operands[0].dims());
    let all = || operands.iter().flat_map(Operand::values).copied();
    let scalar = |k: usize| match operands[k] {
        Operand::Scalar(value) => Ok(value),
        ref array => Err(format!(
            "needs a scalar as argument {}, but has {}",
            k + 1,
            describe_shape(array.dims())
        )),
    };
    let same_length = |a: usize, b: usize| match (operands[a].values(), operands[b].values()) {
        (a, b) if a.len() == b.len() => Ok((a, b)),
        (a, b) => Err(format!(
            "needs arguments of one length, but has lengths {} and {}",
            a.len(),
            b.len()
        )),
    };
    if all().next().is_none()
        && !matches!(
            builtin,
            Builtin::Sum | Builtin::Concatenate | Builtin::Reduce(Binary::Multiply)
        )
    {
        return Err("needs at least one value".to_owned());
    }
    Ok(Operand::Scalar(match builtin {
        Builtin::Sum => graph.sum(all()),
        Builtin::Reduce(operation) => graph
            .reduce(operation, &all().collect::<Vec<_>>())
            .unwrap_or(Value::ONE),
        Builtin::Mean => mean(graph, first),
        Builtin::StandardDeviation => {
            let mean = mean(graph, first);
            let deviations: Vec<_> = first
                .iter()
                .map(|&value| graph.subtract(value, mean))
                .collect();
            let squares =
                graph.inner_product(deviations.iter().map(|&deviation| (deviation, deviation)));
            let variance = graph.divide(squares, Value::constant(first.len() as f64 - 1.0));
            graph.unary(Unary::Sqrt, variance)
        }
        Builtin::InnerProduct => {
            let (a, b) = same_length(0, 1)?;
            graph.inner_product(a.iter().copied().zip(b.iter().copied()))
        }
        Builtin::Interval => count(graph, Binary::Less, operands[1].values(), scalar(0)?),
        Builtin::Interpolate => match same_length(1, 2)? {
            ([], _) => return Err("needs at least one point".to_owned()),
            (xs, ys) => graph.call(Function::Interpolate, &[&[scalar(0)?], xs, ys], 1)[0],
        },
        Builtin::Rank | Builtin::Ranked if operands.len() == 2 => {
            let sorted = (builtin == Builtin::Ranked)
                .then(|| graph.call(Function::Sort, &[first], first.len()));
            let table = graph.list_of(sorted.as_deref().unwrap_or(first));
            let chosen = graph.select(scalar(1)?, table);
            if sorted.is_some() {
                chosen
            } else {
                count(graph, Binary::AtMost, first, chosen)
            }
        }
        Builtin::Concatenate => return Ok(Operand::vector(all().collect())),
        Builtin::Rank => {
            return Ok(Operand::vector(graph.call(
                Function::Rank,
                &[first],
                first.len(),
            )));
        }
        Builtin::Arrange(function) => {
            return Ok(Operand::vector(graph.call(function, &[first], first.len())));
        }
        Builtin::Transpose => {
            let (rows, columns) = match *shape {
                [] | [_] => (first.len(), 1),
                [rows, columns] => (rows, columns),
                _ => return Err(format!("needs a matrix, but has {}", describe_shape(shape))),
            };
            let values = transposed(first, rows);
            return Ok(Operand::array(&[columns, rows], values));
        }
        Builtin::Matrix(function) => {
            if !matches!(*shape, []) && !matches!(*shape, [rows, columns] if rows == columns) {
                return Err(format!(
                    "needs a square matrix, but has {}",
                    describe_shape(shape)
                ));
            }
            let results = if function == Function::LnDet {
                1
            } else {
                first.len()
            };
            return Ok(Operand::array(
                shape,
                graph.call(function, &[first], results),
            ));
        }
        _ => unreachable!("{builtin:?} is evaluated by the unroller"),
    }))
}
