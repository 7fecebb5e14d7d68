use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Repetition, Type as Physical};
use parquet::data_type::{DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::Type;

use super::begin_export;
use crate::{Chain, Error, Result, Role, Run};

/// Row groups are long and span chains: the footer, held in memory, lists every column of each.
const GROUP_ROWS: usize = 1 << 20;
/// Values read at once: 32 MB.
const BATCH_VALUES: usize = 1 << 22;

/// Consecutive draws of one chain.
type Span<'a> = (&'a Chain, Range<usize>);

/// Writes the table that [`export_csv`](crate::export_csv) writes, as Parquet.
pub fn export_parquet(run: &Run, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let mut file = begin_export(path)?;
    write_table(run, file.stream()).map_err(|error| match error {
        ParquetError::External(cause) => match cause.downcast::<Error>() {
            Ok(own) => *own,
            Err(cause) => Error::writing(path)(io::Error::other(cause)),
        },
        other => Error::invalid(path, other),
    })?;
    file.commit().map(drop)
}

fn write_table(run: &Run, output: impl Write + Send) -> Result<(), ParquetError> {
    let properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true)
        .build();
    let mut writer = SerializedFileWriter::new(output, schema(run)?, Arc::new(properties))?;
    for (spans, first_row) in row_groups(run).iter().zip((0..).step_by(GROUP_ROWS)) {
        let mut group = writer.next_row_group()?;
        write_counters(&mut group, spans, first_row)?;
        write_draws(&mut group, run, spans)?;
        group.close()?;
    }
    writer.close().map(drop)
}

fn schema(run: &Run) -> Result<Arc<Type>, ParquetError> {
    let counters = [".chain", ".iteration", ".draw"].map(|name| (name, Physical::INT64));
    let monitored = run.columns().iter().filter(|it| it.role == Role::Monitored);
    let fields = counters
        .into_iter()
        .chain(monitored.map(|column| (column.name.as_str(), Physical::DOUBLE)))
        .map(|(name, physical)| {
            let field = Type::primitive_type_builder(name, physical);
            Ok(Arc::new(
                field.with_repetition(Repetition::REQUIRED).build()?,
            ))
        })
        .collect::<Result<_, ParquetError>>()?;
    let root = Type::group_type_builder("draws").with_fields(fields);
    Ok(Arc::new(root.build()?))
}

/// Every group but the last has `GROUP_ROWS` rows.
fn row_groups(run: &Run) -> Vec<Vec<Span<'_>>> {
    let (mut groups, mut rows) = (Vec::<Vec<Span>>::new(), 0);
    for chain in run.chains() {
        let mut start = 0;
        while start < chain.draws() {
            let end = chain.draws().min(start + GROUP_ROWS - rows % GROUP_ROWS);
            groups.resize_with(rows / GROUP_ROWS + 1, Vec::new);
            groups[rows / GROUP_ROWS].push((chain, start..end));
            rows += end - start;
            start = end;
        }
    }
    groups
}

fn write_counters(
    group: &mut SerializedRowGroupWriter<impl Write + Send>,
    spans: &[Span],
    first_row: i64,
) -> Result<(), ParquetError> {
    let (mut chains, mut iterations) = (Vec::new(), Vec::new());
    for (chain, draws) in spans {
        iterations.extend(draws.clone().map(|draw| draw as i64 + 1));
        chains.resize(iterations.len(), i64::from(chain.number()));
    }
    let rows: Vec<i64> = (first_row + 1..).take(chains.len()).collect();
    [chains, iterations, rows]
        .iter()
        .try_for_each(|counter| write_column::<Int64Type>(group, [&counter[..]]))
}

fn write_draws(
    group: &mut SerializedRowGroupWriter<impl Write + Send>,
    run: &Run,
    spans: &[Span],
) -> Result<(), ParquetError> {
    let rows: usize = spans.iter().map(|(_, draws)| draws.len()).sum();
    let width = BATCH_VALUES / rows;
    let mut buffers = vec![Vec::new(); spans.len()];
    for (batch, start) in run.columns().chunks(width).zip((0..).step_by(width)) {
        for ((chain, draws), buffer) in spans.iter().zip(&mut buffers) {
            chain
                .read_span(start..start + batch.len(), draws.clone(), buffer)
                .map_err(|error| ParquetError::External(Box::new(error)))?;
        }
        for place in (0..batch.len()).filter(|&place| batch[place].role == Role::Monitored) {
            let pieces = spans
                .iter()
                .zip(&buffers)
                .map(|((_, draws), buffer)| &buffer[place * draws.len()..][..draws.len()]);
            write_column::<DoubleType>(group, pieces)?;
        }
    }
    Ok(())
}

fn write_column<'a, T: DataType>(
    group: &mut SerializedRowGroupWriter<impl Write + Send>,
    pieces: impl IntoIterator<Item = &'a [T::T]>,
) -> Result<(), ParquetError> {
    let mut column = group
        .next_column()?
        .ok_or_else(|| ParquetError::General("the schema has too few columns".into()))?;
    for piece in pieces {
        column.typed::<T>().write_batch(piece, None, None)?;
    }
    column.close()
}
