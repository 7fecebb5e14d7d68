//! Sorting sites into batches that share no factor, so that their updates commute.

use gibbous_graph::Reach;

use super::method::{Built, Wish, build};
use crate::algebra::{Lane, Refusal};
use crate::parallel::{FACTORS_PER_PART, map_in_order};
use crate::site::{Site, Structure};

/// Past this many nodes and operands in all, sites that overlap share one program instead of
/// having one each: each update then costs more, but set-up stays linear in the model.
const LARGEST_TOTAL: usize = 50_000_000;

/// Sites with their factors, end to end.
#[derive(Default)]
struct Batch<'a> {
    sites: Vec<(&'a Site, usize)>,
    factors: Vec<u32>,
}

impl Batch<'_> {
    fn lanes(&self, structure: &Structure) -> Vec<Lane<'_>> {
        let mut rest = &self.factors[..];
        let lanes = self.sites.iter().map(|&(site, count)| Lane {
            site,
            slots: structure.slots(site),
            factors: rest.split_off(..count).unwrap_or_default(),
        });
        lanes.collect()
    }
}

pub(crate) struct Batcher<'a> {
    structure: &'a Structure<'a>,
    reach: Reach,
    /// For each factor, a bit for each of the first colours that has it. Zero between calls.
    colours: Vec<u16>,
}

impl<'a> Batcher<'a> {
    pub(crate) fn new(structure: &'a Structure<'a>) -> Self {
        Batcher {
            structure,
            reach: Reach::default(),
            colours: vec![0; structure.model.factor_count() as usize],
        }
    }

    /// Kernels that update each site once, colour by colour.
    pub(crate) fn kernels(&mut self, sites: &[Site], wish: Wish) -> Vec<Built> {
        let structure = self.structure;
        let Some(batches) = self
            .colour(sites)
            .filter(|batches| !self.is_too_large(batches))
        else {
            let all = structure.site(&sites.concat());
            let refusal = Some(Refusal::because(
                "too many of its nodes overlap to give each a program",
            ));
            return self
                .kernels(&[all], Wish::Slice)
                .into_iter()
                .map(|built| Built { refusal, ..built })
                .collect();
        };
        let is_large = batches.len() > 1
            && batches
                .iter()
                .map(|batch| batch.factors.len())
                .sum::<usize>()
                > 8 * FACTORS_PER_PART;
        map_in_order(&batches, is_large, |batch| {
            build(structure, &batch.lanes(structure), wish)
        })
        .into_iter()
        .flatten()
        .collect()
    }

    /// The sites in the order in which [`kernels`](Self::kernels) updates them.
    pub(super) fn in_turn(&mut self, sites: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
        let listed: Vec<Site> = sites.iter().map(|site| site[..].into()).collect();
        self.colour(&listed).map_or(sites, |batches| {
            let coloured = batches.iter().flat_map(|batch| &batch.sites);
            coloured.map(|(site, _)| site.to_vec()).collect()
        })
    }

    /// Whether no two sites share a factor.
    pub(super) fn are_independent(&mut self, sites: &[Site]) -> bool {
        let mut seen = foldhash::HashSet::default();
        sites.iter().all(|site| {
            self.structure.search(site, &mut self.reach);
            self.reach.factors.iter().all(|&factor| seen.insert(factor))
        })
    }

    fn colour<'s>(&mut self, sites: &'s [Site]) -> Option<Vec<Batch<'s>>> {
        let mut by_colour: Vec<Vec<Batch>> = (0..=u16::BITS).map(|_| Vec::new()).collect();
        let mut work = 0;
        for site in sites {
            self.structure.search(site, &mut self.reach);
            let factors = &self.reach.factors;
            work += self.reach.nodes.len() + factors.len();
            if work > LARGEST_TOTAL + 4 * self.structure.model.graph().size() && sites.len() > 1 {
                self.colours.fill(0);
                return None;
            }
            let colour = factors
                .iter()
                .fold(0, |taken, &factor| taken | self.colours[factor as usize])
                .trailing_ones();
            // Sites beyond the last colour go alone.
            let bit = 1u16.checked_shl(colour).unwrap_or(0);
            factors
                .iter()
                .for_each(|&factor| self.colours[factor as usize] |= bit);
            let batches = &mut by_colour[colour as usize];
            let batch = match batches.last_mut() {
                Some(last)
                    if bit != 0 && last.factors.len() + factors.len() <= 2 * FACTORS_PER_PART =>
                {
                    last
                }
                _ => batches.push_mut(Batch::default()),
            };
            batch.sites.push((site, factors.len()));
            batch.factors.extend_from_slice(factors);
        }
        let batches: Vec<_> = by_colour.into_iter().flatten().collect();
        batches
            .iter()
            .flat_map(|batch| &batch.factors)
            .for_each(|&factor| self.colours[factor as usize] = 0);
        Some(batches)
    }

    /// A batch's program also computes the fixed ancestors of its factors, which a few batches show.
    fn is_too_large(&mut self, batches: &[Batch]) -> bool {
        const SAMPLED: usize = 4;
        let (model, graph) = (self.structure.model, self.structure.model.graph());
        if batches.len() <= 4 * SAMPLED || batches.len() * graph.size() <= LARGEST_TOTAL {
            return false;
        }
        let mut size = 0;
        for batch in batches
            .iter()
            .step_by(batches.len() / SAMPLED)
            .take(SAMPLED)
        {
            self.reach.search_up(
                model,
                batch
                    .factors
                    .iter()
                    .flat_map(|&index| model.factor(index).arguments)
                    .copied(),
            );
            self.reach
                .nodes
                .iter()
                .for_each(|&node| graph.for_each_operand(node, |_| size += 1));
        }
        size / SAMPLED * batches.len() > LARGEST_TOTAL + 4 * graph.size()
    }
}
