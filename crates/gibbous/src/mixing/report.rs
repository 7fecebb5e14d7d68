//! What is known of a chain's mixing time.

use std::fmt;

use gibbous_plot::{Chart, Series};
use gibbous_simplex::MixingReport;
use serde::Serialize;

/// About how many points a curve from runs has.
pub(super) const CURVE_POINTS: u64 = 200;
const SHOWN_POINTS: usize = 8;

/// Bounds on the iterations that bring a chain within `epsilon` of its target in total variation.
#[derive(Clone, Debug, Serialize)]
pub struct Mixing {
    pub epsilon: f64,
    /// Fewer do not suffice from some start. `None` where no bound is known.
    pub lower: Option<u64>,
    /// `None` where none is known, as when a pair did not meet.
    pub upper: Option<u64>,
    /// Of the upper bound; 1 if it is proven.
    pub confidence: f64,
    pub method: Method,
    /// The starts that the upper bound covers.
    pub starts: String,
    /// In the scan language.
    pub scan: Option<String>,
    /// Of whatever was random.
    pub seed: Option<u64>,
    pub pairs: Option<Pairs>,
    /// Every bound that was found for a simplex or a narrow table.
    pub pair_chain: Option<MixingReport>,
    /// Whatever else a reader of the bounds should know.
    pub notes: Vec<String>,
    pub curve: Vec<Point>,
}

/// Where the upper bound comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The law of the chain was computed, so the bounds are equal.
    Exact,
    /// Inequalities that need no simulation.
    Proof,
    LaggedCoupling,
    TwoPhaseCoupling,
}

/// The lagged pairs behind a bound. Times count the iterations that two copies ran together.
#[derive(Clone, Debug, Serialize)]
pub struct Pairs {
    pub count: u64,
    /// Any at all void the bound.
    pub unmet: u64,
    pub lag: u64,
    pub cap: u64,
    pub mean_time: Option<f64>,
    pub longest_time: Option<u64>,
}

/// Bounds on the distance from the target after some iterations.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Point {
    pub iteration: u64,
    pub lower: Option<f64>,
    /// With the confidence of the whole answer.
    pub upper: Option<f64>,
    /// Of the bound that a coupling gives, which may exceed 1.
    pub estimate: Option<f64>,
    pub standard_error: Option<f64>,
}

impl Point {
    pub(super) fn between(iteration: u64, lower: Option<f64>, upper: Option<f64>) -> Self {
        Point {
            iteration,
            lower,
            upper,
            estimate: None,
            standard_error: None,
        }
    }
}

type Column = (&'static str, fn(&Point) -> Option<f64>);

impl Mixing {
    /// An answer that knows nothing yet.
    pub(super) fn new(epsilon: f64, method: Method, starts: String) -> Self {
        Mixing {
            epsilon,
            lower: None,
            upper: None,
            confidence: 1.0,
            method,
            starts,
            scan: None,
            seed: None,
            pairs: None,
            pair_chain: None,
            notes: Vec::new(),
            curve: Vec::new(),
        }
    }

    /// What the curve has to show.
    fn columns(&self) -> Vec<Column> {
        if self.curve.iter().all(|point| point.lower == point.upper) {
            return vec![("distance", |point| point.upper)];
        }
        let all: [Column; 4] = [
            ("at least", |point| point.lower),
            ("at most", |point| point.upper),
            ("estimated bound", |point| point.estimate),
            ("standard error", |point| point.standard_error),
        ];
        let is_known = |(_, value): &Column| self.curve.iter().any(|point| value(point).is_some());
        all.into_iter().filter(is_known).collect()
    }

    /// The curve of the distance from the target.
    pub fn chart(&self) -> Chart {
        let chart = Chart::new("Distance from the target")
            .x_label("iteration")
            .y_label("total variation");
        let line = |(name, value): Column| {
            let at = |point: &Point| Some((point.iteration as f64, value(point)?.min(1.0)));
            Series::line(name, self.curve.iter().filter_map(at))
        };
        let ends = [self.curve.first(), self.curve.last()]
            .into_iter()
            .flatten();
        let level = ends.map(|point| (point.iteration as f64, self.epsilon));
        let bounds = [self.lower, self.upper].into_iter().flatten();
        let bounds = bounds.map(|iteration| (iteration as f64, self.epsilon));
        let columns = self.columns().into_iter();
        columns
            .filter(|(name, _)| *name != "standard error")
            .map(line)
            .fold(chart, Chart::series)
            .series(Series::line("epsilon", level).dashed())
            .series(Series::points("mixing time, or its bounds", bounds))
    }

    fn write_answer(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "iterations to come within {} in total variation: ",
            self.epsilon
        )?;
        match (self.lower, self.upper) {
            (Some(lower), Some(upper)) if lower == upper => write!(f, "{upper}")?,
            (Some(lower), Some(upper)) => write!(f, "at least {lower} and at most {upper}")?,
            (None, Some(upper)) => write!(f, "at most {upper}")?,
            (Some(lower), None) => write!(f, "at least {lower}, with no upper bound")?,
            (None, None) => write!(f, "no bound")?,
        }
        match self.method {
            _ if self.upper.is_none() => writeln!(f),
            Method::Exact => writeln!(f, " (exact)"),
            Method::Proof => writeln!(f, " (proven)"),
            _ => writeln!(
                f,
                " ({}% confidence)",
                (1e8 * self.confidence).round() / 1e6
            ),
        }
    }

    fn write_curve(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let columns = self.columns();
        write!(f, "\n{:>12}", "iteration")?;
        for (name, _) in &columns {
            write!(f, "  {name:>9}")?;
        }
        let last = self.curve.len() - 1;
        let mut rows: Vec<_> = (0..=SHOWN_POINTS)
            .map(|k| k * last / SHOWN_POINTS)
            .collect();
        rows.dedup();
        for point in rows.into_iter().map(|row| &self.curve[row]) {
            write!(f, "\n{:>12}", point.iteration)?;
            for (name, value) in &columns {
                let text = match value(point) {
                    Some(x) if x > 0.0 && x < 1e-3 => format!("{x:.1e}"),
                    Some(x) => format!("{x:.4}"),
                    None => "-".to_owned(),
                };
                write!(f, "  {text:>0$}", name.len().max(9))?;
            }
        }
        writeln!(f)
    }
}

impl fmt::Display for Pairs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Pairs {
            count,
            unmet,
            lag,
            cap,
            ..
        } = self;
        match self.mean_time.zip(self.longest_time) {
            Some((mean, longest)) => write!(
                f,
                "all {count} met, at a lag of {lag}, in {mean:.1} iterations on average and {longest} at most"
            ),
            None => write!(
                f,
                "{unmet} of {count} had not met after {cap} iterations, which voids the bound. \
                 The chain may be slow or have several modes, or the coupling may be too weak for it; \
                 a larger --cap, a later --start-after or another --scan may help."
            ),
        }
    }
}

impl fmt::Display for Mixing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(report) = &self.pair_chain {
            let text = report.to_string();
            return writeln!(f, "{}\n{}", text.trim_end(), self.notes.join("\n"));
        }
        self.write_answer(f)?;
        writeln!(f, "from: {}", self.starts)?;
        if let Some(scan) = &self.scan {
            writeln!(f, "scan: {scan}")?;
        }
        if let Some(pairs) = &self.pairs {
            writeln!(f, "pairs: {pairs}")?;
        }
        if let Some(seed) = self.seed {
            writeln!(f, "seed: {seed}")?;
        }
        if !self.curve.is_empty() {
            self.write_curve(f)?;
        }
        if !self.notes.is_empty() {
            writeln!(f, "\n{}", self.notes.join("\n"))?;
        }
        Ok(())
    }
}
