//! A chain's starting point, from a file.

use std::collections::HashMap;
use std::path::Path;

use gibbous_simplex::{Graph, MOST_VERTICES, PairChain};
use gibbous_syntax::{Data, Error, Field, Reading, Sheet, Source};

use super::vertices::label;

const FORM: &str = "give the values in one row or one column, with or without their names";

/// Reads a point of the chain's space: a CSV row or column, the last row of a file of draws, a JSON
/// list, or a JSON or R data file of one vector. Values that are named by vertex may be in any order.
pub fn read_start(path: &Path, chain: &PairChain) -> crate::Result<Vec<f64>> {
    let source = Source::read(path)?;
    let (name, text) = (source.name(), source.text().trim_start());
    let fault = |cause: String| crate::Error::target(format!("in `{name}`, {cause}"));
    let values = if text.starts_with('[') {
        serde_json::from_str(text)
            .map_err(|cause| fault(format!("the start is not a list of numbers: {cause}")))?
    } else if text.starts_with('{') || text.contains("<-") || text.contains("list(") {
        let mut arrays = Data::parse(&source)?.into_iter();
        match (arrays.next(), arrays.next()) {
            (Some((_, array)), None) => array.values,
            _ => return Err(fault("there must be just one vector".to_owned())),
        }
    } else {
        from_sheet(&source, chain.graph())?
    };
    chain
        .point(values)
        .map_err(|cause| fault(cause.to_string()))
}

fn from_sheet(source: &Source, graph: &Graph) -> Result<Vec<f64>, Error> {
    let rows = Sheet::parse(source, 2 * (MOST_VERTICES + 3))?.rows;
    let is_data = |row: &Vec<Field>| {
        row[0].reading != Reading::Empty && row.iter().any(|field| field.reading.is_number())
    };
    let Some(first) = rows.iter().position(is_data) else {
        return Err(Error::new(format!("`{}` holds no numbers", source.name())).help(FORM));
    };
    let last = rows.iter().rposition(is_data).unwrap_or(first);
    let (header, body) = (rows[..first].last(), &rows[first..=last]);
    let is_draws = header.is_some_and(|header| header.iter().any(|field| field.text == ".draw"));
    let (names, values): (Vec<_>, Vec<_>) = if body.len() == 1 || is_draws {
        let header = header.filter(|header| header.len() == rows[last].len());
        let is_counter = |name: &Field| name.text.is_empty() || name.text.starts_with('.');
        (rows[last].iter().enumerate())
            .map(|(column, value)| (header.map(|header| &header[column]), value))
            .filter(|(name, _)| !name.is_some_and(is_counter))
            .unzip()
    } else if let Some(row) = body.iter().find(|row| row.len() != body[0].len().min(2)) {
        let fault = "the start is neither one row nor one column";
        return Err(Error::new(fault).at(source, row[0].span).help(FORM));
    } else {
        let entries = body
            .iter()
            .map(|row| (row.iter().rev().nth(1), &row[row.len() - 1]));
        entries.unzip()
    };
    let mut point = vec![0.0; values.len()];
    for (place, field) in places(source, graph, &names)?.into_iter().zip(values) {
        point[place] = match field.reading {
            // No value is in the thousands.
            Reading::Number(value, _) | Reading::Doubtful { decimal: value, .. } => value,
            _ => {
                let fault = format!("`{}` is not a number", field.excerpt());
                return Err(Error::new(fault).at(source, field.span));
            }
        };
    }
    Ok(point)
}

/// Where each value goes: to the vertex that it is named for, or else in order.
fn places(source: &Source, graph: &Graph, names: &[Option<&Field>]) -> Result<Vec<usize>, Error> {
    let in_order = (0..names.len()).collect();
    let Some(names) = names.iter().copied().collect::<Option<Vec<_>>>() else {
        return Ok(in_order);
    };
    let mut vertices: HashMap<_, _> = (0..graph.size()).map(|k| (graph.label(k), k)).collect();
    let mut vertex = |name: &&Field| {
        let inner = name
            .text
            .strip_prefix("x[")
            .and_then(|rest| rest.strip_suffix(']'));
        vertices.remove(&inner.map_or_else(|| label(name), str::to_owned))
    };
    let found: Vec<_> = names.iter().map(&mut vertex).collect();
    let counts_rows = |from: usize| {
        names
            .iter()
            .zip(from..)
            .all(|(name, k)| name.text == k.to_string())
    };
    let are_headings =
        found.iter().all(Option::is_none) && !names.iter().any(|name| name.reading.is_number());
    match found.iter().position(Option::is_none) {
        _ if names.len() != graph.size() || are_headings => Ok(in_order),
        None => Ok(found.into_iter().flatten().collect()),
        Some(_) if counts_rows(0) || counts_rows(1) => Ok(in_order),
        Some(at) => {
            let fault = format!(
                "`{}` is not a vertex, or is named twice",
                names[at].excerpt()
            );
            Err(Error::new(fault).at(source, names[at].span).help(FORM))
        }
    }
}
