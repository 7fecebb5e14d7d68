//! A matrix game that gains columns, solved by the revised simplex method.
//!
//! One player picks shares `y` to maximise the least of `cut . y`. The programme kept is the other
//! player's, "maximise the sum of `z` subject to `sum z_c cut_c <= 1`", which a new cut leaves feasible.

use crate::solve::vector::{add_multiple, dot, scale, unit};

const TOLERANCE: f64 = 1e-11;

pub(super) struct Game {
    size: usize,
    /// A slack for each row, then the cuts.
    columns: Vec<Vec<f64>>,
    /// The column that is basic in each row.
    basis: Vec<usize>,
    /// The rows of the basis's inverse, each followed by its basic value.
    rows: Vec<Vec<f64>>,
}

impl Game {
    pub(super) fn new(size: usize) -> Self {
        Self {
            size,
            columns: (0..size).map(|i| unit(size, i)).collect(),
            basis: (0..size).collect(),
            rows: (0..size)
                .map(|i| [unit(size, i), vec![1.0]].concat())
                .collect(),
        }
    }

    /// Adds a cut with no negative entry, solves again, and returns the work done.
    pub(super) fn add(&mut self, cut: Vec<f64>) -> f64 {
        self.columns.push(cut);
        let pivots = (0..50 + 4 * self.size).map_while(|_| self.pivot()).count();
        ((1 + pivots) * self.size * (self.columns.len() + 3 * self.size)) as f64
    }

    fn prices(&self) -> Vec<f64> {
        let mut prices = vec![0.0; self.size];
        self.basic_cuts()
            .for_each(|(_, row)| add_multiple(&mut prices, 1.0, row));
        prices
    }

    fn basic_cuts(&self) -> impl Iterator<Item = (&Vec<f64>, &Vec<f64>)> {
        let cuts = self
            .basis
            .iter()
            .zip(&self.rows)
            .filter(|(column, _)| **column >= self.size);
        cuts.map(|(&column, row)| (&self.columns[column], row))
    }

    fn pivot(&mut self) -> Option<()> {
        let (size, prices) = (self.size, self.prices());
        let gains = self
            .columns
            .iter()
            .enumerate()
            .map(|(c, column)| (c, f64::from(c >= size) - dot(&prices, column)));
        let (entering, _) = gains
            .filter(|gain| gain.1 > TOLERANCE)
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        let direction: Vec<f64> = self
            .rows
            .iter()
            .map(|row| dot(&row[..size], &self.columns[entering]))
            .collect();
        let ratio = |i: usize| (self.rows[i][size].max(0.0) + TOLERANCE) / direction[i];
        let leaving = (0..size)
            .filter(|&i| direction[i] > 1e-9)
            .min_by(|&i, &j| ratio(i).total_cmp(&ratio(j)))?;
        let mut pivot_row = std::mem::take(&mut self.rows[leaving]);
        scale(&mut pivot_row, direction[leaving].recip());
        for (row, factor) in self.rows.iter_mut().zip(direction) {
            add_multiple(row, -factor, &pivot_row);
        }
        (self.rows[leaving], self.basis[leaving]) = (pivot_row, entering);
        Some(())
    }

    /// The best shares against the cuts so far.
    pub(super) fn shares(&self) -> Vec<f64> {
        let mut shares: Vec<f64> = self
            .prices()
            .into_iter()
            .map(|price| price.max(0.0))
            .collect();
        let total: f64 = shares.iter().sum();
        scale(&mut shares, total.recip());
        shares
    }

    /// No shares do better than this. It is the largest entry of an average of the cuts, so it
    /// holds whatever rounding did to the programme.
    pub(super) fn bound(&self) -> f64 {
        let (mut sum, mut total) = (vec![0.0; self.size], 0.0);
        for (cut, row) in self.basic_cuts() {
            add_multiple(&mut sum, row[self.size].max(0.0), cut);
            total += row[self.size].max(0.0);
        }
        if total > 0.0 {
            sum.into_iter().fold(0.0, f64::max) / total
        } else {
            f64::INFINITY
        }
    }
}
