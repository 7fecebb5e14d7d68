//! Sharing the work of planning a large model among threads.

use rayon::prelude::*;

/// Maps on the present thread pool if the work `is_large`, which small models never start.
pub(crate) fn map_in_order<T: Sync, R: Send>(
    items: &[T],
    is_large: bool,
    map: impl Fn(&T) -> R + Send + Sync,
) -> Vec<R> {
    if is_large {
        items.par_iter().map(map).collect()
    } else {
        items.iter().map(map).collect()
    }
}

/// A program covers about this many factors, so that building and running it stay in cache.
pub(crate) const FACTORS_PER_PART: usize = 8192;
