//! `gibbous table`.

use serde_json::Value;

use crate::Folder;

fn rows(text: &str) -> Vec<Vec<f64>> {
    let cells = |line: &str| {
        line.split(',')
            .skip(3)
            .map(|cell| cell.parse().unwrap())
            .collect()
    };
    text.lines().skip(1).map(cells).collect()
}

#[test]
fn a_small_table_is_enumerated() {
    let folder = Folder::new();
    folder.write("t.csv", ",a,b,c\nu,5,1,2\nv,1,4,3\n");
    let report: Value = serde_json::from_str(&folder.succeed("table test t.csv --json")).unwrap();
    for (test, p_value) in [
        ("conditional", 17.0 / 117.0),
        ("fisher", 17.0 / 117.0),
        ("volume", 14.0 / 30.0),
    ] {
        assert!((report[test]["p_value"].as_f64().unwrap() - p_value).abs() < 1e-12);
        assert_eq!(report[test]["mcse"], 0.0);
    }
    let text = folder.succeed("table test t.csv --tests fisher");
    assert!(
        text.contains("0.1453") && !text.contains("volume"),
        "{text}"
    );
}

#[test]
fn draws_keep_the_margins_and_labels_stay_text() {
    let folder = Folder::new();
    folder.write("t.csv", ",=1+1,b\n@u,5,1\nv,1,4\n");
    folder.succeed("table sample t.csv --draws 50 --seed 1 --output d.csv");
    let text = folder.read("d.csv");
    assert!(
        text.starts_with(".chain,.iteration,.draw,\"x[@u,=1+1]\","),
        "{text}"
    );
    assert_eq!(
        text,
        folder.succeed("table sample t.csv --draws 50 --seed 1")
    );
    let draws = rows(&text);
    assert!(draws.len() == 50 && draws.iter().any(|draw| *draw != draws[0]));
    assert!(
        draws
            .iter()
            .all(|x| [x[0] + x[1], x[0] + x[2], x[2] + x[3]] == [6.0, 6.0, 5.0])
    );
}

#[test]
fn a_narrow_chain_starts_at_the_table_of_ones() {
    let text = Folder::new().succeed("table sample narrow-table:5 --steps 1 --draws 1 --seed 1");
    let draw = &rows(&text)[0];
    assert_eq!(
        (draw.len(), draw.iter().filter(|&&x| x != 1.0).count()),
        (10, 4)
    );
}

#[test]
fn bad_tables_and_calls_are_refused() {
    let folder = Folder::new();
    folder.write("t.csv", "5,1,2\n1,-4,3\n");
    let message = folder.fail("table test t.csv", 1);
    assert!(
        message.contains("negative") && message.contains("t.csv:2:3"),
        "{message}"
    );
    folder.fail("table sample t.csv --output t.csv", 2);
    folder.fail("table sample narrow-table:4 --method direct --steps 3", 2);
    folder.fail("table test t.csv --draws 0", 2);
    folder.write("t.csv", "5,1,2\n1,4,3\n");
    folder.fail("table test t.csv --method direct --steps 3", 2);
}
