//! The coordinates as functions, and functions in terms of the coordinates.

use super::{Finite, Index};
use crate::commute::Graph;
use crate::solve::vector::{add_multiple, dot};

impl Finite {
    pub(super) fn centre(&self, x: &mut [f64]) {
        add_multiple(x, -dot(&self.roots, x), &self.roots);
    }

    /// The function that is `value` at each entry, less its mean.
    pub(super) fn tabulate(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut x: Vec<f64> = self
            .roots
            .iter()
            .enumerate()
            .map(|(e, root)| root * value(e))
            .collect();
        self.centre(&mut x);
        x
    }

    pub(super) fn sum_of_digits(&self) -> Vec<f64> {
        let index = Index::new(&self.shape, |_, digit| digit);
        self.tabulate(|entry| index.of(self.state(entry)) as f64)
    }

    /// Coordinate `i`, less its mean.
    pub(crate) fn coordinate(&self, i: usize) -> Vec<f64> {
        let index = Index::new(&self.shape, |j, digit| if j == i { digit } else { 0 });
        let digit = |entry| index.of(self.state(entry));
        // Measured from a possible value, so that a constant is exactly 0.
        let possible = self.roots.iter().position(|&root| root > 0.0).unwrap_or(0);
        let origin = self.values[i][digit(possible)];
        self.tabulate(|entry| self.values[i][digit(entry)] - origin)
    }

    /// For each coordinate and each of its values, the sum of `roots * x` over those states.
    fn margins(&self, x: &[f64]) -> Vec<Vec<f64>> {
        let mut array = vec![0.0; self.ln_probabilities.len()];
        for (entry, (root, x)) in self.roots.iter().zip(x).enumerate() {
            array[self.state(entry)] = root * x;
        }
        let margin = |&size: &usize| {
            let len = array.len() / size;
            let margin = array.chunks(len).map(|slab| slab.iter().sum()).collect();
            let (first, rest) = array.split_at_mut(len);
            rest.chunks(len)
                .for_each(|slab| add_multiple(first, 1.0, slab));
            array.truncate(len);
            margin
        };
        self.shape.iter().map(margin).collect()
    }

    /// For each coordinate, the spread of the mean of `x` given it, signed as their covariance.
    pub(crate) fn loadings(&self, x: &[f64]) -> Vec<f64> {
        let (sums, masses) = (self.margins(x), self.margins(&self.roots));
        let loading = |i: usize| {
            let possible = sums[i]
                .iter()
                .zip(&masses[i])
                .filter(|(_, mass)| **mass > 0.0);
            let variance: f64 = possible.map(|(sum, mass)| sum * sum / mass).sum();
            let mean = dot(&masses[i], &self.values[i]);
            let covariance: f64 = sums[i]
                .iter()
                .zip(&self.values[i])
                .map(|(s, v)| s * (v - mean))
                .sum();
            variance.sqrt().copysign(covariance)
        };
        (0..self.shape.len()).map(loading).collect()
    }

    /// Which coordinates share a term of the log probability. Absent if some state is impossible.
    pub(crate) fn graph(&self) -> Option<&Graph> {
        let is_positive = self.support == self.ln_probabilities.len();
        self.graph
            .get_or_init(|| is_positive.then(|| self.interactions()))
            .as_ref()
    }

    fn interactions(&self) -> Graph {
        // Differences from digit 0 along every axis leave, at each state, the term that involves
        // just the coordinates whose digit is not 0.
        let mut terms = self.ln_probabilities.clone();
        let mut len = terms.len();
        let varying: Vec<usize> = (0..self.shape.len())
            .filter(|&i| self.shape[i] > 1)
            .collect();
        for &i in &varying {
            let stride = len / self.shape[i];
            for slab in terms.chunks_mut(len) {
                let (first, rest) = slab.split_at_mut(stride);
                for part in rest.chunks_mut(stride) {
                    part.iter_mut()
                        .zip(&*first)
                        .for_each(|(x, base)| *x -= base);
                }
            }
            len = stride;
        }
        let rounding = 1e-14 * (1.0 - self.least_ln_probability());
        let floors: Vec<f64> = (0..=varying.len())
            .map(|k| rounding * (0.5 * k as f64).exp2())
            .collect();
        let bit = |i: usize| 1 << varying.partition_point(|&j| j < i);
        let mut joined = vec![0; varying.len()];
        let mut latest = 0;
        Index::new(&self.shape, |i, digit| if digit > 0 { bit(i) } else { 0 }).for_each(
            |state, set| {
                if set & !latest != 0 && terms[state].abs() > floors[set.count_ones() as usize] {
                    latest = set;
                    let members = joined
                        .iter_mut()
                        .enumerate()
                        .filter(|(k, _)| set >> k & 1 == 1);
                    members.for_each(|(_, joined)| *joined |= set);
                }
            },
        );
        let mut graph = vec![Vec::new(); self.shape.len()];
        for (&i, joined) in varying.iter().zip(joined) {
            graph[i] = varying
                .iter()
                .copied()
                .filter(|&j| j != i && joined & bit(j) != 0)
                .collect();
        }
        graph
    }
}
