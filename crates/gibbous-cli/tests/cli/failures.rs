//! Exit codes, standard error, and what a failure leaves on disk.

use crate::{Folder, SAMPLE};

#[test]
fn a_wrong_command_line_exits_with_2() {
    let folder = Folder::new();
    for flags in [
        "--no-such-flag",
        "--draws 0",
        "--chains many",
        "--scan cycle(",
    ] {
        folder.fail(&format!("{SAMPLE} {flags}"), 2);
    }
    folder.fail("export run --output draws.unknown", 2);
}

#[test]
fn a_wrong_input_exits_with_1_and_is_named() {
    let folder = Folder::new();
    assert!(folder.fail("sample absent.bug", 1).contains("absent.bug"));
    assert!(folder.fail("summary absent", 1).contains("absent"));
    assert!(
        folder
            .fail(&format!("{SAMPLE} --monitor tails"), 1)
            .contains("tails")
    );
    assert!(
        folder
            .fail(&format!("{SAMPLE} --scan heads"), 1)
            .contains("heads")
    );
}

#[test]
fn impossible_data_leave_no_run() {
    let folder = Folder::new();
    folder.write("coin.R", "heads <- 17");
    let error = folder.fail(&format!("{SAMPLE} --output run"), 1);
    assert!(
        error.contains("coin.bug:3") && error.contains("17"),
        "{error}"
    );
    assert!(!folder.0.path().join("run").exists());
}

#[test]
fn a_run_is_never_overwritten() {
    let folder = Folder::new();
    folder.succeed(&format!("{SAMPLE} --output run"));
    let summary = folder.succeed("summary run --json");
    folder.fail("sample coin.bug --data coin.R --seed 2 --output run", 1);
    assert_eq!(folder.succeed("summary run --json"), summary);
    folder.fail(&format!("{SAMPLE} --output coin.R"), 1);
    assert_eq!(folder.read("coin.R"), "heads <- 7");
}

#[test]
fn warnings_stay_out_of_the_result() {
    let folder = Folder::new();
    let plain = folder.succeed(SAMPLE);
    folder.write("coin.R", "heads <- 7; spare <- 1");
    let outcome = folder.run(SAMPLE);
    assert_eq!((outcome.code, outcome.stdout), (Some(0), plain));
    assert!(outcome.stderr.starts_with("warning") && outcome.stderr.contains("spare"));
}
