//! Chooses a solver for the rate and one for the norm, and judges what they return.

use crate::analysis::Analysis;
use crate::plan::Node;
use crate::solve::{Complex, Goal, Modes, Operator, arnoldi, lanczos};
use crate::space::{Defect, Space};

/// Longer vectors get one eigenvalue by default, and a looser tolerance.
pub(crate) const LARGE: usize = 1 << 14;
/// The work after which a solver gives up, in about nanoseconds.
const BUDGET: f64 = 1e11;
/// The most work to spend on learning how sensitive the rate is.
const SENSITIVITY_BUDGET: f64 = 3e9;
/// The error beyond which a figure is marked as doubtful.
const ACCURACY: f64 = 1e-6;
/// A rate or a norm below this is rounding.
const NEGLIGIBLE: f64 = 1e-13;

/// A gap below this is lost in the rounding of a rate near 1.
pub(crate) const RESOLUTION: f64 = 1e-13;

/// How much is wanted of the spectrum.
#[derive(Clone, Copy)]
pub(crate) struct Wish {
    pub(crate) eigenvalues: usize,
    /// Whether eigenvalues after the first are worth waiting for.
    pub(crate) insist: bool,
    pub(crate) vector: bool,
}

impl Wish {
    pub(crate) const RATE: Self = Self {
        eigenvalues: 1,
        insist: false,
        vector: false,
    };
}

/// A rate or a norm.
#[derive(Clone, Default)]
pub(crate) struct Figure {
    /// One less the figure.
    pub(crate) gap: f64,
    pub(crate) residual: f64,
    /// Why it cannot be trusted.
    pub(crate) doubt: Option<String>,
}

impl Figure {
    fn new(modes: &Modes, what: &str) -> Self {
        let (gap, residual) = (modes.gap(), modes.residual);
        let is_trusted = residual <= ACCURACY && (modes.converged || residual <= 1e-3 * gap);
        let doubt =
            || format!("The solver for the {what} stopped short, at a residual of {residual:.1e}.");
        Self {
            gap,
            residual,
            doubt: (!is_trusted).then(doubt),
        }
    }

    pub(crate) fn value(&self) -> f64 {
        if self.gap < 1.0 - NEGLIGIBLE {
            1.0 - self.gap
        } else {
            0.0
        }
    }

    /// Minus the logarithm of the figure.
    pub(crate) fn decay(&self) -> f64 {
        if self.value() == 0.0 {
            f64::INFINITY
        } else {
            -(-self.gap).ln_1p()
        }
    }

    fn root(mut self) -> Self {
        self.gap /= 1.0 + (1.0 - self.gap).sqrt();
        self
    }

    /// The larger figure, with the larger residual and any doubt.
    fn max(self, other: Self) -> Self {
        Self {
            gap: self.gap.min(other.gap),
            residual: self.residual.max(other.residual),
            doubt: self.doubt.or(other.doubt),
        }
    }
}

#[derive(Default)]
pub(crate) struct Rate {
    pub(crate) figure: Figure,
    /// For a Gaussian, the rate of linear functions alone.
    pub(crate) linear: Figure,
    pub(crate) eigenvalues: Vec<Complex>,
    /// The slowest function, if wished for.
    pub(crate) vector: Vec<f64>,
    pub(crate) notes: Vec<String>,
    pub(crate) work: f64,
}

fn goal(operator: &Defect, symmetric: bool, wish: Wish) -> Goal {
    let len = operator.len();
    let max_products =
        (BUDGET / (operator.work() + 20.0 * len as f64)).clamp(100.0, 10_000.0) as usize;
    Goal {
        wanted: wish.eigenvalues.min(len),
        // The error of a self-adjoint eigenvalue is about the square of the residual.
        tolerance: match (len > LARGE, symmetric) {
            (true, true) => 1e-5,
            (true, false) => 1e-8,
            (false, _) => 1e-11,
        },
        patience: if wish.insist { max_products } else { 300 },
        max_products,
    }
}

fn solve_general(space: &dyn Space, node: &Node, wish: Wish) -> Modes {
    let mut operator = Defect::new(space, node);
    let (start, goal) = (operator.start(), goal(&operator, false, wish));
    arnoldi::leading(&mut operator, start, false, goal)
}

/// A mixture of steps, and unless it is the scan itself, the first of the scan's two colours.
type Kin<'a> = (&'a [(usize, f64)], &'a [usize]);

pub(crate) fn solve_symmetric(
    space: &dyn Space,
    node: &Node,
    wish: Wish,
    kin: Option<Kin>,
) -> Modes {
    let mut operator = Defect::new(space, node);
    let (start, goal) = (operator.start(), goal(&operator, true, wish));
    if goal.wanted > 1 || start.len() <= 1000 {
        let goal = Goal {
            max_products: goal.patience,
            ..goal
        };
        let modes = arnoldi::leading(&mut operator, start.clone(), true, goal);
        if modes.converged {
            return modes;
        }
    }
    let goal = Goal {
        tolerance: goal.tolerance.max(1e-8),
        ..goal
    };
    if let Some((steps, first_colour)) = kin
        && let Some(mut modes) = space.least_changed(steps, &start, goal)
    {
        if !first_colour.is_empty() {
            // An equal mixture of two blocks with gap `g` makes a cycle with rate `(1 - 2g)^2`.
            let g = modes.defects[0];
            modes.defects[0] = 4.0 * g * (1.0 - g);
            modes.residual *= 4.0;
            space.project(first_colour, &mut modes.vector);
        }
        return modes;
    }
    lanczos::extreme(&mut operator, &start, goal, wish.vector)
}

fn norm_on(space: &dyn Space, root: &Node) -> Figure {
    let there_and_back = Node::cycle([root.reversed(), root.clone()]);
    let mut modes = solve_symmetric(space, &there_and_back, Wish::RATE, None);
    let mut norm = Figure::new(&modes, "norm").root();
    // The root of rounding is 1e-8, so a small norm is measured on its vector instead.
    if modes.gap() > 1.0 - 1e-6 {
        if modes.vector.is_empty() {
            modes = solve_symmetric(
                space,
                &there_and_back,
                Wish {
                    vector: true,
                    ..Wish::RATE
                },
                None,
            );
        }
        let operator = Defect::new(space, root);
        operator.advance(&mut modes.vector);
        norm.gap = 1.0 - operator.norm(&modes.vector);
    }
    norm
}

impl Analysis<'_> {
    fn levels(&self) -> Option<Vec<i64>> {
        self.plan
            .is_sweep()
            .then(|| self.conflicts.levels())
            .flatten()
    }

    pub(crate) fn rate(&self, reversible: bool, wish: Wish) -> Rate {
        if let Some((reducibility, vector)) = &self.split {
            let eigenvalues = vec![Complex::ONE; wish.eigenvalues.min(reducibility.classes - 1)];
            return Rate {
                eigenvalues,
                vector: vector.clone(),
                ..Rate::default()
            };
        }
        let (root, mut notes) = (&self.plan.root, Vec::new());
        let levels = self.levels();
        let modes = match &levels {
            Some(levels) => self.solve_two_colours(levels, wish),
            None if reversible => solve_symmetric(
                self.space,
                root,
                wish,
                root.weights().map(|steps| (steps, &[][..])),
            ),
            None => solve_general(self.space, root, wish),
        };
        let mut linear = Figure::new(&modes, "rate");
        match levels {
            Some(levels) if !is_two_runs(&levels) => notes.push(
                "This order has the spectrum of two alternating sets of commuting steps, \
                 and the residual and the slowest direction are theirs."
                    .into(),
            ),
            None if !reversible => linear.doubt = linear.doubt.or_else(|| self.sensitivity(&modes)),
            _ => {}
        }
        let mut eigenvalues: Vec<Complex> = modes.defects.iter().map(|g| 1.0 - g).collect();
        let (mut figure, mut work) = (linear.clone(), modes.work);
        if let Some(squared) = &self.squared {
            let modes = if reversible {
                solve_symmetric(squared, root, Wish::RATE, None)
            } else {
                solve_general(squared, root, Wish::RATE)
            };
            figure = figure.max(Figure::new(&modes, "rate of quadratic functions"));
            work += modes.work;
            if figure.gap < linear.gap * (1.0 - 1e-9) {
                eigenvalues.insert(0, figure.value().into());
                notes.push(format!(
                    "A quadratic function is slowest. The slowest direction is that of the linear ones, whose rate is {:.6}.",
                    linear.value()
                ));
            }
        }
        if figure.gap < RESOLUTION {
            figure.doubt = Some(format!(
                "The gap is positive, but below {RESOLUTION:e}, which is too small to resolve."
            ));
        }
        Rate {
            figure,
            linear,
            eigenvalues,
            vector: modes.vector,
            notes,
            work,
        }
    }

    /// A sweep far from normal can defeat Arnoldi's method, but its two-block twin is self-adjoint.
    fn solve_two_colours(&self, levels: &[i64], wish: Wish) -> Modes {
        let (even, odd): (Vec<usize>, Vec<usize>) =
            (0..levels.len()).partition(|&step| levels[step] % 2 == 0);
        let all: Vec<_> = (0..levels.len()).map(|step| (step, 0.5)).collect();
        let palindrome = Node::Run([&even[..], &odd, &even].concat());
        solve_symmetric(
            self.space,
            &palindrome,
            wish,
            (!odd.is_empty()).then_some((&all, &even)),
        )
    }

    /// A warning if the rate could be wrong although its residual is small.
    fn sensitivity(&self, right: &Modes) -> Option<String> {
        if right.work > SENSITIVITY_BUDGET || right.gap() > 1.0 - ACCURACY {
            return None;
        }
        let left = solve_general(self.space, &self.plan.root.reversed(), Wish::RATE);
        let first_order =
            right.residual.max(f64::EPSILON) / arnoldi::alignment(&self.defect(), right, &left);
        // Two solves agree this closely only if neither was moved by rounding.
        let apart = (left.gap() - right.gap()).abs();
        (apart > ACCURACY || (first_order > ACCURACY && apart > 1e-3 * ACCURACY)).then(|| format!(
            "The scan is so far from reversible that rounding moves its rate: the reversed scan, \
             which has the same rate, gave {:.8}. Rely on the norm.",
            1.0 - left.gap()
        ))
    }

    /// The rate, and the norm.
    pub(crate) fn rate_and_norm(&self, reversible: bool, wish: Wish) -> (Rate, Figure) {
        let solve_norm = || {
            let linear = norm_on(self.space, &self.plan.root);
            self.squared.iter().fold(linear, |norm, squared| {
                norm.max(norm_on(squared, &self.plan.root))
            })
        };
        let (rate, norm) = if reversible || self.split.is_some() {
            let rate = self.rate(reversible, wish);
            let norm = rate.figure.clone();
            (rate, norm)
        } else if self.levels().is_some_and(|levels| is_two_runs(&levels)) {
            let rate = self.rate(reversible, wish);
            let norm = if rate.figure.value() > ACCURACY {
                rate.figure.clone().root()
            } else {
                solve_norm()
            };
            (rate, norm)
        } else {
            rayon::join(|| self.rate(reversible, wish), solve_norm)
        };
        let gap = norm.gap.min(rate.figure.gap);
        (rate, Figure { gap, ..norm })
    }
}

/// Whether the sweep is already its even levels followed by its odd ones, but for commuting steps.
fn is_two_runs(levels: &[i64]) -> bool {
    levels.iter().all(|level| (0..=1).contains(level))
}
