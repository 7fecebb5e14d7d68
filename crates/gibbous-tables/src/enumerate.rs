//! Visits every table of counts in a fibre.

use gibbous_math::Key;

use crate::fibre::{Fibre, Line, totals};

/// A depth-first search that sets one live cell at each depth.
pub(crate) struct Enumeration<'a> {
    lines: &'a [Line],
    levels: Vec<Level>,
    table: Vec<f64>,
    line_left: Vec<f64>,
    crossing_left: Vec<f64>,
    /// The most cells that the search may set.
    budget: u64,
}

#[derive(Clone, Copy)]
struct Level {
    cell: usize,
    line: usize,
    crossing: usize,
    opens_line: bool,
    closes_crossing: bool,
    /// What the line's later cells can still take.
    room: f64,
    highest: f64,
}

impl<'a> Enumeration<'a> {
    /// Fails at once if the search seems far too long for `budget`.
    pub(crate) fn new(fibre: &'a Fibre, budget: u64) -> Option<Self> {
        // Short lines leave few forced cells at the end of each table.
        let (lines, crossing) = fibre.oriented(fibre.long_side());
        let levels = lines.iter().enumerate().flat_map(|(index, line)| {
            line.cells.iter().enumerate().map(move |(place, at)| Level {
                cell: at.cell,
                line: index,
                crossing: at.line,
                opens_line: place == 0,
                closes_crossing: crossing[at.line]
                    .cells
                    .last()
                    .is_some_and(|last| last.line == index),
                room: 0.0,
                highest: 0.0,
            })
        });
        let mut search = Self {
            lines,
            levels: levels.collect(),
            table: vec![0.0; fibre.size()],
            line_left: totals(lines),
            crossing_left: totals(crossing),
            budget,
        };
        search.seems_affordable().then_some(search)
    }

    /// Shows `visit` each table, with the sums of `term(cell, count)` over its live cells.
    /// Fails if the budget runs out or `visit` returns false.
    pub(crate) fn run<const N: usize>(
        mut self,
        term: impl Fn(usize, f64) -> [f64; N],
        mut visit: impl FnMut(&[f64], [f64; N]) -> bool,
    ) -> Option<()> {
        let mut sums = vec![[0.0; N]; self.levels.len() + 1];
        let mut depth = 0;
        loop {
            let mut count = if depth < self.levels.len() {
                self.open(depth)
            } else {
                visit(&self.table, sums[depth]).then_some(None)?
            };
            let count = loop {
                if let Some(count) = count {
                    break count;
                } else if depth == 0 {
                    return Some(());
                }
                depth -= 1;
                count = Some(self.set(depth, 0.0) + 1.0)
                    .filter(|&next| next <= self.levels[depth].highest);
            };
            self.budget = self.budget.checked_sub(1)?;
            self.set(depth, count);
            let terms = term(self.levels[depth].cell, count);
            sums[depth + 1] = std::array::from_fn(|k| sums[depth][k] + terms[k]);
            depth += 1;
        }
    }

    /// Finds the range of the cell at `depth`, and returns its least count unless it is empty.
    #[inline]
    fn open(&mut self, depth: usize) -> Option<f64> {
        let level = self.levels[depth];
        let (need, left) = (
            self.line_left[level.line],
            self.crossing_left[level.crossing],
        );
        let room = if level.opens_line {
            let cells = self.lines[level.line].cells.iter();
            cells.map(|at| self.crossing_left[at.line]).sum()
        } else {
            self.levels[depth - 1].room
        } - left;
        let lowest = (need - room).max(if level.closes_crossing { left } else { 0.0 });
        let highest = need.min(left);
        self.levels[depth] = Level {
            room,
            highest,
            ..level
        };
        (lowest <= highest).then_some(lowest)
    }

    /// Returns the cell's former count.
    #[inline]
    fn set(&mut self, depth: usize, count: f64) -> f64 {
        let level = &self.levels[depth];
        let former = std::mem::replace(&mut self.table[level.cell], count);
        self.line_left[level.line] += former - count;
        self.crossing_left[level.crossing] += former - count;
        former
    }

    /// Estimates the size of the search from random descents. Knuth (1975), Math. Comp. 29, 121-136.
    fn seems_affordable(&mut self) -> bool {
        const DESCENTS: u32 = 64;
        let (rng, mut nodes) = (&mut Key::new(0).stream(), 0.0);
        for _ in 0..DESCENTS {
            let (mut depth, mut width) = (0, 1.0);
            while depth < self.levels.len()
                && let Some(lowest) = self.open(depth)
            {
                let choices = self.levels[depth].highest - lowest + 1.0;
                width *= choices;
                nodes += width;
                self.set(depth, lowest + rng.below(choices as usize) as f64);
                depth += 1;
            }
            if nodes > 1.5 * f64::from(DESCENTS) * self.budget as f64 {
                return false;
            }
            for level in 0..depth {
                self.set(level, 0.0);
            }
        }
        true
    }
}
