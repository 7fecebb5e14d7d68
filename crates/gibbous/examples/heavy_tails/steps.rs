//! Exact steps for the density proportional to `exp(-(1 + w^2) u / 2 - (w - v)^2 / 2)`.

use gibbous::scan::{Context, Footprint, Scan, Step, StepError, Stream};

pub(crate) const NAMES: [&str; 3] = ["u", "v", "w"];
/// The values of `u`, `v` and `w`.
pub(crate) type State = [f64; 3];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Redraw {
    U,
    V,
    W,
    VAndW,
    UAndW,
    /// With `v` collapsed.
    WGivenU,
    /// With `u` collapsed.
    WGivenV,
    /// A whole iteration of one coordinate's marginal chain, under the good or the bad blocking.
    GoodU,
    GoodW,
    BadV,
    BadW,
}

pub(crate) fn u_given_w(w: f64, rng: &mut Stream) -> f64 {
    2.0 * rng.exponential() / (1.0 + w * w)
}

pub(crate) fn v_given_w(w: f64, rng: &mut Stream) -> f64 {
    w + rng.normal()
}

fn w_given_u(u: f64, rng: &mut Stream) -> f64 {
    rng.normal() / u.sqrt()
}

/// The density is proportional to `exp(-z^2 / 2) / (1 + w^2)`, where `z = w - v`. Proposals have
/// density proportional to `exp(-z^2 / 2) (1 + z^2)`, so 3 in 8 are accepted however large `v` is.
fn w_given_v(v: f64, rng: &mut Stream) -> f64 {
    loop {
        let mut z = rng.normal();
        if rng.uniform() < 0.5 {
            // A chi variable of 3 degrees, with a random sign.
            z = (z * z + 2.0 * rng.exponential()).sqrt().copysign(z);
        }
        let w = v + z;
        if rng.uniform() * (1.0 + w * w) * (1.0 + z * z) < 0.75 * (1.0 + v * v) {
            return w;
        }
    }
}

impl Step<State> for Redraw {
    fn update(&self, [u, v, w]: &mut State, context: &mut Context) -> Result<(), StepError> {
        let rng = &mut context.rng;
        match self {
            Self::U => *u = u_given_w(*w, rng),
            Self::V => *v = v_given_w(*w, rng),
            Self::W => *w = *v / (1.0 + *u) + rng.normal() / (1.0 + *u).sqrt(),
            Self::VAndW => {
                *w = w_given_u(*u, rng);
                *v = v_given_w(*w, rng);
            }
            Self::UAndW => {
                *w = w_given_v(*v, rng);
                *u = u_given_w(*w, rng);
            }
            Self::WGivenU => *w = w_given_u(*u, rng),
            Self::WGivenV => *w = w_given_v(*v, rng),
            Self::GoodU => *u = u_given_w(w_given_u(*u, rng), rng),
            Self::GoodW => {
                let student = rng.normal() / rng.exponential().sqrt();
                *w = ((1.0 + *w * *w) / 2.0).sqrt() * student;
            }
            Self::BadV => *v = v_given_w(w_given_v(*v, rng), rng),
            Self::BadW => *w = w_given_v(v_given_w(*w, rng), rng),
        }
        Ok(())
    }

    fn footprint(&self) -> Footprint {
        let [u, v, w] = [0, 1, 2];
        let (reads, writes) = match self {
            Self::U => (vec![w], vec![u]),
            Self::V => (vec![w], vec![v]),
            Self::W => (vec![u, v], vec![w]),
            Self::VAndW => (vec![u], vec![v, w]),
            Self::UAndW => (vec![v], vec![u, w]),
            Self::WGivenU => (vec![u], vec![w]),
            Self::WGivenV => (vec![v], vec![w]),
            Self::GoodU => (vec![u], vec![u]),
            Self::BadV => (vec![v], vec![v]),
            Self::GoodW | Self::BadW => (vec![w], vec![w]),
        };
        Footprint { reads, writes }
    }
}

pub(crate) fn cycle(steps: &[Redraw]) -> Scan<Redraw> {
    Scan::cycle(steps.iter().copied().map(Scan::step))
}

pub(crate) const GOOD: &[Redraw] = &[Redraw::U, Redraw::VAndW];
pub(crate) const BAD: &[Redraw] = &[Redraw::V, Redraw::UAndW];
pub(crate) const FULL: &[Redraw] = &[Redraw::U, Redraw::V, Redraw::W];

/// Each sampler's name, its cycle, and whether it has a gap.
pub(crate) const SAMPLERS: [(&str, &[Redraw], bool); 10] = {
    use Redraw::*;
    [
        ("good: cycle(u, [v, w])", GOOD, true),
        ("good, v collapsed: cycle(u, w)", &[U, WGivenU], true),
        ("good, marginal chain of u", &[GoodU], true),
        ("good, marginal chain of w", &[GoodW], true),
        ("bad: cycle(v, [u, w])", BAD, false),
        ("bad, u collapsed: cycle(v, w)", &[V, WGivenV], false),
        ("bad, marginal chain of v", &[BadV], false),
        ("bad, marginal chain of w", &[BadW], false),
        ("full: cycle(u, v, w)", FULL, false),
        (
            "union: cycle(u, [v, w], v, [u, w])",
            &[U, VAndW, V, UAndW],
            true,
        ),
    ]
};
