//! A block's unknowns, other than its scales, and the normal that stands in for their conditional.
//!
//! The normal factors give that stand-in a precision and a shift, as exact functions of the scales
//! and of everything outside the block. Any other factors add their average curvature, which
//! warm-up measures and then freezes.

use std::sync::{Arc, OnceLock};

use gibbous_expr::{Id, Memory, Node};
use gibbous_graph::Model;
use gibbous_sparse::{Factor, Pattern};

use super::chart::Chart;
use super::lower::{Lowered, NormalPart, Summand, has_normal_jacobian};
use super::normal_like::precision_of;
use super::scattered::Scattered;
use super::sparsity::{Probe, pairs, probes};
use crate::algebra::{Fidelity, Refusal};
use crate::parallel::{FACTORS_PER_PART, map_in_order};

/// The dearest factorisation, in operations.
const DEAREST: f64 = 2e9;

pub(super) struct Field {
    pub(super) chart: Chart,
    /// The constant, a shift for each coordinate, and then the precision's entries.
    normal: Scattered,
    /// By row and column, in order.
    pub(super) entries: Vec<(u32, u32)>,
    /// Where each diagonal entry is.
    diagonal: Vec<u32>,
    pub(super) pattern: Pattern,
    /// A normal field seldom needs its density, so that is built on first use.
    density: OnceLock<Scattered>,
    recipe: (Arc<Model>, Vec<Summand>),
    /// `None` if the stand-in is the conditional itself.
    pub(super) curved: Option<Curved>,
    /// The slots that the stand-in depends on.
    pub(super) reads: Vec<u32>,
}

/// The gradient of a field that is not normal.
pub(super) struct Curved {
    /// Of the factors that the stand-in has formulas for.
    pub(super) modelled: Scattered,
    pub(super) others: Scattered,
    /// They find the second derivatives of the others.
    pub(super) probes: Vec<Probe>,
}

/// The stand-in at one value of the scales. With `L L'` its precision, `L' u - centre` is standard.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub(super) factor: Factor,
    pub(super) centre: Vec<f64>,
    /// The log determinant of `L`.
    pub(super) ln_det: f64,
    pub(super) constant: f64,
    /// Of the precision.
    pub(super) diagonal: Vec<f64>,
    /// The precision was not positive definite, and a nearby one was taken.
    pub(super) is_repaired: bool,
}

impl Frame {
    /// The size of the terms of the quadratic form at `u`, which its rounding error is a share of.
    pub(super) fn size_at(&self, u: &[f64]) -> f64 {
        let ((diagonal, last_diagonal), (u, last_u)) =
            (self.diagonal.as_chunks::<4>(), u.as_chunks::<4>());
        let squares = |diagonal: &[f64], u: &[f64]| {
            diagonal
                .iter()
                .zip(u)
                .map(|(entry, u)| entry * u * u)
                .sum::<f64>()
        };
        diagonal
            .iter()
            .zip(u)
            .map(|(diagonal, u)| squares(diagonal, u))
            .sum::<f64>()
            + squares(last_diagonal, last_u)
    }
}

/// What warm-up has learnt of the factors that have no formula.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Curvature {
    /// The shifts and then the precision's entries.
    pub(super) numbers: Vec<f64>,
    /// Where nonlinear means are replaced by their tangents.
    pub(super) reference: Vec<f64>,
}

fn shares_of(summands: &[Summand], size: usize) -> Vec<&[Summand]> {
    // One program a little larger than the rest is better than a second, tiny one.
    summands
        .chunks(if summands.len() <= 2 * size {
            2 * size
        } else {
            size
        })
        .collect()
}

fn shares(summands: &[Summand]) -> Vec<&[Summand]> {
    shares_of(summands, FACTORS_PER_PART)
}

fn jacobians<'a>(
    model: &'a Model,
    chart: &'a Chart,
    nodes: &'a [u32],
) -> impl Iterator<Item = u32> + 'a {
    nodes
        .iter()
        .copied()
        .filter(|&node| !chart.is_plain(model, node))
}

impl Field {
    /// Fails unless `factors` are jointly normal in the coordinates of `nodes`.
    pub(super) fn normal(
        model: &Arc<Model>,
        chart: Chart,
        nodes: &[u32],
        factors: &[u32],
    ) -> Result<Field, Refusal> {
        let summands: Vec<_> = factors
            .iter()
            .map(|&index| Summand::Density(index))
            .chain(jacobians(model, &chart, nodes).map(Summand::Jacobian))
            .collect();
        let shares = shares(&summands);
        let parts = map_in_order(&shares, shares.len() > 4, |share| {
            Lowered::in_chart(model, share, &chart).normal_part(Fidelity::WithConstant)
        });
        let parts = parts.into_iter().collect::<Result<_, _>>()?;
        Field::assemble(model, chart, parts, &[], summands)
    }

    pub(super) fn smooth(
        model: &Arc<Model>,
        chart: Chart,
        nodes: &[u32],
        factors: &[u32],
    ) -> Result<Field, Refusal> {
        let [modelled, others] = split_by_formula(model, &chart, nodes, factors);
        // What is left of a collapse has large factors, of which fewer fit in cache.
        let per_part = (8 * FACTORS_PER_PART * model.informative_factors().count()
            / model.graph().size().max(1))
        .clamp(1024, FACTORS_PER_PART);
        let jobs: Vec<_> = shares(&modelled)
            .into_iter()
            .map(|share| (share, true))
            .chain(
                shares_of(&others, per_part)
                    .into_iter()
                    .map(|share| (share, false)),
            )
            .collect();
        let parts = map_in_order(&jobs, jobs.len() > 4, |&(share, is_modelled)| {
            let mut lowered = Lowered::in_chart(model, share, &chart);
            let normal = is_modelled
                .then(|| lowered.normal_part(Fidelity::Approximate))
                .transpose()?;
            Ok((normal, lowered.smooth_part(!is_modelled)?))
        });
        let (mut normal, mut density, mut gradients, mut cliques) =
            (Vec::new(), Vec::new(), [Vec::new(), Vec::new()], Vec::new());
        for part in parts {
            let (normal_part, smooth) = part?;
            gradients[usize::from(normal_part.is_none())].push(smooth.gradient);
            normal.extend(normal_part);
            density.push(smooth.density);
            cliques.extend(smooth.cliques);
        }
        let pairs = pairs(cliques)?;
        let mut field = Field::assemble(model, chart, normal, &pairs, Vec::new())?;
        let [modelled, others] = gradients.map(Scattered::from_iter);
        let probes = probes(field.dimension(), &pairs, |entry| {
            position(&field.entries, entry)
        });
        field.curved = Some(Curved {
            modelled,
            others,
            probes,
        });
        field.density = OnceLock::from(Scattered::from_iter(density));
        Ok(field)
    }

    fn assemble(
        model: &Arc<Model>,
        chart: Chart,
        parts: Vec<NormalPart>,
        pairs: &[(u32, u32)],
        summands: Vec<Summand>,
    ) -> Result<Field, Refusal> {
        let n = chart.dimension() as u32;
        let mut entries: Vec<_> = parts
            .iter()
            .flat_map(|part| &part.entries)
            .chain(pairs)
            .copied()
            .chain((0..n).map(|k| (k, k)))
            .collect();
        entries.sort();
        entries.dedup();
        let pattern = Pattern::analyse(n as usize, &entries, DEAREST)
            .ok_or(Refusal::because("its Cholesky factor would fill in"))?;
        let placed = |NormalPart {
                          program,
                          shifts,
                          entries: own,
                      }| {
            let places = [0].into_iter().chain(shifts.into_iter().map(|k| 1 + k));
            (
                program,
                places
                    .chain(
                        own.into_iter()
                            .map(|entry| 1 + n + position(&entries, entry)),
                    )
                    .collect(),
            )
        };
        let normal: Scattered = parts.into_iter().map(placed).collect();
        let mut reads: Vec<_> = normal.reads().collect();
        reads.sort_unstable();
        reads.dedup();
        let diagonal = (0..)
            .zip(&entries)
            .filter(|(_, (row, column))| row == column)
            .map(|(position, _)| position)
            .collect();
        Ok(Field {
            chart,
            normal,
            entries,
            diagonal,
            pattern,
            density: OnceLock::new(),
            recipe: (model.clone(), summands),
            curved: None,
            reads,
        })
    }

    pub(super) fn dimension(&self) -> usize {
        self.chart.dimension()
    }

    /// The log density in the coordinates, with every factor of the block.
    pub(super) fn density(&self) -> &Scattered {
        let (model, summands) = &self.recipe;
        self.density.get_or_init(|| {
            shares(summands)
                .into_iter()
                .map(|share| Lowered::in_chart(model, share, &self.chart).density())
                .collect()
        })
    }

    pub(super) fn all_reads(&self) -> Vec<u32> {
        let density = self.curved.iter().flat_map(|_| self.density().reads());
        self.reads
            .iter()
            .copied()
            .chain(density)
            .chain(self.chart.reads())
            .collect()
    }

    pub(super) fn frame_cost(&self) -> f64 {
        self.normal.cost(1.0)
            + self.pattern.factor_cost()
            + self.pattern.solve_cost()
            + 0.2 * self.entries.len() as f64
    }

    pub(super) fn new_frame(&self) -> Frame {
        Frame {
            factor: self.pattern.new_factor(),
            centre: vec![0.0; self.dimension()],
            ln_det: 0.0,
            constant: 0.0,
            is_repaired: false,
            diagonal: vec![0.0; self.dimension()],
        }
    }

    /// Sets `frame` for these values, and leaves in `numbers` what it was made from.
    /// False if there is no such normal.
    pub(super) fn frame(
        &self,
        values: &[f64],
        curvature: &Curvature,
        memory: &mut Memory,
        numbers: &mut Vec<f64>,
        frame: &mut Frame,
    ) -> bool {
        numbers.clear();
        numbers.push(0.0);
        numbers.extend_from_slice(&curvature.numbers);
        numbers.resize(1 + self.dimension() + self.entries.len(), 0.0);
        self.normal.prepare(values, memory);
        self.normal
            .add(values, &curvature.reference, memory, numbers);
        let (shift, precision) = numbers[1..].split_at(self.dimension());
        frame.is_repaired =
            !(numbers[0].is_finite() && self.pattern.factorize(precision, &mut frame.factor));
        let exists = !frame.is_repaired
            || (self.curved.is_some()
                && self
                    .pattern
                    .factorize_repaired(precision, &mut frame.factor));
        if exists {
            self.pattern
                .solve_lower(&mut frame.factor, shift, &mut frame.centre);
            frame
                .diagonal
                .iter_mut()
                .zip(&self.diagonal)
                .for_each(|(entry, &position)| *entry = precision[position as usize]);
            (frame.ln_det, frame.constant) = (0.5 * frame.factor.ln_det(), numbers[0]);
        }
        exists && frame.centre.iter().sum::<f64>().is_finite()
    }

    /// The coordinates `u` at whitened ones `z`. Overwrites `scratch`.
    #[inline]
    pub(super) fn colour(&self, frame: &mut Frame, z: &[f64], scratch: &mut [f64], u: &mut [f64]) {
        scratch
            .iter_mut()
            .zip(z.iter().zip(&frame.centre))
            .for_each(|(sum, (z, centre))| *sum = z + centre);
        self.pattern.solve_upper(&mut frame.factor, scratch, u);
    }

    #[inline]
    pub(super) fn whiten(&self, frame: &mut Frame, u: &[f64], z: &mut [f64]) {
        self.pattern.multiply_upper(&mut frame.factor, u, z);
        z.iter_mut()
            .zip(&frame.centre)
            .for_each(|(z, centre)| *z -= centre);
    }
}

fn position(entries: &[(u32, u32)], entry: (u32, u32)) -> u32 {
    entries.partition_point(|&other| other < entry) as u32
}

/// The summands that the stand-in has formulas for, and the others.
fn split_by_formula(
    model: &Model,
    chart: &Chart,
    nodes: &[u32],
    factors: &[u32],
) -> [Vec<Summand>; 2] {
    let graph = model.graph();
    let mut is_inside = vec![false; graph.len()];
    chart
        .slots
        .iter()
        .for_each(|&slot| is_inside[model.unknowns()[slot as usize].node.index()] = true);
    for id in (0..graph.len()).map(Id::new) {
        graph.for_each_operand(id, |operand| {
            is_inside[id.index()] |= is_inside[operand.index()]
        });
    }
    let has_formula = |index: u32| {
        let factor = model.factor(index);
        // Data of known precision gain nothing from a formula, which their mean may lack.
        let is_worthwhile =
            |precision| !factor.is_observed || !matches!(graph.node(precision), Node::Constant(_));
        precision_of(&factor)
            .is_some_and(|precision| !is_inside[precision.index()] && is_worthwhile(precision))
    };
    // In order, since the factors themselves come in an order that would miss the cache.
    let has_formula: Vec<_> = (0..model.factor_count()).map(has_formula).collect();
    let has_formula = |index: u32| has_formula[index as usize];
    let mut summands = [Vec::new(), Vec::new()];
    factors.iter().for_each(|&index| {
        summands[usize::from(!has_formula(index))].push(Summand::Density(index))
    });
    for node in jacobians(model, chart, nodes) {
        summands[usize::from(!(has_formula(node) && has_normal_jacobian(model, node)))]
            .push(Summand::Jacobian(node));
    }
    summands
}
