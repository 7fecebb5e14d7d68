//! The graph of a symmetric matrix, and the fill that eliminating it creates.

/// A list of indices for each of `0..n`.
pub(crate) struct Lists {
    pub(crate) starts: Vec<usize>,
    pub(crate) items: Vec<usize>,
}

impl Lists {
    /// Groups `(list, item)` pairs, keeping their order.
    pub(crate) fn group(n: usize, pairs: impl Iterator<Item = (usize, usize)> + Clone) -> Self {
        let mut starts = vec![0; n + 1];
        pairs.clone().for_each(|(list, _)| starts[list + 1] += 1);
        (0..n).for_each(|list| starts[list + 1] += starts[list]);
        let (mut next, mut items) = (starts.clone(), vec![0; starts[n]]);
        pairs.for_each(|(list, item)| {
            items[next[list]] = item;
            next[list] += 1;
        });
        Self { starts, items }
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn of(&self, list: usize) -> &[usize] {
        &self.items[self.starts[list]..self.starts[list + 1]]
    }

    /// Where `item` is in `items`, given that `list` is sorted and has it.
    pub(crate) fn locate(&self, list: usize, item: usize) -> usize {
        self.starts[list] + self.of(list).partition_point(|&other| other < item)
    }
}

/// The sorted neighbours of each node.
pub(crate) fn neighbours(n: usize, entries: &[(u32, u32)]) -> Lists {
    let edges = entries.iter().filter(|(row, column)| row != column);
    let edges = edges.map(|&(row, column)| (row as usize, column as usize));
    let mut graph = Lists::group(n, edges.flat_map(|(i, j)| [(i, j), (j, i)]));
    for bounds in graph.starts.windows(2) {
        graph.items[bounds[0]..bounds[1]].sort_unstable();
    }
    graph
}

/// Stands for the parent of a root, or the position of a node that is left out.
const NONE: usize = usize::MAX;

/// The place in `order` of each of `n` nodes.
pub(crate) fn positions(n: usize, order: &[usize]) -> Vec<usize> {
    let mut positions = vec![NONE; n];
    for (position, &node) in order.iter().enumerate() {
        positions[node] = position;
    }
    positions
}

/// For each node of `order`, the positions of its neighbours that come before it.
pub(crate) fn earlier_neighbours(graph: &Lists, order: &[usize]) -> Lists {
    let positions = positions(graph.len(), order);
    let (mut starts, mut items) = (vec![0], Vec::new());
    for (row, &node) in order.iter().enumerate() {
        let columns = graph.of(node).iter().map(|&other| positions[other]);
        items.extend(columns.filter(|&column| column < row));
        starts.push(items.len());
    }
    Lists { starts, items }
}

/// The shape of `L`, indexed by position in the order.
pub(crate) struct Tree {
    /// The first row below the diagonal in each column.
    parents: Vec<usize>,
    /// The number of rows below the diagonal in each column.
    pub(crate) counts: Vec<usize>,
}

impl Tree {
    /// Eliminates the subgraph on `order`, and visits each `(row, column)` below the diagonal of
    /// `L`, by ascending row. Gives up when there are more than `limit`.
    ///
    /// Liu (1990), SIAM J. Matrix Anal. Appl. 11, 134-172.
    pub(crate) fn grow(
        graph: &Lists,
        order: &[usize],
        mut limit: usize,
        mut visit: impl FnMut(usize, usize),
    ) -> Option<Self> {
        let (n, rows) = (order.len(), earlier_neighbours(graph, order));
        let (mut parents, mut counts, mut last_row) = (vec![NONE; n], vec![0; n], vec![NONE; n]);
        for row in 0..n {
            for mut column in rows.of(row).iter().copied() {
                while column < row && last_row[column] != row {
                    limit = limit.checked_sub(1)?;
                    visit(row, column);
                    last_row[column] = row;
                    counts[column] += 1;
                    parents[column] = parents[column].min(row);
                    column = parents[column];
                }
            }
        }
        Some(Self { parents, counts })
    }

    /// The columns, leaves first. Those on one level are independent, so their work overlaps.
    pub(crate) fn by_level(&self) -> Vec<usize> {
        let mut levels = vec![0; self.parents.len()];
        for (column, &parent) in self.parents.iter().enumerate() {
            if parent != NONE {
                levels[parent] = levels[parent].max(levels[column] + 1);
            }
        }
        Lists::group(levels.len(), levels.iter().copied().zip(0..)).items
    }
}
