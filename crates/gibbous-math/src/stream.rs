//! Random streams, named by keys.

use std::convert::Infallible;

use rand::{Rng, RngExt, TryRng};
use rand_distr::{Binomial, Exp1, Poisson, StandardNormal};

use crate::special::ilogit;

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// Beyond this a count's skew, and the gaps between counts, are too small to observe.
const HUGE_COUNT: f64 = 1e15;

/// The SplitMix64 finaliser: a bijection in which each input bit affects every output bit.
#[inline]
fn mix(z: u64) -> u64 {
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The name of a stream: a seed followed by a path, such as chain, iteration and step.
///
/// Draws depend on the key alone, so neither threads nor restarts can change them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    pub fn new(seed: u64) -> Key {
        Key(0).with(seed)
    }

    /// Extends the path. Distinct parts give distinct keys.
    #[inline]
    #[must_use]
    pub fn with(self, part: u64) -> Key {
        // The rotation treats key and part differently, so they cannot cancel or commute.
        Key(mix(
            self.0.rotate_left(23) ^ mix(part.wrapping_add(GOLDEN_RATIO))
        ))
    }

    /// A finite number that stands for the key, for code that handles only numbers.
    #[inline]
    pub fn as_number(self) -> f64 {
        f64::from_bits(self.0 >> 2)
    }

    /// The key that a number from [`as_number`](Self::as_number) names.
    #[inline]
    pub fn from_number(number: f64) -> Key {
        Key(number.to_bits())
    }

    #[inline]
    pub fn stream(self) -> Stream {
        Stream([1u64, 2, 3, 4].map(|k| mix(self.0.wrapping_add(GOLDEN_RATIO.wrapping_mul(k)))))
    }
}

/// A xoshiro256++ generator (Blackman and Vigna 2021), with the standard variates that other draws
/// are built from. It is written out because every step seeds one, and a library's seeding
/// doubled the overhead of a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stream([u64; 4]);

impl Stream {
    /// Uniform, strictly between 0 and 1.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        ((self.next_u64() >> 12) as f64 + 0.5) * f64::EPSILON
    }

    #[inline]
    pub fn normal(&mut self) -> f64 {
        self.sample(StandardNormal)
    }

    #[inline]
    pub fn exponential(&mut self) -> f64 {
        self.sample(Exp1)
    }

    /// Uniform on `0..n`, with a bias of at most `n / 2^64`.
    #[inline]
    pub fn below(&mut self, n: usize) -> usize {
        ((u128::from(self.next_u64()) * n as u128) >> 64) as usize
    }

    /// Gamma with rate 1, never 0.
    #[inline]
    pub fn gamma(&mut self, shape: f64) -> f64 {
        if shape >= 1.0 {
            return self.marsaglia_tsang(shape);
        }
        let draw = self.marsaglia_tsang(shape + 1.0) * (-self.exponential() / shape).exp();
        if draw < f64::MIN_POSITIVE {
            f64::MIN_POSITIVE
        } else {
            draw
        }
    }

    /// The log of a gamma variate, right even where the variate itself would underflow.
    #[inline]
    pub fn ln_gamma_variate(&mut self, shape: f64) -> f64 {
        if shape >= 1.0 {
            return self.marsaglia_tsang(shape).ln();
        }
        let draw = self.marsaglia_tsang(shape + 1.0).ln() - self.exponential() / shape;
        draw.clamp(f64::MIN, f64::MAX)
    }

    /// Gamma for `shape >= 1`. Marsaglia and Tsang (2000), ACM TOMS 26, 363-372.
    #[inline]
    fn marsaglia_tsang(&mut self, shape: f64) -> f64 {
        let d = shape - 1.0 / 3.0;
        if !(d > 0.0 && d.is_finite()) {
            // The loop would never accept.
            return f64::NAN;
        }
        let c = (9.0 * d).sqrt().recip();
        loop {
            let z = self.normal();
            let root = 1.0 + c * z;
            if root <= 0.0 {
                continue;
            }
            let (cube, z2, u) = (root * root * root, z * z, self.uniform());
            if u < 1.0 - 0.0331 * z2 * z2 || u.ln() < 0.5 * z2 + d * (1.0 - cube + cube.ln()) {
                return d * cube;
            }
        }
    }

    /// Beta, strictly between 0 and 1.
    #[inline]
    pub fn beta(&mut self, a: f64, b: f64) -> f64 {
        // With these shapes a gamma variate underflows less than once in 1e30 draws.
        let draw = if a >= 0.1 && b >= 0.1 {
            let x = self.gamma(a);
            x / (x + self.gamma(b))
        } else {
            ilogit(self.ln_gamma_variate(a) - self.ln_gamma_variate(b))
        };
        draw.clamp(f64::MIN_POSITIVE, 1.0_f64.next_down())
    }

    #[inline]
    pub fn poisson(&mut self, mean: f64) -> f64 {
        if (0.0..12.0).contains(&mean) {
            let (mut count, mut mass, mut u) = (0.0, (-mean).exp(), self.uniform());
            // The second test stops the walk if rounding leaves `u` above the total mass.
            while u > mass && mass > 1e-18 {
                u -= mass;
                count += 1.0;
                mass *= mean / count;
            }
            count
        } else if mean > HUGE_COUNT {
            (mean + mean.sqrt() * self.normal()).round()
        } else {
            Poisson::new(mean).map_or(f64::NAN, |law| self.sample(law))
        }
    }

    /// The number of successes in `n` trials.
    #[inline]
    pub fn binomial(&mut self, n: f64, p: f64) -> f64 {
        if n <= 8.0 {
            (0..n as u32)
                .map(|_| u32::from(self.uniform() < p))
                .sum::<u32>()
                .into()
        } else if n > HUGE_COUNT {
            self.huge_binomial(n, p)
        } else {
            Binomial::new(n as u64, p).map_or(f64::NAN, |law| self.sample(law) as f64)
        }
    }

    /// Halves the trials by drawing the median of their uniforms, until few enough are left.
    #[cold]
    fn huge_binomial(&mut self, mut n: f64, mut p: f64) -> f64 {
        if !n.is_finite() {
            return f64::NAN;
        }
        let mut successes = 0.0;
        while n > HUGE_COUNT {
            let rank = (0.5 * n).ceil();
            let median = self.beta(rank, n + 1.0 - rank);
            if median < p {
                successes += rank;
                (n, p) = (n - rank, (p - median) / (1.0 - median));
            } else {
                (n, p) = (rank - 1.0, p / median);
            }
        }
        successes + self.binomial(n, p)
    }

    /// An index with probability proportional to its weight; never that of a zero weight.
    /// Some weight must be positive.
    #[inline]
    pub fn weighted(&mut self, weights: &[f64]) -> usize {
        let mut remaining = self.uniform() * weights.iter().sum::<f64>();
        for (index, weight) in weights.iter().enumerate() {
            remaining -= weight;
            if remaining < 0.0 {
                return index;
            }
        }
        // Rounding left a sliver over.
        weights
            .iter()
            .rposition(|&weight| weight > 0.0)
            .unwrap_or(0)
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.next_u64() >> 32) as u32)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let [a, b, c, d] = self.0;
        self.0 = [
            a ^ d ^ b,
            b ^ c ^ a,
            c ^ a ^ (b << 17),
            (d ^ b).rotate_left(45),
        ];
        Ok(a.wrapping_add(d).rotate_left(23).wrapping_add(a))
    }

    #[inline]
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        for chunk in bytes.chunks_mut(8) {
            chunk.copy_from_slice(&self.next_u64().to_le_bytes()[..chunk.len()]);
        }
        Ok(())
    }
}
