//! The results of the tests.

use std::fmt;

use serde::Serialize;

use crate::Route;

/// A p-value and how it was found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub p_value: f64,
    /// The Monte Carlo standard error, which is 0 only after enumeration.
    pub mcse: f64,
    #[serde(flatten)]
    pub route: Route,
    /// The tables enumerated or drawn.
    pub tables: u64,
    /// For a chain, the effective sample size of Pearson's statistic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effective_tables: Option<f64>,
}

/// What [`test`](crate::test) found. A test that did not run is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub rows: usize,
    pub columns: usize,
    pub total: f64,
    pub structural_zeros: usize,
    /// Pearson's statistic.
    pub statistic: f64,
    pub degrees_of_freedom: usize,
    /// From the chi-squared approximation.
    pub asymptotic_p_value: f64,
    pub conditional: Option<Estimate>,
    pub fisher: Option<Estimate>,
    /// The share of tables whose statistic is at most the observed.
    pub volume: Option<Estimate>,
    /// The share of tables whose statistic is at least the observed.
    pub volume_upper: Option<Estimate>,
    /// The expected counts, row by row.
    pub expected: Vec<Vec<f64>>,
    pub seed: u64,
    pub warnings: Vec<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} x {} table, total {}",
            self.rows, self.columns, self.total
        )?;
        if self.structural_zeros > 0 {
            write!(f, ", structural zeros: {}", self.structural_zeros)?;
        }
        writeln!(
            f,
            "\nPearson's X2 = {}, df = {}, asymptotic p {}\n",
            significant(self.statistic, 6),
            self.degrees_of_freedom,
            probability(self.asymptotic_p_value, "= ")
        )?;
        writeln!(f, "{:<11}  {:>10}  {:>8}  from", "test", "p-value", "mcse")?;
        let tests = [
            ("conditional", self.conditional),
            ("fisher", self.fisher),
            ("volume", self.volume),
        ];
        let mut simulated = false;
        for (name, estimate) in tests {
            let Some(Estimate {
                p_value,
                mcse,
                route,
                tables,
                ..
            }) = estimate
            else {
                continue;
            };
            let source = match route {
                Route::Enumeration if tables == 1 => "the only table".to_owned(),
                Route::Enumeration => format!("all {tables} tables"),
                Route::Direct => format!("{tables} independent draws"),
                Route::Chain { steps } => format!("{tables} chain draws, {steps} steps apart"),
            };
            let (p_text, mcse_text) = (probability(p_value, ""), significant(mcse, 2));
            write!(f, "{name:<11}  {p_text:>10}  {mcse_text:>8}  {source}")?;
            if route != Route::Enumeration && p_value * (tables as f64 + 1.0) < 1.5 {
                write!(f, ", none as extreme")?;
            }
            writeln!(f)?;
            simulated |= route != Route::Enumeration;
        }
        if simulated {
            writeln!(f, "\nseed {}", self.seed)?;
        }
        Ok(())
    }
}

fn probability(value: f64, equals: &str) -> String {
    if value < 1e-300 {
        "< 1e-300".to_owned()
    } else {
        format!("{equals}{}", significant(value, 4))
    }
}

fn significant(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits - 1);
    match scientific.parse::<f64>() {
        Ok(rounded) if rounded == 0.0 || (1e-4..1e6).contains(&rounded) => rounded.to_string(),
        _ => scientific,
    }
}
