//! Chooses the order of elimination.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;

use crate::graph::{Lists, earlier_neighbours};

/// An order that reduces fill, and the number of nodes in it that precede the dense ones.
pub(crate) fn reduce_fill(graph: &Lists) -> Option<(Vec<usize>, usize)> {
    let n = graph.len();
    let degree = |node: usize| graph.of(node).len();
    let threshold = n.div_ceil(2).min(10 * n.isqrt());
    let mut remains: Vec<bool> = (0..n).map(|node| degree(node) < threshold).collect();
    let mut dense: Vec<usize> = (0..n).filter(|&node| !remains[node]).collect();
    dense.sort_by_key(|&node| degree(node));

    let mut order = peel(graph, &mut remains);
    let core: Vec<usize> = (0..n).filter(|&node| remains[node]).collect();
    if !core.is_empty() {
        order.extend(minimum_degree(graph, &core)?);
    }
    let sparse = order.len();
    order.extend(dense);
    Some((order, sparse))
}

/// Removes, breadth first, the nodes of low degree whose elimination creates no fill.
///
/// A band is thus eaten from both ends, which halves its latency, and AMD is spared nodes with
/// many leaves, over which it takes quadratic time.
fn peel(graph: &Lists, remains: &mut [bool]) -> Vec<usize> {
    const LOW_DEGREE: usize = 8;
    let nodes = 0..graph.len();
    let degree = |node| graph.of(node).iter().filter(|&&i| remains[i]).count();
    let mut degrees: Vec<usize> = nodes.clone().map(degree).collect();
    let is_free = |node: usize, degree: usize, remains: &[bool]| {
        degree <= LOW_DEGREE && neighbours_form_clique(graph, node, remains)
    };
    let mut queued: Vec<bool> = nodes
        .clone()
        .map(|i| remains[i] && is_free(i, degrees[i], remains))
        .collect();
    let mut order: Vec<usize> = nodes.filter(|&i| queued[i]).collect();
    let mut next = 0;
    while let Some(&node) = order.get(next) {
        next += 1;
        remains[node] = false;
        for &other in graph.of(node) {
            degrees[other] -= 1;
            if remains[other] && !queued[other] && is_free(other, degrees[other], remains) {
                queued[other] = true;
                order.push(other);
            }
        }
    }
    order
}

fn neighbours_form_clique(graph: &Lists, node: usize, remains: &[bool]) -> bool {
    let mut neighbours = graph.of(node).iter().filter(|&&i| remains[i]);
    while let Some(&first) = neighbours.next() {
        if !neighbours
            .clone()
            .all(|other| graph.of(first).binary_search(other).is_ok())
        {
            return false;
        }
    }
    true
}

fn minimum_degree(graph: &Lists, nodes: &[usize]) -> Option<Vec<usize>> {
    let (n, Lists { starts, items }) = (nodes.len(), earlier_neighbours(graph, nodes));
    let upper = SymbolicSparseColMatRef::new_unsorted_checked(n, n, &starts, None, &items);
    let mut buffer = MemBuffer::new(amd::order_maybe_unsorted_scratch::<usize>(n, items.len()));
    let (mut order, mut inverse) = (vec![0; n], vec![0; n]);
    let stack = MemStack::new(&mut buffer);
    amd::order_maybe_unsorted(&mut order, &mut inverse, upper, Default::default(), stack).ok()?;
    Some(order.into_iter().map(|i| nodes[i]).collect())
}
