//! The page's markup. Whatever comes from a run is written through [`Text`].

use std::fmt::{self, Formatter};

use gibbous_draws::Row;

use super::charts::{MOST_CHAINS, PAIR_POINTS};
use super::html::Text;
use super::{Page, table};

/// The page may load nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

type Section = fn(&Page, &mut Formatter<'_>) -> fmt::Result;

const SECTIONS: [(&str, &str, Section); 5] = [
    ("summary", "Summary", summary),
    ("plots", "Traces, ranks and densities", plots),
    ("pairs", "Pairs", pairs),
    ("plan", "Plan", plan),
    ("slowest", "Slowest direction", slowest),
];

impl fmt::Display for Page {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}: gibbous report</title>
<style>{}</style></head><body>
<h1>{}</h1>"#,
            Text(&self.summary.model),
            include_str!("style.css"),
            Text(self.summary.heading()),
        )?;
        verdict(self, f)?;
        write!(f, "<nav>")?;
        for (id, title, _) in SECTIONS {
            writeln!(f, r##"<a href="#{id}">{title}</a>"##)?;
        }
        writeln!(f, "</nav>")?;
        for (id, title, write_body) in SECTIONS {
            writeln!(f, r#"<section id="{id}"><h2>{title}</h2>"#)?;
            write_body(self, f)?;
            writeln!(f, "</section>")?;
        }
        writeln!(f, "</body></html>")
    }
}

fn verdict(page: &Page, f: &mut Formatter<'_>) -> fmt::Result {
    let verdict = &page.summary.verdict;
    let class = if verdict.trusted {
        "trusted"
    } else {
        "doubted"
    };
    writeln!(f, r#"<section id="verdict" class="{class}">"#)?;
    paragraph(verdict, f)?;
    for remark in page.summary.remarks() {
        paragraph(remark, f)?;
    }
    writeln!(f, "</section>")
}

fn summary(page: &Page, f: &mut Formatter<'_>) -> fmt::Result {
    if page.summary.draws == 0 || page.summary.rows.is_empty() {
        return paragraph("There are no monitored draws.", f);
    }
    table::write(page, f)
}

fn plots(page: &Page, f: &mut Formatter<'_>) -> fmt::Result {
    let summary = &page.summary;
    if page.panels.is_empty() {
        return paragraph(
            "There are no draws that vary, so there is nothing to plot.",
            f,
        );
    }
    let (shown, all) = (
        page.panels.len(),
        summary.rows.len() + summary.watched.len(),
    );
    let mut guide = "The scalars that mix worst come first, after any that were named. Chains that mix well have overlapping traces, ranks that are flat at 1, and like densities.".to_owned();
    if shown < all {
        guide += &format!(" {shown} of {all} scalars are plotted: add others with --plot NAME.");
    }
    if summary.chains > MOST_CHAINS {
        guide += &format!(
            " Each shows the {MOST_CHAINS} of the {} chains that differ most from the rest.",
            summary.chains
        );
    }
    hint(&guide, f)?;
    for (index, panel) in page.panels.iter().enumerate() {
        writeln!(
            f,
            r#"<article id="plot-{index}"><h3><bdi>{}</bdi> <small>{}</small></h3>"#,
            Text(&panel.row.name),
            diagnostics(&panel.row)
        )?;
        charts(&panel.charts, f)?;
        writeln!(f, "</article>")?;
    }
    Ok(())
}

fn diagnostics(row: &Row) -> String {
    let [.., bulk, tail, r_hat] = row.cells();
    let figures = [("R-hat", r_hat), ("bulk ESS", bulk), ("tail ESS", tail)];
    let mut known: Vec<String> = (figures.iter().filter(|(_, figure)| figure != "-"))
        .map(|(name, figure)| format!("{name} {figure}"))
        .collect();
    if row.non_finite > 0 {
        let count = row.non_finite;
        known.push(format!("NaN or infinite draws, not shown: {count}"));
    }
    known.join(", ")
}

fn pairs(page: &Page, f: &mut Formatter<'_>) -> fmt::Result {
    if page.pairs.is_empty() {
        return paragraph("There is no pair of scalars to plot.", f);
    }
    let guide = format!(
        "Up to {PAIR_POINTS} evenly spaced draws, coloured by chain. A ridge or a funnel slows a scan that updates the two scalars separately."
    );
    hint(&guide, f)?;
    charts(&page.pairs, f)
}

fn plan(page: &Page, f: &mut Formatter<'_>) -> fmt::Result {
    let plan = &page.plan;
    if plan.is_merged {
        hint(
            "Several runs were merged. The plan and the seed are the first one's.",
            f,
        )?;
    }
    let settings = format!(
        "Run by gibbous {}, with a warm-up of {} and a thinning of {}. The scan:",
        plan.version, plan.warmup, plan.thin
    );
    paragraph(settings, f)?;
    writeln!(f, "<pre>{}</pre>", Text(&plan.scan))?;
    if !plan.steps.is_empty() {
        paragraph("What is updated, with the number of nodes, and how:", f)?;
        writeln!(f, "<pre>{}</pre>", Text(plan.steps.join("\n")))?;
    }
    writeln!(
        f,
        "<details><summary>The model</summary><pre>{}</pre></details>",
        Text(&plan.model)
    )
}

fn slowest(page: &Page, f: &mut Formatter<'_>) -> fmt::Result {
    let estimate = match &page.gap {
        Ok(estimate) => estimate,
        Err(reason) => return paragraph(format_args!("There is no estimate: {reason}."), f),
    };
    for line in estimate.to_string().lines() {
        paragraph(line, f)?;
    }
    let Some(direction) = &estimate.slowest else {
        return paragraph("No direction is slow enough to stand out.", f);
    };
    writeln!(
        f,
        r#"<div class="wide"><table><tr><th>name</th><th>correlation with the direction</th></tr>"#
    )?;
    for loading in &direction.loadings {
        writeln!(
            f,
            "<tr><td>{}{}</td><td>{:.2}</td></tr>",
            if loading.is_spread {
                "the size of "
            } else {
                ""
            },
            Text(&loading.name),
            loading.correlation
        )?;
    }
    writeln!(f, "</table></div>")
}

fn charts(svgs: &[String], f: &mut Formatter<'_>) -> fmt::Result {
    writeln!(f, r#"<div class="charts">{}</div>"#, svgs.concat())
}

fn paragraph(text: impl fmt::Display, f: &mut Formatter<'_>) -> fmt::Result {
    writeln!(f, "<p>{}</p>", Text(text))
}

fn hint(text: &str, f: &mut Formatter<'_>) -> fmt::Result {
    writeln!(f, r#"<p class="hint">{}</p>"#, Text(text))
}
