//! Draw uniformly from the simplex.
