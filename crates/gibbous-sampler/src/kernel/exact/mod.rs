//! Exact draws from conditionals of a known family, given their statistics.

mod beta;
mod dirichlet;
mod fallback;
mod gamma;
mod normal;
mod prior;
mod wishart;

use gibbous_coupling::{Law, couple};
use gibbous_expr::{Id, Value};
use gibbous_graph::Model;
use gibbous_math::{Key, Stream, Univariate};
use gibbous_scan::StepError;
use smallvec::SmallVec;

pub(crate) use self::beta::Beta;
pub(crate) use self::dirichlet::Dirichlet;
pub(crate) use self::gamma::Gamma;
pub(crate) use self::normal::{MultivariateNormal, Normal};
pub(crate) use self::prior::Prior;
pub(crate) use self::wishart::Wishart;
use super::{Coupling, ExactKernel, ExactLanes, Kernel, Target, Turn};
use crate::algebra::{Lane, Local, Refusal};
use crate::state::{Scratch, carve};

/// One lane of a conditional in the making.
pub(crate) struct View<'a, 'm> {
    pub(crate) model: &'m Model,
    pub(crate) local: &'a mut Local<'m>,
    pub(crate) number: usize,
    pub(crate) lane: &'a Lane<'a>,
}

impl View<'_, '_> {
    /// Adds up the coefficients by the statistic that `classify` gives each basis.
    /// One past the last statistic drops a term that is constant on the support.
    fn gather(
        &mut self,
        count: usize,
        why: &'static str,
        classify: impl Fn(&Local, Id) -> Option<usize>,
    ) -> Result<Vec<Value>, Refusal> {
        let mut parts = vec![Vec::new(); count + 1];
        for term in self.local.terms(self.number) {
            parts[classify(self.local, term.basis).ok_or(Refusal::at(term, why))?]
                .push(term.coefficient);
        }
        Ok(parts
            .into_iter()
            .take(count)
            .map(|parts| self.local.graph_mut().sum(parts))
            .collect())
    }
}

/// An exponential family, or any law whose parameters can be computed.
pub(crate) trait Family: Copy + Send + Sync + 'static {
    /// A lane's statistics, which add up over shares of its factors.
    fn statistics(self, view: &mut View) -> Result<Vec<Value>, Refusal>;

    /// Redraws `x`. The statistics may be overwritten.
    fn draw(self, statistics: &mut [f64], bounds: [f64; 2], x: &mut [f64], rng: &mut Stream);

    fn ln_density(self, statistics: &mut [f64], bounds: [f64; 2], x: &[f64]) -> f64;
}

macro_rules! families {
    ($($family:ident $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum AnyFamily {
            $($family($family)),*
        }

        impl AnyFamily {
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(AnyFamily::$family(_) => $name),*
                }
            }

            pub(crate) fn statistics(self, view: &mut View) -> Result<Vec<Value>, Refusal> {
                match self {
                    $(AnyFamily::$family(family) => family.statistics(view)),*
                }
            }

            /// `statistics` is how many each lane has.
            pub(crate) fn kernel(self, target: Target, statistics: usize) -> Box<dyn Kernel> {
                match self {
                    $(AnyFamily::$family(family) => Box::new(Exact { family, target, statistics })),*
                }
            }
        }
    };
}

families! {
    Normal "normal",
    MultivariateNormal "multivariate normal",
    Gamma "gamma",
    Beta "beta",
    Dirichlet "Dirichlet",
    Wishart "Wishart",
    Prior "truncated prior",
}

struct Exact<F> {
    family: F,
    target: Target,
    statistics: usize,
}

impl<F: Family> Exact<F> {
    /// The values, bounds and statistics of all lanes.
    #[inline]
    fn compute<'a>(&self, values: &[f64], scratch: &'a mut Scratch) -> [&'a mut [f64]; 3] {
        let (lanes, width, count) = (self.target.lanes, self.target.width(), self.statistics);
        let [point, bounds, statistics] = carve(
            &mut scratch.numbers,
            [lanes * width, 2 * lanes, lanes * count],
        );
        self.target.read(values, point);
        self.target
            .compute(values, &mut scratch.memory, bounds, statistics);
        [point, bounds, statistics]
    }

    /// Visits each lane's statistics, bounds and values, and returns the values.
    #[inline]
    fn for_each_lane<'a>(
        &self,
        values: &[f64],
        scratch: &'a mut Scratch,
        mut visit: impl FnMut(&mut [f64], [f64; 2], &mut [f64]),
    ) -> &'a [f64] {
        let (lanes, width, count) = (self.target.lanes, self.target.width(), self.statistics);
        let [point, bounds, statistics] = self.compute(values, scratch);
        for lane in 0..lanes {
            let bounds = [bounds[2 * lane], bounds[2 * lane + 1]];
            visit(
                &mut statistics[lane * count..][..count],
                bounds,
                &mut point[lane * width..][..width],
            );
        }
        point
    }
}

impl<F: Family> ExactKernel for Exact<F> {
    fn draw(&self, values: &mut [f64], scratch: &mut Scratch, rng: &mut Stream) {
        let point = self.for_each_lane(values, scratch, |statistics, bounds, x| {
            self.family.draw(statistics, bounds, x, rng)
        });
        self.target.write(point, values);
    }

    fn ln_density(&self, values: &[f64], scratch: &mut Scratch) -> f64 {
        let mut total = 0.0;
        self.for_each_lane(values, scratch, |statistics, bounds, x| {
            total += self.family.ln_density(statistics, bounds, x)
        });
        total
    }
}

/// One lane's conditional.
struct Member<'a, F> {
    family: F,
    statistics: &'a [f64],
    bounds: [f64; 2],
}

/// Statistics that a family may overwrite.
type Spare = SmallVec<[f64; 16]>;

impl<F: Family> Law for Member<'_, F> {
    fn draw(&mut self, x: &mut [f64], rng: &mut Stream) -> Result<(), StepError> {
        let statistics = &mut Spare::from_slice(self.statistics);
        self.family.draw(statistics, self.bounds, x, rng);
        Ok(())
    }

    fn ln_density(&mut self, x: &[f64]) -> f64 {
        let statistics = &mut Spare::from_slice(self.statistics);
        self.family.ln_density(statistics, self.bounds, x)
    }
}

impl<F: Family> Coupling for Exact<F> {
    fn update_pair(&self, pair: [Turn; 2], key: Key, reach: f64) -> Result<(), StepError> {
        let (width, count) = (self.target.width(), self.statistics);
        let mut copies = pair.map(|turn| (self.compute(turn.values, turn.scratch), turn.values));
        for lane in 0..self.target.lanes {
            let [(mut p, x), (mut q, y)] =
                copies.each_mut().map(|([point, bounds, statistics], _)| {
                    let law = Member {
                        family: self.family,
                        statistics: &statistics[lane * count..][..count],
                        bounds: [bounds[2 * lane], bounds[2 * lane + 1]],
                    };
                    (law, &mut point[lane * width..][..width])
                });
            // Equal laws need no densities.
            let is_equal = (p.statistics, p.bounds) == (q.statistics, q.bounds);
            let reach = if is_equal { 0.0 } else { reach };
            couple([&mut p, &mut q], [x, y], reach, key.with(lane as u64))?;
        }
        for ([point, ..], values) in copies {
            self.target.write(point, values);
        }
        Ok(())
    }

    fn uses_reach(&self) -> bool {
        true
    }
}

impl<F: Family> ExactLanes for Exact<F> {
    fn target(&self) -> &Target {
        &self.target
    }

    fn evaluations(&self) -> usize {
        0
    }
}

fn truncated_ln_density(law: Univariate, x: f64, [low, high]: [f64; 2], parameters: &[f64]) -> f64 {
    if x < low || x > high {
        return f64::NEG_INFINITY;
    }
    law.ln_density(x, parameters) - law.ln_mass_between(low, high, parameters)
}

/// Takes a draw unless rounding has put it outside the open interval, as it can a narrow one.
#[inline]
fn keep_if_inside(x: &mut f64, draw: f64, [low, high]: [f64; 2]) {
    if low < draw && draw < high {
        *x = draw;
    }
}
