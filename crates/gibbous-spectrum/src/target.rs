//! Either kind of target, and the full analysis of one scan.

use gibbous_scan::Scan;

use crate::analysis::Analysis;
use crate::commute::Graph;
use crate::error::{Result, require};
use crate::plan::Plan;
use crate::rate::{LARGE, RESOLUTION, Wish};
use crate::solve::Complex;
use crate::space::Space;
use crate::{Block, Eigenvalue, Finite, Gaussian, MarginalChain, Reducibility, Spectrum};

const DEFAULT_EIGENVALUES: usize = 6;
const MAX_EIGENVALUES: usize = 100;
/// The most bytes of vectors to hold for the sake of more eigenvalues.
const MAX_BASIS: usize = 1 << 32;
/// Rounding splits a defective eigenvalue 0 into several of about this size.
const SPURIOUS: f64 = 1e-7;

/// How much to compute beyond the rate and the norm. The default is what is cheap.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// How many leading eigenvalues to find, whatever the target's size.
    pub eigenvalues: Option<usize>,
    /// Whether to find every asymptotic variance, or none, whatever the target's size.
    pub variances: Option<bool>,
}

/// A distribution whose scans can be analysed exactly.
#[derive(Clone, Debug)]
pub enum Target {
    /// Weights on an array of states.
    Finite(Finite),
    /// A multivariate normal.
    Gaussian(Gaussian),
}

impl From<Finite> for Target {
    fn from(target: Finite) -> Self {
        Self::Finite(target)
    }
}

impl From<Gaussian> for Target {
    fn from(target: Gaussian) -> Self {
        Self::Gaussian(target)
    }
}

impl Target {
    /// The coordinates' names. A [`Block`] holds positions in this list.
    pub fn names(&self) -> &[String] {
        match self {
            Self::Finite(finite) => &finite.names,
            Self::Gaussian(gaussian) => &gaussian.names,
        }
    }

    /// The marginal without `coordinates`. The others keep their order and are numbered afresh.
    pub fn collapse(&self, coordinates: &[usize]) -> Result<Self> {
        let (collapsed, count) = (Block::new(coordinates.iter().copied()), self.names().len());
        collapsed.check(count)?;
        require(collapsed.len() < count, || {
            "collapsing every coordinate leaves nothing to scan".into()
        })?;
        let kept = collapsed.complement(count);
        match self {
            _ if coordinates.is_empty() => Ok(self.clone()),
            Self::Finite(finite) => finite.marginal(&kept).map(Self::Finite),
            Self::Gaussian(gaussian) => gaussian.marginal(&kept).map(Self::Gaussian),
        }
    }

    /// How fast `scan` converges, and why.
    pub fn spectrum(&self, scan: &Scan<Block>, options: &Options) -> Result<Spectrum> {
        self.analyse(scan, |analysis| analysis.spectrum(options))
    }

    /// How `scan` splits the support, if it does. This solves nothing.
    pub fn reducibility(&self, scan: &Scan<Block>) -> Result<Option<Reducibility>> {
        let plan = Plan::new(scan, self.names())?;
        Ok(match self {
            Self::Finite(finite) => finite.split_by(&plan.blocks).map(|split| split.0),
            Self::Gaussian(_) => None,
        })
    }

    pub(crate) fn space<'a>(&'a self, blocks: &'a [Block]) -> Result<Box<dyn Space + 'a>> {
        match self {
            Self::Finite(finite) => finite.space(blocks),
            Self::Gaussian(gaussian) => gaussian.space(blocks),
        }
    }

    /// Which coordinates interact, where that is known.
    pub(crate) fn graph(&self) -> Option<&Graph> {
        match self {
            Self::Finite(finite) => finite.graph(),
            Self::Gaussian(gaussian) => gaussian.graph(),
        }
    }

    /// Each coordinate's part in the function `x`, up to a common factor.
    pub(crate) fn loadings(&self, x: &[f64]) -> Vec<f64> {
        match self {
            Self::Finite(finite) => finite.loadings(x),
            Self::Gaussian(gaussian) => gaussian.loadings(x),
        }
    }
}

impl Analysis<'_> {
    fn wish(&self, options: &Options) -> Result<Wish> {
        let len = self.space.len();
        let most = (MAX_BASIS / (16 * len))
            .saturating_sub(4)
            .min(MAX_EIGENVALUES);
        let eigenvalues =
            options
                .eigenvalues
                .unwrap_or(if len > LARGE { 1 } else { DEFAULT_EIGENVALUES });
        require((1..=most).contains(&eigenvalues), || {
            format!(
                "the number of eigenvalues must be from 1 to {most} for this target, not {eigenvalues}"
            )
        })?;
        Ok(Wish {
            eigenvalues,
            insist: options.eigenvalues.is_some(),
            vector: true,
        })
    }

    fn spectrum(&self, options: &Options) -> Result<Spectrum> {
        let (names, wish, reversible) = (
            self.target.names(),
            self.wish(options)?,
            self.is_reversible(),
        );
        let (rate, norm) = self.rate_and_norm(reversible, wish);
        let figure = &rate.figure;
        let mut notes: Vec<String> = [&figure.doubt, &norm.doubt]
            .into_iter()
            .flatten()
            .cloned()
            .collect();
        notes.dedup();
        let converged = notes.is_empty();
        notes.extend(rate.notes);
        if options.eigenvalues.is_none() && wish.eigenvalues == 1 {
            notes.push(
                "On a target this large, eigenvalues after the first are found only on request."
                    .into(),
            );
        }
        let (slowest, order) = (rate.linear.value() > SPURIOUS)
            .then(|| self.slowest(&rate.vector))
            .unzip();
        let mut variances = Vec::new();
        let has_gap = self.split.is_none() && figure.gap >= RESOLUTION;
        if has_gap && options.variances != Some(false) {
            let order = order.unwrap_or_else(|| (0..names.len()).collect());
            variances = self.variances(&order, reversible, options.variances.is_some());
            notes.extend(missing_variances(variances.len(), names.len(), options));
        }
        let implications = self.implications().map(String::from).into_iter();
        Ok(Spectrum {
            rate: figure.value(),
            gap: figure.gap,
            norm: norm.value(),
            residual: figure.residual.max(norm.residual),
            converged,
            eigenvalues: listed(rate.eigenvalues, wish.eigenvalues),
            reversible,
            reducible: self.split.as_ref().map(|split| split.0.clone()),
            commutation: self.conflicts.report(&self.plan.blocks, names),
            marginal_chain: self
                .is_two_block()
                .then(|| self.marginal_chain(figure.value())),
            variances,
            slowest,
            cost: self.cost(),
            speed: figure.decay() / self.cost(),
            implications: implications
                .chain(self.bounds_on_kin(figure, &norm).filter(|_| has_gap))
                .collect(),
            notes,
        })
    }

    fn marginal_chain(&self, rate: f64) -> MarginalChain {
        let kernel = match self.target {
            Target::Finite(finite) => finite.marginal_kernel(self.plan),
            Target::Gaussian(gaussian) => gaussian.marginal_kernel(self.space, self.plan),
        };
        MarginalChain {
            block: self.plan.blocks[1].label(self.target.names()),
            rate,
            kernel,
        }
    }
}

fn missing_variances(found: usize, count: usize, options: &Options) -> Option<String> {
    let how = if options.variances.is_some() {
        "could not be found within the limit of work"
    } else {
        "are found only on request"
    };
    match found {
        0 => Some(format!(
            "Asymptotic variances {how} on a target this large."
        )),
        _ if found < count => Some(format!(
            "Asymptotic variances are given for the {found} coordinates most involved in the slowest direction. The others {how}."
        )),
        _ => None,
    }
}

/// The first `count` that are not 0, with both halves of each conjugate pair.
fn listed(values: Vec<Complex>, count: usize) -> Vec<Eigenvalue> {
    let (mut listed, mut halves) = (Vec::new(), Vec::<Complex>::new());
    for value in values.into_iter().filter(|value| value.norm() > SPURIOUS) {
        if let Some(at) = halves
            .iter()
            .position(|half| (half.conj() - value).norm() < half.im.abs())
        {
            halves.swap_remove(at);
        } else if listed.len() < count {
            let im = if value.im.abs() < SPURIOUS {
                0.0
            } else {
                value.im.abs()
            };
            listed.push(Eigenvalue { re: value.re, im });
            if im > 0.0 {
                listed.push(Eigenvalue {
                    re: value.re,
                    im: -im,
                });
                halves.push(value);
            }
        }
    }
    listed
}
