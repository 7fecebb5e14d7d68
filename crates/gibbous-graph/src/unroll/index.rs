//! Reading parts of arrays, at fixed or unknown positions.

use std::ops::Range;

use gibbous_expr::{Id, Node, Value};
use gibbous_math::Readable;
use gibbous_syntax::{Error, Span};
use smallvec::SmallVec;

use super::evaluate::{Operand, as_integer};
use super::resolve::{Reference, Term};
use super::{Attempt, Progress, Stop, Task, Unroller};
use crate::Element;
use crate::variable::{Dims, describe_shape, dropped, elements_of, suggestion};

/// Positions along one dimension, from 0.
#[derive(Clone, Debug)]
pub(super) enum Index {
    Span {
        start: usize,
        len: usize,
    },
    Many(Vec<usize>),
    /// One of `len` positions from `start`. `choice` counts them from 1, and is invalid outside.
    Random {
        choice: Value,
        start: usize,
        len: usize,
    },
}

type Indices = SmallVec<[Index; 4]>;

/// A variable, a box within it, and which dimensions choose among lists.
pub(super) type SliceKey = (usize, SmallVec<[(u32, u32); 4]>, u64);

impl Index {
    /// The extent of the result along this dimension.
    pub(super) fn len(&self) -> usize {
        match self {
            Index::Span { len, .. } => *len,
            Index::Many(positions) => positions.len(),
            Index::Random { .. } => 1,
        }
    }

    fn is_random(&self) -> bool {
        matches!(self, Index::Random { .. })
    }

    /// Every position that it may stand for.
    fn positions(&self) -> impl Iterator<Item = usize> {
        let (range, list): (Range<usize>, &[usize]) = match self {
            Index::Span { start, len } | Index::Random { start, len, .. } => {
                (*start..start + len, &[])
            }
            Index::Many(positions) => (0..0, positions),
        };
        range.chain(list.iter().copied())
    }
}

/// The indices that result from fixing, in every way, those for which `is_fixed` holds.
fn each_fixing(indices: &[Index], is_fixed: impl Fn(&Index) -> bool) -> Vec<Indices> {
    let mut all = vec![Indices::from(indices)];
    for (axis, index) in indices
        .iter()
        .enumerate()
        .filter(|(_, index)| is_fixed(index))
    {
        let fixed_at = |start: usize| {
            all.iter().cloned().map(move |mut indices| {
                indices[axis] = Index::Span { start, len: 1 };
                indices
            })
        };
        all = index.positions().flat_map(fixed_at).collect();
    }
    all
}

fn shape(indices: &[Index]) -> Dims {
    indices
        .iter()
        .map(Index::len)
        .filter(|&len| len != 1)
        .collect()
}

impl Unroller<'_> {
    pub(super) fn index(&mut self, name: &str, term: &Term, extent: usize) -> Attempt<Index> {
        if let Some((first, last)) = self.range_ends(term)? {
            if last < first {
                return self.fail(
                    term.span,
                    format!("the index {first}:{last} of `{name}` is empty"),
                );
            }
            let (start, end) = (
                self.position(name, first, extent, term)?,
                self.position(name, last, extent, term)?,
            );
            return Ok(Index::Span {
                start,
                len: end + 1 - start,
            });
        }
        match self.evaluate(term)? {
            Operand::Scalar(value) => match value.known() {
                Some(number) => Ok(Index::Span {
                    start: self.position(name, number, extent, term)?,
                    len: 1,
                }),
                None => self.random_index(name, value, extent, term),
            },
            array if array.values().is_empty() => {
                self.fail(term.span, format!("this index of `{name}` is empty"))
            }
            array => {
                let position = |value: &Value| match value.known() {
                    Some(number) => self.position(name, number, extent, term),
                    None => self.fail(
                        term.span,
                        format!("an unknown index of `{name}` must be a scalar"),
                    ),
                };
                array
                    .values()
                    .iter()
                    .map(position)
                    .collect::<Attempt<_>>()
                    .map(Index::Many)
            }
        }
    }

    #[inline]
    fn position(&self, name: &str, number: f64, extent: usize, term: &Term) -> Attempt<usize> {
        match as_integer(number) {
            Some(index) if index >= 1.0 && index <= extent.min(super::MOST_NODES) as f64 => {
                Ok(index as usize - 1)
            }
            _ => Err(self.bad_position(name, number, extent, term).into()),
        }
    }

    #[cold]
    fn bad_position(&self, name: &str, number: f64, extent: usize, term: &Term) -> Error {
        let problem = match as_integer(number) {
            None => "is not a whole number".to_owned(),
            Some(index) if index < 1.0 => "is below 1, where indices start".to_owned(),
            Some(_) if extent == usize::MAX => {
                format!("is past the limit of {} nodes", super::MOST_NODES)
            }
            Some(_) => format!("is past its extent of {extent}"),
        };
        self.error(
            term.span,
            format!("the index {} of `{name}` {problem}", Readable(number)),
        )
    }

    fn random_index(
        &mut self,
        name: &str,
        value: Value,
        extent: usize,
        term: &Term,
    ) -> Attempt<Index> {
        let graph = &self.model.graph;
        let (facts, text) = (graph.facts_of(value), self.model.source.excerpt(term.span));
        if !facts.integer {
            let message =
                format!("an index of `{name}` must be a whole number, but `{text}` is continuous");
            return Err(self
                .error(term.span, message)
                .help("use `round` or `trunc`, or a discrete distribution")
                .into());
        }
        let (low, high) = (facts.low().max(1.0), facts.high().min(extent as f64));
        // The range of an expression may be wider than its values, so only a bare unknown is refused.
        let is_bare = value
            .node()
            .is_some_and(|node| matches!(graph.node(node), Node::Input(_)));
        if low > high
            || (is_bare
                && (facts.high() - facts.low()).is_finite()
                && (low, high) != (facts.low(), facts.high()))
        {
            let stray = if facts.low() < 1.0 {
                facts.low()
            } else {
                facts.high()
            };
            return self.fail(
                term.span,
                format!(
                    "`{text}` can be {stray}, but this index of `{name}` runs from 1 to {extent}"
                ),
            );
        }
        Ok(Index::Random {
            choice: value.shifted(1.0 - low),
            start: low as usize - 1,
            len: (high - low) as usize + 1,
        })
    }

    /// Fails unless there is an index for each dimension. Files lose extents of 1, so those may differ.
    pub(super) fn check_rank(
        &self,
        reference: &Reference,
        given: usize,
        dims: &[usize],
    ) -> Attempt<()> {
        let is_inferred = self.model.variables[reference.variable].dims.is_empty();
        let forgiven = !is_inferred
            && (given > dims.len() && dims == [1]
                || given < dims.len() && dims[given..].iter().all(|&extent| extent == 1));
        if given == dims.len() || forgiven {
            return Ok(());
        }
        let (name, rank) = (&self.block.names[reference.variable], dims.len());
        let noun = |n: usize| if n == 1 { "index" } else { "indices" };
        self.fail(
            reference.span,
            format!("`{name}` needs {rank} {}, but has {given} here", noun(rank)),
        )
    }

    fn require_dims(&mut self, reference: &Reference) -> Attempt<()> {
        let variable = reference.variable;
        let is_declared = self.block.declarations.contains_key(&variable);
        let has_dims = !self.model.variables[variable].dims.is_empty();
        if self.layouts[variable] != Progress::Done
            && (!has_dims || (is_declared && self.layouts[variable] == Progress::Untried))
        {
            return self.block_on(Task::Layout(variable));
        }
        if has_dims {
            return Ok(());
        }
        let name = &self.block.names[variable];
        let error = self.error(
            reference.span,
            format!("`{name}` is neither in the data nor defined in the model"),
        );
        let defined = self
            .model
            .variables
            .iter()
            .filter(|other| other.is_defined_by_model || !other.dims.is_empty());
        let help = match self.definers[variable].is_empty() {
            true => suggestion(name, defined.map(|other| other.name())),
            false => Some("the loops that would define it are empty".to_owned()),
        };
        Err(help.into_iter().fold(error, Error::help).into())
    }

    pub(super) fn indices(&mut self, reference: &Reference) -> Attempt<Indices> {
        if self.layouts[reference.variable] != Progress::Done
            || self.model.variables[reference.variable].dims.is_empty()
        {
            self.require_dims(reference)?;
        }
        let dims = self.model.variables[reference.variable].dims.clone();
        let terms = reference.indices.as_deref().unwrap_or_default();
        if reference.indices.is_some() && terms.len() != dims.len() {
            self.check_rank(reference, terms.len(), &dims)?;
        }
        self.indices_within(&self.block.names[reference.variable], terms, &dims)
    }

    fn indices_within(
        &mut self,
        name: &str,
        terms: &[Option<Term>],
        dims: &[usize],
    ) -> Attempt<Indices> {
        let mut indices = Indices::new();
        for axis in 0..terms.len().max(dims.len()) {
            let extent = dims.get(axis).copied().unwrap_or(1);
            indices.push(match terms.get(axis) {
                Some(Some(term)) => self.index(name, term, extent)?,
                _ => Index::Span {
                    start: 0,
                    len: extent,
                },
            });
        }
        Ok(indices)
    }

    pub(super) fn read(&mut self, reference: &Reference) -> Attempt<Operand> {
        let indices = self.indices(reference)?;
        let (mut element, mut stride) = (Some(0), 1);
        for (index, extent) in indices
            .iter()
            .zip(&self.model.variables[reference.variable].dims)
        {
            element = match (element, index) {
                (Some(element), Index::Span { start, len: 1 }) => Some(element + start * stride),
                _ => None,
            };
            stride *= extent;
        }
        if let Some(element) = element {
            return self.element(reference, element, false).map(Operand::Scalar);
        }
        let values = if indices.iter().any(Index::is_random) {
            let choice = self.combined_choice(&indices);
            let tables = each_fixing(&indices, |index| !index.is_random());
            let tables = tables
                .iter()
                .map(|table| self.slice_list(reference, table))
                .collect::<Attempt<Vec<_>>>()?;
            tables
                .into_iter()
                .map(|table| self.model.graph.select(choice, table))
                .collect()
        } else {
            self.elements(reference, &indices, false)?
        };
        Ok(Operand::array(&shape(&indices), values))
    }

    /// An array as one node, however long: a list or, if `may_select`, a selection among lists.
    pub(super) fn read_whole(
        &mut self,
        reference: &Reference,
        may_select: bool,
    ) -> Attempt<(Id, Dims)> {
        let indices = self.indices(reference)?;
        let dims = shape(&indices);
        if !indices.iter().any(Index::is_random) {
            return Ok((self.slice_list(reference, &indices)?, dims));
        }
        if !may_select {
            let operand = self.read(reference)?;
            return Ok((self.model.graph.list_of(operand.values()), dims));
        }
        let key = slice_key(reference, &indices, true);
        let table = match key.as_ref().and_then(|key| self.slices.get(key)) {
            Some(&table) => table,
            None => {
                let mut rows = Vec::new();
                for row in each_fixing(&indices, Index::is_random) {
                    let values = self.elements(reference, &row, true)?;
                    rows.push(self.model.graph.list_of(&values));
                }
                let table = self.model.graph.list(&rows);
                self.slices.extend(key.map(|key| (key, table)));
                table
            }
        };
        let choice = self.combined_choice(&indices);
        let selection = self.model.graph.select(choice, table);
        Ok((self.model.graph.id(selection), dims))
    }

    /// One index over all the combinations of the unknown ones, in storage order.
    fn combined_choice(&mut self, indices: &[Index]) -> Value {
        let graph = &mut self.model.graph;
        let several = indices.iter().filter(|index| index.is_random()).count() > 1;
        let (mut combined, mut stride) = (Value::ONE, 1.0);
        for index in indices {
            let &Index::Random {
                mut choice, len, ..
            } = index
            else {
                continue;
            };
            let facts = graph.facts_of(choice);
            if several && (facts.low() < 1.0 || facts.high() > len as f64) {
                // A stray index must be invalid, not spill into the next dimension.
                let identity = graph.list_of(
                    &(1..=len)
                        .map(|k| Value::constant(k as f64))
                        .collect::<Vec<_>>(),
                );
                choice = graph.select(choice, identity);
            }
            combined = graph.add(combined, choice.shifted(-1.0).scaled(stride));
            stride *= len as f64;
        }
        combined
    }

    /// The list of all the elements that the indices may stand for. Long ones are built once.
    fn slice_list(&mut self, reference: &Reference, indices: &[Index]) -> Attempt<Id> {
        let key = slice_key(reference, indices, false);
        if let Some(&list) = key.as_ref().and_then(|key| self.slices.get(key)) {
            return Ok(list);
        }
        let values = self.elements(reference, indices, indices.iter().any(Index::is_random))?;
        let list = self.model.graph.list_of(&values);
        self.slices.extend(key.map(|key| (key, list)));
        Ok(list)
    }

    fn elements(
        &mut self,
        reference: &Reference,
        indices: &[Index],
        allow_holes: bool,
    ) -> Attempt<Vec<Value>> {
        self.check_size(
            indices.iter().map(|index| index.len() as f64).product(),
            reference.span,
        )?;
        let elements = elements_of(
            &self.model.variables[reference.variable].dims,
            indices.iter().map(Index::positions),
        );
        let mut values = Vec::with_capacity(elements.len());
        for &element in &elements {
            match self.element(reference, element, allow_holes) {
                Ok(value) => values.push(value),
                // All that block are gathered in one pass, or a long sum would take quadratic time.
                Err(Stop::Blocked) if self.layouts[reference.variable] == Progress::Done => {}
                Err(stop) => return Err(stop),
            }
        }
        if values.len() < elements.len() {
            Err(Stop::Blocked)
        } else {
            Ok(values)
        }
    }

    #[inline]
    fn element(
        &mut self,
        reference: &Reference,
        element: usize,
        allow_hole: bool,
    ) -> Attempt<Value> {
        match self.model.variables[reference.variable].element(element) {
            Element::Number(number) => Ok(Value::constant(number)),
            Element::Node(node) => Ok(self.model.graph.value(node)),
            Element::Undefined => self.missing_element(reference, element, allow_hole),
        }
    }

    fn missing_element(
        &mut self,
        reference: &Reference,
        element: usize,
        allow_hole: bool,
    ) -> Attempt<Value> {
        let variable = &self.model.variables[reference.variable];
        if self.layouts[reference.variable] != Progress::Done {
            return self.block_on(Task::Layout(reference.variable));
        }
        if let Some(instance) = variable.cells.get(element).and_then(|cell| cell.claimant()) {
            return self.block_on(self.instance_task(reference.variable, instance));
        }
        if allow_hole {
            return Ok(Value::constant(f64::NAN));
        }
        let name = variable.element_name(element);
        if variable.is_defined_by_model {
            return self.fail(
                reference.span,
                format!("`{name}` is used here, but nothing defines it"),
            );
        }
        let error = self.error(
            reference.span,
            format!("`{name}` is used here, but is missing (NA) in the data"),
        );
        Err(error
            .help("give it a value, or a distribution so that it is imputed")
            .into())
    }

    /// `f(x)[i]`.
    pub(super) fn index_into(
        &mut self,
        value: &Operand,
        terms: &[Option<Term>],
        span: Span,
    ) -> Attempt<Operand> {
        let mut dims = if terms.len() == value.dims().len() {
            value.dims().into()
        } else {
            dropped(value.dims())
        };
        dims.extend(dims.is_empty().then_some(1));
        if terms.len() != dims.len() {
            return self.fail(
                span,
                format!(
                    "{} cannot take {} indices",
                    describe_shape(&dims),
                    terms.len()
                ),
            );
        }
        let source = self.model.source.clone();
        let indices = self.indices_within(source.excerpt(span), terms, &dims)?;
        let choice = self.combined_choice(&indices);
        let graph = &mut self.model.graph;
        let select = |table: Indices| {
            let elements = elements_of(&dims, table.iter().map(Index::positions));
            let table = graph.list_of(
                &elements
                    .into_iter()
                    .map(|k| value.values()[k])
                    .collect::<Vec<_>>(),
            );
            graph.select(choice, table)
        };
        Ok(Operand::array(
            &shape(&indices),
            each_fixing(&indices, |index| !index.is_random())
                .into_iter()
                .map(select)
                .collect(),
        ))
    }
}

/// `None` for slices too short or too irregular to be worth remembering.
fn slice_key(reference: &Reference, indices: &[Index], nested: bool) -> Option<SliceKey> {
    let span = |index: &Index| match *index {
        Index::Span { start, len } | Index::Random { start, len, .. } => {
            Some((start as u32, len as u32))
        }
        Index::Many(_) => None,
    };
    let spans: SmallVec<_> = indices.iter().map(span).collect::<Option<_>>()?;
    let random = indices
        .iter()
        .fold(0u64, |bits, index| bits << 1 | u64::from(index.is_random()));
    let is_long = spans
        .iter()
        .map(|&(_, len): &(u32, u32)| len as usize)
        .product::<usize>()
        >= 8;
    is_long.then_some((reference.variable, spans, random << 1 | u64::from(nested)))
}
