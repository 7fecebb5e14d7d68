//! What a run holds, and what `resume` makes of it.

use std::fs;
use std::path::Path;
use std::time::Duration;

use gibbous::{Array, Data, Model, Options, Progress, ResumeOptions, Run, Source};

const MODEL: &str = "data { shift ~ dnorm(0, 1) }
model {
    mu ~ dnorm(shift + sum(w), 1)
    for (i in 1:3) { y[i] ~ dt(mu, 1, 4) }
}";

/// With random data, a missing value, and `size` numbers to store.
fn model(size: usize) -> Model {
    let mut data = Data::parse(&Source::new("data.R", "y <- c(0.1, NA, 3)")).unwrap();
    let values = (1..=size).map(|i| (i as f64).powi(-2)).collect();
    let dims = vec![size];
    data.insert("w", Array { dims, values });
    Model::new(&Source::new("model.bug", MODEL), data, 5).unwrap()
}

fn options() -> Options {
    let inits = ["mu <- -40", "mu <- 40"].map(|text| Data::parse(&Source::new("i.R", text)));
    Options {
        chains: 2,
        warmup: Some(1),
        draws: 20,
        seed: 1,
        inits: inits.map(Result::unwrap).to_vec(),
        ..Options::default()
    }
}

#[test]
fn a_run_stopped_before_its_first_iteration_holds_all_it_needs() {
    for size in [2, 300_000] {
        let (model, progress) = (model(size), Progress::default());
        progress.cancel();
        let stopped = gibbous::sample_with_progress(&model, &options(), &progress).unwrap();
        assert!(stopped.draws("mu").unwrap().concat().is_empty());
        let resumed = gibbous::resume(stopped.folder(), &ResumeOptions::default()).unwrap();
        let whole = gibbous::sample(&model, &options()).unwrap();
        assert_eq!(resumed.draws("mu").unwrap(), whole.draws("mu").unwrap());
    }
}

#[test]
fn a_temporary_run_is_kept_only_if_it_is_long() {
    for (seconds, is_kept) in [(0, true), (3600, false)] {
        let options = Options {
            keep_after: Some(Duration::from_secs(seconds)),
            ..options()
        };
        let progress = Progress::default();
        let fit = gibbous::sample_with_progress(&model(2), &options, &progress).unwrap();
        let folder = fit.folder().to_owned();
        drop(fit);
        let notices = progress.take_notices().concat();
        assert_eq!(notices.contains(folder.to_str().unwrap()), is_kept);
        assert_eq!(fs::remove_dir_all(folder).is_ok(), is_kept);
    }
}

#[test]
fn stored_runs_of_both_formats_open() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../gibbous-draws/tests");
    let run = Run::open(samples.join("format-2")).unwrap();
    assert!(run.is_finished());
    assert_eq!(run.column("p").unwrap().concat().len(), 6);
    let model = Model::of_run(&run).unwrap();
    assert!(model.graph().find_variable("heads").is_some());

    let refusal = gibbous::resume(samples.join("format-1"), &ResumeOptions::default());
    assert!(refusal.unwrap_err().to_string().contains("run format 1"));
}
