//! A model's posterior and scans, laid out for analysis.

use std::ops::Range;
use std::sync::Arc;

use gibbous_expr::Facts;
use gibbous_graph::Model;
use gibbous_math::Space::{Counts, Simplex, Subset, SumZero};
use gibbous_math::special::probit;
use gibbous_scan::{Request, Scan, Selector};
use gibbous_syntax::Error;

use super::batch::Batcher;
use super::expand::{Nodes, expand_to_blocks};
use super::step::cost_of;
use super::{Claims, Plan};
use crate::State;
use crate::collapse::{Collapsed, Scope};
use crate::columns::{Column, Columns, Quantity};
use crate::select::{Names, is_top_level, nodes_of, sampled_nodes};
use crate::site::{Analysis, Structure};

/// The unknowns that a scan has to update, numbered as coordinates: variable by variable, and in
/// storage order within each.
#[derive(Clone, Debug)]
pub struct Outline {
    pub(crate) model: Arc<Model>,
    sampled: Vec<Vec<u32>>,
    /// For each coordinate.
    pub(crate) slots: Vec<u32>,
    /// For each factor, the coordinates whose prior it is.
    coordinates: Vec<Range<usize>>,
}

/// The part of a variable that a scan updates.
#[derive(Clone, Debug)]
pub struct SampledVariable {
    pub name: String,
    pub coordinates: Vec<usize>,
    /// Its prior depends on other unknowns.
    pub is_latent: bool,
    /// The model sorts it, so that the order of its elements means nothing.
    pub is_unsorted: bool,
}

impl Outline {
    /// Of what is left of a model once `collapse` is integrated out.
    pub fn new(model: &Arc<Model>, collapse: &[Selector]) -> Result<Outline, Error> {
        let (collapsed, _) = Collapsed::new(model, collapse, Scope::Nothing, &Claims::default())?;
        Ok(Outline::of(collapsed.model))
    }

    fn of(model: Arc<Model>) -> Outline {
        let sampled = sampled_nodes(&model);
        let mut coordinates = vec![0..0; model.factor_count() as usize];
        let mut slots = Vec::new();
        for &node in sampled.iter().flatten() {
            let first = slots.len();
            slots.extend(model.slots(node));
            coordinates[node as usize] = first..slots.len();
        }
        Outline {
            model,
            sampled,
            slots,
            coordinates,
        }
    }

    /// For each coordinate, its place among the values of a [`State`].
    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    pub fn name(&self, coordinate: usize) -> String {
        self.model.unknown_name(self.slots[coordinate])
    }

    pub fn coordinate_names(&self) -> Vec<String> {
        (0..self.slots.len()).map(|k| self.name(k)).collect()
    }

    /// A coordinate's value on a scale without its fixed bounds: a log or a probit.
    pub fn unconstrained(&self, coordinate: usize, value: f64) -> f64 {
        let facts = self.facts(coordinate);
        let (above, below) = (value - facts.low(), facts.high() - value);
        let inside = |distance: f64| distance.max(f64::MIN_POSITIVE);
        match (above.is_finite(), below.is_finite()) {
            _ if facts.integer => value,
            (false, false) => value,
            (true, true) if above < below => probit(inside(above / (above + below))),
            (true, true) => -probit(inside(below / (above + below))),
            _ => inside(above.min(below)).ln(),
        }
    }

    pub(crate) fn facts(&self, coordinate: usize) -> Facts {
        let unknown = self.model.unknowns()[self.slots[coordinate] as usize];
        self.model.graph().facts(unknown.node)
    }

    /// Those that have coordinates.
    pub fn variables(&self) -> Vec<SampledVariable> {
        let (model, unsorted) = (&self.model, Columns::unsorted(&self.model));
        let variables = model.variables().iter().zip(&self.sampled);
        variables
            .filter(|(_, nodes)| !nodes.is_empty())
            .map(|(variable, nodes)| SampledVariable {
                name: variable.name().to_owned(),
                coordinates: self.coordinates_of(nodes),
                is_latent: !nodes.iter().all(|&node| is_top_level(model, node)),
                is_unsorted: (nodes.iter()).all(|&n| unsorted.contains(&model.factor(n).value)),
            })
            .collect()
    }

    /// Whether a coordinate's node fixes it, given the others: the last share of a Dirichlet, say.
    pub fn is_redundant(&self, coordinate: usize) -> bool {
        let node = self.prior(coordinate);
        let own = &self.coordinates[node as usize];
        matches!(self.model.space(node), Simplex | SumZero | Counts | Subset)
            && own.len() > 1
            && coordinate + 1 == own.end
    }

    /// What records a coordinate in any plan of the model, even one that collapses it.
    pub fn column(&self, coordinate: usize) -> Column {
        let unknown = self.model.unknowns()[self.slots[coordinate] as usize];
        Column {
            name: self.name(coordinate),
            is_monitored: true,
            quantity: Quantity::Node(unknown.node),
        }
    }

    pub fn select(&self, selector: &Selector) -> Result<Vec<usize>, Error> {
        Ok(self.coordinates_of(&nodes_of(&self.model, selector)?))
    }

    /// Names for the nodes that have these coordinates.
    pub fn selectors(&self, coordinates: &[usize]) -> Vec<Selector> {
        self.names().selectors(&self.priors(coordinates))
    }

    /// The blocks that a plan of `scan` updates, in the order in which it does so. The `hidden`
    /// coordinates need no step, and are left out of those that name them.
    pub fn blocks(&self, scan: Scan<Request>, hidden: &[usize]) -> Result<Scan<Vec<usize>>, Error> {
        let structure = Structure::with(&self.model, Analysis::of(&self.model)?);
        let mut batcher = Batcher::new(&structure);
        let nodes = Nodes {
            structure: &structure,
            names: &self.names(),
        };
        let blocks = expand_to_blocks(&nodes, scan, &self.priors(hidden), |sites| {
            batcher.in_turn(sites)
        })?;
        Ok(blocks.map(|nodes| self.coordinates_of(&nodes)))
    }

    pub(crate) fn prior(&self, coordinate: usize) -> u32 {
        self.model.unknowns()[self.slots[coordinate] as usize].factor
    }

    fn priors(&self, coordinates: &[usize]) -> Vec<u32> {
        coordinates.iter().map(|&k| self.prior(k)).collect()
    }

    fn coordinates_of(&self, nodes: &[u32]) -> Vec<usize> {
        let of_node = |&node: &u32| self.coordinates[node as usize].clone();
        let mut coordinates: Vec<_> = nodes.iter().flat_map(of_node).collect();
        coordinates.sort_unstable();
        coordinates
    }

    fn names(&self) -> Names<'_> {
        Names {
            model: &self.model,
            sampled: self.sampled.clone(),
        }
    }
}

impl Plan {
    /// Of the unknowns that this plan updates.
    pub fn outline(&self) -> Outline {
        Outline::of(self.sampled_model().clone())
    }

    /// Operations in one iteration, on average, with the tuning of `state`.
    pub fn cost(&self, state: &State) -> f64 {
        cost_of(self.scan(), state)
    }
}
