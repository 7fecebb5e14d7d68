//! A share of a block's factors, written in its coordinates and compiled.

use gibbous_expr::{Copier, Graph, Program, Value};
use gibbous_graph::{Densities, Law, Model};
use gibbous_math::Univariate;

use super::chart::{Bounds, Chart, Charted, FIRST_COORDINATE, compile, is_plain};
use super::normal_like::normal_stand_in;
use super::sparsity::cliques;
use crate::algebra::{Fidelity, Quadratic, Refusal, Separator, Term, add_up};

/// One summand of a block's log density.
#[derive(Clone, Copy, Debug)]
pub(super) enum Summand {
    Density(u32),
    /// Of a node's chart.
    Jacobian(u32),
}

/// Each summand's terms, in a graph of their own.
pub(super) struct Lowered<'a> {
    model: &'a Model,
    copier: Copier<'a>,
    values: Vec<(u32, Value)>,
}

/// What a share adds to the normal that stands in for the block's conditional.
pub(super) struct NormalPart {
    /// Puts out the constant, the shifts and then the precision's entries.
    pub(super) program: Program,
    pub(super) shifts: Vec<u32>,
    pub(super) entries: Vec<(u32, u32)>,
}

/// A share's log density and gradient, each with the places of its outputs.
pub(super) struct SmoothPart {
    pub(super) density: (Program, Vec<u32>),
    pub(super) gradient: (Program, Vec<u32>),
    /// Sets of coordinates that have second derivatives by each other.
    pub(super) cliques: Vec<Vec<u32>>,
}

impl<'a> Lowered<'a> {
    pub(super) fn new(
        model: &'a Model,
        summands: &[Summand],
        locate: impl Fn(u32) -> Option<u32>,
    ) -> Self {
        Lowered::through(
            model,
            summands,
            Copier::new(model.graph(), 3 * summands.len()),
            Charted::new(model, Bounds::Moving, locate),
        )
    }

    fn through(
        model: &'a Model,
        summands: &[Summand],
        mut copier: Copier<'a>,
        mut charted: Charted<impl Fn(u32) -> Option<u32>>,
    ) -> Self {
        let roots = summands.iter().flat_map(|summand| match *summand {
            Summand::Density(index) => model.factor(index).arguments,
            Summand::Jacobian(node) => model.value_nodes(node),
        });
        copier.copy(roots.copied(), &mut charted);
        let (mut densities, mut terms, mut values) = (
            Densities::default(),
            Vec::new(),
            Vec::with_capacity(summands.len()),
        );
        for &summand in summands {
            match summand {
                Summand::Density(index) => {
                    densities.factor(&mut copier, &model.factor(index), &mut terms);
                    values.extend(terms.drain(..).map(|term| (index, term)));
                }
                Summand::Jacobian(node) => values.push((node, charted.ln_jacobian(node))),
            }
        }
        Lowered {
            model,
            copier,
            values,
        }
    }

    pub(super) fn in_chart(model: &'a Model, summands: &[Summand], chart: &Chart) -> Self {
        let mut copier = Copier::new(model.graph(), 3 * summands.len());
        let charted = Charted::new(model, Bounds::Moving, |slot| chart.locate(slot))
            .with_multipliers(chart, &mut copier);
        Lowered::through(model, summands, copier, charted)
    }

    /// The varying terms, and the total of the others.
    fn separate(
        graph: &mut Graph,
        values: impl Iterator<Item = (u32, Value)>,
    ) -> (Vec<Term>, Value) {
        let mut separator = Separator::keeping_fixed();
        values.for_each(|(factor, value)| separator.add(graph, value, 0, factor));
        let (terms, fixed) = separator.finish(graph);
        (
            terms,
            fixed.first().map_or(Value::ZERO, |&(_, total)| total),
        )
    }

    pub(super) fn quadratic(&mut self, fidelity: Fidelity) -> Result<Quadratic, Refusal> {
        let mut values = Vec::with_capacity(self.values.len());
        for own in self.values.chunk_by(|a, b| a.0 == b.0) {
            let stand_in = (fidelity == Fidelity::Approximate)
                .then(|| normal_stand_in(&mut self.copier, &self.model.factor(own[0].0)));
            match stand_in.flatten() {
                Some(value) => values.push((own[0].0, value)),
                None => values.extend_from_slice(own),
            }
        }
        let graph = &mut self.copier.target;
        let (terms, fixed) = Self::separate(graph, values.into_iter());
        let mut quadratic = Quadratic::of(graph, &terms, fidelity)?;
        if fidelity == Fidelity::WithConstant {
            quadratic.constant = graph.add(quadratic.constant, fixed);
        }
        Ok(quadratic)
    }

    pub(super) fn normal_part(&mut self, fidelity: Fidelity) -> Result<NormalPart, Refusal> {
        let Quadratic {
            precision,
            shift,
            constant,
        } = self.quadratic(fidelity)?;
        let outputs = [constant]
            .into_iter()
            .chain(shift.iter().map(|pair| pair.1))
            .chain(precision.iter().map(|pair| pair.1));
        Ok(NormalPart {
            program: compile(&mut self.copier.target, &outputs.collect::<Vec<_>>()),
            shifts: shift
                .iter()
                .map(|&(slot, _)| slot - FIRST_COORDINATE)
                .collect(),
            entries: precision
                .iter()
                .map(|&((row, column), _)| (row - FIRST_COORDINATE, column - FIRST_COORDINATE))
                .collect(),
        })
    }

    pub(super) fn density(&mut self) -> (Program, Vec<u32>) {
        let graph = &mut self.copier.target;
        let total = graph.sum(self.values.iter().map(|&(_, value)| value));
        (compile(graph, &[total]), vec![0])
    }

    /// Finds the cliques only if `wants_cliques`.
    pub(super) fn smooth_part(&mut self, wants_cliques: bool) -> Result<SmoothPart, Refusal> {
        let graph = &mut self.copier.target;
        let (terms, fixed) = Self::separate(graph, self.values.iter().copied());
        let cliques = if wants_cliques {
            cliques(graph, &terms)?
        } else {
            Vec::new()
        };
        let varying = add_up(graph, &terms);
        let total = graph.sum_merging([varying, fixed], 0);
        let density = (compile(graph, &[total]), vec![0]);
        let (slots, derivatives): (Vec<u32>, Vec<Value>) =
            graph.gradient(varying).into_iter().unzip();
        let gradient = (
            compile(graph, &derivatives),
            slots
                .into_iter()
                .map(|slot| slot - FIRST_COORDINATE)
                .collect(),
        );
        Ok(SmoothPart {
            density,
            gradient,
            cliques,
        })
    }
}

/// Whether a node's Jacobian just turns its prior into a normal in the coordinate.
pub(super) fn has_normal_jacobian(model: &Model, node: u32) -> bool {
    model.factor(node).law == Law::Scalar(Univariate::LogNormal)
        && model.factor(node).bounds.is_none()
}

/// Why these factors are not jointly normal in the nodes whose first slots `is_member` takes.
pub(crate) fn check_normal(
    model: &Model,
    factors: &[u32],
    is_member: impl Fn(u32) -> bool,
) -> Result<(), Refusal> {
    let is_charted = |&&index: &&u32| {
        model
            .slots(index)
            .first()
            .is_some_and(|&slot| is_member(slot))
            && !is_plain(model, index)
    };
    let jacobians = factors
        .iter()
        .filter(is_charted)
        .map(|&node| Summand::Jacobian(node));
    let summands: Vec<_> = factors
        .iter()
        .map(|&index| Summand::Density(index))
        .chain(jacobians)
        .collect();
    Lowered::new(model, &summands, |slot| is_member(slot).then_some(slot))
        .quadratic(Fidelity::Existence)
        .map(drop)
}
