//! Moves probabilities through a scan.

use super::listed::Listed;
use super::{Finite, Index};
use crate::MarginalKernel;
use crate::error::{Error, Result, require};
use crate::plan::{Node, Plan};
use crate::solve::vector::{merge, unit};
use crate::space::Space;

/// One iteration, as it acts on laws.
struct Transition<'a> {
    target: &'a Finite,
    space: Box<dyn Space + 'a>,
    adjoint: Node,
}

impl Transition<'_> {
    fn push(&self, law: &mut [f64]) {
        let (roots, is_tiled) = (&self.target.roots, self.target.listed.is_none());
        // Tiles act on functions, so they are given the density.
        if is_tiled {
            merge(
                law,
                roots,
                |mass, root| if root > 0.0 { mass / root } else { 0.0 },
            );
        }
        self.adjoint.apply(&*self.space, law);
        if is_tiled {
            merge(law, roots, |x, root| x * root);
        }
    }

    fn row(&self, entry: usize) -> Vec<f64> {
        let mut law = unit(self.space.len(), entry);
        self.push(&mut law);
        law
    }
}

impl Finite {
    fn transition<'a>(&'a self, plan: &'a Plan) -> Result<Transition<'a>> {
        let space = match self.listed {
            Some(_) => Box::new(Listed::for_laws(self, &plan.blocks)?),
            None => self.space(&plan.blocks)?,
        };
        Ok(Transition {
            target: self,
            space,
            adjoint: plan.root.reversed(),
        })
    }

    fn subtract_target(&self, law: &mut [f64]) {
        merge(law, &self.roots, |mass, root| mass - root * root);
    }

    /// For each possible start, the law after one iteration less the target. The support must be
    /// small enough to be listed.
    pub(crate) fn deviations(&self, plan: &Plan) -> Result<Vec<f64>> {
        let transition = self.transition(plan)?;
        let mut rows: Vec<f64> = (0..self.support)
            .flat_map(|entry| transition.row(entry))
            .collect();
        rows.chunks_mut(self.support)
            .for_each(|law| self.subtract_target(law));
        Ok(rows)
    }

    /// The distances after 0, 1, ... iterations from the state with the values `start`.
    pub(crate) fn distances<'a>(
        &'a self,
        plan: &'a Plan,
        start: &[f64],
    ) -> Result<impl Iterator<Item = f64>> {
        let mut state = 0;
        for ((name, values), value) in self.names.iter().zip(&self.values).zip(start) {
            let digit = values.iter().position(|v| v == value);
            let unknown = || {
                Error::Invalid(format!(
                    "`{name}` cannot start at {value}, which is not among its values"
                ))
            };
            state = state * values.len() + digit.ok_or_else(unknown)?;
        }
        require(self.ln_probabilities[state].is_finite(), || {
            "the start has probability 0".into()
        })?;
        let entry = self.listed.as_ref().map_or(state, |states| {
            states.partition_point(|&s| (s as usize) < state)
        });
        let transition = self.transition(plan)?;
        let mut deviation = unit(self.roots.len(), entry);
        self.subtract_target(&mut deviation);
        Ok((0..).map(move |iteration: u64| {
            if iteration > 0 {
                transition.push(&mut deviation);
            }
            0.5 * deviation.iter().map(|x| x.abs()).sum::<f64>()
        }))
    }

    /// The transitions of the second block of a two-block cycle, if they are few.
    pub(crate) fn marginal_kernel(&self, plan: &Plan) -> Option<MarginalKernel> {
        let (index, second) = (Index::fibres(&self.shape, &plan.blocks[0]), &plan.blocks[1]);
        if index.count > 64 || index.count * self.roots.len() > 1 << 24 {
            return None;
        }
        let value_at = |entry| index.of(self.state(entry));
        let mut examples = vec![None; index.count];
        for entry in (0..self.roots.len()).filter(|&entry| self.ln_probability(entry).is_finite()) {
            examples[value_at(entry)] = Some(entry);
        }
        let examples: Vec<usize> = examples.into_iter().flatten().collect();
        let transition = self.transition(plan).ok()?;
        let row = |&entry: &usize| {
            let mut masses = vec![0.0; index.count];
            for (entry, mass) in transition.row(entry).into_iter().enumerate() {
                masses[value_at(entry)] += mass;
            }
            examples
                .iter()
                .map(|&entry| masses[value_at(entry)])
                .collect()
        };
        Some(MarginalKernel::Finite {
            states: examples
                .iter()
                .map(|&entry| self.describe(entry, second))
                .collect(),
            transitions: examples.iter().map(row).collect(),
        })
    }
}
