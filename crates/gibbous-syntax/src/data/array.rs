//! Numbers with a shape.

/// A variable's values.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// A scalar has the shape `[1]`.
    pub dims: Vec<usize>,
    /// Column-major: the first index runs fastest. NaN is missing.
    pub values: Vec<f64>,
}

impl Array {
    pub(super) fn vector(values: Vec<f64>) -> Self {
        Self {
            dims: vec![values.len()],
            values,
        }
    }

    /// Reorders `rows`, in which the last index runs fastest. It must fill `dims` exactly.
    pub(super) fn from_row_major(dims: Vec<usize>, rows: Vec<f64>) -> Self {
        // Each axis that matters, fastest first, with its stride in `rows`.
        let mut stride = rows.len();
        let axes: Vec<(usize, usize)> = (dims.iter().filter(|&&extent| extent > 1))
            .map(|&extent| {
                stride /= extent;
                (extent, stride)
            })
            .collect();
        if axes.len() < 2 {
            return Self { dims, values: rows };
        }
        let mut index = vec![0; axes.len()];
        let mut offset = 0;
        let mut values = Vec::with_capacity(rows.len());
        while values.len() < rows.len() {
            values.push(rows[offset]);
            for (position, &(extent, stride)) in index.iter_mut().zip(&axes) {
                *position += 1;
                offset += stride;
                if *position < extent {
                    break;
                }
                *position = 0;
                offset -= extent * stride;
            }
        }
        Self { dims, values }
    }
}

/// The number of elements in a shape, or `usize::MAX` if that overflows.
pub(super) fn element_count(dims: &[usize]) -> usize {
    dims.iter()
        .fold(1, |count, &extent| count.saturating_mul(extent))
}
