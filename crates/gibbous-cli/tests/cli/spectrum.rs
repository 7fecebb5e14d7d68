//! `gibbous spectrum`, on each kind of target.

use serde_json::{Value, json};

use crate::Folder;

/// A posterior with the precision `[[10, -9], [-9, 10]]`.
const PAIR: &str = "model {
    a ~ dnorm(3, 1)
    b ~ dnorm(0, 1)
    y ~ dnorm(a - b, 9)
}";

/// Five spins in a ring, with a coupling of 0.5.
const RING: &str = "model {
    for (i in 1:5) {
        z[i] ~ dbern(0.5)
        s[i] <- 2 * z[i] - 1
        ones[i] ~ dbern(exp(0.5 * s[i] * s[after[i]] - 0.5))
    }
}";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("pair.bug", PAIR);
    // The bound is never felt, but the posterior is no longer Gaussian.
    folder.write("bounded.bug", &PAIR.replace("(3, 1)", "(3, 1) T(-50, )"));
    folder.write("y.R", "y <- 1.5");
    folder.write("ring.bug", RING);
    folder.write("ring.R", "ones <- c(1,1,1,1,1); after <- c(2,3,4,5,1)");
    let four = include_str!("../../../../examples/targets/gaussian.json");
    folder.write("four.json", four);
    folder
}

fn answer(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.succeed(&format!("spectrum {arguments} --json"))).unwrap()
}

#[track_caller]
fn assert_exact(answer: &Value, rate: f64, norm: f64) {
    assert_eq!(answer["exact"], true, "{answer}");
    for (key, expected) in [("rate", rate), ("gap", 1.0 - rate), ("norm", norm)] {
        let found = answer[key].as_f64().unwrap();
        assert!((found - expected).abs() < 1e-8, "{key} is {found}");
    }
}

#[track_caller]
fn assert_same(answer: &Value, other: &Value) {
    let [rate, norm] = ["rate", "norm"].map(|key| other[key].as_f64().unwrap());
    assert_exact(answer, rate, norm);
}

#[test]
fn json_targets_are_solved_exactly() {
    let folder = folder();
    let finite = include_str!("../../../../examples/targets/finite.json");
    folder.write("finite.json", finite);
    let cases = [
        ("four.json", 0.524911593685, 0.753582416606),
        ("four.json --scan random", 0.939385133062, 0.939385133062),
        ("four.json --collapse d", 0.394419014216, 0.643856106397),
        ("finite.json", 0.508796943118, 0.658483929097),
    ];
    for (arguments, rate, norm) in cases {
        assert_exact(&answer(&folder, arguments), rate, norm);
    }
    let sparse = json!({"kind": "gaussian", "entries": [[1, 1, 10], [2, 1, -9], [2.0, 2.0, 10]]});
    folder.write("sparse.json", &sparse.to_string());
    assert_exact(&answer(&folder, "sparse.json --scan x"), 0.81, 0.9);
    assert_same(
        &answer(&folder, "four.json --collapse b --scan cycle(a,[b,c],d)"),
        &answer(&folder, "four.json --scan cycle([a,b],[c,b],[d,b])"),
    );
}

#[test]
fn a_gaussian_posterior_is_recognised_and_a_near_miss_is_not() {
    let folder = folder();
    let pair = answer(&folder, "pair.bug --data y.R --scan cycle(a,b)");
    assert_exact(&pair, 0.81, 0.9);
    assert_eq!(pair["block"], "[a, b]");
    assert_exact(&answer(&folder, "pair.bug --data y.R"), 0.0, 0.0);
    folder.write("curved.bug", &PAIR.replace("a - b", "a * b"));
    for model in ["bounded", "curved"] {
        let command = format!("spectrum {model}.bug --data y.R --scan single-site --method exact");
        assert!(folder.fail(&command, 1).contains("no exact analysis"));
    }
    let sliced = answer(&folder, "pair.bug --data y.R --scan cycle(slice[a],b)");
    assert_eq!(sliced["exact"], false);
}

#[test]
fn a_finite_posterior_is_analysed_in_the_order_that_sampling_takes() {
    let folder = folder();
    let weight = |state: u32| {
        let unlike = (state ^ (state >> 1 | (state & 1) << 4)).count_ones();
        (-f64::from(unlike)).exp()
    };
    let weights: Vec<_> = (0..32).map(weight).collect();
    let ring = json!({"kind": "finite", "shape": [2, 2, 2, 2, 2], "weights": weights});
    folder.write("ring.json", &ring.to_string());
    let of_model = |scan| answer(&folder, &format!("ring.bug --data ring.R --scan {scan}"));
    let of_json = |scan| answer(&folder, &format!("ring.json --scan {scan}"));
    assert_same(&of_model("random"), &of_json("random"));
    assert_same(&of_model("cycle(z[1],z[2],z[3],z[4],z[5])"), &of_json("x"));
    let by_colour = of_json("cycle(x[1],x[3],x[2],x[4],x[5])");
    assert_same(&of_model("z"), &by_colour);
    assert_same(
        &of_model("random --collapse z[2]"),
        &of_json("random --collapse x[2]"),
    );
}

#[test]
fn a_collapse_can_leave_a_finite_or_gaussian_posterior() {
    let folder = folder();
    let model =
        "model { a ~ dnorm(0, 1); b ~ dnorm(0, 1); m ~ dnorm(a - b, 18); y ~ dnorm(m, 18) }";
    folder.write("deep.bug", model);
    let collapsed = answer(
        &folder,
        "deep.bug --data y.R --collapse m --scan cycle(a,b)",
    );
    assert_exact(&collapsed, 0.81, 0.9);

    // One head has probability (1 + a + b) / (2 + a + b).
    let model = "model { a ~ dbern(0.5); b ~ dbern(0.5); p ~ dbeta(1 + a + b, 1); y ~ dbern(p) }";
    folder.write("coins.bug", model);
    folder.write("head.R", "y <- 1");
    let coins = json!({"kind": "finite", "shape": [2, 2], "weights": [6, 8, 8, 9]});
    folder.write("coins.json", &coins.to_string());
    assert_same(
        &answer(
            &folder,
            "coins.bug --data head.R --collapse p --scan random",
        ),
        &answer(&folder, "coins.json --scan random"),
    );
}

/// The errors allowed are over five standard errors, so false alarms are under one in a million.
#[test]
fn estimates_are_labelled_and_near_the_truth() {
    let folder = folder();
    folder
        .succeed("sample pair.bug --data y.R --scan cycle(a,b) --seed 1 --draws 8000 --output run");
    let bounded = "bounded.bug --data y.R --scan";
    let cases = [
        (format!("{bounded} cycle(a,b) --draws 8000"), "run", 0.19),
        (format!("{bounded} random --draws 8000"), "run", 0.05),
        (
            format!("{bounded} random --method approximation"),
            "approximation",
            0.05,
        ),
        ("run".to_owned(), "run", 0.19),
    ];
    for (arguments, method, truth) in cases {
        let found = answer(&folder, &arguments);
        assert_eq!(
            [&found["exact"], &found["method"]],
            [&json!(false), &json!(method)]
        );
        let [lower, gap, upper] = ["/interval/lower", "/gap", "/interval/upper"]
            .map(|key| found.pointer(key).unwrap().as_f64().unwrap());
        assert!(lower < gap && gap < upper, "{arguments}");
        assert!((gap / truth - 1.0).abs() < 0.3, "{arguments}: {gap}");
        assert!(["[a, b]", "[b, a]"].contains(&found["block"].as_str().unwrap()));
    }
    let on = |threads| answer(&folder, &format!("{bounded} random --threads {threads}"));
    assert_eq!(on(1), on(3));
}

#[test]
fn a_run_ties_a_scale_to_its_effects_and_ignores_labels() {
    let folder = folder();
    let funnel = "model {
        for (i in 1:30) { effect[i] ~ dnorm(0, 1 / scale^2); y[i] ~ dnorm(effect[i], 0.01) }
        scale ~ dlnorm(0, 4)
    }";
    folder.write("funnel.bug", funnel);
    folder.write("zeros.json", &json!({"y": vec![0; 30]}).to_string());
    let found = answer(&folder, "funnel.bug --data zeros.json --scan single-site");
    let block = found["block"].as_str().unwrap();
    assert!(
        ["[scale, effect]", "[effect, scale]"].contains(&block),
        "{block}"
    );

    // Each chain keeps one of six orders of `raw`, all of which mean the same.
    let sorted = "model {
        for (k in 1:3) { raw[k] ~ dnorm(0, 0.01); y[k] ~ dnorm(mu[k], 4) }
        mu <- sort(raw)
    }";
    folder.write("sorted.bug", sorted);
    folder.write("apart.R", "y <- c(-9, 0, 9)");
    let found = answer(&folder, "sorted.bug --data apart.R --scan single-site");
    assert!(found["gap"].as_f64() > Some(0.3), "{found}");
}

#[test]
fn scans_are_compared_and_drawn() {
    let folder = folder();
    let table = answer(
        &folder,
        "four.json --scan random --scan cycle(a,c,b,d) --plot p.svg",
    );
    assert_exact(&table["scans"][0], 0.939385133062, 0.939385133062);
    assert_exact(&table["scans"][1], 0.5, 0.74732472795);
    assert_eq!(table["best_per_iteration"], 1);
    assert!(folder.read("p.svg").contains("cycle(a, c, b, d)"));
    folder.fail("spectrum four.json --plot y.R", 2);
    assert_eq!(folder.read("y.R"), "y <- 1.5");
}

#[test]
fn sample_accepts_every_scan_that_a_search_proposes() {
    let folder = folder();
    for model in ["ring.bug --data ring.R", "bounded.bug --data y.R"] {
        let design = answer(&folder, &format!("{model} --scan single-site --optimize"));
        let scans = design["scans"].as_array().unwrap();
        let best = scans
            .iter()
            .find(|row| row["scan"] == design["best"])
            .unwrap();
        assert!(best["gap"].as_f64() >= design["gap"].as_f64(), "{design}");
        assert!(
            scans
                .iter()
                .any(|row| row["gap"].as_f64() > design["gap"].as_f64() && row["scan"] != "auto")
        );
        for row in scans {
            let scan = row["scan"].as_str().unwrap().replace(' ', "");
            folder.succeed(&format!(
                "sample {model} --scan {scan} --draws 100 --seed 1"
            ));
        }
    }
}

#[test]
fn pair_chains_have_a_walk_gap() {
    let folder = folder();
    let complete = answer(&folder, "simplex:complete:8");
    assert_exact(&complete, 1.0 - 3.0 / 28.0, 1.0 - 3.0 / 28.0);
    for found in [complete, answer(&folder, "narrow-table:8")] {
        assert!((found["walk_gap"].as_f64().unwrap() - 1.0 / 7.0).abs() < 1e-12);
    }
    folder.fail("spectrum narrow-table:8 --optimize", 2);
}

#[test]
fn bad_targets_and_scans_are_refused() {
    let folder = folder();
    let targets = [
        (
            json!({"kind": "gaussian", "precision": [[1, 2], [2, 1]]}),
            "positive definite",
        ),
        (
            json!({"kind": "gaussian", "precision": [[1, 0], [0]]}),
            "row 2",
        ),
        (
            json!({"kind": "gaussian", "entries": [[0, 0, 1]]}),
            "from 1",
        ),
        (
            json!({"kind": "gaussian", "entries": [[1e15, 1, 1]]}),
            "diagonal",
        ),
        (
            json!({"kind": "gaussian", "names": ["a b"], "precision": [[1]]}),
            "spell",
        ),
        (
            json!({"kind": "finite", "shape": [2], "weights": [0, 0]}),
            "improper",
        ),
        (
            json!({"kind": "finite", "shape": vec![2; 80], "weights": [1]}),
            "too large",
        ),
        (json!({"kind": "cauchy"}), "line 1"),
    ];
    for (target, cause) in targets {
        folder.write("bad.json", &target.to_string());
        let error = folder.fail("spectrum bad.json", 1);
        assert!(
            error.contains(cause) && error.contains("bad.json"),
            "{error}"
        );
    }
    folder.write(
        "flat.bug",
        "model { a ~ dflat(); b ~ dflat(); y ~ dnorm(a + b, 1) }",
    );
    let calls = [
        ("flat.bug --data y.R", "improper"),
        ("four.json --scan cycle(a,b,d)", "never updates c"),
        ("ring.bug --data ring.R --scan z[1:4]", "never updates z[5]"),
        ("four.json --scan e", "no coordinate `e`"),
        ("four.json --scan hmc[a,b,c,d]", "exact draw"),
    ];
    for (arguments, cause) in calls {
        let error = folder.fail(&format!("spectrum {arguments}"), 1);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_run_says_how_long_it_was() {
    let text = folder().succeed("spectrum bounded.bug --data y.R --scan single-site --draws 8000");
    let wanted = "3500 draws, thinned by 2: the last 7000 of 8000 iterations each";
    assert!(text.contains(wanted), "{text}");
}

#[test]
fn a_gap_below_rounding_is_not_exact() {
    let folder = folder();
    for (weight, is_resolved) in [(1e-9, true), (1e-16, false), (1e-18, false)] {
        let target = json!({"kind": "finite", "shape": [2, 2], "weights": [1, weight, weight, 1]});
        folder.write("t.json", &target.to_string());
        let found = answer(&folder, "t.json");
        assert_eq!(found["exact"], is_resolved);
        assert_eq!(found["spectrum"]["variances"] != json!([]), is_resolved);
        for scans in ["", "--scan random --scan single-site"] {
            let text = folder.succeed(&format!("spectrum t.json {scans}"));
            assert_eq!(text.contains("too small to resolve"), !is_resolved);
        }
    }
    folder.fail("spectrum t.json --eigenvalues 0", 2);
}

#[test]
fn a_search_says_when_auto_is_fastest() {
    let folder = folder();
    let either = "model { a ~ dbern(0.3); b ~ dbern(0.6); y ~ dbern(0.9 * abs(a - b)) }";
    folder.write("or.bug", either);
    folder.write("one.R", "y <- 1");
    let text = folder.succeed("spectrum or.bug --data one.R --optimize --max-block 1");
    assert!(text.contains("`auto` is the fastest"), "{text}");
}
