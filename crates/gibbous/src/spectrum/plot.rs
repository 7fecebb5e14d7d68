//! Pictures of answers.

use std::f64::consts::TAU;
use std::path::Path;

use gibbous_plot::{Chart, Series};

use super::comparison::shortened;
use super::{Answer, Comparison, Method};
use crate::{Error, Result};

const POINTS: u32 = 160;

impl Answer {
    /// The leading eigenvalues if they are known exactly, and otherwise the estimated decay.
    pub fn chart(&self) -> Chart {
        let Some(spectrum) = self
            .spectrum
            .as_ref()
            .filter(|_| self.method == Method::Exact)
        else {
            return decay(std::slice::from_ref(self));
        };
        let circle = |radius: f64| {
            let angles = (0..=POINTS).map(|step| TAU * f64::from(step) / f64::from(POINTS));
            angles.map(move |angle| (radius * angle.cos(), radius * angle.sin()))
        };
        let eigenvalues = spectrum
            .eigenvalues
            .iter()
            .map(|value| (value.re, value.im));
        Chart::new(shortened(&self.scan))
            .size(497, 520)
            .x_label("real part")
            .y_label("imaginary part")
            .series(Series::points("eigenvalues", eigenvalues))
            .series(Series::line("rate", circle(spectrum.rate)))
            .series(Series::line("norm", circle(spectrum.norm)).dashed())
            .series(Series::line("no gap", circle(1.0)).faint())
    }
}

impl Comparison {
    /// How much of the slowest direction each scan still remembers, against the work done.
    pub fn chart(&self) -> Chart {
        decay(&self.scans)
    }
}

/// Writes a chart to a file whose name ends in `.svg`.
pub fn save_chart(chart: &Chart, path: &Path) -> Result<()> {
    if !(path.extension()).is_some_and(|end| end.eq_ignore_ascii_case("svg")) {
        let problem = format!(
            "a plot is SVG, but `{}` does not end in .svg",
            path.display()
        );
        return Err(Error::Options(problem));
    }
    Ok(gibbous_draws::replace_file(path, chart.svg().as_bytes())?)
}

fn decay(answers: &[Answer]) -> Chart {
    let unit = answers.iter().find_map(|answer| answer.cost);
    let cost = |answer: &Answer| answer.cost.map_or(1.0, |cost| cost.per_iteration.max(1e-9));
    let least = answers.iter().map(cost).fold(f64::INFINITY, f64::min);
    let to_forget = |answer: &Answer| 6.0 * cost(answer) / answer.gap;
    let spans = answers
        .iter()
        .map(to_forget)
        .filter(|span| span.is_finite());
    let most = spans.fold(10.0 * least, f64::max);
    let curve = |answer: &Answer, gap: f64| {
        let (first, steps) = (cost(answer), 0..=POINTS);
        let iterations = steps.map(move |k| (most / first).powf(f64::from(k) / f64::from(POINTS)));
        let left = iterations.map(move |count| (count * first, (1.0 - gap).max(0.0).powf(count)));
        // Nothing is forgotten until the first iteration is paid for.
        [(least / 2.0, 1.0), (first, 1.0)].into_iter().chain(left)
    };
    let mut chart = Chart::new("How fast the slowest direction is forgotten")
        .log_x()
        .x_label(unit.map_or("iterations", |cost| cost.unit))
        .y_label("correlation with the start");
    for (index, answer) in answers.iter().enumerate() {
        let label = match answer.exact {
            true => shortened(&answer.scan),
            false => format!("{} (estimate)", shortened(&answer.scan)),
        };
        chart = chart.series(Series::line(label, curve(answer, answer.gap)).colour(index));
        for end in answer.interval.iter().flat_map(|i| [i.lower, i.upper]) {
            chart = chart.series(Series::line("", curve(answer, end)).faint().colour(index));
        }
    }
    chart
}
