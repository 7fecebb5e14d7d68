//! Draws a chart.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::axis::{Axis, position};
use crate::{Chart, Series};

/// Plotters rounds to whole units, so it draws this many to the pixel to keep curves smooth.
const ZOOM: i32 = 10;
const LEGEND_ROW: i32 = 18 * ZOOM;
const LEGEND_KEY: i32 = 26 * ZOOM;
/// A generous width for a character of the small font, which the viewer chooses.
const CHARACTER: i32 = 7 * ZOOM;
const DASH: (i32, i32) = (7 * ZOOM, 4 * ZOOM);

const INK: RGBColor = RGBColor(40, 40, 40);
const GRID: RGBColor = RGBColor(228, 228, 228);
/// Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub(crate) fn svg(chart: &Chart) -> String {
    let (width, height) = chart.size;
    let zoomed = (width * ZOOM as u32, height * ZOOM as u32);
    let mut text = String::new();
    draw(
        chart,
        &SVGBackend::with_string(&mut text, zoomed).into_drawing_area(),
    )
    .expect("drawing into a string cannot fail");
    let size = |(width, height)| format!(r#"width="{width}" height="{height}""#);
    let root = format!(r#"{} stroke-linejoin="round""#, size(chart.size));
    text.replacen(&size(zoomed), &root, 1)
}

fn draw(chart: &Chart, page: &Area) -> Drawn {
    page.fill(&WHITE)?;
    let mut top = 10 * ZOOM;
    if !chart.title.is_empty() {
        let at = (12 * ZOOM, top + 9 * ZOOM);
        page.draw_text(&printable(&chart.title), &left_aligned(19), at)?;
        top += 26 * ZOOM;
    }
    top = draw_legend(chart, page, top)?;

    let place = |&(x, y): &(f64, f64)| position(x, chart.log_x).zip(position(y, chart.log_y));
    let placed = |series: &Series| series.points.iter().map(place).collect::<Vec<_>>();
    let placed: Vec<_> = chart.series.iter().map(placed).collect();
    let all = || placed.iter().flatten().flatten();
    let covered = (chart.y_covers.iter()).filter_map(|&y| position(y, chart.log_y));
    let y_axis = Axis::covering(all().map(|at| at.1).chain(covered), chart.log_y);
    let room = |label: &str| if label.is_empty() { 0 } else { 20 * ZOOM };
    let y_ticks = y_axis.longest_label() as i32 * CHARACTER;
    let left = 12 * ZOOM + y_ticks + room(&chart.y_label);
    let characters = (page.dim_in_pixel().0 as i32 - left - 30 * ZOOM).max(0) / CHARACTER;
    let x_axis = Axis::covering(all().map(|at| at.0), chart.log_x).fitting(characters as usize);
    let mut plot = ChartBuilder::on(page)
        .margin(8 * ZOOM)
        .margin_top(top)
        .margin_right(22 * ZOOM)
        .x_label_area_size(22 * ZOOM + room(&chart.x_label))
        .y_label_area_size(left)
        .build_cartesian_2d(x_axis, y_axis)?;
    plot.configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID.stroke_width(ZOOM as u32))
        .axis_style(INK.stroke_width(ZOOM as u32))
        .set_all_tick_mark_size(4 * ZOOM)
        .label_style(font(15))
        .axis_desc_style(font(16))
        .x_desc(printable(&chart.x_label))
        .y_desc(printable(&chart.y_label))
        .draw()?;
    for (index, (series, points)) in chart.series.iter().zip(&placed).enumerate() {
        for run in points.split(Option::is_none) {
            let run = run.iter().flatten().map(|at| plot.backend_coord(at));
            draw_series(page, series, index, run.collect(), true)?;
        }
    }
    page.present()
}

/// Lays the named series out in rows from `top`, and returns where the rows end.
fn draw_legend(
    chart: &Chart,
    page: &Area,
    top: i32,
) -> Result<i32, DrawingAreaErrorKind<std::io::Error>> {
    let (left, right) = (12 * ZOOM, page.dim_in_pixel().0 as i32);
    let (mut x, mut y, mut bottom) = (left, top + LEGEND_ROW / 2, top);
    for (index, series) in chart.series.iter().enumerate() {
        if series.name.is_empty() {
            continue;
        }
        let width = LEGEND_KEY + (series.name.chars().count().min(500) as i32 + 3) * CHARACTER;
        if x > left && x + width > right {
            (x, y) = (left, y + LEGEND_ROW);
        }
        if series.line {
            draw_series(
                page,
                series,
                index,
                vec![(x, y), (x + LEGEND_KEY, y)],
                false,
            )?;
        }
        draw_series(page, series, index, vec![(x + LEGEND_KEY / 2, y)], true)?;
        let at = (x + LEGEND_KEY + CHARACTER, y);
        page.draw_text(&printable(&series.name), &left_aligned(15), at)?;
        (x, bottom) = (x + width, y + LEGEND_ROW);
    }
    Ok(bottom)
}

fn draw_series(
    page: &Area,
    series: &Series,
    index: usize,
    points: Vec<(i32, i32)>,
    markers: bool,
) -> Drawn {
    let colour = PALETTE[series.colour.unwrap_or(index) % PALETTE.len()];
    let colour = colour.mix(if series.faint { 0.6 } else { 1.0 });
    let (stroke, radius) = if series.faint { (8, 16) } else { (18, 30) };
    if series.markers && markers {
        for &at in &points {
            page.draw(&Circle::new(at, radius * ZOOM / 10, colour.filled()))?;
        }
    }
    let style = colour.stroke_width(stroke * ZOOM as u32 / 10);
    match (series.line && points.len() > 1, series.dashed) {
        (false, _) => Ok(()),
        (true, false) => page.draw(&PathElement::new(points, style)),
        (true, true) => page.draw(&DashedPathElement::new(points, DASH.0, DASH.1, style)),
    }
}

fn font(size: i32) -> TextStyle<'static> {
    ("sans-serif", size * ZOOM).into_font().color(&INK)
}

fn left_aligned(size: i32) -> TextStyle<'static> {
    font(size).pos(Pos::new(HPos::Left, VPos::Center))
}

/// Plotters escapes markup, but XML cannot hold these characters at all.
fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}
