use std::fs;

use gibbous_draws::{Error, Run, export_coda, export_csv, export_parquet};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{DataType, DoubleType, Int64Type};
use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::{array, format_1, manifest, store};

#[test]
fn csv_holds_every_monitored_draw() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("draws.csv");
    export_csv(&format_1(), &path).unwrap();
    let expected = ".chain,.iteration,.draw,mu,\"m[1,2]\"\n\
        1,1,1,0.1,3\n1,2,2,-2.5,4\n1,3,3,1e-300,5\n2,1,4,NaN,0\n2,2,5,-Inf,1\n";
    assert_eq!(fs::read_to_string(path).unwrap(), expected);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

fn parquet_of(run: &Run) -> impl FileReader + use<> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("draws.parquet");
    export_parquet(run, &path).unwrap();
    SerializedFileReader::new(fs::File::open(path).unwrap()).unwrap()
}

fn parquet_column<T: DataType>(file: &impl FileReader, index: usize) -> Vec<T::T> {
    let mut values = Vec::new();
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group).unwrap();
        get_typed_column_reader::<T>(group.get_column_reader(index).unwrap())
            .read_records(
                group.metadata().num_rows() as usize,
                None,
                None,
                &mut values,
            )
            .unwrap();
    }
    values
}

#[test]
fn parquet_holds_what_csv_does() {
    let file = parquet_of(&format_1());
    let columns = file.metadata().file_metadata().schema_descr().columns();
    let names: Vec<_> = columns.iter().map(|column| column.name()).collect();
    assert_eq!(names, [".chain", ".iteration", ".draw", "mu", "m[1,2]"]);
    assert_eq!(
        [0, 1, 2].map(|index| parquet_column::<Int64Type>(&file, index)),
        [[1, 1, 1, 2, 2], [1, 2, 3, 1, 2], [1, 2, 3, 4, 5]]
    );
    assert_eq!(
        format!(
            "{:?}",
            [3, 4].map(|index| parquet_column::<DoubleType>(&file, index))
        ),
        "[[0.1, -2.5, 1e-300, NaN, -inf], [3.0, 4.0, 5.0, 0.0, 1.0]]"
    );
}

#[test]
fn parquet_row_groups_may_end_within_a_chain_and_a_chunk() {
    let draws = 600_001;
    let (_folder, run) = store(
        &manifest(&[1, 2], draws as u64, array("x", 5)),
        |chain, draw, column| (10 * (chain * draws + draw) + column) as f64,
    );
    let file = parquet_of(&run);
    assert_eq!(file.num_row_groups(), 2);
    let counted = |index| parquet_column::<Int64Type>(&file, index).into_iter();
    assert!(counted(1).eq((1..=draws as i64).chain(1..=draws as i64)));
    assert!(counted(2).eq(1..=2 * draws as i64));
    for column in [0, 4] {
        let values = parquet_column::<DoubleType>(&file, 3 + column);
        assert!(values == run.column_at(column).unwrap().concat());
    }
}

#[test]
fn coda_shares_an_index_only_between_chains_of_one_length() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let (_run_folder, run) = store(
        &manifest(&[1, 2], 2, array("x", 2)),
        |chain, draw, column| (100 * chain + 10 * column + draw) as f64,
    );
    assert_eq!(
        export_coda(&run, folder.path().join("CODA")).unwrap().len(),
        3
    );
    assert_eq!(read("CODAindex.txt"), "x[1] 1 2\nx[2] 3 4\n");
    assert_eq!(read("CODAchain2.txt"), "1  100\n2  101\n1  110\n2  111\n");

    export_coda(&format_1(), &folder).unwrap();
    assert!(!folder.path().join("CODAindex.txt").exists());
    assert_eq!(read("CODAindex1.txt"), "mu 1 3\nm[1,2] 4 6\n");
    assert_eq!(read("CODAindex2.txt"), "mu 1 2\nm[1,2] 3 4\n");
    assert_eq!(
        read("CODAchain2.txt"),
        "111  NaN\n113  -Inf\n111  0\n113  1\n"
    );
}

#[test]
fn export_spares_the_files_of_a_run() {
    let (folder, run) = store(&manifest(&[1], 2, array("x", 1)), |_, _, _| 1.0);
    for name in [
        "manifest.json",
        "chain-1.draws",
        "chain-1.json",
        "chain-1.state",
        "data.arrays",
        ".",
    ] {
        assert!(matches!(
            export_csv(&run, folder.path().join(name)),
            Err(Error::Protected { .. })
        ));
    }
    export_csv(&run, folder.path().join("draws.csv")).unwrap();
    assert!(Run::open(&folder).unwrap().chains()[0].is_finished());
}

#[test]
fn a_failed_export_leaves_the_old_file_and_nothing_else() {
    let (folder, run) = store(&manifest(&[1], 2, array("x", 1)), |_, _, _| 1.0);
    let path = folder.path().join("draws.csv");
    fs::write(&path, "old").unwrap();
    let files = fs::read_dir(&folder).unwrap().count();
    fs::remove_file(folder.path().join("chain-1.draws")).unwrap();
    assert!(matches!(export_csv(&run, &path), Err(Error::Read { .. })));
    assert!(matches!(
        export_parquet(&run, &path),
        Err(Error::Read { .. })
    ));
    assert_eq!(fs::read_to_string(path).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), files - 1);
}
