//! What every command does for the files that it reads.

use std::path::{Path, PathBuf};

use gibbous::{Error, Result};

use crate::complain;

/// Refuses an `output` that is one of the `inputs`, which may be given as `simplex:FILE`.
pub(crate) fn spare_inputs<'a>(
    flag: &str,
    output: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let Some(output) = output.and_then(|path| path.canonicalize().ok()) else {
        return Ok(());
    };
    let is_output = |input: &&PathBuf| {
        let graph = input
            .to_str()
            .and_then(|text| text.strip_prefix("simplex:"));
        let file = graph.map_or(input.as_path(), Path::new);
        file.canonicalize().is_ok_and(|file| file == output)
    };
    inputs.into_iter().find(is_output).map_or(Ok(()), |input| {
        let problem = format!("`{flag}` would replace the input `{}`", input.display());
        Err(Error::Options(problem))
    })
}

pub(crate) fn warn(warnings: &[String]) {
    for warning in warnings {
        complain(format_args!("warning: {warning}"));
    }
}
