//! The slowest mode of a graph's Laplacian.

use gibbous_math::linalg::symmetric_eigen;

/// The sum over edges of `weight * (e_i - e_j)(e_i - e_j)'`, for a connected graph.
pub(super) struct Laplacian {
    size: usize,
    edges: Vec<(usize, usize, f64)>,
}

impl Laplacian {
    pub(super) fn new(size: usize, edges: impl Iterator<Item = (usize, usize, f64)>) -> Self {
        Self {
            size,
            edges: edges.collect(),
        }
    }

    /// The least eigenvalue above 0, and its eigenvector.
    pub(super) fn slowest(&self) -> Option<(f64, Vec<f64>)> {
        let n = Some(self.size).filter(|&n| n <= 1000)?;
        let mut matrix = vec![0.0; n * n];
        for &(i, j, weight) in &self.edges {
            for (a, b) in [(i, j), (j, i)] {
                matrix[a * n + a] += weight;
                matrix[a * n + b] -= weight;
            }
        }
        let (values, vectors) = symmetric_eigen(&matrix, n)?;
        Some((values[1], vectors[n..2 * n].to_vec()))
    }
}
