//! Spectra and mixing times of Gibbs scans.
