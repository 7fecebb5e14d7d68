//! Ordering nodes by depth, and turning each group of like nodes into instructions.

use foldhash::HashMap;
use gibbous_simd::WIDTH;

use super::{Column, Cost, Instruction, Load, Memory, Program, Run, Slot, Summation};
use crate::{Binary, Function, Graph, Id, Node, Unary};

/// Fewer nodes than this are faster one at a time.
pub(super) const FEWEST_IN_COLUMN: usize = 4;
/// Consecutive operands are worth an instruction of their own from this many on.
const FEWEST_IN_RUN: usize = 24;
/// An operand with this many users is worth instructions of its own, which read it once.
const FEWEST_BROADCAST: u32 = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    Unary(Unary),
    Binary(Binary),
    Sum,
    Select,
    Call,
}

/// Groups are emitted in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Group {
    varying: bool,
    depth: u32,
    kind: Kind,
}

pub(super) struct Compiler<'a> {
    pub(super) graph: &'a Graph,
    pub(super) summation: Summation,
    pub(super) program: Program,
    pub(super) weights: Vec<f64>,
    pub(super) slots: Vec<Slot>,
    /// Where the column that holds each node starts; 0 for one that stands alone.
    columns: Vec<Slot>,
    /// How many nodes of the group in hand use each node; otherwise zero.
    pub(super) uses: Vec<u32>,
    tables: HashMap<Id, Run>,
    next_slot: Slot,
    /// The first slot that the body writes.
    first_varying: Slot,
    /// Room for the arguments of any one call.
    buffer: Slot,
    in_body: bool,
}

impl Program {
    /// `position` says where in the point the varying input of a state slot is.
    pub fn compile(
        graph: &Graph,
        outputs: &[Id],
        position: impl Fn(u32) -> u32,
        summation: Summation,
    ) -> Program {
        let mut needed = vec![false; graph.len()];
        outputs
            .iter()
            .for_each(|output| needed[output.index()] = true);
        let mut nodes = Vec::new();
        for id in (0..graph.len()).rev().map(Id::new) {
            if needed[id.index()] {
                graph.for_each_operand(id, |operand| needed[operand.index()] = true);
                nodes.push(id);
            }
        }
        nodes.reverse();

        let mut compiler = Compiler {
            graph,
            summation,
            program: Program {
                constants: vec![0.0],
                ..Program::default()
            },
            weights: Vec::new(),
            slots: vec![0; graph.len()],
            columns: vec![0; graph.len()],
            uses: vec![0; graph.len()],
            tables: HashMap::default(),
            next_slot: 0,
            first_varying: Slot::MAX,
            buffer: 0,
            in_body: false,
        };
        compiler.place_constants(&nodes);
        compiler.program.fixed_inputs = compiler.place_inputs(&nodes, false, |slot| slot);
        let groups = group(graph, &nodes);
        let (fixed, varying) = groups.split_at(groups.partition_point(|(group, _)| !group.varying));
        fixed
            .iter()
            .for_each(|(group, members)| compiler.emit_group(group.kind, members));
        compiler.in_body = true;
        compiler.first_varying = compiler.next_slot;
        compiler.program.varying_inputs = compiler.place_inputs(&nodes, true, position);
        varying
            .iter()
            .for_each(|(group, members)| compiler.emit_group(group.kind, members));
        compiler.finish(outputs)
    }
}

fn group(graph: &Graph, nodes: &[Id]) -> Vec<(Group, Vec<Id>)> {
    let mut depths = vec![0; graph.len()];
    let mut groups: HashMap<Group, Vec<Id>> = HashMap::default();
    for &id in nodes {
        let varying = graph.facts(id).varying;
        let mut depth = 0;
        graph.for_each_operand(id, |operand| {
            if graph.facts(operand).varying == varying {
                depth = depth.max(depths[operand.index()]);
            }
        });
        let kind = match graph.node(id) {
            Node::Constant(_) | Node::Input(_) | Node::List(_) | Node::Item { .. } => None,
            Node::Unary(operation, _) => Some(Kind::Unary(operation)),
            Node::Binary(operation, ..) => Some(Kind::Binary(operation)),
            Node::Linear { .. } => Some(Kind::Sum),
            Node::Select { .. } => Some(Kind::Select),
            Node::Call { .. } => Some(Kind::Call),
        };
        depths[id.index()] = depth + u32::from(kind.is_some());
        if let Some(kind) = kind {
            groups
                .entry(Group {
                    varying,
                    depth,
                    kind,
                })
                .or_default()
                .push(id);
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_unstable_by_key(|&(group, _)| group);
    groups
}

pub(super) fn is_consecutive(slots: &[u32]) -> bool {
    slots.windows(2).all(|pair| pair[1] == pair[0] + 1)
}

/// The cost of one element in a column, and of one alone.
fn unary_cost(operation: Unary) -> (f64, f64) {
    match operation {
        Unary::Library(_) => (15.0, 15.0),
        Unary::LnGamma | Unary::Digamma | Unary::LnPhi | Unary::Ln1mExp => (2.0, 15.0),
        Unary::Softplus => (1.2, 10.0),
        Unary::Exp
        | Unary::Weight
        | Unary::ExpM1
        | Unary::Ln
        | Unary::Ln1p
        | Unary::InverseLogit => (0.6, 6.0),
        Unary::Sqrt | Unary::Reciprocal => (0.25, 3.0),
        _ => (0.06, 1.5),
    }
}

impl Compiler<'_> {
    fn place_constants(&mut self, nodes: &[Id]) {
        let mut longest_call = 0;
        for &id in nodes {
            match self.graph.node(id) {
                Node::Constant(number) => {
                    self.slots[id.index()] = self.program.constants.len() as Slot;
                    self.program.constants.push(number);
                }
                Node::Call { arguments, .. } => {
                    longest_call = longest_call.max(self.argument_count(arguments))
                }
                _ => {}
            }
        }
        self.buffer = self.program.constants.len() as Slot;
        self.next_slot = self.buffer + longest_call as Slot;
    }

    fn argument_count(&self, arguments: Id) -> usize {
        self.graph
            .items(arguments)
            .iter()
            .map(|&list| self.graph.items(list).len())
            .sum()
    }

    fn place_inputs(&mut self, nodes: &[Id], varying: bool, position: impl Fn(u32) -> u32) -> Load {
        let input = |&id: &Id| match self.graph.node(id) {
            Node::Input(slot) if self.graph.facts(id).varying == varying => {
                Some((position(slot), id))
            }
            _ => None,
        };
        let mut inputs: Vec<_> = nodes.iter().filter_map(input).collect();
        inputs.sort_unstable();
        let out = self.place_column(inputs.iter().map(|&(_, id)| id));
        let from: Vec<_> = inputs.into_iter().map(|(from, _)| from).collect();
        let consecutive = is_consecutive(&from);
        self.charge(2.0 + from.len() as f64 * if consecutive { 0.05 } else { 0.4 });
        Load {
            out: out.start,
            consecutive,
            from,
        }
    }

    fn finish(mut self, outputs: &[Id]) -> Program {
        self.program.outputs = outputs
            .iter()
            .map(|output| self.slots[output.index()])
            .collect();
        // A column that starts near the end is still read in whole vectors.
        self.program.memory_len = (self.next_slot as usize + WIDTH).next_multiple_of(WIDTH);
        self.weights.extend([0.0; WIDTH]);
        self.program.weights = Memory::from_slice(&self.weights);
        self.program.indices.shrink_to_fit();
        self.program
    }

    fn charge(&mut self, cost: f64) {
        let Cost { prepare, evaluate } = &mut self.program.cost;
        *(if self.in_body { evaluate } else { prepare }) += cost;
    }

    pub(super) fn emit(&mut self, instruction: Instruction, cost: f64) {
        self.charge(cost);
        if self.in_body {
            &mut self.program.body
        } else {
            &mut self.program.prologue
        }
        .push(instruction);
    }

    pub(super) fn reserve(&mut self) -> Slot {
        self.next_slot += 1;
        self.next_slot - 1
    }

    pub(super) fn place(&mut self, id: Id) -> Slot {
        self.slots[id.index()] = self.reserve();
        self.slots[id.index()]
    }

    fn reserve_column(&mut self, len: usize) -> Run {
        let start = self.next_slot.next_multiple_of(WIDTH as Slot);
        self.next_slot = start + len.next_multiple_of(WIDTH) as Slot;
        Run {
            start,
            len: len as u32,
        }
    }

    pub(super) fn place_column(&mut self, members: impl ExactSizeIterator<Item = Id>) -> Run {
        let column = self.reserve_column(members.len());
        members.zip(column.start..).for_each(|(id, slot)| {
            (self.slots[id.index()], self.columns[id.index()]) = (slot, column.start)
        });
        column
    }

    /// Adds slots to the index pool, padded to whole vectors with the slot of zero.
    pub(super) fn push_slots(&mut self, slots: &[Slot]) -> u32 {
        let start = self.program.indices.len();
        self.program.indices.extend_from_slice(slots);
        self.program
            .indices
            .resize(start + slots.len().next_multiple_of(WIDTH), 0);
        start as u32
    }

    fn emit_group(&mut self, kind: Kind, members: &[Id]) {
        match kind {
            Kind::Select => self.emit_selects(members),
            Kind::Call => self.emit_calls(members),
            Kind::Sum | Kind::Unary(_) | Kind::Binary(_) => {
                for alike in self.split_by_sources(members) {
                    if kind == Kind::Sum {
                        self.emit_sums(&alike)
                    } else {
                        self.emit_in_runs(kind, &alike)
                    }
                }
            }
        }
    }

    pub(super) fn count_uses(&mut self, users: &[Id], counting: bool) {
        for &user in users {
            self.graph.for_each_operand(user, |operand| {
                let uses = &mut self.uses[operand.index()];
                *uses = if counting { *uses + 1 } else { 0 };
            });
        }
    }

    /// Sets of many nodes whose operands come from the same columns, or are the same few nodes,
    /// and then all the others. Within such a set, operands tend to be consecutive.
    fn split_by_sources(&mut self, members: &[Id]) -> Vec<Vec<Id>> {
        if members.len() < 2 * FEWEST_IN_RUN || self.summation == Summation::Ordered {
            return vec![members.to_vec()];
        }
        self.count_uses(members, true);
        let (mut numbers, mut sets) = (HashMap::default(), Vec::<Vec<Id>>::new());
        for &member in members {
            let mut sources = 0u64;
            self.graph.for_each_operand(member, |operand| {
                let is_broadcast = self.uses[operand.index()] >= FEWEST_BROADCAST;
                let source = if is_broadcast {
                    1 << 32 | operand.index() as u64
                } else {
                    u64::from(self.columns[operand.index()])
                };
                sources = sources.wrapping_add(
                    (source + 1)
                        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                        .rotate_left(29)
                        .wrapping_mul(source | 1),
                );
            });
            let number = *numbers.entry(sources).or_insert(sets.len());
            sets.resize_with(sets.len().max(number + 1), Vec::new);
            sets[number].push(member);
        }
        self.count_uses(members, false);
        let mut others: Vec<_> = sets
            .extract_if(.., |set| set.len() < FEWEST_IN_RUN)
            .flatten()
            .collect();
        others.sort_unstable();
        sets.push(others);
        sets
    }

    fn emit_in_runs(&mut self, kind: Kind, members: &[Id]) {
        let mut rows: Vec<_> = members
            .iter()
            .map(|&id| (self.operand_slots(id), id))
            .collect();
        // The later operand is the likelier to be a column of its own.
        rows.sort_by_key(|&([a, b], _)| (a.max(b), a.min(b)));
        let follows = |&(x, _): &([Slot; 2], Id), &(y, _): &([Slot; 2], Id)| {
            x[0] + 1 == y[0] || x[1] + 1 == y[1]
        };
        let mut scattered = Vec::new();
        for run in rows.chunk_by(follows) {
            if run.len() >= FEWEST_IN_RUN {
                self.emit_elementwise(kind, run);
            } else {
                scattered.extend_from_slice(run);
            }
        }
        self.emit_elementwise(kind, &scattered);
    }

    fn operand_slots(&self, id: Id) -> [Slot; 2] {
        match self.graph.node(id) {
            Node::Unary(_, a) => [self.slots[a.index()], 0],
            Node::Binary(operation, a, b) => {
                let (a, b) = (self.slots[a.index()], self.slots[b.index()]);
                if operation.commutes() {
                    [a.max(b), a.min(b)]
                } else {
                    [a, b]
                }
            }
            other => unreachable!("{other:?} is not elementwise"),
        }
    }

    fn emit_elementwise(&mut self, kind: Kind, rows: &[([Slot; 2], Id)]) {
        let (in_column, alone) = match kind {
            Kind::Unary(operation) => unary_cost(operation),
            Kind::Binary(Binary::LnAddExp) => unary_cost(Unary::Softplus),
            Kind::Binary(Binary::LnRising | Binary::LnRisingSlope) => unary_cost(Unary::LnGamma),
            Kind::Binary(Binary::Power) => (20.0, 20.0),
            _ => (0.1, 1.5),
        };
        if rows.len() < FEWEST_IN_COLUMN {
            for &([a, b], id) in rows {
                let out = self.place(id);
                let instruction = match kind {
                    Kind::Unary(operation) => Instruction::Unary { operation, out, a },
                    Kind::Binary(operation) => Instruction::Binary {
                        operation,
                        out,
                        a,
                        b,
                    },
                    _ => unreachable!("{kind:?} is not elementwise"),
                };
                self.emit(instruction, alone);
            }
            return;
        }
        let operands = |k: usize| rows.iter().map(|(slots, _)| slots[k]).collect::<Vec<_>>();
        let a = self.column(&operands(0));
        let out = self.place_column(rows.iter().map(|&(_, id)| id));
        let instruction = match kind {
            Kind::Unary(operation) => Instruction::UnaryColumn {
                operation,
                out,
                a: a.start,
            },
            Kind::Binary(operation) => Instruction::BinaryColumn {
                operation,
                out,
                a,
                b: self.column(&operands(1)),
            },
            _ => unreachable!("{kind:?} is not elementwise"),
        };
        self.emit(instruction, alone + in_column * rows.len() as f64);
    }

    /// The operands as a column, gathered first unless they already are one.
    fn column(&mut self, slots: &[Slot]) -> Column {
        if is_consecutive(slots) {
            return Column {
                start: slots[0],
                stride: 1,
            };
        }
        let repeated = slots.iter().all(|&slot| slot == slots[0]);
        let slots = if repeated { &[slots[0]; WIDTH] } else { slots };
        let out = self.reserve_column(slots.len());
        let gather = Instruction::Gather {
            out,
            slots: self.push_slots(slots),
        };
        let in_body = self.in_body;
        self.in_body &= slots.iter().any(|&slot| slot >= self.first_varying);
        self.emit(gather, 2.0 + 0.25 * slots.len() as f64);
        self.in_body = in_body;
        Column {
            start: out.start,
            stride: u32::from(!repeated),
        }
    }

    /// The slots of a list's items, in the index pool.
    fn table(&mut self, list: Id) -> Run {
        *self.tables.entry(list).or_insert_with(|| {
            let (items, start) = (self.graph.items(list), self.program.indices.len() as u32);
            self.program
                .indices
                .extend(items.iter().map(|item| self.slots[item.index()]));
            Run {
                start,
                len: items.len() as u32,
            }
        })
    }

    fn emit_selects(&mut self, members: &[Id]) {
        let mut entries = Vec::with_capacity(3 * members.len());
        for &id in members {
            if let Node::Select { index, table } = self.graph.node(id) {
                let table = self.table(table);
                entries.extend([self.slots[index.index()], table.start, table.len]);
            }
        }
        let out = self.place_column(members.iter().copied());
        let select = Instruction::Select {
            out,
            entries: self.push_slots(&entries),
        };
        self.emit(select, 2.0 + members.len() as f64);
    }

    fn emit_calls(&mut self, members: &[Id]) {
        let mut alike: Vec<(Function, Vec<Id>, Vec<Slot>)> = Vec::new();
        for &call in members {
            let Node::Call {
                function,
                arguments,
                results,
            } = self.graph.node(call)
            else {
                continue;
            };
            if !function.is_scalar() {
                self.emit_array_call(call, function, arguments, results);
                continue;
            }
            let position = alike
                .iter()
                .position(|(other, ..)| *other == function)
                .unwrap_or(alike.len());
            alike.extend((position == alike.len()).then(|| (function, Vec::new(), Vec::new())));
            let (_, items, slots) = &mut alike[position];
            items.push(Id::new(call.index() + 1));
            slots.extend(
                self.graph
                    .items(self.graph.items(arguments)[0])
                    .iter()
                    .map(|argument| self.slots[argument.index()]),
            );
        }
        for (function, items, slots) in alike {
            let (arity, out) = (
                (slots.len() / items.len()) as u32,
                self.place_column(items.into_iter()),
            );
            let calls = Instruction::ScalarCalls {
                function,
                out,
                arity,
                slots: self.push_slots(&slots),
            };
            self.emit(calls, 50.0 * f64::from(out.len));
        }
    }

    fn emit_array_call(&mut self, call: Id, function: Function, arguments: Id, results: u32) {
        let runs: Vec<_> = self
            .graph
            .items(arguments)
            .iter()
            .map(|&list| self.table(list))
            .collect();
        let start = self.program.indices.len() as u32;
        self.program
            .indices
            .extend(runs.iter().flat_map(|run| [run.start, run.len]));
        let out = Run {
            start: self.next_slot,
            len: results,
        };
        for item in 1..=results as usize {
            self.place(Id::new(call.index() + item));
        }
        let size = self.argument_count(arguments) as f64;
        let cost = match function {
            Function::Inverse | Function::LnDet | Function::MatrixProduct => {
                20.0 + 3.0 * size + 0.05 * size.powf(1.5)
            }
            Function::MatrixExp => 200.0 + 3.0 * size.powf(1.5),
            Function::Tally => 10.0 + size,
            Function::Population => 150.0 * size,
            _ => 30.0 + 5.0 * size,
        };
        let arguments = Run {
            start,
            len: runs.len() as u32,
        };
        self.emit(
            Instruction::Call {
                function,
                out,
                arguments,
                buffer: self.buffer,
            },
            cost,
        );
    }
}
