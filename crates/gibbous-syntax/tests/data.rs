//! Data files beside the values or messages that they give.

use gibbous_syntax::{Array, Data, Error, Source};

fn parse(text: &str) -> Result<Data, Error> {
    Data::parse(&Source::new("data.txt", text))
}

#[track_caller]
fn data(text: &str) -> Data {
    parse(text).unwrap_or_else(|error| panic!("{error}"))
}

fn show(data: &Data) -> String {
    let variable = |(name, array): (&str, &Array)| {
        let values: Vec<_> = array.values.iter().map(f64::to_string).collect();
        format!("{name}{:?} {}", array.dims, values.join(" "))
    };
    data.iter().map(variable).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    for (text, values) in cases {
        assert_eq!(show(&data(text)), *values, "{text}");
    }
}

#[track_caller]
fn assert_refuses(cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let report = parse(text).expect_err(text).to_string();
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn r_dump() {
    assert_reads(&[
        ("", ""),
        (
            "\"a\" <- 1L; 'b' = -.5;\n`c` <-\n1e+05 # end",
            "a[1] 1; b[1] -0.5; c[1] 100000",
        ),
        (
            "x <- c(NA, NA_real_, TRUE, F, -Inf, NaN)",
            "x[6] NaN NaN 1 0 -inf NaN",
        ),
        (
            "x <- c(a = 1, `b c` = - 2, c(3:1), -1:0)",
            "x[7] 1 -2 3 2 1 -1 0",
        ),
        ("x <- as.integer(c(1.9, -2.9))", "x[2] 1 -2"),
        ("x <- numeric(0); y <- integer(2)", "x[0] ; y[2] 0 0"),
        ("T <- 3; x <- c(T, rep(0, T))", "T[1] 3; x[4] 3 0 0 0"),
        (
            "A <- structure(1:6, dim = 2:3, dimnames = list(c('r', 's'), NULL))",
            "A[2, 3] 1 2 3 4 5 6",
        ),
        (
            "A <- structure(.Data = 1:4, .Dim = c(2, 2), \"scaled:center\" = 1)",
            "A[2, 2] 1 2 3 4",
        ),
        (
            "f <- structure(c(2L, 1L), levels = c('a', 'b'), class = 'factor')",
            "f[2] 2 1",
        ),
        (
            "d <- structure(list(a = 1:2, b = c(5, 6)), class = \"data.frame\", row.names = c(NA, -2L))",
            "d[2, 2] 1 2 5 6",
        ),
    ]);
}

#[test]
fn r_functions() {
    assert_reads(&[
        ("A <- matrix(1:6, 2, byrow = TRUE)", "A[2, 3] 1 4 2 5 3 6"),
        ("A <- matrix(ncol = 2, 1:6)", "A[3, 2] 1 2 3 4 5 6"),
        ("A <- array(1:2, c(2, 1, 2))", "A[2, 1, 2] 1 2 1 2"),
        ("x <- rep(1:2, each = 2, times = 2)", "x[8] 1 1 2 2 1 1 2 2"),
        ("x <- rep(1:2, c(1, 3))", "x[4] 1 2 2 2"),
        ("x <- rep(1:2, len = 3)", "x[3] 1 2 1"),
        ("x <- seq(0, 0.3, 0.1)", "x[4] 0 0.1 0.2 0.3"),
        (
            "x <- seq(1, 2, length.out = 3); y <- seq(2)",
            "x[3] 1 1.5 2; y[2] 1 2",
        ),
    ]);
}

#[test]
fn r_faults() {
    assert_refuses(&[
        (
            "g <- structure(1:3, .Dim = c(2, 2))",
            "in `g`, the dimensions need 4 values, but there are 3",
        ),
        ("g <- matrix(1:5, 2)", "need 6 values"),
        ("g <- matrix(1:4, rows = 2)", "cannot take this argument"),
        ("x <- c(1, 2\ny <- 3", "this `(` is not closed"),
        ("x <- c(1, , 2)", "expected a value"),
        ("x <- c(1 -2)", "cannot do arithmetic"),
        ("\u{201c}x\u{201d} <- 1", "typographic quote"),
        ("x <- seq(1, 5, -1)", "never lead"),
        ("x <- 1:1e12", "500 million"),
        ("x <- rep(1:9, 1e300)", "500 million"),
        ("x <- array(0, c(1e10, 1e10, 1e10))", "500 million"),
        (&format!("x <- {}", "c(".repeat(100_000)), "200 levels"),
    ]);
}

#[test]
fn numbers_are_correctly_rounded() {
    for text in [
        "0.1",
        "-123456.789012345",
        "0.10000000000000001",
        "9007199254740993",
        "4.9e-324",
    ] {
        let want: f64 = text.parse().unwrap();
        assert_eq!(
            data(&format!("x <- {text}")).get("x").unwrap().values,
            [want]
        );
    }
}

#[test]
fn winbugs() {
    assert_reads(&[
        (
            "list(A = structure(.Data = 1:12, .Dim = c(2, 3, 2)))",
            "A[2, 3, 2] 1 7 3 9 5 11 2 8 4 10 6 12",
        ),
        (
            "list(A = structure(1:4, dim = c(2L, 2L)))",
            "A[2, 2] 1 2 3 4",
        ),
        (
            "list(A = structure(c(1, NA, NA, 2), .Dim = c(2, 2)))",
            "A[2, 2] 1 NaN NaN 2",
        ),
        (
            "Data\nlist(a = 1.0D-1)\nInits 2:\nlist(b = 2)",
            "a[1] 0.1; b[1] 2",
        ),
        (
            "x[] Y[,2] Y[,1]\n10 2 -1\n20 NA 3\nEND\nlist(N = 2)",
            "N[1] 2; Y[2, 2] -1 3 2 NaN; x[2] 10 20",
        ),
        ("Y[,1,1] Y[,2,1] Y[,1,2]\r1 2 3\r", "Y[1, 2, 2] 1 2 3 NaN"),
    ]);
    assert_refuses(&[
        (
            "list(g = structure(1:6, .Dim = 2:3))",
            "in `g`, `.Dim` leaves the order",
        ),
        ("list(list(a = 1), list(a = 2))", "has no name"),
        ("x[] y[]\n1\n2 3\n4\nEND", "this row needs 2 values"),
        ("x[] x[]\n1 2\nEND", "appears twice"),
        ("x[,1e15]\n1\nEND", "500 million"),
    ]);
}

#[test]
fn json() {
    assert_reads(&[
        (
            r#"{"A": [[1, 2, 3], [4, 5, 6]], "\u004e": 2}"#,
            "A[2, 3] 1 4 2 5 3 6; N[1] 2",
        ),
        (
            r#"{"x": [null, true, "NaN", "-Inf", NaN, -Infinity]}"#,
            "x[6] NaN 1 NaN -inf NaN -inf",
        ),
        (r#"{"e": [], "f": [[], []]}"#, "e[0] ; f[2, 0] "),
    ]);
    assert_refuses(&[
        (r#"{"x": [[1, 2], [3]]}"#, "`x` is ragged"),
        (r#"{"x": [[1], 2]}"#, "`x` is ragged"),
        (r#"{"x": [1, []]}"#, "`x` is ragged"),
        (r#"{"x": [[], 1]}"#, "`x` is ragged"),
        (r#"[{"x": 1}]"#, "expected a JSON object"),
        (r#"{"x": 1} {"y": 2}"#, "nothing after"),
        (&format!(r#"{{"x": {}"#, "[".repeat(100_000)), "200 levels"),
    ]);
}

#[test]
fn csv_dialects_agree() {
    for text in [
        "x,y\n1.5,1\n-2,NA\n",
        "\u{feff}\"\",\"x\",\"y\"\r\n\"1\",1.5,TRUE\r\n\"2\",-2,\r\n",
        "\"x\",\"y\"\n\"1\",1.5,1\n\"2\",-2,NA\n",
        "x;y\r1,5;1\r-2;#N/A",
        "sep=;\nx;y\n1,5;1\n-2;\n",
        "x\ty\n1.5\t1\n-2\n",
        "Doses, by site, 2024\n\nx;y\n1,5;1\n-2;NA\n",
        "Trial,,\nYear,2024,\n,,\n x , \"y\" ,\n 1.5 , 1 ,\n\n,,\n\u{2212}2,,\n,,\nSource: us\n",
        "site,x,y\n\"a, \"\"b\"\"\nc\",\"1,5\",1\nd,-2,\n",
    ] {
        assert_reads(&[(text, "x[2] 1.5 -2; y[2] 1 NaN")]);
    }
    assert_reads(&[
        ("My trial\nx\n1\n\"\"\n3\n\n", "x[3] 1 NaN 3"),
        ("body mass;y\n1,234;2\n", "body.mass[1] 1.234; y[1] 2"),
        ("x;y\n1.234;0.5\n", "x[1] 1.234; y[1] 0.5"),
    ]);
}

#[test]
fn csv_faults() {
    assert_refuses(&[
        ("1,2\n3,4\n", "no header"),
        ("x,y\n", "no rows"),
        ("x y\n1 2\n", "separated by spaces"),
        ("x,y\n1,2\n1,5,2\n", "3 cells, but the header names 2"),
        ("x\n1\n\n3\n", "empty line in column `x`"),
        ("x\r\n1\r\n\r\n3\r\n", "empty line in column `x`"),
        ("x,s\n1,\"a\n2,b\n", "never closed"),
        ("s,x\na,1\nb,2\nTotal,3\n", "looks like a total"),
        ("PK\u{3}\u{4}\0\0", "not a text file"),
    ]);
    assert_eq!(
        data("x,y\n1,2\n,\n3,4\n").warnings(),
        ["data.txt:3: rows of empty cells are skipped; write `NA` to keep one"]
    );
}

#[test]
fn what_is_not_numeric_waits_until_it_is_used() {
    for (text, cause) in [
        (
            "n <- 1; x <- c('a', NA)",
            "`x` is not numeric: it holds text",
        ),
        ("n <- 1; x <- list(a = 1)", "a list"),
        ("n <- 1; x <- rnorm(3)", "only R can run"),
        (r#"{"x": {"a": [1, "b"]}, "n": 1}"#, "an object"),
        ("n,x\n1,12%\n", "`12%` is not a number\n --> data.txt:2:3"),
        ("n,x\n1,\"1,234\"\n", "write 1234 if it groups thousands"),
        ("n;x\n1;1.234\n", "`1.234` is ambiguous"),
    ] {
        let data = data(text);
        assert_eq!(show(&data), "n[1] 1");
        let report = data.unusable("x").expect(text).to_string();
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn later_values_win_with_a_warning() {
    let mut first = data("a <- 1; a <- 2; b <- 'text'; c <- 3");
    first.merge(data("b <- 4; c <- 'text'"));
    assert_eq!(show(&first), "a[1] 2; b[1] 4");
    assert!(first.unusable("b").is_none() && first.unusable("c").is_some());
    assert_eq!(first.warnings().len(), 3);
    assert!(first.warnings()[0].contains("`a`"));
}

#[test]
fn generator_entries_become_a_seed() {
    let inits = data(".RNG.name <- 'base::Super-Duper'\n.RNG.seed <- 0.25\nx <- 1");
    assert_eq!(show(&inits), "x[1] 1");
    assert!(inits.unusable(".RNG.name").is_none());
    assert_eq!(inits.rng_seed(), data(r#"{".RNG.seed": 0.25}"#).rng_seed());
    assert_ne!(inits.rng_seed(), data(".RNG.seed <- 0.5").rng_seed());
    assert!(data("`.RNG.state` <- c(1L, -2L)").rng_seed().is_some());
    assert_eq!(data("x <- 1").rng_seed(), None);
}

#[test]
fn a_long_line_is_cut_around_the_fault() {
    let numbers = "1, ".repeat(100_000);
    let report = parse(&format!("x <- c({numbers}?, {numbers}1)"))
        .unwrap_err()
        .to_string();
    assert!(
        report.contains("data.txt:1:300008") && report.contains("1, ?, 1"),
        "{report}"
    );
    assert!(report.len() < 500);
}

#[test]
fn files_are_decoded() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.R");
    assert!(Data::read(&path).unwrap_err().message().contains("table.R"));
    let utf16 = "\u{feff}x[]\r\n7\r\nEND"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [utf16, b"# caf\xe9\nx <- 7".to_vec()] {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(show(&Data::read(&path).unwrap()), "x[1] 7");
    }
}
