//! What one scan's gap says of other scans: solidarity and inheritance (Mak and Hobert).

use crate::analysis::Analysis;
use crate::rate::Figure;
use crate::report::figure;

impl Analysis<'_> {
    fn is_single_site(&self) -> bool {
        self.plan.blocks.iter().all(|block| block.len() == 1)
    }

    /// Whether there is a gap in any order, and for which other blocks.
    pub(crate) fn implications(&self) -> [&'static str; 2] {
        match (self.split.is_some(), self.is_single_site()) {
            (false, true) => [
                "These steps have a gap in every order and with any positive weights.",
                "A single-site scan has a gap, so every blocked, overlapping or collapsed scan has one, though it may be smaller.",
            ],
            (false, false) => [
                "These steps have a gap in every order and with any positive weights.",
                "Any scan that includes these steps has a gap. Nothing follows for other blockings.",
            ],
            (true, true) => [
                "No order or weights give these steps a gap.",
                "No single-site scan has a gap. A blocked or collapsed scan still may.",
            ],
            (true, false) => [
                "No order or weights give these steps a gap.",
                "This blocking has no gap, so no single-site scan has one. Another blocking still may.",
            ],
        }
    }

    /// Bounds on other scans of the same steps, and their rates where those follow exactly.
    pub(crate) fn bounds_on_kin(&self, rate: &Figure, norm: &Figure) -> Option<String> {
        let steps = self.plan.blocks.len() as f64;
        if self.split.is_some() || steps < 2.0 {
            return None;
        }
        if self.is_two_block() {
            let mixed = 0.5 * (1.0 + rate.value().sqrt());
            return Some(format!(
                "The other order and both marginal chains have this rate. The best mixture of the two \
                 blocks is the equal one, with rate {}: two of its steps never beat one cycle.",
                figure(mixed)
            ));
        }
        if self.plan.is_sweep() {
            let least = (norm.gap / steps).powi(2);
            return Some(format!(
                "The equal mixture of these steps has a gap of at least {}.",
                figure(least)
            ));
        }
        let heaviest = self
            .plan
            .root
            .weights()?
            .iter()
            .map(|step| step.1)
            .fold(0.0, f64::max);
        let loss = 2.0 * rate.gap / (steps * heaviest) / (steps + 1.0);
        Some(format!(
            "A cycle of these steps, in any order, has a gap of at least {}.",
            figure(loss / (1.0 + (1.0 - loss).sqrt()))
        ))
    }
}
