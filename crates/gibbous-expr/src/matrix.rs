//! Matrices of expressions, in storage order.

use smallvec::SmallVec;

use crate::{Function, Graph, Value};

/// Products of unknown matrices with more multiplications than this stay whole.
const LARGEST_UNROLLED: usize = 2000;

impl Graph {
    pub fn inner_product(&mut self, pairs: impl Iterator<Item = (Value, Value)>) -> Value {
        let products: SmallVec<[_; 32]> = pairs.map(|(a, b)| self.multiply(a, b)).collect();
        self.sum(products)
    }

    /// `left` has this many rows.
    pub fn matrix_product(&mut self, rows: usize, left: &[Value], right: &[Value]) -> Vec<Value> {
        let inner = left.len() / rows;
        let columns = right.len() / inner;
        let is_unknown = |matrix: &[Value]| matrix.iter().any(|value| value.known().is_none());
        if rows > 1
            && columns > 1
            && left.len() * columns > LARGEST_UNROLLED
            && is_unknown(left) == is_unknown(right)
        {
            return self.call(
                Function::MatrixProduct,
                &[&[Value::constant(rows as f64)], left, right],
                rows * columns,
            );
        }
        let pairs = |k: usize| {
            (0..inner).map(move |j| (left[k % rows + j * rows], right[j + k / rows * inner]))
        };
        (0..rows * columns)
            .map(|k| self.inner_product(pairs(k)))
            .collect()
    }
}

/// The transpose of a matrix with this many rows.
pub fn transposed(matrix: &[Value], rows: usize) -> Vec<Value> {
    let columns = matrix.len() / rows;
    (0..matrix.len())
        .map(|k| matrix[k / columns + k % columns * rows])
        .collect()
}
