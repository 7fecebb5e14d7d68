//! Plots measured mixing times, in units of the relaxation time, against size.
//!
//! ```sh
//! cargo run --release -p gibbous-simplex --example mixing_growth > docs/simplex-mixing.svg
//! ```

use gibbous_plot::{Chart, Series};
use gibbous_simplex::{Graph, MixingOptions, PairChain, Result};

type Family = fn(usize) -> Result<PairChain>;

const SIZES: &[usize] = &[4, 10, 30, 100, 300, 1000, 3000, 10_000];
const FAMILIES: [(&str, Family, &[usize]); 6] = [
    (
        "complete",
        |n| Graph::complete(n).map(PairChain::simplex),
        SIZES,
    ),
    (
        "symmetric",
        |k| Graph::symmetric(k).map(PairChain::simplex),
        &[3, 4, 5, 6, 7],
    ),
    (
        "hypercube",
        |d| Graph::hypercube(d).map(PairChain::simplex),
        &[2, 4, 6, 8, 10, 12],
    ),
    (
        "cycle",
        |n| Graph::cycle(n).map(PairChain::simplex),
        &[4, 8, 16, 32, 64, 128],
    ),
    (
        "path",
        |n| Graph::path(n).map(PairChain::simplex),
        &[4, 8, 16, 32, 64],
    ),
    ("narrow table", PairChain::narrow_table, SIZES),
];

fn main() -> Result<()> {
    let mut chart = Chart::new("Steps to mix: upper bounds (solid) and lower bounds (dashed)")
        .x_label("coordinates, n")
        .y_label("steps times the walk gap g")
        .log_x();
    eprintln!(
        "{:22} {:>9} {:>9}  in units of ln(n)/g",
        "target", "lower", "upper"
    );
    for (colour, (name, family, sizes)) in FAMILIES.into_iter().enumerate() {
        let (mut lowers, mut uppers) = (Vec::new(), Vec::new());
        for &size in sizes {
            let report = family(size)?.mixing(&MixingOptions::default())?;
            let (n, gap) = (report.size as f64, report.walk_gap);
            let lower = report.lower as f64;
            let upper = report.coupling.map_or(f64::NAN, |bound| bound.steps as f64);
            let [low, high] = [lower, upper].map(|steps| steps * gap / n.ln());
            eprintln!(
                "{:22} {lower:9} {upper:9}  {low:.2} {high:.2}",
                report.target
            );
            lowers.push((n, lower * gap));
            uppers.push((n, upper * gap));
        }
        chart = chart
            .series(Series::line(name, uppers).with_markers().colour(colour))
            .series(Series::line("", lowers).dashed().colour(colour));
    }
    println!("{}", chart.svg());
    Ok(())
}
