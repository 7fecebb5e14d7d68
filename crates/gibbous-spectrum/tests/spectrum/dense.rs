//! Scans as explicit matrices, built from the definitions and sharing no code with the solvers.

use gibbous_math::linalg::{cholesky, inverse, multiply_into, symmetric_eigen};
use gibbous_scan::Scan;
use gibbous_spectrum::{Block, Finite, Gaussian, Target};

use crate::fixtures::names;

/// A square matrix, column after column.
#[derive(Clone)]
pub(crate) struct Matrix {
    pub(crate) n: usize,
    pub(crate) entries: Vec<f64>,
}

impl Matrix {
    pub(crate) fn new(n: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        Self {
            n,
            entries: (0..n * n).map(|at| entry(at % n, at / n)).collect(),
        }
    }

    pub(crate) fn identity(n: usize) -> Self {
        Self::new(n, |i, j| f64::from(i == j))
    }

    pub(crate) fn at(&self, i: usize, j: usize) -> f64 {
        self.entries[i + j * self.n]
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        let mut product = self.clone();
        multiply_into(
            &self.entries,
            &other.entries,
            self.n,
            self.n,
            self.n,
            &mut product.entries,
        );
        product
    }

    pub(crate) fn plus(&self, factor: f64, other: &Self) -> Self {
        Self::new(self.n, |i, j| self.at(i, j) + factor * other.at(i, j))
    }

    pub(crate) fn transposed(&self) -> Self {
        Self::new(self.n, |i, j| self.at(j, i))
    }

    pub(crate) fn inverse(&self) -> Self {
        Self {
            n: self.n,
            entries: inverse(&self.entries, self.n).unwrap(),
        }
    }

    pub(crate) fn part(&self, kept: &[usize]) -> Self {
        Self::new(kept.len(), |i, j| self.at(kept[i], kept[j]))
    }

    pub(crate) fn largest(&self) -> f64 {
        self.entries.iter().fold(0.0, |most, x| x.abs().max(most))
    }

    pub(crate) fn norm(&self) -> f64 {
        let square = self.times(&self.transposed());
        symmetric_eigen(&square.entries, self.n).unwrap().0[self.n - 1]
            .max(0.0)
            .sqrt()
    }

    /// Gelfand's formula, at the power 2^44.
    pub(crate) fn radius(&self) -> f64 {
        let (mut power, mut ln_radius) = (self.clone(), 0.0);
        for k in 0..45 {
            let size = power.largest();
            if size < 1e-14 {
                return 0.0;
            }
            ln_radius += size.ln() / f64::from(k).exp2();
            power.entries.iter_mut().for_each(|x| *x /= size);
            power = power.times(&power);
        }
        ln_radius.exp()
    }

    /// The product or average that `scan` makes of the matrices of its steps.
    pub(crate) fn of_scan(scan: &Scan<Block>, step: &dyn Fn(&[usize]) -> Self) -> Self {
        match scan {
            Scan::Step(block) => step(block.coordinates()),
            Scan::Cycle(parts) => parts
                .iter()
                .map(|part| Self::of_scan(part, step))
                .reduce(|a, b| a.times(&b))
                .unwrap(),
            Scan::Mix(branches) => {
                let zero = Self::new(step(&[0]).n, |_, _| 0.0);
                branches.iter().fold(zero, |sum, (weight, scan)| {
                    sum.plus(*weight, &Self::of_scan(scan, step))
                })
            }
        }
    }
}

#[derive(Clone)]
pub(crate) struct Table {
    pub(crate) shape: Vec<usize>,
    pub(crate) weights: Vec<f64>,
}

pub(crate) fn digits(shape: &[usize], state: usize) -> Vec<usize> {
    (0..shape.len())
        .map(|i| state / shape[i + 1..].iter().product::<usize>() % shape[i])
        .collect()
}

impl Table {
    /// The possible states, with their probabilities.
    pub(crate) fn support(&self) -> Vec<(Vec<usize>, f64)> {
        let total: f64 = self.weights.iter().sum();
        let possible = self.weights.iter().enumerate().filter(|(_, w)| **w > 0.0);
        possible
            .map(|(state, w)| (digits(&self.shape, state), w / total))
            .collect()
    }

    /// Draws `drawn` given the coordinates outside it and `ignored`, which keep their values.
    pub(crate) fn trimmed(&self, drawn: &[usize], ignored: &[usize]) -> Matrix {
        let states = self.support();
        let agree = |x: usize, y: usize, free: &[usize]| {
            (0..self.shape.len()).all(|i| free.contains(&i) || states[x].0[i] == states[y].0[i])
        };
        let mass = |x, free: &[usize]| -> f64 {
            (0..states.len())
                .filter(|&y| agree(x, y, free))
                .map(|y| states[y].1)
                .sum()
        };
        let both = [drawn, ignored].concat();
        let chances: Vec<f64> = (0..states.len())
            .map(|y| mass(y, ignored) / mass(y, &both))
            .collect();
        Matrix::new(states.len(), |x, y| {
            if agree(x, y, drawn) { chances[y] } else { 0.0 }
        })
    }

    pub(crate) fn transitions(&self, scan: &Scan<Block>) -> Matrix {
        Matrix::of_scan(scan, &|block| self.trimmed(block, &[]))
    }

    /// A matrix of transitions less the target, in an orthonormal basis.
    pub(crate) fn centred(&self, transitions: &Matrix) -> Matrix {
        let p: Vec<f64> = self.support().into_iter().map(|state| state.1).collect();
        Matrix::new(p.len(), |x, y| {
            (transitions.at(x, y) - p[y]) * (p[x] / p[y]).sqrt()
        })
    }
}

/// A target as plain numbers.
#[derive(Clone)]
pub(crate) enum Law {
    Finite(Table),
    Gaussian(Matrix),
}

impl Law {
    pub(crate) fn count(&self) -> usize {
        match self {
            Self::Finite(table) => table.shape.len(),
            Self::Gaussian(precision) => precision.n,
        }
    }

    pub(crate) fn target(&self) -> Target {
        let names = names(self.count());
        match self.clone() {
            Self::Finite(table) => Finite::new(names, table.shape, table.weights)
                .unwrap()
                .into(),
            Self::Gaussian(precision) => Gaussian::dense(names, &precision.entries).unwrap().into(),
        }
    }

    pub(crate) fn marginal(&self, kept: &[usize]) -> Self {
        match self {
            Self::Gaussian(precision) => Self::Gaussian(precision.inverse().part(kept).inverse()),
            Self::Finite(table) => {
                let shape: Vec<usize> = kept.iter().map(|&i| table.shape[i]).collect();
                let mut weights = vec![0.0; shape.iter().product()];
                for (state, p) in table.support() {
                    weights[kept.iter().fold(0, |at, &i| at * table.shape[i] + state[i])] += p;
                }
                Self::Finite(Table { shape, weights })
            }
        }
    }

    /// The step on all centred functions, or on the linear ones of a Gaussian.
    pub(crate) fn projection(&self, block: &[usize]) -> Matrix {
        match self {
            Self::Finite(table) => table.centred(&table.trimmed(block, &[])),
            Self::Gaussian(h) => {
                let (n, inner, mut root) = (h.n, h.part(block).inverse(), h.clone());
                assert!(cholesky(&mut root.entries, n));
                let lower = Matrix::new(n, |i, j| if i >= j { root.at(i, j) } else { 0.0 });
                let place = |i| block.iter().position(|&k| k == i);
                let spread = Matrix::new(n, |i, j| {
                    place(i).zip(place(j)).map_or(0.0, |(a, b)| inner.at(a, b))
                });
                Matrix::identity(n).plus(-1.0, &lower.transposed().times(&spread).times(&lower))
            }
        }
    }

    pub(crate) fn operator(&self, scan: &Scan<Block>) -> Matrix {
        Matrix::of_scan(scan, &|block| self.projection(block))
    }

    pub(crate) fn rate_and_norm(&self, scan: &Scan<Block>) -> (f64, f64) {
        let mut operators = vec![self.operator(scan)];
        if matches!(self, Self::Gaussian(h) if h.n <= 6) {
            operators.push(Matrix::of_scan(scan, &|block| {
                let (p, n) = (self.projection(block), self.count());
                Matrix::new(n * n, |i, j| p.at(i / n, j / n) * p.at(i % n, j % n))
            }));
        }
        operators.iter().fold((0.0, 0.0), |(rate, norm), q| {
            (q.radius().max(rate), q.norm().max(norm))
        })
    }
}
