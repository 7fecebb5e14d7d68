//! What `sample`, `summary`, `export` and `plan` put out.

use serde_json::Value;

use crate::{Folder, SAMPLE};

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_stored_run_has_the_summary_that_sampling_printed() {
    let folder = Folder::new();
    let printed = folder.succeed(&format!("{SAMPLE} --output run"));
    assert!(
        printed.lines().any(|line| line.starts_with("p ")),
        "{printed}"
    );
    assert_eq!(folder.succeed("summary run"), printed);
    assert_eq!(
        folder.succeed(&format!("{SAMPLE} --quiet --output other")),
        ""
    );
}

#[test]
fn the_json_summary_has_the_posterior_and_a_verdict() {
    let folder = Folder::new();
    folder.succeed(&format!("{SAMPLE} --output run"));
    let summary = json(&folder.succeed("summary run --json"));
    assert_eq!(summary["rows"][0]["name"], "p");
    assert_eq!(summary["verdict"]["trusted"], true);
    // Five standard errors of 4000 independent draws: one seed in a million fails.
    assert!(
        (summary["rows"][0]["mean"].as_f64().unwrap() - 8.0 / 12.0).abs()
            < 5.0 * 0.1307 / 4000f64.sqrt()
    );

    folder.succeed(&format!("{SAMPLE} --draws 10 --output short"));
    assert_eq!(
        json(&folder.succeed("summary short --json"))["verdict"]["trusted"],
        false
    );
}

#[test]
fn csv_and_coda_hold_the_same_draws() {
    let folder = Folder::new();
    folder.succeed(&format!("{SAMPLE} --chains 2 --draws 5 --output run"));
    folder.succeed("export run --output draws.csv");
    folder.succeed("export run --format coda --output CODA");
    let last_field = |line: &str| {
        line.rsplit([',', ' ', '\t'])
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    let csv = folder.read("draws.csv");
    assert_eq!(csv.lines().next(), Some(".chain,.iteration,.draw,p"));
    let draws: Vec<_> = csv.lines().skip(1).map(last_field).collect();
    assert_eq!(draws.len(), 10);
    let coda = folder.read("CODAchain1.txt") + &folder.read("CODAchain2.txt");
    assert_eq!(coda.lines().map(last_field).collect::<Vec<_>>(), draws);
    assert_eq!(folder.read("CODAindex.txt").trim(), "p 1 5");
}

#[test]
fn the_plan_names_the_method_that_the_scan_gets() {
    let folder = Folder::new();
    for (scan, method, exact) in [
        ("single-site", "beta draw", true),
        ("slice[p]", "slice", false),
    ] {
        let command = format!("plan coin.bug --data coin.R --scan {scan}");
        assert!(folder.succeed(&command).contains(method));
        let step = &json(&folder.succeed(&format!("{command} --json")))["steps"][0];
        assert_eq!(
            (&step["method"], &step["exact"]),
            (&method.into(), &exact.into())
        );
    }
}
