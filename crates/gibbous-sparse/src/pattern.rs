//! Picks the cheapest method for a pattern, and runs it.

use std::sync::Arc;

use gibbous_simd::dispatch;

use crate::cost::{Cost, fill_limit};
use crate::factor::{Factor, Operands};
use crate::graph::{Lists, Tree, neighbours, positions};
use crate::ordering::reduce_fill;
use crate::schedule::{Factorize, MultiplyUpper, Schedule, SolveLower, SolveUpper};
use crate::supernodal::Supernodal;

/// How to factorise symmetric matrices `Q` with given non-zero entries, as `P Q P' = L L'`.
///
/// Methods panic if a slice has the wrong length.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The row of `Q` that each row of `L` stands for.
    order: Vec<usize>,
    /// Where each entry goes among the factor's numbers.
    places: Vec<u32>,
    diagonal_places: Vec<u32>,
    method: Method,
    cost: Cost,
}

#[derive(Clone, Debug)]
enum Method {
    Scheduled(Schedule),
    Supernodal(Arc<Supernodal>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Plan {
    Scheduled { sparse: usize, bordered: bool },
    Supernodal,
}

impl Pattern {
    /// Analyses a matrix of order `n`. `entries` are distinct `(row, column)` with
    /// `n > row >= column`, in any order. A missing diagonal entry counts as 0.
    ///
    /// `None` if [`factor_cost`](Self::factor_cost) would exceed `budget`, or the factor is too
    /// large to index.
    pub fn analyse(n: usize, entries: &[(u32, u32)], budget: f64) -> Option<Self> {
        let (graph, limit) = (neighbours(n, entries), fill_limit(n, budget));
        let (order, sparse) = reduce_fill(&graph)?;
        let whole = Tree::grow(&graph, &order, limit, |_, _| ())?;
        let head = Tree::grow(&graph, &order[..sparse], limit, |_, _| ())?;
        let mut by_level = head.by_level();
        by_level.extend(sparse..n);

        let supernodal = whole
            .counts
            .iter()
            .map(|&count| Cost::supernodal_column(count));
        let border = head
            .counts
            .iter()
            .map(|&count| Cost::column(count, n - sparse));
        let bordered = Cost::corner(n - sparse) + border.sum();
        let unbordered = (0..n).scan(Cost::default(), |before, sparse| {
            let cost = *before + Cost::corner(n - sparse);
            *before = *before + Cost::column(whole.counts[by_level[sparse]], 0);
            Some((
                Plan::Scheduled {
                    sparse,
                    bordered: false,
                },
                cost,
            ))
        });
        let (plan, cost) = [
            (
                Plan::Scheduled {
                    sparse,
                    bordered: true,
                },
                bordered,
            ),
            (Plan::Supernodal, supernodal.sum()),
        ]
        .into_iter()
        .chain(unbordered)
        .min_by(|(_, a), (_, b)| a.factor.total_cmp(&b.factor))?;

        let cost = cost + Cost::common(n, entries.len());
        if !(cost.factor <= budget) {
            return None;
        }
        let order = match plan {
            Plan::Scheduled { .. } => by_level.into_iter().map(|j| order[j]).collect(),
            Plan::Supernodal => order,
        };
        Self::build(&graph, entries, order, plan, cost)
    }

    pub(crate) fn build(
        graph: &Lists,
        entries: &[(u32, u32)],
        order: Vec<usize>,
        plan: Plan,
        cost: Cost,
    ) -> Option<Self> {
        let (method, place): (_, Box<dyn Fn(usize, usize) -> usize>) = match plan {
            Plan::Scheduled { sparse, bordered } => {
                let (schedule, place) = Schedule::new(graph, &order, sparse, bordered)?;
                (Method::Scheduled(schedule), Box::new(place))
            }
            Plan::Supernodal => {
                let (supernodal, place) = Supernodal::new(graph, &order)?;
                (Method::Supernodal(Arc::new(supernodal)), Box::new(place))
            }
        };
        let positions = positions(order.len(), &order);
        let places = entries.iter().map(|&(row, column)| {
            let (i, j) = (positions[row as usize], positions[column as usize]);
            place(i.max(j), i.min(j)) as u32
        });
        Some(Self {
            places: places.collect(),
            diagonal_places: (0..order.len()).map(|j| place(j, j) as u32).collect(),
            order,
            method,
            cost,
        })
    }

    /// The work of a factorisation, in about nanoseconds. It is counted, never timed.
    pub fn factor_cost(&self) -> f64 {
        self.cost.factor
    }

    /// The work of one triangular solve, in the same unit.
    pub fn solve_cost(&self) -> f64 {
        self.cost.solve
    }

    /// Room for a factor.
    pub fn new_factor(&self) -> Factor {
        match &self.method {
            Method::Scheduled(schedule) => schedule.new_factor(),
            Method::Supernodal(supernodal) => supernodal.new_factor(),
        }
    }

    /// Factorises `values`, given in the order of the entries. False unless they are finite and
    /// positive definite.
    pub fn factorize(&self, values: &[f64], factor: &mut Factor) -> bool {
        self.load(values, &mut factor.numbers);
        self.factorize_loaded(factor)
    }

    /// As [`factorize`](Self::factorize), but a matrix that is not positive definite has its
    /// diagonal made positive and inflated until it is. The result depends on `values` alone.
    /// False only if they are not finite.
    pub fn factorize_repaired(&self, values: &[f64], factor: &mut Factor) -> bool {
        if self.factorize(values, factor) {
            return true;
        }
        if !values.iter().all(|value| value.is_finite()) {
            return false;
        }
        let largest = values.iter().map(|value| value.abs()).fold(0.0, f64::max);
        let inflations = [1e-8, 1e-4, 1e-2, 0.1, 1.0, 10.0, 1e2, 1e4, 1e8];
        let attempts = inflations.map(|inflation| (inflation, false));
        // The last resort is the diagonal alone, which cannot fail.
        attempts
            .into_iter()
            .chain([(1.0, true)])
            .any(|(inflation, diagonal_only)| {
                let (numbers, diagonal) = (&mut *factor.numbers, &mut *factor.work);
                self.load(values, numbers);
                for (inflated, &place) in diagonal.iter_mut().zip(&self.diagonal_places) {
                    // In proportion to each entry, so that the repair does not depend on units.
                    let size = numbers[place as usize].abs();
                    let unit = if size > 0.0 { size } else { largest };
                    *inflated = (size + inflation * unit).clamp(1e-300, 1e308);
                }
                if diagonal_only {
                    numbers.fill(0.0);
                }
                for (&inflated, &place) in diagonal.iter().zip(&self.diagonal_places) {
                    numbers[place as usize] = inflated;
                }
                self.factorize_loaded(factor)
            })
    }

    /// `z = L^-1 P b`. Only the factor's scratch space changes.
    pub fn solve_lower(&self, factor: &mut Factor, b: &[f64], z: &mut [f64]) {
        let operands = self.operands(factor, b, z);
        match &self.method {
            Method::Scheduled(schedule) => dispatch(SolveLower(schedule, operands)),
            Method::Supernodal(supernodal) => supernodal.solve_lower(operands),
        }
    }

    /// `x = P' L^-T z`. Only the factor's scratch space changes.
    pub fn solve_upper(&self, factor: &mut Factor, z: &[f64], x: &mut [f64]) {
        let operands = self.operands(factor, z, x);
        match &self.method {
            Method::Scheduled(schedule) => dispatch(SolveUpper(schedule, operands)),
            Method::Supernodal(supernodal) => supernodal.solve_upper(operands),
        }
    }

    /// `z = L' P x`. Only the factor's scratch space changes.
    pub fn multiply_upper(&self, factor: &mut Factor, x: &[f64], z: &mut [f64]) {
        let operands = self.operands(factor, x, z);
        match &self.method {
            Method::Scheduled(schedule) => dispatch(MultiplyUpper(schedule, operands)),
            Method::Supernodal(supernodal) => supernodal.multiply_upper(operands),
        }
    }

    fn load(&self, values: &[f64], numbers: &mut [f64]) {
        assert_eq!(values.len(), self.places.len(), "one value for each entry");
        numbers.fill(0.0);
        for (&place, &value) in self.places.iter().zip(values) {
            numbers[place as usize] = value;
        }
    }

    fn factorize_loaded(&self, factor: &mut Factor) -> bool {
        match &self.method {
            Method::Scheduled(schedule) => dispatch(Factorize(schedule, factor)),
            Method::Supernodal(supernodal) => supernodal.factorize(factor),
        }
    }

    fn operands<'a>(
        &'a self,
        factor: &'a mut Factor,
        input: &'a [f64],
        output: &'a mut [f64],
    ) -> Operands<'a> {
        let order = &self.order;
        assert!(input.len() == order.len() && output.len() == order.len());
        Operands {
            order,
            factor,
            input,
            output,
        }
    }
}
