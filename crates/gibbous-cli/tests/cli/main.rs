//! The command, as a user runs it.

mod check;
mod failures;
mod mixing;
mod report;
mod results;
mod resume;
mod simplex;
mod spectrum;
mod table;

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const SAMPLE: &str = "sample coin.bug --data coin.R --seed 1";

/// A working folder that holds a model of a coin, whose posterior is `dbeta(8, 4)`.
struct Folder(TempDir);

struct Outcome {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        folder.write(
            "coin.bug",
            "model {\np ~ dbeta(1, 1)\nheads ~ dbin(p, 10)\n}",
        );
        folder.write("coin.R", "heads <- 7");
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, arguments: &str) -> Outcome {
        let output = Command::new(env!("CARGO_BIN_EXE_gibbous"))
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome {
            code: output.status.code(),
            stdout,
            stderr,
        }
    }

    /// The standard output of a command that must succeed without complaint.
    fn succeed(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(
            (outcome.code, &outcome.stderr[..]),
            (Some(0), ""),
            "{arguments}"
        );
        outcome.stdout
    }

    /// The standard error of a command that must fail with this code, and print no result.
    fn fail(&self, arguments: &str, code: i32) -> String {
        let outcome = self.run(arguments);
        assert_eq!(
            (outcome.code, &outcome.stdout[..]),
            (Some(code), ""),
            "{arguments}: {}",
            outcome.stderr
        );
        assert!(outcome.stderr.starts_with("error"), "{}", outcome.stderr);
        outcome.stderr
    }
}
