//! The spectral gap of a stored run.

use gibbous_gap::{Estimate, LEAST_DRAWS, Series, Settings, Symmetry, omissions, shortlist};
use gibbous_scan::{Range, Request, Scan, parse, parse_selectors};

use crate::summary::{Motion, summarise};
use crate::{Chain, Manifest, Result, Row, Run};

/// Values held at once. An estimate needs 30 to 60 bytes for each.
const MOST_VALUES: usize = 1 << 22;
/// Thinning leaves at least this many draws for each effective one.
const DRAWS_PER_EFFECTIVE: f64 = 16.0;

/// Estimates the gap of the scan that made `run`, in bounded memory.
///
/// It uses the columns that mix worst, monitored or watched. Of a very long run it keeps every
/// few draws, as far as the chain is slow enough for that, and then the last.
pub fn estimate_gap(run: &Run) -> Result<Estimate> {
    let (chains, draws) = run.started_chains();
    check_length(draws)?;
    from_rows(run, &summarise(run.columns(), &chains, draws)?)
}

pub(crate) fn check_length(draws: usize) -> Result<()> {
    if draws < LEAST_DRAWS {
        let (found, needed) = (draws, LEAST_DRAWS);
        return Err(gibbous_gap::Error::TooFewDraws { found, needed }.into());
    }
    Ok(())
}

/// The estimate, given a row for every column.
pub(crate) fn from_rows(run: &Run, rows: &[Row]) -> Result<Estimate> {
    let (chains, draws) = run.started_chains();
    let holds_nan = |row: &Row| row.statistics.ess_bulk.is_nan();
    let usable: Vec<usize> = (0..rows.len())
        .filter(|&index| rows[index].motion != Motion::Constant && !holds_nan(&rows[index]))
        .collect();
    let slowness = |&index: &usize| (rows[index].name.as_str(), -effective_draws(&rows[index]));
    let slowness: Vec<_> = usable.iter().map(slowness).collect();
    let chosen: Vec<usize> = shortlist(&slowness)
        .into_iter()
        .map(|place| usable[place])
        .collect();
    let slowest = chosen.first().ok_or(gibbous_gap::Error::NothingVaries)?;

    let room = (MOST_VALUES / (chosen.len() * chains.len())).max(LEAST_DRAWS);
    let spare =
        (chains.len() * draws) as f64 / effective_draws(&rows[*slowest]) / DRAWS_PER_EFFECTIVE;
    let stride = draws
        .div_ceil(room)
        .min(spare as usize)
        .min(draws / LEAST_DRAWS)
        .max(1);
    let manifest = run.manifest();
    let mut buffer = Vec::new();
    let mut read = |index: usize| -> Result<Series> {
        let thinned = |chain: &&Chain| {
            chain.read_columns(index..index + 1, draws, &mut buffer)?;
            Ok(buffer
                .iter()
                .rev()
                .step_by(stride)
                .take(room)
                .rev()
                .copied()
                .collect())
        };
        Ok(Series {
            name: rows[index].name.clone(),
            chains: chains.iter().map(thinned).collect::<Result<_>>()?,
            is_sampled: manifest.updates.samples(index),
        })
    };
    let columns = chosen
        .iter()
        .map(|&index| read(index))
        .collect::<Result<Vec<_>>>()?;

    let scan = parse(&manifest.scan).ok();
    let symmetry = scan
        .as_ref()
        .map_or(Symmetry::General, |scan| symmetry(manifest, scan));
    let repeatable = scan.zip(collapses(manifest));
    let (scan, collapse) = repeatable.unwrap_or((Scan::Step(Request::SingleSite), Vec::new()));
    let settings = Settings {
        thin: manifest.thin.saturating_mul(stride as u64),
        symmetry,
        scan,
        ..Settings::default()
    };
    let mut estimate = gibbous_gap::estimate(&columns, &settings)?;
    if let Some(slowest) = &mut estimate.slowest {
        slowest.collapse = collapse;
    }
    let spoilt = rows
        .iter()
        .filter(|row| holds_nan(row))
        .map(|row| row.name.as_str());
    estimate
        .notes
        .extend(omissions(spoilt, chosen.len(), usable.len()));
    if estimate.draws < draws {
        estimate.notes.push(format!(
            "To save memory, used 1 in {stride} of the last {} draws of each chain.",
            draws.min(estimate.draws * stride)
        ));
    }
    Ok(estimate)
}

fn effective_draws(row: &Row) -> f64 {
    if row.motion == Motion::Stuck {
        0.0
    } else {
        row.least_ess()
    }
}

/// What must be collapsed for the stored scan to run again; `None` if its names were cut short.
fn collapses(manifest: &Manifest) -> Option<Vec<String>> {
    let lists = manifest.updates.collapsed.iter().map(|list| {
        parse_selectors(list)
            .ok()
            .filter(|_| !list.ends_with("..."))
    });
    let lists: Vec<_> = lists.collect::<Option<_>>()?;
    Some(lists.iter().flatten().map(ToString::to_string).collect())
}

fn symmetry(manifest: &Manifest, scan: &Scan<Request>) -> Symmetry {
    let is_one_draw = |request: &Request| match request {
        Request::Auto | Request::SingleSite => false,
        Request::Random | Request::Block { .. } => true,
        // The name of an array stands for a cycle over its nodes.
        Request::Each(selector) => match &selector.indices {
            Some(ranges) => ranges
                .iter()
                .all(|range| matches!(range, Range::Span(a, b) if a == b)),
            None => manifest
                .columns
                .iter()
                .any(|column| column.name == selector.name),
        },
    };
    Symmetry::of(scan, |request| {
        manifest.updates.exact && is_one_draw(request)
    })
}
