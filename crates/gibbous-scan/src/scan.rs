//! Cycles and mixtures of steps.

use std::convert::Infallible;
use std::fmt;

use gibbous_math::Key;

use crate::request::write_list;
use crate::{Conditional, Context, Footprint, Mixture, Step, StepError, WeightError};

/// How one iteration is made of steps. It prints in the scan language.
#[derive(Clone, Debug, PartialEq)]
pub enum Scan<T> {
    /// One step.
    Step(T),
    /// Every part in order. An empty cycle does nothing.
    Cycle(Vec<Scan<T>>),
    /// One branch, chosen afresh in each iteration.
    Mix(Mixture<T>),
}

impl<T> Scan<T> {
    /// A scan of one step.
    pub fn step(step: T) -> Self {
        Self::Step(step)
    }

    /// Runs `parts` in order.
    pub fn cycle(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Cycle(parts.into_iter().collect())
    }

    /// Runs one of `branches`, all equally likely. With none, this is the empty cycle.
    pub fn mix(branches: impl IntoIterator<Item = Self>) -> Self {
        let branches: Vec<_> = branches.into_iter().collect();
        if branches.is_empty() {
            Self::Cycle(branches)
        } else {
            Self::Mix(Mixture::uniform(branches))
        }
    }

    /// Runs one of `branches`, with probability proportional to its weight.
    pub fn weighted(branches: impl IntoIterator<Item = (f64, Self)>) -> Result<Self, WeightError> {
        Mixture::new(branches.into_iter().collect()).map(Self::Mix)
    }

    /// Every step, from left to right.
    pub fn steps(&self) -> impl Iterator<Item = &T> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Self::Step(step) => return Some(step),
                    Self::Cycle(parts) => pending.extend(parts.iter().rev()),
                    Self::Mix(branches) => {
                        pending.extend(branches.iter().rev().map(|(_, scan)| scan))
                    }
                }
            }
        })
    }

    /// The same scan, of references to the steps.
    pub fn by_reference(&self) -> Scan<&T> {
        match self {
            Self::Step(step) => Scan::Step(step),
            Self::Cycle(parts) => Scan::Cycle(parts.iter().map(Self::by_reference).collect()),
            Self::Mix(branches) => Scan::Mix(branches.by_reference()),
        }
    }

    /// Replaces each step, from left to right.
    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Scan<U> {
        let Ok(scan) = self.try_flat_map(|step| Ok::<_, Infallible>(Scan::Step(f(step))));
        scan
    }

    /// Replaces each step with a scan, from left to right, stopping at the first error.
    pub fn try_flat_map<U, E>(
        self,
        mut f: impl FnMut(T) -> Result<Scan<U>, E>,
    ) -> Result<Scan<U>, E> {
        self.substitute(&mut f)
    }

    fn substitute<U, E>(self, f: &mut impl FnMut(T) -> Result<Scan<U>, E>) -> Result<Scan<U>, E> {
        match self {
            Self::Step(step) => f(step),
            Self::Cycle(parts) => {
                let parts = parts.into_iter().map(|part| part.substitute(f));
                parts.collect::<Result<_, E>>().map(Scan::Cycle)
            }
            Self::Mix(branches) => branches.try_map(|scan| scan.substitute(f)).map(Scan::Mix),
        }
    }

    /// `key` is extended by each index on the way down, so a step's stream does
    /// not depend on how much randomness the others use.
    fn run<S: ?Sized>(&self, state: &mut S, key: Key, outer: &Context) -> Result<(), StepError>
    where
        T: Step<S>,
    {
        let context = |key| Context::new(key, outer.iteration(), outer.is_warming_up());
        match self {
            Self::Step(step) => step.update(state, &mut context(key)),
            Self::Cycle(parts) => {
                for (index, part) in (0..).zip(parts) {
                    match part {
                        // The usual case, spared a recursive call.
                        Self::Step(step) => step.update(state, &mut context(key.with(index)))?,
                        _ => part.run(state, key.with(index), outer)?,
                    }
                }
                Ok(())
            }
            Self::Mix(branches) => {
                let index = branches.choose(&mut key.stream());
                branches[index].1.run(state, key.with(index as u64), outer)
            }
        }
    }
}

impl<S: ?Sized, T: Step<S>> Step<S> for Scan<T> {
    #[inline]
    fn update(&self, state: &mut S, context: &mut Context) -> Result<(), StepError> {
        self.run(state, context.next_scan_key(), context)
    }

    fn footprint(&self) -> Footprint {
        Footprint::union(self.steps().map(Step::footprint))
    }

    fn conditional(&self) -> Option<&dyn Conditional<S>> {
        match self {
            Self::Step(step) => step.conditional(),
            Self::Cycle(_) | Self::Mix(_) => None,
        }
    }
}

impl<T: fmt::Display> fmt::Display for Scan<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(step) => step.fmt(f),
            Self::Cycle(parts) => write_list(f, ["cycle(", ", ", ")"], parts),
            Self::Mix(branches) => {
                let shown = branches.iter().map(|(weight, scan)| {
                    fmt::from_fn(move |f| {
                        if branches.is_uniform() {
                            scan.fmt(f)
                        } else {
                            write!(f, "{weight:?}: {scan}")
                        }
                    })
                });
                write_list(f, ["mix(", ", ", ")"], shown)
            }
        }
    }
}
