//! A vector that is the sum of what several programs compute.

use gibbous_expr::{Memory, Program};

/// Programs over shares of the factors.
#[derive(Default)]
pub(super) struct Scattered {
    parts: Vec<(Program, Places)>,
}

/// Where a program's outputs are added.
enum Places {
    From(usize),
    Listed(Vec<u32>),
}

/// Each program comes with the places of its outputs.
impl FromIterator<(Program, Vec<u32>)> for Scattered {
    fn from_iter<I: IntoIterator<Item = (Program, Vec<u32>)>>(parts: I) -> Self {
        let place = |(mut program, places): (Program, Vec<u32>)| {
            let (first, last) = (
                *places.iter().min()? as usize,
                *places.iter().max()? as usize,
            );
            if last - first >= 3 * places.len() {
                return Some((program, Places::Listed(places)));
            }
            program.spread_outputs(
                places.iter().map(|&place| place as usize - first),
                last + 1 - first,
            );
            Some((program, Places::From(first)))
        };
        Scattered {
            parts: parts.into_iter().filter_map(place).collect(),
        }
    }
}

impl Scattered {
    pub(super) fn reads(&self) -> impl Iterator<Item = u32> + '_ {
        self.parts
            .iter()
            .flat_map(|(program, _)| program.reads())
            .copied()
    }

    /// Operations to prepare once and add this often.
    pub(super) fn cost(&self, additions: f64) -> f64 {
        let preparations = if self.parts.len() == 1 {
            1.0
        } else {
            additions
        };
        let of_part = |(program, _): &(Program, Places)| {
            preparations * program.cost().prepare
                + additions * (program.cost().evaluate + 0.3 * program.outputs(&[], 0).len() as f64)
        };
        self.parts.iter().map(of_part).sum()
    }

    /// Has to be called whenever the values that the programs read have changed.
    #[inline]
    pub(super) fn prepare(&self, values: &[f64], memory: &mut Memory) {
        if let [(only, _)] = &self.parts[..] {
            only.prepare(values, memory.at_least(only.memory_len()));
        }
    }

    /// Adds the vector at `point` to `totals`. Several parts take turns in one piece of memory,
    /// which then stays in cache.
    #[inline]
    pub(super) fn add(
        &self,
        values: &[f64],
        point: &[f64],
        memory: &mut Memory,
        totals: &mut [f64],
    ) {
        for (program, places) in &self.parts {
            let memory = memory.at_least(program.memory_len());
            if self.parts.len() > 1 {
                program.prepare(values, memory);
            }
            program.evaluate(point, memory);
            match places {
                Places::From(first) => program.add_outputs(memory, &mut totals[*first..]),
                Places::Listed(places) => places
                    .iter()
                    .zip(program.outputs(memory, 0))
                    .for_each(|(&place, number)| totals[place as usize] += number),
            }
        }
    }
}
