//! Laying out the sums of one depth: a sparse matrix times a vector.
//!
//! Sums that share operands, like the rows of a regression, become dense columns of weights.
//! Other short sums are stacked term by term, and long ones are taken one at a time.

use gibbous_simd::WIDTH;

use super::compile::{Compiler, FEWEST_IN_COLUMN, is_consecutive};
use super::{Column, Instruction, Layer, Run, Segment, Slot, Source, Summation};
use crate::{Graph, Id, Node};

/// An operand is shared when this many sums use it.
const FEWEST_SHARING: u32 = 16;
/// Terms of a long sum this near each other are read as one run, gaps and all.
const WIDEST_GAP: u32 = 12;
/// A sum is long from this many terms of its own.
const LONG: usize = 12;

fn parts(graph: &Graph, sum: Id) -> (f64, &[Id], &[f64]) {
    match graph.node(sum) {
        Node::Linear {
            offset,
            terms,
            weights,
        } => (offset, terms, weights),
        other => unreachable!("{other:?} is not a sum"),
    }
}

/// Sums are stacked with others of about their length, so that little of a column is padding.
fn height(terms: usize) -> usize {
    if terms <= 4 {
        terms
    } else {
        terms.next_multiple_of(terms.next_power_of_two() / 4)
    }
}

/// A sum, and the run of its terms that are in no dense column.
#[derive(Clone, Copy)]
struct Row {
    sum: Id,
    start: u32,
    len: u32,
    last_slot: Slot,
}

impl Compiler<'_> {
    pub(super) fn emit_sums(&mut self, sums: &[Id]) {
        if self.summation == Summation::Ordered || sums.len() < FEWEST_SHARING as usize {
            return self.emit_family(sums, &[]);
        }
        // A family is the sums whose most used operand is the same: often an intercept.
        self.count_uses(sums, true);
        let anchor = |&sum: &Id| {
            let terms = parts(self.graph, sum).1;
            let anchor = terms
                .iter()
                .copied()
                .rev()
                .max_by_key(|term| self.uses[term.index()]);
            let worthwhile = (FEWEST_SHARING as usize).max(terms.len() / 2);
            (
                anchor.filter(|anchor| self.uses[anchor.index()] as usize >= worthwhile),
                sum,
            )
        };
        let mut anchored: Vec<_> = sums.iter().map(anchor).collect();
        self.count_uses(sums, false);
        anchored.sort_by_key(|&(anchor, _)| anchor);

        let mut loners = Vec::new();
        for family in anchored.chunk_by(|a, b| a.0 == b.0) {
            let members: Vec<_> = family.iter().map(|&(_, sum)| sum).collect();
            if family[0].0.is_none() || members.len() < FEWEST_SHARING as usize {
                loners.extend(members);
                continue;
            }
            let shared = self.shared_operands(&members);
            self.emit_family(&members, &shared);
        }
        self.emit_family(&loners, &[]);
    }

    /// The operands common enough in a family that a dense column beats gathering them.
    fn shared_operands(&mut self, family: &[Id]) -> Vec<Id> {
        self.count_uses(family, true);
        let fewest = (family.len() as u32 / 5).max(FEWEST_SHARING / 2);
        let mut shared = Vec::new();
        for &term in family.iter().flat_map(|&sum| parts(self.graph, sum).1) {
            if std::mem::take(&mut self.uses[term.index()]) >= fewest {
                shared.push(term);
            }
        }
        shared
    }

    fn emit_family(&mut self, family: &[Id], shared: &[Id]) {
        // While the family is in hand, `uses` holds each shared operand's layer, from 1.
        shared
            .iter()
            .zip(1..)
            .for_each(|(operand, layer)| self.uses[operand.index()] = layer);
        let mut own_terms = Vec::new();
        let mut rows = Vec::with_capacity(family.len());
        for &sum in family {
            let (_, terms, weights) = parts(self.graph, sum);
            let start = own_terms.len();
            let own = terms
                .iter()
                .zip(weights)
                .filter(|(term, _)| self.uses[term.index()] == 0);
            own_terms.extend(own.map(|(term, &weight)| (self.slots[term.index()], weight)));
            let own = &mut own_terms[start..];
            if self.summation == Summation::Fast {
                own.sort_unstable_by_key(|&(slot, _)| slot);
            }
            let last_slot = own.last().map_or(0, |&(slot, _)| slot);
            rows.push(Row {
                sum,
                start: start as u32,
                len: own.len() as u32,
                last_slot,
            });
        }
        rows.sort_by_key(|row| (height(row.len as usize), row.last_slot));
        for stack in rows.chunk_by(|a, b| height(a.len as usize) == height(b.len as usize)) {
            let own = |row: &Row| &own_terms[row.start as usize..][..row.len as usize];
            let in_runs =
                |row: &Row| 8 * own(row).chunk_by(|a, b| b.0 <= a.0 + 3).count() <= own(row).len();
            let by_rows = self.summation == Summation::Fast
                && stack[0].len as usize >= LONG.max(shared.len())
                && (stack.len() < WIDTH || in_runs(&stack[0]));
            if by_rows || stack.len() < FEWEST_IN_COLUMN {
                stack.iter().for_each(|row| self.emit_one_sum(row.sum));
            } else {
                self.emit_stack(stack, shared, &own_terms);
            }
        }
        shared
            .iter()
            .for_each(|operand| self.uses[operand.index()] = 0);
    }

    fn emit_stack(&mut self, rows: &[Row], shared: &[Id], own_terms: &[(Slot, f64)]) {
        let n = rows.len();
        let mut offsets = Vec::with_capacity(n);
        let mut dense = vec![0.0; shared.len() * n];
        for (i, row) in rows.iter().enumerate() {
            let (offset, terms, weights) = parts(self.graph, row.sum);
            offsets.push(offset);
            for (term, &weight) in terms.iter().zip(weights) {
                if let Some(layer) = self.uses[term.index()].checked_sub(1) {
                    dense[layer as usize * n + i] = weight;
                }
            }
        }
        let first_layer = self.program.layers.len();
        let mut cost_per_row = 0.05;
        // Operands with one weight for all the rows are added up once.
        let is_uniform = |weights: &[f64]| {
            weights[0] != 0.0 && weights.iter().all(|&weight| weight == weights[0])
        };
        let (uniform, mut columns): (Vec<_>, Vec<_>) = shared
            .iter()
            .zip(dense.chunks_exact(n))
            .partition(|(_, weights)| is_uniform(weights));
        if uniform.len() > 1 && n > 4 * WIDTH {
            let terms: Vec<_> = uniform
                .iter()
                .map(|(operand, weights)| (self.slots[operand.index()], weights[0]))
                .collect();
            let (out, (terms, weights)) = (self.reserve(), self.push_terms(0.0, &terms));
            self.emit(
                Instruction::Sum {
                    out,
                    terms,
                    weights,
                },
                1.5 + 0.7 * f64::from(terms.len),
            );
            let weights = self.push_weights(&[1.0]);
            self.program.layers.push(Layer {
                source: Source::Shared(out),
                weights,
            });
        } else {
            columns.extend(uniform);
        }
        for (&operand, weights) in columns
            .into_iter()
            .filter(|(_, weights)| weights.iter().any(|&weight| weight != 0.0))
        {
            let slot = self.slots[operand.index()];
            let finite = matches!(self.graph.node(operand), Node::Input(_));
            let source = if finite || !weights.contains(&0.0) {
                Source::Shared(slot)
            } else {
                Source::Masked(slot)
            };
            let weights = self.push_weights(weights);
            self.program.layers.push(Layer { source, weights });
            cost_per_row += 0.04;
        }
        for k in 0..rows.iter().map(|row| row.len).max().unwrap_or(0) {
            let term = |row: &Row| {
                if k < row.len {
                    own_terms[(row.start + k) as usize]
                } else {
                    (0, 0.0)
                }
            };
            let (slots, weights): (Vec<_>, Vec<_>) = rows.iter().map(term).unzip();
            let (source, cost) = if is_consecutive(&slots) {
                (Source::Contiguous(slots[0]), 0.05)
            } else if slots.iter().all(|&slot| slot == slots[0]) {
                (Source::Shared(slots[0]), 0.04)
            } else {
                (Source::Gathered(self.push_slots(&slots)), 0.25)
            };
            let weights = self.push_weights(&weights);
            self.program.layers.push(Layer { source, weights });
            cost_per_row += cost;
        }
        let layers = Run {
            start: first_layer as u32,
            len: (self.program.layers.len() - first_layer) as u32,
        };
        let offsets = self.push_weights(&offsets);
        let out = self.place_column(rows.iter().map(|row| row.sum));
        let cost = 3.0 + f64::from(layers.len) + cost_per_row * n as f64;
        self.emit(
            Instruction::SumColumn {
                out,
                offsets,
                layers,
            },
            cost,
        );
    }

    /// Adds a column to the weight pool. One of equal weights takes a single vector.
    fn push_weights(&mut self, weights: &[f64]) -> Column {
        let start = self.weights.len().next_multiple_of(WIDTH);
        self.weights.resize(start, 0.0);
        let uniform = weights.iter().all(|&weight| weight == weights[0]);
        let vector = [weights[0]; WIDTH];
        self.weights
            .extend_from_slice(if uniform { &vector } else { weights });
        self.weights
            .resize(self.weights.len().next_multiple_of(WIDTH), 0.0);
        Column {
            start: start as u32,
            stride: u32::from(!uniform),
        }
    }

    fn emit_one_sum(&mut self, sum: Id) {
        let (offset, terms, weights) = parts(self.graph, sum);
        let mut terms: Vec<_> = terms
            .iter()
            .zip(weights)
            .map(|(term, &w)| (self.slots[term.index()], w))
            .collect();
        let out = self.place(sum);
        if let [(a, scale)] = terms[..] {
            return self.emit(
                Instruction::Affine {
                    out,
                    a,
                    scale,
                    offset,
                },
                1.5,
            );
        }
        if self.summation == Summation::Ordered || terms.len() < LONG {
            let (terms, weights) = self.push_terms(offset, &terms);
            return self.emit(
                Instruction::Sum {
                    out,
                    terms,
                    weights,
                },
                1.5 + 0.7 * f64::from(terms.len),
            );
        }
        terms.sort_unstable_by_key(|&(slot, _)| slot);
        let first_segment = self.program.segments.len();
        let mut scattered = Vec::new();
        for run in terms.chunk_by(|a, b| b.0 <= a.0 + WIDEST_GAP) {
            let len = (run[run.len() - 1].0 + 1 - run[0].0) as usize;
            if run.len() < 6 || 4 * run.len() < len {
                scattered.extend_from_slice(run);
                continue;
            }
            let mut weights = vec![0.0; len];
            run.iter()
                .for_each(|&(slot, weight)| weights[(slot - run[0].0) as usize] = weight);
            let weights = self.push_weights(&weights);
            self.program.segments.push(Segment {
                slots: Run {
                    start: run[0].0,
                    len: len as u32,
                },
                has_gaps: len > run.len(),
                weights,
            });
        }
        let segments = Run {
            start: first_segment as u32,
            len: (self.program.segments.len() - first_segment) as u32,
        };
        let cost = 4.0
            + f64::from(segments.len)
            + 0.04 * terms.len() as f64
            + 0.25 * scattered.len() as f64;
        scattered.resize(scattered.len().next_multiple_of(WIDTH), (0, 0.0));
        let (terms, weights) = self.push_terms(offset, &scattered);
        self.emit(
            Instruction::LongSum {
                out,
                segments,
                terms,
                weights,
            },
            cost,
        );
    }

    fn push_terms(&mut self, offset: f64, terms: &[(Slot, f64)]) -> (Run, u32) {
        let (start, weights) = (self.program.indices.len() as u32, self.weights.len() as u32);
        self.program
            .indices
            .extend(terms.iter().map(|&(slot, _)| slot));
        self.weights.push(offset);
        self.weights.extend(terms.iter().map(|&(_, weight)| weight));
        (
            Run {
                start,
                len: terms.len() as u32,
            },
            weights,
        )
    }
}
