//! Random contingency tables with fixed margins, and exact tests.
