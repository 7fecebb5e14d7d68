//! One step of a scan as the user sees it, with the kernels that make it.

use std::collections::BTreeMap;

use gibbous_graph::Model;
use gibbous_scan::{Request, Scan};
use gibbous_syntax::Error;

use super::batch::Batcher;
use super::claims;
use super::design::{Draft, dimension_of};
use super::expand::Order;
use super::group::groups_of;
use super::labels::classes_of;
use super::method::{Built, Wish};
use super::report::{StepReport, abbreviate};
use crate::algebra::Refusal;
use crate::block::Block;
use crate::kernel::{Labelling, Relabel};
use crate::posterior::Total;
use crate::select::{Names, sampled_nodes};
use crate::site::Structure;

/// A block that a user asks for may have more scales than the planner would choose.
const MOST_ASKED_SCALES: usize = 40;
/// Normal blocks up to this size are drawn densely.
const LARGEST_DENSE: usize = 12;

pub(super) struct Stage {
    pub(super) order: Order,
    pub(super) built: Vec<Built>,
    /// It belongs to the safety net.
    pub(super) is_net: bool,
}

/// Builds the stages of scans over one model.
pub(super) struct Builder<'a> {
    pub(super) structure: &'a Structure<'a>,
    /// The model before any collapse.
    pub(super) original: &'a Model,
    pub(super) names: Names<'a>,
    batcher: Batcher<'a>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(structure: &'a Structure<'a>, original: &'a Model) -> Self {
        let names = Names {
            model: structure.model,
            sampled: sampled_nodes(structure.model),
        };
        Builder {
            structure,
            original,
            names,
            batcher: Batcher::new(structure),
        }
    }

    /// Steps on each node in turn.
    pub(super) fn each(&mut self, nodes: Vec<u32>) -> Stage {
        let built = self
            .batcher
            .kernels(&self.structure.sites(&nodes), Wish::Best);
        Stage {
            order: Order::Each(nodes),
            built,
            is_net: false,
        }
    }

    pub(super) fn block(&mut self, draft: &Draft) -> Result<Stage, Refusal> {
        let (design, factors) = draft.finish(self.structure);
        let block = Block::new(self.structure.model, &design, &factors)?;
        let list = |nodes: &[u32]| abbreviate(&self.names.selectors(nodes));
        let (wish, method, detail) = match (design.is_normal, design.scales.is_empty()) {
            (true, true) => (Wish::Exact, "sparse normal draw", None),
            (true, false) => {
                let (scales, field) = (list(&design.scales), list(&design.field));
                (
                    Wish::Marginal,
                    "marginal Metropolis, then normal draw",
                    Some(format!("moves {scales} with {field} integrated out")),
                )
            }
            (false, true) => (Wish::Hmc, "HMC", None),
            (false, false) => (
                Wish::Hmc,
                "HMC, with whitened scale moves",
                Some(format!(
                    "moves {} with the rest rescaled to match",
                    list(&design.scales)
                )),
            ),
        };
        let nodes = [design.field, design.scales].concat();
        let knows_posterior = block.is_whole();
        let built = Built {
            kernel: Box::new(block),
            method: method.to_owned(),
            nodes: nodes.clone(),
            refusal: None,
            notes: Vec::from_iter(detail),
            knows_posterior,
        };
        Ok(Stage {
            order: Order::Block(nodes, wish),
            built: vec![built],
            is_net: false,
        })
    }

    pub(super) fn relabel(&self, labelling: Labelling) -> Stage {
        let model = self.structure.model;
        let mut nodes: Vec<_> = labelling
            .slots()
            .map(|slot| model.unknowns()[slot as usize].factor)
            .collect();
        nodes.sort_unstable();
        nodes.dedup();
        let kernel = Box::new(Relabel {
            labelling,
            posterior: Total::of(model, |_| true),
        });
        let built = Built {
            kernel,
            method: "label permutation".to_owned(),
            nodes: nodes.clone(),
            refusal: None,
            notes: Vec::new(),
            knows_posterior: false,
        };
        Stage {
            order: Order::Block(nodes, Wish::Relabel),
            built: vec![built],
            is_net: false,
        }
    }

    pub(super) fn stage(&mut self, order: Order) -> Result<Stage, Error> {
        let structure = self.structure;
        let built = match &order {
            Order::Each(nodes) => return Ok(self.each(nodes.clone())),
            Order::Any(nodes) => structure
                .sites(nodes)
                .into_iter()
                .flat_map(|site| self.batcher.kernels(&[site], Wish::Best))
                .collect(),
            Order::Block(nodes, _) if nodes.is_empty() => Vec::new(),
            Order::Block(nodes, wish) => {
                self.asked_block(&structure.site(nodes), *wish)
                    .map_err(|refusal| {
                        let (method, why) = (
                            wish.name().unwrap_or_default(),
                            refusal.describe(structure.model),
                        );
                        let names = abbreviate(&self.names.selectors(nodes));
                        structure.model.error_at(
                            refusal.factor.unwrap_or(nodes[0]),
                            format!("`{method}` cannot update [{names}]: {why}"),
                        )
                    })?
            }
        };
        Ok(Stage {
            order,
            built,
            is_net: false,
        })
    }

    /// The best joint update of some nodes that the wish allows.
    fn asked_block(&mut self, nodes: &[u32], wish: Wish) -> Result<Vec<Built>, Refusal> {
        let (structure, site) = (self.structure, [nodes.into()]);
        if wish == Wish::Slice {
            return Ok(self.batcher.kernels(&site, wish));
        }
        if wish == Wish::Relabel {
            let mut stages = classes_of(self.original, structure.model)
                .into_iter()
                .map(|classes| self.relabel(classes.labelling));
            let found = stages.find(|stage| stage.order.nodes() == nodes);
            return found.map(|stage| stage.built).ok_or(Refusal::because(
                "these are not the parameters of the classes of a collapsed variable",
            ));
        }
        let (groups, others) = groups_of(structure, nodes, wish == Wish::Hmc);
        if !others.is_empty() && matches!(wish, Wish::Best | Wish::Marginal) {
            let built = claims::asked(structure, &self.names, nodes);
            if built.is_ok() || wish == Wish::Marginal {
                return Ok(vec![built?]);
            }
        }
        let groups: Vec<_> = groups.iter().collect();
        let is_continuous = others.first().map_or(Ok(()), |&node| {
            Err(Refusal {
                factor: Some(node),
                why: "is discrete, or is tied by a sum",
            })
        });
        let (mut normal, refused) = Draft::normal(structure.model, &groups);
        let mut refusal = is_continuous.err().or(refused.first().map(|&(_, why)| why));

        if matches!(wish, Wish::Best | Wish::Exact) {
            let is_large_normal = refusal.is_none() && dimension_of(&groups) > LARGEST_DENSE;
            if is_large_normal && let Ok(stage) = self.block(&normal) {
                return Ok(stage.built);
            }
            let sites = structure.sites(nodes);
            let may_be_exact = structure.slots(nodes).len() <= 1000;
            let attempts = [
                (may_be_exact, &site[..]),
                (
                    sites.len() > 1 && self.batcher.are_independent(&sites),
                    &sites[..],
                ),
            ];
            for (_, sites) in attempts.into_iter().filter(|&(is_possible, _)| is_possible) {
                let built = self.batcher.kernels(sites, Wish::Best);
                match built.iter().find_map(|step| step.refusal) {
                    None => return Ok(built),
                    why => refusal = refusal.or(why),
                }
            }
            if wish == Wish::Exact {
                return Err(refusal.unwrap_or(Refusal::because("it is too large")));
            }
        }
        normal.scales = refused.iter().map(|&(group, _)| group).collect();
        let most_scales = if wish == Wish::Marginal {
            MOST_ASKED_SCALES
        } else {
            6
        };
        let marginal = is_continuous.and(
            match normal.field.is_empty() || dimension_of(&normal.scales) > most_scales {
                true => Err(refusal.unwrap_or(Refusal::because("too little of it is normal"))),
                false => Ok(normal),
            },
        );
        let rough = groups
            .iter()
            .find_map(|group| group.roughness)
            .filter(|_| wish != Wish::Hmc);
        let smooth = is_continuous
            .and(rough.map_or(Ok(()), Err))
            .map(|()| Draft::smooth(structure, &groups));
        let mut built = match wish {
            Wish::Marginal => self.block(&marginal?)?.built,
            Wish::Hmc => self.block(&smooth?)?.built,
            _ => match marginal
                .and_then(|draft| self.block(&draft))
                .or_else(|_| self.block(&smooth?))
            {
                Ok(stage) => stage.built,
                Err(_) => self.batcher.kernels(&site, Wish::Slice),
            },
        };
        built.iter_mut().for_each(|step| step.refusal = refusal);
        Ok(built)
    }
}

impl Stage {
    /// In the scan language.
    pub(super) fn request(&self, names: &Names) -> Scan<Request> {
        let mut members = names.selectors(self.order.nodes());
        match self.order {
            Order::Any(_) => Scan::Step(Request::Random),
            Order::Block(_, wish) if !members.is_empty() => Scan::Step(Request::Block {
                method: wish.name().map(str::to_owned),
                members,
            }),
            _ if members.len() == 1 => Scan::Step(Request::Each(members.remove(0))),
            _ => Scan::cycle(
                members
                    .into_iter()
                    .map(|member| Scan::Step(Request::Each(member))),
            ),
        }
    }

    /// A row for each method that it uses.
    pub(super) fn report(&self, model: &Model, names: &Names) -> Vec<StepReport> {
        let mut by_method: BTreeMap<&str, (&Built, Vec<u32>)> = BTreeMap::new();
        for step in &self.built {
            by_method
                .entry(&step.method)
                .or_insert((step, Vec::new()))
                .1
                .extend(&step.nodes);
        }
        let row = |(first, nodes): (&Built, Vec<u32>)| {
            let list = abbreviate(&names.selectors(&nodes));
            let refusal = first
                .refusal
                .map(|refusal| format!("no exact draw: {}", refusal.describe(model)));
            StepReport {
                updates: if matches!(self.order, Order::Block(..)) {
                    format!("[{list}]")
                } else {
                    list
                },
                nodes: nodes.len(),
                method: first.method.clone(),
                exact: first.kernel.exact().is_some(),
                safety_net: self.is_net,
                notes: first.notes.iter().cloned().chain(refusal).collect(),
            }
        };
        by_method.into_values().map(row).collect()
    }

    pub(super) fn cost(&self) -> f64 {
        self.built
            .iter()
            .map(|step| step.kernel.cost(&step.kernel.initial_state()))
            .sum()
    }
}
