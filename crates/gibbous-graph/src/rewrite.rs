//! Replacing factors by what is left of them when unknowns are integrated out.

use gibbous_expr::{Graph, Id, Value};

use crate::model::{Statement, StoredFactor};
use crate::{Law, Model};

impl Model {
    /// This model with `removed` taken out of the posterior and `potentials` put in.
    ///
    /// `graph` extends this model's. Each potential is the factor that names it in messages, a log
    /// density in that graph, and a weight. `absorbed` are those of the removed factors whose
    /// unknowns stay: the potentials now hold their density.
    pub fn rewritten(
        &self,
        graph: Graph,
        removed: &[u32],
        absorbed: &[u32],
        potentials: &[(u32, Id, f64)],
    ) -> Model {
        let mut model = Model {
            source: self.source.clone(),
            graph,
            variables: self.variables.clone(),
            statements: self.statements.clone(),
            factors: self.factors.clone(),
            arguments: self.arguments.clone(),
            unknowns: self.unknowns.clone(),
            warnings: Vec::new(),
            fingerprint: self.fingerprint,
        };
        removed
            .iter()
            .for_each(|&index| model.factors[index as usize].is_informative = false);
        for &index in absorbed {
            model.factors[index as usize] = StoredFactor {
                is_informative: true,
                is_absorbed: true,
                ..self.factors[index as usize]
            };
        }
        model.factors.reserve_exact(potentials.len());
        let mut statement_for = foldhash::HashMap::default();
        for &(origin, potential, weight) in potentials {
            let origin = self.factors[origin as usize];
            let statement = *statement_for.entry(origin.statement).or_insert_with(|| {
                model.statements.push(Statement {
                    law: Law::Potential,
                    bounds: None,
                    ..self.statements[origin.statement as usize]
                });
                model.statements.len() as u32 - 1
            });
            let arguments = model.arguments.len() as u32;
            model
                .arguments
                .extend([model.graph.id(Value::constant(weight)), potential]);
            model.factors.push(StoredFactor {
                statement,
                arguments,
                is_observed: true,
                is_censored: false,
                is_informative: true,
                is_absorbed: false,
                ..origin
            });
        }
        model.graph.freeze();
        model
    }
}
