//! Expressions compiled to short sequences of column operations.
//!
//! Nodes of equal depth and operation become one instruction over SIMD lanes; those with few
//! fellows stay scalar. What does not vary goes in a prologue, which runs once per step.

mod compile;
mod memory;
mod run;
mod sums;

pub use memory::Memory;

use crate::{Binary, Function, Unary};

/// A position in a program's memory.
type Slot = u32;

/// A run of entries in one of a program's pools.
#[derive(Clone, Copy, Debug)]
struct Run {
    start: u32,
    len: u32,
}

/// A column that is read in whole vectors. With a stride of 0, every vector is the first.
#[derive(Clone, Copy, Debug)]
struct Column {
    start: u32,
    stride: u32,
}

/// Where the operands of one term of many sums are.
#[derive(Clone, Copy, Debug)]
enum Source {
    /// One operand for all the sums.
    Shared(Slot),
    /// The same, but sums with a weight of zero must not see it: it may be infinite.
    Masked(Slot),
    Contiguous(Slot),
    /// Through slots in the index pool.
    Gathered(u32),
}

#[derive(Clone, Copy, Debug)]
struct Layer {
    source: Source,
    weights: Column,
}

/// Consecutive slots within one long sum.
#[derive(Clone, Copy, Debug)]
struct Segment {
    slots: Run,
    /// Some weights are zero, and their operands must not be seen.
    has_gaps: bool,
    weights: Column,
}

#[derive(Clone, Copy, Debug)]
enum Instruction {
    Unary {
        operation: Unary,
        out: Slot,
        a: Slot,
    },
    Binary {
        operation: Binary,
        out: Slot,
        a: Slot,
        b: Slot,
    },
    Affine {
        out: Slot,
        a: Slot,
        scale: f64,
        offset: f64,
    },
    /// A sum taken in order. Its offset comes first among its weights.
    Sum {
        out: Slot,
        terms: Run,
        weights: u32,
    },
    /// A long sum taken in vectors: its segments, then its scattered terms as in `Sum`.
    LongSum {
        out: Slot,
        segments: Run,
        terms: Run,
        weights: u32,
    },
    /// For each result, the index pool holds the index's slot and the table's run.
    Select {
        out: Run,
        entries: u32,
    },
    /// For each argument, the index pool holds the run of its slots.
    Call {
        function: Function,
        out: Run,
        arguments: Run,
        buffer: Slot,
    },
    /// For each result, the index pool holds the slots of its `arity` arguments.
    ScalarCalls {
        function: Function,
        out: Run,
        arity: u32,
        slots: u32,
    },
    Gather {
        out: Run,
        slots: u32,
    },
    UnaryColumn {
        operation: Unary,
        out: Run,
        a: Slot,
    },
    BinaryColumn {
        operation: Binary,
        out: Run,
        a: Column,
        b: Column,
    },
    SumColumn {
        out: Run,
        offsets: Column,
        layers: Run,
    },
}

/// How freely sums may be rearranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summation {
    /// In whatever fixed order is fastest for this program.
    Fast,
    /// Term by term, so that a node has the same bits in every program that holds it.
    Ordered,
}

/// Numbers copied into a program's memory from outside.
#[derive(Clone, Debug, Default)]
struct Load {
    out: Slot,
    from: Vec<u32>,
    consecutive: bool,
}

impl Load {
    #[inline]
    fn run(&self, source: &[f64], memory: &mut [f64]) {
        let out = &mut memory[self.out as usize..][..self.from.len()];
        if self.consecutive && self.from.len() > 4 {
            out.copy_from_slice(&source[self.from[0] as usize..][..self.from.len()]);
        } else {
            out.iter_mut()
                .zip(&self.from)
                .for_each(|(out, &from)| *out = source[from as usize]);
        }
    }
}

/// Computes a list of values from a state, and from a point that holds the varying inputs.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Copied to the start of memory. The first is zero, which pads ragged columns.
    constants: Vec<f64>,
    fixed_inputs: Load,
    varying_inputs: Load,
    prologue: Vec<Instruction>,
    body: Vec<Instruction>,
    indices: Vec<u32>,
    weights: Memory,
    layers: Vec<Layer>,
    segments: Vec<Segment>,
    outputs: Vec<Slot>,
    memory_len: usize,
    cost: Cost,
}

/// Operations, weighted to be about a nanosecond each. They are counted, never timed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub prepare: f64,
    pub evaluate: f64,
}

impl Program {
    /// How many numbers of memory the program needs: a whole number of vectors.
    pub fn memory_len(&self) -> usize {
        self.memory_len
    }

    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The slots of the state that the program reads.
    pub fn reads(&self) -> &[u32] {
        &self.fixed_inputs.from
    }

    /// Computes everything that does not vary.
    #[inline]
    pub fn prepare(&self, state: &[f64], memory: &mut [f64]) {
        memory[..self.constants.len()].copy_from_slice(&self.constants);
        self.fixed_inputs.run(state, memory);
        run::run(self, &self.prologue, memory);
    }

    /// Computes the rest, in memory that has been prepared.
    #[inline]
    pub fn evaluate(&self, point: &[f64], memory: &mut [f64]) {
        self.varying_inputs.run(point, memory);
        run::run(self, &self.body, memory);
    }

    #[inline]
    pub fn output(&self, memory: &[f64], index: usize) -> f64 {
        memory[self.outputs[index] as usize]
    }

    /// Moves each output to its place in a longer list, whose other outputs are zero.
    pub fn spread_outputs(&mut self, places: impl Iterator<Item = usize>, len: usize) {
        let mut spread = vec![0; len];
        places
            .zip(&self.outputs)
            .for_each(|(place, &slot)| spread[place] = slot);
        self.outputs = spread;
    }

    /// Adds each output to the total in its position.
    #[inline]
    pub fn add_outputs(&self, memory: &[f64], totals: &mut [f64]) {
        run::add_outputs(self, memory, totals);
    }

    /// The outputs from `first` on.
    #[inline]
    pub fn outputs<'a>(
        &'a self,
        memory: &'a [f64],
        first: usize,
    ) -> impl ExactSizeIterator<Item = f64> + 'a {
        self.outputs[first..]
            .iter()
            .map(|&slot| memory[slot as usize])
    }
}
