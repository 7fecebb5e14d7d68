//! A bound on total variation from drift and minorisation conditions.

use crate::Error;

/// A drift condition, and a minorisation on one of its level sets, for a kernel `Q`.
///
/// Some function `V >= 0` has `QV <= contraction * V + offset`, and some law `nu` has
/// `Q(x, .) >= overlap * nu` wherever `V(x) <= level`.
///
/// Rosenthal (1995), Minorization conditions and convergence rates for Markov chain Monte Carlo,
/// JASA 90, 558-566, Theorem 12.
#[derive(Clone, Copy, Debug)]
pub struct Drift {
    contraction: f64,
    offset: f64,
    level: f64,
    overlap: f64,
}

impl Drift {
    /// Fails unless `contraction` is in [0, 1), `overlap` is in (0, 1), `offset` is positive and
    /// `level` is finite and above `2 * offset / (1 - contraction)`.
    pub fn new(contraction: f64, offset: f64, level: f64, overlap: f64) -> Result<Self, Error> {
        let least = 2.0 * offset / (1.0 - contraction);
        let problem = if !(0.0..1.0).contains(&contraction) {
            format!("the contraction must be at least 0 and below 1, not {contraction}")
        } else if !(offset > 0.0) {
            format!("the offset must be positive, not {offset}")
        } else if !(level > least && level.is_finite()) {
            format!("the level must be finite and above {least}, not {level}")
        } else if !(overlap > 0.0 && overlap < 1.0) {
            format!("the overlap must be between 0 and 1, not {overlap}")
        } else {
            return Ok(Self {
                contraction,
                offset,
                level,
                overlap,
            });
        };
        Err(Error::Invalid(problem))
    }

    /// Logarithms: of the chance of missing one try at coupling, of the contraction of a pair
    /// outside the level set, and of what one try undoes of that.
    fn exponents(&self) -> [f64; 3] {
        let Self {
            contraction,
            offset,
            level,
            overlap,
        } = *self;
        let outside = ((2.0 * offset - (1.0 - contraction) * level) / (1.0 + level)).ln_1p();
        let inside = (2.0 * (contraction * level + offset)).ln_1p();
        [(-overlap).ln_1p(), outside, inside - outside]
    }

    /// The factor by which the bound falls in each iteration, in the long run.
    pub fn rate(&self) -> f64 {
        let [miss, outside, undone] = self.exponents();
        (miss * outside / (miss - undone)).exp()
    }

    /// A bound on the total variation from the target after `iterations`, from a start at which
    /// `V` is `start`. The theorem's free parameter is at its best. Never above 1.
    pub fn distance(&self, start: f64, iterations: u64) -> f64 {
        let [miss, outside, undone] = self.exponents();
        let size = 1.0 + self.offset / (1.0 - self.contraction) + start;
        let away = size.ln() + iterations as f64 * outside;
        // The bound is convex in the number of tries, and least where its two slopes cancel.
        let tries =
            (((-miss / undone).ln() - away) / (undone - miss)).clamp(0.0, iterations as f64);
        let bound = (tries * miss).exp() + (away + tries * undone).exp();
        if start >= 0.0 { bound.min(1.0) } else { 1.0 }
    }

    /// The fewest iterations whose [`distance`](Self::distance) is at most `epsilon`, if a `u64`
    /// can count them.
    pub fn mixing_time(&self, start: f64, epsilon: f64) -> Option<u64> {
        let suffices = |iterations| epsilon > 0.0 && self.distance(start, iterations) <= epsilon;
        let (mut low, mut high) = (0, u64::MAX);
        while low < high {
            let middle = low.midpoint(high);
            if suffices(middle) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        suffices(low).then_some(low)
    }
}
