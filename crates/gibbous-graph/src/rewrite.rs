//! Replacing factors by what is left of them when unknowns are integrated out.

use gibbous_expr::{Copier, Graph, Id, Value};

use crate::model::{Statement, StoredFactor};
use crate::{Law, Model};

impl Model {
    /// Takes `removed` out of the posterior and puts `potentials` in.
    ///
    /// Each potential is a log density in `local`, whose inputs are this model's unknowns, and the
    /// factor that names it in messages. Equal potentials become one, with a weight.
    pub fn replace_factors(&mut self, removed: &[u32], local: &Graph, potentials: &[(u32, Id)]) {
        removed
            .iter()
            .for_each(|&index| self.factors[index as usize].is_informative = false);
        let mut copier = Copier::onto(local, std::mem::take(&mut self.graph));
        let roots = potentials.iter().map(|&(_, potential)| potential);
        copier.copy(roots, &mut |_: &mut Graph, _, slot: u32| {
            Value::of(self.unknowns[slot as usize].node)
        });
        let mut potentials = potentials.to_vec();
        potentials.sort_by_key(|&(_, potential)| potential);
        let mut statement_for = foldhash::HashMap::default();
        for alike in potentials.chunk_by(|a, b| a.1 == b.1) {
            let origin = self.factors[alike[0].0 as usize];
            let statement = *statement_for.entry(origin.statement).or_insert_with(|| {
                self.statements.push(Statement {
                    law: Law::Potential,
                    bounds: None,
                    ..self.statements[origin.statement as usize]
                });
                self.statements.len() as u32 - 1
            });
            let arguments = self.arguments.len() as u32;
            let total = copier.get(alike[0].1).scaled(alike.len() as f64);
            self.arguments
                .extend([Value::ZERO, total].map(|value| copier.target.id(value)));
            self.factors.push(StoredFactor {
                statement,
                arguments,
                is_observed: true,
                is_censored: false,
                is_informative: true,
                ..origin
            });
        }
        self.graph = copier.target;
    }
}
