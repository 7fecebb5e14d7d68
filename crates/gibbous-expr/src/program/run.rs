//! The interpreter, compiled once for each instruction set.
//!
//! Bounds checks would double the cost of the cheap instructions, so this file reads through
//! pointers. That is sound because only the compiler makes programs: every slot and run that it
//! emits lies within the pools or within `memory_len`, columns padded to whole vectors, and
//! [`run`] checks the length of the memory.
#![allow(unsafe_code)]

use std::slice;

use gibbous_simd::{Isa, Lanes, One, Task, WIDTH, Wide, dispatch};
use smallvec::SmallVec;

use super::{Column, Instruction, Layer, Program, Run, Slot, Source};
use crate::{Binary, Function, Unary};

#[inline]
pub(super) fn run(program: &Program, instructions: &[Instruction], memory: &mut [f64]) {
    assert!(memory.len() >= program.memory_len);
    if !instructions.is_empty() {
        dispatch(Execution {
            program,
            instructions,
            memory,
        });
    }
}

#[inline]
pub(super) fn add_outputs(program: &Program, memory: &[f64], totals: &mut [f64]) {
    struct Addition<'a>(&'a [Slot], &'a [f64], &'a mut [f64]);
    impl Task for Addition<'_> {
        type Output = ();

        #[inline(always)]
        fn run<I: Isa>(self, isa: I) {
            let Addition(slots, memory, totals) = self;
            // SAFETY: see the top of the file.
            let get = |slot: Slot| unsafe { *memory.get_unchecked(slot as usize) };
            let ((slots, last_slots), (totals, last_totals)) =
                (slots.as_chunks::<WIDTH>(), totals.as_chunks_mut::<WIDTH>());
            for (slots, totals) in slots.iter().zip(totals) {
                *totals = (isa.load(totals) + isa.load(&slots.map(get))).to_array();
            }
            last_slots
                .iter()
                .zip(last_totals)
                .for_each(|(&slot, total)| *total += get(slot));
        }
    }
    assert!(memory.len() >= program.memory_len);
    dispatch(Addition(
        &program.outputs,
        memory,
        &mut totals[..program.outputs.len()],
    ));
}

struct Execution<'a> {
    program: &'a Program,
    instructions: &'a [Instruction],
    memory: &'a mut [f64],
}

impl Task for Execution<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let machine = Machine {
            isa,
            program: self.program,
            memory: self.memory.as_mut_ptr(),
            indices: self.program.indices.as_ptr(),
            weights: self.program.weights.as_ptr(),
        };
        for instruction in self.instructions {
            machine.execute(instruction);
        }
    }
}

#[derive(Clone, Copy)]
struct Machine<'a, I> {
    isa: I,
    program: &'a Program,
    memory: *mut f64,
    indices: *const u32,
    weights: *const f64,
}

/// Repeats `$body` with `$operation` as a constant, so that each loop holds one kernel.
macro_rules! specialise {
    ($operation:ident: $kind:ident { $($variant:ident)* } => $body:expr) => {
        match $operation {
            $($kind::$variant => {
                let $operation = $kind::$variant;
                $body
            })*
            _ => $body,
        }
    };
}

// SAFETY, for every access here: see the top of the file.
impl<I: Isa> Machine<'_, I> {
    #[inline(always)]
    fn get(self, slot: Slot) -> f64 {
        unsafe { *self.memory.add(slot as usize) }
    }

    #[inline(always)]
    fn set(self, slot: Slot, number: f64) {
        unsafe { *self.memory.add(slot as usize) = number }
    }

    #[inline(always)]
    fn index(self, position: usize) -> u32 {
        unsafe { *self.indices.add(position) }
    }

    #[inline(always)]
    fn weight(self, position: usize) -> f64 {
        unsafe { *self.weights.add(position) }
    }

    #[inline(always)]
    fn load(self, slot: usize) -> I::Wide {
        self.isa.load(unsafe { &*self.memory.add(slot).cast() })
    }

    #[inline(always)]
    fn load_weights(self, column: Column, at: usize) -> I::Wide {
        self.isa.load(unsafe {
            &*self
                .weights
                .add(column.start as usize + at * column.stride as usize)
                .cast()
        })
    }

    #[inline(always)]
    fn store(self, slot: usize, vector: I::Wide) {
        unsafe { *self.memory.add(slot).cast() = vector.to_array() }
    }

    #[inline(always)]
    fn gather(self, position: usize) -> I::Wide {
        let mut numbers = [0.0; WIDTH];
        for (lane, number) in numbers.iter_mut().enumerate() {
            *number = self.get(self.index(position + lane));
        }
        self.isa.load(&numbers)
    }
}

impl<I: Isa> Machine<'_, I> {
    #[inline(always)]
    fn execute(self, instruction: &Instruction) {
        let isa = self.isa;
        match *instruction {
            Instruction::Unary { operation, out, a } => {
                self.set(out, operation.on(isa.one(self.get(a))).get())
            }
            Instruction::Binary {
                operation,
                out,
                a,
                b,
            } => {
                self.set(out, operation.on_scalars(isa, self.get(a), self.get(b)));
            }
            Instruction::Affine {
                out,
                a,
                scale,
                offset,
            } => {
                self.set(
                    out,
                    isa.one(scale)
                        .mul_add(isa.one(self.get(a)), isa.one(offset))
                        .get(),
                );
            }
            Instruction::Sum {
                out,
                terms,
                weights,
            } => self.set(out, self.sum_in_order(terms, weights)),
            Instruction::LongSum {
                out,
                segments,
                terms,
                weights,
            } => {
                self.set(out, self.long_sum(segments, terms, weights));
            }
            Instruction::Select { out, entries } => {
                for k in 0..out.len {
                    let entry = entries as usize + 3 * k as usize;
                    let position = (self.get(self.index(entry)) as u32).wrapping_sub(1);
                    let selected = if position < self.index(entry + 2) {
                        self.get(self.index((self.index(entry + 1) + position) as usize))
                    } else {
                        f64::NAN
                    };
                    self.set(out.start + k, selected);
                }
            }
            Instruction::Call {
                function,
                out,
                arguments,
                buffer,
            } => {
                call(self.program, self.memory, function, out, arguments, buffer);
            }
            Instruction::ScalarCalls {
                function,
                out,
                arity,
                slots,
            } => scalar_calls(self.program, self.memory, function, out, arity, slots),
            Instruction::Gather { out, slots } => {
                for at in vectors(out) {
                    self.store(out.start as usize + at, self.gather(slots as usize + at));
                }
            }
            Instruction::UnaryColumn { operation, out, a } => specialise!(
                operation: Unary {
                    Abs Square Sqrt Reciprocal Exp Weight ExpM1 Ln Ln1p Ln1mExp Softplus InverseLogit LnPhi LnGamma
                    Digamma Floor Truncate RequireNonNegative RequirePositive
                } => for at in vectors(out) {
                    self.store(out.start as usize + at, operation.on(self.load(a as usize + at)));
                }
            ),
            Instruction::BinaryColumn {
                operation: Binary::Power,
                out,
                a,
                b,
            } => {
                for k in 0..out.len {
                    let (a, b) = (
                        self.get(a.start + k * a.stride),
                        self.get(b.start + k * b.stride),
                    );
                    self.set(out.start + k, Binary::Power.on_scalars(isa, a, b));
                }
            }
            Instruction::BinaryColumn {
                operation,
                out,
                a,
                b,
            } => specialise!(
                operation: Binary { Multiply Divide Equal Unit LnAddExp LnRising LnRisingSlope } => for at in vectors(out) {
                    let a = self.load(a.start as usize + at * a.stride as usize);
                    let b = self.load(b.start as usize + at * b.stride as usize);
                    self.store(out.start as usize + at, operation.on(a, b));
                }
            ),
            Instruction::SumColumn {
                out,
                offsets,
                layers,
            } => {
                let layers = &self.program.layers[layers.start as usize..][..layers.len as usize];
                let mut at = 0;
                // Four vectors at a time hide the latency of each addition.
                while at + 3 * WIDTH < out.len as usize {
                    self.sum_vectors::<4>(out.start, offsets, layers, at);
                    at += 4 * WIDTH;
                }
                while at < out.len as usize {
                    self.sum_vectors::<1>(out.start, offsets, layers, at);
                    at += WIDTH;
                }
            }
        }
    }

    #[inline(always)]
    fn sum_in_order(self, terms: Run, weights: u32) -> f64 {
        let mut sum = self.isa.one(self.weight(weights as usize));
        for k in 0..terms.len as usize {
            let term = self.isa.one(self.get(self.index(terms.start as usize + k)));
            sum = self
                .isa
                .one(self.weight(weights as usize + 1 + k))
                .mul_add(term, sum);
        }
        sum.get()
    }

    #[inline(always)]
    fn long_sum(self, segments: Run, terms: Run, weights: u32) -> f64 {
        let mut sums = [self.isa.wide(0.0); 4];
        for segment in &self.program.segments[segments.start as usize..][..segments.len as usize] {
            let (start, len) = (segment.slots.start as usize, segment.slots.len as usize);
            let mut at = 0;
            while segment.has_gaps && at < len {
                let (weights, zero) = (self.load_weights(segment.weights, at), self.isa.wide(0.0));
                sums.swap(0, 1);
                sums[0] = weights.mul_add(
                    Lanes::select(weights.equal(zero), zero, self.load(start + at)),
                    sums[0],
                );
                at += WIDTH;
            }
            while at + 4 * WIDTH <= len {
                for sum in &mut sums {
                    *sum = self
                        .load_weights(segment.weights, at)
                        .mul_add(self.load(start + at), *sum);
                    at += WIDTH;
                }
            }
            while at < len {
                let operands = self.load(start + at).first((len - at).min(WIDTH));
                sums[0] = self
                    .load_weights(segment.weights, at)
                    .mul_add(operands, sums[0]);
                at += WIDTH;
            }
        }
        let scattered = Column {
            start: weights + 1,
            stride: 1,
        };
        for at in vectors(terms) {
            sums[1] = self
                .load_weights(scattered, at)
                .mul_add(self.gather(terms.start as usize + at), sums[1]);
        }
        ((sums[0] + sums[1]) + (sums[2] + sums[3])).sum() + self.weight(weights as usize)
    }

    #[inline(always)]
    fn sum_vectors<const N: usize>(
        self,
        out: Slot,
        offsets: Column,
        layers: &[Layer],
        first: usize,
    ) {
        let zero = self.isa.wide(0.0);
        let mut sums = [zero; N];
        macro_rules! each {
            ($sum:ident, $at:ident => $new:expr) => {
                for (k, $sum) in sums.iter_mut().enumerate() {
                    let $at = first + k * WIDTH;
                    *$sum = $new;
                }
            };
        }
        each!(sum, at => self.load_weights(offsets, at));
        for &Layer { source, weights } in layers {
            match source {
                Source::Shared(slot) => {
                    let operand = self.isa.wide(self.get(slot));
                    each!(sum, at => self.load_weights(weights, at).mul_add(operand, *sum));
                }
                Source::Masked(slot) => {
                    let operand = self.isa.wide(self.get(slot));
                    each!(sum, at => {
                        let weight = self.load_weights(weights, at);
                        weight.mul_add(Lanes::select(weight.equal(zero), zero, operand), *sum)
                    });
                }
                Source::Contiguous(slot) => {
                    each!(sum, at => self.load_weights(weights, at).mul_add(self.load(slot as usize + at), *sum));
                }
                Source::Gathered(slots) => {
                    each!(sum, at => self.load_weights(weights, at).mul_add(self.gather(slots as usize + at), *sum));
                }
            }
        }
        for (k, sum) in sums.into_iter().enumerate() {
            self.store(out as usize + first + k * WIDTH, sum);
        }
    }
}

/// Where each vector of a run starts.
#[inline(always)]
fn vectors(run: Run) -> impl Iterator<Item = usize> {
    (0..(run.len as usize).div_ceil(WIDTH)).map(|k| k * WIDTH)
}

#[inline(never)]
fn scalar_calls(
    program: &Program,
    memory: *mut f64,
    function: Function,
    out: Run,
    arity: u32,
    slots: u32,
) {
    // SAFETY: as in `call`.
    let memory = unsafe { slice::from_raw_parts_mut(memory, program.memory_len) };
    let mut arguments = [0.0; 8];
    let arguments = &mut arguments[..arity as usize];
    for (slots, out) in program.indices[slots as usize..]
        .chunks_exact(arity as usize)
        .zip(out.start..out.start + out.len)
    {
        arguments
            .iter_mut()
            .zip(slots)
            .for_each(|(argument, &slot)| *argument = memory[slot as usize]);
        memory[out as usize] = function.apply_to_scalars(arguments);
    }
}

#[inline(never)]
fn call(
    program: &Program,
    memory: *mut f64,
    function: Function,
    out: Run,
    arguments: Run,
    buffer: Slot,
) {
    // SAFETY: `run` lends this many numbers, and no reference to them is alive.
    let memory = unsafe { slice::from_raw_parts_mut(memory, program.memory_len) };
    let runs =
        program.indices[arguments.start as usize..][..2 * arguments.len as usize].chunks_exact(2);
    let mut next = buffer as usize;
    for run in runs.clone() {
        for &slot in &program.indices[run[0] as usize..][..run[1] as usize] {
            memory[next] = memory[slot as usize];
            next += 1;
        }
    }
    let (before, results) = memory.split_at_mut(out.start as usize);
    let mut rest = &before[buffer as usize..];
    let arrays: SmallVec<[&[f64]; 5]> = runs
        .filter_map(|run| rest.split_off(..run[1] as usize))
        .collect();
    function.apply(&arrays, &mut results[..out.len as usize]);
}
