//! A Cauchy posterior for which one blocking has a spectral gap and another has none.
//!
//! `docs/heavy-tails.md` explains the output. Run it with `--release`.

mod runs;
mod steps;
#[cfg(test)]
mod tests;
mod theory;

use steps::{BAD, FULL, GOOD, SAMPLERS};

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

const SEED: u64 = 1;

fn main() -> Result {
    print_gap();
    print_bound()?;
    print_estimates()?;
    print_return_times()
}

fn print_gap() {
    println!("The gap of the good blocking, confined to |w| <= sinh L");
    let confined = |reach: f64, spacing| {
        let gap = theory::confined_gap(reach, spacing);
        println!("  L = {reach:<10}{gap:.6}");
        gap
    };
    confined(5.3, 0.1);
    confined(9.9, 0.1);
    let limit = theory::extrapolate(theory::REACHES.map(|reach| confined(reach, 0.5)));
    println!("  extrapolated  {limit:.6}");
    println!("  1 - q         {:.6}", 1.0 - theory::contraction());
}

fn print_bound() -> Result {
    let (least, best) = (theory::least_level(), theory::best_level());
    println!(
        "\nDrift: QV <= q V + q for V = sqrt|w|, with q = {:.8}",
        theory::contraction()
    );
    println!(
        "Minorisation on V <= d: epsilon = {:.5} at the least d, {least:.4}",
        theory::overlap(least)
    );
    let drift = theory::drift(best)?;
    println!(
        "Rosenthal's bound is best at d = {best}: epsilon = {:.5}, rate 1 - {:.3e}",
        theory::overlap(best),
        1.0 - drift.rate()
    );
    for w in [0.0_f64, 1000.0] {
        let time = drift
            .mixing_time(w.sqrt(), 0.01)
            .ok_or("the bound never falls")?;
        println!("  from w = {w}, within 0.01 in total variation after {time} iterations");
    }
    Ok(())
}

fn print_estimates() -> Result {
    const DRAWS: u64 = 100_000;
    println!("\nFrom 4 chains of {DRAWS} draws");
    println!(
        "  {:36}has a gap  estimate  95% interval        signs of none",
        ""
    );
    for (name, steps, has_gap) in SAMPLERS {
        let found = runs::estimate(steps, DRAWS, SEED)?;
        let (gap, lower, upper) = (found.gap, found.lower, found.upper);
        let answer = if has_gap { "yes" } else { "no" };
        println!(
            "  {name:36}{answer:11}{gap:<10.5}{lower:.5} to {upper:.5}  {}",
            found.evidence.len()
        );
    }
    for sign in runs::estimate(BAD, DRAWS, SEED)?.evidence {
        println!("Under the bad blocking, {}.", sign.description);
    }
    Ok(())
}

fn print_return_times() -> Result {
    // Each start, and how many of the slow chains run from it.
    const STARTS: [(f64, u32); 3] = [(10.0, 100_000), (100.0, 10_000), (1000.0, 1000)];
    const RUNS: u32 = 100_000;
    print!("\n{:26}", "Iterations to |w| <= 1 from");
    STARTS.iter().for_each(|(start, _)| print!("{start:>12}"));
    print!("\n  {:25}", "good, mean (median)");
    for (start, _) in STARTS {
        let times = runs::return_times(GOOD, start, RUNS, RUNS as usize, SEED)?;
        let mean = times.iter().sum::<u64>() as f64 / f64::from(RUNS);
        print!("{:>12}", format!("{mean:.2} ({})", times[times.len() / 2]));
    }
    for (name, steps) in [("bad, median", BAD), ("full, median", FULL)] {
        print!("\n  {name:25}");
        for (start, count) in STARTS {
            print!("{:>12}", runs::median_return(steps, start, count, SEED)?);
        }
    }
    println!();
    Ok(())
}
