//! Which steps commute, and what that says of a cycle.

use crate::plan::Plan;
use crate::solve::vector::{add_multiple, largest_magnitude, noise};
use crate::space::Space;
use crate::{Block, Commutation};

/// The ascending neighbours of each vertex.
pub(crate) type Graph = Vec<Vec<usize>>;

const LISTED_PAIRS: usize = 256;
/// The most neighbouring steps to look at.
const MAX_VISITS: usize = 1 << 25;
/// The most work for trying pairs of steps on a random function, in about nanoseconds.
const TRIAL_BUDGET: f64 = 2e8;

/// The pairs of steps that are not known to commute.
pub(crate) struct Conflicts {
    /// Absent if there are too many to hold.
    graph: Option<Graph>,
    /// Whether every such pair is known not to.
    complete: bool,
}

impl Conflicts {
    /// `neighbours` is the target's graph, if it has one.
    pub(crate) fn new(
        plan: &Plan,
        space: &dyn Space,
        count: usize,
        neighbours: Option<&Graph>,
        is_collapsed: bool,
    ) -> Self {
        let steps = plan.blocks.len();
        let mut graph = match neighbours {
            Some(neighbours) => touching(&plan.blocks, neighbours),
            None => (steps <= 1024).then(|| {
                (0..steps)
                    .map(|a| (0..steps).filter(|&b| a != b).collect())
                    .collect()
            }),
        };
        // Otherwise effects can cancel, or zeros can make dependent steps commute.
        let mut complete =
            graph.is_some() && neighbours.is_some() && !is_collapsed && plan.is_partition(count);
        if let Some(graph) = graph.as_mut().filter(|_| !complete) {
            let work = |(a, others): (usize, &Vec<usize>)| {
                others.len() as f64 * 2.0 * (space.work(a) + space.len() as f64)
            };
            complete = graph.iter().enumerate().map(work).sum::<f64>() <= TRIAL_BUDGET;
            if complete {
                try_pairs(graph, space);
            }
        }
        Self { graph, complete }
    }

    /// Levels for the steps of a sweep, such that of two in conflict the later is one level up.
    ///
    /// Where they exist, swapping steps that commute and moving the first step to the end turn the
    /// sweep into its even levels followed by its odd ones. Neither move changes the spectrum,
    /// which is thus that of two blocks. For a Gaussian this is Young's consistent ordering.
    pub(crate) fn levels(&self) -> Option<Vec<i64>> {
        let graph = self.graph.as_ref()?;
        let mut levels: Vec<Option<i64>> = vec![None; graph.len()];
        for first in 0..graph.len() {
            let mut pending = vec![(first, levels[first].unwrap_or(0))];
            while let Some((step, level)) = pending.pop() {
                match levels[step].replace(level) {
                    Some(known) if known != level => return None,
                    Some(_) => {}
                    None => pending.extend(
                        graph[step]
                            .iter()
                            .map(|&b| (b, level + if b > step { 1 } else { -1 })),
                    ),
                }
            }
        }
        levels.into_iter().collect()
    }

    pub(crate) fn report(&self, blocks: &[Block], names: &[String]) -> Commutation {
        let steps = blocks.len();
        let mut report = Commutation {
            steps,
            count: 0,
            complete: self.complete,
            pairs: Vec::new(),
        };
        if let Some(graph) = &self.graph {
            let conflicts: usize = graph.iter().map(Vec::len).sum();
            report.count = (steps as u64 * (steps as u64 - 1) - conflicts as u64) / 2;
            let pairs = (0..steps).flat_map(|a| (a + 1..steps).map(move |b| [a, b]));
            let commuting = pairs.filter(|[a, b]| graph[*a].binary_search(b).is_err());
            report.pairs = commuting
                .take(LISTED_PAIRS)
                .map(|pair| pair.map(|step| blocks[step].label(names)))
                .collect();
        }
        report
    }
}

/// The pairs of blocks that overlap or are joined in the target's graph, unless one holds the other.
fn touching(blocks: &[Block], neighbours: &Graph) -> Option<Graph> {
    let mut holders = vec![Vec::new(); neighbours.len()];
    for (step, block) in blocks.iter().enumerate() {
        block
            .coordinates()
            .iter()
            .for_each(|&i| holders[i].push(step));
    }
    let mut visits = 0;
    let conflicts = |block: &Block| {
        let mut others = Vec::new();
        for i in block
            .coordinates()
            .iter()
            .flat_map(|i| neighbours[*i].iter().chain([i]))
        {
            visits += holders[*i].len();
            (visits <= MAX_VISITS).then(|| others.extend(&holders[*i]))?;
        }
        others.sort_unstable();
        others.dedup();
        others.retain(|&b: &usize| !block.holds(&blocks[b]) && !blocks[b].holds(block));
        Some(others)
    };
    blocks.iter().map(conflicts).collect()
}

/// Drops the pairs that commute on a random function.
fn try_pairs(graph: &mut Graph, space: &dyn Space) {
    let mut probe = noise(space.len(), 0);
    space.centre(&mut probe);
    let rounding = 1e-12 * largest_magnitude(&probe);
    let after = |steps: [usize; 2]| {
        let mut x = probe.clone();
        space.project(&steps, &mut x);
        x
    };
    for (a, others) in graph.iter_mut().enumerate() {
        others.retain(|&b| {
            let mut difference = after([a, b]);
            add_multiple(&mut difference, -1.0, &after([b, a]));
            largest_magnitude(&difference) > rounding
        });
    }
}
