//! Blocks that move discrete nodes with continuous ones integrated out, and the nodes that `auto`
//! leaves to them.

use std::sync::Arc;

use gibbous_graph::{Model, Reach};
use gibbous_math::Space;
use gibbous_scan::{Context, Footprint, Selector};
use gibbous_syntax::Error;

use super::expand::Order;
use super::method::{Built, Wish};
use super::report::abbreviate;
use super::selection::{self, MOST_ALWAYS_IN};
use super::stage::Stage;
use crate::algebra::Refusal;
use crate::kernel::{Allocation, Kernel, Turn};
use crate::select::{Names, nodes_of, sampled_nodes};
use crate::site::{Analysis, Structure};
use crate::state::StepState;

/// Up to this many elements of Dirichlet nodes, it is better to sum the labels out.
const LARGEST_SUMMED: usize = 300;

/// A block, which the rival scans of a trial share.
#[derive(Clone)]
struct Claim {
    kernel: Arc<dyn Kernel>,
    method: &'static str,
    nodes: Vec<u32>,
    integrated: Vec<u32>,
}

/// The blocks that `auto` uses whatever else it chooses.
#[derive(Default)]
pub(crate) struct Claims {
    blocks: Vec<Claim>,
    /// By factor, as is the next.
    is_claimed: Vec<bool>,
    is_touched: Vec<bool>,
}

fn flips(structure: &Structure, nodes: &[u32], is_asked: bool) -> Result<Claim, Refusal> {
    let most_always_in = if is_asked { usize::MAX } else { MOST_ALWAYS_IN };
    let design = selection::design(structure, nodes, most_always_in)?;
    let (kernel, mut integrated) = (selection::kernel(structure, &design)?, design.field());
    integrated.extend(design.share.iter().map(|share| share.node));
    if !is_asked && integrated.len() > MOST_ALWAYS_IN && 20 * kernel.neighbours() < integrated.len()
    {
        return Err(Refusal::because("a dense factor would waste its sparsity"));
    }
    Ok(Claim {
        kernel: Arc::new(kernel),
        method: "marginal flips, then normal draw",
        nodes: design.nodes(),
        integrated,
    })
}

fn allocation(structure: &Structure, nodes: &[u32], is_asked: bool) -> Result<Claim, Refusal> {
    let kernel = Allocation::new(structure, nodes)?;
    if !is_asked && kernel.elements() <= LARGEST_SUMMED {
        return Err(Refusal::because("its labels are better summed out"));
    }
    Ok(Claim {
        method: "labels from counts, then Dirichlet draws",
        nodes: kernel.nodes(),
        integrated: kernel.dirichlet_nodes().to_vec(),
        kernel: Arc::new(kernel),
    })
}

/// The block that a scan asks for with these nodes, some of which are discrete.
pub(super) fn asked(structure: &Structure, names: &Names, nodes: &[u32]) -> Result<Built, Refusal> {
    let is_simplex = |&node: &u32| structure.model.space(node) == Space::Simplex;
    let claim = match allocation(structure, nodes, true) {
        Err(why) if nodes.iter().any(is_simplex) => flips(structure, nodes, true).or(Err(why))?,
        found => found.or_else(|_| flips(structure, nodes, true))?,
    };
    let held: foldhash::HashSet<_> = claim.nodes.iter().collect();
    match nodes.iter().find(|node| !held.contains(node)) {
        Some(&node) => Err(Refusal {
            factor: Some(node),
            why: "has no part in the marginal step of the others",
        }),
        None => Ok(claim.built(names)),
    }
}

impl Claims {
    /// For a model before any collapse. The blocks stay valid through any collapse of nodes that
    /// [`leave_alone`](Self::leave_alone) does not name, since those change none of their factors.
    pub(crate) fn of(model: &Arc<Model>, collapsed: &[Selector]) -> Result<Claims, Error> {
        let structure = &Structure::with(model, Analysis::of(model)?);
        let mut free = sampled_nodes(model).concat();
        let mut claims = Claims {
            blocks: Vec::new(),
            is_claimed: vec![false; model.factor_count() as usize],
            is_touched: vec![false; model.factor_count() as usize],
        };
        let mut reach = Reach::default();
        for find in [allocation, flips] {
            let Ok(claim) = find(structure, &free, false) else {
                continue;
            };
            claim
                .nodes
                .iter()
                .for_each(|&node| claims.is_claimed[node as usize] = true);
            free.retain(|&node| !claims.holds(node));
            structure.search(&claim.nodes, &mut reach);
            let factors = std::mem::take(&mut reach.factors);
            reach.search_up(
                model,
                factors
                    .iter()
                    .flat_map(|&index| model.factor(index).arguments)
                    .copied(),
            );
            for slot in reach.nodes.iter().filter_map(|&node| model.slot(node)) {
                claims.is_touched[model.unknowns()[slot as usize].factor as usize] = true;
            }
            claims.blocks.push(claim);
        }
        // What the user asks to collapse comes first.
        for selector in collapsed {
            if nodes_of(model, selector)?
                .iter()
                .any(|&node| claims.leave_alone(node))
            {
                return Ok(Claims::default());
            }
        }
        Ok(claims)
    }

    /// Whether one of the blocks updates this node, so that no other step has to.
    pub(crate) fn holds(&self, node: u32) -> bool {
        self.is_claimed.get(node as usize) == Some(&true)
    }

    /// Whether one of the blocks updates or reads this node, so that it must not be collapsed.
    pub(crate) fn leave_alone(&self, node: u32) -> bool {
        self.is_touched.get(node as usize) == Some(&true)
    }

    pub(super) fn stages(&self, names: &Names) -> impl Iterator<Item = Stage> {
        self.blocks.iter().map(|claim| Stage {
            order: Order::Block(claim.nodes.clone(), Wish::Marginal),
            built: vec![claim.built(names)],
            is_net: false,
        })
    }
}

impl Claim {
    fn built(&self, names: &Names) -> Built {
        let integrated = abbreviate(&names.selectors(&self.integrated));
        Built {
            kernel: Box::new(self.kernel.clone()),
            method: self.method.to_owned(),
            nodes: self.nodes.clone(),
            refusal: None,
            notes: vec![format!("moves the rest with {integrated} integrated out")],
            knows_posterior: false,
        }
    }
}

impl Kernel for Arc<dyn Kernel> {
    fn update(&self, turn: Turn, context: &mut Context) -> Option<f64> {
        (**self).update(turn, context)
    }

    fn coupling(&self) -> Option<&dyn crate::kernel::Coupling> {
        (**self).coupling()
    }

    fn footprint(&self) -> Footprint {
        (**self).footprint()
    }

    fn cost(&self, own: &StepState) -> f64 {
        (**self).cost(own)
    }

    fn initial_state(&self) -> StepState {
        (**self).initial_state()
    }
}
