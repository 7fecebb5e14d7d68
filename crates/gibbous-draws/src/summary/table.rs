//! The summary as text.

use std::collections::BTreeMap;
use std::fmt;

use super::rows::{Motion, Row};
use super::{Summary, counted};

const HEADINGS: [&str; 12] = [
    "", "mean", "sd", "2.5%", "25%", "50%", "75%", "97.5%", "mcse", "ess_bulk", "ess_tail", "r_hat",
];
/// Longer tables are cut to their first and worst rows.
const MAX_ROWS: usize = 200;
const FIRST_ROWS: usize = 40;
const WORST_ROWS: usize = 10;

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.heading())?;
        if self.draws > 0 && !self.rows.is_empty() {
            self.write_table(f)?;
            writeln!(f)?;
        }
        for remark in self.remarks() {
            writeln!(f, "{remark}")?;
        }
        write!(f, "{}", self.verdict)
    }
}

impl Row {
    /// The headings of [`Row::cells`]. The name has none.
    pub const HEADINGS: [&str; 12] = HEADINGS;

    /// The name, and the figures with the digits that their spread supports.
    pub fn cells(&self) -> [String; 12] {
        cells(self)
    }
}

impl Summary {
    /// The model, the size of the run and the seed, on one line.
    pub fn heading(&self) -> String {
        let (chains, draws) = (
            counted(self.chains as u64, "chain"),
            counted(self.draws as u64, "draw"),
        );
        format!("{}: {chains} of {draws}, seed {}", self.model, self.seed)
    }

    /// A line for each note, and for each warning with the chains that gave it.
    pub fn remarks(&self) -> Vec<String> {
        let mut merged = BTreeMap::<&str, (Vec<String>, u64)>::new();
        for raised in &self.warnings {
            let (chains, count) = merged.entry(&raised.warning.message).or_default();
            chains.push(raised.chain.to_string());
            *count = count.saturating_add(raised.warning.count);
        }
        let warnings = merged.into_iter().map(|(message, (chains, count))| {
            let noun = if chains.len() == 1 { "chain" } else { "chains" };
            let (chains, times) = (chains.join(", "), counted(count, "time"));
            format!("Warning: {noun} {chains}: {message} ({times})")
        });
        let notes = self.notes.iter().map(|note| format!("Note: {note}"));
        notes.chain(warnings).collect()
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = f.alternate() || self.rows.len() <= MAX_ROWS;
        let (first, rest) = self
            .rows
            .split_at(if whole { self.rows.len() } else { FIRST_ROWS });
        let worst = worst_rows(rest, self.chains);
        let mut lines = vec![HEADINGS.map(String::from)];
        lines.extend(first.iter().chain(worst).map(cells));
        let widths: [usize; 12] = std::array::from_fn(|column| {
            lines
                .iter()
                .map(|line| line[column].chars().count())
                .max()
                .unwrap_or(0)
        });
        for (index, line) in lines.iter().enumerate() {
            if index == 1 + first.len() {
                writeln!(
                    f,
                    "... and the {WORST_ROWS} that mix worst of {} more (--all or --json shows every row):",
                    rest.len()
                )?;
            }
            for (column, (cell, width)) in line.iter().zip(widths).enumerate() {
                let padding = " ".repeat(width - cell.chars().count());
                if column == 0 {
                    write!(f, "{cell}{padding}")?
                } else {
                    write!(f, "  {padding}{cell}")?
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

fn worst_rows(rows: &[Row], chains: usize) -> Vec<&Row> {
    let mut worst: Vec<&Row> = rows.iter().collect();
    worst.sort_by(|a, b| b.badness(chains).total_cmp(&a.badness(chains)));
    worst.truncate(WORST_ROWS);
    worst
}

fn cells(row: &Row) -> [String; 12] {
    let figures = &row.statistics;
    let located = |value: f64| match figures.sd {
        // Beside an sd swollen by a heavy tail, a quantile needs digits of its own.
        sd if sd > 0.0 && sd.is_finite() => {
            let central_range = figures.quantiles[4] - figures.quantiles[0];
            number(
                value,
                last_place(
                    if central_range > 0.0 {
                        sd.min(central_range)
                    } else {
                        sd
                    },
                    3,
                ),
            )
        }
        _ if value.fract() == 0.0 => number(value, 0),
        _ => significant(value, 6),
    };
    let diagnostic = |value, place| {
        if row.motion == Motion::Constant {
            "-".into()
        } else {
            number(value, place)
        }
    };
    let [q0, q1, q2, q3, q4] = figures.quantiles.map(located);
    [
        row.name.clone(),
        located(figures.mean),
        significant(figures.sd, 3),
        q0,
        q1,
        q2,
        q3,
        q4,
        significant(figures.mcse_mean, 2),
        diagnostic(figures.ess_bulk, 0),
        diagnostic(figures.ess_tail, 0),
        diagnostic(figures.r_hat, -3),
    ]
}

/// The power of ten of the last of `digits` significant digits.
fn last_place(value: f64, digits: i32) -> i32 {
    if value == 0.0 || !value.is_finite() {
        0
    } else {
        value.abs().log10().floor() as i32 + 1 - digits
    }
}

fn significant(value: f64, digits: i32) -> String {
    number(value, last_place(value, digits))
}

/// Rounds to the power of ten `place`, with an exponent where zeros would pile up.
fn number(value: f64, place: i32) -> String {
    if value.is_nan() {
        return "-".into();
    }
    if value.is_infinite() {
        return if value > 0.0 { "Inf" } else { "-Inf" }.into();
    }
    let leading = last_place(value, 1);
    if leading >= 9 || (place < -6 && leading < -4) {
        return format!("{value:.*e}", (leading - place).clamp(1, 15) as usize);
    }
    if place < -6 && value == 0.0 {
        return "0".into();
    }
    let text = format!("{value:.*}", (-place).clamp(0, 16) as usize);
    let rounds_to_zero = text.bytes().all(|byte| matches!(byte, b'-' | b'0' | b'.'));
    if rounds_to_zero {
        text.replace('-', "")
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_the_digits_that_the_spread_supports() {
        let beside = |value, sd| number(value, last_place(sd, 3));
        assert_eq!(beside(4.56789, 3.2), "4.57");
        assert_eq!(beside(4.56789, 0.0123), "4.5679");
        assert_eq!(beside(12345.678, 250.0), "12346");
        assert_eq!(beside(-0.0001, 1.0), "0.00");
        assert_eq!(beside(1.23456e-9, 2e-10), "1.235e-9");
        assert_eq!(beside(1.23456e12, 2e11), "1.235e12");
        assert_eq!(beside(0.0, 2e-10), "0");
        assert_eq!(beside(f64::NEG_INFINITY, 1.0), "-Inf");
    }
}
