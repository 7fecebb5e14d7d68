//! P-values by enumeration.

use super::statistics::Statistics;
use super::{Estimate, Tails};
use crate::Route;
use crate::enumerate::Enumeration;
use crate::fibre::Fibre;

/// The tails under the hypergeometric and the uniform law, unless the search exceeds `budget`.
pub(super) fn enumerate(fibre: &Fibre, statistics: &Statistics, budget: u64) -> Option<[Tails; 2]> {
    // Masses are kept relative to a scale that follows the largest weight, so none overflows.
    let (mut scale, mut masses, mut counts) = (0.0, [0.0; 4], [0_u64; 4]);
    let term = |cell, count| {
        [
            statistics.pearson_term(cell, count),
            statistics.weight_term(cell, count),
        ]
    };
    Enumeration::new(fibre, budget)?.run(term, |_, [pearson, ln_weight]| {
        if ln_weight > scale + 30.0 {
            masses = masses.map(|mass| mass * (scale - ln_weight).exp());
            scale = ln_weight;
        }
        let mass = (ln_weight - scale).exp();
        let events = [
            statistics.is_as_far(pearson),
            statistics.is_as_near(pearson),
            statistics.is_as_rare(ln_weight),
            true,
        ];
        for (k, happened) in events.into_iter().enumerate() {
            masses[k] += if happened { mass } else { 0.0 };
            counts[k] += u64::from(happened);
        }
        true
    })?;
    Some(
        [masses, counts.map(|count| count as f64)].map(|[far, near, rare, all]| {
            let [far, near, rare] = [far, near, rare].map(|mass| Estimate {
                // The observed table is in every tail, so a 0 could only be underflow.
                p_value: (mass / all).max(f64::MIN_POSITIVE),
                mcse: 0.0,
                route: Route::Enumeration,
                tables: counts[3],
                effective_tables: None,
            });
            Tails { far, near, rare }
        }),
    )
}
