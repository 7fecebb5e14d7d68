//! From named draws to an estimate.

use crate::decay::{Decay, measure};
use crate::features::Features;
use crate::mode::Moments;
use crate::ranked::{Ranked, Shape};
use crate::{Error, Estimate, Series, Settings, direction, evidence, omissions, shortlist};

/// The fewest draws of each chain from which a gap is estimated.
pub const LEAST_DRAWS: usize = 50;
/// With fewer relaxation times in all its chains, a run cannot rule out a gap of 0.
const LEAST_SPAN: f64 = 20.0;

/// Estimates the gap of the chains that drew `columns`.
///
/// Columns that are constant or hold a NaN are left out, and of many only the slowest are used.
pub fn estimate(columns: &[Series], settings: &Settings) -> Result<Estimate, Error> {
    let shape = check(columns, settings)?;
    let (columns, mut notes) = choose(columns, shape);
    if columns.is_empty() {
        return Err(Error::NothingVaries);
    }
    let ranked: Vec<Ranked> = columns.iter().map(|column| rank(column, shape)).collect();
    let features = Features::new(&ranked, shape);
    drop(ranked);

    let Decay { shrinkage, size } = measure(&features, settings);
    let [gap, mut lower, mut upper] = shrinkage.gaps(settings.thin);
    let is_still = |chain: &[f64]| chain.iter().all(|&x| x == chain[0]);
    let frozen = (columns.iter()).all(|column| cut(column, shape).all(is_still));
    if shrinkage.gaps(1)[0] * (shape.total() as f64) < LEAST_SPAN {
        lower = 0.0;
        // A chain that never moved in so many iterations may still move once in as many.
        upper = upper.max(
            (1.0 - settings.confidence).ln().abs() / (settings.thin as f64 * shape.total() as f64),
        );
        notes.push(String::from(match frozen {
            true => "No chain ever moved, so the scan may be reducible: try a larger block.",
            false => "The run is too short for so slow a chain: the gap may be far smaller.",
        }));
    }
    let slowest = size.and_then(|size| {
        let moments = Moments::new(&features, 0..shape.draws, shrinkage.lag);
        let mode = moments.slowest(size, settings.symmetry)?;
        direction::describe(&columns, &features, &mode, &settings.scan)
    });
    drop(features);

    let traces = columns
        .iter()
        .map(|column| (column.name.as_str(), cut(column, shape).collect()));
    Ok(Estimate {
        rate: 1.0 - gap,
        gap,
        lower,
        upper,
        confidence: settings.confidence,
        symmetry: settings.symmetry,
        resolved: size.is_some(),
        lag: settings.thin.saturating_mul(shrinkage.lag as u64),
        chains: shape.chains,
        draws: shape.draws,
        thin: settings.thin,
        iterations: None,
        frozen,
        columns: columns.iter().map(|column| column.name.clone()).collect(),
        slowest,
        evidence: size.map_or(Vec::new(), |_| evidence::gather(traces, settings)),
        notes,
    })
}

fn check(columns: &[Series], settings: &Settings) -> Result<Shape, Error> {
    let first = columns.first().ok_or(Error::NothingVaries)?;
    let chains = first.chains.len();
    let lengths = columns
        .iter()
        .flat_map(|column| &column.chains)
        .map(Vec::len);
    let draws = lengths.min().unwrap_or(0);
    let problem = if settings.thin == 0 {
        "thin must be at least 1".to_owned()
    } else if !(0.5..=0.999).contains(&settings.confidence) {
        format!(
            "the confidence must be from 0.5 to 0.999, not {}",
            settings.confidence
        )
    } else if let Some(odd) = columns.iter().find(|column| column.chains.len() != chains) {
        format!(
            "{} and {} have different numbers of chains",
            first.name, odd.name
        )
    } else if draws < LEAST_DRAWS {
        return Err(Error::TooFewDraws {
            found: draws,
            needed: LEAST_DRAWS,
        });
    } else {
        return Ok(Shape { chains, draws });
    };
    Err(Error::Invalid(problem))
}

fn cut(column: &Series, shape: Shape) -> impl Iterator<Item = &[f64]> {
    column.chains.iter().map(move |chain| &chain[..shape.draws])
}

fn rank(column: &Series, shape: Shape) -> Ranked {
    Ranked::new(cut(column, shape).flatten().copied())
}

/// The columns to use, the slowest first, and notes on the others.
fn choose(columns: &[Series], shape: Shape) -> (Vec<&Series>, Vec<String>) {
    let (spoilt, mut usable): (Vec<&Series>, Vec<_>) = columns
        .iter()
        .partition(|column| cut(column, shape).flatten().any(|x| x.is_nan()));
    usable.retain(|column| {
        cut(column, shape)
            .flatten()
            .any(|&x| x != column.chains[0][0])
    });
    let slowness: Vec<_> = usable
        .iter()
        .map(|column| (column.name.as_str(), rank(column, shape).slowness(shape)))
        .collect();
    let chosen: Vec<_> = shortlist(&slowness)
        .into_iter()
        .map(|place| usable[place])
        .collect();
    let notes = omissions(
        spoilt.iter().map(|column| column.name.as_str()),
        chosen.len(),
        usable.len(),
    );
    (chosen, notes)
}
