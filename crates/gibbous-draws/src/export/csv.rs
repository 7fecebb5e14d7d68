use std::path::Path;

use super::{begin_export, push_number};
use crate::{Result, Role, Run};

/// Writes every draw of the monitored columns as a row of `path`.
pub fn export_csv(run: &Run, path: impl AsRef<Path>) -> Result<()> {
    let mut file = begin_export(path.as_ref())?;
    let mut line = b".chain,.iteration,.draw".to_vec();
    let mut monitored = Vec::new();
    for (index, column) in run.columns().iter().enumerate() {
        if column.role == Role::Monitored {
            monitored.push(index);
            line.push(b',');
            line.extend_from_slice(quoted(&column.name).as_bytes());
        }
    }
    line.push(b'\n');
    file.write(&line)?;

    let mut draw = 0.0;
    for chain in run.chains() {
        let mut iteration = 0.0;
        chain.for_each_draw(&monitored, |values| {
            iteration += 1.0;
            draw += 1.0;
            line.clear();
            push_number(&mut line, chain.number().into());
            for &value in [iteration, draw].iter().chain(values) {
                line.push(b',');
                push_number(&mut line, value);
            }
            line.push(b'\n');
            file.write(&line)
        })?;
    }
    file.commit().map(drop)
}

fn quoted(name: &str) -> String {
    if name.contains([',', '"', '\n', '\r']) {
        format!("\"{}\"", name.replace('"', "\"\""))
    } else {
        name.to_owned()
    }
}
