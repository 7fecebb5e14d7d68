//! Reading and printing the scan language.

use gibbous_scan::{Key, Range, Request, Scan, Selector, Stream, parse, parse_selectors};

fn selector(name: &str, ranges: &[Range]) -> Selector {
    Selector {
        name: name.to_owned(),
        indices: (!ranges.is_empty()).then(|| ranges.to_vec()),
    }
}

fn leaves() -> Vec<(&'static str, Request)> {
    let each = |name, ranges| Request::Each(selector(name, ranges));
    let block = |method: Option<&str>| Request::Block {
        method: method.map(str::to_owned),
        members: vec![selector("random", &[]), selector("b", &[Range::Span(1, 3)])],
    };
    vec![
        ("auto", Request::Auto),
        ("single-site", Request::SingleSite),
        ("random", Request::Random),
        ("tau.c_2", each("tau.c_2", &[])),
        ("cycle", each("cycle", &[])),
        ("mix[2]", each("mix", &[Range::Span(2, 2)])),
        ("random[]", each("random", &[Range::All])),
        (
            "m[,2:4,]",
            each("m", &[Range::All, Range::Span(2, 4), Range::All]),
        ),
        ("[random, b[1:3]]", block(None)),
        ("hmc[random, b[1:3]]", block(Some("hmc"))),
        ("joint-slice[random, b[1:3]]", block(Some("joint-slice"))),
    ]
}

#[test]
fn each_kind_of_step_is_read_and_printed() {
    for (text, request) in leaves() {
        assert_eq!(request.to_string(), text);
        assert_eq!(parse(text), Ok(Scan::step(request)));
    }
}

#[test]
fn spacing_and_weights_are_normalised() {
    for (text, printed) in [
        (" cycle ( a ,\n\tb [ 1 : 2 , 3 ] ) ", "cycle(a, b[1:2,3])"),
        ("mix(.5:a,15e-1:b)", "mix(0.25: a, 0.75: b)"),
        ("mix(2: a, 2: b)", "mix(a, b)"),
    ] {
        assert_eq!(parse(text).unwrap().to_string(), printed);
    }
}

fn random_scan(depth: usize, rng: &mut Stream) -> Scan<Request> {
    if depth == 0 {
        return Scan::step(leaves().swap_remove(rng.below(leaves().len())).1);
    }
    let parts: Vec<_> = (0..rng.below(8))
        .map(|_| random_scan(rng.below(depth), rng))
        .collect();
    match rng.below(3) {
        0 => Scan::cycle(parts),
        1 if !parts.is_empty() => Scan::weighted(
            parts
                .into_iter()
                .map(|part| ((5.0 * rng.normal()).exp(), part)),
        )
        .unwrap(),
        _ => Scan::mix(parts),
    }
}

#[test]
fn a_printed_scan_parses_back_exactly() {
    let rng = &mut Key::new(1).stream();
    for _ in 0..1000 {
        let scan = random_scan(4, rng);
        assert_eq!(parse(&scan.to_string()), Ok(scan));
    }
}

#[test]
fn errors_give_the_column_and_the_cause() {
    for (text, message) in [
        (
            "",
            "1: expected a step, such as `a`, `[a, b]` or `cycle(a, b)`, found the end",
        ),
        (
            "mix()",
            "5: expected a step, such as `a`, `[a, b]` or `cycle(a, b)`, found `)`",
        ),
        (
            "a, b",
            "2: expected the end (join several steps with `cycle(...)`), found `,`",
        ),
        ("cycle(a b)", "9: expected `,` or `)`, found `b`"),
        ("[a, b", "6: expected `,` or `]`, found the end"),
        ("[]", "2: expected a variable's name, found `]`"),
        ("[\u{a0}β]", "3: expected a variable's name, found `β`"),
        (
            "single-sight",
            "1: expected a variable's name, found `single-sight`",
        ),
        (
            "hmc(a)",
            "1: only `cycle` and `mix` take parentheses; a method is written `hmc[...]`",
        ),
        ("b[0]", "3: indices start at 1"),
        ("b[3:2]", "3: the range 3:2 runs backwards"),
        ("b[1, i]", "6: expected an index, found `i`"),
        ("b[1.5]", "3: expected an index, found `1.5`"),
        (
            "mix(1: a, b)",
            "11: give a weight to every branch or to none",
        ),
        (
            "mix(a, 1: b)",
            "8: give a weight to every branch or to none",
        ),
        (
            "mix(1: a, -2: b)",
            "11: a weight must be positive and finite, not -2.0",
        ),
        ("mix(1 a)", "7: expected `:` after the weight, found `a`"),
        ("mix(1x: a)", "5: expected a weight, found `1x`"),
    ] {
        assert_eq!(
            parse(text).unwrap_err().to_string(),
            format!("column {message}")
        );
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| format!("{}a{}", "mix(".repeat(depth), ")".repeat(depth));
    assert!(parse(&nested(64)).is_ok());
    for depth in [65, 100_000] {
        let message = parse(&nested(depth)).unwrap_err().to_string();
        assert_eq!(message, "column 257: scans nest at most 64 deep");
    }
}

#[test]
fn selector_lists_split_only_outside_brackets() {
    let expected = vec![
        selector("a", &[]),
        selector("m", &[Range::Span(1, 1), Range::Span(2, 3)]),
        selector("z", &[Range::All, Range::Span(2, 2)]),
    ];
    assert_eq!(parse_selectors("a,m[1,2:3], z[,2]"), Ok(expected));
    assert_eq!(parse_selectors("a,").unwrap_err().column, 3);
    assert_eq!(parse_selectors("a b").unwrap_err().column, 3);
}
