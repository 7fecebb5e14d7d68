//! Asymptotic variances of the coordinates' averages.

use crate::analysis::Analysis;
use crate::rate::LARGE;
use crate::solve::{Operator, linear};
use crate::{Target, Variance};

/// The work spent by default, in about nanoseconds.
const BUDGET: f64 = 1e9;
/// The work spent on each coordinate when all are asked for.
const BUDGET_EACH: f64 = 1e11;
/// A target with more coordinates than this gets only a few by default, and a large one none.
const MANY: usize = 2000;
const FEW: usize = 4;

impl Analysis<'_> {
    /// The variances of all the coordinates if `all`, or else of as many of `order` as are cheap.
    pub(crate) fn variances(&self, order: &[usize], reversible: bool, all: bool) -> Vec<Variance> {
        let count = match order.len() {
            count if all || count <= MANY => count,
            count if count <= LARGE => FEW,
            _ => 0,
        };
        let mut budget = BUDGET;
        let find = |&i: &usize| {
            if all {
                budget = BUDGET_EACH;
            }
            Some((i, self.variance(i, reversible, &mut budget)?))
        };
        let mut found: Vec<_> = order[..count].iter().map_while(find).collect();
        found.sort_by_key(|&(i, _)| i);
        found.into_iter().map(|(_, variance)| variance).collect()
    }

    fn variance(&self, i: usize, reversible: bool, budget: &mut f64) -> Option<Variance> {
        let mut operator = self.defect();
        // A solve takes tens of products, so there is no point in starting one with less.
        let can_solve = *budget > 40.0 * operator.work();
        let f = match self.target {
            Target::Finite(finite) => can_solve.then(|| finite.coordinate(i))?,
            Target::Gaussian(gaussian) => {
                let (f, work) = (*budget > 0.0).then(|| gaussian.coordinate(i))?.ok()?;
                *budget -= work;
                f
            }
        };
        let stationary = operator.inner(&f, &f);
        let direct = match self.target {
            Target::Gaussian(gaussian) => gaussian.direct_variance(self.plan, &f, stationary),
            Target::Finite(_) => (stationary == 0.0).then_some(0.0),
        };
        let asymptotic = direct.or_else(|| {
            let h = can_solve.then(|| linear::solve(&mut operator, &f, reversible, budget))??;
            Some(2.0 * operator.inner(&f, &h) - stationary)
        })?;
        Some(Variance {
            name: self.target.names()[i].clone(),
            stationary,
            asymptotic,
        })
    }
}
