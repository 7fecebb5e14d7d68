//! The set of tables that share a table's margins and structural zeros.

use crate::Table;

/// A live cell, seen from its row or its column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    /// The cell's place in the whole table.
    pub(crate) cell: usize,
    /// The line that crosses here.
    pub(crate) line: usize,
}

/// A row or a column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    pub(crate) total: f64,
    /// In the order of the crossing lines.
    pub(crate) cells: Vec<Crossing>,
}

impl Line {
    pub(crate) fn cell_at(&self, line: usize) -> Option<usize> {
        let found = self.cells.binary_search_by_key(&line, |at| at.line);
        found.ok().map(|index| self.cells[index].cell)
    }
}

/// Holds only the *live* cells, those that are positive in some table of the set, and the lines
/// that have any. That leaves out structural zeros, empty lines and the zeros that margins force.
#[derive(Clone, Debug)]
pub(crate) struct Fibre {
    /// The rows, then the columns.
    pub(crate) sides: [Vec<Line>; 2],
    /// The whole table that the set was made from.
    pub(crate) observed: Vec<f64>,
    pub(crate) total: f64,
    /// The dimension of the set.
    pub(crate) freedom: usize,
}

impl Fibre {
    pub(crate) fn of(table: &Table) -> Self {
        let (rows, columns, values) = (table.rows(), table.columns(), table.values());
        let component = strong_components(table);
        let is_live = |cell: &usize| {
            table.free()[*cell] && component[cell / columns] == component[rows + cell % columns]
        };
        let live: Vec<usize> = (0..values.len()).filter(is_live).collect();
        let mut used = vec![false; rows + columns];
        for cell in &live {
            (used[cell / columns], used[rows + cell % columns]) = (true, true);
        }
        let mut sides: [Vec<Line>; 2] = Default::default();
        let (mut place, mut parts) = (vec![0; rows + columns], 0);
        for vertex in (0..rows + columns).filter(|&vertex| used[vertex]) {
            let side = &mut sides[usize::from(vertex >= rows)];
            place[vertex] = side.len();
            side.push(Line::default());
            parts += usize::from(component[vertex] == vertex);
        }
        for &cell in &live {
            let ends = [place[cell / columns], place[rows + cell % columns]];
            for side in 0..2 {
                let (here, line) = (&mut sides[side][ends[side]], ends[1 - side]);
                here.total += values[cell];
                here.cells.push(Crossing { cell, line });
            }
        }
        Self {
            freedom: live.len() + parts - sides[0].len() - sides[1].len(),
            observed: values.to_vec(),
            total: table.total(),
            sides,
        }
    }

    /// The number of cells in the whole table.
    pub(crate) fn size(&self) -> usize {
        self.observed.len()
    }

    /// The lines of one side, and those that cross them.
    pub(crate) fn oriented(&self, side: usize) -> (&[Line], &[Line]) {
        (&self.sides[side], &self.sides[1 - side])
    }

    /// The side that has more lines.
    pub(crate) fn long_side(&self) -> usize {
        usize::from(self.sides[1].len() > self.sides[0].len())
    }

    pub(crate) fn live_cells(&self) -> impl Iterator<Item = usize> {
        let crossings = self.sides[0].iter().flat_map(|line| &line.cells);
        crossings.map(|at| at.cell)
    }

    /// Whether every row meets every column in a live cell.
    pub(crate) fn is_complete(&self) -> bool {
        let (rows, columns) = self.oriented(0);
        rows.iter().all(|row| row.cells.len() == columns.len())
    }
}

pub(crate) fn totals(lines: &[Line]) -> Vec<f64> {
    lines.iter().map(|line| line.total).collect()
}

/// A root for each row and then each column, in the graph where a row leads to a column through a
/// cell that may rise, and a column to a row through one that may fall. A cell can be positive
/// exactly if it lies on a cycle. Kosaraju's algorithm.
fn strong_components(table: &Table) -> Vec<usize> {
    let (rows, columns) = (table.rows(), table.columns());
    let leads = |from: usize, to: usize| {
        if from < rows {
            table.free()[from * columns + to - rows]
        } else {
            table.values()[to * columns + from - rows] > 0.0
        }
    };
    let opposite = |vertex| {
        if vertex < rows {
            rows..rows + columns
        } else {
            0..rows
        }
    };
    // Returns the vertices in the order in which their searches end.
    let search = |starts: Vec<usize>, leads: &dyn Fn(usize, usize) -> bool| {
        let (mut roots, mut finished) = (vec![None; rows + columns], Vec::new());
        for start in starts {
            if roots[start].is_some() {
                continue;
            }
            roots[start] = Some(start);
            let mut stack = vec![(start, opposite(start))];
            while let Some((from, unseen)) = stack.last_mut() {
                if let Some(to) = unseen.find(|&to| roots[to].is_none() && leads(*from, to)) {
                    roots[to] = Some(start);
                    stack.push((to, opposite(to)));
                } else {
                    finished.push(*from);
                    stack.pop();
                }
            }
        }
        (roots, finished)
    };
    let (_, mut order) = search((0..rows + columns).collect(), &leads);
    order.reverse();
    let (roots, _) = search(order, &|from, to| leads(to, from));
    roots.into_iter().flatten().collect()
}
