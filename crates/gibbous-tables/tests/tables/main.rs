//! Statistical tests here fail a correct program with probability `ALPHA` each, and under 1e-3 in
//! all. Never reseed to pass.

mod draws;
mod oracle;
mod p_values;
mod reading;

use gibbous_math::Key;
use gibbous_tables::Table;

const ALPHA: f64 = 1e-6;
const SNEE: &str = "68 119 26 7 / 20 84 17 94 / 15 54 14 10 / 5 29 14 16";

/// Rows are separated by `/`, and `*` is a structural zero.
fn table(text: &str) -> Table {
    let rows = text
        .split('/')
        .map(|row| row.split_whitespace().map(|cell| cell.parse::<f64>().ok()));
    Table::new(rows).unwrap()
}

/// Up to 4 by 4, with small counts and some structural zeros.
fn random_table(seed: u64) -> Table {
    let rng = &mut Key::new(seed).stream();
    let (rows, columns) = (2 + rng.below(3), 2 + rng.below(3));
    let counts = if rows * columns > 9 { 3 } else { 5 };
    let mut cell = || (rng.uniform() > 0.25).then(|| rng.below(counts) as f64);
    let cells: Vec<_> = (0..rows * columns).map(|_| cell()).collect();
    Table::new(cells.chunks(columns).map(<[_]>::to_vec)).unwrap()
}
