//! Line and point charts, as SVG text.
//!
//! ```
//! use gibbous_plot::{Chart, Series};
//!
//! let curve = |rate: f64| (0..50).map(move |t| (f64::from(t), rate.powi(t)));
//! let svg = Chart::new("Distance from the target")
//!     .x_label("iteration")
//!     .y_label("total variation")
//!     .log_y()
//!     .series(Series::line("exact", curve(0.8)))
//!     .series(Series::line("bound", curve(0.9)).dashed())
//!     .svg();
//! assert!(svg.starts_with("<svg"));
//! ```

mod axis;
mod render;

/// Series on shared axes, which cover all their points.
#[derive(Clone, Debug)]
#[must_use]
pub struct Chart {
    title: String,
    x_label: String,
    y_label: String,
    log_x: bool,
    log_y: bool,
    y_covers: Vec<f64>,
    size: (u32, u32),
    series: Vec<Series>,
}

impl Chart {
    /// An empty chart of 720 by 440 pixels. An empty title or label takes no room.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            x_label: String::new(),
            y_label: String::new(),
            log_x: false,
            log_y: false,
            y_covers: Vec::new(),
            size: (720, 440),
            series: Vec::new(),
        }
    }

    pub fn x_label(mut self, label: impl Into<String>) -> Self {
        self.x_label = label.into();
        self
    }

    pub fn y_label(mut self, label: impl Into<String>) -> Self {
        self.y_label = label.into();
        self
    }

    pub fn log_x(mut self) -> Self {
        self.log_x = true;
        self
    }

    pub fn log_y(mut self) -> Self {
        self.log_y = true;
        self
    }

    /// Widens the y axis, if need be, to reach from `low` to `high`.
    pub fn y_covers(mut self, low: f64, high: f64) -> Self {
        self.y_covers = vec![low, high];
        self
    }

    /// In pixels, each held between 160 and 10,000.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.size = (width.clamp(160, 10_000), height.clamp(160, 10_000));
        self
    }

    /// Adds a series, drawn over the earlier ones and in the next colour.
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// An `<svg>` element, to save as a file or place in a page. All text in it is escaped.
    pub fn svg(&self) -> String {
        render::svg(self)
    }
}

/// Points drawn in one style. One that is not finite, or not positive on a log axis, is left out
/// and breaks the line. A series with an empty name is not in the legend.
#[derive(Clone, Debug)]
#[must_use]
pub struct Series {
    name: String,
    points: Vec<(f64, f64)>,
    line: bool,
    markers: bool,
    dashed: bool,
    faint: bool,
    colour: Option<usize>,
}

impl Series {
    /// A line through the points, in their order.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            name: name.into(),
            points: points.into_iter().collect(),
            line: true,
            markers: false,
            dashed: false,
            faint: false,
            colour: None,
        }
    }

    /// A dot at each point.
    pub fn points(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            line: false,
            ..Self::line(name, points).with_markers()
        }
    }

    /// Adds a dot at each point of a line.
    pub fn with_markers(mut self) -> Self {
        self.markers = true;
        self
    }

    pub fn dashed(mut self) -> Self {
        self.dashed = true;
        self
    }

    /// Thin, small and translucent, for traces and dense scatters.
    pub fn faint(mut self) -> Self {
        self.faint = true;
        self
    }

    /// Takes the colour that series number `index`, from 0, would have. Colours repeat after 7.
    pub fn colour(mut self, index: usize) -> Self {
        self.colour = Some(index);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_escaped() {
        let text = "<script>&\u{1}";
        let chart = Chart::new(text).x_label(text).y_label(text);
        let svg = chart.series(Series::line(text, [(0.0, 1.0)])).svg();
        assert_eq!(svg.matches("&lt;script&gt;&amp; ").count(), 4);
        assert!(!svg.contains("<script") && !svg.contains('\u{1}'));
    }

    #[test]
    fn a_log_axis_has_powers_of_ten_and_skips_what_it_cannot_show() {
        let points = [1e-6, 0.0, f64::NAN, -1.0, 1.0].map(|y| (1.0, y));
        let chart = Chart::new("").log_y().series(Series::points("", points));
        let svg = chart.svg();
        assert_eq!(svg.matches("<circle").count(), 2);
        assert!(svg.contains("\n1e-6\n") && svg.contains("\n0.001\n"));
    }

    #[test]
    fn a_narrow_chart_has_fewer_labels_and_covers_what_it_is_told_to() {
        let line = Series::line("", [(0.001_11, 1.0), (0.001_18, 1.1)]);
        let chart = Chart::new("").y_covers(0.0, 2.0).series(line);
        let labels = |width| {
            chart
                .clone()
                .size(width, 300)
                .svg()
                .matches("\n0.001")
                .count()
        };
        assert!(labels(720) >= 7 && (2..=4).contains(&labels(300)));
        assert!(chart.svg().contains("\n0\n") && chart.svg().contains("\n2\n"));
    }

    #[test]
    fn degenerate_ranges_are_drawn() {
        let ranges: [&[f64]; 5] = [&[], &[0.0], &[5e-324, 0.0], &[f64::MIN, f64::MAX], &[1e299]];
        for values in ranges {
            let series = Series::line("a", values.iter().map(|&x| (x, x))).dashed();
            let svg = Chart::new("").size(0, 0).log_x().series(series).svg();
            assert!(svg.starts_with(r#"<svg width="160" height="160""#), "{svg}");
        }
    }
}
