//! Chooses an instruction set, and compiles tasks for each.

use std::sync::LazyLock;

use fearless_simd::{Simd, SimdBase, f64x8};

use crate::scalar::Scalar;
use crate::vector::Vector;
use crate::{One, WIDTH, Wide};

/// A token for an instruction set, and the only source of lanes.
pub trait Isa: Copy {
    /// Eight lanes.
    type Wide: Wide;
    /// One lane, which rounds exactly as the eight do.
    type One: One;

    /// `x` in every lane.
    fn wide(self, x: f64) -> Self::Wide;
    /// One element of `x` in each lane.
    fn load(self, x: &[f64; WIDTH]) -> Self::Wide;
    /// `x` as a single lane.
    fn one(self, x: f64) -> Self::One;
}

/// A computation that is compiled once for each instruction set.
pub trait Task {
    /// What the computation returns.
    type Output;

    /// Mark this `#[inline(always)]`, or it cannot use the instructions of `isa`.
    fn run<I: Isa>(self, isa: I) -> Self::Output;
}

/// Runs `task` with the best of AVX-512, AVX2 and the target's baseline.
///
/// Setting `GIBBOUS_SIMD` to `avx2` or `baseline` caps the level. It is read
/// once, and other values are ignored.
#[inline]
pub fn dispatch<T: Task>(task: T) -> T::Output {
    CHOSEN.run(task)
}

/// The level that [`dispatch`] uses: `avx512`, `avx2` or `baseline`.
pub fn level_name() -> &'static str {
    CHOSEN.name()
}

static CHOSEN: LazyLock<Level> =
    LazyLock::new(|| Level::best(std::env::var("GIBBOUS_SIMD").ok().as_deref()));

#[derive(Clone, Copy)]
pub(crate) enum Level {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
}

impl Level {
    /// The levels of this CPU, weakest first.
    pub(crate) fn available() -> impl Iterator<Item = Self> {
        [
            Some(Self::Baseline),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx512().map(Self::Avx512),
        ]
        .into_iter()
        .flatten()
    }

    pub(crate) fn best(cap: Option<&str>) -> Self {
        let capped = Self::available().find(|level| Some(level.name()) == cap);
        capped
            .or(Self::available().last())
            .unwrap_or(Self::Baseline)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
        }
    }

    #[inline(always)]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self {
            Self::Baseline => run_baseline(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => run_fused(simd, task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => run_fused(simd, task),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn run_fused<S: Simd, T: Task>(simd: S, task: T) -> T::Output {
    simd.vectorize(
        #[inline(always)]
        move || task.run(Token::<S, true>(simd)),
    )
}

/// Out of line, so that callers do not carry a copy of the task that they
/// will rarely run.
#[inline(never)]
fn run_baseline<T: Task>(task: T) -> T::Output {
    #[cfg(target_arch = "x86_64")]
    let simd = fearless_simd::Level::baseline()
        .as_sse2()
        .expect("x86-64 includes SSE2");
    #[cfg(target_arch = "aarch64")]
    let simd = fearless_simd::Level::baseline()
        .as_neon()
        .expect("AArch64 includes NEON");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let simd = fearless_simd::Fallback::new();
    // An emulated fused multiply-add is ten times slower than a plain one.
    task.run(Token::<_, { cfg!(target_arch = "aarch64") }>(simd))
}

#[derive(Clone, Copy)]
struct Token<S, const FUSED: bool>(S);

impl<S: Simd, const FUSED: bool> Isa for Token<S, FUSED> {
    type Wide = Vector<S, FUSED>;
    type One = Scalar<FUSED>;

    #[inline(always)]
    fn wide(self, x: f64) -> Self::Wide {
        Vector(self.0.splat_f64x8(x))
    }

    #[inline(always)]
    fn load(self, x: &[f64; WIDTH]) -> Self::Wide {
        Vector(f64x8::load_array_ref(self.0, x))
    }

    #[inline(always)]
    fn one(self, x: f64) -> Self::One {
        Scalar(x)
    }
}
