//! Several scans side by side.

use std::fmt;

use serde::Serialize;

use super::Answer;
use super::answer::significant;

const WIDEST_SCAN: usize = 44;

/// Scans of one target.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// In the order given.
    pub scans: Vec<Answer>,
    /// The position of the scan with the least rate.
    pub best_per_iteration: usize,
    /// The position of the scan with the greatest speed.
    pub best_per_cost: usize,
    /// What follows for other scans of the target.
    pub implications: Vec<String>,
}

/// The position of the first scan with the greatest speed; of the cheapest, if several tie.
pub(super) fn fastest(answers: &[Answer]) -> usize {
    let merit = |answer: &Answer| answer.cost.map(|cost| (cost.speed, -cost.per_iteration));
    first_best(answers, merit)
}

fn first_best<T: PartialOrd>(answers: &[Answer], merit: impl Fn(&Answer) -> T) -> usize {
    let better = |best, next| match merit(&answers[next]) > merit(&answers[best]) {
        true => next,
        false => best,
    };
    (0..answers.len()).fold(0, better)
}

impl Comparison {
    pub(super) fn new(scans: Vec<Answer>, implications: Vec<String>) -> Comparison {
        Comparison {
            best_per_iteration: first_best(&scans, |answer| answer.gap),
            best_per_cost: fastest(&scans),
            scans,
            implications,
        }
    }

    /// A heading and a cell for each scan. Columns with nothing in them are left out.
    fn columns(&self) -> Vec<Vec<String>> {
        let speeds = self.scans.iter().filter_map(|answer| answer.cost);
        let unit = speeds.clone().next().map_or("", |cost| cost.unit);
        let yardstick = (speeds.map(|cost| cost.speed)).find(|speed| speed.is_normal());
        let relative = |speed: f64| match speed.is_finite() {
            true => significant(speed / yardstick.unwrap_or(1.0), 3),
            false => "infinite".to_owned(),
        };
        let column = |heading: &str, cell: &dyn Fn(&Answer) -> Option<String>| {
            let cells: Vec<_> = self.scans.iter().map(cell).collect();
            let is_used = cells.iter().any(Option::is_some);
            let cells = cells.into_iter().map(Option::unwrap_or_default);
            is_used.then(|| [heading.to_owned()].into_iter().chain(cells).collect())
        };
        let numbers = (0..=self.scans.len()).map(|number| match number {
            0 => String::new(),
            _ => number.to_string(),
        });
        let columns = [
            Some(numbers.collect()),
            column("scan", &|answer| Some(shortened(&answer.scan))),
            column("role", &|answer| answer.role.clone()),
            column("rate", &|answer| Some(answer.shown_rate())),
            column("gap", &|answer| Some(answer.shown_gap())),
            column("interval", &Answer::shown_interval),
            column("norm", &|answer| {
                Some(significant(answer.norm.filter(|_| answer.exact)?, 6))
            }),
            column(unit, &|answer| {
                Some(significant(answer.cost?.per_iteration, 3))
            }),
            column("relative speed", &|answer| {
                Some(relative(answer.cost?.speed))
            }),
            column("basis", &|answer| Some(answer.basis().to_owned())),
        ];
        columns.into_iter().flatten().collect()
    }
}

pub(super) fn shortened(scan: &str) -> String {
    match scan.chars().count() > WIDEST_SCAN {
        true => scan.chars().take(WIDEST_SCAN - 3).chain(['.'; 3]).collect(),
        false => scan.to_owned(),
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns();
        let width = |column: &Vec<String>| column.iter().map(|cell| cell.chars().count()).max();
        let widths: Vec<_> = columns.iter().filter_map(width).collect();
        for row in 0..=self.scans.len() {
            let cells = columns.iter().zip(&widths);
            let line: String = cells
                .map(|(c, width)| format!("{:width$}  ", c[row]))
                .collect();
            writeln!(f, "{}", line.trim_end())?;
        }
        let (per_iteration, per_cost) = (self.best_per_iteration + 1, self.best_per_cost + 1);
        writeln!(
            f,
            "\nFastest per iteration: {per_iteration}. Fastest per unit of cost: {per_cost}."
        )?;
        for (number, answer) in (1..).zip(&self.scans) {
            if let Some(slowest) = &answer.slowest {
                let block = answer.block.as_ref();
                let cure = block.map_or(String::new(), |block| format!("; try the block {block}"));
                writeln!(f, "{number}: the slowest direction is {slowest}{cure}.")?;
            }
            for evidence in answer.estimate.iter().flat_map(|run| &run.evidence) {
                let sign = &evidence.description;
                writeln!(f, "{number}: evidence, not proof, of no gap: {sign}.")?;
            }
        }
        let scans = self.scans.iter().enumerate();
        let notes = scans.flat_map(|(place, a)| a.notes.iter().map(move |note| (place, &note[..])));
        for note in said_once(notes) {
            writeln!(f, "{note}.")?;
        }
        (self.implications.iter()).try_for_each(|line| writeln!(f, "{line}"))
    }
}

/// Each distinct text, after the numbers of the scans that it is said of.
pub(super) fn said_once<'a>(texts: impl Iterator<Item = (usize, &'a str)>) -> Vec<String> {
    let mut said: Vec<(String, &str)> = Vec::new();
    for (place, text) in texts {
        match said.iter_mut().find(|(_, known)| *known == text) {
            Some((numbers, _)) => *numbers += &format!(", {}", place + 1),
            None => said.push(((place + 1).to_string(), text)),
        }
    }
    let line = |(numbers, text)| format!("{numbers}: {text}");
    said.into_iter().map(line).collect()
}
