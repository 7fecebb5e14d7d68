//! A table saved as a list of its cells, as R's `as.data.frame(table(..))` makes one.

use std::collections::HashMap;

use gibbous_syntax::{Error, Field, Reading};

use super::body::{Body, Row};
use super::labels::Layout;
use super::{File, is_entry};
use crate::table::MAX_CELLS;

/// Headings of the counts. So is `n`, but that may also name a category.
const COUNTS: [&str; 4] = ["freq", "frequency", "count", "counts"];

/// A column of categories.
struct Factor {
    /// In order of appearance.
    levels: Vec<Field>,
    /// Each row's place among them.
    places: Vec<usize>,
}

impl Factor {
    fn new(rows: &[Row], column: usize) -> Self {
        let (mut levels, mut known) = (Vec::new(), HashMap::new());
        let places = rows.iter().map(|row| &row[column]).map(|field| {
            *known.entry(&field.text).or_insert_with(|| {
                levels.push(field.clone());
                levels.len() - 1
            })
        });
        let places = places.collect();
        Self { levels, places }
    }

    fn repeats(&self) -> bool {
        self.levels.len() < self.places.len()
    }
}

/// The two-way table that `body` lists, or `None` if it is no list.
pub(super) fn cross(file: &mut File, body: &Body) -> Result<Option<Layout>, Error> {
    let (rows, width) = (&body.rows, body.rows[0].len());
    let Some(header @ [.., heading]) = body.header.as_deref() else {
        return Ok(None);
    };
    let name = heading.text.to_lowercase();
    let is_sure = COUNTS.contains(&&name[..]);
    if width < 3 || !(is_sure || name == "n") || rows.iter().any(|row| row.len() != width) {
        return Ok(None);
    }
    let factors = [3, 2].map(|back| Factor::new(rows, width - back));
    let repeat = factors.iter().all(Factor::repeats);
    if !(is_sure || rows.len() > 3 && (repeat || width == 3)) {
        return Ok(None);
    }
    let has_row_names = header[0].reading == Reading::Empty || header.len() + 1 == width;
    let is_two_way = repeat && width - usize::from(has_row_names) == 3;
    let Some(cells) = is_two_way.then(|| fill(file, rows, &factors)).flatten() else {
        let help = "cross-tabulate it by two of its columns, or set `--labels` if it is a table";
        let fault = "this looks like a list of cells, but not of one two-way table";
        return Err(file.error(heading, fault).help(help));
    };
    let [down, across] = factors.map(|factor| factor.levels);
    let (height, breadth) = (down.len(), across.len());
    let message = format!("this is read as a list of the cells of a {height} x {breadth} table");
    file.warn(heading, &message);
    Ok(Some(Layout {
        labels: [Some(down), Some(across)],
        cells,
    }))
}

/// With 0 for what is not listed. `None` if a cell is listed twice, or the categories could well
/// be counts.
fn fill(file: &File, rows: &[Row], factors: &[Factor; 2]) -> Option<Vec<Row>> {
    let [down, across] = factors;
    let size = down.levels.len().saturating_mul(across.levels.len());
    let mut levels = factors.iter().flat_map(|factor| &factor.levels);
    let are_words = levels.all(|level| !is_entry(level) || file.is_quoted(level));
    if size > MAX_CELLS || !(are_words || 4 * rows.len() >= 3 * size) {
        return None;
    }
    let mut cells = vec![vec![None; across.levels.len()]; down.levels.len()];
    for (at, row) in rows.iter().enumerate() {
        let cell = &mut cells[down.places[at]][across.places[at]];
        if cell.replace(row.last()?).is_some() {
            return None;
        }
    }
    let mut zero = rows[0].last()?.clone();
    (zero.text, zero.reading) = ("0".to_owned(), Reading::Number(0.0, None));
    let or_zero = |cell: &Option<&Field>| cell.unwrap_or(&zero).clone();
    let filled = cells.iter().map(|row| row.iter().map(or_zero).collect());
    Some(filled.collect())
}
