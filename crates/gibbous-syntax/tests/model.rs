//! Models beside the trees or messages that they give.

use gibbous_syntax::ast::{Expr, ExprKind, Program, Reference, RelationKind, Statement};
use gibbous_syntax::{Error, Source, parse_model};

fn parse(text: &str) -> Result<Program, Error> {
    parse_model(&Source::new("m.bug", text))
}

fn join<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

fn optional(expr: &Option<Expr>) -> String {
    expr.as_ref().map(show).unwrap_or_default()
}

fn reference(Reference { name, indices, .. }: &Reference) -> String {
    match indices {
        Some(indices) => format!("{}[{}]", name.text, join(indices, ",", optional)),
        None => name.text.clone(),
    }
}

/// Brackets every operation, to show the grouping.
fn show(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Number(number) => number.to_string(),
        ExprKind::Reference(variable) => reference(variable),
        ExprKind::Call {
            function,
            arguments,
        } => {
            format!("{}({})", function.text, join(arguments, ",", show))
        }
        ExprKind::Index { value, indices } => {
            format!("({}[{}])", show(value), join(indices, ",", optional))
        }
        ExprKind::Negate(value) => format!("(-{})", show(value)),
        ExprKind::Not(value) => format!("(!{})", show(value)),
        ExprKind::Binary {
            operator,
            left,
            right,
        } => {
            format!("({}{}{})", show(left), operator.symbol(), show(right))
        }
    }
}

fn block(statements: &[Statement]) -> String {
    join(statements, "; ", |statement| match statement {
        Statement::Loop(each) => {
            format!(
                "for {} {} {{{}}}",
                each.counter.text,
                show(&each.range),
                block(&each.body)
            )
        }
        Statement::Relation(relation) => {
            let right = match &relation.kind {
                RelationKind::Deterministic { link: None, value } => format!("={}", show(value)),
                RelationKind::Deterministic {
                    link: Some(link),
                    value,
                } => {
                    format!(" {}={}", link.text, show(value))
                }
                RelationKind::Stochastic {
                    distribution,
                    arguments,
                    bounds,
                } => {
                    let bounds = join(bounds.as_slice(), "", |b| {
                        format!(
                            " {:?}({},{})",
                            b.kind,
                            optional(&b.lower),
                            optional(&b.upper)
                        )
                    });
                    format!(
                        "~{}({}){bounds}",
                        distribution.text,
                        join(arguments, ",", show)
                    )
                }
            };
            reference(&relation.target) + &right
        }
    })
}

#[track_caller]
fn model(text: &str) -> String {
    block(&parse(text).unwrap_or_else(|error| panic!("{error}")).model)
}

#[test]
fn expressions_group_by_precedence() {
    for (text, tree) in [
        ("10 - 4 - 3 * 2 / a", "((10-4)-((3*2)/a))"),
        ("-2^2", "(-(2^2))"),
        ("2^-1 * 4", "((2^(-1))*4)"),
        ("2**3^2", "(2^(3^2))"),
        ("-1:N-1", "(((-1):N)-1)"),
        ("a * b %*% 1:2", "(a*(b%*%(1:2)))"),
        ("a / b %% c %/% d", "(a/((b%%c)%/%d))"),
        ("a | b & c <= 1 || d != 2", "((a||(b&&(c<=1)))||(d!=2))"),
        ("!a == b && c", "((!(a==b))&&c)"),
        ("1 < -+2", "(1<(-2))"),
        ("f(x)[1] + M[, i][2] + v[]", "(((f(x)[1])+(M[,i][2]))+v[])"),
        (
            "c(1L, .5, 5., 1.E-2, 1.0D-3, TRUE)",
            "c(1,0.5,5,0.01,0.001,TRUE)",
        ),
    ] {
        assert_eq!(
            model(&format!("model {{ x <- {text} }}")),
            format!("x={tree}")
        );
    }
}

#[test]
fn relations_and_loops() {
    for (text, tree) in [
        (
            "a<-1 b=a\n-1;; logit(p[1]) <- b",
            "a=1; b=(a-1); p[1] logit=b",
        ),
        (
            "y ~ d(1) T(0,) z ~ dflat()C(,u)",
            "y~d(1) Truncated(0,); z~dflat() Censored(,u)",
        ),
        ("y ~ d(1) %_% I(l, u)", "y~d(1) Interval(l,u)"),
        (
            "y ~ d(1)\nT <- 3 z ~ d(1)\nC[1] ~ d(2)",
            "y~d(1); T=3; z~d(1); C[1]~d(2)",
        ),
        ("for (i in v) x[i] <- i y <- 2", "for i v {x[i]=i}; y=2"),
        ("for(i in(1:2)){};", "for i (1:2) {}"),
        ("var <- 1 / data", "var=(1/data)"),
    ] {
        assert_eq!(model(&format!("model {{ {text} }}")), tree);
    }
}

#[test]
fn wrappings_leave_the_model_alone() {
    for text in [
        "{ a <- 1 }",
        "model;\n{ a <- 1 };",
        "model pumps;\nvar a;\n{ a <- 1 }",
        "\u{feff}model { # one\r a\u{a0}<- /* } */ 1\r\n} # end",
        "model { a <- 1 }\nData\nlist(N = 2, y = c(1, 2))\nx[] y[]\n1 2\nEND",
    ] {
        assert_eq!(model(text), "a=1", "{text}");
    }
}

#[test]
fn declarations_and_data_block() {
    let program = parse("var a, b[N, 2]; c[3];\nvar d data { N <- 2 } model {}").unwrap();
    let declared = join(&program.declarations, " ", |declaration| {
        format!(
            "{}[{}]",
            declaration.name.text,
            join(&declaration.dims, ",", show)
        )
    });
    assert_eq!(declared, "a[] b[N,2] c[3] d[]");
    assert_eq!(block(&program.data), "N=2");
}

#[test]
fn classic_constants_join_the_data_block() {
    let text = r#"model m; const N = 2, e = 0.5; var y[N]; data y in "y.dat"; inits in "i"; {}"#;
    let program = parse(text).unwrap();
    assert_eq!(block(&program.data), "N=2; e=0.5");
    assert_eq!(program.declarations.len(), 1);
}

#[test]
fn spans_cover_their_text() {
    let source = Source::new("m.bug", "model {\r\n\r y[1]  <- (a + b) * f(c) # note\n}");
    let Statement::Relation(relation) = &parse_model(&source).unwrap().model[0] else {
        panic!()
    };
    let RelationKind::Deterministic { value, .. } = &relation.kind else {
        panic!()
    };
    assert_eq!(source.excerpt(relation.span), "y[1]  <- (a + b) * f(c)");
    assert_eq!(source.excerpt(relation.target.span), "y[1]");
    assert_eq!(source.excerpt(value.span), "(a + b) * f(c)");
    assert_eq!(source.line(relation.span), 3);
}

#[test]
fn errors_name_the_cause() {
    for (text, cause) in [
        ("", "expected `model {`, found the end of the file"),
        ("model { a <- 1", "this `{` is not closed"),
        ("model { a <- b[1 }", "this `[` is not closed"),
        ("model { if (a) { b <- 1 } }", "ifelse"),
        ("model { a <- if (b) 1 else 2 }", "ifelse"),
        ("model { a <- b \u{2212} 1 }", "typographic minus"),
        ("model { a <\u{2013} 1 }", "plain minus sign"),
        ("model { a <- \u{201c}b\u{201d} }", "typographic quote"),
        ("model { a <- 1 < 2 < 3 }", "cannot be chained"),
        ("model { a <- 2x }", "write products with `*`"),
        ("model { a <- f(x<-1) }", "leave a space"),
        ("model { a ~ dnorm(mean = 0) }", "by position"),
        ("model { a ~ d(1) T(0) }", "keep their comma"),
        ("model { a ~ d(1); T(0,) }", "no `;` between"),
        ("model { log(a) ~ d(1) }", "cannot stand left of `~`"),
        ("model { a <- 1 /* b }", "never closed"),
        ("model { a <- 1 } b ~ d(1)", "the model ends here"),
        ("model { a <- 1 } b[1] = 2", "the model ends here"),
        ("model { a <- 1 } }", "the model ends here"),
    ] {
        let report = parse(text).unwrap_err().to_string();
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn an_unclosed_bracket_shows_both_places() {
    let error = parse("model {\n  height <- (1 + 2\n  fine ~ dnorm(0, 1)\n}").unwrap_err();
    let report = "\
error: expected `)`, found `fine`
 --> m.bug:3:3
  |
3 |   fine ~ dnorm(0, 1)
  |   ^^^^
  |
2 |   height <- (1 + 2
  |             - this `(` is not closed";
    assert_eq!(error.to_string(), report);
}

#[test]
fn depth_is_limited() {
    let value = |text: String| parse(&format!("model {{ x <- {text} }}"));
    for opener in ["(", "f(", "a[", "-", "!", "2^"] {
        let error = value(opener.repeat(100_000)).unwrap_err();
        assert_eq!(error.message(), "nesting is deeper than 200 levels");
    }
    let loops = format!("model {{ {}", "for (i in v) ".repeat(100_000));
    assert!(parse(&loops).unwrap_err().message().contains("200 levels"));
    assert!(value(format!("{}1{}", "f(".repeat(190), ")".repeat(190))).is_ok());

    let chain = |terms: usize| "+a".repeat(terms);
    assert!(value(chain(990)).is_ok());
    assert!(value(format!("c({0}, {0})", chain(990))).is_ok());
    for deep in [
        chain(100_000),
        format!("f({0}, 1){0}", chain(600)),
        format!("a{}", "[1]".repeat(2000)),
    ] {
        assert!(
            value(deep)
                .unwrap_err()
                .message()
                .contains("1000 operations")
        );
    }
}

#[test]
fn every_unfinished_model_is_refused() {
    let text =
        "var é[2]; data { n = 1 } model { for (i in 1:n) { /* ± */ é[i,] ~ d(-1e3) T(0,) } }";
    for (end, _) in text.char_indices() {
        assert!(
            parse(&text[..end])
                .unwrap_err()
                .to_string()
                .contains("m.bug:1:")
        );
    }
}
