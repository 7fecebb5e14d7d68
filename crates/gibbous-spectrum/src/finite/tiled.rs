//! Steps on the whole array of states, a tile at a time.
//!
//! Neighbouring steps whose blocks together have few joint values form a group. A tile has a row
//! for each of those values and a lane for each of several settings of the other coordinates. It
//! is copied into cache once for the whole group, and every step then works on whole rows.

use gibbous_simd::{Isa, Task, dispatch};

use super::Finite;
use super::index::{Index, strides, table};
use crate::Block;
use crate::space::Space;

const LANES: usize = 16;
/// Three tiles of this many rows fit in 1 MB of cache.
const MAX_ROWS: usize = 2048;

type Row = [f64; LANES];

pub(super) struct Tiled<'a> {
    pub(super) target: &'a Finite,
    pub(super) blocks: &'a [Block],
}

/// Where a step's fibres lie among the rows of a tile.
struct Fibres {
    firsts: Vec<usize>,
    members: Vec<usize>,
    weight: f64,
}

impl Tiled<'_> {
    /// With a `source`, adds its weighted changes to `x`. Without, projects `x` by each step in turn.
    fn run(&self, mut steps: &[(usize, f64)], source: Option<&[f64]>, x: &mut [f64]) {
        while let Some(&(first, weight)) = steps.first() {
            let mut group = Block::new([]);
            let fits =
                |(step, _): &&(usize, f64)| self.widen(&mut group, &self.blocks[*step], MAX_ROWS);
            let count = steps.iter().take_while(fits).count();
            if count == 0 {
                self.stream(&self.blocks[first], weight, source, x);
            } else {
                // Tiles of a few rows would be mostly bookkeeping.
                for i in 0..self.target.shape.len() {
                    self.widen(&mut group, &Block::new([i]), 32);
                }
                self.run_group(&group, &steps[..count], source, x);
            }
            steps = &steps[count.max(1)..];
        }
    }

    /// Adds `block` to `group`, unless that makes more than `rows` joint values.
    fn widen(&self, group: &mut Block, block: &Block, rows: usize) -> bool {
        let wider = group.union(block);
        let fits = self.target.size(&wider) <= rows;
        if fits {
            *group = wider;
        }
        fits
    }

    fn run_group(
        &self,
        group: &Block,
        steps: &[(usize, f64)],
        source: Option<&[f64]>,
        x: &mut [f64],
    ) {
        let shape = &self.target.shape;
        let offsets = |strides: &[usize], among: &dyn Fn(usize) -> bool| {
            table(shape, (0..shape.len()).filter(|&i| among(i)), |i, digit| {
                digit * strides[i]
            })
        };
        let (whole, within) = (
            strides(shape, |_| true),
            strides(shape, |i| group.contains(i)),
        );
        let steps = steps.iter().map(|&(step, weight)| {
            let block = &self.blocks[step];
            Fibres {
                firsts: offsets(&within, &|i| group.contains(i) && !block.contains(i)),
                members: offsets(&within, &|i| block.contains(i)),
                weight,
            }
        });
        dispatch(Pass {
            rows: &offsets(&whole, &|i| group.contains(i)),
            lanes: &offsets(&whole, &|i| !group.contains(i)),
            steps: &steps.collect::<Vec<_>>(),
            roots: &self.target.roots,
            source,
            x,
        });
    }

    /// One step whose block is too large for a tile.
    fn stream(&self, block: &Block, weight: f64, source: Option<&[f64]>, x: &mut [f64]) {
        let (index, roots) = (Index::fibres(&self.target.shape, block), &self.target.roots);
        let mut sums = vec![(0.0, 0.0); index.count];
        let input = source.unwrap_or(x);
        index.for_each(|state, id| {
            sums[id].0 += roots[state] * input[state];
            sums[id].1 += roots[state] * roots[state];
        });
        let means: Vec<f64> = sums.iter().map(|&(sum, mass)| mean(sum, mass)).collect();
        index.for_each(|state, id| match source {
            Some(source) => x[state] += weight * (source[state] - roots[state] * means[id]),
            None => x[state] = roots[state] * means[id],
        });
    }
}

/// An empty fibre has mean 0, and no other is light enough to feel the addition.
#[inline(always)]
fn mean(sum: f64, mass: f64) -> f64 {
    sum / (mass + f64::MIN_POSITIVE)
}

/// One group of steps over every tile.
struct Pass<'a> {
    rows: &'a [usize],
    lanes: &'a [usize],
    steps: &'a [Fibres],
    roots: &'a [f64],
    source: Option<&'a [f64]>,
    x: &'a mut [f64],
}

/// A row on its own cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned(Row);

impl Task for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, _: I) {
        let blank = vec![Aligned([0.0; LANES]); self.rows.len()];
        let (mut roots, mut input, mut output) = (blank.clone(), blank.clone(), blank);
        for lanes in self.lanes.chunks(LANES) {
            let tile = Tile {
                rows: self.rows,
                lanes,
            };
            tile.load(self.roots, &mut roots);
            tile.load(self.x, &mut output);
            if let Some(source) = self.source {
                tile.load(source, &mut input);
                for step in self.steps {
                    step.add_change(&roots, &input, &mut output);
                }
            } else {
                for step in self.steps {
                    step.project(&roots, &mut output);
                }
            }
            tile.store(&output, self.x);
        }
    }
}

impl Fibres {
    #[inline(always)]
    fn means(&self, first: usize, roots: &[Aligned], x: &[Aligned]) -> Row {
        let (mut sums, mut masses) = ([0.0; LANES], [0.0; LANES]);
        for member in &self.members {
            let (root, x) = (&roots[first + member].0, &x[first + member].0);
            for lane in 0..LANES {
                sums[lane] += root[lane] * x[lane];
                masses[lane] += root[lane] * root[lane];
            }
        }
        for lane in 0..LANES {
            sums[lane] = mean(sums[lane], masses[lane]);
        }
        sums
    }

    #[inline(always)]
    fn project(&self, roots: &[Aligned], x: &mut [Aligned]) {
        for &first in &self.firsts {
            let means = self.means(first, roots, x);
            for member in &self.members {
                let mut row = roots[first + member].0;
                for lane in 0..LANES {
                    row[lane] *= means[lane];
                }
                x[first + member].0 = row;
            }
        }
    }

    #[inline(always)]
    fn add_change(&self, roots: &[Aligned], x: &[Aligned], out: &mut [Aligned]) {
        for &first in &self.firsts {
            let means = self.means(first, roots, x);
            for member in &self.members {
                let at = first + member;
                let (root, x, mut row) = (roots[at].0, x[at].0, out[at].0);
                for lane in 0..LANES {
                    row[lane] += self.weight * (x[lane] - root[lane] * means[lane]);
                }
                out[at].0 = row;
            }
        }
    }
}

/// The states of a tile: the sum of a row's offset and a lane's.
struct Tile<'a> {
    rows: &'a [usize],
    lanes: &'a [usize],
}

impl Tile<'_> {
    /// Rows are taken this many at a time, so that a cache line is finished with once fetched.
    const BATCH: usize = 8;

    #[inline(always)]
    fn is_contiguous(&self) -> bool {
        self.lanes.len() == LANES && self.lanes[LANES - 1] == self.lanes[0] + LANES - 1
    }

    #[inline(always)]
    fn load(&self, array: &[f64], tile: &mut [Aligned]) {
        if self.is_contiguous() {
            for (row, offset) in tile.iter_mut().zip(self.rows) {
                row.0
                    .copy_from_slice(&array[offset + self.lanes[0]..][..LANES]);
            }
            return;
        }
        for (rows, offsets) in tile
            .chunks_mut(Self::BATCH)
            .zip(self.rows.chunks(Self::BATCH))
        {
            for (lane, first) in (0..LANES).zip(self.lanes) {
                for (row, offset) in rows.iter_mut().zip(offsets) {
                    row.0[lane] = array[first + offset];
                }
            }
        }
    }

    #[inline(always)]
    fn store(&self, tile: &[Aligned], array: &mut [f64]) {
        if self.is_contiguous() {
            for (row, offset) in tile.iter().zip(self.rows) {
                array[offset + self.lanes[0]..][..LANES].copy_from_slice(&row.0);
            }
            return;
        }
        for (rows, offsets) in tile.chunks(Self::BATCH).zip(self.rows.chunks(Self::BATCH)) {
            for (lane, first) in (0..LANES).zip(self.lanes) {
                for (row, offset) in rows.iter().zip(offsets) {
                    array[first + offset] = row.0[lane];
                }
            }
        }
    }
}

impl Space for Tiled<'_> {
    fn len(&self) -> usize {
        self.target.roots.len()
    }

    fn project(&self, steps: &[usize], x: &mut [f64]) {
        let steps: Vec<_> = steps.iter().rev().map(|&step| (step, 1.0)).collect();
        self.run(&steps, None, x);
    }

    fn add_changes(&self, steps: &[(usize, f64)], x: &[f64], out: &mut [f64]) {
        self.run(steps, Some(x), out);
    }

    fn centre(&self, x: &mut [f64]) {
        self.target.centre(x);
    }

    fn work(&self, _: usize) -> f64 {
        0.5 * self.len() as f64
    }

    fn cost(&self, step: usize) -> f64 {
        self.target.cost(&self.blocks[step])
    }

    fn guess(&self) -> Option<Vec<f64>> {
        Some(self.target.sum_of_digits())
    }
}
