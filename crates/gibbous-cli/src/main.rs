//! The `gibbous` command: a thin layer over the library.

mod bars;
mod commands;
mod heap;
mod inputs;
mod problem;
mod signals;
mod watch;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use gibbous::Error;

use crate::commands::Command;

fn main() -> ExitCode {
    heap::return_large_blocks();
    signals::survive_size_limits();
    let code = report(Command::parse().run());
    signals::end_if_interrupted();
    code
}

fn report(text: gibbous::Result<String>) -> ExitCode {
    match text.map(|text| {
        if text.is_empty() {
            Ok(())
        } else {
            writeln!(io::stdout(), "{}", text.trim_end())
        }
    }) {
        // A reader such as `head` may stop early.
        Ok(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
            complain(format_args!("error: cannot write the result: {error}"));
            ExitCode::FAILURE
        }
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            complain(&error);
            ExitCode::from(if matches!(error, Error::Options(_)) {
                2
            } else {
                1
            })
        }
    }
}

fn complain(message: impl Display) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(io::stderr(), "{message}");
}
