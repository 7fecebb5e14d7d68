//! Judging one factor at given values, and saying what is wrong with it.

use gibbous_expr::Function;
use gibbous_math::{Domain, Readable, Space};
use smallvec::SmallVec;

use crate::{Law, Model};

/// Observed sums of real numbers hold to this relative precision.
const SUM_TOLERANCE: f64 = 1e-9;

fn distance_outside(x: f64, low: f64, high: f64) -> f64 {
    (low - x).max(x - high).max(0.0)
}

fn distance_from(x: f64, domain: Domain) -> f64 {
    match domain {
        Domain::Real => 0.0,
        Domain::Probability => distance_outside(x, 0.0, 1.0),
        Domain::Positive | Domain::NonNegative | Domain::Count => {
            distance_outside(x, 0.0, f64::INFINITY)
        }
    }
}

/// A factor's arguments as numbers.
pub struct Evaluated<'a> {
    model: &'a Model,
    index: u32,
    values: &'a [f64],
}

impl Model {
    /// A factor at `values`, which has a number for each node of the graph.
    pub fn factor_at<'a>(&'a self, index: u32, values: &'a [f64]) -> Evaluated<'a> {
        Evaluated {
            model: self,
            index,
            values,
        }
    }
}

impl Evaluated<'_> {
    /// The parameters of a scalar law.
    pub fn scalars(&self) -> SmallVec<[f64; 4]> {
        self.model
            .factor(self.index)
            .parameters
            .iter()
            .map(|id| self.values[id.index()])
            .collect()
    }

    /// Calls `body` with the parameters of an array law.
    pub fn with_arrays<T>(&self, body: impl FnOnce(&[&[f64]]) -> T) -> T {
        let parameters = self.model.factor(self.index).parameters.iter();
        let arrays: SmallVec<[_; 4]> = parameters
            .map(|&id| self.model.graph.elements(id, self.values))
            .collect();
        body(
            &arrays
                .iter()
                .map(Vec::as_slice)
                .collect::<SmallVec<[_; 4]>>(),
        )
    }

    pub fn bounds(&self) -> [f64; 2] {
        let bounds = self.model.factor(self.index).bounds;
        bounds.map_or([f64::NEG_INFINITY, f64::INFINITY], |bounds| {
            bounds.map(|id| self.values[id.index()])
        })
    }

    fn value(&self) -> Vec<f64> {
        self.model
            .graph
            .elements(self.model.factor(self.index).value, self.values)
    }

    /// Finite exactly where the factor holds.
    pub fn ln_density(&self) -> f64 {
        let factor = self.model.factor(self.index);
        let x = self.values[factor.value.index()];
        let holds = match factor.law {
            _ if factor.is_absorbed => true,
            Law::Scalar(law) => {
                let parameters = self.scalars();
                let ln_density = law.ln_density(x, &parameters);
                let [low, high] = self.bounds();
                return match factor.bounds {
                    None => ln_density,
                    Some(_) if !(low <= x && x <= high) => f64::NEG_INFINITY,
                    Some(_) if factor.is_censored || !law.is_proper() => ln_density,
                    Some(_) => ln_density - law.ln_mass_between(low, high, &parameters),
                };
            }
            Law::Array(law) => {
                let fits = |p: &[&[f64]]| !p.iter().any(|array| array.iter().any(|x| x.is_nan()));
                return self.with_arrays(|p| {
                    if fits(p) {
                        law.ln_density(&self.value(), p)
                    } else {
                        f64::NAN
                    }
                });
            }
            Law::Potential => return x * self.scalars()[0],
            Law::Interval => self.with_arrays(|p| {
                p[1].is_sorted()
                    && !p[0][0].is_nan()
                    && p[1].iter().filter(|&&cut| cut < p[0][0]).count() as f64 == x
            }),
            Law::Round | Law::Sum => {
                (self.computed() - x).abs() <= SUM_TOLERANCE * x.abs().max(1.0)
            }
        };
        if holds { 0.0 } else { f64::NEG_INFINITY }
    }

    /// What an observed sum or rounding comes to.
    fn computed(&self) -> f64 {
        let mut computed = [self.scalars()[0]];
        if self.model.factor(self.index).law == Law::Round {
            Function::RoundTo.apply(&[&self.scalars()], &mut computed);
        }
        computed[0]
    }

    /// How far the arguments are from any at which the factor holds; 0 if that cannot be told.
    pub fn distance(&self) -> f64 {
        let factor = self.model.factor(self.index);
        let x = self.values[factor.value.index()];
        let distance = match factor.law {
            Law::Scalar(law) => {
                let (parameters, [low, high]) = (self.scalars(), self.bounds());
                let (least, most) = law.support(&parameters);
                let strays = parameters
                    .iter()
                    .zip(law.parameters())
                    .map(|(&p, about)| distance_from(p, about.domain));
                strays.sum::<f64>()
                    + distance_outside(
                        x,
                        least.map_or(low, |end| end.max(low)),
                        most.map_or(high, |end| end.min(high)),
                    )
            }
            Law::Array(law) => self.with_arrays(|p| {
                let strays = p.iter().zip(law.parameters()).flat_map(|(array, about)| {
                    array.iter().map(|&x| distance_from(x, about.domain))
                });
                let total = match self.model.space(self.index) {
                    Space::Counts | Space::Subset => {
                        (self.value().iter().sum::<f64>() - p[p.len() - 1][0]).abs()
                    }
                    _ => 0.0,
                };
                strays.sum::<f64>() + total
            }),
            Law::Interval => self.with_arrays(|p| {
                let cut = |k: usize| p[1].get(k).copied();
                let low = (x as usize)
                    .checked_sub(1)
                    .and_then(cut)
                    .unwrap_or(f64::NEG_INFINITY);
                let disorder: f64 = p[1]
                    .windows(2)
                    .map(|pair| (pair[0] - pair[1]).max(0.0))
                    .sum();
                disorder + distance_outside(p[0][0], low, cut(x as usize).unwrap_or(f64::INFINITY))
            }),
            Law::Round | Law::Sum => (self.computed() - x).abs(),
            Law::Potential => 0.0,
        };
        if distance.is_finite() { distance } else { 0.0 }
    }

    /// Why the density is not finite, with the offending value.
    pub fn fault(&self) -> String {
        let factor = self.model.factor(self.index);
        let x = self.values[factor.value.index()];
        let list = |numbers: &[f64]| {
            numbers
                .iter()
                .map(|&x| Readable(x).to_string())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let checked =
            match factor.law {
                Law::Scalar(law) => {
                    let (parameters, [low, high]) = (self.scalars(), self.bounds());
                    law.check(&parameters)
                        .and_then(|()| law.check_value(x, &parameters))
                        .map_err(|why| why.to_string())
                        .and(if low <= x && x <= high {
                            Ok(())
                        } else {
                            Err(format!(
                                "the value must be from {} to {}, but is {}",
                                Readable(low),
                                Readable(high),
                                Readable(x)
                            ))
                        })
                }
                Law::Array(law) => self.with_arrays(|p| {
                    match p.iter().any(|array| array.iter().any(|x| x.is_nan())) {
                        true => Err("a parameter cannot be computed".to_owned()),
                        false => law
                            .check(p)
                            .and_then(|()| law.check_value(&self.value(), p))
                            .map_err(|why| why.to_string()),
                    }
                }),
                Law::Interval => self.with_arrays(|p| {
                    Err(format!(
                        "it is {x}, which does not fit {} with the cut points {}",
                        list(p[0]),
                        list(p[1])
                    ))
                }),
                Law::Potential => Ok(()),
                Law::Round | Law::Sum => Err(format!(
                    "it is {}, but its parts give {}",
                    Readable(x),
                    Readable(self.computed())
                )),
            };
        checked.err().unwrap_or_else(|| {
            let density = if self.ln_density() > 0.0 {
                "infinite"
            } else {
                "zero"
            };
            format!(
                "the density of the value {} is {density}",
                list(&self.value())
            )
        })
    }
}
