//! Exact tests of independence.

mod exact;
mod expected;
mod report;
mod simulated;
mod statistics;

use gibbous_math::special::ln_incomplete_gamma;

use crate::{Error, Law, Method, Moves, SampleOptions, Sampler, Table, Test, TestMethod};
pub use report::{Estimate, Report};
use statistics::Statistics;

/// The cells that a search may set, by default and when enumeration is asked for.
const BUDGETS: (u64, u64) = (20_000_000, 4_000_000_000);

/// A chain's errors are themselves unreliable with fewer effective draws than this.
const FEW_EFFECTIVE: f64 = 200.0;

/// Which tests to run, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestOptions {
    /// Empty for all three. Then one whose chain is too slow is left out, with a warning.
    pub tests: Vec<Test>,
    pub method: TestMethod,
    /// For each simulated test. By default 100,000, or down to 1,000 where draws are slow.
    pub draws: Option<u64>,
    /// Moves between a chain's draws. By default a pilot run finds them.
    pub steps: Option<u64>,
    pub seed: u64,
    /// 0 for one on each core. The results do not depend on it.
    pub threads: usize,
}

/// The probabilities, under one law, of a table at least as far from independence as the observed
/// one, at least as near to it, and at least as improbable.
struct Tails {
    far: Estimate,
    near: Estimate,
    rare: Estimate,
}

/// Tests whether the rows and columns of a table of counts are independent, or quasi-independent if
/// it has structural zeros.
pub fn test(table: &Table, options: &TestOptions) -> Result<Report, Error> {
    let moves = Moves::new(table, Law::Hypergeometric)?;
    let fibre = &*moves.fibre;
    let expected = expected::expected_counts(fibre)?;
    let statistics = Statistics::new(fibre, &moves.factorials, &expected);
    let wanted = |test| options.tests.is_empty() || options.tests.contains(&test);
    let mut warnings = Vec::new();
    if fibre.freedom == 0 {
        warnings.push("no other table has these margins, so every p-value is 1".to_owned());
    }

    let enumerate = |budget| exact::enumerate(fibre, &statistics, budget);
    let (exact, method) = match options.method {
        _ if fibre.freedom == 0 => (enumerate(u64::MAX), Method::Auto),
        TestMethod::Auto => (enumerate(BUDGETS.0), Method::Auto),
        TestMethod::Enumeration => (
            Some(enumerate(BUDGETS.1).ok_or(Error::TooManyTables)?),
            Method::Auto,
        ),
        TestMethod::Direct => (None, Method::Direct),
        TestMethod::Chain => (None, Method::Chain),
    };
    let mut simulate = |law, needed: bool| {
        if !needed {
            return Ok(None);
        }
        let mut moves = moves.clone();
        moves.law = law;
        let sampling = SampleOptions {
            law,
            method,
            steps: options.steps,
            seed: options.seed,
        };
        let sampler = match Sampler::with(moves, &sampling, 1) {
            Err(error @ Error::SlowChain(_)) if options.tests.is_empty() && law == Law::Uniform => {
                warnings.push(format!("the volume test is left out: {error}"));
                return Ok(None);
            }
            other => other?,
        };
        let with_weights = law == Law::Hypergeometric && wanted(Test::Fisher);
        let tails = simulated::simulate(
            &sampler,
            &statistics,
            options.draws,
            with_weights,
            options.threads,
        );
        if let Some(effective) = tails.far.effective_tables.filter(|&n| n < FEW_EFFECTIVE) {
            warnings.push(format!(
                "the chain under the {law} law is worth only {effective:.0} independent draws, so \
                 its p-values and their errors are unreliable; raise `--draws` or `--steps`"
            ));
        }
        Ok(Some(tails))
    };
    let [weighted, uniform] = match exact {
        Some(both) => both.map(Some),
        None => [
            simulate(
                Law::Hypergeometric,
                wanted(Test::Conditional) || wanted(Test::Fisher),
            )?,
            simulate(Law::Uniform, wanted(Test::Volume))?,
        ],
    };
    let pick = |test, tails: &Option<Tails>, tail: fn(&Tails) -> Estimate| {
        tails.as_ref().filter(|_| wanted(test)).map(tail)
    };
    let (statistic, freedom) = (statistics.observed, fibre.freedom);
    Ok(Report {
        rows: table.rows(),
        columns: table.columns(),
        total: fibre.total,
        structural_zeros: table.free().iter().filter(|&&free| !free).count(),
        statistic,
        degrees_of_freedom: freedom,
        asymptotic_p_value: match freedom {
            0 => 1.0,
            _ => ln_incomplete_gamma(0.5 * freedom as f64, 0.5 * statistic)
                .upper
                .exp(),
        },
        conditional: pick(Test::Conditional, &weighted, |tails| tails.far),
        fisher: pick(Test::Fisher, &weighted, |tails| tails.rare),
        volume: pick(Test::Volume, &uniform, |tails| tails.near),
        volume_upper: pick(Test::Volume, &uniform, |tails| tails.far),
        expected: expected
            .chunks(table.columns())
            .map(<[f64]>::to_vec)
            .collect(),
        seed: options.seed,
        warnings,
    })
}
