//! The unrolled model graph, and batched programs over it.
