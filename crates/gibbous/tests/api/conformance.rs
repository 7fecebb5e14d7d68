//! The JAGS language, case by case.
//!
//! Each line of `cases.jsonl` has a model with its `values` (from JAGS 4.3.1, or exact where JAGS
//! is wrong), its exact `moments`, or the names that its `error` mentions.

use gibbous::{Data, Fit, Model, Options, Source, scan};
use serde_json::Value;

/// Under 1000 comparisons at this many standard errors fail on one seed in 100,000.
const STANDARD_ERRORS: f64 = 6.0;

fn run(case: &Value, draws: u64) -> gibbous::Result<Fit> {
    let data = |key: &str| match case[key].as_str() {
        None | Some("") => Ok(Data::default()),
        Some(text) => Data::parse(&Source::new("data.R", text)),
    };
    let model = Model::new(
        &Source::new("model.bug", case["model"].as_str().unwrap()),
        data("data")?,
        1,
    )?;
    let options = Options {
        chains: 2,
        draws,
        seed: 1,
        threads: 1,
        monitor: strings(&case["monitor"])
            .flat_map(|name| scan::parse_selectors(name).unwrap())
            .collect(),
        inits: vec![data("inits")?],
        ..Options::default()
    };
    gibbous::sample(&model, &options)
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

/// Checks every case that has `key`, and reports all that fail.
fn check_all(key: &str, check: impl Fn(&Value) -> Result<(), Box<dyn std::error::Error>>) {
    let cases = include_str!("cases.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| case.get(key).is_some()).collect();
    assert!(!cases.is_empty());
    let failures: Vec<_> = cases
        .iter()
        .filter_map(|case| Some(format!("{}: {}", case["name"], check(case).err()?)))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn values() {
    check_all("values", |case| {
        let (fit, tolerance) = (run(case, 2)?, case["tolerance"].as_f64().unwrap_or(1e-8));
        let values = case["values"].as_object().unwrap();
        for (name, wanted) in values {
            let wanted = wanted.as_f64().unwrap();
            let allowed = tolerance * if wanted == 0.0 { 1.0 } else { wanted.abs() };
            if let Some(got) = fit
                .draws(name)?
                .concat()
                .iter()
                .find(|&got| !((got - wanted).abs() <= allowed))
            {
                return Err(format!("{name} is {got:e}, not {wanted:e}").into());
            }
        }
        match fit.summary()?.rows.len() {
            count if count == values.len() => Ok(()),
            count => Err(format!("{count} elements are defined, not {}", values.len()).into()),
        }
    });
}

/// Whether a series has this mean, by the means of 100 batches.
fn has_mean(series: &[f64], wanted: f64) -> bool {
    let mean = |x: &[f64]| x.iter().sum::<f64>() / x.len() as f64;
    let batches: Vec<_> = series.chunks(series.len() / 100).map(mean).collect();
    let centre = mean(&batches);
    let squares: Vec<_> = batches
        .iter()
        .map(|batch| (batch - centre).powi(2))
        .collect();
    let standard_error = (mean(&squares) / 99.0).sqrt();
    // Student's t on 99 degrees of freedom needs 10% more than the normal. The fixture is rounded.
    (centre - wanted).abs() <= 1.1 * STANDARD_ERRORS * standard_error + 1e-7 * wanted.abs()
}

#[test]
fn moments() {
    check_all("moments", |case| {
        let fit = run(case, 20_000)?;
        for (name, wanted) in case["moments"].as_object().unwrap() {
            let [mean, sd] = ["mean", "sd"].map(|key| wanted[key].as_f64().unwrap());
            let draws = fit.draws(name)?.concat();
            let squares: Vec<_> = draws.iter().map(|x| (x - mean).powi(2)).collect();
            if !has_mean(&draws, mean) || !has_mean(&squares, sd * sd) {
                return Err(format!(
                    "{name} should have mean {mean} and sd {sd}\n{}",
                    fit.summary()?
                )
                .into());
            }
        }
        Ok(())
    });
}

#[test]
fn errors() {
    check_all("error", |case| {
        let message = run(case, 2).err().ok_or("it ran")?.to_string();
        match strings(&case["mentions"]).find(|name| !message.contains(name)) {
            Some(name) => Err(format!("no `{name}` in {message}").into()),
            None => Ok(()),
        }
    });
}
