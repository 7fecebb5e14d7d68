//! Vertices merged into blocks, edge by edge.

/// Union-find, in which each block is also a linked list that starts at its root.
pub(crate) struct Blocks {
    parent: Vec<u32>,
    size: Vec<u32>,
    last: Vec<u32>,
    next: Vec<u32>,
    count: usize,
}

/// A block as it once was. Later joins only append to it, so its members can still be listed.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    root: u32,
    size: u32,
}

impl Blocks {
    pub(crate) fn singletons(n: usize) -> Self {
        let each = || (0..n as u32).collect();
        Self {
            parent: each(),
            size: vec![1; n],
            last: each(),
            next: each(),
            count: n,
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(crate) fn root(&mut self, mut vertex: usize) -> usize {
        loop {
            let parent = self.parent[vertex] as usize;
            let grandparent = self.parent[parent];
            if grandparent as usize == parent {
                return parent;
            }
            self.parent[vertex] = grandparent;
            vertex = grandparent as usize;
        }
    }

    /// Merges the blocks of `i` and `j`. If they were two, returns the smaller, and the pair with
    /// that block's member first.
    #[inline]
    pub(crate) fn join(&mut self, i: usize, j: usize) -> Option<(Block, (usize, usize))> {
        let (a, b) = (self.root(i), self.root(j));
        if a == b {
            return None;
        }
        let (small, large, pair) = if self.size[a] <= self.size[b] {
            (a, b, (i, j))
        } else {
            (b, a, (j, i))
        };
        let (root, size) = (small as u32, self.size[small]);
        self.parent[small] = large as u32;
        self.size[large] += size;
        self.next[self.last[large] as usize] = root;
        self.last[large] = self.last[small];
        self.count -= 1;
        Some((Block { root, size }, pair))
    }

    pub(crate) fn members(&self, block: Block) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(block.root as usize), |&vertex| {
            Some(self.next[vertex] as usize)
        })
        .take(block.size as usize)
    }
}
