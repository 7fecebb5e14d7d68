use std::fs;

use gibbous_draws::{Chain, Column, Error, Manifest, Run, RunWriter, Summary};

use crate::{array, assert_says, format_1, manifest, store};

fn label(chain: usize, draw: usize, column: usize) -> f64 {
    (chain * 100_000_000 + column * 10_000 + draw) as f64
}

#[test]
fn draws_come_back_whatever_the_shape() {
    for (width, draws) in [(1, 5), (12, 6001), (1001, 139), (40_000, 27)] {
        let (_folder, run) = store(&manifest(&[1, 2], draws as u64, array("x", width)), label);
        assert!(run.chains().iter().all(Chain::is_finished));
        for column in [0, width / 2, width - 1] {
            let expected = [0, 1].map(|chain| {
                (0..draws)
                    .map(|draw| label(chain, draw, column))
                    .collect::<Vec<_>>()
            });
            assert_eq!(run.column_at(column).unwrap(), expected);
        }
        assert_says(run.column_at(width).unwrap_err(), "has no column at index");
        assert_says(run.column("y").unwrap_err(), "has no column y");
    }
}

#[test]
fn a_stored_run_of_format_1_opens() {
    let run = format_1();
    assert_eq!((run.manifest().seed, run.manifest().warmup), (7, 110));
    assert_eq!(run.columns()[1], Column::watched("log density"));
    assert_eq!(
        run.column("m[1,2]").unwrap(),
        [vec![3.0, 4.0, 5.0], vec![0.0, 1.0]]
    );
    assert_eq!(run.chains()[0].warnings()[0].count, 4);
    assert!(run.chains()[0].is_finished() && !run.chains()[1].is_finished());
}

/// Two chunks of 2 draws of 2 columns: 48 bytes each.
fn two_chunks() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut chain = RunWriter::create(&folder, &manifest(&[1], 4, array("x", 2)))
        .unwrap()
        .chain(0)
        .unwrap();
    for draw in [0.0, 2.0] {
        chain.push(&[draw, 9.0]).unwrap();
        chain.push(&[draw + 1.0, 9.0]).unwrap();
        chain.flush().unwrap();
    }
    chain.finish(Vec::new()).unwrap();
    folder
}

#[test]
fn a_file_cut_anywhere_keeps_its_whole_chunks() {
    let folder = two_chunks();
    let path = folder.path().join("chain-1.draws");
    let bytes = fs::read(&path).unwrap();
    for length in 0..=96 {
        fs::write(&path, &bytes[..length]).unwrap();
        let run = Run::open(&folder).unwrap();
        assert_eq!(
            run.column("x[1]").unwrap(),
            [&[0.0, 1.0, 2.0, 3.0][..length / 48 * 2]]
        );
        assert_eq!(run.chains()[0].is_finished(), length == 96);
        assert_says(Summary::of(&run).unwrap(), "Do not trust");
    }
}

#[test]
fn any_damaged_header_byte_is_an_error() {
    let folder = two_chunks();
    let path = folder.path().join("chain-1.draws");
    let bytes = fs::read(&path).unwrap();
    for at in (0..16).chain(48..64) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x81;
        fs::write(&path, damaged).unwrap();
        assert_says(Run::open(&folder).unwrap_err(), "chain-1.draws is damaged");
    }
}

#[test]
fn bad_manifests_are_refused() {
    let folder = two_chunks();
    let path = folder.path().join("manifest.json");
    let text = fs::read_to_string(&path).unwrap();
    for (bad, reason) in [
        (r#"{"format": 3}"#, "has run format 3"),
        (&text[..100], "manifest.json is damaged"),
        (&text.replace("\"thin\": 1", "\"thin\": 0"), "thin must be"),
    ] {
        fs::write(&path, bad).unwrap();
        assert_says(Run::open(&folder).unwrap_err(), reason);
    }
    fs::remove_file(&path).unwrap();
    assert_says(Run::open(&folder).unwrap_err(), "is not a run");
}

#[test]
fn the_writer_overwrites_nothing_and_checks_its_input() {
    let settings = manifest(&[1], 4, array("x", 2));
    let taken = two_chunks();
    for path in [taken.path(), &taken.path().join("chain-1.json")] {
        assert!(matches!(
            RunWriter::create(path, &settings),
            Err(Error::Exists { .. })
        ));
    }
    let writer = RunWriter::create(taken.path().join("new/run"), &settings).unwrap();
    assert_says(
        writer.chain(0).unwrap().push(&[1.0]).unwrap_err(),
        "the run has 2 columns",
    );
    assert_says(writer.chain(0).unwrap_err(), "chain-1.draws");
    assert_says(writer.chain(1).unwrap_err(), "no chain at index 1");
}

#[test]
fn only_runs_of_one_model_with_different_chains_merge() {
    let base = manifest(&[3, 4], 2, array("x", 2));
    let (first, _) = store(&base, label);
    let merge = |change: fn(&mut Manifest)| {
        let mut other = base.clone();
        change(&mut other);
        let (second, _) = store(&other, |_, _, _| -1.0);
        let run = Run::open_all(&[&first, &second])?;
        let starts = run.column_at(0)?.into_iter().map(|draws| draws[0]);
        Ok::<Vec<_>, Error>(run.chains().iter().map(Chain::number).zip(starts).collect())
    };
    assert_eq!(
        merge(|m| m.chains = vec![1]).unwrap(),
        [(1, -1.0), (3, 0.0), (4, 1e8)]
    );
    assert_eq!(
        merge(|m| m.seed = 1).unwrap(),
        [(1, 0.0), (2, 1e8), (3, -1.0), (4, -1.0)]
    );
    assert_says(
        merge(|m| m.chains = vec![4]).unwrap_err(),
        "both hold chain 4 of seed 0",
    );
    assert_says(
        merge(|m| m.fingerprint.push('x')).unwrap_err(),
        "models or data differ",
    );
    assert_says(
        merge(|m| m.columns.truncate(1)).unwrap_err(),
        "columns differ, from x[2]",
    );
    assert_says(merge(|m| m.thin = 5).unwrap_err(), "thinned by 1 and by 5");
}
