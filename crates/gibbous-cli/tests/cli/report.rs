//! What `report` writes and refuses.

use serde_json::{Value, json};

use crate::{Folder, SAMPLE};

const RIDGE: &str = "a ~ dnorm(0, 1)\nb ~ dnorm(-a, 1000)\ny ~ dnorm(a + b, 1)\n";

/// Makes a run in which `a` and `b` crawl along a ridge, beside what `more` defines.
fn sample_ridge(folder: &Folder, more: &str, options: &str) {
    folder.write("ridge.bug", &format!("model {{\n{RIDGE}{more}\n}}"));
    folder.write("ridge.R", "y <- 0");
    folder.succeed(&format!(
        "sample ridge.bug --data ridge.R --seed 1 --scan single-site --quiet --output run {options}"
    ));
}

fn report(folder: &Folder, arguments: &str) -> String {
    folder.succeed(&format!("report {arguments} --output page.html"));
    folder.read("page.html")
}

/// Every stretch of `page` from a `start` to the next `end`.
fn between<'a>(page: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    let stretches = page.split(start).skip(1);
    stretches.map(|it| it.split_once(end).unwrap().0).collect()
}

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    between(page, &format!("<section id=\"{id}\""), "</section>")[0]
}

fn plotted(page: &str) -> Vec<&str> {
    between(page, "<h3><bdi>", "</bdi>")
}

fn table(page: &str) -> Vec<Value> {
    serde_json::from_str(between(page, "application/json\">", "</script>")[0]).unwrap()
}

#[test]
fn the_page_has_the_verdict_first_and_then_every_part() {
    let folder = Folder::new();
    sample_ridge(&folder, "", "");
    let page = report(&folder, "run");
    let ids = ["verdict", "summary", "plots", "pairs", "plan", "slowest"];
    assert_eq!(between(&page, "<section id=\"", "\""), ids);
    assert!(section(&page, "verdict").contains("Do not trust this run"));
    let charts = |id| section(&page, id).matches("<svg").count();
    // The log density is the third scalar.
    assert_eq!((charts("plots"), charts("pairs")), (9, 3));
    assert!(section(&page, "plan").contains("b ~ dnorm(-a, 1000)"));
    let slowest = section(&page, "slowest");
    assert!(slowest.contains("a against b") || slowest.contains("b against a"));

    assert!(!page.contains("src=") && !page.contains("url("));
    let links = between(&page, "href=\"", "\"");
    let is_here = |link: &&str| page.contains(&format!("id=\"{}\"", &link[1..]));
    assert!(links.len() == 7 && links.iter().all(is_here), "{links:?}");
}

#[test]
fn a_trusted_run_has_a_slowest_direction_too() {
    let folder = Folder::new();
    sample_ridge(&folder, "", "--thin 300 --draws 3000");
    let page = report(&folder, "run");
    assert!(section(&page, "verdict").contains("No problem found"));
    assert!(section(&page, "slowest").contains(" against "));
}

#[test]
fn merged_runs_give_the_figures_and_verdict_of_summary() {
    let folder = Folder::new();
    folder.succeed(&format!("{SAMPLE} --output one"));
    folder.succeed(&format!(
        "{SAMPLE} --first-chain 5 --draws 900 --output two"
    ));
    let printed = folder.succeed("summary one two");
    let page = report(&folder, "one two");
    for line in printed.lines().skip_while(|line| !line.starts_with("Note")) {
        assert!(section(&page, "verdict").contains(line), "{line}");
    }
    assert!(page.contains("8 chains of 900 draws") && page.contains("were cut to"));
    let row = printed.lines().find(|line| line.starts_with("p ")).unwrap();
    let cells: Vec<&str> = row.split_whitespace().collect();
    assert_eq!(table(&page)[0]["cells"], json!(cells));
}

#[test]
fn text_from_a_run_stays_text() {
    const HOSTILE: &str = "</script><!--<img x='\">&lt;";
    let folder = Folder::new();
    sample_ridge(&folder, "", "");
    let mut manifest: Value = serde_json::from_str(&folder.read("run/manifest.json")).unwrap();
    for key in ["model_name", "model_text", "scan", "gibbous_version"] {
        manifest[key] = json!(HOSTILE);
    }
    manifest["notes"] = json!([HOSTILE]);
    manifest["recipe"]["plan"] = json!([HOSTILE]);
    for index in 0..3 {
        manifest["columns"][index]["name"] = json!(format!("{HOSTILE}{index}"));
    }
    folder.write("run/manifest.json", &manifest.to_string());

    let page = report(&folder, "run");
    assert!(!page.contains("<img") && !page.contains("<!--"));
    assert_eq!(page.matches("</script>").count(), 2);
    for id in ["verdict", "summary", "plots", "plan", "slowest"] {
        assert!(section(&page, id).contains("&#60;img x=&#39;&#34;&#62;&#38;lt;"));
    }
    assert!(section(&page, "pairs").contains("&lt;img"));
    let name = table(&page)[0]["cells"][0].to_string();
    assert!(name.contains("</script><!--<img"), "{name}");
}

#[test]
fn of_ten_thousand_scalars_all_are_tabled_and_the_worst_are_plotted() {
    let folder = Folder::new();
    let noise = "for (i in 1:10000) { z[i] ~ dnorm(0, 1) }";
    sample_ridge(&folder, noise, "--monitor z,a,b --draws 100");
    let page = report(&folder, "run --plot z[7777]");
    assert_eq!(table(&page).len(), 10_002);
    assert_eq!(section(&page, "summary").matches("<tr").count(), 51);
    let names = plotted(&page);
    assert_eq!(names[0], "z[7777]");
    assert!(names[1..3].contains(&"a") && names[1..3].contains(&"b"));
    assert!(names.len() < 30 && page.len() < 4_000_000, "{}", page.len());

    let complaint = folder.fail("report run --plot z --output page.html", 2);
    assert!(complaint.contains("at most 100"), "{complaint}");
}

#[test]
fn odd_draws_and_tiny_runs_still_give_a_page() {
    let odd = "one <- 1\ncoin ~ dbern(0.5)\nhuge <- exp(1e6 * (a + b))\nnone <- sqrt(-1 - a * a)";
    for options in ["--draws 1 --chains 1", "--draws 3", "--draws 300"] {
        let folder = Folder::new();
        sample_ridge(
            &folder,
            odd,
            &format!("--monitor one,coin,huge,none {options}"),
        );
        let page = report(&folder, "run --plot one --plot coin");
        assert_eq!(plotted(&page)[..2], ["one", "coin"]);
        assert!(page.contains("frequency") && page.contains("NaN or infinite draws"));
    }
}

#[test]
fn a_refusal_leaves_the_old_file() {
    let folder = Folder::new();
    folder.succeed(&format!("{SAMPLE} --output run"));
    folder.write("old.html", "old");
    for (arguments, code, cause) in [
        ("run --output coin.R", 2, "end the name coin.R in .html"),
        ("run --plot q --output old.html", 2, "cannot plot q"),
        ("run run --output old.html", 1, "cannot merge"),
        ("absent --output old.html", 1, "cannot read absent"),
        ("run --output absent/new.html", 1, "cannot write"),
    ] {
        let complaint = folder.fail(&format!("report {arguments}"), code);
        assert!(complaint.contains(cause), "{complaint}");
    }
    assert_eq!(folder.read("old.html"), "old");
    assert_eq!(folder.read("coin.R"), "heads <- 7");
}
