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
    Model(Arc<Outline>),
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
    names: Names,
    /// The named coordinates that have been integrated out of the law, in increasing order.
    hidden: Vec<usize>,
}

impl Frame {
    pub(super) fn new(law: impl Into<Arc<Law>>, names: Names) -> Frame {
        Frame {
            law: law.into(),
            names,
            hidden: Vec::new(),
        }
    }

    pub(super) fn of_joint(joint: &Joint) -> Frame {
        Frame::new(joint.law.clone(), Names::Given(joint.labels.clone()))
    }

    /// Fails if the posterior is improper. The inner error says why it has no closed form.
    pub(super) fn of_model(outline: Outline) -> Result<std::result::Result<Frame, String>> {
        let names = || outline.coordinate_names();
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
            Ok(law) => Ok(Ok(Frame::new(law, Names::Model(Arc::new(outline))))),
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
            self.law = Arc::new(self.law.collapse(&self.hidden).map_err(Error::target)?);
        }
        Ok(self)
    }

    /// The same scan, with its blocks in fewer words: `[theta, mu]`, not each element of `theta`.
    pub(super) fn tidy(&self, scan: Scan<Request>) -> Result<Scan<Request>> {
        scan.try_flat_map(|mut request| {
            if let Request::Block { members, .. } = &mut request {
                let selected = members.iter().map(|member| self.names.select(member));
                *members = self
                    .names
                    .selectors(&selected.collect::<Result<Vec<_>>>()?.concat());
            }
            Ok(Scan::Step(request))
        })
    }

    /// What a scan does, in the law's coordinates.
    pub(super) fn blocks(&self, scan: &Scan<Request>) -> Result<Scan<Block>> {
        let blocks = self.names.blocks(scan.clone(), &self.hidden)?;
        let place = |index: usize| index - self.hidden.partition_point(|&gone| gone < index);
        Ok(blocks.map(|coordinates| Block::new(coordinates.into_iter().map(place))))
    }
}
