//! Pair-update chains on the simplex and narrow tables, and their couplings.
