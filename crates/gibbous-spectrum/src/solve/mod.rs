//! Krylov methods for the defect `G = I - Q + Π` of a scan.
//!
//! The eigenvalue `g` of `G` stands for `1 - g`. Working with `G` keeps a tiny gap accurate.

pub(crate) mod arnoldi;
mod basis;
pub(crate) mod lanczos;
pub(crate) mod linear;
mod schur;
pub(crate) mod vector;

pub(crate) use num_complex::Complex64 as Complex;

/// A linear map on a space with an inner product.
pub(crate) trait Operator {
    fn len(&self) -> usize;

    fn apply(&mut self, x: &[f64], out: &mut [f64]);

    /// The vector whose dot product with `y` is the inner product of `x` and `y`.
    fn lower<'a>(&self, x: &'a [f64], room: &'a mut Vec<f64>) -> &'a [f64];

    /// The work of one product, in about nanoseconds. It is counted, never timed.
    fn work(&self) -> f64;

    fn inner(&self, x: &[f64], y: &[f64]) -> f64 {
        vector::dot(self.lower(x, &mut Vec::new()), y)
    }

    fn norm(&self, x: &[f64]) -> f64 {
        self.inner(x, x).max(0.0).sqrt()
    }
}

/// When an eigensolver stops.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// How many eigenvalues must converge.
    pub(crate) wanted: usize,
    /// The residual to reach, as a share of the eigenvalue of `G`.
    pub(crate) tolerance: f64,
    /// The products after which the first eigenvalue alone will do.
    pub(crate) patience: usize,
    pub(crate) max_products: usize,
}

impl Goal {
    /// `scale` is the size of the operator, which sets the level of rounding.
    pub(crate) fn is_met(&self, residual: f64, defect: f64, scale: f64) -> bool {
        residual <= (self.tolerance * defect).max(8.0 * f64::EPSILON * scale)
    }
}

/// The eigenvalues farthest from 1, and the first one's eigenvector.
pub(crate) struct Modes {
    pub(crate) defects: Vec<Complex>,
    /// The real part. Empty if it was not asked for.
    pub(crate) vector: Vec<f64>,
    /// Empty if the eigenvalue is real.
    pub(crate) imaginary: Vec<f64>,
    pub(crate) residual: f64,
    pub(crate) converged: bool,
    pub(crate) work: f64,
}

impl Modes {
    /// One less the largest modulus, without cancellation for a real eigenvalue.
    pub(crate) fn gap(&self) -> f64 {
        let g = self.defects[0];
        let gap = if g.im == 0.0 && g.re <= 1.0 {
            g.re
        } else {
            1.0 - modulus(g)
        };
        gap.clamp(0.0, 1.0)
    }
}

/// The modulus of the eigenvalue of `Q` that `defect` stands for.
pub(crate) fn modulus(defect: Complex) -> f64 {
    (1.0 - defect).norm()
}
