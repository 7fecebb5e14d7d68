//! Conditionals of a symmetric matrix whose log density is linear in it and in its log determinant.

use gibbous_expr::{Function, Node, Value};
use gibbous_math::{Multivariate, Stream};
use smallvec::SmallVec;

use super::{Family, View};
use crate::algebra::Refusal;

/// The unknowns are the lower triangle, column by column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wishart;

type Matrix = SmallVec<[f64; 36]>;

fn side(unknowns: usize) -> usize {
    (2 * unknowns).isqrt()
}

fn lower_triangle(n: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..n).flat_map(move |column| (column..n).map(move |row| (row, column)))
}

/// The whole matrix, with the diagonal of the triangle multiplied by one factor and the rest by another.
fn unpack(triangle: &[f64], [diagonal, elsewhere]: [f64; 2]) -> Matrix {
    let n = side(triangle.len());
    let mut matrix = Matrix::from_elem(0.0, n * n);
    for ((row, column), entry) in lower_triangle(n).zip(triangle) {
        matrix[row + column * n] = entry * if row == column { diagonal } else { elsewhere };
        matrix[column + row * n] = matrix[row + column * n];
    }
    matrix
}

/// The scale matrix and the degrees of freedom.
fn parameters(statistics: &[f64]) -> (Matrix, [f64; 1]) {
    let (slopes, power) = statistics.split_at(statistics.len() - 1);
    (
        unpack(slopes, [-2.0, -1.0]),
        [2.0 * power[0] + (side(slopes.len()) + 1) as f64],
    )
}

impl Family for Wishart {
    fn statistics(self, view: &mut View) -> Result<Vec<Value>, Refusal> {
        let count = view.lane.slots.len();
        let n = side(count);
        view.gather(
            count + 1,
            "is not normal with it as the precision",
            |local, basis| {
                let graph = local.graph();
                let Node::Item { call } = graph.node(basis) else {
                    return local.place(basis);
                };
                let Node::Call {
                    function: Function::LnDet,
                    arguments,
                    ..
                } = graph.node(call)
                else {
                    return None;
                };
                let matrix = graph.items(graph.items(arguments)[0]);
                let is_in_place = |(place, (row, column)): (usize, (usize, usize))| {
                    local.place(matrix[row + column * n]) == Some(place)
                };
                (matrix.len() == n * n && lower_triangle(n).enumerate().all(is_in_place))
                    .then_some(count)
            },
        )
    }

    fn draw(self, statistics: &mut [f64], _: [f64; 2], x: &mut [f64], rng: &mut Stream) {
        let (scale, degrees) = parameters(statistics);
        let (n, mut draw) = (side(x.len()), Matrix::from_elem(0.0, scale.len()));
        Multivariate::Wishart.draw(&[&scale, &degrees], rng, &mut draw);
        if draw.iter().all(|entry| entry.is_finite()) {
            x.iter_mut()
                .zip(lower_triangle(n))
                .for_each(|(x, (row, column))| *x = draw[row + column * n]);
        }
    }

    fn ln_density(self, statistics: &mut [f64], _: [f64; 2], x: &[f64]) -> f64 {
        let (scale, degrees) = parameters(statistics);
        Multivariate::Wishart.ln_density(&unpack(x, [1.0; 2]), &[&scale, &degrees])
    }
}
