//! Random cycles of live cells, which turn from row to column at each cell.

use gibbous_math::Stream;
use smallvec::SmallVec;

use crate::fibre::Fibre;

/// Adding to the cells at even places, and taking from the others, keeps every margin.
pub(super) type Cycle = SmallVec<[usize; 16]>;

/// Two rows and two columns, uniformly, in a complete fibre that has as many.
#[inline]
pub(super) fn rectangle(fibre: &Fibre, rng: &mut Stream) -> [usize; 4] {
    let (rows, columns) = fibre.oriented(0);
    let mut pair = |count: usize| {
        let (first, second) = (rng.below(count), rng.below(count - 1));
        (first, second + usize::from(second >= first))
    };
    let ((top, bottom), (left, right)) = (pair(rows.len()), pair(columns.len()));
    // Three corners give the fourth, and the first row stays in the cache.
    let [origin, left, right] = [0, left, right].map(|column| rows[0].cells[column].cell);
    let [top, bottom] = [top, bottom].map(|row| columns[0].cells[row].cell - origin);
    [top + left, top + right, bottom + right, bottom + left]
}

/// Walks at random until the path can be closed, or meets a dead end.
///
/// Every chordless cycle may come up, and together those connect the fibre: the difference of two
/// tables is a sum of cycles, and a chord splits one into two that can be applied in some order.
pub(super) fn chordless(fibre: &Fibre, rng: &mut Stream) -> Option<Cycle> {
    // The path's lines are rows at even places. Cell k joins line k to line k + 1.
    let (mut path, mut cells) = (Cycle::new(), Cycle::new());
    path.push(rng.below(fibre.sides[0].len()));
    loop {
        let end = path.len() - 1;
        let line = &fibre.sides[end % 2][path[end]];
        for earlier in (0..end.saturating_sub(2)).rev().step_by(2) {
            if let Some(closing) = line.cell_at(path[earlier]) {
                cells.push(closing);
                cells.drain(..earlier);
                return Some(cells);
            }
        }
        let choices = line.cells.len() - usize::from(end > 0);
        if choices == 0 {
            return None;
        }
        let mut next = line.cells[rng.below(choices)];
        if end > 0 && next.line == path[end - 1] {
            next = line.cells[choices];
        }
        path.push(next.line);
        cells.push(next.cell);
    }
}

/// A line: its side, and its place there.
type Vertex = (usize, usize);

#[derive(Clone, Copy, Debug)]
struct Branch {
    parent: usize,
    cell: usize,
    depth: usize,
}

/// The cycles that each cell outside a spanning forest closes. They span every direction, so they
/// supply the long cycles that a random walk would almost never complete.
#[derive(Clone, Debug)]
pub(super) struct Basis {
    branches: [Vec<Option<Branch>>; 2],
    /// The cell, its row and its column.
    chords: Vec<[usize; 3]>,
}

impl Basis {
    pub(super) fn of(fibre: &Fibre) -> Self {
        let mut branches = [0, 1].map(|side| vec![None::<Branch>; fibre.sides[side].len()]);
        let mut in_forest = vec![false; fibre.size()];
        for root in 0..branches[0].len() {
            if branches[0][root].is_some() {
                continue;
            }
            branches[0][root] = Some(Branch {
                parent: 0,
                cell: 0,
                depth: 0,
            });
            let mut queue = std::collections::VecDeque::from([((0, root), 1)]);
            while let Some(((side, parent), depth)) = queue.pop_front() {
                let line = &fibre.sides[side][parent];
                for at in &line.cells {
                    if branches[1 - side][at.line].is_none() {
                        branches[1 - side][at.line] = Some(Branch {
                            parent,
                            cell: at.cell,
                            depth,
                        });
                        in_forest[at.cell] = true;
                        queue.push_back(((1 - side, at.line), depth + 1));
                    }
                }
            }
        }
        let rows = fibre.sides[0].iter().enumerate();
        let cells =
            rows.flat_map(|(row, line)| line.cells.iter().map(move |at| [at.cell, row, at.line]));
        let chords = cells.filter(|chord| !in_forest[chord[0]]).collect();
        Self { branches, chords }
    }

    pub(super) fn cycle(&self, rng: &mut Stream) -> Option<Cycle> {
        let [chord, row, column] = *self.chords.get(rng.below(self.chords.len()))?;
        let mut ends: [Vertex; 2] = [(0, row), (1, column)];
        let mut paths = [Cycle::from_slice(&[chord]), Cycle::new()];
        while ends[0] != ends[1] {
            let [first, second] = ends.map(|(side, line)| self.branches[side][line]);
            let branches = [first?, second?];
            let deeper = usize::from(branches[1].depth > branches[0].depth);
            paths[deeper].push(branches[deeper].cell);
            ends[deeper] = (1 - ends[deeper].0, branches[deeper].parent);
        }
        let [mut cycle, back] = paths;
        cycle.extend(back.into_iter().rev());
        Some(cycle)
    }
}
