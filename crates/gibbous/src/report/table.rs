//! The summary table. Only one page of it is markup: the script draws the others from data.

use std::fmt;

use gibbous_draws::Row;
use serde::Serialize;

use super::Page;
use super::html::{Text, script_data};

const PAGE_ROWS: usize = 50;

#[derive(Serialize)]
struct Entry {
    cells: [String; 12],
    /// Its place among the monitored scalars.
    place: usize,
    poor: bool,
    plot: Option<usize>,
}

pub(super) fn write(page: &Page, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let summary = &page.summary;
    let badness = |row: &Row| row.badness(summary.chains);
    let mut rows: Vec<(usize, &Row)> = summary.rows.iter().enumerate().collect();
    rows.sort_by(|a, b| badness(b.1).total_cmp(&badness(a.1)));
    let entries: Vec<Entry> = (rows.into_iter())
        .map(|(place, row)| Entry {
            cells: row.cells(),
            place,
            poor: badness(row) > 1.0,
            plot: page.panels.iter().position(|it| it.row.name == row.name),
        })
        .collect();
    let is_long = entries.len() > PAGE_ROWS;
    let mut first: Vec<&Entry> = entries.iter().take(PAGE_ROWS).collect();
    if !is_long {
        first.sort_by_key(|entry| entry.place);
    }

    writeln!(
        f,
        r#"<div id="controls" hidden>
<input id="search" type="search" placeholder="Search by name" aria-label="Search by name">
<label><input id="worst" type="checkbox"{}> Worst first</label>
<button id="previous">Previous</button> <button id="next">Next</button>
<span id="count" role="status"></span></div>
<div class="wide"><table id="table" data-page="{PAGE_ROWS}"><thead><tr><th>name</th>"#,
        if is_long { " checked" } else { "" }
    )?;
    for heading in &Row::HEADINGS[1..] {
        write!(f, "<th>{heading}</th>")?;
    }
    writeln!(f, "</tr></thead><tbody>")?;
    for entry in first {
        write_row(entry, f)?;
    }
    writeln!(f, "</tbody></table></div>")?;
    if is_long {
        writeln!(
            f,
            "<noscript><p>These are the {PAGE_ROWS} worst of {} rows. The rest need JavaScript.</p></noscript>",
            entries.len()
        )?;
    }
    if entries.iter().any(|entry| entry.poor) {
        writeln!(
            f,
            r#"<p class="hint">A marked row is not finite, is stuck, or misses the limit on R-hat or ESS. In a large array a few miss by chance, which the verdict allows for.</p>"#
        )?;
    }
    writeln!(
        f,
        r#"<script id="rows" type="application/json">{}</script>
<script>{}</script>"#,
        script_data(&entries)?,
        include_str!("table.js")
    )
}

fn write_row(entry: &Entry, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let [name, figures @ ..] = &entry.cells;
    let class = if entry.poor { r#" class="poor""# } else { "" };
    write!(f, "<tr{class}><td>")?;
    match entry.plot {
        Some(plot) => write!(f, r##"<a href="#plot-{plot}">{}</a>"##, Text(name))?,
        None => write!(f, "{}", Text(name))?,
    }
    for figure in figures {
        write!(f, "</td><td>{figure}")?;
    }
    writeln!(f, "</td></tr>")
}
