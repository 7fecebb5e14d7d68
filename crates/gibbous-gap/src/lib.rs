//! Estimates of a chain's spectral gap from its draws.
