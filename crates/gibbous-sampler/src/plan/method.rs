//! Choosing a kernel for each lane of a batch, and compiling it.

use gibbous_expr::{Facts, Program, Value};
use gibbous_graph::Law;
use gibbous_math::{Multivariate, Space, Univariate};

use crate::algebra::{Lane, Local, Refusal};
use crate::kernel::exact::{
    AnyFamily, Beta, Dirichlet, Gamma, MultivariateNormal, Normal, Prior, View, Wishart,
};
use crate::kernel::{Enumerate, Kernel, Move, Slice, Target};
use crate::parallel::{FACTORS_PER_PART, map_in_order};
use crate::site::Structure;

/// Ordered values are enumerated up to this many; beyond it a slice is cheaper.
const MOST_ORDERED_VALUES: f64 = 12.0;
const MOST_JOINT_VALUES: f64 = 4096.0;
const LARGEST_DENSE_NORMAL: usize = 1000;

/// The methods that a scan can ask for by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wish {
    Best,
    Exact,
    Marginal,
    Hmc,
    Relabel,
    Slice,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    Family(AnyFamily),
    Enumerate { values: usize },
    Slice { moves: usize },
}

impl Method {
    pub(super) fn name(self) -> String {
        match self {
            Method::Family(family) => format!("{} draw", family.name()),
            Method::Enumerate { .. } => "enumeration".to_owned(),
            Method::Slice { .. } => "slice".to_owned(),
        }
    }

    fn numbers(self, view: &mut View) -> Result<Vec<Value>, Refusal> {
        match self {
            Method::Family(family) => family.statistics(view),
            _ => Ok(vec![view.local.ln_density(view.number)]),
        }
    }
}

/// A kernel, with what there is to say of it.
pub(crate) struct Built {
    pub(crate) kernel: Box<dyn Kernel>,
    pub(super) method: String,
    /// The prior factors of all its lanes.
    pub(super) nodes: Vec<u32>,
    /// Why it is not exact.
    pub(crate) refusal: Option<Refusal>,
    pub(super) notes: Vec<String>,
    /// Each update finds the log posterior.
    pub(super) knows_posterior: bool,
}

/// A lane's method, and what its program must compute.
struct Choice {
    method: Method,
    numbers: Vec<Value>,
    refusal: Option<Refusal>,
}

/// The exact methods that a site's support allows, the likeliest first.
fn candidates(structure: &Structure, view: &View) -> Result<Vec<Method>, Refusal> {
    let (model, Lane { site, slots, .. }) = (structure.model, view.lane);
    if site.iter().any(|&index| structure.is_tied(index)) {
        return Err(Refusal::because("a fixed sum ties it to other unknowns"));
    }
    let facts: Vec<_> = slots
        .iter()
        .map(|&slot| model.graph().facts(model.unknowns()[slot as usize].node))
        .collect();
    let (own, space) = (model.factor(site[0]), model.space(site[0]));
    let prior = match own.law {
        Law::Scalar(law) if slots.len() == 1 && law.is_proper() => {
            Some(AnyFamily::Prior(Prior(law)))
        }
        _ => None,
    };
    let is_unbounded_real = |(&slot, facts): (&u32, &Facts)| {
        let is_free =
            facts.low() == f64::NEG_INFINITY && facts.high() == f64::INFINITY && !facts.integer;
        is_free && model.space(model.unknowns()[slot as usize].factor) == Space::Real
    };
    let families = if facts.iter().all(|facts| facts.integer) {
        let values: f64 = facts
            .iter()
            .map(|facts| facts.high() - facts.low() + 1.0)
            .product();
        let most = match space {
            _ if slots.len() > 1 => MOST_JOINT_VALUES,
            Space::Category(count) => count as f64,
            _ if own.law == Law::Scalar(Univariate::Pick) => MOST_JOINT_VALUES,
            _ => MOST_ORDERED_VALUES,
        };
        if values <= most && (site.len() > 1 || slots.len() == 1 || values <= MOST_ORDERED_VALUES) {
            return Ok(vec![Method::Enumerate {
                values: values as usize,
            }]);
        }
        if prior.is_none()
            || view
                .lane
                .factors
                .iter()
                .any(|&index| index != site[0] && model.factor(index).law != Law::Interval)
        {
            return Err(Refusal::because(
                "it has too many possible values to enumerate",
            ));
        }
        prior.into_iter().collect()
    } else if slots.len() == 1 && space == Space::Real {
        let beta =
            (facts[0].is_non_negative() && facts[0].high() <= 1.0).then_some(AnyFamily::Beta(Beta));
        let gamma = facts[0]
            .is_non_negative()
            .then(|| AnyFamily::Gamma(Gamma::guess(view)));
        let normal = Some(AnyFamily::Normal(Normal));
        let order = if own.law == Law::Scalar(Univariate::Normal) {
            [normal, None, None]
        } else {
            [beta, gamma, normal]
        };
        order.into_iter().chain([prior]).flatten().collect()
    } else if slots.iter().zip(&facts).all(is_unbounded_real) {
        if slots.len() > LARGEST_DENSE_NORMAL {
            return Err(Refusal::because("it is too large for a dense draw"));
        }
        vec![AnyFamily::MultivariateNormal(MultivariateNormal)]
    } else {
        match own.law {
            Law::Array(Multivariate::Dirichlet) if site.len() == 1 && !own.is_observed => {
                vec![AnyFamily::Dirichlet(Dirichlet)]
            }
            Law::Array(Multivariate::Wishart) if site.len() == 1 && !own.is_observed => {
                vec![AnyFamily::Wishart(Wishart)]
            }
            _ => return Err(Refusal::because("no standard family has its support")),
        }
    };
    Ok(families.into_iter().map(Method::Family).collect())
}

fn choose(structure: &Structure, view: &mut View, wish: Wish) -> Choice {
    let mut refusal = None;
    match candidates(structure, view) {
        _ if wish == Wish::Slice => {}
        Err(why) => refusal = Some(why),
        Ok(methods) => {
            for method in methods {
                match method.numbers(view) {
                    Ok(numbers) => {
                        return Choice {
                            method,
                            numbers,
                            refusal: None,
                        };
                    }
                    Err(why) => refusal = refusal.or(Some(why)),
                }
            }
        }
    }
    let moves = Move::for_site(structure, view.lane.site).len();
    Choice {
        method: Method::Slice { moves },
        numbers: vec![view.local.ln_density(view.number)],
        refusal,
    }
}

/// The family of a lane's conditional, and its statistics.
pub(crate) fn exact_family(
    structure: &Structure,
    view: &mut View,
) -> Result<(AnyFamily, Vec<Value>), Refusal> {
    match choose(structure, view, Wish::Best) {
        Choice {
            method: Method::Family(family),
            numbers,
            ..
        } => Ok((family, numbers)),
        Choice { refusal, .. } => Err(refusal.unwrap_or(Refusal::because("it is discrete"))),
    }
}

/// Whether these factors leave a site an exact draw.
pub(super) fn has_exact_draw(structure: &Structure, site: &[u32], factors: &[u32]) -> bool {
    let (model, lanes) = (
        structure.model,
        [Lane {
            site,
            slots: structure.slots(site),
            factors,
        }],
    );
    exact_family(
        structure,
        &mut View {
            model,
            local: &mut Local::new(model, &lanes),
            number: 0,
            lane: &lanes[0],
        },
    )
    .is_ok()
}

fn compile(local: &mut Local, members: &[(usize, Vec<Value>)], slots: &[u32]) -> Program {
    let bounds = members.iter().flat_map(|&(number, _)| local.bounds(number));
    let outputs: Vec<_> = bounds
        .chain(
            members
                .iter()
                .flat_map(|(_, numbers)| numbers.iter().copied()),
        )
        .collect();
    local.compile(&outputs, slots)
}

fn finish(structure: &Structure, lanes: &[&Lane], choice: &Choice, parts: Vec<Program>) -> Built {
    let model = structure.model;
    let slots: Vec<_> = lanes
        .iter()
        .flat_map(|lane| lane.slots.iter().copied())
        .collect();
    let facts: Vec<_> = slots
        .iter()
        .map(|&slot| model.graph().facts(model.unknowns()[slot as usize].node))
        .collect();
    let target = Target::new(parts, slots, lanes.len());
    let kernel: Box<dyn Kernel> = match choice.method {
        Method::Family(family) => family.kernel(target, choice.numbers.len()),
        Method::Enumerate { .. } => Box::new(Enumerate::new(target, facts.into_iter())),
        Method::Slice { .. } => {
            let moves = lanes
                .iter()
                .flat_map(|lane| Move::for_site(structure, lane.site))
                .collect();
            Box::new(Slice::new(target, moves, facts.into_iter()))
        }
    };
    let nodes = lanes
        .iter()
        .flat_map(|lane| lane.site.iter().copied())
        .collect();
    Built {
        kernel,
        method: choice.method.name(),
        nodes,
        refusal: choice.refusal,
        notes: Vec::new(),
        knows_posterior: false,
    }
}

/// Kernels for conditionally independent lanes: one for each set of lanes that are alike.
pub(super) fn build(structure: &Structure, lanes: &[Lane], wish: Wish) -> Vec<Built> {
    if let [lane] = lanes
        && lane.factors.len() > 2 * FACTORS_PER_PART
    {
        return vec![build_in_parts(structure, lane, wish)];
    }
    let model = structure.model;
    let mut local = Local::new(model, lanes);
    type NumberedLane = (usize, Vec<Value>);
    let mut groups: Vec<(Choice, Vec<NumberedLane>)> = Vec::new();
    for (number, lane) in lanes.iter().enumerate() {
        let choice = choose(
            structure,
            &mut View {
                model,
                local: &mut local,
                number,
                lane,
            },
            wish,
        );
        let member = (number, choice.numbers.clone());
        let is_alike = |(first, members): &&mut (Choice, Vec<(usize, _)>)| {
            first.method == choice.method && lanes[members[0].0].slots.len() == lane.slots.len()
        };
        match groups.iter_mut().find(is_alike) {
            Some((_, members)) => members.push(member),
            None => groups.push((choice, vec![member])),
        }
    }
    let built = groups.into_iter().map(|(choice, members)| {
        let own: Vec<_> = members.iter().map(|&(number, _)| &lanes[number]).collect();
        let slots: Vec<_> = own
            .iter()
            .flat_map(|lane| lane.slots.iter().copied())
            .collect();
        finish(
            structure,
            &own,
            &choice,
            vec![compile(&mut local, &members, &slots)],
        )
    });
    built.collect()
}

/// For one site with very many children. Its first part chooses, and the others must agree.
fn build_in_parts(structure: &Structure, lane: &Lane, wish: Wish) -> Built {
    let model = structure.model;
    let shares: Vec<_> = lane
        .factors
        .chunks(FACTORS_PER_PART)
        .map(|factors| {
            [Lane {
                factors,
                ..lane.clone()
            }]
        })
        .collect();
    let local = &mut Local::new(model, &shares[0]);
    let choice = choose(
        structure,
        &mut View {
            model,
            local,
            number: 0,
            lane: &shares[0][0],
        },
        wish,
    );
    let parts = map_in_order(&shares, true, |share| {
        let mut local = Local::new(model, share);
        let numbers = choice.method.numbers(&mut View {
            model,
            local: &mut local,
            number: 0,
            lane: &share[0],
        })?;
        Ok(compile(&mut local, &[(0, numbers)], &lane.slots))
    });
    match parts.into_iter().collect() {
        Ok(parts) => finish(structure, &[lane], &choice, parts),
        Err(why) => Built {
            refusal: Some(why),
            ..build_in_parts(structure, lane, Wish::Slice)
        },
    }
}
