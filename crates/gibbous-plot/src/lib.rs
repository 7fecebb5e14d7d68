//! Small SVG charts.
