//! Chains of small counts, as in open-population models, summed out by a forward recursion.

use std::sync::Arc;

use foldhash::HashSet;
use gibbous_expr::{Copier, Function, Graph, Id, Population, Unary, Value};
use gibbous_graph::Model;
use gibbous_math::Key;
use gibbous_math::special::{ln_gamma, ln_rising};

use super::leaf::add_at_means;
use super::line::affine_in;
use super::lineage::{Stage, chains};
use super::total::LazyOutputs;
use super::{Redraw, Rewrite};
use crate::algebra::Refusal;
use crate::site::Structure;
use crate::state::Scratch;

/// The recursion's cost grows with the square of the counts.
const LARGEST_COUNT: f64 = 50.0;

fn count(model: &Model, visit: u32) -> f64 {
    model.graph().value(model.factor(visit).value).offset
}

/// Sums out the chains whose counts are small.
pub(super) fn if_worthwhile(structure: &Structure) -> Result<Option<Rewrite>, Refusal> {
    let mut chains = chains(structure);
    chains.retain(|stages| {
        let mut visits = stages.iter().flat_map(|stage| &stage.visits);
        visits.all(|&visit| count(structure.model, visit) <= LARGEST_COUNT)
    });
    (!chains.is_empty())
        .then(|| collapse(structure.model, &chains))
        .transpose()
}

/// Sums out the chains that hold these nodes, if each of them is in one.
pub(super) fn holding(structure: &Structure, nodes: &[u32]) -> Option<Result<Rewrite, Refusal>> {
    let mut left: HashSet<_> = nodes.iter().copied().collect();
    let mut chains = chains(structure);
    chains.retain(|stages| {
        let members = stages.iter().flat_map(Stage::members);
        members.filter(|member| left.remove(member)).count() > 0
    });
    left.is_empty().then(|| collapse(structure.model, &chains))
}

/// One chain's arguments, in a graph where only the chains' counts vary.
struct Arguments<'a, 'm> {
    model: &'m Model,
    copier: &'a mut Copier<'m>,
    rates: Vec<Value>,
    counts: Vec<Value>,
}

impl Arguments<'_, '_> {
    fn probability(&self, index: u32) -> Result<Value, Refusal> {
        let value = self.copier.get(self.model.factor(index).parameters[0]);
        let refusal = Refusal {
            factor: Some(index),
            why: "has a probability that depends on the counts",
        };
        (!self.copier.target.is_varying(value))
            .then_some(value)
            .ok_or(refusal)
    }

    /// The mean number of recruits: a constant, and so many for each earlier member.
    fn recruitment(&mut self, index: u32, earlier: &Stage) -> Option<[Value; 2]> {
        let slots: Vec<_> = earlier
            .members()
            .map(|member| self.model.slots(member)[0])
            .collect();
        let mean = self.copier.id(self.model.factor(index).parameters[0]);
        let graph = &mut self.copier.target;
        let place = |slot| slots.iter().position(|&own| own == slot);
        let [each, other, constant] = affine_in(graph, mean, &place)?;
        // A negative part could still leave a valid mean.
        let is_signed = |&part: &Value| !graph.facts_of(part).is_non_negative();
        let is_valid = each.is_zero() || ![constant, each].iter().any(is_signed);
        (is_valid && (slots.len() < 2 || each == other)).then_some([constant, each])
    }

    fn add(&mut self, stage: &Stage, earlier: &Stage) -> Result<(), Refusal> {
        let survival = stage
            .survivors
            .map_or(Ok(Value::ZERO), |index| self.probability(index))?;
        let recruitment = stage.recruits.map_or(Ok([Value::ZERO; 2]), |index| {
            self.recruitment(index, earlier).ok_or(Refusal {
                factor: Some(index),
                why: "has a mean that is not linear and increasing in the count before it",
            })
        })?;
        let counts: Vec<_> = stage
            .visits
            .iter()
            .map(|&visit| count(self.model, visit))
            .collect();
        let least = counts.iter().copied().fold(0.0, f64::max);
        let (mut missed, mut all_seen) = (Vec::new(), Vec::new());
        for (&visit, &count) in stage.visits.iter().zip(&counts) {
            let (p, graph) = (self.probability(visit)?, &mut self.copier.target);
            let ln_ways = ln_rising(least - count + 1.0, count) - ln_gamma(count + 1.0);
            all_seen.push(Value::constant(ln_ways));
            for (times, probability) in [(count, p), (least - count, p.complement())] {
                all_seen.push(graph.unary(Unary::RequireNonNegative, probability));
                let ln = graph.ln(probability);
                all_seen.push(graph.multiply(Value::constant(times), ln));
            }
            missed.push(graph.ln(p.complement()));
        }
        let [missed, all_seen] = [missed, all_seen].map(|terms| self.copier.target.sum(terms));
        self.rates
            .extend([survival, recruitment[0], recruitment[1], missed, all_seen]);
        self.counts.push(Value::constant(counts.len() as f64));
        self.counts.extend(counts.into_iter().map(Value::constant));
        Ok(())
    }
}

fn collapse(model: &Model, chains: &[Vec<Stage>]) -> Result<Rewrite, Refusal> {
    let stages = || chains.iter().flatten();
    let nodes: Vec<_> = stages().flat_map(Stage::members).collect();
    let visits = stages().flat_map(|stage| &stage.visits);
    let factors: Vec<_> = nodes.iter().chain(visits).copied().collect();
    let slot = |node: u32| model.slots(node)[0];
    let slots: HashSet<_> = nodes.iter().copied().map(slot).collect();
    let mut copier = Copier::new(model.graph(), factors.len());
    copier.copy(
        factors
            .iter()
            .map(|&index| model.factor(index).parameters[0]),
        &mut |graph: &mut Graph, node: Id, slot| {
            let facts = model.graph().facts(node).varying(slots.contains(&slot));
            Value::of(graph.input(slot, facts))
        },
    );
    let (mut sums, mut outputs, mut paths) = (Vec::new(), Vec::new(), Vec::new());
    for stages in chains {
        let mut arguments = Arguments {
            model,
            copier: &mut copier,
            rates: Vec::new(),
            counts: Vec::new(),
        };
        let mut earlier = &Stage::default();
        for stage in stages {
            arguments.add(stage, earlier)?;
            earlier = stage;
        }
        let Arguments { rates, counts, .. } = arguments;
        let graph = &mut copier.target;
        let ln_sum = graph.call(Function::Population, &[&rates, &counts], 1 + rates.len())[0];
        sums.extend(stages[0].recruits.map(|first| (first, graph.id(ln_sum))));
        outputs.extend(rates.into_iter().map(|rate| graph.id(rate)));
        let slots = |stage: &Stage| [stage.survivors, stage.recruits].map(|node| node.map(slot));
        paths.push(Path {
            slots: stages.iter().map(slots).collect(),
            counts: counts.iter().map(|count| count.offset).collect(),
        });
    }
    let graph = add_at_means(model, model.graph().clone(), &copier.target, &[], &mut sums);
    let potentials: Vec<_> = sums.iter().map(|&(first, sum)| (first, sum, 1.0)).collect();
    Ok(Rewrite {
        model: Arc::new(model.rewritten(graph, &factors, &[], &potentials)),
        redraws: vec![Arc::new(Paths {
            rates: LazyOutputs::new(copier.target, outputs),
            paths,
        })],
        nodes,
        method: "forward sum over counts".to_owned(),
    })
}

struct Path {
    /// Of each stage's survivors and recruits.
    slots: Vec<[Option<u32>; 2]>,
    counts: Vec<f64>,
}

struct Paths {
    rates: LazyOutputs,
    paths: Vec<Path>,
}

impl Redraw for Paths {
    fn redraw(&self, values: &mut [f64], scratch: &mut Scratch, key: Key) {
        let (mut rest, mut rng) = (self.rates.at(values, scratch), key.stream());
        for Path { slots, counts } in &self.paths {
            let rates = rest
                .split_off(..Population::RATES * slots.len())
                .unwrap_or_default();
            let path = Population { rates, counts }.draw(&mut rng);
            for (slot, &count) in slots.as_flattened().iter().zip(path.as_flattened()) {
                if let Some(slot) = slot {
                    values[*slot as usize] = count;
                }
            }
        }
    }
}
