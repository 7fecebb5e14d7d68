//! The limits on R-hat and ESS, and the allowance for chance in large arrays.

use std::collections::BTreeMap;

use gibbous_math::special::probit;

use super::rows::{Motion, Row};

/// Arrays up to this size get no allowance.
const SMALL_ARRAY: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) r_hat: f64,
    pub(super) ess: f64,
}

impl Limits {
    pub(super) fn plain(chains: usize) -> Self {
        Self {
            r_hat: 1.01,
            ess: 100.0 * chains.max(4) as f64,
        }
    }

    /// In a well-mixed column R-hat - 1 is about a multiple of a chi-squared variable, so the
    /// worst of many is worse by a known factor than the worst of a few.
    fn for_array(chains: usize, elements: usize) -> Self {
        let worst_of =
            |count: usize| chi_squared_upper_quantile(0.05 / count as f64, (2 * chains - 1) as f64);
        let factor = worst_of(elements) / worst_of(SMALL_ARRAY);
        let plain = Self::plain(chains);
        Self {
            r_hat: 1.0 + (plain.r_hat - 1.0) * factor,
            ess: plain.ess / factor,
        }
    }

    /// How many times over its nearer limit a row is: above 1 it misses.
    pub(super) fn excess(self, row: &Row) -> f64 {
        ((row.statistics.r_hat - 1.0) / (self.r_hat - 1.0)).max(self.ess / row.least_ess())
    }
}

/// Wilson and Hilferty's approximation.
fn chi_squared_upper_quantile(tail: f64, freedom: f64) -> f64 {
    let variance = 2.0 / (9.0 * freedom);
    freedom * (1.0 - variance - probit(tail) * variance.sqrt()).powi(3)
}

/// The rows that vary, each with the limits it is held to.
pub(super) fn assign(rows: &[Row], chains: usize) -> Vec<(&Row, Limits)> {
    let mut variables: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.motion == Motion::Varying) {
        let variable = row
            .name
            .split_once('[')
            .map_or(row.name.as_str(), |(variable, _)| variable);
        variables.entry(variable).or_default().push(row);
    }
    let plain = Limits::plain(chains);
    let mut assigned = Vec::new();
    for elements in variables.into_values() {
        let misses = elements
            .iter()
            .filter(|row| plain.excess(row) > 1.0)
            .count();
        // Misses in more than a tenth of an array are not put down to chance.
        let lenient = elements.len() > SMALL_ARRAY && 10 * misses <= elements.len();
        let limits = if lenient {
            Limits::for_array(chains, elements.len())
        } else {
            plain
        };
        assigned.extend(elements.into_iter().map(|row| (row, limits)));
    }
    assigned
}
