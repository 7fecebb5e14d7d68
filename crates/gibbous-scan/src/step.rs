//! One update of a state.

use std::error::Error;
use std::fmt;
use std::sync::Arc;

use gibbous_math::Stream;

use crate::{Context, Footprint};

/// A random update that leaves the target invariant.
///
/// Steps are shared between chains, so whatever changes, tuning included,
/// belongs in the state.
pub trait Step<S: ?Sized>: Send + Sync {
    /// Updates `state`, taking all randomness from `context`.
    fn update(&self, state: &mut S, context: &mut Context) -> Result<(), StepError>;

    /// The coordinates that the update reads and writes.
    fn footprint(&self) -> Footprint;

    /// The full conditional of the written block, if the step draws from it exactly.
    fn conditional(&self) -> Option<&dyn Conditional<S>> {
        None
    }
}

/// The law of a block given the rest of the state.
pub trait Conditional<S: ?Sized> {
    /// Replaces the block with an exact draw.
    fn draw(&self, state: &mut S, rng: &mut Stream) -> Result<(), StepError>;

    /// The normalised log density of the block's present value. The state is
    /// mutable only to lend its scratch space.
    fn ln_density(&self, state: &mut S) -> f64;
}

/// Why a step or a sink could not go on.
#[derive(Debug)]
pub struct StepError(pub Box<dyn Error + Send + Sync>);

impl StepError {
    /// Wraps an error or a message.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }
}

impl fmt::Display for StepError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Error for StepError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.source()
    }
}

macro_rules! step_through {
    ($($pointer:ty),*) => {$(
        impl<S: ?Sized, T: Step<S> + ?Sized> Step<S> for $pointer {
            #[inline]
            fn update(&self, state: &mut S, context: &mut Context) -> Result<(), StepError> {
                (**self).update(state, context)
            }

            fn footprint(&self) -> Footprint {
                (**self).footprint()
            }

            fn conditional(&self) -> Option<&dyn Conditional<S>> {
                (**self).conditional()
            }
        }
    )*};
}
step_through!(&T, Box<T>, Arc<T>);

/// The step that [`from_fn`] returns.
#[derive(Clone)]
pub struct FromFn<F> {
    footprint: Footprint,
    update: F,
}

/// Makes a step of a closure.
pub fn from_fn<S: ?Sized, F>(footprint: Footprint, update: F) -> FromFn<F>
where
    F: Fn(&mut S, &mut Context) -> Result<(), StepError> + Send + Sync,
{
    FromFn { footprint, update }
}

impl<S: ?Sized, F> Step<S> for FromFn<F>
where
    F: Fn(&mut S, &mut Context) -> Result<(), StepError> + Send + Sync,
{
    fn update(&self, state: &mut S, context: &mut Context) -> Result<(), StepError> {
        (self.update)(state, context)
    }

    fn footprint(&self) -> Footprint {
        self.footprint.clone()
    }
}
