//! Files as people save them.

use gibbous_syntax::Source;
use gibbous_tables::{Labels, ReadOptions, Table, Totals};

use crate::table;

fn read(text: &str, labels: Labels, totals: Totals) -> Result<Table, String> {
    let options = ReadOptions {
        labels,
        totals,
        fractions: false,
    };
    let outcome = Table::parse(&Source::new("t.csv", text), &options);
    outcome
        .map(|(table, _)| table)
        .map_err(|error| error.to_string())
}

#[test]
fn every_dialect_gives_the_same_table() {
    let wanted = table("5000 1 2 / 1 4 3");
    for text in [
        "5000,1,2\n1,4,3",
        "\u{feff}5000;1;2\r\n\r\n1;4;3\r\n",
        "sep=|\n5000|1|2\n1|4|3\n",
        "5000  1 2\n   1  4 3\n",
        "a\tb\tc\n5 000\t1\t2\n1\t4\t3\n",
        "u,\"5,000\",1,2\nv,1,4,3\n",
        ";a;b;c\nu;5.000;1;2\nv;1;4;3\n",
        "Table 1,,,\nYear,2020\n,,,\n,a,b,c\nu,5000.0,1,2\nv,1,4,3\nSource: a survey\n",
        "\"\",\"1\",\"2\",\"3\"\n\"1\",5000,1,2\n\"2\",1,4,3\n",
        "\"a\" \"b\" \"c\"\n\"1\" 5000 1 2\n\"2\" 1 4 3\n",
        "\"3\",\"4\",\"5\"\n5000,1,2\n1,4,3\n",
        "\"3\" \"4\" \"5\"\n\"4\" 5000 1 2\n\"6\" 1 4 3\n",
        "\"5000\",\"1\",\"2\"\n\"1\",\"4\",\"3\"\n",
        "dose,0,1,2\n10,5000,1,2\n20,1,4,3\n",
        "dose,0,1,2,All\n10,5000,1,2,5003\n20,1,4,3,8\nAll,5001,5,5,5011\n",
        ",,a,b,c,Total\n,u,5000,1,2,5003\n,v,1,4,3,8\n,Total,5001,5,5,\n",
    ] {
        let found = read(text, Labels::Auto, Totals::Auto)
            .unwrap_or_else(|error| panic!("{text}\n{error}"));
        assert_eq!(
            (found.values(), found.columns()),
            (wanted.values(), 3),
            "{text}"
        );
    }
    assert_eq!(
        read("*,1\n2,7", Labels::Auto, Totals::Auto),
        Ok(table("* 1 / 2 7"))
    );
}

#[test]
fn faults_name_their_place_and_cause() {
    for (text, cause, place) in [
        ("5,1,2\n1,-4,3", "negative", ":2:3"),
        ("5,1,2\n1,4.5,3", "not a whole number", ":2:3"),
        ("5,1,2\n1,4\n2,2,7", "ragged", ":2:3"),
        ("a,b,c\n5,1,2,7\n1,4,3,1", "ragged", ":1:1"),
        ("5,1\n1\n2,7", "has 1 cell,", ":2:1"),
        ("3 4 5\n4 1 8 2\n6 2 4 1", "`write.table`", ":1:5"),
        (
            "a,b,Freq\n1,1,5\n1,2,3\n2,1,4\n1,1,2",
            "list of cells",
            ":1:5",
        ),
        (
            "a,b,c,n\nu,x,p,5\nu,y,q,3\nv,x,q,4\nv,y,p,2",
            "list of cells",
            ":1:7",
        ),
        ("5,1,2\n1,,3", "empty", ":2:3"),
        ("5,1,2\n1,NA,3", "structural zero", ":2:3"),
        (",1,2\n1,4,3", "empty", ":1:1"),
        ("NA,1,2\n1,4,3\n2,2,7", "not a number", ":1:1"),
        ("c. 5,1,2\n1,4,3", "not a number", ":1:1"),
        ("5,1O,2\n1,4,3", "not a number", ":1:3"),
        ("5.000,1,2\n1,4,3", "ambiguous", ":1:1"),
        ("5,1,2\n1,4,3\n6,5,5", "looks like totals", ":3:1"),
        ("5,1,6\n1,4,5", "looks like totals", ":1:5"),
        (",a,b\nu,5,1\nv,1,4\nTotal,6,6", "sum to 5", ":4:9"),
        ("sex,1,2,3\nf,5,1,2\nm,1,4,3", "--labels both", ":1:9"),
        ("dose,no,yes\n1,5,1\n2,1,4", "--labels both", ":2:1"),
        ("5,1\n\"1,4\n2,2", "never closed", ":2:1"),
        ("1e15,1\n1,4", "limit", ""),
        ("", "no table", ""),
    ] {
        let message = read(text, Labels::Auto, Totals::Auto).expect_err(text);
        assert!(
            message.contains(cause) && message.contains(&format!("t.csv{place}")),
            "{text}\n{message}"
        );
    }
}

#[test]
fn a_list_of_cells_is_crossed() {
    for text in [
        "\"\",\"am\",\"vs\",\"Freq\"\n\"1\",\"0\",\"0\",12\n\"2\",\"1\",\"0\",6\n\"3\",\"0\",\"1\",7\n\"4\",\"1\",\"1\",0\n",
        "\"am\" \"vs\" \"Freq\"\n\"1\" \"0\" \"0\" 12\n\"2\" \"1\" \"0\" 6\n\"3\" \"0\" \"1\" 7\n\"4\" \"1\" \"1\" 0\n",
        "am,vs,n\n0,0,12\n0,1,7\n1,0,6\n1,1,0\n",
        "hair,eye,count\nred,blue,12\nred,green,7\nfair,blue,6\n",
    ] {
        let found = read(text, Labels::Auto, Totals::Auto).expect(text);
        assert_eq!(found.values(), table("12 7 / 6 0").values(), "{text}");
    }
}

#[test]
fn a_first_row_that_rises_by_one_is_warned_of() {
    let warnings = |text| {
        Table::parse(&Source::new("t.csv", text), &ReadOptions::default())
            .unwrap()
            .1
    };
    assert!(warnings("3,4,5\n1,8,2\n12,0,2")[0].contains("--labels columns"));
    assert!(warnings("3,4,6\n1,8,2\n12,0,2").is_empty());
}

#[test]
fn options_settle_doubts() {
    let shape = |text, labels, totals| {
        read(text, labels, totals).map(|table| (table.rows(), table.columns()))
    };
    let sums = "5,1,6\n1,4,5\n6,5,11";
    assert_eq!(shape(sums, Labels::Auto, Totals::Drop), Ok((2, 2)));
    assert_eq!(shape(sums, Labels::Auto, Totals::Keep), Ok((3, 3)));
    let codes = "sex,1,2,3\nf,5,1,2\nm,1,4,3";
    assert_eq!(shape(codes, Labels::Both, Totals::Auto), Ok((2, 3)));
    assert_eq!(shape(codes, Labels::Rows, Totals::Auto), Ok((3, 3)));
}

#[test]
fn no_jumble_of_cells_panics() {
    let pieces = [
        "1", "2", "0", "a", "*", "Total", "\"", ",", ",", ",", ";", " ", "\n", "\n", "é", "1,000",
    ];
    let rng = &mut gibbous_math::Key::new(1).stream();
    for _ in 0..10_000 {
        let text: String = (0..rng.below(20))
            .map(|_| pieces[rng.below(pieces.len())])
            .collect();
        let outcome = read(&text, Labels::ALL[rng.below(5)], Totals::ALL[rng.below(3)]);
        assert!(
            outcome
                .err()
                .is_none_or(|message| message.starts_with("error"))
        );
    }
}
