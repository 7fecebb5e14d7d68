use std::io::{self, BufWriter, Stdout, Write};
use std::path::Path;

use super::{begin_export, push_number};
use crate::replace::Replacement;
use crate::{Error, Result, Role, Run};

/// Writes every draw of the monitored columns as a row of `path`.
pub fn export_csv(run: &Run, path: impl AsRef<Path>) -> Result<()> {
    let columns = run.columns();
    let monitored: Vec<_> = (0..columns.len())
        .filter(|&index| columns[index].role == Role::Monitored)
        .collect();
    let names = monitored.iter().map(|&index| &columns[index].name);
    let mut writer = CsvWriter::create(Some(path.as_ref()), names)?;
    for chain in run.chains() {
        writer.start_chain(chain.number());
        chain.for_each_draw(&monitored, |values| writer.write(values))?;
    }
    writer.finish()
}

/// Streams draws as CSV, each after its `.chain`, `.iteration` and `.draw`.
pub struct CsvWriter {
    output: Output,
    line: Vec<u8>,
    /// The chain, the iteration and the draw of the last row.
    counters: [f64; 3],
}

enum Output {
    File(Replacement),
    Standard(BufWriter<Stdout>),
}

impl CsvWriter {
    /// Writes to standard output, or to a file that appears at `path` only when it is finished.
    pub fn create(path: Option<&Path>, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let mut writer = Self {
            output: match path {
                Some(path) => Output::File(begin_export(path)?),
                None => Output::Standard(BufWriter::with_capacity(1 << 16, io::stdout())),
            },
            line: Vec::new(),
            counters: [1.0, 0.0, 0.0],
        };
        writer.line.extend_from_slice(b".chain,.iteration,.draw");
        for name in names {
            writer.line.push(b',');
            writer.line.extend(quoted(name.as_ref()).bytes());
        }
        writer.line.push(b'\n');
        writer.send_line()?;
        Ok(writer)
    }

    fn start_chain(&mut self, number: u32) {
        self.counters = [number.into(), 0.0, self.counters[2]];
    }

    pub fn write(&mut self, values: &[f64]) -> Result<()> {
        self.counters[1] += 1.0;
        self.counters[2] += 1.0;
        self.line.clear();
        for &value in self.counters.iter().chain(values) {
            push_number(&mut self.line, value);
            self.line.push(b',');
        }
        self.line.pop();
        self.line.push(b'\n');
        self.send_line()
    }

    pub fn finish(self) -> Result<()> {
        match self.output {
            Output::File(file) => file.commit().map(drop),
            Output::Standard(mut output) => output.flush().map_err(printing),
        }
    }

    fn send_line(&mut self) -> Result<()> {
        match &mut self.output {
            Output::File(file) => file.write(&self.line),
            Output::Standard(output) => output.write_all(&self.line).map_err(printing),
        }
    }
}

fn printing(cause: io::Error) -> Error {
    Error::writing(Path::new("the draws"))(cause)
}

impl Error {
    /// Whether a reader of standard output, such as `head`, has stopped early.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Write { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe)
    }
}

fn quoted(name: &str) -> String {
    if name.contains([',', '"', '\n', '\r']) {
        format!("\"{}\"", name.replace('"', "\"\""))
    } else {
        name.to_owned()
    }
}
