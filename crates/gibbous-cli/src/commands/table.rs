//! `gibbous table`.

#[derive(clap::Args)]
pub(crate) struct Arguments {}

pub(crate) fn run(_: Arguments) -> gibbous::Result<String> {
    Err(gibbous::Error::Options("not built yet".to_owned()))
}
