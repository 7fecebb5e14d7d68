//! The extents of each variable, and which turn of which relation defines each element.

use gibbous_syntax::Error;
use smallvec::{SmallVec, smallvec};

use super::index::Index;
use super::resolve::{Definition, Reference, Term};
use super::{Attempt, Progress, Stop, Task, Unroller};
use crate::variable::{Cell, Dims, describe_shape, dropped};
use crate::{Element, Law};

/// The box of elements on the left of a relation.
pub(super) struct Target {
    pub(super) variable: usize,
    pub(super) corners: [usize; 2],
    pub(super) dims: Dims,
}

impl Unroller<'_> {
    pub(super) fn lay_out(&mut self, variable: usize) -> Attempt<()> {
        let definers = self.definers[variable].clone();
        for &relation in &definers {
            self.relation = Some(relation);
            self.counters.clear();
            self.turns[relation] = Default::default();
            let mut count = self.instance_count;
            self.count_turns(relation, &mut count)?;
            self.list_turns(relation)?;
        }
        if !self.blockers.is_empty() {
            return Err(Stop::Blocked);
        }
        self.apply_declaration(variable)?;
        if self.model.variables[variable].dims.is_empty() {
            self.model.variables[variable].dims = self.infer_dims(&definers)?;
        }
        let Some(&first) = definers.first() else {
            return Ok(());
        };
        let size = self.model.variables[variable]
            .dims
            .iter()
            .map(|&extent| extent as f64)
            .product();
        let size = self.check_size(size, self.block.relations[first].span)?;
        self.model.variables[variable].cells = vec![Cell::EMPTY; size];

        let mut instance = self.instance_count as u32;
        for &relation in &definers {
            self.turns[relation].first = instance;
            for turn in 0..self.turns[relation].progress.len() {
                self.enter(relation, turn);
                self.past_blockers(|unroller| unroller.claim(relation, instance))?;
                instance += 1;
            }
        }
        if !self.blockers.is_empty() {
            return Err(Stop::Blocked);
        }
        self.instance_count = instance as usize;
        Ok(())
    }

    /// Carries on where one turn is blocked, so that a single pass finds all that is needed.
    fn past_blockers<T>(
        &mut self,
        attempt: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Result<Option<T>, Error> {
        match attempt(self) {
            Ok(result) => Ok(Some(result)),
            Err(Stop::Blocked) => Ok(None),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// Refuses nested loops that are too long before any memory is spent on their turns.
    fn count_turns(&mut self, relation: usize, count: &mut usize) -> Attempt<()> {
        let loops = &self.block.relations[relation].loops;
        let Some(next) = loops.get(self.counters.len()) else {
            return Ok(());
        };
        let Some(values) = self.past_blockers(|unroller| unroller.loop_values(&next.range))? else {
            return Ok(());
        };
        if self.counters.len() + 1 == loops.len() {
            *count += values.len();
            return self.check_size(*count as f64, next.range.span).map(drop);
        }
        for value in values {
            self.counters.push(value);
            self.count_turns(relation, count)?;
            self.counters.pop();
        }
        Ok(())
    }

    fn list_turns(&mut self, relation: usize) -> Attempt<()> {
        let Some(next) = self.block.relations[relation]
            .loops
            .get(self.counters.len())
        else {
            let turns = &mut self.turns[relation];
            turns.counters.extend_from_slice(&self.counters);
            turns.progress.push(Progress::Untried);
            return Ok(());
        };
        let Some(values) = self.past_blockers(|unroller| unroller.loop_values(&next.range))? else {
            return Ok(());
        };
        for value in values {
            self.counters.push(value);
            self.list_turns(relation)?;
            self.counters.pop();
        }
        Ok(())
    }

    fn apply_declaration(&mut self, variable: usize) -> Attempt<()> {
        let Some((terms, span)) = self.block.declarations.get(&variable) else {
            return Ok(());
        };
        self.relation = None;
        let mut dims = Dims::new();
        for term in terms {
            let extent = self.fixed_integer(term, "a declared extent")?;
            if extent < 1.0 {
                return self.fail(
                    term.span,
                    format!("a declared extent must be at least 1, but is {extent}"),
                );
            }
            dims.push(self.check_size(extent, term.span)?);
        }
        let known = &self.model.variables[variable];
        if !known.dims.is_empty() && dropped(&known.dims) != dropped(&dims) {
            let (name, declared, given) = (
                &known.name,
                describe_shape(&dims),
                describe_shape(&known.dims),
            );
            return self.fail(
                *span,
                format!("`{name}` is declared as {declared}, but the data give {given}"),
            );
        }
        self.model.variables[variable].dims = if dims.is_empty() {
            [1].into_iter().collect()
        } else {
            dims
        };
        Ok(())
    }

    /// The largest index on the left. Where all are empty, the right side gives the extent.
    fn infer_dims(&mut self, definers: &[usize]) -> Attempt<Dims> {
        let mut dims = Dims::new();
        let used: Vec<_> = definers
            .iter()
            .copied()
            .filter(|&relation| !self.turns[relation].progress.is_empty())
            .collect();
        for &relation in &used {
            let target = &self.block.relations[relation].target;
            let Some(terms) = &target.indices else {
                continue;
            };
            if dims.is_empty() {
                dims.resize(terms.len(), 0);
            }
            self.enter(relation, 0);
            self.check_rank(target, terms.len(), &dims)?;
            for turn in 0..self.turns[relation].progress.len() {
                self.enter(relation, turn);
                for (extent, term) in dims.iter_mut().zip(terms) {
                    let Some(term) = term else { continue };
                    let end = self
                        .past_blockers(|unroller| unroller.left_index(target, term, usize::MAX))?;
                    *extent = end.map_or(*extent, |(start, len)| (start + len).max(*extent));
                }
            }
        }
        if !self.blockers.is_empty() {
            return Err(Stop::Blocked);
        }
        let Some(&relation) = used.first() else {
            return Ok(dims);
        };
        if dims.is_empty() || dims.contains(&0) {
            self.enter(relation, 0);
            let mut right = self.right_shape(relation)?;
            if dims.is_empty() {
                right.extend(right.is_empty().then_some(1));
                return Ok(right);
            }
            let mut right = right.into_iter();
            dims.iter_mut()
                .filter(|extent| **extent == 0)
                .for_each(|extent| *extent = right.next().unwrap_or(1));
        }
        Ok(dims)
    }

    fn right_shape(&mut self, relation: usize) -> Attempt<Dims> {
        let relation = &self.block.relations[relation];
        Ok(dropped(&match &relation.definition {
            Definition::Value(term) | Definition::Observable { call: term, .. } => {
                self.evaluate(term)?.dims().into()
            }
            Definition::Distribution {
                law: Law::Array(law),
                arguments,
                ..
            } => self.array_parameters(*law, arguments, relation.span)?.1,
            Definition::Distribution { .. } => Dims::new(),
        }))
    }

    fn left_index(
        &mut self,
        target: &Reference,
        term: &Term,
        extent: usize,
    ) -> Attempt<(usize, usize)> {
        let name = &self.block.names[target.variable];
        match self.index(name, term, extent)? {
            Index::Span { start, len } => Ok((start, len)),
            Index::Many(positions) if positions.windows(2).all(|pair| pair[1] == pair[0] + 1) => {
                Ok((positions[0], positions.len()))
            }
            Index::Many(_) => self.fail(
                term.span,
                format!("an index of `{name}` on the left must be one increasing range"),
            ),
            Index::Random { .. } => self.fail(
                term.span,
                format!("an index of `{name}` on the left must be fixed by the data"),
            ),
        }
    }

    /// The left side of a relation, at the present counters.
    pub(super) fn target(&mut self, relation: usize) -> Attempt<Target> {
        let reference = &self.block.relations[relation].target;
        let variable = reference.variable;
        let extents = self.model.variables[variable].dims.clone();
        let Some(terms) = &reference.indices else {
            return Ok(Target {
                variable,
                corners: [0, extents.iter().product::<usize>() - 1],
                dims: extents,
            });
        };
        self.check_rank(reference, terms.len(), &extents)?;
        let (mut corners, mut dims, mut stride) = ([0, 0], Dims::new(), 1);
        for (axis, term) in terms.iter().enumerate() {
            let extent = extents.get(axis).copied().unwrap_or(1);
            let (start, len) = match term {
                Some(term) => self.left_index(reference, term, extent)?,
                None => (0, extent),
            };
            corners = [
                corners[0] + start * stride,
                corners[1] + (start + len - 1) * stride,
            ];
            dims.push(len);
            stride *= extent;
        }
        Ok(Target {
            variable,
            corners,
            dims,
        })
    }

    pub(super) fn target_elements(&self, target: &Target) -> SmallVec<[usize; 4]> {
        match target.corners {
            [first, last] if first == last => smallvec![first],
            [first, last] => self.model.variables[target.variable]
                .box_elements(first, last)
                .into(),
        }
    }

    /// The left side of a relation by name, as exactly as it is known yet.
    pub(super) fn target_name(&mut self, relation: usize) -> String {
        let variable = self.block.relations[relation].target.variable;
        let target = if self.model.variables[variable].dims.is_empty() {
            None
        } else {
            self.target(relation).ok()
        };
        let variable = &self.model.variables[variable];
        target.map_or_else(
            || variable.name.clone(),
            |target| variable.box_name(target.corners[0], target.corners[1]),
        )
    }

    fn claim(&mut self, relation: usize, instance: u32) -> Attempt<()> {
        let target = self.target(relation)?;
        let text = &self.block.relations[relation];
        for element in self.target_elements(&target) {
            let variable = &self.model.variables[target.variable];
            if let Some(earlier) = variable.cells[element].claimant() {
                return Err(self.defined_twice(relation, element, earlier).into());
            }
            if let (Definition::Value(_), Element::Number(number)) =
                (&text.definition, variable.element(element))
            {
                let name = variable.element_name(element);
                let message = format!(
                    "`{name}` is computed with `<-`, but the data also give it as {number}"
                );
                return Err(self
                    .error(text.span, message)
                    .help("leave it out of the data, or make it NA there")
                    .into());
            }
            self.model.variables[target.variable].cells[element] = Cell::claimed_by(instance);
        }
        Ok(())
    }

    fn defined_twice(&self, relation: usize, element: usize, earlier: u32) -> Error {
        let text = &self.block.relations[relation];
        let variable = text.target.variable;
        let name = self.model.variables[variable].element_name(element);
        let error = self.error(text.span, format!("`{name}` is defined twice"));
        let definers = self.definers[variable]
            .iter()
            .take_while(|&&other| other <= relation);
        let other = definers
            .filter(|&&other| self.turns[other].first <= earlier)
            .last()
            .map_or(relation, |&other| other);
        if other == relation {
            return error.help(
                "an earlier turn of the loop defined it too: index it by every counter around it",
            );
        }
        let is_computed = |relation: usize| {
            matches!(
                self.block.relations[relation].definition,
                Definition::Value(_)
            )
        };
        let help = "to give transformed data a distribution, compute them in a `data { }` block before the model";
        let error = if is_computed(relation) == is_computed(other) {
            error
        } else {
            error.help(help)
        };
        error.note(format!(
            "it is also defined on line {}",
            self.model.source.line(self.block.relations[other].span)
        ))
    }

    /// The task that builds an instance which has claimed elements of `variable`.
    pub(super) fn instance_task(&self, variable: usize, instance: u32) -> Task {
        let definers = &self.definers[variable];
        let relation = definers
            [definers.partition_point(|&relation| self.turns[relation].first <= instance) - 1];
        Task::Instance {
            relation,
            turn: (instance - self.turns[relation].first) as usize,
        }
    }
}
