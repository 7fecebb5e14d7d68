//! Brute force, which shares nothing with the library's enumeration.

use gibbous_math::special::ln_gamma;
use gibbous_tables::{Law, Table};

/// The sums of the rows, then of the columns.
pub(crate) fn margins(values: &[f64], columns: usize) -> Vec<f64> {
    let by_column = (0..columns).map(|column| values[column..].iter().step_by(columns).sum());
    values
        .chunks(columns)
        .map(|row| row.iter().sum())
        .chain(by_column)
        .collect()
}

/// Every table with the margins of `table`, in increasing order.
pub(crate) fn all_tables(table: &Table) -> Vec<Vec<f64>> {
    let (rows, columns) = (table.rows(), table.columns());
    let mut partial = vec![(Vec::new(), margins(table.values(), columns))];
    for (cell, &free) in table.free().iter().enumerate() {
        let (row, column) = (cell / columns, rows + cell % columns);
        let mut longer = Vec::new();
        for (values, left) in &partial {
            let most = if free {
                left[row].min(left[column])
            } else {
                0.0
            };
            for count in (0..=most as u32).map(f64::from) {
                if cell % columns + 1 < columns || count == left[row] {
                    let mut left = left.clone();
                    left[row] -= count;
                    left[column] -= count;
                    longer.push(([values.as_slice(), &[count]].concat(), left));
                }
            }
        }
        partial = longer;
    }
    partial.into_iter().map(|(values, _)| values).collect()
}

pub(crate) fn probabilities(tables: &[Vec<f64>], law: Law) -> Vec<f64> {
    let cost = |table: &Vec<f64>| match law {
        Law::Hypergeometric => table.iter().map(|x| ln_gamma(x + 1.0)).sum(),
        _ => 0.0,
    };
    let least = tables.iter().map(cost).fold(f64::INFINITY, f64::min);
    let weights: Vec<f64> = tables
        .iter()
        .map(|table| (least - cost(table)).exp())
        .collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}
