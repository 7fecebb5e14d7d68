//! Gradients against finite differences.

use gibbous_expr::{Facts, Function, Graph, Unary, Value};
use gibbous_math::Univariate;

use crate::random::{BINARY, LIBRARY, Sample, UNARY};

/// Checks the derivatives by these slots wherever `output` is smooth, and returns how many those are.
fn compare(graph: &mut Graph, output: Value, state: &[f64], slots: &[usize], label: &str) -> usize {
    let gradient = graph.gradient(output);
    let gradient: Vec<_> = gradient
        .into_iter()
        .map(|(slot, value)| (slot as usize, graph.id(value)))
        .collect();
    let (output, values) = (graph.id(output).index(), graph.evaluate_all(state));
    let is_compared = |&&slot: &&usize| {
        let slopes = [1e-5, -1e-5, 1e-6, -1e-6].map(|step| {
            let mut moved = state.to_vec();
            moved[slot] += step;
            (graph.evaluate_all(&moved)[output] - values[output]) / step
        });
        let wanted = 0.5 * (slopes[0] + slopes[1]);
        let size = 1.0 + wanted.abs();
        let is_smooth = values[output].abs() < 1e4
            && wanted.is_finite()
            && slopes
                .iter()
                .all(|slope| (slope - wanted).abs() < 1e-3 * size);
        let got: f64 = gradient
            .iter()
            .filter(|pair| pair.0 == slot)
            .map(|pair| values[pair.1.index()])
            .sum();
        assert!(
            !is_smooth || (got - wanted).abs() < 1e-5 * size,
            "{label}, slot {slot}: {got}, not {wanted}"
        );
        is_smooth
    };
    slots.iter().filter(is_compared).count()
}

/// Whether a weighted total of the results is smooth in every input. Its gradient has to be right.
fn check(label: &str, state: &[f64], build: impl Fn(&mut Graph, &[Value]) -> Vec<Value>) -> bool {
    let (graph, slots) = (&mut Graph::default(), Vec::from_iter(0..state.len()));
    let inputs: Vec<_> = slots
        .iter()
        .map(|&slot| Value::of(graph.input(slot as u32, Facts::ANY.varying(true))))
        .collect();
    let results = build(graph, &inputs);
    let total = graph.sum(
        results
            .into_iter()
            .zip(1..)
            .map(|(result, k)| result.scaled(f64::from(k).sin())),
    );
    compare(graph, total, state, &slots, label) == state.len()
}

#[test]
fn every_operation() {
    for operation in UNARY.into_iter().chain(LIBRARY.map(Unary::Library)) {
        let smooth = [-1.7, -0.4, 0.3, 2.2].map(|x| {
            check(&format!("{operation:?}"), &[x], |graph, x| {
                vec![graph.unary(operation, x[0])]
            })
        });
        assert!(smooth.contains(&true), "{operation:?}");
    }
    for operation in BINARY {
        for state in [[0.7, 1.9], [1.9, -0.7]] {
            assert!(check(&format!("{operation:?}"), &state, |graph, x| vec![
                graph.binary(operation, x[0], x[1])
            ]));
        }
    }
}

#[test]
fn every_call() {
    let state = [2.0, 0.3, -0.4, 1.5, 0.2, 1.1];
    let symmetric = |x: &[Value]| [0, 1, 2, 1, 3, 4, 2, 4, 5].map(|k| x[k]);
    for (function, results) in [(Function::Inverse, 9), (Function::LnDet, 1)] {
        assert!(check(&format!("{function:?}"), &state, |graph, x| graph
            .call(function, &[&symmetric(x)], results)));
    }
    for function in [
        Function::MatrixExp,
        Function::Sort,
        Function::Rank,
        Function::Order,
    ] {
        assert!(check(&format!("{function:?}"), &state, |graph, x| graph
            .call(function, &[&x[..4]], 4)));
    }
    let number = Value::constant;
    assert!(check("product", &state, |graph, x| graph.call(
        Function::MatrixProduct,
        &[&[number(3.0)], x, &x[2..]],
        6
    )));
    assert!(check("tally", &state, |graph, x| graph.call(
        Function::Tally,
        &[&[2.0, 1.0, 2.0].map(number), &x[..3]],
        2
    )));
    assert!(check("interpolation", &state, |graph, x| graph.call(
        Function::Interpolate,
        &[&x[1..2], &x[2..4], &x[4..]],
        1
    )));
    for law in [Univariate::Normal, Univariate::Gamma, Univariate::Beta] {
        for function in [
            Function::LnDensity(law),
            Function::Cdf(law),
            Function::Quantile(law),
        ] {
            assert!(check(
                &format!("{function:?}"),
                &[0.4, 1.5, 2.0],
                |graph, x| vec![graph.scalar_call(function, x)]
            ));
        }
        assert!(check("mass", &[0.2, 0.7, 1.5, 2.0], |graph, x| vec![
            graph.scalar_call(Function::LnMass(law), x)
        ]));
    }
}

/// A difference quotient's step must not vanish in rounding, nor span the whole distribution.
#[test]
fn a_distribution_function_at_zero_and_far_from_it() {
    for centre in [0.0, 1e3] {
        let cdf = |graph: &mut Graph, x: &[Value]| {
            vec![graph.scalar_call(Function::Cdf(Univariate::Logistic), x)]
        };
        assert!(check("cdf", &[centre + 0.5, centre, 1.0], cdf));
    }
}

#[test]
fn a_branch_not_taken_adds_nothing() {
    assert!(check("choice", &[-2.0], |graph, x| {
        let (is_positive, root) = (
            graph.binary(gibbous_expr::Binary::Less, Value::ZERO, x[0]),
            graph.unary(Unary::Sqrt, x[0]),
        );
        vec![graph.choose(is_positive, root, x[0])]
    }));
}

#[test]
fn sums_of_exponentials_and_rising_factorials() {
    for operation in [
        gibbous_expr::Binary::LnAddExp,
        gibbous_expr::Binary::LnRising,
    ] {
        for point in [[0.3, 2.5], [4.0, 0.7], [12.5, 9.25]] {
            assert!(check("pair", &point, |graph, x| vec![
                graph.binary(operation, x[0], x[1])
            ]));
        }
    }
}

#[test]
fn random_graphs() {
    let mut compared = 0;
    for seed in 0..600 {
        let Sample {
            mut graph,
            state,
            varying,
            outputs,
        } = Sample::new(seed);
        if state.len() > 40 {
            continue;
        }
        let slots: Vec<_> = (0..state.len())
            .filter(|&slot| varying[slot] && state[slot].fract() != 0.0)
            .collect();
        for &(id, _) in outputs
            .iter()
            .rev()
            .filter(|(_, plain)| plain.is_sure())
            .step_by(3)
            .take(10)
        {
            let output = graph.value(id);
            compared += compare(&mut graph, output, &state, &slots, &format!("seed {seed}"));
        }
    }
    assert!(compared > 5000, "{compared}");
}
