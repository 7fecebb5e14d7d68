//! `gibbous simplex`.

use gibbous::simplex::{self, Method, PairChain};

use crate::Folder;

const ON_EDGES: &str = "simplex --graph g.csv --method chain --steps 9 --draws 3 --seed 1";

fn points(csv: &str) -> Vec<Vec<f64>> {
    let point = |row: &str| row.split(',').skip(3).map(|x| x.parse().unwrap()).collect();
    csv.lines().skip(1).map(point).collect()
}

#[test]
fn each_method_prints_the_librarys_draws_exactly() {
    let (folder, chain) = (
        Folder::new(),
        PairChain::simplex(simplex::graph("cycle:3").unwrap()),
    );
    for (option, method) in [
        ("", Method::Direct),
        (
            "--method chain",
            Method::Chain {
                start: None,
                steps: None,
            },
        ),
        ("--method perfect", Method::Perfect { phases: None }),
    ] {
        let csv = folder.succeed(&format!(
            "simplex --graph cycle:3 --draws 5 --seed 7 {option}"
        ));
        assert!(csv.starts_with(".chain,.iteration,.draw,x[1],x[2],x[3]\n1,1,1,"));
        let mut sampler = chain.sampler(method, 7).unwrap();
        let expected: Vec<_> = (0..5).map(|_| sampler.draw().unwrap().to_vec()).collect();
        assert_eq!(points(&csv), expected);
    }
}

#[test]
fn an_edge_list_reads_the_same_however_it_is_saved() {
    let folder = Folder::new();
    let draws = |text: &str| {
        folder.write("g.csv", text);
        folder.succeed(ON_EDGES)
    };
    let numbered = draws("2,10,0.5\n1,2,2\n");
    assert!(numbered.starts_with(".chain,.iteration,.draw,x[1],x[2],x[10]\n"));
    for text in [
        "\u{feff}from;to;weight\r\n2;10;0,5\r\n\r\n1;2;2\r\n",
        "\"\",\"a\",\"b\",\"w\"\n\"1\",2,10,0.5\n\"2\",1,2,2\n",
        "\"from\" \"to\" \"weight\"\n\"1\" 2 10 0.5\n\"2\" 1 2 2\n",
        "# roads\n2 10 0.5\n1  2 2",
        "Roads\nSource\tTarget\tType\tWeight\n2.0\t10.0\tUndirected\t0.5\n1.0\t2.0\tUndirected\t2\n",
    ] {
        assert_eq!(draws(text), numbered, "{text}");
    }
    assert_ne!(draws("2,10\n1,2\n"), numbered);

    let labelled = draws("Room 1,Room 2\nRoom 2,hall\n");
    assert!(labelled.starts_with(".chain,.iteration,.draw,x[Room 1],x[Room 2],x[hall]\n"));
    assert_eq!(draws("node1;node2\nRoom 1;Room 2\nRoom 2;hall\n"), labelled);
    assert_eq!(points(&draws("v1,v2\nv2,v3\n")), points(&labelled));
}

#[test]
fn generators_may_count_from_0_or_1() {
    let folder = Folder::new();
    let [first, second] = [
        r#"{"generators": [[2,1,3], [1,3,2]]}"#,
        "[[1,0,2], [0,2,1]]",
    ]
    .map(|text| {
        folder.write("g.json", text);
        points(&folder.succeed("simplex --graph g.json --method chain --draws 1 --seed 1"))
    });
    assert_eq!((first[0].len(), &first), (6, &second));
}

#[test]
fn a_start_reads_the_same_however_it_is_saved() {
    let folder = Folder::new();
    folder.write("g.csv", "a,b\nb,c\n");
    let from = |text: &str| {
        folder.write("start", text);
        folder.succeed(&format!("{ON_EDGES} --start start"))
    };
    let expected = from("0.125,0.875,0");
    for text in [
        "x\n0.125\n0.875\n0\n",
        "c;a;b\n0;0,125;0,875\n",
        "b,0.875\nc,0\na,0.125\n",
        ",0\n0,0.125\n1,0.875\n2,0\n",
        ".chain,.iteration,.draw,x[a],x[b],x[c]\n1,1,1,1,0,0\n1,2,2,0.125,0.875,0\n",
        "[0.125, 0.875, 0]",
        "x <- c(0.125, 0.875, 0)",
    ] {
        assert_eq!(from(text), expected, "{text}");
    }
    assert_ne!(from("0,0.875,0.125"), expected);
}

#[test]
fn bad_input_names_its_cause_and_spares_the_output() {
    let folder = Folder::new();
    folder.write("old.csv", "kept");
    for (text, options, cause) in [
        ("1,2\n3,4\n", "--graph in", "disconnected"),
        (
            "left,right\na,b\nb,c\n",
            "--graph in",
            "if this row is a header",
        ),
        ("1,2\n2,2\n", "--graph in", "joins `2` to itself"),
        ("1,2\n3\n", "--graph in", "needs two ends"),
        ("1,2,1\n2,3,-1\n", "--graph in", "`-1` is negative"),
        ("1,2,1\n2,3\n", "--graph in", "has no weight"),
        (
            "from,to,year\n1,2,1990\n",
            "--graph in",
            "whether `year` holds weights",
        ),
        ("1,2\n2,#REF!\n", "--graph in", "`#REF!` is not a number"),
        ("hall,den\nden,Hall\n", "--graph in", "look like one vertex"),
        ("é,den\nden,e\u{301}\n", "--graph in", "Unicode"),
        ("a,b\nb,\u{ff41}\n", "--graph in", "Unicode"),
        ("from to\n1 1 2\n2 2 3\n", "--graph in", "row.names"),
        ("", "--graph in", "lists no edges"),
        ("[[2,3,1]]", "--graph in", "not symmetric"),
        ("", "--graph torus:3", "neither a file nor"),
        (
            "",
            "--graph cycle:5000 --method chain",
            "give the number of steps",
        ),
        (
            "0.5,0.6",
            "--graph path:2 --method chain --start in",
            "sums to 1.1",
        ),
    ] {
        folder.write("in", text);
        let error = folder.fail(&format!("simplex {options} --output old.csv"), 1);
        assert!(error.contains(cause), "{error}");
    }
    for options in ["--steps 5", "--draws 0", "--method chain --steps 0"] {
        folder.fail(&format!("simplex --graph cycle:4 {options}"), 2);
    }
    assert_eq!(folder.read("old.csv"), "kept");
    folder.succeed("simplex --graph cycle:4 --output old.csv");
    assert_eq!(points(&folder.read("old.csv")).len(), 1000);
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::new();
    folder.write("g.svg", "1,2\n");
    folder.write("x.svg", "0.5,0.5\n");
    for call in [
        "simplex --graph g.svg --output ./g.svg",
        "simplex --graph path:2 --method chain --start x.svg --output x.svg",
        "spectrum simplex:g.svg --plot g.svg",
        "mixing simplex:g.svg --plot g.svg",
        "mixing coin.bug --data coin.R --inits x.svg --plot x.svg",
    ] {
        assert!(folder.fail(call, 2).contains("would replace the input"));
    }
    assert_eq!(
        folder.read("g.svg") + &folder.read("x.svg"),
        "1,2\n0.5,0.5\n"
    );
}

#[test]
fn a_header_of_column_numbers_is_warned_of() {
    let folder = Folder::new();
    folder.write("g.csv", "0,1\n1,2\n2,3\n3,1\n");
    for command in ["spectrum", "mixing"] {
        let outcome = folder.run(&format!("{command} simplex:g.csv"));
        assert!(outcome.stderr.starts_with("warning: g.csv:1: "));
        assert!(outcome.stdout.contains("4 vertices and 4 edges"));
    }
    folder.write("g.csv", "0,1\n1,2\n2,0\n");
    folder.succeed(ON_EDGES);
}
