//! `gibbous mixing`.

use serde_json::Value;

use crate::Folder;

const SLICED: &str = "mixing coin.bug --data coin.R --seed 1 --scan slice[p]";

fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.succeed(&format!("{arguments} --json"))).unwrap()
}

#[test]
fn every_kind_of_target_has_the_same_keys() {
    let folder = Folder::new();
    folder.write(
        "finite.json",
        r#"{"kind": "finite", "names": ["a", "b"], "shape": [2, 2], "weights": [9, 1, 1, 9]}"#,
    );
    folder.write(
        "normal.json",
        r#"{"kind": "gaussian", "names": ["a", "b"], "precision": [[1, 0.9], [0.9, 1]]}"#,
    );
    // After `t` sweeps the finite chain is 0.4 * 0.64^(t - 1) away.
    let finite = json(&folder, "mixing finite.json --epsilon 0.1");
    assert_eq!([&finite["lower"], &finite["upper"]], [5, 5]);
    assert_eq!([&finite["epsilon"], &finite["confidence"]], [0.1, 1.0]);

    for target in ["normal.json", "simplex:complete:4", "narrow-table:4"] {
        let answer = json(&folder, &format!("mixing {target} --seed 1"));
        let [lower, upper] = ["lower", "upper"].map(|key| answer[key].as_u64().unwrap());
        assert!(0 < lower && lower <= upper, "{answer}");
        assert_eq!(answer["epsilon"], 0.25);
        assert!(answer["confidence"].as_f64() >= Some(0.95));
    }

    let model = json(&folder, SLICED);
    assert!(model["lower"].is_null() && model["upper"].is_u64());
    assert_eq!(model["confidence"], 0.95);
}

#[test]
fn a_capped_pair_leaves_no_bound() {
    let folder = Folder::new();
    let capped = format!("{SLICED} --cap 1");
    let answer = json(&folder, &capped);
    assert!(answer["upper"].is_null() && answer["pairs"]["unmet"].as_u64() > Some(0));
    assert!(folder.succeed(&capped).contains("no bound"));
}

#[test]
fn the_curve_is_drawn() {
    let folder = Folder::new();
    let text = folder.succeed(&format!("{SLICED} --plot curve.svg"));
    assert!(text.contains("(95% confidence)") && text.contains("standard error"));
    assert!(folder.read("curve.svg").contains("estimated bound"));
}

#[test]
fn wrong_calls_say_why() {
    let folder = Folder::new();
    let calls = [
        ("--epsilon 0", "epsilon must lie between 0 and 1"),
        ("--epsilon nan", "epsilon must lie between 0 and 1"),
        ("--epsilon 1e-9", "pairs to show"),
        ("--confidence 95", "confidence must be"),
        ("--pairs 5", "at least 11 pairs"),
        ("--lag 0", "the lag and the cap"),
    ];
    for (flags, cause) in calls {
        let message = folder.fail(&format!("{SLICED} {flags}"), 2);
        assert!(message.contains(cause), "{message}");
    }
    let message = folder.fail("mixing simplex:cycle:4 --scan random", 2);
    assert!(message.contains("has its own scan"));

    folder.write("start.R", "q <- 0.5");
    let message = folder.fail(&format!("{SLICED} --inits start.R"), 1);
    assert!(message.contains("`q`, which the model does not have"));
}

#[test]
fn a_frozen_chain_has_no_bound() {
    let folder = Folder::new();
    let either = "model { a ~ dbern(0.3); b ~ dbern(0.6); y ~ dbern(0.9 * abs(a - b)) }";
    folder.write("or.bug", either);
    folder.write(
        "counts.bug",
        &either
            .replace("dbern(0.3)", "dpois(0.3)")
            .replace("abs(a - b)", "equals(a + b, 1)"),
    );
    folder.write("y.R", "y <- 1");
    folder.write("i.R", "a <- 1; b <- 0");
    for (model, cause) in [("or", "is reducible"), ("counts", "never moved")] {
        let call = format!("mixing {model}.bug --data y.R --scan single-site --inits i.R --seed 1");
        let text = folder.succeed(&call);
        assert!(text.contains("no bound") && text.contains(cause), "{text}");
    }
    folder.write("p.R", "p <- 0.5");
    let text = folder.succeed(&format!("{SLICED} --inits p.R"));
    assert!(text.contains("(95% confidence)") && text.contains("never reaches"));
}
