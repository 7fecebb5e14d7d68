//! Which scalars are plotted.

use gibbous_draws::Row;
use gibbous_gap::{Estimate, shortlist, variable_of};

use crate::{Error, Result, Run, Summary};

const MOST_NAMED: usize = 100;
const MOST_PAIRED: usize = 4;

/// The columns that `names` stand for. An array's name stands for all its elements.
pub(super) fn named<'a>(run: &'a Run, names: &[String]) -> Result<Vec<&'a str>> {
    let squeezed = |name: &str| name.replace(' ', "");
    let mut found = Vec::new();
    for name in names {
        let (key, before) = (squeezed(name), found.len());
        let columns = run.columns().iter().map(|column| column.name.as_str());
        found
            .extend(columns.filter(|column| squeezed(column) == key || variable_of(column) == key));
        if found.len() == before {
            return Err(Error::Options(format!(
                "cannot plot {name}: the run has no such scalar or array"
            )));
        }
        if found.len() > MOST_NAMED {
            return Err(Error::Options(format!(
                "cannot plot {name}: that makes {} scalars, and at most {MOST_NAMED} can be asked for",
                found.len()
            )));
        }
    }
    Ok(found)
}

/// The wanted rows, then those that the verdict blames, and then the worst of the rest.
pub(super) fn plotted<'a>(summary: &'a Summary, wanted: &[&str]) -> Vec<&'a Row> {
    if summary.draws == 0 {
        return Vec::new();
    }
    let rows = || summary.rows.iter().chain(&summary.watched);
    let varying: Vec<&Row> = rows().filter(|row| !row.is_constant()).collect();
    let scores: Vec<(&str, f64)> = (varying.iter())
        .map(|row| (row.name.as_str(), row.badness(summary.chains)))
        .collect();
    let blamed = (summary.verdict.problems.iter()).filter_map(|it| it.variable.as_deref());
    let worst = shortlist(&scores).into_iter().map(|place| scores[place].0);
    let names = distinct(wanted.iter().copied().chain(blamed).chain(worst));
    (names.into_iter())
        .filter_map(|name| rows().find(|row| row.name == name))
        .collect()
}

/// The wanted scalars, then those along the slowest direction, and then the worst.
pub(super) fn paired<'a>(
    plotted: &[&'a Row],
    wanted: &[&str],
    gap: Option<&'a Estimate>,
) -> Vec<&'a str> {
    let usable = plotted.iter().filter(|row| !row.is_constant());
    let (first, last): (Vec<&str>, Vec<&str>) = usable
        .filter(|row| !row.statistics.mean.is_nan())
        .map(|row| row.name.as_str())
        .partition(|name| wanted.contains(name));
    let slowest = gap.and_then(|gap| gap.slowest.as_ref());
    let along = (slowest.into_iter())
        .flat_map(|direction| &direction.loadings)
        .map(|loading| loading.name.as_str());
    let mut names = distinct(first.into_iter().chain(along).chain(last));
    names.truncate(MOST_PAIRED);
    names
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|&name| seen.insert(name)).collect()
}
