//! Building one turn of one relation.

use gibbous_expr::{Id, Value};
use gibbous_syntax::Span;

use super::evaluate::Operand;
use super::layout::Target;
use super::resolve::{Definition, Term, TermKind};
use super::{Attempt, Unroller};
use crate::model::{Statement, StoredFactor};
use crate::variable::{Cell, describe_shape, dropped};
use crate::{Element, Law};

impl Unroller<'_> {
    pub(super) fn define(&mut self, relation: usize, turn: usize) -> Attempt<()> {
        self.enter(relation, turn);
        let target = self.target(relation)?;
        let text = &self.block.relations[relation];
        self.check_size(0.0, text.span)?;
        match &text.definition {
            Definition::Value(term) => {
                let operand = self.evaluate(term)?;
                self.check_shape(&target, operand.dims(), "the right side", text.span)?;
                for (element, &value) in self
                    .target_elements(&target)
                    .into_iter()
                    .zip(operand.values())
                {
                    self.assign(target.variable, element, value);
                }
                Ok(())
            }
            Definition::Distribution {
                law: Law::Scalar(law),
                arguments,
                bounds,
            } => self.define_scalar(relation, &target, *law, arguments, bounds.as_ref()),
            Definition::Distribution {
                law: Law::Array(law),
                arguments,
                ..
            } => self.define_array(relation, &target, *law, arguments),
            Definition::Distribution { law, .. } => {
                unreachable!("{law:?} is an observable function")
            }
            Definition::Observable { law, call } => {
                self.define_observable(relation, &target, *law, call)
            }
        }
    }

    #[inline]
    pub(super) fn check_shape(
        &self,
        target: &Target,
        dims: &[usize],
        right: &str,
        span: Span,
    ) -> Attempt<()> {
        let both_scalar = dims.is_empty() && target.corners[0] == target.corners[1];
        if both_scalar || dropped(&target.dims) == dropped(dims) {
            return Ok(());
        }
        let (wanted, given) = (describe_shape(&target.dims), describe_shape(dims));
        let error = self.error(
            span,
            format!(
                "`{}` is {wanted}, but {right} gives {given}",
                self.name_of(target)
            ),
        );
        Err(if dims.is_empty() {
            error.help("define each element in a loop")
        } else {
            error
        }
        .into())
    }

    pub(super) fn name_of(&self, target: &Target) -> String {
        self.model.variables[target.variable].box_name(target.corners[0], target.corners[1])
    }

    pub(super) fn assign(&mut self, variable: usize, element: usize, value: Value) {
        let cell = match value.known() {
            Some(number) => {
                let variable = &mut self.model.variables[variable];
                variable.numbers.resize(variable.cells.len(), f64::NAN);
                variable.numbers[element] = number;
                Cell::EMPTY
            }
            None => Cell::of(self.model.graph.id(value)),
        };
        self.model.variables[variable].cells[element] = cell;
    }

    pub(super) fn datum(&self, variable: usize, element: usize) -> Option<f64> {
        match self.model.variables[variable].element(element) {
            Element::Number(number) => Some(number),
            _ => None,
        }
    }

    pub(super) fn push_factor(
        &mut self,
        relation: usize,
        law: Law,
        corners: [usize; 2],
        arguments: &[Id],
    ) -> &mut StoredFactor {
        let (text, model) = (&self.block.relations[relation], &mut self.model);
        let statement = *self.turns[relation].statement.get_or_insert_with(|| {
            let bounds = match &text.definition {
                Definition::Distribution { bounds, .. } => bounds.as_ref().map(|(kind, _)| *kind),
                _ => None,
            };
            model.statements.push(Statement {
                variable: text.target.variable as u32,
                law,
                bounds,
                span: text.span,
            });
            model.statements.len() as u32 - 1
        });
        let start = model.arguments.len() as u32;
        model.arguments.extend_from_slice(arguments);
        model.factors.push_mut(StoredFactor {
            statement,
            corners: corners.map(|corner| corner as u32),
            arguments: start,
            is_observed: true,
            is_censored: false,
            is_informative: false,
            is_absorbed: false,
        })
    }

    fn define_observable(
        &mut self,
        relation: usize,
        target: &Target,
        law: Law,
        call: &Term,
    ) -> Attempt<()> {
        let elements = self.target_elements(target);
        let TermKind::Call {
            name, arguments, ..
        } = &call.kind
        else {
            unreachable!("resolved as a call")
        };
        let is_all_observed = elements
            .iter()
            .all(|&element| self.datum(target.variable, element).is_some());
        let operands = self.evaluate_all(arguments)?;
        // An observed interval is a pair of bounds: its count is never needed.
        let result = match operands[0] {
            Operand::Scalar(_) if law == Law::Interval && is_all_observed => {
                Operand::Scalar(Value::ZERO)
            }
            _ => self.evaluate(call)?,
        };
        self.check_shape(target, result.dims(), &format!("`{name}`"), call.span)?;
        for (k, element) in elements.into_iter().enumerate() {
            let Some(datum) = self.datum(target.variable, element) else {
                self.assign(target.variable, element, result.values()[k]);
                continue;
            };
            let graph = &mut self.model.graph;
            let mut argument =
                |operand: &Operand| graph.id(operand.values()[k.min(operand.values().len() - 1)]);
            let mut arguments = match law {
                Law::Sum => vec![argument(&result)],
                Law::Round => vec![argument(&operands[0]), argument(&operands[1])],
                _ => vec![argument(&operands[0]), graph.list_of(operands[1].values())],
            };
            let cuts = operands.get(1).map_or(0, |cuts| cuts.values().len());
            if law == Law::Interval
                && !(datum.fract() == 0.0 && (0.0..=cuts as f64).contains(&datum))
            {
                let name = self.name_of(target);
                return self.fail(
                    call.span,
                    format!("`{name}` is {datum}, but must be a whole number from 0 to {cuts}"),
                );
            }
            arguments.insert(0, self.model.graph.id(Value::constant(datum)));
            self.push_factor(relation, law, [element; 2], &arguments);
        }
        Ok(())
    }
}
