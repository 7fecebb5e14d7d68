//! Trace, rank, density and pair plots.

use gibbous_draws::Row;
use gibbous_plot::{Chart, Series};
use serde::Serialize;

use super::shapes::{self, Points, Pool, RANK_BINS};
use crate::{Result, Run};

/// As many as there are colours.
pub(super) const MOST_CHAINS: usize = 7;
pub(super) const PAIR_POINTS: usize = 800;
const MOST_MARKED: usize = 30;
const HEIGHT: u32 = 230;
const LONGEST_LABEL: usize = 32;

/// One scalar's draws, as the summary uses them, with each chain's number.
pub(super) struct Chains(Vec<(u32, Vec<f64>)>);

impl Chains {
    pub(super) fn read(run: &Run, name: &str, draws: usize) -> Result<Self> {
        let numbers = run.chains().iter().map(|chain| chain.number());
        let mut chains: Vec<_> = numbers.zip(run.column(name)?).collect();
        chains.retain(|(_, values)| !values.is_empty());
        (chains.iter_mut()).for_each(|(_, values)| values.truncate(draws));
        Ok(Self(chains))
    }

    /// Evenly spaced draws, the same ones for every scalar.
    pub(super) fn thinned(self) -> Self {
        let each = (PAIR_POINTS / self.0.len().max(1)).max(1);
        let stride = self.0.len().div_ceil(PAIR_POINTS).max(1);
        let thin = |(number, values): &(u32, Vec<f64>)| {
            let kept = values.iter().step_by(values.len().div_ceil(each));
            (*number, kept.copied().collect())
        };
        Self(self.0.iter().step_by(stride).map(thin).collect())
    }
}

/// The plots of one scalar, as `<svg>` elements.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Panel {
    pub(super) row: Row,
    /// None if no draw is finite.
    pub(super) charts: Vec<String>,
}

struct Shown<'a> {
    number: u32,
    draws: &'a [f64],
    ranks: [f64; RANK_BINS],
}

impl Panel {
    pub(super) fn new(row: &Row, chains: &Chains) -> Self {
        let pool = Pool::new(chains.0.iter().map(|(_, draws)| &draws[..]));
        let charts = if pool.is_empty() {
            Vec::new()
        } else {
            let shown = oddest(chains, &pool);
            let charts = [trace(&shown), ranks(&shown), density(&shown, &pool)];
            charts.iter().map(Chart::svg).collect()
        };
        let row = row.clone();
        Self { row, charts }
    }
}

/// The chains whose ranks are least flat, so that one stray chain among hundreds is seen.
fn oddest<'a>(chains: &'a Chains, pool: &Pool) -> Vec<Shown<'a>> {
    let mut shown: Vec<Shown> = (chains.0.iter())
        .map(|(number, draws)| Shown {
            number: *number,
            draws,
            ranks: pool.ranks(draws),
        })
        .collect();
    let oddness = |chain: &Shown| -> f64 { chain.ranks.iter().map(|it| (it - 1.0).powi(2)).sum() };
    shown.sort_by(|a, b| oddness(b).total_cmp(&oddness(a)));
    shown.truncate(MOST_CHAINS);
    shown.sort_by_key(|chain| chain.number);
    shown
}

fn trace(shown: &[Shown]) -> Chart {
    let mut chart = Chart::new("").size(480, HEIGHT).x_label("draw");
    for (index, chain) in shown.iter().enumerate() {
        let mut line = Series::line("", shapes::trace(chain.draws)).faint();
        if chain.draws.len() <= MOST_MARKED {
            line = line.with_markers();
        }
        // A faint line would be too hard to match in the legend.
        let key = Series::line(format!("chain {}", chain.number), []);
        chart = chart.series(line.colour(index)).series(key.colour(index));
    }
    chart
}

fn ranks(shown: &[Shown]) -> Chart {
    let edge = |bin: usize| (100 * bin) as f64 / RANK_BINS as f64;
    let outline = |chain: &Shown| -> Points {
        (chain.ranks.iter().enumerate())
            .flat_map(|(bin, &height)| [(edge(bin), height), (edge(bin + 1), height)])
            .collect()
    };
    let lines = shown.iter().map(|chain| Series::line("", outline(chain)));
    // On a tighter axis, noise would look like disagreement.
    small("rank, % of all draws", "share (1 is fair)", lines).y_covers(0.0, 2.0)
}

fn density(shown: &[Shown], pool: &Pool) -> Chart {
    let chart = if let Some(values) = pool.few_values() {
        let dots = |chain: &Shown| Series::points("", shapes::frequencies(&values, chain.draws));
        small("value", "frequency", shown.iter().map(dots))
    } else {
        let window = pool.window();
        let label = match 100.0 * window.outside {
            percent if percent < 0.05 => "value".to_owned(),
            percent => format!("value ({percent:.1}% lie outside)"),
        };
        let line = |chain: &Shown| Series::line("", window.density(chain.draws));
        small(&label, "density", shown.iter().map(line))
    };
    chart.y_covers(0.0, 0.0)
}

fn small(x: &str, y: &str, series: impl Iterator<Item = Series>) -> Chart {
    let chart = Chart::new("").size(310, HEIGHT).x_label(x).y_label(y);
    series.fold(chart, Chart::series)
}

/// A scatter plot of each pair of `scalars`.
pub(super) fn pairs(scalars: &[(&str, Chains)]) -> Vec<String> {
    let mut charts = Vec::new();
    for (index, (y_name, y)) in scalars.iter().enumerate() {
        for (x_name, x) in &scalars[..index] {
            let dots = x.0.iter().zip(&y.0).map(|((_, x), (_, y))| {
                Series::points("", x.iter().copied().zip(y.iter().copied())).faint()
            });
            let chart = small(&label(x_name), &label(y_name), dots);
            charts.push(chart.size(366, 310).svg());
        }
    }
    charts
}

/// Cut in the middle, since the index at the end tells elements apart.
fn label(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    if letters.len() <= LONGEST_LABEL {
        return name.to_owned();
    }
    let half = LONGEST_LABEL / 2;
    let (start, end) = (&letters[..half - 1], &letters[letters.len() - half..]);
    start.iter().chain(&['…']).chain(end).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_stray_chain_of_a_thousand_is_shown() {
        let chain = |number| {
            let shift = if number == 613 { 50 } else { 0 };
            (number, (shift..shift + 100).map(f64::from).collect())
        };
        let chains = Chains((1..=1000).map(chain).collect());
        let pool = Pool::new(chains.0.iter().map(|(_, draws)| &draws[..]));
        let shown = oddest(&chains, &pool);
        assert_eq!((shown.len(), shown[6].number), (MOST_CHAINS, 613));
        let dots: usize = chains.thinned().0.iter().map(|(_, it)| it.len()).sum();
        assert!((PAIR_POINTS / 2..=PAIR_POINTS).contains(&dots));
    }
}
