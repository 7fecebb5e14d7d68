//! Deciding whether a scan of a target can be analysed exactly.

use std::sync::Arc;

use gibbous_sampler::{Outline, Plan, Settings};
use gibbous_scan::{Request, Scan, Selector};
use gibbous_spectrum::Block;

use super::frame::Frame;
use super::{Law, Target};
use crate::{Error, Model, Result};

/// What a scan of a target amounts to.
#[derive(Clone, Debug)]
pub enum Form {
    /// Exact draws from the conditionals of a finite or Gaussian law.
    Exact(Exact),
    /// Nothing is left to update, so successive draws are independent.
    Independent,
    /// Anything else, with the reason.
    Other(String),
}

/// A finite or Gaussian law with a scan of it.
#[derive(Clone, Debug)]
pub struct Exact {
    pub(super) frame: Arc<Frame>,
    pub scan: Scan<Block>,
    /// Where `sample` would do something else.
    pub notes: Vec<String>,
}

impl Exact {
    /// Without what is collapsed. A Gaussian posterior is centred on its mean.
    pub fn law(&self) -> &Law {
        &self.frame.law
    }
}

/// What is known of a target before any scan.
enum Ground {
    Closed(Arc<Frame>),
    /// It is collapsed in a way that only the analysis can manage, for the reason given.
    Unsampled(Arc<Frame>, String),
    Empty,
    Open(String),
}

impl Ground {
    fn of_outline(outline: Outline) -> Result<Ground> {
        if outline.slots().is_empty() {
            return Ok(Ground::Empty);
        }
        let closed = |frame| Ground::Closed(Arc::new(frame));
        Ok(Frame::of_model(outline)?.map_or_else(Ground::Open, closed))
    }

    fn of_model(model: &Model, collapse: &[Selector]) -> Result<Ground> {
        let ground = match Outline::new(&model.0, collapse) {
            Ok(outline) => Ok(Ground::of_outline(outline)?),
            Err(refusal) => Err(refusal),
        };
        if collapse.is_empty() || matches!(ground, Ok(Ground::Closed(_) | Ground::Empty)) {
            return Ok(ground?);
        }
        // Any part of a closed form can be integrated out, whatever the sampler can do.
        let Ok(whole) = Frame::of_model(Outline::new(&model.0, &[])?)? else {
            return Ok(ground?);
        };
        let frame = Arc::new(whole.collapse(collapse)?);
        Ok(match ground {
            Ok(_) => Ground::Closed(frame),
            Err(refusal) => Ground::Unsampled(frame, refusal.message().to_owned()),
        })
    }
}

/// Finds the forms of scans of one target, whose law it writes out once.
pub(super) struct Recogniser<'a> {
    pub(super) target: &'a Target,
    collapse: &'a [Selector],
    seed: u64,
    ground: Option<Ground>,
}

pub(super) fn is_auto(scan: &Scan<Request>) -> bool {
    matches!(scan, Scan::Step(Request::Auto))
}

/// A method that the scan asks for, other than `exact`.
fn named_method(scan: &Scan<Request>) -> Option<&str> {
    scan.steps().find_map(|request| match request {
        Request::Block { method, .. } => method.as_deref().filter(|&name| name != "exact"),
        _ => None,
    })
}

impl<'a> Recogniser<'a> {
    pub(super) fn new(target: &'a Target, collapse: &'a [Selector], seed: u64) -> Self {
        Recogniser {
            target,
            collapse,
            seed,
            ground: None,
        }
    }

    fn ground(&mut self) -> Result<&Ground> {
        let ground = match (self.ground.take(), self.target) {
            (Some(ground), _) => ground,
            (None, Target::Model(model)) => Ground::of_model(model, self.collapse)?,
            (None, Target::Joint(joint)) => {
                Ground::Closed(Arc::new(Frame::of_joint(joint).collapse(self.collapse)?))
            }
            (None, _) => Ground::Open("it is neither finite nor Gaussian".to_owned()),
        };
        Ok(self.ground.insert(ground))
    }

    /// The target's law without what the user collapsed, if it has a closed form.
    pub(super) fn frame(&mut self) -> Result<Option<Arc<Frame>>> {
        Ok(match self.ground()? {
            Ground::Closed(frame) | Ground::Unsampled(frame, _) => Some(frame.clone()),
            Ground::Empty | Ground::Open(_) => None,
        })
    }

    /// The scan's form and, if `sample` can run it, its plan.
    pub(super) fn form(&mut self, scan: &Scan<Request>) -> Result<(Form, Option<Plan>)> {
        let settings = Settings {
            scan: scan.clone(),
            collapse: self.collapse.to_vec(),
            seed: self.seed,
        };
        let (target, ground) = (self.target, self.ground()?);
        match (target, ground) {
            (_, Ground::Unsampled(frame, why)) => {
                let mut exact = unplanned(frame, scan)?;
                exact.notes.push(format!("`sample` cannot run this: {why}"));
                Ok((Form::Exact(exact), None))
            }
            (Target::Model(model), _) => {
                let plan = Plan::new(model.0.clone(), &settings)?;
                let form = match is_auto(scan) {
                    true => of_auto(ground, &plan)?,
                    false => of_plan(ground, scan, &plan)?,
                };
                Ok((form, Some(plan)))
            }
            (_, Ground::Closed(frame)) => Ok((Form::Exact(unplanned(frame, scan)?), None)),
            (_, Ground::Empty) => Ok((Form::Independent, None)),
            (_, Ground::Open(why)) => Ok((Form::Other(why.clone()), None)),
        }
    }
}

fn unplanned(frame: &Arc<Frame>, scan: &Scan<Request>) -> Result<Exact> {
    if let Some(method) = named_method(scan) {
        return Err(Error::target(format!(
            "`{method}` steps need a model that `sample` can run: here every step is an exact draw"
        )));
    }
    let (scan, note) = match is_auto(scan) {
        true => (
            &Scan::Step(Request::SingleSite),
            Some("with no model to plan for, `auto` stands for `single-site`"),
        ),
        false => (scan, None),
    };
    Ok(Exact {
        frame: frame.clone(),
        scan: frame.blocks(scan)?,
        notes: note.map(str::to_owned).into_iter().collect(),
    })
}

/// Such as "`n` by slice".
fn inexact_step(plan: &Plan) -> Option<String> {
    let step = plan.report().steps.iter().find(|step| !step.exact)?;
    Some(format!("`{}` by {}", step.updates, step.method))
}

fn of_auto(ground: &Ground, plan: &Plan) -> Result<Form> {
    if let Some(step) = inexact_step(plan) {
        return Ok(Form::Other(format!("`auto` updates {step}")));
    }
    let scan = gibbous_scan::parse(&plan.report().scan).map_err(Error::target)?;
    match plan.report().collapsed.is_empty() {
        true => of_plan(ground, &scan, plan),
        false => of_plan(&Ground::of_outline(plan.outline())?, &scan, plan),
    }
}

fn of_plan(ground: &Ground, scan: &Scan<Request>, plan: &Plan) -> Result<Form> {
    let frame = match ground {
        Ground::Empty => return Ok(Form::Independent),
        Ground::Open(why) => return Ok(Form::Other(why.clone())),
        Ground::Closed(frame) | Ground::Unsampled(frame, _) => frame,
    };
    let inexact = inexact_step(plan);
    if let Some((step, _)) = inexact.as_ref().zip(named_method(scan)) {
        return Ok(Form::Other(format!("the scan updates {step}")));
    }
    let note = |step| {
        format!(
            "these figures are for exact draws, but `sample` updates {step}: `--method run` measures that"
        )
    };
    Ok(Form::Exact(Exact {
        frame: frame.clone(),
        scan: frame.blocks(scan)?,
        notes: inexact.map(note).into_iter().collect(),
    }))
}
