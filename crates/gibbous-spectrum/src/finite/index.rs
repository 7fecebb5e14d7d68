//! Walks a row-major array without dividing.

use crate::Block;

/// For each setting of `coordinates` in row-major order, the sum of `term(coordinate, digit)`.
pub(super) fn table(
    shape: &[usize],
    coordinates: impl IntoIterator<Item = usize>,
    term: impl Fn(usize, usize) -> usize,
) -> Vec<usize> {
    let mut sums = vec![0];
    for i in coordinates.into_iter().filter(|&i| shape[i] > 1) {
        let mut longer = Vec::with_capacity(sums.len() * shape[i]);
        for sum in sums {
            longer.extend((0..shape[i]).map(|digit| sum + term(i, digit)));
        }
        sums = longer;
    }
    sums
}

/// The strides of the array that has only the coordinates in `kept`. The others get 0.
pub(super) fn strides(shape: &[usize], kept: impl Fn(usize) -> bool) -> Vec<usize> {
    let (mut strides, mut stride) = (vec![0; shape.len()], 1);
    for i in (0..shape.len()).rev().filter(|&i| kept(i)) {
        strides[i] = stride;
        stride *= shape[i];
    }
    strides
}

/// A number for each state that is a sum of one term for each coordinate, held in two short tables.
pub(super) struct Index {
    high: Vec<usize>,
    low: Vec<usize>,
    /// One more than the last state's number.
    pub(super) count: usize,
}

impl Index {
    /// `term` must be 0 at digit 0.
    pub(super) fn new(shape: &[usize], term: impl Fn(usize, usize) -> usize) -> Self {
        let states: usize = shape.iter().product();
        let (mut split, mut size) = (shape.len(), 1);
        while size * size < states {
            split -= 1;
            size *= shape[split];
        }
        let (high, low) = (
            table(shape, 0..split, &term),
            table(shape, split..shape.len(), &term),
        );
        let count = high[high.len() - 1] + low[low.len() - 1] + 1;
        Self { high, low, count }
    }

    /// Numbers the fibres of `block`: the sets of states that agree outside it.
    pub(super) fn fibres(shape: &[usize], block: &Block) -> Self {
        let strides = strides(shape, |i| !block.contains(i));
        Self::new(shape, |i, digit| digit * strides[i])
    }

    pub(super) fn of(&self, state: usize) -> usize {
        self.high[state / self.low.len()] + self.low[state % self.low.len()]
    }

    /// Calls `visit` with each state and its number.
    #[inline]
    pub(super) fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        for (row, high) in self.high.iter().enumerate() {
            for (state, low) in (row * self.low.len()..).zip(&self.low) {
                visit(state, high + low);
            }
        }
    }
}
