//! Blocks of coordinates, and their names in the scan language.

use foldhash::{HashSet, HashSetExt};
use gibbous_scan::Scan;

use crate::error::{Result, require};

/// The most names that a message lists.
const LISTED: usize = 8;

/// The coordinates that one step redraws jointly, as positions in the target's names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(Vec<usize>);

impl Block {
    /// Order and repeats do not matter.
    pub fn new(coordinates: impl IntoIterator<Item = usize>) -> Self {
        let mut coordinates: Vec<usize> = coordinates.into_iter().collect();
        coordinates.sort_unstable();
        coordinates.dedup();
        Self(coordinates)
    }

    /// The coordinates, in ascending order.
    pub fn coordinates(&self) -> &[usize] {
        &self.0
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn contains(&self, coordinate: usize) -> bool {
        self.0.binary_search(&coordinate).is_ok()
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self::new(self.0.iter().chain(&other.0).copied())
    }

    /// The others among `count` coordinates.
    pub(crate) fn complement(&self, count: usize) -> Self {
        Self((0..count).filter(|&i| !self.contains(i)).collect())
    }

    /// Whether every coordinate of `other` is among these.
    pub(crate) fn holds(&self, other: &Self) -> bool {
        other.len() <= self.len() && other.0.iter().all(|&i| self.contains(i))
    }

    /// Fails unless the coordinates are among `count`.
    pub(crate) fn check(&self, count: usize) -> Result<()> {
        let last = self.0.last().copied().unwrap_or(0);
        require(last < count, || {
            format!("there is no coordinate {last}: the target has {count}, counted from 0")
        })
    }

    /// The items of `list` for these coordinates.
    pub(crate) fn pick<T: Clone>(&self, list: &[T]) -> Vec<T> {
        self.0.iter().map(|&i| list[i].clone()).collect()
    }

    /// The step in the scan language.
    pub(crate) fn text(&self, names: &[String]) -> String {
        match self.0[..] {
            [i] if !matches!(&*names[i], "auto" | "random") => names[i].clone(),
            _ => format!("[{}]", self.pick(names).join(", ")),
        }
    }

    /// As [`text`](Self::text), but a long block is cut short.
    pub(crate) fn label(&self, names: &[String]) -> String {
        if self.len() <= LISTED {
            return self.text(names);
        }
        format!("[{}]", abridge(self.0.iter().map(|&i| &names[i])))
    }
}

/// `single-site`: each of `count` coordinates in turn.
pub fn single_site(count: usize) -> Scan<Block> {
    Scan::cycle((0..count).map(|i| Scan::step(Block::new([i]))))
}

/// `random`: one of `count` coordinates, chosen uniformly.
pub fn random(count: usize) -> Scan<Block> {
    Scan::mix((0..count).map(|i| Scan::step(Block::new([i]))))
}

/// `scan` in the scan language.
pub(crate) fn scan_text(scan: &Scan<Block>, names: &[String]) -> String {
    scan.by_reference()
        .map(|block| block.text(names))
        .to_string()
}

/// The first few items, and how many more there are.
pub(crate) fn abridge(items: impl ExactSizeIterator<Item: ToString>) -> String {
    let more = items.len().saturating_sub(LISTED);
    let shown: Vec<String> = items.take(LISTED).map(|item| item.to_string()).collect();
    match more {
        0 => shown.join(", "),
        _ => format!("{} and {more} more", shown.join(", ")),
    }
}

pub(crate) fn check_names(names: &[String]) -> Result<()> {
    require(!names.is_empty(), || "the target has no coordinates".into())?;
    let mut seen = HashSet::with_capacity(names.len());
    names.iter().try_for_each(|name| {
        require(!name.is_empty(), || "a coordinate has an empty name".into())?;
        require(seen.insert(name), || {
            format!("two coordinates are named `{name}`")
        })
    })
}
