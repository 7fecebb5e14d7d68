//! Turning text and data into a [`Model`].
//!
//! Relations may come in any order, and a loop's bounds may be defined by other relations. So work
//! is driven by demand: a task that reads something unfinished names it and is tried again later.
//! The stack of tasks is explicit, since a chain of a million nodes is an ordinary model.

mod array_function;
mod builtin;
mod define;
mod elementwise;
mod evaluate;
mod index;
mod layout;
mod resolve;
mod stochastic;

use std::collections::BTreeMap;

use foldhash::HashMap;
use gibbous_expr::{Graph, Id};
use gibbous_math::{Key, Stream};
use gibbous_syntax::{Array, Data, Error, Source, Span, parse_model};
use smallvec::SmallVec;

use self::evaluate::Operand;
use self::index::SliceKey;
use self::resolve::{Block, resolve};
use crate::{Element, Model, Variable};

/// The most relation instances, and the most elements of one array.
const MOST_NODES: usize = 100_000_000;
/// The most nodes and operands in the graph.
const LARGEST_GRAPH: usize = 1_000_000_000;

/// Larger arrays that are only data are let go once the graph has their numbers.
const LARGEST_KEPT_DATA: usize = 100_000;

impl Model {
    /// Unrolls a model. `seed` matters only if a `data` block draws at random.
    pub fn compile(source: &Source, data: Data, seed: u64) -> Result<Model, Error> {
        let program = parse_model(source)?;
        let mut warnings = data.warnings().to_vec();
        let data_block = resolve(source, &program.declarations, &program.data)?;
        let model_block = resolve(source, &program.declarations, &program.model)?;
        let is_used = |name: &String| {
            [&data_block, &model_block]
                .iter()
                .any(|block| block.names.contains(name))
        };
        if let Some(error) = data_block
            .names
            .iter()
            .chain(&model_block.names)
            .find_map(|name| data.unusable(name))
        {
            return Err(error.clone());
        }
        let mut arrays: BTreeMap<String, Array> = data.into_iter().collect();
        let unused: Vec<_> = arrays
            .keys()
            .filter(|name| !is_used(name))
            .cloned()
            .collect();
        if !unused.is_empty() {
            warnings.push(format!(
                "the model does not use these data: {}",
                unused.join(", ")
            ));
        }

        let rng = Key::new(seed)
            .with(u64::from_le_bytes(*b"the data"))
            .stream();
        for variable in Unroller::new(source, &data_block, &mut arrays, Some(rng))
            .run()?
            .variables
        {
            let number = |element| match variable.element(element) {
                Element::Number(number) => number,
                _ => f64::NAN,
            };
            if !variable.dims.is_empty() {
                let array = Array {
                    dims: variable.dims.to_vec(),
                    values: (0..variable.size()).map(number).collect(),
                };
                arrays.insert(variable.name, array);
            }
        }
        let mut model = Unroller::new(source, &model_block, &mut arrays, None).run()?;
        model.warnings = warnings;
        model.fingerprint = fingerprint(&model);
        for variable in model
            .variables
            .iter_mut()
            .filter(|variable| !variable.is_defined_by_model && variable.size() > LARGEST_KEPT_DATA)
        {
            variable.numbers = Vec::new();
        }
        model.graph.freeze();
        model.mark_informative()?;
        Ok(model)
    }
}

fn fingerprint(model: &Model) -> u64 {
    let text = model
        .source
        .text()
        .split_whitespace()
        .flat_map(|word| word.bytes().chain([b' ']));
    let mut key = text.fold(Key::new(0), |key, byte| key.with(byte.into()));
    for variable in &model.variables {
        key = variable
            .dims
            .iter()
            .fold(key, |key, &extent| key.with(extent as u64));
        let numbers = variable
            .numbers
            .iter()
            .enumerate()
            .filter(|(_, number)| !number.is_nan());
        key = numbers.fold(key, |key, (element, number)| {
            key.with(number.to_bits() ^ element as u64)
        });
    }
    key.as_number().to_bits()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Task {
    /// Find a variable's extents, and which instance defines each element.
    Layout(usize),
    /// Build one turn of one relation.
    Instance { relation: usize, turn: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Untried,
    Waiting,
    Done,
}

/// Why a task stopped short.
enum Stop {
    /// It needs the tasks in [`Unroller::blockers`] first.
    Blocked,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Stop::Failed(error)
    }
}

type Attempt<T> = Result<T, Stop>;
type Counters = SmallVec<[i32; 6]>;

/// The turns of one relation's loops.
#[derive(Default)]
struct Turns {
    /// The counters of every turn, end to end.
    counters: Vec<i32>,
    progress: Vec<Progress>,
    /// The number of its first instance among all.
    first: u32,
    /// Its place among the model's statements, once it has made a factor.
    statement: Option<u32>,
}

struct Unroller<'a> {
    block: &'a Block,
    model: Model,
    /// For each variable, the relations that define parts of it.
    definers: Vec<Vec<usize>>,
    layouts: Vec<Progress>,
    turns: Vec<Turns>,
    instance_count: usize,
    blockers: Vec<Task>,
    /// The relation in hand, and the values of its counters.
    relation: Option<usize>,
    counters: Counters,
    /// Array functions that do not depend on all the counters around them, such as `mean(x[])`.
    invariants: HashMap<(u32, u32, Counters), Operand>,
    slices: HashMap<SliceKey, Id>,
    /// Only in a `data` block, where `~` draws at once.
    rng: Option<Stream>,
}

impl<'a> Unroller<'a> {
    fn new(
        source: &Source,
        block: &'a Block,
        data: &mut BTreeMap<String, Array>,
        rng: Option<Stream>,
    ) -> Self {
        let mut definers = vec![Vec::new(); block.names.len()];
        for (index, relation) in block.relations.iter().enumerate() {
            definers[relation.target.variable].push(index);
        }
        let variable = |(name, definers): (&String, &Vec<usize>)| {
            let (dims, numbers) = data
                .remove(name)
                .map(|array| (array.dims.into(), array.values))
                .unwrap_or_default();
            Variable {
                name: name.clone(),
                dims,
                numbers,
                cells: Vec::new(),
                is_defined_by_model: !definers.is_empty(),
            }
        };
        let model = Model {
            source: source.clone(),
            graph: Graph::default(),
            variables: block.names.iter().zip(&definers).map(variable).collect(),
            statements: Vec::new(),
            factors: Vec::new(),
            arguments: Vec::new(),
            unknowns: Vec::new(),
            warnings: Vec::new(),
            fingerprint: 0,
        };
        Unroller {
            block,
            model,
            definers,
            layouts: vec![Progress::Untried; block.names.len()],
            turns: block.relations.iter().map(|_| Turns::default()).collect(),
            instance_count: 0,
            blockers: Vec::new(),
            relation: None,
            counters: Counters::new(),
            invariants: HashMap::default(),
            slices: HashMap::default(),
            rng,
        }
    }

    fn run(mut self) -> Result<Model, Error> {
        let mut stack = Vec::new();
        for variable in self.parents_first() {
            self.complete(Task::Layout(variable), &mut stack)?;
            for relation in self.definers[variable].clone() {
                for turn in 0..self.turns[relation].progress.len() {
                    self.complete(Task::Instance { relation, turn }, &mut stack)?;
                }
            }
        }
        Ok(self.model)
    }

    /// The variables, each after those it reads except around cycles. Few tasks block in this order.
    fn parents_first(&self) -> Vec<usize> {
        let count = self.block.names.len();
        let (mut order, mut seen) = (Vec::new(), vec![false; count]);
        let mut stack: Vec<_> = (0..count).rev().map(|variable| (variable, false)).collect();
        while let Some((variable, parents_done)) = stack.pop() {
            if parents_done {
                order.push(variable);
            } else if !std::mem::replace(&mut seen[variable], true) {
                stack.push((variable, true));
                let reads = self.definers[variable]
                    .iter()
                    .flat_map(|&relation| &self.block.relations[relation].reads);
                stack.extend(reads.rev().map(|&parent| (parent, false)));
            }
        }
        order
    }

    fn progress(&mut self, task: Task) -> &mut Progress {
        match task {
            Task::Layout(variable) => &mut self.layouts[variable],
            Task::Instance { relation, turn } => &mut self.turns[relation].progress[turn],
        }
    }

    fn complete(&mut self, goal: Task, stack: &mut Vec<Task>) -> Result<(), Error> {
        stack.push(goal);
        while let Some(&task) = stack.last() {
            if *self.progress(task) == Progress::Done {
                stack.pop();
                continue;
            }
            *self.progress(task) = Progress::Waiting;
            let attempt = match task {
                Task::Layout(variable) => self.lay_out(variable),
                Task::Instance { relation, turn } => self.define(relation, turn),
            };
            match attempt {
                Ok(()) => *self.progress(task) = Progress::Done,
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Blocked) => {
                    while let Some(blocker) = self.blockers.pop() {
                        if *self.progress(blocker) == Progress::Waiting {
                            return Err(self.cycle(blocker, stack));
                        }
                        stack.push(blocker);
                    }
                }
            }
        }
        Ok(())
    }

    fn cycle(&mut self, start: Task, stack: &[Task]) -> Error {
        let from = stack.iter().rposition(|&task| task == start).unwrap_or(0);
        let mut tasks = stack[from..].to_vec();
        tasks.retain(|&task| *self.progress(task) == Progress::Waiting);
        let mut names: Vec<_> = tasks
            .iter()
            .take(8)
            .map(|&task| self.task_name(task))
            .collect();
        names.extend((tasks.len() > 8).then(|| "...".to_owned()));
        names.push(names[0].clone());
        names.dedup();
        let relation = match start {
            Task::Layout(variable) => self.definers[variable].first().copied(),
            Task::Instance { relation, .. } => Some(relation),
        };
        let span = relation.map_or_else(Span::default, |relation| {
            self.block.relations[relation].span
        });
        let error =
            Error::new(format!("`{}` depends on itself", names[0])).at(&self.model.source, span);
        if names.len() > 1 {
            error.note(format!(
                "each of these needs the next: {}",
                names.join(", ")
            ))
        } else {
            error
        }
    }

    fn task_name(&mut self, task: Task) -> String {
        match task {
            Task::Layout(variable) => self.model.variables[variable].name.clone(),
            Task::Instance { relation, turn } => {
                self.enter(relation, turn);
                self.target_name(relation)
            }
        }
    }

    fn enter(&mut self, relation: usize, turn: usize) {
        let depth = self.block.relations[relation].loops.len();
        self.relation = Some(relation);
        self.counters.clear();
        self.counters
            .extend_from_slice(&self.turns[relation].counters[turn * depth..][..depth]);
    }

    fn block_on<T>(&mut self, task: Task) -> Attempt<T> {
        self.blockers.push(task);
        Err(Stop::Blocked)
    }

    /// An error at `span`, with the values of the loop counters.
    #[cold]
    fn error(&self, span: Span, message: impl Into<String>) -> Error {
        let error = Error::new(message).at(&self.model.source, span);
        let loops = self
            .relation
            .iter()
            .flat_map(|&relation| &self.block.relations[relation].loops);
        let counters: Vec<_> = loops
            .zip(&self.counters)
            .map(|(each, value)| format!("{} = {value}", each.counter))
            .collect();
        if counters.is_empty() {
            error
        } else {
            error.note(format!("where {}", counters.join(", ")))
        }
    }

    #[cold]
    fn fail<T>(&self, span: Span, message: impl Into<String>) -> Attempt<T> {
        Err(self.error(span, message).into())
    }

    /// Refuses what would exhaust memory, before trying.
    fn check_size(&self, size: f64, span: Span) -> Attempt<usize> {
        if size > MOST_NODES as f64 || self.model.graph.size() > LARGEST_GRAPH {
            return self.fail(
                span,
                format!("this makes the model larger than the limit of {MOST_NODES} nodes"),
            );
        }
        Ok(size as usize)
    }
}
