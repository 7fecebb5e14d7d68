//! The figures of a scan, and the best scans that a search found.

use crate::Block;

/// One scan's figures, which mean what they do in a [`Spectrum`](crate::Spectrum).
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The scan's text.
    pub scan: String,
    /// The spectral radius.
    pub rate: f64,
    /// `1 - rate`.
    pub gap: f64,
    /// The operator norm.
    pub norm: f64,
    /// Why the figures cannot be trusted.
    pub doubt: Option<String>,
    /// The mean cost of an iteration, in single-site sweeps.
    pub cost: f64,
    /// `-ln(rate) / cost`.
    pub speed: f64,
    /// What follows for other scans of this target.
    pub implications: [&'static str; 2],
}

/// Better scans than the one given.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    /// The scan given.
    pub given: Row,
    /// The mixture of its steps with the least rate.
    pub weights: Option<Proposal>,
    /// The mixture of its steps with the greatest gap per unit of cost.
    pub weights_per_cost: Option<Proposal>,
    /// The cycle of its steps with the least rate.
    pub order: Option<Proposal>,
    /// The cycle of disjoint blocks, up to the size asked for, with the least rate.
    pub blocks: Option<Proposal>,
    /// Such a cycle with the greatest speed.
    pub blocks_per_cost: Option<Proposal>,
    /// Why a search was left out.
    pub notes: Vec<String>,
}

/// The outcome of one search.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// The scan's figures, and its text in the scan language.
    pub row: Row,
    /// The scan itself.
    pub steps: gibbous_scan::Scan<Block>,
    /// Whether every rival was tried, or `bound` is within one part in 10,000.
    pub optimal: bool,
    /// For weights: no mixture of these steps has a greater gap, or gap per unit of cost.
    pub bound: Option<f64>,
}

impl Design {
    /// The searches that ran, each with what it chose.
    pub fn proposals(&self) -> impl Iterator<Item = (&'static str, &Proposal)> {
        let searches = [
            ("weights", &self.weights),
            ("weights per cost", &self.weights_per_cost),
            ("order", &self.order),
            ("blocks", &self.blocks),
            ("blocks per cost", &self.blocks_per_cost),
        ];
        searches
            .into_iter()
            .filter_map(|(aim, proposal)| Some((aim, proposal.as_ref()?)))
    }
}
