//! A beta inclusion probability, integrated out of the flips: given it, the size of the model
//! would move only slowly.

use gibbous_graph::{Law, Reach};
use gibbous_math::{Stream, Univariate};

use super::Switch;
use crate::site::Structure;

/// The probability that every switch has, and that nothing else reads.
#[derive(Clone, Debug)]
pub(crate) struct Share {
    pub(crate) node: u32,
    pub(super) slot: u32,
    shapes: [f64; 2],
    switches: usize,
}

impl Share {
    pub(crate) fn find(structure: &Structure, switches: &[Switch]) -> Option<Share> {
        let model = structure.model;
        let probability_of = |switch: &Switch| {
            let prior = model.factor(switch.node);
            (prior.law == Law::Scalar(Univariate::Bernoulli) && prior.bounds.is_none())
                .then(|| prior.parameters[0])
        };
        let probability = probability_of(switches.first()?)?;
        let slot = model.slot(probability)?;
        let (node, prior) = (model.unknowns()[slot as usize].factor, model.prior(slot));
        let known = |k: usize| model.graph().value(*prior.parameters.get(k)?).known();
        let shapes = match (prior.law, [known(0)?, known(1)?]) {
            (Law::Scalar(Univariate::Beta), shapes) => shapes,
            (Law::Scalar(Univariate::Uniform), [0.0, 1.0]) => [1.0; 2],
            _ => return None,
        };
        let mut reach = Reach::default();
        structure.search(&[node], &mut reach);
        let is_conjugate = prior.bounds.is_none()
            && reach.factors.len() == switches.len() + 1
            && switches
                .iter()
                .all(|switch| probability_of(switch) == Some(probability));
        is_conjugate.then_some(Share {
            node,
            slot,
            shapes,
            switches: switches.len(),
        })
    }

    /// For each number of switches at 1, the log prior of such a pattern, up to a constant.
    pub(super) fn ln_patterns(&self) -> Vec<f64> {
        let ([a, b], mut ln_patterns) = (self.shapes, vec![0.0]);
        for ones in 0..self.switches {
            let zeros = self.switches - 1 - ones;
            ln_patterns.push(ln_patterns[ones] + (a + ones as f64).ln() - (b + zeros as f64).ln());
        }
        ln_patterns
    }

    pub(super) fn draw(&self, ones: usize, rng: &mut Stream) -> f64 {
        let [a, b] = self.shapes;
        rng.beta(a + ones as f64, b + (self.switches - ones) as f64)
            .clamp(f64::MIN_POSITIVE, 1f64.next_down())
    }
}
