//! Rewriting a model so that some unknowns are deviations from their means.

use gibbous_expr::{Copier, Id, Inputs, Node, Value};

use crate::Model;
use crate::variable::Cell;

/// Writes each shifted unknown as its mean plus its slot.
struct Shift<'a> {
    model: &'a Model,
    means: &'a [Option<Id>],
    inputs: Vec<Id>,
}

impl Inputs for Shift<'_> {
    fn replace(&mut self, copier: &mut Copier, node: Id, slot: u32) -> Value {
        // An unknown has to come after its parameters.
        for &parameter in &self.model.prior(slot).arguments[1..] {
            copier.id(parameter);
        }
        let input = copier.target.input(slot, self.model.graph.facts(node));
        self.inputs[slot as usize] = input;
        let mean = self.means[slot as usize].map_or(Value::ZERO, |mean| copier.get(mean));
        copier.target.sum_merging([mean, Value::of(input)], 0)
    }
}

impl Model {
    /// The same posterior, with each slot that has a mean holding its unknown less that mean.
    ///
    /// Such an unknown's law has the mean as its first parameter, and no bounds. Slots, factors and
    /// names stay as they are, but nodes are new, and the name of a shifted unknown is its deviation.
    pub fn in_deviations(&self, means: &[Option<Id>]) -> Model {
        let mut copier = Copier::new(&self.graph, self.graph.len());
        let mut shift = Shift {
            model: self,
            means,
            inputs: vec![Id::new(0); means.len()],
        };
        copier.copy((0..self.graph.len()).map(Id::new), &mut shift);
        let mut arguments: Vec<_> = self.arguments.iter().map(|&id| copier.id(id)).collect();
        let mut own_node = |id: Id| match self.slot(id) {
            Some(slot) => shift.inputs[slot as usize],
            None => copier.id(id),
        };
        let mut variables = self.variables.clone();
        for cell in variables
            .iter_mut()
            .flat_map(|variable| &mut variable.cells)
        {
            *cell = cell.node().map_or(*cell, |id| Cell::of(own_node(id)));
        }
        let (mut graph, mut unknowns) = (copier.target, self.unknowns.clone());
        for (unknown, &input) in unknowns.iter_mut().zip(&shift.inputs) {
            unknown.node = input;
        }
        let zero = graph.id(Value::ZERO);
        for index in 0..self.factor_count() {
            let slots = self.value_nodes(index).iter().map(|&id| self.slot(id));
            let shifted = slots
                .flatten()
                .filter(|&slot| means[slot as usize].is_some());
            let inputs: Vec<_> = shifted.map(|slot| shift.inputs[slot as usize]).collect();
            if inputs.is_empty() {
                continue;
            }
            let centred = match self.graph.node(self.factor(index).value) {
                Node::List(_) => [graph.list(&inputs), graph.list(&vec![zero; inputs.len()])],
                _ => [inputs[0], zero],
            };
            let first = self.factors[index as usize].arguments as usize;
            arguments[first..first + 2].copy_from_slice(&centred);
        }
        graph.freeze();
        Model {
            source: self.source.clone(),
            graph,
            variables,
            statements: self.statements.clone(),
            factors: self.factors.clone(),
            arguments,
            unknowns,
            warnings: Vec::new(),
            fingerprint: self.fingerprint,
        }
    }
}
