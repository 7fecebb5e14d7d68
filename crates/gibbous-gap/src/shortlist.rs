//! Choosing a manageable set of columns.

use std::collections::HashMap;

/// The fit costs the square of this, and its noise grows with it.
const MOST_COLUMNS: usize = 24;

/// `beta` for `beta[2]`.
pub fn variable_of(column: &str) -> &str {
    column.split_once('[').map_or(column, |(name, _)| name)
}

/// The places of the columns that an estimate would use, given each one's name and any measure
/// of its slowness: at most 24, the slowest first.
///
/// Half are the slowest of all. The rest come from each variable in turn, so that a large array
/// cannot crowd out the scalar that holds it back.
pub fn shortlist(columns: &[(&str, f64)]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..columns.len()).collect();
    order.sort_by(|&a, &b| columns[b].1.total_cmp(&columns[a].1));
    let mut taken = HashMap::new();
    let mut turns: Vec<(usize, usize)> = Vec::with_capacity(order.len());
    for (rank, &place) in order.iter().enumerate() {
        let count = taken.entry(variable_of(columns[place].0)).or_insert(0);
        *count += 1;
        turns.push((if rank < MOST_COLUMNS / 2 { 0 } else { *count }, rank));
    }
    turns.sort_unstable();
    turns.truncate(MOST_COLUMNS);
    turns.sort_unstable_by_key(|&(_, rank)| rank);
    turns.into_iter().map(|(_, rank)| order[rank]).collect()
}

/// Notes for an [`Estimate`](crate::Estimate) that left out the `spoilt` columns, which hold a
/// NaN, and used only `used` of the `varying` others.
pub fn omissions<'a>(
    mut spoilt: impl Iterator<Item = &'a str>,
    used: usize,
    varying: usize,
) -> Vec<String> {
    let not_numbers = spoilt.next().map(|first| match spoilt.count() {
        0 => format!("Left out {first}, which holds a NaN."),
        others => format!("Left out {first} and {others} more, which hold a NaN."),
    });
    let many =
        (used < varying).then(|| format!("Used {used} slow columns of the {varying} that vary."));
    not_numbers.into_iter().chain(many).collect()
}
