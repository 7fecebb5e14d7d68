//! Runs that are stopped, lengthened, split into jobs or sampled to a goal.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use gibbous::Run;
use serde_json::Value;

use crate::{Folder, SAMPLE};

/// A tuned block, summed states and a prediction, thinned.
const COUNTS: &str = "sample counts.bug --data counts.R --seed 3 --chains 3 --threads 2 --thin 3";
const ENDLESS: &str = "--warmup 0 --thin 1000 --draws 1000000000 --chains 1";

fn counts() -> Folder {
    let folder = Folder::new();
    let model = "model { mu ~ dnorm(0, 1) tau ~ dgamma(2, 2) fresh ~ dnorm(mu, tau)
        for (i in 1:20) { b[i] ~ dnorm(mu, tau) z[i] ~ dbern(0.8) y[i] ~ dpois(z[i] * exp(b[i])) } }";
    folder.write("counts.bug", model);
    folder.write("counts.R", "y <- rep(c(0, 1, 4, 2), 5)");
    folder
}

impl Folder {
    fn csv(&self, runs: &str) -> String {
        self.succeed(&format!("export {runs} --output draws.csv"));
        self.read("draws.csv")
    }

    fn summary(&self, run: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("summary {run} --json"))).unwrap()
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old));
        self.write(name, &self.read(name).replace(old, new));
    }

    fn spawn(&self, arguments: &str) -> Child {
        Command::new(env!("CARGO_BIN_EXE_gibbous"))
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env("TMPDIR", self.0.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }
}

fn wait_until(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(120));
        sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_run_killed_again_and_again_ends_with_the_same_draws() {
    let folder = counts();
    let sample = format!("{COUNTS} --warmup 3000 --draws 1000");
    let began = Instant::now();
    let summary = folder.succeed(&format!("{sample} --output whole"));
    let length = began.elapsed();
    let mut command = format!("{sample} --output run");
    for share in [0.0, 0.11, 0.07, 0.19, 0.13, 0.05, 0.23, 0.17] {
        let mut child = folder.spawn(&format!("{command} --checkpoint-every 0.002"));
        wait_until(|| folder.0.path().join("run/chain-1.state").exists());
        sleep(length.mul_f64(share));
        child.kill().unwrap();
        child.wait().unwrap();
        folder.succeed("summary run");
        command = "resume run".to_owned();
    }
    fs::remove_file(folder.0.path().join("counts.R")).unwrap();
    assert_eq!(folder.succeed("resume run"), summary);
    assert!(folder.csv("run") == folder.csv("whole"));
}

#[test]
fn a_finished_run_is_lengthened_but_never_shortened() {
    let folder = counts();
    let sample = format!("{COUNTS} --scan mix(0.1:b,0.2:mu,0.3:tau,0.7:z)");
    folder.succeed(&format!("{sample} --draws 50 --output whole"));
    folder.succeed(&format!("{sample} --draws 7 --output run"));
    folder.succeed("resume run --draws 50");
    assert!(
        folder
            .fail("resume run --draws 49", 2)
            .contains("already has 50")
    );
    assert!(folder.csv("run") == folder.csv("whole"));
}

#[test]
fn only_one_process_writes_a_run() {
    let folder = Folder::new();
    let mut child = folder.spawn(&format!("{SAMPLE} {ENDLESS} --output run"));
    wait_until(|| folder.0.path().join("run/manifest.json").exists());
    let outcome = folder.run("resume run");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stderr.contains("another process is writing run"));
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_a_summary_and_a_run_even_without_an_output() {
    use std::os::unix::process::ExitStatusExt;
    for signal in [2, 15] {
        let folder = Folder::new();
        let child = folder.spawn(&format!("{SAMPLE} {ENDLESS} --checkpoint-every 0.01"));
        let kept = || {
            let mut entries = fs::read_dir(&folder.0)
                .unwrap()
                .map(|it| it.unwrap().path());
            entries.find(|path| path.join("chain-1.state").exists())
        };
        wait_until(|| kept().is_some());
        let arguments = [format!("-{signal}"), child.id().to_string()];
        let kill = ["-c", "kill \"$0\" \"$1\""];
        Command::new("sh")
            .args(kill)
            .args(arguments)
            .status()
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(signal));
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 of 1 chain did not finish"));
        let run = kept().unwrap().display().to_string();
        assert!(String::from_utf8_lossy(&output.stderr).contains(&run));

        let draws = Run::open(&run).unwrap().chains()[0].draws() + 5;
        folder.succeed(&format!("resume {run} --draws {draws}"));
        let whole = ENDLESS.replace("1000000000", &draws.to_string());
        folder.succeed(&format!("{SAMPLE} {whole} --output whole"));
        assert!(folder.csv(&run) == folder.csv("whole"));
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_runs_out_of_room_fails_cleanly_and_resumes() {
    let folder = counts();
    // Unthinned, so that the last checkpoint falls just before a draw with redrawn values.
    let sample = COUNTS.replace("--thin 3", "--collapse z --draws 3000 --checkpoint-every 0");
    let output = Command::new("sh")
        .args([
            "-c",
            "ulimit -f 200; exec \"$0\" \"$@\"",
            env!("CARGO_BIN_EXE_gibbous"),
        ])
        .args(format!("{sample} --output run").split_whitespace())
        .current_dir(&folder.0)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("error: cannot write run"));
    assert_eq!(folder.summary("run")["verdict"]["trusted"], false);
    folder.succeed("resume run");
    folder.succeed(&format!("{sample} --output whole"));
    assert!(folder.csv("run") == folder.csv("whole"));
}

#[test]
fn what_cannot_be_continued_is_refused_and_left_alone() {
    let refusal = |damage: fn(&Folder)| {
        let folder = Folder::new();
        folder.succeed(&format!("{SAMPLE} --draws 5 --output run"));
        damage(&folder);
        let before = folder.succeed("summary run --json");
        let refusal = folder.fail("resume run --draws 9", 1);
        assert_eq!(folder.succeed("summary run --json"), before);
        refusal
    };
    const MANIFEST: &str = "run/manifest.json";
    assert!(refusal(|it| it.edit(MANIFEST, "(1): ", "(2): ")).contains("another plan"));
    assert!(refusal(|it| it.edit(MANIFEST, "dbeta(1", "dbeta(2")).contains("fingerprint"));
    assert!(refusal(|it| it.write("run/data.arrays", "cut")).contains("data.arrays is damaged"));
    assert!(refusal(|it| it.write("run/chain-2.state", "")).contains("chain-2.state is damaged"));
    let swap = |folder: &Folder| {
        let run = folder.0.path().join("run");
        fs::copy(run.join("chain-1.state"), run.join("chain-2.state")).unwrap();
    };
    assert!(refusal(swap).contains("another run or chain"));
}

#[test]
fn another_cpu_continues_a_run_and_says_so() {
    let folder = Folder::new();
    folder.succeed(&format!("{SAMPLE} --draws 5 --output run"));
    folder.edit("run/manifest.json", "\"simd\": \"", "\"simd\": \"not-");
    let outcome = folder.run("resume run --draws 9");
    assert_eq!(outcome.code, Some(0));
    for text in [outcome.stderr, folder.succeed("summary run")] {
        assert!(text.contains("may not be those of an uninterrupted run"));
    }
}

#[test]
fn jobs_add_up_to_one_large_run() {
    let folder = counts();
    let sample = "sample counts.bug --data counts.R --seed 3 --draws 20";
    folder.succeed(&format!("{sample} --chains 3 --output whole"));
    folder.succeed(&format!("{sample} --chains 1 --first-chain 1 --output a"));
    folder.succeed(&format!("{sample} --chains 2 --first-chain 2 --output b"));
    assert!(folder.csv("b a") == folder.csv("whole"));
    assert_eq!(folder.summary("b a"), folder.summary("whole"));
    assert!(
        folder
            .fail("summary whole b", 1)
            .contains("both hold chain 2")
    );
    folder.fail(&format!("{sample} --first-chain 0"), 2);
}

#[test]
fn sampling_goes_on_to_its_goal_or_says_that_it_met_its_cap() {
    let folder = Folder::new();
    let sample = format!("{SAMPLE} --draws 50 --until-ess 9000");
    let outcome = folder.run(&format!("{sample} --max-draws 300 --output run"));
    assert!(outcome.stderr.contains("cap of 300"), "{}", outcome.stderr);
    assert_eq!(folder.summary("run")["draws"], 300);

    let printed = folder.succeed("resume run --max-draws 100000");
    assert!(!printed.contains("Stopped short"));
    let summary = folder.summary("run");
    assert_eq!(summary["verdict"]["trusted"], true);
    for ess in ["ess_bulk", "ess_tail"] {
        assert!(summary["rows"][0][ess].as_f64().unwrap() >= 9000.0);
    }
    let draws = summary["draws"].as_u64().unwrap();
    assert!(draws < 10_000, "{draws}");
    folder.succeed(&format!("{SAMPLE} --draws {draws} --output whole"));
    assert!(folder.csv("run") == folder.csv("whole"));
}
