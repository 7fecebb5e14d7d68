//! Numbers aligned to cache lines, so that no vector load straddles two.

use std::ops::{Deref, DerefMut};

use gibbous_simd::WIDTH;

/// A growable buffer whose first number starts a cache line.
#[derive(Debug, Default)]
pub struct Memory {
    numbers: Vec<f64>,
    start: usize,
}

impl Memory {
    pub(super) fn from_slice(numbers: &[f64]) -> Self {
        let mut memory = Memory::default();
        memory.at_least(numbers.len())[..numbers.len()].copy_from_slice(numbers);
        memory
    }

    /// At least `len` numbers. Growing loses the contents.
    #[inline]
    pub fn at_least(&mut self, len: usize) -> &mut [f64] {
        if self.numbers.len() < self.start + len {
            self.numbers = vec![0.0; len + WIDTH];
            self.start = self
                .numbers
                .as_ptr()
                .align_offset(WIDTH * size_of::<f64>())
                .min(WIDTH);
        }
        self
    }
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        Memory::from_slice(self)
    }
}

impl Deref for Memory {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        &self.numbers[self.start..]
    }
}

impl DerefMut for Memory {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.numbers[self.start..]
    }
}
