//! The numbers of a factorisation.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

use faer::Col;
use faer::dyn_stack::StackReq;
use gibbous_simd::WIDTH;

/// A factor and its scratch space, for use with the [`Pattern`](crate::Pattern) that made it.
///
/// It means nothing unless the latest factorisation succeeded.
#[derive(Clone, Debug)]
pub struct Factor {
    /// The matrix is loaded here and factorised, in a layout that the method chooses.
    pub(crate) numbers: Aligned,
    /// The squared diagonal of `L`, padded with ones.
    pub(crate) pivots: Aligned,
    /// The reciprocal diagonal of `L`.
    pub(crate) scales: Aligned,
    pub(crate) work: Aligned,
    pub(crate) faer_stack: Vec<MaybeUninit<u8>>,
}

impl Factor {
    pub(crate) fn new(numbers: usize, positions: usize, stack: StackReq) -> Self {
        let ones = |length: usize| Aligned(Col::ones(length.next_multiple_of(WIDTH)));
        Self {
            numbers: ones(numbers),
            pivots: ones(positions),
            scales: ones(positions),
            work: ones(positions),
            faer_stack: vec![MaybeUninit::uninit(); stack.unaligned_bytes_required()],
        }
    }

    /// The log of the determinant of `Q`.
    pub fn ln_det(&self) -> f64 {
        const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
        const ONE: u64 = 1_f64.to_bits();
        let (mut ln_mantissas, mut exponent) = (0.0, 0);
        // Mantissas are below 2, so a product of this many cannot overflow.
        for batch in self.pivots.chunks(1000) {
            let mut products = [1.0; WIDTH];
            for chunk in batch.as_chunks::<WIDTH>().0 {
                for (product, pivot) in products.iter_mut().zip(chunk) {
                    let bits = pivot.to_bits();
                    *product *= f64::from_bits(bits & ((1 << FRACTION_BITS) - 1) | ONE);
                    exponent += (bits >> FRACTION_BITS) as i64 - (ONE >> FRACTION_BITS) as i64;
                }
            }
            ln_mantissas += products.iter().product::<f64>().ln();
        }
        ln_mantissas + exponent as f64 * std::f64::consts::LN_2
    }
}

/// What a solve or a product works on.
pub(crate) struct Operands<'a> {
    pub(crate) order: &'a [usize],
    pub(crate) factor: &'a mut Factor,
    pub(crate) input: &'a [f64],
    pub(crate) output: &'a mut [f64],
}

/// Numbers that start on a cache line, so that no vector straddles two.
#[derive(Clone, Debug)]
pub(crate) struct Aligned(Col<f64>);

impl Deref for Aligned {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        self.0.try_as_col_major().expect("contiguous").as_slice()
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        let column = self.0.try_as_col_major_mut().expect("contiguous");
        column.as_slice_mut()
    }
}
