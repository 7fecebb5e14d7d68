//! Steps and scans that move two copies.

use gibbous_scan::{Conditional, Context, Footprint, Scan, Step, StepError, Stream};

use crate::{Law, couple, fork};

/// A step that can also move two copies together.
pub trait CoupledStep<S: ?Sized>: Step<S> {
    /// Seen alone, each copy must move as under [`Step::update`]. Equal copies must stay equal.
    fn update_pair(&self, pair: [&mut S; 2], context: &mut Context) -> Result<(), StepError>;
}

impl<S: ?Sized, T: CoupledStep<S> + ?Sized> CoupledStep<S> for Box<T> {
    fn update_pair(&self, pair: [&mut S; 2], context: &mut Context) -> Result<(), StepError> {
        (**self).update_pair(pair, context)
    }
}

/// Both copies take the same branch of each mixture.
impl<S: ?Sized, T: CoupledStep<S>> CoupledStep<S> for Scan<T> {
    fn update_pair(&self, [x, y]: [&mut S; 2], context: &mut Context) -> Result<(), StepError> {
        match self {
            Scan::Step(step) => {
                let key = fork(&mut context.rng);
                step.update_pair([x, y], &mut Context::new(key, context.iteration(), false))
            }
            Scan::Cycle(parts) => parts
                .iter()
                .try_for_each(|part| part.update_pair([x, y], context)),
            Scan::Mix(branches) => branches[branches.choose(&mut context.rng)]
                .1
                .update_pair([x, y], context),
        }
    }
}

/// Gives both copies the same random numbers. That is valid for any step, and often brings them
/// nearer, but continuous values need some other step to make them equal.
#[derive(Clone, Debug)]
pub struct Shared<T>(pub T);

impl<S: ?Sized, T: Step<S>> Step<S> for Shared<T> {
    fn update(&self, state: &mut S, context: &mut Context) -> Result<(), StepError> {
        self.0.update(state, context)
    }

    fn footprint(&self) -> Footprint {
        self.0.footprint()
    }
}

impl<S: ?Sized, T: Step<S>> CoupledStep<S> for Shared<T> {
    fn update_pair(&self, [x, y]: [&mut S; 2], context: &mut Context) -> Result<(), StepError> {
        self.0.update(x, &mut context.clone())?;
        self.0.update(y, context)
    }
}

/// Makes the block of an exact step equal in both copies as often as can be. The state is a
/// vector, indexed as in the step's footprint.
#[derive(Clone, Debug)]
pub struct Maximal<T> {
    step: T,
    reach: f64,
}

impl<T> Maximal<T> {
    /// An update of a pair fails if `step` has no conditional.
    pub fn new(step: T) -> Self {
        Self::within(step, f64::INFINITY)
    }

    /// Shares random numbers until the conditionals are within `reach`, as in [`couple`]. With
    /// many steps that is far faster: try about 1 over their number.
    pub fn within(step: T, reach: f64) -> Self {
        Self { step, reach }
    }
}

impl<S: ?Sized, T: Step<S>> Step<S> for Maximal<T> {
    fn update(&self, state: &mut S, context: &mut Context) -> Result<(), StepError> {
        self.step.update(state, context)
    }

    fn footprint(&self) -> Footprint {
        self.step.footprint()
    }
}

impl<S: AsMut<[f64]> + ?Sized, T: Step<S>> CoupledStep<S> for Maximal<T> {
    fn update_pair(&self, pair: [&mut S; 2], context: &mut Context) -> Result<(), StepError> {
        let block = &self.step.footprint().writes;
        let conditional = self.step.conditional().ok_or_else(|| {
            StepError::new(format!(
                "the step that writes coordinates {block:?} has no conditional, so it has no maximal coupling"
            ))
        })?;
        let [mut p, mut q] = pair.map(|state| BlockLaw {
            conditional,
            block,
            state,
        });
        let [mut x, mut y] = [&mut p, &mut q].map(|law| law.present().collect::<Vec<_>>());
        couple(
            [&mut p, &mut q],
            [&mut x, &mut y],
            self.reach,
            context.key(),
        )?;
        p.set(&x);
        q.set(&y);
        Ok(())
    }
}

/// A conditional at one state, whose block serves as scratch space.
struct BlockLaw<'a, S: ?Sized> {
    conditional: &'a dyn Conditional<S>,
    block: &'a [u32],
    state: &'a mut S,
}

impl<S: AsMut<[f64]> + ?Sized> BlockLaw<'_, S> {
    fn present(&mut self) -> impl Iterator<Item = f64> {
        let values = self.state.as_mut();
        self.block.iter().map(|&index| values[index as usize])
    }

    fn set(&mut self, x: &[f64]) {
        let values = self.state.as_mut();
        for (&index, &x) in self.block.iter().zip(x) {
            values[index as usize] = x;
        }
    }
}

impl<S: AsMut<[f64]> + ?Sized> Law for BlockLaw<'_, S> {
    fn draw(&mut self, x: &mut [f64], rng: &mut Stream) -> Result<(), StepError> {
        self.conditional.draw(self.state, rng)?;
        x.iter_mut()
            .zip(self.present())
            .for_each(|(x, new)| *x = new);
        Ok(())
    }

    fn ln_density(&mut self, x: &[f64]) -> f64 {
        self.set(x);
        self.conditional.ln_density(self.state)
    }
}
