//! Maps between a constrained space and its unconstrained coordinates.

use gibbous_expr::{Binary, Copier, Graph, Library, Unary, Value};
use gibbous_graph::Model;
use gibbous_math::Space;

use super::chart::{Bounds, scalar_bounds};

/// Where a node lives and, if that is the real line, its bounds.
fn domain(
    model: &Model,
    node: u32,
    kind: Bounds,
    copier: &mut Copier,
) -> (Space, [Option<Value>; 2]) {
    match model.space(node) {
        Space::Real => (Space::Real, scalar_bounds(model, node, kind, copier)),
        space => (space, [None; 2]),
    }
}

/// A node's unknowns at coordinates `u`, and the log of the Jacobian.
pub(super) fn to_values(
    model: &Model,
    node: u32,
    kind: Bounds,
    u: &[Value],
    copier: &mut Copier,
) -> (Vec<Value>, Value) {
    let (space, bounds) = domain(model, node, kind, copier);
    let graph = &mut copier.target;
    match (space, bounds) {
        // Each coordinate breaks a share off what is left.
        (Space::Simplex, _) => {
            let (mut x, mut logs, mut ln_rest) = (Vec::new(), Vec::new(), Value::ZERO);
            for &u in u {
                let (ln_share, ln_remainder) =
                    (graph.unary(Unary::LnPhi, u), graph.unary(Unary::LnPhi, -u));
                let ln_x = graph.add(ln_rest, ln_share);
                x.push(graph.unary(Unary::Exp, ln_x));
                logs.extend([ln_rest, graph.ln_normal_density(u)]);
                ln_rest = graph.add(ln_rest, ln_remainder);
            }
            x.push(graph.unary(Unary::Exp, ln_rest));
            (x, graph.sum(logs))
        }
        // Differences of the coordinates sum to zero and keep a sparse precision sparse.
        (Space::SumZero, _) => {
            let at = |k: usize| u.get(k.wrapping_sub(1)).copied().unwrap_or(Value::ZERO);
            (
                (0..=u.len())
                    .map(|k| graph.subtract(at(k + 1), at(k)))
                    .collect(),
                Value::ZERO,
            )
        }
        (Space::PositiveDefinite, _) => from_log_cholesky(graph, u),
        (_, [None, None]) => (u.to_vec(), Value::ZERO),
        // A probit, unlike a logit, leaves a posterior that touches its bound with a normal's tails.
        (_, [Some(low), Some(high)]) => {
            let (width, ln_share) = (graph.subtract(high, low), graph.unary(Unary::LnPhi, u[0]));
            let (share, logs) = (
                graph.unary(Unary::Exp, ln_share),
                [graph.ln(width), graph.ln_normal_density(u[0])],
            );
            let above = graph.multiply(width, share);
            (vec![graph.add(low, above)], graph.sum(logs))
        }
        (_, [low, high]) => {
            let gap = graph.unary(Unary::Exp, u[0]);
            (
                vec![graph.add(
                    low.or(high).unwrap_or(Value::ZERO),
                    if low.is_some() { gap } else { -gap },
                )],
                u[0],
            )
        }
    }
}

/// The inverse of [`to_values`].
pub(super) fn to_coordinates(
    model: &Model,
    node: u32,
    kind: Bounds,
    x: &[Value],
    copier: &mut Copier,
) -> Vec<Value> {
    let (space, bounds) = domain(model, node, kind, copier);
    let graph = &mut copier.target;
    let free = &x[..x.len() - 1];
    match space {
        Space::Simplex => {
            let (mut u, mut rest) = (Vec::new(), x[x.len() - 1]);
            for &x in free.iter().rev() {
                u.push(probit_of_share(graph, x, rest));
                rest = graph.add(rest, x);
            }
            u.into_iter().rev().collect()
        }
        Space::SumZero => {
            let running = |total: &mut Value, &x: &Value| {
                *total = graph.add(*total, x);
                Some(*total)
            };
            free.iter().scan(Value::ZERO, running).collect()
        }
        Space::PositiveDefinite => to_log_cholesky(graph, x),
        _ if bounds == [None; 2] => x.to_vec(),
        _ => {
            let gaps = [
                bounds[0].map(|low| graph.subtract(x[0], low)),
                bounds[1].map(|high| graph.subtract(high, x[0])),
            ];
            match gaps {
                [Some(above), Some(below)] => vec![probit_of_share(graph, above, below)],
                _ => gaps
                    .into_iter()
                    .flatten()
                    .map(|gap| graph.ln(gap))
                    .collect(),
            }
        }
    }
}

/// The probit of `a / (a + b)`, from the nearer end.
fn probit_of_share(graph: &mut Graph, a: Value, b: Value) -> Value {
    let (least, total) = (graph.binary(Binary::Min, a, b), graph.add(a, b));
    let (share, sign) = (
        graph.divide(least, total),
        graph.binary(Binary::Less, a, b).scaled(2.0).shifted(-1.0),
    );
    let tail = graph.library(Library::Probit, share);
    graph.multiply(sign, tail)
}

/// Where entry `(i, j)` of a lower triangle of side `n` is, column by column.
fn packed(n: usize, i: usize, j: usize) -> usize {
    i + j * (2 * n - j - 1) / 2
}

/// `L D L'`, where `L` has a unit diagonal and `ln D` takes its place among the coordinates.
fn from_log_cholesky(graph: &mut Graph, u: &[Value]) -> (Vec<Value>, Value) {
    let n = (2 * u.len()).isqrt();
    let diagonal: Vec<_> = (0..n)
        .map(|j| graph.unary(Unary::Exp, u[packed(n, j, j)]))
        .collect();
    let lower = |i: usize, k: usize| {
        if i == k {
            Value::ONE
        } else {
            u[packed(n, i, k)]
        }
    };
    let mut x = Vec::new();
    for j in 0..n {
        let scaled: Vec<_> = (0..=j)
            .map(|k| graph.multiply(lower(j, k), diagonal[k]))
            .collect();
        x.extend((j..n).map(|i| graph.inner_product((0..=j).map(|k| (lower(i, k), scaled[k])))));
    }
    (
        x,
        graph.sum((0..n).map(|j| u[packed(n, j, j)].scaled((n - j) as f64))),
    )
}

fn to_log_cholesky(graph: &mut Graph, x: &[Value]) -> Vec<Value> {
    let (n, mut u) = ((2 * x.len()).isqrt(), x.to_vec());
    for j in 0..n {
        let pivot = u[packed(n, j, j)];
        for i in (j + 1..n).rev() {
            let ratio = graph.divide(u[packed(n, i, j)], pivot);
            for k in j + 1..=i {
                let explained = graph.multiply(ratio, u[packed(n, k, j)]);
                u[packed(n, i, k)] = graph.subtract(u[packed(n, i, k)], explained);
            }
            u[packed(n, i, j)] = ratio;
        }
        u[packed(n, j, j)] = graph.ln(pivot);
    }
    u
}
