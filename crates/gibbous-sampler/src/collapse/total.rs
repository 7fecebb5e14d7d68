//! Counts of wide or endless range with only data below them, as in N-mixtures.

use std::sync::{Arc, OnceLock};

use gibbous_expr::{Function, Graph, Id, Program, Series, Summation, Unary};
use gibbous_graph::{Law, Model, Reach};
use gibbous_math::{Key, Univariate};

use super::finite::is_finite;
use super::leaf::add_at_means;
use super::polynomial::Polynomial;
use super::summand::Summand;
use super::{Redraw, Rewrite};
use crate::algebra::{Lane, Local, Refusal};
use crate::parallel::FACTORS_PER_PART;
use crate::site::Structure;
use crate::state::Scratch;

/// Whether a node is a scalar count.
pub(super) fn is_count(model: &Model, node: u32) -> bool {
    let factor = model.factor(node);
    matches!(factor.law, Law::Scalar(_)) && model.graph().facts(factor.value).integer
}

/// Sums out those nodes of a variable that `auto` expects to gain by.
pub(super) fn if_worthwhile(
    structure: &Structure,
    nodes: &[u32],
) -> Result<Option<Rewrite>, Refusal> {
    let model = structure.model;
    let is_wide = |&node: &u32| {
        is_count(model, node) && model.factor(node).is_informative && !is_finite(structure, node)
    };
    let wide: Vec<_> = nodes.iter().copied().filter(is_wide).collect();
    // Counts that are all there is to sample hold nothing back.
    if wide.is_empty() || wide.len() == model.unknowns().len() {
        return Ok(None);
    }
    collapse(structure, &wide).map(Some)
}

/// Each node's factors, if they are its own and data that depend on no other of the nodes.
fn private_factors(structure: &Structure, nodes: &[u32]) -> Result<Vec<Vec<u32>>, Refusal> {
    let (model, mut reach) = (structure.model, Reach::default());
    let mut is_taken = vec![false; model.factor_count() as usize];
    let of_node = |&node: &u32| {
        if !is_count(model, node) {
            return Err(Refusal::because("only some of its nodes are counts"));
        }
        if structure.is_tied(node) {
            return Err(Refusal::because("an observed total ties it"));
        }
        structure.search(&[node], &mut reach);
        for &index in &reach.factors {
            let why = if index != node && !model.slots(index).is_empty() {
                "depends on it and is not data"
            } else if std::mem::replace(&mut is_taken[index as usize], true) {
                "depends on several of its nodes at once"
            } else {
                continue;
            };
            let factor = Some(index);
            return Err(Refusal { factor, why });
        }
        Ok(reach.factors.clone())
    };
    nodes.iter().map(of_node).collect()
}

pub(super) fn collapse(structure: &Structure, nodes: &[u32]) -> Result<Rewrite, Refusal> {
    let (model, factors) = (structure.model, private_factors(structure, nodes)?);
    let (mut graph, mut potentials, mut redraws) = (model.graph().clone(), Vec::new(), Vec::new());
    let per_part = (FACTORS_PER_PART * nodes.len()).div_ceil(factors.iter().map(Vec::len).sum());
    for (nodes, factors) in nodes.chunks(per_part).zip(factors.chunks(per_part)) {
        let lanes: Vec<_> = nodes
            .chunks(1)
            .zip(factors)
            .map(|(site, factors)| Lane {
                site,
                slots: structure.slots(site),
                factors,
            })
            .collect();
        let mut local = Local::keeping_fixed(model, &lanes);
        let (mut sums, mut counts, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        for (number, &node) in nodes.iter().enumerate() {
            let prior = model.factor(node);
            let size = (prior.law == Law::Scalar(Univariate::NegativeBinomial))
                .then(|| (node, local.copy_of(prior.parameters[1])));
            let (terms, bounds) = (local.terms(number).to_vec(), local.bounds(number));
            let (fixed, graph) = (local.fixed_total(number), local.graph_mut());
            let summand = Summand::read(graph, &terms, bounds, size)?;
            let (ln_sum, law) = match Polynomial::of(&summand) {
                Some(polynomial) => {
                    let rate = graph.unary(Unary::Exp, polynomial.ln_rate);
                    arguments.push(graph.id(rate));
                    (polynomial.ln_sum(graph), CountLaw::Polynomial(polynomial))
                }
                None => {
                    arguments.extend(summand.arguments.iter().map(|&value| graph.id(value)));
                    let ln_sum =
                        graph.call(Function::Series(summand.series), &[&summand.arguments], 2)[0];
                    (
                        ln_sum,
                        CountLaw::Series(summand.series, summand.arguments.len()),
                    )
                }
            };
            let total = graph.sum([fixed, summand.anchor, ln_sum]);
            sums.push((node, graph.id(total)));
            counts.push((lanes[number].slots[0], law));
        }
        graph = add_at_means(model, graph, local.graph(), &[], &mut sums);
        potentials.extend(sums.into_iter().map(|(node, sum)| (node, sum, 1.0)));
        redraws.push(Arc::new(Totals {
            arguments: LazyOutputs::new(std::mem::take(local.graph_mut()), arguments),
            counts,
        }) as _);
    }
    Ok(Rewrite {
        model: Arc::new(model.rewritten(graph, &factors.concat(), &[], &potentials)),
        redraws,
        nodes: nodes.to_vec(),
        method: "sum over its range".to_owned(),
    })
}

/// Functions of the state, compiled when first asked for: most runs never redraw.
pub(super) struct LazyOutputs {
    graph: Graph,
    outputs: Vec<Id>,
    program: OnceLock<Program>,
}

impl LazyOutputs {
    /// None of the outputs may vary.
    pub(super) fn new(mut graph: Graph, outputs: Vec<Id>) -> Self {
        graph.freeze();
        LazyOutputs {
            graph,
            outputs,
            program: OnceLock::new(),
        }
    }

    pub(super) fn at<'s>(&self, values: &[f64], scratch: &'s mut Scratch) -> &'s [f64] {
        let program = self.program.get_or_init(|| {
            Program::compile(&self.graph, &self.outputs, |slot| slot, Summation::Fast)
        });
        let memory = scratch.memory.at_least(program.memory_len());
        program.prepare(values, memory);
        scratch.numbers.clear();
        scratch.numbers.extend(program.outputs(memory, 0));
        &scratch.numbers
    }
}

struct Totals {
    arguments: LazyOutputs,
    /// By slot.
    counts: Vec<(u32, CountLaw)>,
}

enum CountLaw {
    /// With its number of arguments.
    Series(Series, usize),
    /// Its one argument is the rate.
    Polynomial(Polynomial),
}

impl Redraw for Totals {
    fn redraw(&self, values: &mut [f64], scratch: &mut Scratch, key: Key) {
        let (mut rest, mut rng) = (self.arguments.at(values, scratch), key.stream());
        let mut take = |len: usize| rest.split_off(..len).unwrap_or_default();
        for (slot, law) in &self.counts {
            values[*slot as usize] = match law {
                CountLaw::Series(series, len) => series.quantile(take(*len), rng.uniform()),
                CountLaw::Polynomial(polynomial) => polynomial.draw(take(1)[0], &mut rng),
            };
        }
    }
}
