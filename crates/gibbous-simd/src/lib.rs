//! Elementary functions on SIMD lanes, chosen at run time.
