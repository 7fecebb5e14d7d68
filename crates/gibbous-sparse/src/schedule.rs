//! Sparse columns eliminated by a precomputed list of updates, then a dense corner.
//!
//! The matrix is factorised as `U D U'`, which keeps square roots out of the chain of
//! dependencies. Vectors have a *head* for the sparse columns and a *tail* for the corner, each
//! padded to whole SIMD vectors. The numbers are, in order:
//!
//! - the diagonal of the head;
//! - the *links*, the sparse entries of `U`, by column;
//! - the *border*, the rows of `L` beside the corner, if those are dense and so not links;
//! - the corner.

use std::cell::Cell;

use gibbous_simd::{Isa, Task, WIDTH};

use crate::factor::Operands;
use crate::graph::{Lists, Tree};
use crate::kernels::{add_multiple, dot, inverse_roots, less_product, multiply, pad};
use crate::{Factor, corner};

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    sparse: usize,
    dense: usize,
    /// Either `dense` or 0.
    border_rows: usize,
    head: usize,
    border_start: usize,
    corner_start: usize,
    /// The row and column of each link, as indices into a padded vector.
    links: Vec<(u32, u32)>,
    /// Each column that has links, and how many.
    columns: Vec<(u32, u32)>,
    /// Which number each product of two links in a column is subtracted from.
    targets: Vec<u32>,
}

impl Schedule {
    /// The schedule that puts all but `sparse` nodes in the corner, and a map from a row and a
    /// column to their place among the numbers. `None` if places would not fit in 32 bits.
    pub(crate) fn new(
        graph: &Lists,
        order: &[usize],
        sparse: usize,
        bordered: bool,
    ) -> Option<(Self, impl Fn(usize, usize) -> usize + use<>)> {
        let dense = order.len() - sparse;
        let border_rows = if bordered { dense } else { 0 };
        let linked = order.len() - border_rows;
        let mut fill = Vec::new();
        Tree::grow(graph, &order[..linked], usize::MAX, |row, column| {
            fill.extend((column < sparse).then_some((column, row)));
        })?;
        let rows = Lists::group(sparse, fill.into_iter());

        let (head, tail) = (
            sparse.next_multiple_of(WIDTH),
            dense.next_multiple_of(WIDTH),
        );
        let border_start = (head + rows.items.len()).next_multiple_of(WIDTH);
        let corner_start = border_start + border_rows * head;
        u32::try_from(corner_start + dense * tail).ok()?;
        let place = move |rows: &Lists, row: usize, column: usize| match () {
            () if column >= sparse => corner_start + (column - sparse) * tail + row - sparse,
            () if row >= linked => border_start + (row - sparse) * head + column,
            () if row == column => row,
            () => head + rows.locate(column, row),
        };

        let (mut links, mut columns, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        for column in (0..sparse).filter(|&column| !rows.of(column).is_empty()) {
            let below = rows.of(column);
            columns.push((column as u32, below.len() as u32));
            for (k, &row) in below.iter().enumerate() {
                let padding = if row < sparse { 0 } else { head - sparse };
                links.push(((row + padding) as u32, column as u32));
                targets.extend(below[k..].iter().map(|&i| place(&rows, i, row) as u32));
            }
        }
        let schedule = Self {
            sparse,
            dense,
            border_rows,
            head,
            border_start,
            corner_start,
            links,
            columns,
            targets,
        };
        Some((schedule, move |row, column| place(&rows, row, column)))
    }

    pub(crate) fn new_factor(&self) -> Factor {
        let tail = self.dense.next_multiple_of(WIDTH);
        let numbers = self.corner_start + self.dense * tail;
        Factor::new(numbers, self.head + tail, corner::stack(self.dense))
    }

    #[inline(always)]
    fn eliminate_links(&self, isa: impl Isa, numbers: &mut [f64]) {
        let numbers = Cell::from_mut(numbers).as_slice_of_cells();
        let (mut links, mut targets) = (&numbers[self.head..], self.targets.iter());
        for &(column, count) in &self.columns {
            let reciprocal = 1.0 / numbers[column as usize].get();
            let mut below;
            (below, links) = links.split_at(count as usize);
            while let [link, rest @ ..] = below {
                let unit = link.get() * reciprocal;
                for (other, &target) in below.iter().zip(&mut targets) {
                    let target = &numbers[target as usize];
                    target.set(less_product(isa, target.get(), unit, other.get()));
                }
                link.set(unit);
                below = rest;
            }
        }
    }

    /// Applies the inverse of the links' part of `U`.
    #[inline(always)]
    fn substitute(&self, isa: impl Isa, links: &[f64], x: &mut [f64]) {
        for (&(row, column), &link) in self.links.iter().zip(links) {
            x[row as usize] = less_product(isa, x[row as usize], link, x[column as usize]);
        }
    }

    #[inline(always)]
    fn border_row<'a>(&self, numbers: &'a [f64], row: usize) -> &'a [f64] {
        &numbers[self.border_start + row * self.head..][..self.head]
    }

    /// Fills a padded vector, in the order of elimination.
    #[inline(always)]
    fn gather(&self, isa: impl Isa, order: &[usize], from: &[f64], work: &mut [f64]) {
        let (head, tail) = work.split_at_mut(self.head);
        pad(isa, head, &order[..self.sparse], |i| from[i]);
        pad(isa, tail, &order[self.sparse..], |i| from[i]);
    }

    #[inline(always)]
    fn unpad(&self, work: &[f64], z: &mut [f64]) {
        z[..self.sparse].copy_from_slice(&work[..self.sparse]);
        z[self.sparse..].copy_from_slice(&work[self.head..][..self.dense]);
    }
}

/// Factorises the numbers that have been loaded.
pub(crate) struct Factorize<'a>(pub(crate) &'a Schedule, pub(crate) &'a mut Factor);

impl Task for Factorize<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> bool {
        let Self(schedule, factor) = self;
        let &Schedule {
            sparse,
            dense,
            head,
            border_rows,
            ..
        } = schedule;
        schedule.eliminate_links(isa, &mut factor.numbers);
        let (numbers, matrix) = factor.numbers.split_at_mut(schedule.corner_start);
        let (numbers, border) = numbers.split_at_mut(schedule.border_start);
        let (head_pivots, tail_pivots) = factor.pivots.split_at_mut(head);
        let (head_scales, tail_scales) = factor.scales.split_at_mut(head);
        if sparse > 0 {
            head_pivots[..sparse].copy_from_slice(&numbers[..sparse]);
            if !inverse_roots(isa, head_pivots, head_scales) {
                return false;
            }
            for row in 0..border_rows {
                let row = &mut border[row * head..][..head];
                schedule.substitute(isa, &numbers[head..], row);
                multiply(isa, row, head_scales);
            }
            corner::subtract_gram(isa, border_rows, matrix, border, head);
        }
        corner::factorize(isa, dense, matrix, tail_pivots, &mut factor.faer_stack)
            && inverse_roots(isa, tail_pivots, tail_scales)
    }
}

pub(crate) struct SolveLower<'a>(pub(crate) &'a Schedule, pub(crate) Operands<'a>);

impl Task for SolveLower<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Self(
            schedule,
            Operands {
                order,
                factor,
                input,
                output,
            },
        ) = self;
        let (numbers, work) = (&*factor.numbers, &mut *factor.work);
        schedule.gather(isa, order, input, work);
        schedule.substitute(isa, &numbers[schedule.head..], work);
        let (head, tail) = work.split_at_mut(schedule.head);
        multiply(isa, head, &factor.scales);
        for (row, x) in tail[..schedule.border_rows].iter_mut().enumerate() {
            *x -= dot(isa, schedule.border_row(numbers, row), head);
        }
        corner::solve(isa, schedule.dense, &numbers[schedule.corner_start..], tail);
        multiply(isa, tail, &factor.scales[schedule.head..]);
        schedule.unpad(work, output);
    }
}

pub(crate) struct SolveUpper<'a>(pub(crate) &'a Schedule, pub(crate) Operands<'a>);

impl Task for SolveUpper<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Self(
            schedule,
            Operands {
                order,
                factor,
                input,
                output,
            },
        ) = self;
        let &Schedule { sparse, dense, .. } = schedule;
        let (numbers, work) = (&*factor.numbers, &mut *factor.work);
        let (head, tail) = work.split_at_mut(schedule.head);
        pad(isa, head, &input[..sparse], |z| z);
        pad(isa, tail, &input[sparse..], |z| z);
        multiply(isa, tail, &factor.scales[schedule.head..]);
        corner::solve_transposed(isa, dense, &numbers[schedule.corner_start..], tail);
        for (row, x) in tail[..schedule.border_rows].iter().enumerate() {
            add_multiple(isa, head, -x, schedule.border_row(numbers, row));
        }
        multiply(isa, head, &factor.scales);
        for (&(row, column), &link) in schedule.links.iter().zip(&numbers[schedule.head..]).rev() {
            let (row, column) = (row as usize, column as usize);
            work[column] = less_product(isa, work[column], link, work[row]);
        }
        let ((first, last), tail) = (order.split_at(sparse), &work[schedule.head..]);
        first.iter().zip(&*work).for_each(|(&i, &x)| output[i] = x);
        last.iter().zip(tail).for_each(|(&i, &x)| output[i] = x);
    }
}

pub(crate) struct MultiplyUpper<'a>(pub(crate) &'a Schedule, pub(crate) Operands<'a>);

impl Task for MultiplyUpper<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Self(
            schedule,
            Operands {
                order,
                factor,
                input,
                output,
            },
        ) = self;
        let (numbers, work) = (&*factor.numbers, &mut *factor.work);
        schedule.gather(isa, order, input, work);
        for (&(row, column), &link) in schedule.links.iter().zip(&numbers[schedule.head..]) {
            work[column as usize] += link * work[row as usize];
        }
        let (head, tail) = work.split_at_mut(schedule.head);
        multiply(isa, head, &factor.scales);
        multiply(isa, head, &factor.pivots);
        for (row, &x) in tail[..schedule.border_rows].iter().enumerate() {
            add_multiple(isa, head, x, schedule.border_row(numbers, row));
        }
        corner::multiply_transposed(isa, schedule.dense, &numbers[schedule.corner_start..], tail);
        multiply(isa, tail, &factor.scales[schedule.head..]);
        multiply(isa, tail, &factor.pivots[schedule.head..]);
        schedule.unpad(work, output);
    }
}
