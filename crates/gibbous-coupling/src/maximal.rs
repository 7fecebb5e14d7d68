//! Drawing from two laws at once.

use gibbous_scan::{Key, StepError, Stream};
use smallvec::SmallVec;

/// The search is entered with a chance of about 1 over its length, so only densities that are not
/// normalised come this far.
const LONGEST_SEARCH: u32 = 100_000_000;

/// A law on vectors. The methods may change it only to use its scratch space.
pub trait Law {
    /// Replaces `x` with a draw.
    fn draw(&mut self, x: &mut [f64], rng: &mut Stream) -> Result<(), StepError>;

    /// Normalised, or short of a constant that the two laws share. NaN if there is no density.
    fn ln_density(&mut self, x: &[f64]) -> f64;
}

/// A fresh key, which costs `rng` one number however much is drawn from it.
pub fn fork(rng: &mut Stream) -> Key {
    Key::new(rng.uniform().to_bits())
}

/// Draws `x` from `p` and `y` from `q`, each exactly.
///
/// If the log densities differ by less than `reach` at a separate draw, the two are equal with
/// the largest possible probability, and independent otherwise. Laws farther apart are drawn with
/// the same random numbers, which brings the copies nearer without risking a jump.
pub fn couple<L: Law>(
    [p, q]: [&mut L; 2],
    [x, y]: [&mut [f64]; 2],
    reach: f64,
    key: Key,
) -> Result<(), StepError> {
    let rng = &mut key.stream();
    let is_near = reach > 0.0 && {
        let mut probe = SmallVec::<[f64; 8]>::from_slice(x);
        p.draw(&mut probe, rng)?;
        (p.ln_density(&probe) - q.ln_density(&probe)).abs() < reach
    };
    if !is_near {
        p.draw(x, &mut rng.clone())?;
        return q.draw(y, rng);
    }
    p.draw(x, rng)?;
    if p.ln_density(x) - rng.exponential() <= q.ln_density(x) {
        y.copy_from_slice(x);
        return Ok(());
    }
    for _ in 0..LONGEST_SEARCH {
        q.draw(y, rng)?;
        if !(q.ln_density(y) - rng.exponential() <= p.ln_density(y)) {
            return Ok(());
        }
    }
    Err(StepError::new(
        "a maximal coupling found no draw: a conditional's density is not normalised",
    ))
}
