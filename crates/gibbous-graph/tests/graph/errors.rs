//! Errors show the line, and name the variable, the element and the offending value.

use crate::try_compile;

/// A relation within a loop over 1:3, its data, and what the error must say besides the source.
const MISTAKES: [(&str, &str, &[&str]); 12] = [
    ("y[i] ~ dbern(p)", "y <- c(0, 1, 27)", &["y[3]", "27"]),
    ("y[i] ~ dpois(p)", "y <- c(0, 1.5, 2)", &["y[2]", "1.5"]),
    ("y[i] ~ dpois(p)", "y <- c(0, -17, 2)", &["y[2]", "-17"]),
    ("y[i] ~ dbin(p, 10)", "y <- c(11, 1, 2)", &["y[1]", "11"]),
    ("y[i] ~ dcat(c(p, 1))", "y <- c(1, 0, 2)", &["y[2]", "is 0"]),
    (
        "y[i] ~ dnorm(p, 1) T(0, )",
        "y <- c(1, 1, -0.25)",
        &["y[3]", "-0.25"],
    ),
    (
        "y[i] ~ dnorm(p, t[i])",
        "t <- c(1, -42, 1)",
        &["y[2]", "precision", "-42"],
    ),
    (
        "y[i] <- v[g[i]]",
        "v <- c(1, 2); g <- c(1, 19, 2)",
        &["`v`", "19", "i = 2"],
    ),
    ("y[i] ~ dnorm(v[i], 1)", "v <- c(1, NA, 2)", &["v[2]"]),
    ("y[2] <- i", "", &["y[2]"]),
    ("y[i] <- y[4 - i] + 1", "", &["y[1]", "itself"]),
    ("y[i] <- p", "y <- c(NA, 31, NA)", &["y[2]"]),
];

#[test]
fn errors_say_where_and_what() {
    for (relation, data, mentions) in MISTAKES {
        let text = format!("model {{\np ~ dunif(0, 1)\nfor (i in 1:3) {{\n{relation}\n}}\n}}");
        let Err(error) = try_compile(&text, data) else {
            panic!("accepted {relation} with {data}")
        };
        let shown = error.to_string();
        assert!(
            shown.contains("model.bug:4:") && shown.contains(relation),
            "{shown}"
        );
        let said = shown.replace(relation, "");
        for mention in mentions {
            assert!(said.contains(mention), "no {mention} in\n{shown}");
        }
    }
}

#[test]
fn loops_that_are_too_long_only_together_are_refused() {
    let text = "model { for (i in 1:100000) { for (j in 1:100000) { x[i, j] ~ dnorm(0, 1) } } }";
    let error = try_compile(text, "").unwrap_err().to_string();
    assert!(error.contains("larger than the limit"), "{error}");
}
