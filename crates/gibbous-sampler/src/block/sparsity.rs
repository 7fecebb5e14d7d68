//! Which second derivatives can be other than zero, and how to find them with few gradients.

use foldhash::{HashMap, HashSet};
use gibbous_expr::{Graph, Id, Node};
use smallvec::SmallVec;

use super::chart::FIRST_COORDINATE;
use crate::algebra::{Refusal, Term};

/// The most coordinates in all the sets of one share, and the most pairs in all its cliques.
const MOST_MEMBERS: usize = 30_000_000;

const TOO_DENSE: Refusal = Refusal {
    factor: None,
    why: "too many of its unknowns interact for a metric",
};

/// The distinct sets of coordinates that the curved terms depend on.
pub(super) fn cliques(graph: &Graph, terms: &[Term]) -> Result<Vec<Vec<u32>>, Refusal> {
    let curved = || {
        terms
            .iter()
            .map(|term| term.basis)
            .filter(|&basis| !matches!(graph.node(basis), Node::Input(_)))
    };
    let mut needed = vec![false; graph.len()];
    curved().for_each(|basis| needed[basis.index()] = true);
    for id in (0..graph.len()).rev().map(Id::new) {
        if needed[id.index()] {
            graph.for_each_operand(id, |operand| {
                needed[operand.index()] |= graph.facts(operand).varying
            });
        }
    }

    let (mut sets, mut numbers) = (Vec::<Vec<u32>>::new(), HashMap::<Vec<u32>, u32>::default());
    let (mut set_of, mut members, mut total) = (vec![0; graph.len()], Vec::new(), 0);
    for id in (0..graph.len()).filter(|&index| needed[index]).map(Id::new) {
        let mut operands: SmallVec<[u32; 16]> = SmallVec::new();
        graph.for_each_operand(id, |operand| {
            operands.extend(needed[operand.index()].then(|| set_of[operand.index()]))
        });
        if let [only] = operands[..] {
            set_of[id.index()] = only;
            continue;
        }
        members.clear();
        match graph.node(id) {
            Node::Input(slot) => members.push(slot - FIRST_COORDINATE),
            _ => {
                operands.sort_unstable();
                operands.dedup();
                operands
                    .iter()
                    .for_each(|&set| members.extend_from_slice(&sets[set as usize]));
            }
        }
        members.sort_unstable();
        members.dedup();
        set_of[id.index()] = numbers.get(&members).copied().unwrap_or_else(|| {
            total += members.len();
            sets.push(members.clone());
            numbers.insert(members.clone(), sets.len() as u32 - 1);
            sets.len() as u32 - 1
        });
        if total > MOST_MEMBERS {
            return Err(TOO_DENSE);
        }
    }
    let distinct = curved().map(|basis| std::mem::take(&mut sets[set_of[basis.index()] as usize]));
    Ok(distinct.filter(|set| !set.is_empty()).collect())
}

/// Every pair within a clique, as a row and a column of the lower triangle, in order.
pub(super) fn pairs(mut cliques: Vec<Vec<u32>>) -> Result<Vec<(u32, u32)>, Refusal> {
    cliques.sort_by_key(|clique| std::cmp::Reverse(clique.len()));
    // A recursion gives nested cliques, of which the largest says it all.
    let largest: HashSet<u32> = cliques.first().into_iter().flatten().copied().collect();
    let (mut pairs, mut work) = (HashSet::default(), 0);
    for (k, clique) in cliques.iter().enumerate() {
        if k > 0 && clique.iter().all(|member| largest.contains(member)) {
            continue;
        }
        work += clique.len() * clique.len() / 2;
        if work > 10 * MOST_MEMBERS || pairs.len() + clique.len() * clique.len() / 2 > MOST_MEMBERS
        {
            return Err(TOO_DENSE);
        }
        for (k, &row) in clique.iter().enumerate() {
            pairs.extend(clique[..=k].iter().map(|&column| (row, column)));
        }
    }
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_unstable();
    Ok(pairs)
}

/// Coordinates that can be nudged together, and the entries that the change of gradient gives.
#[derive(Clone, Default)]
pub(super) struct Probe {
    pub(super) nudged: Vec<u32>,
    /// An entry's position, the coordinate whose derivative changes, and the one nudged.
    pub(super) readings: Vec<[u32; 3]>,
}

/// Probes that together give every pair's second derivative.
///
/// Each entry is read where the better connected of its two coordinates is nudged, so an arrow
/// needs one probe for each dense row and one for all the rest (Coleman and Moré 1984).
pub(super) fn probes(
    dimension: usize,
    pairs: &[(u32, u32)],
    position: impl Fn((u32, u32)) -> u32,
) -> Vec<Probe> {
    let mut neighbours = vec![Vec::new(); dimension];
    for &(row, column) in pairs {
        neighbours[row as usize].push(column);
        neighbours[column as usize].extend((row != column).then_some(row));
    }
    let rank = |vertex: u32| (std::cmp::Reverse(neighbours[vertex as usize].len()), vertex);
    let mut order: Vec<u32> = (0..dimension as u32)
        .filter(|&vertex| !neighbours[vertex as usize].is_empty())
        .collect();
    order.sort_unstable_by_key(|&vertex| rank(vertex));
    let is_dense = 5 * pairs.len() > order.len() * order.len();

    // For each vertex, the colours that its own readings use so far.
    let mut read_in: Vec<SmallVec<[u32; 4]>> = vec![SmallVec::new(); dimension];
    let (mut probes, mut forbidden_for) = (Vec::<Probe>::new(), Vec::new());
    for &vertex in &order {
        let around = &neighbours[vertex as usize];
        for &colour in around
            .iter()
            .filter(|_| !is_dense)
            .flat_map(|&other| &read_in[other as usize])
        {
            forbidden_for[colour as usize] = vertex;
        }
        let free = forbidden_for
            .iter()
            .position(|&other| other != vertex)
            .filter(|_| !is_dense);
        let colour = free.unwrap_or_else(|| {
            probes.push(Probe::default());
            forbidden_for.push(u32::MAX);
            probes.len() - 1
        });
        probes[colour].nudged.push(vertex);
        for &other in around.iter().filter(|&&other| rank(other) >= rank(vertex)) {
            read_in[other as usize].push(colour as u32);
            probes[colour].readings.push([
                position((vertex.max(other), vertex.min(other))),
                other,
                vertex,
            ]);
        }
    }
    probes
}
