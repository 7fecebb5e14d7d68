//! faer's supernodal factorisation, for patterns with much fill outside any one dense corner.
//!
//! The numbers are the permuted lower triangle of `Q`, then `L`.

use faer::Par;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::simplicial::prefactorize_symbolic_cholesky;
use faer::sparse::linalg::cholesky::supernodal::{
    SymbolicSupernodalCholesky, factorize_supernodal_numeric_llt,
    factorize_supernodal_numeric_llt_scratch, factorize_supernodal_symbolic_cholesky,
    factorize_supernodal_symbolic_cholesky_scratch,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat, SymbolicSparseColMatRef};

use crate::factor::{Factor, Operands};
use crate::graph::{Lists, earlier_neighbours};

#[derive(Debug)]
pub(crate) struct Supernodal {
    lower: SymbolicSparseColMat<usize>,
    symbolic: SymbolicSupernodalCholesky<usize>,
}

/// A column of `L`.
struct Column<'a> {
    index: usize,
    diagonal: f64,
    /// The entries in the rows that directly follow the diagonal.
    near: &'a [f64],
    far: &'a [f64],
    far_rows: &'a [usize],
}

impl Column<'_> {
    fn dot_below_diagonal(&self, x: &[f64]) -> f64 {
        let near = self
            .near
            .iter()
            .zip(&x[self.index + 1..])
            .map(|(l, x)| l * x);
        let far = self.far.iter().zip(self.far_rows).map(|(l, &i)| l * x[i]);
        near.sum::<f64>() + far.sum::<f64>()
    }
}

impl Supernodal {
    /// The analysis, and a map from a row and a column to their place among the numbers.
    pub(crate) fn new(
        graph: &Lists,
        order: &[usize],
    ) -> Option<(Self, impl Fn(usize, usize) -> usize + use<>)> {
        let (n, rows) = (order.len(), earlier_neighbours(graph, order));
        let upper =
            SymbolicSparseColMatRef::new_unsorted_checked(n, n, &rows.starts, None, &rows.items);
        let mut buffer = MemBuffer::new(factorize_supernodal_symbolic_cholesky_scratch::<usize>(n));
        let stack = MemStack::new(&mut buffer);
        let (mut parents, mut counts) = (vec![0; n], vec![0; n]);
        let tree = prefactorize_symbolic_cholesky(&mut parents, &mut counts, upper, stack);
        let symbolic =
            factorize_supernodal_symbolic_cholesky(upper, tree, &counts, stack, Default::default())
                .ok()?;

        let below = (0..n).flat_map(|row| rows.of(row).iter().map(move |&column| (column, row)));
        let columns = Lists::group(n, (0..n).zip(0..n).chain(below));
        u32::try_from(columns.items.len()).ok()?;
        let lower = SymbolicSparseColMat::new_checked(
            n,
            n,
            columns.starts.clone(),
            None,
            columns.items.clone(),
        );
        Some((Self { lower, symbolic }, move |row, column| {
            columns.locate(column, row)
        }))
    }

    pub(crate) fn new_factor(&self) -> Factor {
        let stack = factorize_supernodal_numeric_llt_scratch::<_, f64>(
            &self.symbolic,
            Par::Seq,
            Default::default(),
        );
        Factor::new(
            self.entries() + self.symbolic.len_val(),
            self.lower.ncols(),
            stack,
        )
    }

    fn entries(&self) -> usize {
        self.lower.row_idx().len()
    }

    pub(crate) fn factorize(&self, factor: &mut Factor) -> bool {
        let (matrix, numbers) = factor.numbers.split_at_mut(self.entries());
        let outcome = factorize_supernodal_numeric_llt(
            &mut numbers[..self.symbolic.len_val()],
            SparseColMatRef::new(self.lower.as_ref(), matrix),
            Default::default(),
            &self.symbolic,
            Par::Seq,
            MemStack::new(&mut factor.faer_stack),
            Default::default(),
        );
        for column in self.columns(&factor.numbers) {
            factor.pivots[column.index] = column.diagonal * column.diagonal;
            factor.scales[column.index] = column.diagonal.recip();
        }
        outcome.is_ok() && factor.pivots.iter().all(|pivot| pivot.is_normal())
    }

    fn columns<'a>(&'a self, numbers: &'a [f64]) -> impl DoubleEndedIterator<Item = Column<'a>> {
        let (symbolic, numbers) = (&self.symbolic, &numbers[self.entries()..]);
        (0..symbolic.n_supernodes()).flat_map(move |node| {
            let (start, end) = (
                symbolic.supernode_begin()[node],
                symbolic.supernode_end()[node],
            );
            let far_rows = symbolic.supernode(node).pattern();
            let (width, block) = (end - start, &numbers[symbolic.col_ptr_for_val()[node]..]);
            let height = width + far_rows.len();
            (0..width).map(move |j| {
                let (near, far) = block[j * height..][..height].split_at(width);
                Column {
                    index: start + j,
                    diagonal: near[j],
                    near: &near[j + 1..],
                    far,
                    far_rows,
                }
            })
        })
    }

    pub(crate) fn solve_lower(
        &self,
        Operands {
            order,
            factor,
            input,
            output,
        }: Operands,
    ) {
        output
            .iter_mut()
            .zip(order)
            .for_each(|(z, &i)| *z = input[i]);
        for column in self.columns(&factor.numbers) {
            let solved = output[column.index] * factor.scales[column.index];
            output[column.index] = solved;
            for (z, l) in output[column.index + 1..].iter_mut().zip(column.near) {
                *z -= l * solved;
            }
            for (&i, l) in column.far_rows.iter().zip(column.far) {
                output[i] -= l * solved;
            }
        }
    }

    pub(crate) fn solve_upper(
        &self,
        Operands {
            order,
            factor,
            input,
            output,
        }: Operands,
    ) {
        let work = &mut *factor.work;
        for column in self.columns(&factor.numbers).rev() {
            let j = column.index;
            work[j] = (input[j] - column.dot_below_diagonal(work)) * factor.scales[j];
            output[order[j]] = work[j];
        }
    }

    pub(crate) fn multiply_upper(
        &self,
        Operands {
            order,
            factor,
            input,
            output,
        }: Operands,
    ) {
        output
            .iter_mut()
            .zip(order)
            .for_each(|(z, &i)| *z = input[i]);
        for column in self.columns(&factor.numbers) {
            let j = column.index;
            output[j] = column.diagonal * output[j] + column.dot_below_diagonal(output);
        }
    }
}
