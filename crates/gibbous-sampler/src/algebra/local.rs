//! The part of a model that changes with a batch of conditionally independent sites.

use std::ops::Range;

use foldhash::HashMap;
use gibbous_expr::{Binary, Copier, Graph, Id, Node, Program, Summation, Unary, Value};
use gibbous_graph::{Densities, Model};
use smallvec::SmallVec;

use super::separate::{Separator, Term, add_up};

/// A site's unknowns, and factors that change with them.
#[derive(Clone, Debug)]
pub(crate) struct Lane<'a> {
    pub(crate) site: &'a [u32],
    pub(crate) slots: SmallVec<[u32; 4]>,
    pub(crate) factors: &'a [u32],
}

/// A graph of its own in which the lanes' unknowns vary and all else is fixed.
pub(crate) struct Local<'a> {
    copier: Copier<'a>,
    /// For each varying slot, its place within its lane.
    places: HashMap<u32, u32>,
    /// In order of lane.
    terms: Vec<Term>,
    lanes: Vec<Range<usize>>,
    fixed: Vec<(u32, Value)>,
    /// For lanes of one unknown, the bounds that its factors put on it; these left the terms.
    bounds: Vec<[Value; 2]>,
}

impl<'a> Local<'a> {
    pub(crate) fn new(model: &'a Model, lanes: &[Lane]) -> Self {
        Local::separated_by(Separator::default(), model, lanes)
    }

    /// One that also knows each lane's [`fixed_total`](Self::fixed_total).
    pub(crate) fn keeping_fixed(model: &'a Model, lanes: &[Lane]) -> Self {
        Local::separated_by(Separator::keeping_fixed(), model, lanes)
    }

    fn separated_by(mut separator: Separator, model: &'a Model, lanes: &[Lane]) -> Self {
        let places: HashMap<u32, u32> = lanes
            .iter()
            .flat_map(|lane| lane.slots.iter().copied().zip(0..))
            .collect();
        let mut copier = Copier::new(
            model.graph(),
            3 * lanes.iter().map(|lane| lane.factors.len()).sum::<usize>(),
        );
        let roots = lanes
            .iter()
            .flat_map(|lane| lane.factors)
            .flat_map(|&index| model.factor(index).arguments);
        copier.copy(roots.copied(), &mut |graph: &mut Graph, node, slot| {
            Value::of(
                graph.input(
                    slot,
                    model
                        .graph()
                        .facts(node)
                        .varying(places.contains_key(&slot)),
                ),
            )
        });

        let (mut densities, mut values) = (Densities::default(), Vec::new());
        for (number, lane) in (0..).zip(lanes) {
            for &index in lane.factors {
                densities.factor(&mut copier, &model.factor(index), &mut values);
                values
                    .drain(..)
                    .for_each(|value| separator.add(&mut copier.target, value, number, index));
            }
        }
        let (all_terms, fixed) = separator.finish(&mut copier.target);
        let mut local = Local {
            copier,
            places,
            fixed,
            terms: Vec::new(),
            lanes: Vec::new(),
            bounds: Vec::new(),
        };
        let mut rest = &all_terms[..];
        for (number, lane) in (0..).zip(lanes) {
            let own = rest
                .split_off(..rest.iter().take_while(|term| term.lane == number).count())
                .unwrap_or_default();
            local.push_lane(model, lane, own);
        }
        local
    }

    fn push_lane(&mut self, model: &Model, lane: &Lane, terms: &[Term]) {
        let (start, mut ends) = (self.terms.len(), [Vec::new(), Vec::new()]);
        for term in terms {
            match (lane.slots.len() == 1)
                .then(|| self.bound_in(term))
                .flatten()
            {
                Some((side, end)) => ends[side].push(end),
                None => self.terms.push(*term),
            }
        }
        self.lanes.push(start..self.terms.len());
        let facts = model
            .graph()
            .facts(model.unknowns()[lane.slots[0] as usize].node);
        let mut tightest = |side: usize, operation: Binary, fixed: f64| {
            let known = ends[side]
                .iter()
                .filter_map(|end| end.known())
                .fold(fixed, |a, b| operation.apply(a, b));
            ends[side].retain(|end| end.known().is_none());
            ends[side].extend(known.is_finite().then_some(Value::constant(known)));
            self.copier
                .target
                .reduce(operation, &ends[side])
                .unwrap_or(Value::constant(known))
        };
        let bounds = [
            tightest(0, Binary::Max, facts.low()),
            tightest(1, Binary::Min, facts.high()),
        ];
        self.bounds.push(bounds);
    }

    /// Which bound, lower (0) or upper (1), a term puts on the one unknown of its lane.
    fn bound_in(&mut self, term: &Term) -> Option<(usize, Value)> {
        let graph = &mut self.copier.target;
        let Node::Unary(guard @ (Unary::RequireNonNegative | Unary::RequirePositive), margin) =
            graph.node(term.basis)
        else {
            return None;
        };
        term.coefficient.known()?;
        let (x, weight) = match graph.node(margin) {
            Node::Linear { terms, weights, .. } => {
                let mut varying = terms
                    .iter()
                    .zip(weights)
                    .filter(|&(&term, _)| graph.facts(term).varying);
                varying
                    .next()
                    .filter(|_| varying.next().is_none())
                    .map(|(&x, &weight)| (x, weight))?
            }
            _ => (margin, 1.0),
        };
        let Node::Input(_) = graph.node(x) else {
            return None;
        };
        let rest = graph.sum_merging(
            [Value::of(margin), Value::of(x).scaled(-weight)],
            usize::MAX,
        );
        // The constraint is `sign * x >= least`.
        let (sign, mut least) = (
            weight.signum(),
            graph.divide(-rest, Value::constant(weight.abs())),
        );
        if graph.facts(x).integer {
            least = match guard {
                Unary::RequirePositive => graph.unary(Unary::Floor, least).shifted(1.0),
                _ => -graph.unary(Unary::Floor, -least),
            };
        }
        Some((usize::from(sign < 0.0), least.scaled(sign)))
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.copier.target
    }

    pub(crate) fn graph_mut(&mut self) -> &mut Graph {
        &mut self.copier.target
    }

    pub(crate) fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    /// The copy of an argument of one of the factors.
    pub(crate) fn copy_of(&self, node: Id) -> Value {
        self.copier.get(node)
    }

    pub(crate) fn terms(&self, lane: usize) -> &[Term] {
        &self.terms[self.lanes[lane].clone()]
    }

    pub(crate) fn bounds(&self, lane: usize) -> [Value; 2] {
        self.bounds[lane]
    }

    /// The place within its lane of a node that is a varying unknown.
    pub(crate) fn place(&self, node: Id) -> Option<usize> {
        match self.graph().node(node) {
            Node::Input(slot) => self.place_of_slot(slot),
            _ => None,
        }
    }

    pub(crate) fn place_of_slot(&self, slot: u32) -> Option<usize> {
        self.places.get(&slot).map(|&place| place as usize)
    }

    /// A lane's log density within its bounds, less its fixed total.
    pub(crate) fn ln_density(&mut self, lane: usize) -> Value {
        add_up(
            &mut self.copier.target,
            &self.terms[self.lanes[lane].clone()],
        )
    }

    /// The terms of a lane's log density that do not vary.
    pub(crate) fn fixed_total(&self, lane: usize) -> Value {
        let found = self
            .fixed
            .binary_search_by_key(&(lane as u32), |&(lane, _)| lane);
        found.map_or(Value::ZERO, |position| self.fixed[position].1)
    }

    /// `slots` lists the unknowns that the program's point holds.
    pub(crate) fn compile(&mut self, outputs: &[Value], slots: &[u32]) -> Program {
        let graph = &mut self.copier.target;
        let outputs: Vec<_> = outputs.iter().map(|&output| graph.id(output)).collect();
        let positions: HashMap<u32, u32> = slots.iter().copied().zip(0..).collect();
        Program::compile(graph, &outputs, |slot| positions[&slot], Summation::Fast)
    }
}
