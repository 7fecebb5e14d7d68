//! A factor lowered to expressions has the density of the distribution's own definition.

use gibbous_expr::{Copier, Graph, Value};
use gibbous_graph::{Densities, Model};
use gibbous_math::{Domain, Key, Multivariate, Space, Stream, Univariate};

use crate::{compile, try_compile};

const REALS: [f64; 10] = [-1.3, 0.0, 0.02, 0.3, 0.55, 0.9, 1.0, 1.7, 2.6, 7.5];
const WHOLES: [f64; 8] = [-1.0, 0.0, 1.0, 1.0, 2.0, 3.0, 4.0, 6.0];

/// Compares the factor of `x` at each state. Returns at how many it is possible.
fn compare(
    model: &Model,
    states: impl Iterator<Item = Vec<f64>>,
    faults: &mut Vec<String>,
) -> usize {
    let is_x = |&index: &u32| Some(model.factor(index).variable) == model.find_variable("x");
    let index = (0..model.factor_count()).find(is_x).unwrap();
    let (factor, mut copier, mut terms) = (
        model.factor(index),
        Copier::new(model.graph(), model.graph().len()),
        Vec::new(),
    );
    copier.copy(
        factor.arguments.iter().copied(),
        &mut |graph: &mut Graph, node, slot| {
            Value::of(graph.input(slot, model.graph().facts(node)))
        },
    );
    Densities::default().factor(&mut copier, &factor, &mut terms);
    let total = copier.target.sum(terms);
    let total = copier.target.id(total);
    let (mut possible, mut fault) = (0, None);
    for state in states {
        let wanted = model
            .factor_at(index, &model.graph().evaluate_all(&state))
            .ln_density();
        let got = copier.target.evaluate_all(&state)[total.index()];
        possible += usize::from(wanted.is_finite());
        // Kernels refuse every point whose log density is not finite.
        let agrees = if wanted.is_finite() {
            (got - wanted).abs() <= 1e-9 * (1.0 + wanted.abs())
        } else {
            !got.is_finite()
        };
        if !agrees {
            let point: Vec<_> = (0..)
                .zip(state)
                .map(|(slot, x)| format!("{} = {x}", model.unknown_name(slot)))
                .collect();
            fault = Some(format!(
                "{}: {got}, not {wanted}, at {}",
                model.source().text(),
                point.join(", ")
            ));
        }
    }
    faults.extend(fault);
    possible
}

/// Kernels keep each unknown within its facts, and a real one strictly so.
fn random_state(model: &Model, rng: &mut Stream) -> Vec<f64> {
    let value = |unknown: &gibbous_graph::Unknown| {
        let facts = model.graph().facts(unknown.node);
        let (low, high) = (facts.low(), facts.high());
        let choices: Vec<_> = match facts.integer {
            true => WHOLES
                .into_iter()
                .filter(|&x| low <= x && x <= high)
                .collect(),
            false => REALS.into_iter().filter(|&x| low < x && x < high).collect(),
        };
        choices[rng.below(choices.len())]
    };
    model.unknowns().iter().map(value).collect()
}

/// Priors for the parameters of a law, which do not keep them valid, and their names.
fn unknown_parameters(law: Univariate) -> (String, String) {
    let (mut priors, mut names) = (String::new(), Vec::new());
    for (k, parameter) in law.parameters().iter().enumerate() {
        priors += &match parameter.domain == Domain::Count || (law == Univariate::Pick && k > 0) {
            true => format!("n{k} ~ dpois(1) p{k} <- n{k} - 1 "),
            false => format!("p{k} ~ dnorm(0, 1) "),
        };
        names.push(format!("p{k}"));
    }
    (priors, names.join(", "))
}

#[test]
fn scalar_laws_with_unknown_parameters() {
    let (rng, mut faults) = (&mut Key::new(1).stream(), Vec::new());
    for &law in Univariate::ALL {
        let (priors, names) = unknown_parameters(law);
        let limits = if law.is_discrete() {
            "a ~ dpois(1) b ~ dpois(1)"
        } else {
            "a ~ dnorm(0, 1) b ~ dnorm(0, 1)"
        };
        let can_be_bounded = !matches!(law, Univariate::Pick | Univariate::LogLikelihood);
        let bounds = [
            "", "T(a, b)", "T(a, )", "T(, b)", "T(1, )", "T(, 2)", "T(0, 3)", "C(a, b)",
        ];
        for bounds in &bounds[..if can_be_bounded { bounds.len() } else { 1 }] {
            if *bounds == "T(1, )" && law == Univariate::Beta {
                continue;
            }
            let text = format!(
                "model {{ {priors}{limits} x ~ {}({names}) {bounds} w ~ dnorm(x, 1) }}",
                law.name()
            );
            let unknown = try_compile(&text, "w <- 0").unwrap_or_else(|error| panic!("{error}"));
            // Data are folded into the formula, unless they are refused as impossible.
            let observed =
                [0.0, 0.3, 1.0, 3.0].map(|x| try_compile(&text, &format!("w <- 0; x <- {x}")));
            let mut possible = 0;
            for model in observed.into_iter().flatten().chain([unknown]) {
                possible += compare(
                    &model,
                    (0..250).map(|_| random_state(&model, rng)),
                    &mut faults,
                );
            }
            assert!(
                possible >= 10,
                "{text} was possible at only {possible} points"
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// `u` and `v` are vectors, `S` is a symmetric matrix that may be indefinite, and `n` is a count.
const ARRAY_LAWS: [&str; 17] = [
    "x ~ dcat(u)",
    "x ~ dcat(S[k, ])",
    "x ~ dordered.logit(s, u[1:2])",
    "x ~ dordered.probit(s, u[1:2])",
    "x ~ dnormmix(v, u, S[1, ])",
    "x[1:3] ~ dmulti(u, n)",
    "x[1:3] ~ ddirch(u)",
    "x[1:3] ~ dmnorm(u, S)",
    "x[1:3] ~ dmnorm.vcov(u, S)",
    "x[1:3] ~ dmt(u, S, s)",
    "x[1:3, 1:3] ~ dwish(S, 2 * s)",
    "x[1:3, 1:3] ~ dscaled.wishart(u, s)",
    "x[1:3] ~ dsample(u, n)",
    "x[1:3] ~ drw1(s, 1:3)",
    "x[1:3] ~ car.normal(c(2, 1, 3, 2), c(1, 1, 2, 2), c(1, 2, 1), s)",
    "x[1:3] ~ car.l1(c(2, 1, 3, 2), c(1, 1, 2, 2), c(1, 2, 1), s)",
    "Q[1, 1:2] <- c(-abs(s), abs(s)) Q[2, 1:2] <- c(1, -1) x ~ dmstate(min(k, 2), abs(u[1]), Q)",
];

/// Moves keep the total of a value, so only states with the right one are ever evaluated.
fn with_right_total(model: &Model, mut state: Vec<f64>) -> Option<Vec<f64>> {
    let index =
        (0..model.factor_count()).find(|&index| model.factor_name(index).starts_with('x'))?;
    let slots = model.slots(index);
    let total: f64 = slots.iter().map(|&slot| state[slot as usize]).sum();
    match model.space(index) {
        Space::Simplex => slots.iter().for_each(|&slot| state[slot as usize] /= total),
        Space::SumZero => state[slots[0] as usize] -= total,
        Space::Counts | Space::Subset => {
            let n = (0..state.len() as u32).find(|&slot| model.unknown_name(slot) == "n")?;
            state[n as usize] = total;
        }
        _ => {}
    }
    Some(state)
}

#[test]
fn array_laws_with_unknown_parameters() {
    for law in Multivariate::ALL {
        assert!(
            ARRAY_LAWS
                .iter()
                .any(|text| text.contains(&format!("~ {}(", law.name()))),
            "no case for {law:?}"
        );
    }
    let (rng, mut faults) = (&mut Key::new(2).stream(), Vec::new());
    for relation in ARRAY_LAWS {
        let text = format!(
            "s ~ dnorm(0, 1) n ~ dpois(1) k ~ dcat(c(1, 1, 1))
            for (i in 1:3) {{ u[i] ~ dnorm(0, 1) v[i] ~ dnorm(0, 1) }}
            for (i in 1:3) {{ for (j in 1:3) {{ S[i, j] <- v[i] * v[j] + equals(i, j) * s }} }}
            {relation} w ~ dnorm(max(x), 1)"
        );
        let model = compile(&text, "w <- 0");
        let states = (0..3000).filter_map(|_| with_right_total(&model, random_state(&model, rng)));
        let possible = compare(&model, states, &mut faults);
        assert!(
            possible >= 10,
            "{relation} was possible at only {possible} points"
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn links_gates_and_observable_functions() {
    let (rng, mut faults) = (&mut Key::new(3).stream(), Vec::new());
    for relation in [
        "dbern(ilogit(a))",
        // Further out, the value of `phi` rounds to 1 and only its fused log is accurate.
        "dbern(phi((a - b) / 3))",
        "dbin(icloglog(a / 4), n)",
        "dbin(z * ilogit(a), 2)",
        "dbern(a * b)",
        "dpois(z * exp(a))",
        "dpois(n * a)",
        "dnegbin(exp(a) / (1 + exp(a)), n)",
        "dnorm(a, pow(b, -2))",
        "dnorm(sqrt(a), z * b)",
        "dcat(c(a, z, 1))",
        "dinterval(a, c(b, 1))",
        "dinterval(n, c(1, 3))",
        "dround(a, 0)",
    ] {
        let text = format!(
            "model {{ a ~ dnorm(0, 1) b ~ dnorm(0, 1) z ~ dbern(0.5) n ~ dpois(1) x ~ {relation} }}"
        );
        let mut possible = 0;
        for model in (0..3).filter_map(|x| try_compile(&text, &format!("x <- {x}")).ok()) {
            possible += compare(
                &model,
                (0..500).map(|_| random_state(&model, rng)),
                &mut faults,
            );
        }
        assert!(
            possible >= 10,
            "{relation} was possible at only {possible} points"
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
