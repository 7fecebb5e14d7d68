//! Unconstrained coordinates for continuous nodes, as expressions.

use std::collections::BTreeSet;

use foldhash::HashMap;
use gibbous_expr::{
    Binary, Copier, Facts, Graph, Id, Inputs, Memory, Program, Summation, Unary, Value,
};
use gibbous_graph::{Factor, Law, Model, support};
use gibbous_math::{Space, Univariate};

use super::transform::{to_coordinates, to_values};

/// Coordinates are the varying inputs, with slots from this one on.
pub(super) const FIRST_COORDINATE: u32 = 1 << 31;
const LARGEST_MATRIX: usize = 40;
/// Values measured from a bound this far out would lose their digits, so it stays in the density.
const FARTHEST_BOUND: f64 = 1e8;

/// How many coordinates a node has; `None` if it has no chart.
pub(crate) fn dimension(model: &Model, node: u32) -> Option<usize> {
    let (factor, count) = (model.factor(node), model.slots(node).len());
    match model.space(node) {
        Space::Real if is_count(&factor) => Some(1),
        Space::Real => (factor.law != Law::Scalar(Univariate::Pick)
            && !model.graph().facts(factor.value).integer)
            .then_some(count),
        _ if factor.is_observed => None,
        Space::Simplex | Space::SumZero => Some(count - 1).filter(|&dimension| dimension > 0),
        Space::PositiveDefinite => {
            (count <= LARGEST_MATRIX * (LARGEST_MATRIX + 1) / 2).then_some(count)
        }
        Space::Category(_) | Space::Counts | Space::Subset => None,
    }
}

/// Whether a node is a count whose density is smooth between the whole numbers.
///
/// Its coordinate is any real number that rounds to it. Gradients follow the smooth density, and
/// the Metropolis correction uses the true one.
pub(crate) fn is_count(factor: &Factor) -> bool {
    matches!(
        factor.law,
        Law::Scalar(Univariate::Poisson | Univariate::Binomial | Univariate::NegativeBinomial)
    )
}

fn may_have_moving_bounds(factor: &Factor) -> bool {
    !is_count(factor)
        && (factor.bounds.is_some()
            || matches!(
                factor.law,
                Law::Scalar(Univariate::Uniform | Univariate::Pareto)
            ))
}

/// Whether a node needs no chart.
pub(super) fn is_plain(model: &Model, node: u32) -> bool {
    let facts = |slot: u32| model.graph().facts(model.unknowns()[slot as usize].node);
    let is_unbounded =
        |&slot: &u32| facts(slot).low() == f64::NEG_INFINITY && facts(slot).high() == f64::INFINITY;
    is_count(&model.factor(node))
        || model.space(node) == Space::Real
            && !may_have_moving_bounds(&model.factor(node))
            && model.slots(node).iter().all(is_unbounded)
}

/// Whether bounds that depend on other unknowns shape the chart, or stay in the density.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bounds {
    Moving,
    Fixed,
}

/// A scalar node's finite bounds. Its arguments have been copied if they can matter.
pub(super) fn scalar_bounds(
    model: &Model,
    node: u32,
    kind: Bounds,
    copier: &mut Copier,
) -> [Option<Value>; 2] {
    let factor = model.factor(node);
    if is_count(&factor) {
        return [None; 2];
    }
    let facts = model
        .graph()
        .facts(model.unknowns()[model.slots(node)[0] as usize].node);
    let mut ends = [facts.low(), facts.high()].map(Value::constant);
    if let (Law::Scalar(law), true) = (factor.law, may_have_moving_bounds(&factor)) {
        let parameters: Vec<_> = factor.parameters.iter().map(|&id| copier.get(id)).collect();
        let own = support(&mut copier.target, law, &parameters);
        for (side, operation) in [Binary::Max, Binary::Min].into_iter().enumerate() {
            let given = own[side]
                .into_iter()
                .chain(factor.bounds.map(|bounds| copier.get(bounds[side])));
            let mut given: Vec<_> = given
                .filter(|end| kind == Bounds::Moving || end.known().is_some())
                .collect();
            // Facts that follow from a moving bound would only put a needless kink in it.
            given.extend(
                given
                    .iter()
                    .all(|end| end.known().is_some())
                    .then_some(ends[side]),
            );
            ends[side] = copier
                .target
                .reduce(operation, &given)
                .unwrap_or(ends[side]);
        }
    }
    let is_near = |end: Value| end.known().is_none_or(|end| end < FARTHEST_BOUND);
    [
        is_near(-ends[0]).then_some(ends[0]),
        is_near(ends[1]).then_some(ends[1]),
    ]
}

/// Copies a model's expressions with some nodes written in their coordinates.
pub(super) struct Charted<'a, F> {
    model: &'a Model,
    /// The first coordinate of the node whose first slot this is, if it is charted.
    locate: F,
    kind: Bounds,
    multipliers: Option<&'a HashMap<u32, Id>>,
    made: HashMap<u32, (Vec<Value>, Value)>,
}

impl<'a, F: Fn(u32) -> Option<u32>> Charted<'a, F> {
    pub(super) fn new(model: &'a Model, kind: Bounds, locate: F) -> Self {
        Charted {
            model,
            locate,
            kind,
            multipliers: None,
            made: HashMap::default(),
        }
    }

    /// Copies the multipliers now, since they may come later in the graph than their nodes.
    pub(super) fn with_multipliers(mut self, chart: &'a Chart, copier: &mut Copier) -> Self {
        copier.copy(chart.distinct_multipliers.iter().copied(), &mut self);
        Charted {
            multipliers: Some(&chart.multipliers).filter(|multipliers| !multipliers.is_empty()),
            ..self
        }
    }

    /// Of a node that has been copied.
    pub(super) fn ln_jacobian(&self, node: u32) -> Value {
        self.made
            .get(&node)
            .map_or(Value::ZERO, |(_, ln_jacobian)| *ln_jacobian)
    }

    fn first_slot(&self, slot: u32) -> u32 {
        let unknowns = self.model.unknowns();
        match self.model.prior(slot).law {
            Law::Scalar(_) => slot,
            _ => unknowns.partition_point(|other| other.factor < unknowns[slot as usize].factor)
                as u32,
        }
    }
}

impl<F: Fn(u32) -> Option<u32>> Inputs for Charted<'_, F> {
    fn needs(&self, slot: u32) -> &[Id] {
        let prior = self.model.prior(slot);
        if may_have_moving_bounds(&prior) && (self.locate)(slot).is_some() {
            &prior.arguments[1..]
        } else {
            &[]
        }
    }

    fn replace(&mut self, copier: &mut Copier, input: Id, slot: u32) -> Value {
        let (model, first_slot) = (self.model, self.first_slot(slot));
        let (node, facts) = (
            model.unknowns()[slot as usize].factor,
            model.graph().facts(input),
        );
        let Some(first) = (self.locate)(first_slot) else {
            return Value::of(copier.target.input(slot, facts));
        };
        let coordinate = |graph: &mut Graph, k: u32| {
            Value::of(graph.input(FIRST_COORDINATE + first + k, Facts::ANY.varying(true)))
        };
        if let Some(&multiplier) = self
            .multipliers
            .and_then(|multipliers| multipliers.get(&node))
        {
            let (multiplier, graph) = (copier.get(multiplier), &mut copier.target);
            let (product, size) = (coordinate(graph, 0), graph.unary(Unary::Abs, multiplier));
            self.made.insert(node, (Vec::new(), -graph.ln(size)));
            return graph.divide(product, multiplier);
        }
        if facts == Facts::ANY
            && model.prior(slot).bounds.is_none()
            && model.prior(slot).law == Law::Scalar(Univariate::Normal)
        {
            return coordinate(&mut copier.target, 0);
        }
        let (values, _) = self.made.entry(node).or_insert_with(|| {
            let u: Vec<_> = (0..dimension(model, node).unwrap_or(0) as u32)
                .map(|k| coordinate(&mut copier.target, k))
                .collect();
            to_values(model, node, self.kind, &u, copier)
        });
        values[(slot - first_slot) as usize]
    }
}

/// The map between some nodes' values in the state and their coordinates.
pub(super) struct Chart {
    /// The nodes' unknowns.
    pub(super) slots: Vec<u32>,
    /// Whether each coordinate is a log, or the like.
    pub(super) is_curved: Vec<bool>,
    /// The coordinates of counts.
    pub(super) counts: Vec<u32>,
    /// Each node's first slot and first coordinate, in increasing order.
    firsts: Vec<(u32, u32)>,
    /// To coordinates and from them; `None` if the values are the coordinates.
    programs: Option<[Program; 2]>,
    multipliers: HashMap<u32, Id>,
    distinct_multipliers: Vec<Id>,
    /// The open interval that each value lies in.
    ranges: Vec<Facts>,
}

impl Chart {
    /// `nodes` are in increasing order, and each has a [`dimension`].
    pub(super) fn new(model: &Model, nodes: &[u32], kind: Bounds) -> Self {
        Chart::multiplied(model, nodes, kind, HashMap::default())
    }

    /// One in which some normal nodes' coordinates are their values times a multiplier.
    pub(super) fn multiplied(
        model: &Model,
        nodes: &[u32],
        kind: Bounds,
        multipliers: HashMap<u32, Id>,
    ) -> Self {
        let distinct_multipliers = multipliers
            .values()
            .copied()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let mut chart = Chart {
            slots: Vec::new(),
            is_curved: Vec::new(),
            counts: Vec::new(),
            firsts: Vec::new(),
            programs: None,
            multipliers,
            distinct_multipliers,
            ranges: Vec::new(),
        };
        let mut is_all_plain = true;
        for &node in nodes {
            let (slots, is_plain) = (model.slots(node), is_plain(model, node));
            is_all_plain &= chart.is_plain(model, node);
            chart.firsts.push((slots[0], chart.dimension() as u32));
            chart
                .counts
                .extend(is_count(&model.factor(node)).then(|| chart.dimension() as u32));
            chart.slots.extend(slots);
            let is_curved = !is_plain && model.space(node) != Space::SumZero;
            chart.is_curved.resize(
                chart.dimension() + dimension(model, node).unwrap_or(0),
                is_curved,
            );
        }
        if !is_all_plain {
            let range = |&slot: &u32| {
                if is_count(&model.prior(slot)) {
                    Facts::ANY
                } else {
                    model.graph().facts(model.unknowns()[slot as usize].node)
                }
            };
            chart.ranges = chart.slots.iter().map(range).collect();
            chart.programs = Some([
                chart.compile_inward(model, nodes, kind),
                chart.compile_outward(model, nodes, kind),
            ]);
        }
        chart
    }

    /// Whether a node's values are its coordinates.
    pub(super) fn is_plain(&self, model: &Model, node: u32) -> bool {
        is_plain(model, node) && !self.multipliers.contains_key(&node)
    }

    fn inputs<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = Id> + 'a {
        self.slots
            .iter()
            .map(|&slot| model.unknowns()[slot as usize].node)
    }

    fn compile_inward(&self, model: &Model, nodes: &[u32], kind: Bounds) -> Program {
        let mut copier = Copier::new(model.graph(), self.slots.len());
        let bounded = nodes
            .iter()
            .map(|&node| model.factor(node))
            .filter(may_have_moving_bounds);
        let roots = self
            .inputs(model)
            .chain(bounded.flat_map(|factor| factor.arguments).copied());
        copier.copy(
            roots.chain(self.distinct_multipliers.iter().copied()),
            &mut Charted::new(model, kind, |_| None),
        );
        let mut coordinates = Vec::new();
        for &node in nodes {
            let x: Vec<_> = model
                .slots(node)
                .iter()
                .map(|&slot| copier.get(model.unknowns()[slot as usize].node))
                .collect();
            match self
                .multipliers
                .get(&node)
                .map(|&multiplier| copier.get(multiplier))
            {
                Some(multiplier) => coordinates.push(copier.target.multiply(x[0], multiplier)),
                None => coordinates.extend(to_coordinates(model, node, kind, &x, &mut copier)),
            }
        }
        compile(&mut copier.target, &coordinates)
    }

    fn compile_outward(&self, model: &Model, nodes: &[u32], kind: Bounds) -> Program {
        let mut copier = Copier::new(model.graph(), self.slots.len());
        let mut charted =
            Charted::new(model, kind, |slot| self.locate(slot)).with_multipliers(self, &mut copier);
        copier.copy(self.inputs(model), &mut charted);
        let mut outputs = vec![
            copier
                .target
                .sum(nodes.iter().map(|&node| charted.ln_jacobian(node))),
        ];
        outputs.extend(self.inputs(model).map(|input| copier.get(input)));
        compile(&mut copier.target, &outputs)
    }

    pub(super) fn dimension(&self) -> usize {
        self.is_curved.len()
    }

    pub(super) fn locate(&self, first_slot: u32) -> Option<u32> {
        self.firsts
            .binary_search_by_key(&first_slot, |&(slot, _)| slot)
            .ok()
            .map(|position| self.firsts[position].1)
    }

    pub(super) fn reads(&self) -> impl Iterator<Item = u32> + '_ {
        self.programs
            .iter()
            .flatten()
            .flat_map(Program::reads)
            .copied()
    }

    pub(super) fn cost(&self) -> f64 {
        self.programs
            .iter()
            .flatten()
            .map(|program| program.cost().prepare + program.cost().evaluate)
            .sum::<f64>()
            + self.slots.len() as f64
    }

    /// Sets `u` to the coordinates of the present values.
    pub(super) fn read(&self, values: &[f64], memory: &mut Memory, u: &mut [f64]) {
        let Some([inward, _]) = &self.programs else {
            return u
                .iter_mut()
                .zip(&self.slots)
                .for_each(|(u, &slot)| *u = values[slot as usize]);
        };
        let memory = memory.at_least(inward.memory_len());
        inward.prepare(values, memory);
        u.iter_mut()
            .zip(inward.outputs(memory, 0))
            .for_each(|(u, coordinate)| *u = coordinate);
    }

    pub(super) fn round_counts(&self, u: &mut [f64]) {
        self.counts
            .iter()
            .for_each(|&k| u[k as usize] = (u[k as usize] + 0.5).floor());
    }

    /// The log of the Jacobian at `u`, or `None` if rounding puts a value on or past a bound.
    /// Leaves in `memory` what [`write`](Self::write) needs.
    pub(super) fn visit(&self, u: &[f64], values: &[f64], memory: &mut Memory) -> Option<f64> {
        let Some([_, outward]) = &self.programs else {
            return Some(0.0);
        };
        let memory = memory.at_least(outward.memory_len());
        outward.prepare(values, memory);
        outward.evaluate(u, memory);
        let is_inside =
            |(x, facts): (f64, &Facts)| facts.low() < x && x < facts.high() && !x.is_subnormal();
        outward
            .outputs(memory, 1)
            .zip(&self.ranges)
            .all(is_inside)
            .then(|| outward.output(memory, 0))
    }

    /// Puts the point last visited in the state.
    pub(super) fn write(&self, u: &[f64], memory: &Memory, values: &mut [f64]) {
        match &self.programs {
            None => self
                .slots
                .iter()
                .zip(u)
                .for_each(|(&slot, &x)| values[slot as usize] = x),
            Some([_, outward]) => self
                .slots
                .iter()
                .zip(outward.outputs(memory, 1))
                .for_each(|(&slot, x)| values[slot as usize] = x),
        }
    }
}

/// A program whose point is the coordinates.
pub(super) fn compile(graph: &mut Graph, outputs: &[Value]) -> Program {
    let outputs: Vec<_> = outputs.iter().map(|&output| graph.id(output)).collect();
    Program::compile(
        graph,
        &outputs,
        |slot| slot - FIRST_COORDINATE,
        Summation::Fast,
    )
}
