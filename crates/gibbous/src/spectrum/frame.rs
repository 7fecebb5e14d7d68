//! A finite or Gaussian law, tied to the names that scans use.

use std::sync::Arc;

use gibbous_sampler::{ClosedForm, Namespace, Outline, expand_to_blocks};
use gibbous_scan::{Request, Scan, Selector};
use gibbous_spectrum::{Block, Finite, Gaussian};

use super::labels::Labels;
use super::{Joint, Law};
use crate::{Error, Result};

/// What gives meaning to the names in a scan.
#[derive(Clone, Debug)]
pub(super) enum Names {
    Given(Arc<Labels>),
    Model(Outline),
}

impl Names {
    fn len(&self) -> usize {
        match self {
            Names::Given(labels) => labels.len(),
            Names::Model(outline) => outline.slots().len(),
        }
    }

    fn select(&self, selector: &Selector) -> Result<Vec<usize>> {
        Ok(match self {
            Names::Given(labels) => widen(labels.select(selector)?),
            Names::Model(outline) => outline.select(selector)?,
        })
    }

    fn selectors(&self, coordinates: &[usize]) -> Vec<Selector> {
        match self {
            Names::Given(labels) => labels.selectors(&narrow(coordinates)),
            Names::Model(outline) => outline.selectors(coordinates),
        }
    }

    fn blocks(&self, scan: Scan<Request>, hidden: &[usize]) -> Result<Scan<Vec<usize>>> {
        Ok(match self {
            Names::Given(labels) => {
                expand_to_blocks(&**labels, scan, &narrow(hidden), |sites| sites)?.map(widen)
            }
            Names::Model(outline) => outline.blocks(scan, hidden)?,
        })
    }
}

fn widen(nodes: Vec<u32>) -> Vec<usize> {
    nodes.into_iter().map(|node| node as usize).collect()
}

fn narrow(coordinates: &[usize]) -> Vec<u32> {
    coordinates.iter().map(|&index| index as u32).collect()
}

/// A law over some of the named coordinates.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub(super) law: Arc<Law>,
    pub(super) names: Names,
    /// The named coordinates that the law has, in increasing order.
    kept: Vec<usize>,
    /// Those that have been integrated out of it.
    hidden: Vec<usize>,
}

impl Frame {
    pub(super) fn new(law: Arc<Law>, names: Names, kept: Vec<usize>) -> Frame {
        Frame {
            law,
            names,
            kept,
            hidden: Vec::new(),
        }
    }

    pub(super) fn of_joint(joint: &Joint) -> Frame {
        let all = (0..joint.labels.len()).collect();
        Frame::new(joint.law.clone(), Names::Given(joint.labels.clone()), all)
    }

    /// Fails if the posterior is improper. The inner error says why it has no closed form.
    pub(super) fn of_model(outline: Outline) -> Result<std::result::Result<Frame, String>> {
        let all: Vec<_> = (0..outline.slots().len()).collect();
        let names = || all.iter().map(|&index| outline.name(index)).collect();
        let law = match outline.closed_form(Finite::MAX_STATES) {
            Err(why) => return Ok(Err(why)),
            Ok(ClosedForm::Gaussian(entries)) => Gaussian::sparse(names(), entries).map(Law::from),
            Ok(ClosedForm::Finite {
                least,
                shape,
                ln_weights,
            }) => {
                let values = |(least, &count): (&f64, &usize)| {
                    (0..count).map(|step| least + step as f64).collect()
                };
                let values = least.iter().zip(&shape).map(values).collect();
                Finite::from_ln_weights(names(), shape, ln_weights)
                    .and_then(|finite| finite.with_values(values))
                    .map(Law::from)
            }
        };
        match law {
            Ok(law) => Ok(Ok(Frame::new(Arc::new(law), Names::Model(outline), all))),
            Err(gibbous_spectrum::Error::TooLarge(why)) => Ok(Err(why)),
            Err(refusal) => Err(Error::target(refusal)),
        }
    }

    /// The marginal without what is selected.
    pub(super) fn collapse(mut self, selectors: &[Selector]) -> Result<Frame> {
        for selector in selectors {
            self.hidden.extend(self.names.select(selector)?);
        }
        self.hidden.sort_unstable();
        self.hidden.dedup();
        if self.hidden.len() == self.names.len() {
            return Err(Error::target("every coordinate is collapsed"));
        } else if !self.hidden.is_empty() {
            let gone = self.block(&self.hidden);
            let law = self.law.collapse(gone.coordinates());
            self.law = Arc::new(law.map_err(Error::target)?);
            (self.kept).retain(|index| self.hidden.binary_search(index).is_err());
        }
        Ok(self)
    }

    fn block(&self, coordinates: &[usize]) -> Block {
        let place = |index| self.kept.binary_search(index).ok();
        Block::new(coordinates.iter().filter_map(place))
    }

    /// What a scan does, in the law's coordinates.
    pub(super) fn blocks(&self, scan: &Scan<Request>) -> Result<Scan<Block>> {
        let blocks = self.names.blocks(scan.clone(), &self.hidden)?;
        Ok(blocks.map(|coordinates| self.block(&coordinates)))
    }

    /// The step that updates these coordinates of the law, and all that shares their nodes.
    pub(super) fn request(&self, coordinates: &[usize]) -> Request {
        let named: Vec<_> = coordinates.iter().map(|&k| self.kept[k]).collect();
        let mut members = self.names.selectors(&named);
        let is_keyword = |name: &str| matches!(name, "auto" | "random");
        if coordinates.len() == 1 && !is_keyword(&members[0].to_string()) {
            return Request::Each(members.remove(0));
        }
        Request::Block {
            method: None,
            members,
        }
    }
}
