//! Draw contingency tables with given margins, or test one for independence.
