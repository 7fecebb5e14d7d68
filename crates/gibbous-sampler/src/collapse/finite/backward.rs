//! Drawing eliminated variables again, jointly and exactly: the last eliminated first, each given
//! those drawn before it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use gibbous_expr::{Copier, Graph, Id, Program, Summation, Value};
use gibbous_graph::Model;
use gibbous_math::{Key, Stream};
use smallvec::SmallVec;

use super::component::{Component, Elimination};
use crate::collapse::Redraw;
use crate::state::{Scratch, carve};

/// One program serves about this many weights.
const WEIGHTS_PER_BATCH: usize = 50_000;
const NO_SLOT: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Draw {
    /// [`NO_SLOT`] for a derived variable.
    slot: u32,
    /// Its position among the choices.
    number: u32,
    /// Where its possible values and its weights start.
    values: u32,
    weights: u32,
}

/// Draws of one shape.
#[derive(Default)]
struct Wave {
    draws: Vec<Draw>,
    /// For each in turn, the earlier draws that it is conditional on, and their strides.
    conditions: Vec<(u32, u32)>,
}

/// Draws of one shape run together, and none waits for another of its wave.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    wave: u32,
    values: u32,
    conditions: u32,
}

/// Some whole components.
#[derive(Default)]
pub(super) struct Batch {
    determined: Vec<(u32, f64)>,
    waves: BTreeMap<Shape, Wave>,
    draw_count: u32,
    values: Vec<f64>,
    /// Log weights, in rows whose lengths follow.
    entries: Vec<Id>,
    rows: Vec<u32>,
    /// Equal components share their weights.
    known: HashMap<Vec<Id>, u32>,
}

impl Batch {
    pub(super) fn is_full(&self) -> bool {
        self.entries.len() > WEIGHTS_PER_BATCH
    }

    pub(super) fn add(
        &mut self,
        model: &Model,
        graph: &mut Graph,
        component: &Component,
        steps: &[Elimination],
    ) {
        let variables = &component.variables;
        let determined = variables
            .iter()
            .filter(|variable| variable.values.len() == 1);
        self.determined.extend(
            determined
                .filter_map(|variable| Some((model.slot(variable.node)?, variable.values[0]))),
        );
        let (mut draw_of, mut wave_of) = (vec![0; variables.len()], vec![0; variables.len()]);
        for step in steps.iter().rev() {
            let variable = &variables[step.variable as usize];
            let (count, mut stride) = (variable.values.len() as u32, variable.values.len() as u32);
            let (mut conditions, mut wave) = (SmallVec::<[_; 4]>::new(), 0);
            for &other in &step.given {
                wave = wave.max(wave_of[other as usize] + 1);
                conditions.push((draw_of[other as usize], stride));
                stride *= variables[other as usize].values.len() as u32;
            }
            let mut key: Vec<_> = step.entries.iter().map(|&entry| graph.id(entry)).collect();
            key.push(Id::new(count as usize));
            let weights = *self.known.entry(key).or_insert_with_key(|key| {
                self.entries.extend_from_slice(&key[..key.len() - 1]);
                self.rows
                    .resize(self.rows.len() + step.entries.len() / count as usize, count);
                (self.entries.len() - step.entries.len()) as u32
            });
            (
                draw_of[step.variable as usize],
                wave_of[step.variable as usize],
            ) = (self.draw_count, wave);
            if !self.values.ends_with(&variable.values) {
                self.values.extend_from_slice(&variable.values);
            }
            let shape = Shape {
                wave,
                values: count,
                conditions: step.given.len() as u32,
            };
            let wave = self.waves.entry(shape).or_default();
            wave.conditions.extend(conditions);
            wave.draws.push(Draw {
                slot: model.slot(variable.node).unwrap_or(NO_SLOT),
                number: self.draw_count,
                values: self.values.len() as u32 - count,
                weights,
            });
            self.draw_count += 1;
        }
    }

    pub(super) fn close(&mut self) {
        self.known = HashMap::default();
    }

    /// `model` is the one whose graph holds the weights.
    pub(super) fn into_redraw(self, model: &Arc<Model>) -> Arc<dyn Redraw> {
        Arc::new(Backward {
            batch: self,
            model: model.clone(),
            program: OnceLock::new(),
        })
    }
}

struct Backward {
    batch: Batch,
    model: Arc<Model>,
    /// Puts out running totals of each row's weights. Runs that need no states never build it.
    program: OnceLock<Program>,
}

impl Backward {
    fn compile(&self) -> Program {
        let (source, Batch { entries, rows, .. }) = (self.model.graph(), &self.batch);
        let mut copier = Copier::new(source, 4 * entries.len());
        copier.copy(
            entries.iter().copied(),
            &mut |graph: &mut Graph, node, slot| Value::of(graph.input(slot, source.facts(node))),
        );
        let (mut rest, mut outputs) = (&entries[..], Vec::new());
        for &len in rows {
            let row: Vec<_> = rest
                .split_off(..len as usize)
                .unwrap_or_default()
                .iter()
                .map(|&entry| copier.get(entry))
                .collect();
            let (graph, mut total) = (&mut copier.target, Value::ZERO);
            for weight in graph.relative_weights(&row).1 {
                total = graph.add(total, weight);
                outputs.push(graph.id(total));
            }
        }
        Program::compile(&copier.target, &outputs, |slot| slot, Summation::Fast)
    }
}

impl Redraw for Backward {
    fn redraw(&self, values: &mut [f64], scratch: &mut Scratch, key: Key) {
        let (batch, program, rng) = (
            &self.batch,
            self.program.get_or_init(|| self.compile()),
            &mut key.stream(),
        );
        let memory = scratch.memory.at_least(program.memory_len());
        program.prepare(values, memory);
        let [totals] = carve(&mut scratch.numbers, [batch.entries.len()]);
        totals.fill(0.0);
        program.add_outputs(memory, totals);
        batch
            .determined
            .iter()
            .for_each(|&(slot, value)| values[slot as usize] = value);

        scratch.choices.resize(batch.draw_count as usize, 0);
        let mut chain = Drawing {
            batch,
            totals,
            choices: &mut scratch.choices,
            values,
            rng,
        };
        for (shape, wave) in &batch.waves {
            // The common shapes get loops without inner loops.
            match (shape.values as usize, shape.conditions as usize) {
                (2, 0) => chain.draw(wave, 2, 0),
                (2, 1) => chain.draw(wave, 2, 1),
                (3, 0) => chain.draw(wave, 3, 0),
                (3, 1) => chain.draw(wave, 3, 1),
                (values, conditions) => chain.draw(wave, values, conditions),
            }
        }
    }
}

struct Drawing<'a> {
    batch: &'a Batch,
    totals: &'a [f64],
    choices: &'a mut [u32],
    values: &'a mut [f64],
    rng: &'a mut Stream,
}

impl Drawing<'_> {
    #[inline(always)]
    fn draw(&mut self, wave: &Wave, values: usize, conditions: usize) {
        // Local copies stay in registers, where fields would be read again after each write.
        let (mut rng, totals, possible) = (self.rng.clone(), self.totals, &self.batch.values[..]);
        let (choices, state) = (&mut *self.choices, &mut *self.values);
        for (k, draw) in wave.draws.iter().enumerate() {
            let own = &wave.conditions[k * conditions..][..conditions];
            let row = own.iter().fold(draw.weights, |row, &(earlier, stride)| {
                row + stride * choices[earlier as usize]
            });
            let row = &totals[row as usize..][..values];
            let threshold = rng.uniform() * row[values - 1];
            let choice: u32 = row[..values - 1]
                .iter()
                .map(|&total| u32::from(total < threshold))
                .sum();
            choices[draw.number as usize] = choice;
            if let Some(value) = state.get_mut(draw.slot as usize) {
                *value = possible[(draw.values + choice) as usize];
            }
        }
        *self.rng = rng;
    }
}
