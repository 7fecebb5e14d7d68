//! Functions of whole arrays, and others that are not built from elementwise operations.

use gibbous_math::{Key, Multivariate, Univariate, linalg};
use smallvec::SmallVec;

use crate::{Population, Series};

/// Each takes a few flat arrays. Scalar arguments share the first array, in the order given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Inverse,
    LnDet,
    MatrixExp,
    /// `[rows]`, then the two matrices.
    MatrixProduct,
    Sort,
    Rank,
    Order,
    /// `[x]`, the abscissae, the ordinates.
    Interpolate,
    /// Positions from 1, and a weight for each: the total weight at each position.
    Tally,
    /// `[x, digits]`, with ties to even.
    RoundTo,
    /// `[x, parameters..]`.
    LnDensity(Univariate),
    /// `[x, parameters..]`.
    Cdf(Univariate),
    /// `[probability, parameters..]`.
    Quantile(Univariate),
    /// `[low, high, parameters..]`.
    LnMass(Univariate),
    /// `[key, label, low, high, parameters..]`: a draw that depends on nothing else.
    Draw(Univariate),
    /// `[key, label]`, then the parameters.
    DrawArray(Multivariate),
    /// The two results of [`Series::sum`], of which only the first has derivatives.
    Series(Series),
    /// The rates and counts of a [`Population`]: its log probability, and that one's derivatives.
    Population,
}

fn side(matrix: &[f64]) -> usize {
    matrix.len().isqrt()
}

impl Function {
    /// Fills `out`, with NaN where the arguments are invalid.
    #[inline(never)]
    pub fn apply(self, arguments: &[&[f64]], out: &mut [f64]) {
        let first = arguments[0];
        match self {
            Function::Inverse => {
                if !linalg::inverse_into(first, side(first), out) {
                    out.fill(f64::NAN);
                }
            }
            Function::LnDet => out[0] = linalg::ln_det(first, side(first)).unwrap_or(f64::NAN),
            Function::MatrixExp => linalg::exp_into(first, side(first), out),
            Function::MatrixProduct => {
                let rows = first[0] as usize;
                let inner = arguments[1].len() / rows;
                linalg::multiply_into(
                    arguments[1],
                    arguments[2],
                    rows,
                    inner,
                    out.len() / rows,
                    out,
                );
            }
            Function::Sort | Function::Rank | Function::Order => self.arrange(first, out),
            Function::Interpolate => out[0] = interpolate(first[0], arguments[1], arguments[2]),
            Function::Tally => {
                out.fill(0.0);
                for (&position, weight) in first.iter().zip(arguments[1]) {
                    if let Some(total) = out.get_mut((position as usize).wrapping_sub(1)) {
                        *total += weight;
                    }
                }
            }
            Function::DrawArray(law) => match law.check(&arguments[1..]) {
                Ok(()) => law.draw(&arguments[1..], &mut key(first).stream(), out),
                Err(_) => out.fill(f64::NAN),
            },
            Function::Series(series) => out.copy_from_slice(&series.sum(first)),
            Function::Population => {
                let (rates, counts) = (first, arguments[1]);
                Population { rates, counts }.evaluate(out);
            }
            _ => out[0] = self.apply_to_scalars(first),
        }
    }

    /// Whether it takes only a few scalars, and gives one.
    pub(crate) fn is_scalar(self) -> bool {
        use Function::{Cdf, Draw, LnDensity, LnMass, Quantile, RoundTo};
        matches!(
            self,
            RoundTo | LnDensity(_) | Cdf(_) | Quantile(_) | LnMass(_) | Draw(_)
        )
    }

    #[inline]
    pub(crate) fn apply_to_scalars(self, x: &[f64]) -> f64 {
        match self {
            Function::RoundTo => round_to(x[0], x[1]),
            Function::LnDensity(law) => law.ln_density(x[0], &x[1..]),
            Function::Cdf(law) => law.cdf(x[0], &x[1..]),
            Function::Quantile(law) => law.quantile(x[0], &x[1..]),
            Function::LnMass(law) => law.ln_mass_between(x[0], x[1], &x[2..]),
            Function::Draw(law) => match (x[2], x[3], &x[4..]) {
                (low, high, parameters) if !(low <= high) || law.check(parameters).is_err() => {
                    f64::NAN
                }
                (f64::NEG_INFINITY, f64::INFINITY, parameters) => {
                    law.draw(parameters, &mut key(x).stream())
                }
                (low, high, parameters) => {
                    law.draw_between(low, high, parameters, &mut key(x).stream())
                }
            },
            _ => unreachable!("{self:?} takes arrays"),
        }
    }

    fn arrange(self, values: &[f64], out: &mut [f64]) {
        if values.iter().any(|x| x.is_nan()) {
            return out.fill(f64::NAN);
        }
        let mut order: SmallVec<[u32; 32]> = (0..values.len() as u32).collect();
        // Adding zero merges the two signs of zero; the stable sort leaves ties in position.
        order.sort_by(|&a, &b| (values[a as usize] + 0.0).total_cmp(&(values[b as usize] + 0.0)));
        for (place, &from) in order.iter().enumerate() {
            match self {
                Function::Sort => out[place] = values[from as usize],
                Function::Rank => out[from as usize] = (place + 1) as f64,
                _ => out[place] = f64::from(from + 1),
            }
        }
    }
}

#[inline]
fn key(arguments: &[f64]) -> Key {
    Key::from_number(arguments[0]).with(arguments[1].to_bits())
}

fn interpolate(x: f64, xs: &[f64], ys: &[f64]) -> f64 {
    if x.is_nan() || !xs.is_sorted_by(|a, b| a < b) {
        return f64::NAN;
    }
    match xs.partition_point(|&knot| knot <= x) {
        0 => ys[0],
        i if i == xs.len() => ys[i - 1],
        i => ys[i - 1] + (ys[i] - ys[i - 1]) * (x - xs[i - 1]) / (xs[i] - xs[i - 1]),
    }
}

fn round_to(x: f64, digits: f64) -> f64 {
    let unit = 10f64.powf(digits.abs());
    if digits < 0.0 {
        (x / unit).round_ties_even() * unit
    } else {
        (x * unit).round_ties_even() / unit
    }
}
