//! Building the factors and unknowns of `~` relations, and refusing impossible data.

use gibbous_expr::{Facts, Function, Id, Node, Value};
use gibbous_math::{Domain, Multivariate, Readable, Space, Univariate};
use gibbous_syntax::Span;
use gibbous_syntax::ast::BoundsKind;
use smallvec::SmallVec;

use super::evaluate::as_integer;
use super::layout::Target;
use super::resolve::{Term, TermKind};
use super::{Attempt, Unroller};
use crate::density::{support, transition_probabilities};
use crate::model::array_len;
use crate::variable::{Dims, describe_shape, dropped};
use crate::{Law, Unknown};

type Values = SmallVec<[Value; 6]>;

const INF: f64 = f64::INFINITY;

impl Unroller<'_> {
    fn new_unknown(&mut self, variable: usize, element: usize, facts: Facts) -> Value {
        let node = self
            .model
            .graph
            .input(self.model.unknowns.len() as u32, facts);
        self.model.unknowns.push(Unknown {
            node,
            factor: self.model.factors.len() as u32,
            element: element as u32,
        });
        self.assign(variable, element, Value::of(node));
        Value::of(node)
    }

    #[cold]
    fn bad_parameter<T>(
        &self,
        target: &Target,
        law: &str,
        why: impl std::fmt::Display,
        span: Span,
    ) -> Attempt<T> {
        self.fail(
            span,
            format!("`{}` has an invalid `{law}`: {why}", self.name_of(target)),
        )
    }

    #[cold]
    fn impossible<T>(
        &self,
        target: &Target,
        law: &str,
        why: impl std::fmt::Display,
        span: Span,
    ) -> Attempt<T> {
        self.fail(
            span,
            format!(
                "the data for `{}` are impossible under its `{law}`: {why}",
                self.name_of(target)
            ),
        )
    }

    /// Checks what can be checked of one parameter. Counts lose the rounding error of their making.
    fn parameter(&self, value: Value, name: &str, domain: Domain) -> Result<Value, String> {
        match value.known() {
            Some(number) => {
                let number = if domain == Domain::Count {
                    as_integer(number).unwrap_or(number)
                } else {
                    number
                };
                domain
                    .check(name, number)
                    .map(|()| Value::constant(number))
                    .map_err(|why| why.to_string())
            }
            None if domain == Domain::Count && !self.model.graph.facts_of(value).integer => Err(
                format!("the {name} must be a whole number, but is continuous"),
            ),
            None => Ok(value),
        }
    }

    pub(super) fn define_scalar(
        &mut self,
        relation: usize,
        target: &Target,
        law: Univariate,
        terms: &[Term],
        bounds: Option<&(BoundsKind, [Option<Term>; 2])>,
    ) -> Attempt<()> {
        let span = self.block.relations[relation].span;
        let mut parameters = Values::new();
        for (term, parameter) in terms.iter().zip(law.parameters()) {
            let value = self.scalar(term, || {
                format!("the {} of `{}`", parameter.name, law.name())
            })?;
            match self.parameter(value, parameter.name, parameter.domain) {
                Ok(value) => parameters.push(value),
                Err(why) => return self.bad_parameter(target, law.name(), why, term.span),
            }
        }
        if target.corners[0] != target.corners[1] {
            self.check_shape(target, &[], &format!("`{}`", law.name()), span)?;
        }
        let mut limits = [Value::constant(-INF), Value::constant(INF)];
        for (limit, term) in limits
            .iter_mut()
            .zip(bounds.iter().flat_map(|(_, terms)| terms))
        {
            if let Some(term) = term {
                *limit = self.scalar(term, || "a bound".to_owned())?;
            }
        }
        // Unknown parameters are NaN here, which no comparison holds of.
        let known: SmallVec<[f64; 4]> = parameters
            .iter()
            .map(|value| value.known().unwrap_or(f64::NAN))
            .collect();
        let is_fixed = !known.iter().any(|number| number.is_nan());
        if is_fixed && let Err(why) = law.check(&known) {
            return self.bad_parameter(target, law.name(), why, span);
        }
        let [low, high] = limits.map(|limit| limit.known().unwrap_or(f64::NAN));
        let is_empty =
            || is_fixed && law.is_proper() && law.ln_mass_between(low, high, &known) == -INF;
        if bounds.is_some() && (low > high || (low <= high && is_empty())) {
            let why = format!(
                "it has no values from {} to {}",
                Readable(low),
                Readable(high)
            );
            return self.bad_parameter(target, law.name(), why, span);
        }

        let element = target.corners[0];
        let datum = self.datum(target.variable, element);
        let value = match (datum, &mut self.rng) {
            (Some(_), Some(_)) => return Ok(()),
            (None, Some(_)) if !law.is_proper() => {
                return self.bad_parameter(target, law.name(), "it is improper", span);
            }
            (None, Some(rng)) => {
                let draw = if bounds.is_some() {
                    law.draw_between(low, high, &known, rng)
                } else {
                    law.draw(&known, rng)
                };
                self.assign(target.variable, element, Value::constant(draw));
                return Ok(());
            }
            (Some(x), None) => match possible_datum(law, x, &known, [low, high]) {
                Ok(x) => Value::constant(x),
                Err(why) => return self.impossible(target, law.name(), why, span),
            },
            // Its value plays no part in its density.
            (None, None) if law == Univariate::LogLikelihood => {
                self.assign(target.variable, element, Value::ZERO);
                Value::ZERO
            }
            (None, None) => {
                let facts = self.scalar_facts(law, &parameters, limits);
                // Forward draws go in order of node, so the arguments have to come first.
                let bounds = limits.iter().filter(|_| bounds.is_some());
                for &argument in parameters.iter().chain(bounds) {
                    self.model.graph.id(argument);
                }
                self.new_unknown(target.variable, element, facts)
            }
        };
        let values = [value]
            .into_iter()
            .chain(parameters)
            .chain(limits.into_iter().filter(|_| bounds.is_some()));
        let arguments: SmallVec<[Id; 8]> = values.map(|value| self.model.graph.id(value)).collect();
        let factor = self.push_factor(relation, Law::Scalar(law), target.corners, &arguments);
        factor.is_observed = value.known().is_some();
        factor.is_censored = match bounds {
            Some((BoundsKind::Censored, _)) => true,
            Some((BoundsKind::Interval, _)) => !is_fixed,
            _ => false,
        };
        Ok(())
    }

    fn scalar_facts(&mut self, law: Univariate, parameters: &[Value], limits: [Value; 2]) -> Facts {
        let graph = &mut self.model.graph;
        if law == Univariate::Pick {
            let choices = graph.list_of(&parameters[1..]);
            return graph.facts(choices);
        }
        let [low, high] = support(graph, law, parameters);
        let low = low
            .into_iter()
            .chain([limits[0]])
            .map(|low| graph.facts_of(low).low())
            .fold(-INF, f64::max);
        let high = high
            .into_iter()
            .chain([limits[1]])
            .map(|high| graph.facts_of(high).high())
            .fold(INF, f64::min);
        if law.is_discrete() {
            Facts::between(low.ceil(), high.floor()).whole(true)
        } else {
            Facts::between(low, high)
        }
    }

    /// Each parameter as one node, and the shape of the value.
    pub(super) fn array_parameters(
        &mut self,
        law: Multivariate,
        terms: &[Term],
        span: Span,
    ) -> Attempt<(Vec<Id>, Dims)> {
        let mut arrays = Vec::new();
        for (term, parameter) in terms.iter().zip(law.parameters()) {
            let (array, dims) = match &term.kind {
                TermKind::Reference(reference) => {
                    self.read_whole(reference, law == Multivariate::Categorical)?
                }
                _ => {
                    let operand = self.evaluate(term)?;
                    (
                        self.model.graph.list_of(operand.values()),
                        dropped(operand.dims()),
                    )
                }
            };
            let fits = match dims[..] {
                [] => true,
                [len] => len > 0 && parameter.rank == 1,
                [rows, columns] => rows == columns && parameter.rank == 2,
                _ => false,
            };
            let what = || format!("the {} of `{}`", parameter.name, law.name());
            if !fits {
                let wanted =
                    ["a scalar", "a vector", "a square matrix"][usize::from(parameter.rank)];
                return self.fail(
                    term.span,
                    format!("{} must be {wanted}, not {}", what(), describe_shape(&dims)),
                );
            }
            if parameter.fixed && self.known_lists(&[array]).is_none() {
                return self.fail(term.span, format!("{} must be fixed by the data", what()));
            }
            if parameter.domain == Domain::Count
                && !self.model.graph.facts(array).integer
                && self.known_lists(&[array]).is_none()
            {
                return self.fail(
                    term.span,
                    format!("{} must be a whole number, but is continuous", what()),
                );
            }
            arrays.push(array);
        }
        match law.value_shape(&self.lengths(&arrays)) {
            Ok(shape) => Ok((arrays, shape.into())),
            Err(why) => self.fail(
                span,
                format!(
                    "the parameters of `{}` do not fit together: {why}",
                    law.name()
                ),
            ),
        }
    }

    fn lengths(&self, arrays: &[Id]) -> Dims {
        arrays
            .iter()
            .map(|&array| array_len(&self.model.graph, array))
            .collect()
    }

    pub(super) fn known_lists(&self, arrays: &[Id]) -> Option<Vec<Vec<f64>>> {
        let graph = &self.model.graph;
        let numbers = |&array: &Id| match graph.node(array) {
            Node::List(items) => items
                .iter()
                .map(|&item| graph.value(item).known())
                .collect(),
            _ => None,
        };
        arrays.iter().map(numbers).collect()
    }

    pub(super) fn define_array(
        &mut self,
        relation: usize,
        target: &Target,
        mut law: Multivariate,
        terms: &[Term],
    ) -> Attempt<()> {
        let (span, name) = (self.block.relations[relation].span, law.name());
        let (mut parameters, shape) = self.array_parameters(law, terms, span)?;
        if !shape.is_empty() || target.corners[0] != target.corners[1] {
            self.check_shape(target, &shape, &format!("`{name}`"), span)?;
        }
        let elements = self.target_elements(target);
        let mut data: SmallVec<[_; 4]> = elements
            .iter()
            .map(|&element| self.datum(target.variable, element))
            .collect();
        let is_observed = data.iter().any(Option::is_some);
        if let Some(known) = self.known_lists(&parameters) {
            let known: Vec<_> = known.iter().map(Vec::as_slice).collect();
            if let Err(why) = law.check(&known) {
                return self.bad_parameter(target, name, why, span);
            }
            if let Some(x) = data.iter().copied().collect::<Option<Vec<_>>>()
                && let Err(why) = law.check_value(&x, &known)
            {
                return self.impossible(target, name, why, span);
            }
        }
        if law == Multivariate::MultiState {
            (law, parameters) = (
                Multivariate::Categorical,
                vec![transition_probabilities(&mut self.model.graph, &parameters)],
            );
        }
        if let Some(rng) = &mut self.rng {
            let key = self
                .model
                .graph
                .list_of(&[Value::constant(rng.uniform()), Value::ZERO]);
            let draws = self.model.graph.call_on_lists(
                Function::DrawArray(law),
                &[&[key], &parameters[..]].concat(),
                elements.len(),
            );
            if is_observed && data.contains(&None) {
                return self.fail(
                    span,
                    format!(
                        "in a data block, `{}` must be wholly given or wholly missing",
                        self.name_of(target)
                    ),
                );
            }
            elements
                .iter()
                .zip(draws)
                .filter(|_| !is_observed)
                .for_each(|(&element, draw)| self.assign(target.variable, element, draw));
            return Ok(());
        }

        let space = law.space(&self.lengths(&parameters));
        let facts = self.array_facts(space, &parameters);
        let stray =
            |x: &f64| *x < facts.low() || !x.is_finite() || (facts.integer && x.fract() != 0.0);
        let is_above = |x: &f64| !matches!(space, Space::Counts) && *x > facts.high();
        if let Some(x) = data.iter().flatten().find(|x| stray(x) || is_above(x)) {
            let high = if space == Space::Counts {
                INF
            } else {
                facts.high()
            };
            return self.impossible(
                target,
                name,
                outside(*x, facts.low(), high, facts.integer),
                span,
            );
        }
        if data.contains(&None) && !shape.is_empty() {
            self.fill_structural_zeros(law, &parameters, &mut data);
        }
        let side = shape.first().copied().unwrap_or(1);
        let mut values = Values::new();
        for (k, &element) in elements.iter().enumerate() {
            let mirror = if space == Space::PositiveDefinite {
                k / side + k % side * side
            } else {
                k
            };
            let value = match data[k].or(data[mirror]) {
                Some(number) => Value::constant(number),
                None if mirror < k => values[mirror],
                None if space == Space::PositiveDefinite && mirror == k => {
                    self.new_unknown(target.variable, element, Facts::between(0.0, INF))
                }
                None => self.new_unknown(target.variable, element, facts),
            };
            self.assign(target.variable, element, value);
            values.push(value);
        }
        let graph = &mut self.model.graph;
        parameters.insert(
            0,
            if shape.is_empty() {
                graph.id(values[0])
            } else {
                graph.list_of(&values)
            },
        );
        if space == Space::Simplex && !is_observed {
            graph.mark_simplex(parameters[0]);
        }
        self.push_factor(relation, Law::Array(law), target.corners, &parameters)
            .is_observed = is_observed;
        Ok(())
    }

    fn array_facts(&self, space: Space, parameters: &[Id]) -> Facts {
        match space {
            Space::Category(count) => Facts::between(1.0, count as f64).whole(true),
            Space::Simplex => Facts::between(0.0, 1.0),
            Space::Subset => Facts::between(0.0, 1.0).whole(true),
            Space::Counts => Facts::between(
                0.0,
                self.model
                    .graph
                    .facts(parameters[parameters.len() - 1])
                    .high(),
            )
            .whole(true),
            Space::Real | Space::PositiveDefinite | Space::SumZero => Facts::ANY,
        }
    }

    fn fill_structural_zeros(
        &self,
        law: Multivariate,
        parameters: &[Id],
        data: &mut [Option<f64>],
    ) {
        let graph = &self.model.graph;
        let known = |&list: &Id| {
            graph
                .values(list)
                .into_iter()
                .map(Value::known)
                .collect::<Vec<_>>()
        };
        let known: Vec<_> = parameters.iter().map(known).collect();
        for zero in law.structural_zeros(&known.iter().map(Vec::as_slice).collect::<Vec<_>>()) {
            data[zero].get_or_insert(0.0);
        }
    }
}

/// The datum, if some values of the unknown parameters, which are NaN, could give it.
fn possible_datum(
    law: Univariate,
    x: f64,
    parameters: &[f64],
    [low, high]: [f64; 2],
) -> Result<f64, String> {
    let is_whole = law.is_discrete() && law != Univariate::Pick;
    let x = if is_whole {
        as_integer(x).unwrap_or(x)
    } else {
        x
    };
    let (least, most) = law.support(parameters);
    let (low, high) = (
        least.unwrap_or(-INF).max(low).max(-INF),
        most.unwrap_or(INF).min(high).min(INF),
    );
    if x < low || x > high || !x.is_finite() || (is_whole && x != (x as i64) as f64) {
        return Err(outside(x, low, high, is_whole));
    }
    if !parameters.iter().any(|parameter| parameter.is_nan()) {
        law.check_value(x, parameters)
            .map_err(|why| why.to_string())?;
    }
    Ok(x)
}

fn outside(x: f64, low: f64, high: f64, whole: bool) -> String {
    let kind = if whole {
        "a whole number"
    } else {
        "a finite number"
    };
    let range = match (low.is_finite(), high.is_finite()) {
        (true, true) => format!(" from {} to {}", Readable(low), Readable(high)),
        (true, false) => format!(" of at least {}", Readable(low)),
        (false, true) => format!(" of at most {}", Readable(high)),
        (false, false) => String::new(),
    };
    format!("the value must be {kind}{range}, but is {}", Readable(x))
}
