//! A graph from a CSV list of edges.

use gibbous_simplex::Graph;
use gibbous_syntax::{Error, Field, Mark, Reading, Sheet, Source};

use super::vertices::Vertices;

/// Two million edges with weights.
const MOST_CELLS: usize = 6_000_000;
/// How far down a header may stand, under titles.
const HEADER_ROWS: usize = 20;

/// Headings of the two ends. A trailing number, as in `node_1`, is left out.
const ENDS: [(&str, &str); 14] = [
    ("from", "to"),
    ("source", "target"),
    ("source", "destination"),
    ("origin", "destination"),
    ("src", "dst"),
    ("start", "end"),
    ("tail", "head"),
    ("i", "j"),
    ("u", "v"),
    ("node", "node"),
    ("vertex", "vertex"),
    ("id", "id"),
    ("v", "v"),
    ("x", "x"),
];
const WEIGHTS: [&str; 9] = [
    "weight",
    "weights",
    "w",
    "probability",
    "prob",
    "p",
    "rate",
    "count",
    "value",
];

/// Where the edges start, and which cells hold what.
struct Layout {
    first_row: usize,
    ends: [usize; 2],
    weight: Option<usize>,
    width: usize,
}

pub(super) fn read(source: &Source) -> crate::Result<Graph> {
    let sheet = Sheet::parse_labels(source, MOST_CELLS)?;
    // Titles, footnotes and comments.
    let is_remark = |row: &[Field]| {
        let is_comment = row[0].text.starts_with("# ") || row[0].text.starts_with("% ");
        is_comment
            || (row.len() == 1 && row[0].reading == Reading::Text && row[0].text.contains(' '))
    };
    let rows: Vec<&[Field]> = sheet.rows.iter().map(Vec::as_slice).collect();
    let first_pair = rows.iter().position(|row| row.len() > 1 && !is_remark(row));
    let rows = &rows[first_pair.ok_or_else(|| no_edges(source))?..];
    let rows = &without_row_names(source, rows)[..];
    let layout = Layout::of(source, rows)?;
    let rows = &rows[layout.first_row..];
    let mark = decimal_mark(rows, &layout).unwrap_or(sheet.usual_mark);

    let (mut vertices, mut edges) = (Vertices::default(), Vec::new());
    let mut remarks = Vec::new();
    for row in rows {
        if is_remark(row) {
            remarks.push(&row[0]);
            continue;
        }
        let [from, to] = layout.ends_of(source, row)?;
        let (i, j) = (vertices.number(from), vertices.number(to));
        if i == j {
            let fault = format!("this edge joins `{}` to itself", to.excerpt());
            return Err(Error::new(fault).at(source, to.span).into());
        }
        let weight = layout
            .weight
            .map_or(Ok(1.0), |column| weight(source, row, column, mark))?;
        edges.push((i, j, weight));
    }
    if let Some(vertex) = remarks.iter().find(|field| vertices.contains(field)) {
        return Err(Error::new("this edge needs two ends")
            .at(source, vertex.span)
            .into());
    }
    if edges.is_empty() {
        return Err(no_edges(source).into());
    }
    vertices.check_spelling(source)?;
    let labels = vertices.into_labels(&mut edges);
    let graph =
        Graph::from_edges(source.name(), labels, &edges).map_err(|cause| -> crate::Error {
            let is_disconnected = matches!(cause, gibbous_simplex::Error::Disconnected { .. });
            if is_disconnected && layout.first_row == 0 && stands_alone(&rows[0][..2], &rows[1..]) {
                let help = "if this row is a header, name its columns `from` and `to`";
                Error::new(cause.to_string())
                    .at(source, rows[0][0].span)
                    .help(help)
                    .into()
            } else {
                cause.into()
            }
        })?;
    if layout.first_row > 0 || !may_number_columns(rows) {
        return Ok(graph);
    }
    Ok(graph.with_warning(format!(
        "{}:{}: this row is read as an edge, and no other has the vertex 0; if it is pandas' \
         default header, delete it or name the columns `from` and `to`",
        source.name(),
        source.line(rows[0][0].span)
    )))
}

/// R's `write.table` starts each row with its number in quotes, and puts no heading over these.
fn without_row_names<'a>(source: &Source, rows: &[&'a [Field]]) -> Vec<&'a [Field]> {
    let is_quoted = |field: &Field| source.excerpt(field.span).starts_with('"');
    let (header, body) = (rows[0], &rows[1..]);
    let is_named = |row: &&[Field]| {
        row.len() == header.len() + 1 && row[0].reading.is_number() && is_quoted(&row[0])
    };
    let names = usize::from(header.iter().all(is_quoted) && body.iter().all(is_named));
    let body = body.iter().map(|row| &row[names..]);
    [header].into_iter().chain(body).collect()
}

/// Whether the first row is `0,1` or `0,1,2`, above vertices that are numbered from 1.
fn may_number_columns(rows: &[&[Field]]) -> bool {
    let ends = rows[1..].iter().flat_map(|row| row.iter().take(2));
    let least = ends.filter_map(|end| end.text.parse::<i64>().ok()).min();
    least == Some(1) && (rows[0].iter().zip(["0", "1", "2"])).all(|(cell, name)| cell.text == name)
}

fn no_edges(source: &Source) -> Error {
    Error::new(format!("`{}` lists no edges", source.name()))
        .help("give one edge on each row: its two ends and, if you like, a weight")
}

fn stem(field: &Field) -> String {
    let is_suffix = |c: char| c.is_ascii_digit() || " _.".contains(c);
    field.text.trim_end_matches(is_suffix).to_lowercase()
}

/// Whether none of `fields` comes again.
fn stands_alone(fields: &[Field], later: &[&[Field]]) -> bool {
    let mut cells = later.iter().copied().flatten();
    !cells.any(|cell| fields.iter().any(|field| field.text == cell.text))
}

impl Layout {
    fn of(source: &Source, rows: &[&[Field]]) -> Result<Self, Error> {
        let mut headers =
            (0..rows.len().min(HEADER_ROWS)).filter_map(|at| Some((at, named_ends(rows, at)?)));
        let Some((at, ends)) = headers.next().or_else(|| unnamed_header(rows)) else {
            let weight = (rows[0].len() > 2).then_some(2);
            let width = 2 + usize::from(weight.is_some());
            return Ok(Self {
                first_row: 0,
                ends: [0, 1],
                weight,
                width,
            });
        };
        let (header, body) = (rows[at], &rows[at + 1..]);
        let is_vertex = |row: &&&[Field]| row.len() > 1 && !stands_alone(&row[..2], body);
        if let Some(edge) = rows[..at].iter().find(is_vertex) {
            return Err(Error::new("this edge stands above the header").at(source, edge[0].span));
        }
        let others = || (0..header.len()).filter(|column| !ends.contains(column));
        let weight = others().find(|&column| WEIGHTS.contains(&&stem(&header[column])[..]));
        let holds_numbers = |&column: &usize| {
            let first = body.first().and_then(|row| row.get(column));
            column > ends[1] && first.is_some_and(|field| field.reading.is_number())
        };
        if let (None, Some(column)) = (weight, others().find(holds_numbers)) {
            let fault = format!(
                "it is not clear whether `{}` holds weights",
                header[column].excerpt()
            );
            let help = "name the column `weight` if it does, or delete it";
            return Err(Error::new(fault).at(source, header[column].span).help(help));
        }
        Ok(Self {
            first_row: at + 1,
            ends,
            weight,
            width: header.len(),
        })
    }

    fn ends_of<'a>(&self, source: &Source, row: &'a [Field]) -> Result<[&'a Field; 2], Error> {
        if let Some(extra) = row.get(self.width) {
            let fault = format!(
                "this row has {} cells, but an edge here has {}",
                row.len(),
                self.width
            );
            let help = "give two ends on each row, and a weight on every row or on none; \
                in R, write the file with `row.names = FALSE`";
            return Err(Error::new(fault).at(source, extra.span).help(help));
        }
        let is_end = |field: &&Field| !matches!(field.reading, Reading::Empty | Reading::Missing);
        match self.ends.map(|column| row.get(column).filter(is_end)) {
            [Some(from), Some(to)] => Ok([from, to]),
            _ => Err(Error::new("this edge needs two ends").at(source, row[0].span)),
        }
    }
}

/// The columns of the ends, if row `at` has their usual headings and no vertex is named like them.
fn named_ends(rows: &[&[Field]], at: usize) -> Option<[usize; 2]> {
    let row = rows[at];
    let stems: Vec<_> = row.iter().map(stem).collect();
    let ends = ENDS.iter().find_map(|&(from, to)| {
        let first = stems.iter().position(|stem| stem == from)?;
        let second = (0..stems.len()).find(|&k| k != first && stems[k] == to)?;
        Some([first, second])
    })?;
    let is_alike = |field: &Field| {
        field.reading == Reading::Text && ends.iter().any(|&end| stem(field) == stems[end])
    };
    let others = rows[..at].iter().chain(&rows[at + 1..]);
    let mut cells = others.flat_map(|row| ends.iter().filter_map(|&end| row.get(end)));
    // `i,j` may be an edge among vertices named by letters.
    let is_letter = |field: &Field| field.reading == Reading::Text && field.text.len() == 1;
    let are_letters = ends.iter().all(|&end| is_letter(&row[end]));
    let is_edge = cells.any(|field| is_alike(field) || (are_letters && is_letter(field)));
    (!is_edge).then_some(ends)
}

/// A first row that cannot be an edge: it has words above numbers, or no heading over row names.
fn unnamed_header(rows: &[&[Field]]) -> Option<(usize, [usize; 2])> {
    let (first, body) = (rows[0], &rows[1..]);
    if first[0].reading == Reading::Empty && first.len() > 2 {
        return Some((0, [1, 2]));
    }
    let heads_numbers = |column: usize| {
        let mut below = body
            .iter()
            .filter(|row| row.len() > 1)
            .map(|row| row.get(column));
        first
            .get(column)
            .is_some_and(|field| field.reading == Reading::Text)
            && !body.is_empty()
            && below.all(|field| field.is_some_and(|field| field.reading.is_number()))
    };
    let is_header = (heads_numbers(0) && heads_numbers(1)) || heads_numbers(2);
    (is_header && stands_alone(&first[..2], body)).then_some((0, [0, 1]))
}

/// The mark that the weights show to precede decimals, if any does.
fn decimal_mark(rows: &[&[Field]], layout: &Layout) -> Option<Mark> {
    rows.iter()
        .find_map(|row| match row.get(layout.weight?)?.reading {
            Reading::Number(_, mark) => mark,
            _ => None,
        })
}

fn weight(source: &Source, row: &[Field], column: usize, decimal_mark: Mark) -> Result<f64, Error> {
    let Some(field) = row
        .get(column)
        .filter(|field| field.reading != Reading::Empty)
    else {
        return Err(Error::new("this edge has no weight, but others do").at(source, row[0].span));
    };
    let fault = |fault| {
        Error::new(format!("the weight `{}` is {fault}", field.excerpt())).at(source, field.span)
    };
    let value = match field.reading {
        Reading::Number(value, _) => value,
        Reading::Doubtful { decimal, mark } if mark == decimal_mark => decimal,
        Reading::Doubtful { .. } => {
            return Err(fault("ambiguous").help("use one decimal mark, and do not group thousands"));
        }
        _ => return Err(fault("not a number")),
    };
    match value {
        ..0.0 => Err(fault("negative")),
        f64::INFINITY => Err(fault("too large")),
        _ => Ok(value),
    }
}
