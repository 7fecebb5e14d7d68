//! The log density of many factors, compiled.

use gibbous_expr::{Copier, Graph, Memory, Program, Summation, Value};
use gibbous_graph::{Densities, Model};

use crate::parallel::{FACTORS_PER_PART, map_in_order};

/// Programs whose outputs add up to a log density.
pub(crate) struct Total(Vec<Program>);

impl Total {
    /// Of the informative factors that `is_counted` takes.
    pub(crate) fn of(model: &Model, is_counted: impl Fn(u32) -> bool) -> Total {
        let factors: Vec<_> = model
            .informative_factors()
            .filter(|&index| is_counted(index))
            .collect();
        let shares: Vec<_> = factors.chunks(FACTORS_PER_PART).collect();
        Total(map_in_order(&shares, shares.len() > 8, |share| {
            let mut copier = Copier::new(model.graph(), 3 * share.len());
            let roots = share
                .iter()
                .flat_map(|&index| model.factor(index).arguments)
                .copied();
            copier.copy(roots, &mut |graph: &mut Graph, node, slot| {
                Value::of(graph.input(slot, model.graph().facts(node)))
            });
            let (mut densities, mut terms) = (Densities::default(), Vec::new());
            share
                .iter()
                .for_each(|&index| densities.factor(&mut copier, &model.factor(index), &mut terms));
            let graph = &mut copier.target;
            let total = graph.sum(terms);
            let total = graph.id(total);
            Program::compile(graph, &[total], |slot| slot, Summation::Fast)
        }))
    }

    pub(crate) fn reads(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().flat_map(Program::reads).copied()
    }

    pub(crate) fn cost(&self) -> f64 {
        self.0.iter().map(|part| part.cost().prepare).sum()
    }

    pub(crate) fn at(&self, values: &[f64], memory: &mut Memory) -> f64 {
        let of_part = |part: &Program| {
            let memory = memory.at_least(part.memory_len());
            part.prepare(values, memory);
            part.output(memory, 0)
        };
        self.0.iter().map(of_part).sum()
    }
}
