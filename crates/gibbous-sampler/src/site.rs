//! The units that steps update: single nodes, and nodes that sums tie together.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use gibbous_expr::{Binary, Id, Node};
use gibbous_graph::{Dependence, Law, Model, Reach};
use gibbous_math::Space;
use gibbous_syntax::Error;
use smallvec::SmallVec;

/// The prior factors of unknowns that one step updates jointly, in increasing order.
pub(crate) type Site = SmallVec<[u32; 2]>;

/// A weighted sum of unknowns, by slot, that every move must keep.
pub(crate) type Row = Vec<(u32, f64)>;

/// Nodes that can move only together, and the sums that bind them.
#[derive(Default)]
struct Tie {
    factors: Vec<u32>,
    rows: Vec<Row>,
}

/// What planning needs to know of a model's structure.
pub(crate) struct Analysis {
    dependence: Dependence,
    ties: Vec<Tie>,
    tie_of: HashMap<u32, usize>,
}

/// A model with its analysis.
pub(crate) struct Structure<'a> {
    pub(crate) model: &'a Arc<Model>,
    pub(crate) analysis: Analysis,
}

impl Analysis {
    pub(crate) fn of(model: &Model) -> Result<Self, Error> {
        let mut analysis = Analysis {
            dependence: Dependence::of(model),
            ties: Vec::new(),
            tie_of: HashMap::default(),
        };
        for index in model.informative_factors() {
            let factor = model.factor(index);
            let row = match factor.law {
                Law::Sum => linear_row(model, index, vec![(factor.parameters[0], 1.0)])?,
                Law::Array(_) if matches!(model.space(index), Space::Counts | Space::Subset) => {
                    let total = model
                        .graph()
                        .items(factor.parameters[factor.parameters.len() - 1])[0];
                    let counts = model.value_nodes(index).iter().map(|&count| (count, 1.0));
                    let is_fixed = matches!(model.graph().node(total), Node::Constant(_));
                    if is_fixed || model.slots(index).is_empty() {
                        continue;
                    }
                    linear_row(model, index, counts.chain([(total, -1.0)]).collect())?
                }
                _ => continue,
            };
            analysis.tie(model, row);
        }
        Ok(analysis)
    }

    /// Rewrites never touch tied nodes.
    pub(crate) fn after_rewrite(self, model: &Model) -> Self {
        let Analysis {
            dependence,
            ties,
            tie_of,
        } = self;
        drop(dependence);
        Analysis {
            dependence: Dependence::of(model),
            ties,
            tie_of,
        }
    }

    fn tie(&mut self, model: &Model, row: Row) {
        let factors: Vec<_> = row
            .iter()
            .map(|&(slot, _)| model.unknowns()[slot as usize].factor)
            .collect();
        // Smaller ties join the largest, so that each node is relabelled only a few times.
        let existing = factors
            .iter()
            .filter_map(|factor| self.tie_of.get(factor).copied());
        let home = existing
            .max_by_key(|&tie| self.ties[tie].factors.len())
            .unwrap_or_else(|| {
                self.ties.push(Tie::default());
                self.ties.len() - 1
            });
        for factor in factors {
            let joining = match self.tie_of.get(&factor) {
                Some(&tie) if tie == home => continue,
                Some(&tie) => std::mem::take(&mut self.ties[tie]),
                None => Tie {
                    factors: vec![factor],
                    rows: Vec::new(),
                },
            };
            self.tie_of
                .extend(joining.factors.iter().map(|&factor| (factor, home)));
            self.ties[home].factors.extend(joining.factors);
            self.ties[home].rows.extend(joining.rows);
        }
        self.ties[home].rows.push(row);
    }
}

impl<'a> Structure<'a> {
    pub(crate) fn with(model: &'a Arc<Model>, analysis: Analysis) -> Self {
        Structure { model, analysis }
    }

    /// The smallest site that holds these nodes.
    pub(crate) fn site(&self, factors: &[u32]) -> Site {
        let mut site = Site::from(factors);
        site.extend(
            self.ties_in(factors)
                .flat_map(|tie| tie.factors.iter().copied()),
        );
        site.sort_unstable();
        site.dedup();
        site
    }

    /// One site for each node, or for each tied set of them.
    pub(crate) fn sites(&self, factors: &[u32]) -> Vec<Site> {
        let mut seen = foldhash::HashSet::default();
        let is_new = |factor: &&u32| {
            self.analysis
                .tie_of
                .get(factor)
                .is_none_or(|&tie| seen.insert(tie))
        };
        factors
            .iter()
            .filter(is_new)
            .map(|&factor| self.site(&[factor]))
            .collect()
    }

    fn ties_in(&self, factors: &[u32]) -> impl Iterator<Item = &Tie> {
        let mut ties: Vec<_> = factors
            .iter()
            .filter_map(|factor| self.analysis.tie_of.get(factor).copied())
            .collect();
        ties.sort_unstable();
        ties.dedup();
        ties.into_iter().map(|tie| &self.analysis.ties[tie])
    }

    /// The continuous factor that a scalar node is multiplied by wherever it is used.
    pub(crate) fn only_multiplier(&self, node: u32) -> Option<Id> {
        let (graph, value) = (self.model.graph(), self.model.factor(node).value);
        let Node::Binary(Binary::Multiply, a, b) =
            graph.node(self.analysis.dependence.only_user(value)?)
        else {
            return None;
        };
        Some(if a == value { b } else { a }).filter(|&other| !graph.facts(other).integer)
    }

    pub(crate) fn is_tied(&self, factor: u32) -> bool {
        self.analysis.tie_of.contains_key(&factor)
    }

    /// The sums that tie nodes of a site to each other.
    pub(crate) fn tie_rows(&self, site: &[u32]) -> Vec<Row> {
        self.ties_in(site)
            .flat_map(|tie| tie.rows.iter().cloned())
            .collect()
    }

    pub(crate) fn slots(&self, site: &[u32]) -> SmallVec<[u32; 4]> {
        site.iter()
            .flat_map(|&factor| self.model.slots(factor))
            .collect()
    }

    /// Leaves in `reach` the factors that change with a site, its own included.
    pub(crate) fn search(&self, site: &[u32], reach: &mut Reach) {
        reach.search_down(self.model, &self.analysis.dependence, &self.slots(site));
    }
}

/// The weights of the unknowns in a sum of nodes.
fn linear_row(model: &Model, factor: u32, mut pending: Vec<(Id, f64)>) -> Result<Row, Error> {
    let mut weights = BTreeMap::new();
    while let Some((node, scale)) = pending.pop() {
        match model.graph().node(node) {
            Node::Constant(_) => {}
            Node::Input(slot) => *weights.entry(slot).or_insert(0.0) += scale,
            Node::Linear { terms, weights, .. } => {
                pending.extend(
                    terms
                        .iter()
                        .zip(weights)
                        .map(|(&term, weight)| (term, scale * weight)),
                );
            }
            _ => {
                let (name, law) = (model.factor_name(factor), model.factor(factor).law.name());
                let message = format!(
                    "`{name}` ties unknowns to a total that is not a plain sum, so no move can keep it"
                );
                return Err(model
                    .error_at(factor, message)
                    .help(format!("give `{law}` stochastic nodes, or sums of them")));
            }
        }
    }
    Ok(weights
        .into_iter()
        .filter(|&(_, weight)| weight != 0.0)
        .collect())
}
