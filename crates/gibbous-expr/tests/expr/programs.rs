//! Compiled programs compute what the graph does.

use gibbous_expr::{Facts, Graph, Id, Memory, Program, Summation, Value};

use crate::random::Sample;

const GRAPHS: u64 = 1500;

/// Runs in dirty memory, after another point, and with the varying inputs hidden from the state.
fn run(sample: &Sample, outputs: &[Id], summation: Summation) -> Vec<f64> {
    let last = sample.state.len() as u32 - 1;
    let program = Program::compile(&sample.graph, outputs, |slot| last - slot, summation);
    let fixed: Vec<_> = sample
        .state
        .iter()
        .zip(&sample.varying)
        .map(|(&x, &varies)| if varies { f64::NAN } else { x })
        .collect();
    let point: Vec<_> = sample.state.iter().rev().copied().collect();
    let mut memory = Memory::default();
    let memory = memory.at_least(program.memory_len());
    memory.fill(f64::NAN);
    program.prepare(&fixed, memory);
    program.evaluate(&vec![1.0; point.len()], memory);
    program.evaluate(&point, memory);
    program.outputs(memory, 0).collect()
}

fn ids(sample: &Sample) -> Vec<Id> {
    sample.outputs.iter().map(|&(id, _)| id).collect()
}

fn is_same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

#[test]
fn programs_agree_with_the_graph() {
    for seed in 0..GRAPHS {
        let sample = Sample::new(seed);
        let values = sample.graph.evaluate_all(&sample.state);
        for summation in [Summation::Fast, Summation::Ordered] {
            let computed = run(&sample, &ids(&sample), summation);
            assert_eq!(computed.len(), sample.outputs.len());
            for (&(id, plain), got) in sample.outputs.iter().zip(computed) {
                let wanted = values[id.index()];
                // Reordering a sum can tip an ill-conditioned value out of its domain.
                let is_as_valid =
                    summation == Summation::Fast || got.is_finite() == wanted.is_finite();
                assert!(
                    plain.admits(got) && is_as_valid,
                    "seed {seed}, {summation:?}: {:?} is {got}, not {wanted}",
                    sample.graph.node(id)
                );
            }
        }
    }
}

#[test]
fn ordered_sums_have_the_same_bits_in_any_company() {
    for seed in 0..GRAPHS {
        let sample = Sample::new(seed);
        let all = ids(&sample);
        let together = run(&sample, &all, Summation::Ordered);
        for stride in [3, 41, all.len()] {
            let some: Vec<_> = all.iter().rev().step_by(stride).copied().collect();
            let apart = run(&sample, &some, Summation::Ordered);
            for (&a, b) in together.iter().rev().step_by(stride).zip(apart) {
                assert!(is_same(a, b), "seed {seed}: {a:e} became {b:e}");
            }
        }
    }
}

/// A log density of minus infinity in one lane must not spoil its neighbours.
#[test]
fn an_infinite_term_reaches_only_the_sums_that_hold_it() {
    for (terms, sums) in [(3, 20), (12, 12), (40, 9), (200, 2), (200, 30)] {
        let mut graph = Graph::default();
        let inputs: Vec<_> = (0..terms)
            .map(|slot| {
                let x = graph.input(slot, Facts::ANY.varying(true));
                graph.ln(Value::of(x))
            })
            .collect();
        let holds =
            |sum: usize, term: usize| !(sum + term).is_multiple_of(5) && term <= 2 + 7 * sum;
        let outputs: Vec<_> = (0..sums)
            .map(|sum| {
                let own = inputs
                    .iter()
                    .enumerate()
                    .filter(|&(term, _)| holds(sum, term));
                let total = graph.sum(own.map(|(_, x)| x.scaled(1.0 + sum as f64)));
                graph.id(total)
            })
            .collect();
        let mut sample = Sample {
            graph,
            varying: vec![true; inputs.len()],
            ..Sample::default()
        };
        for infinite in 0..inputs.len() {
            sample.state = vec![1.0; inputs.len()];
            sample.state[infinite] = 0.0;
            let values = sample.graph.evaluate_all(&sample.state);
            let wanted: Vec<_> = outputs.iter().map(|id| values[id.index()]).collect();
            for summation in [Summation::Fast, Summation::Ordered] {
                assert_eq!(run(&sample, &outputs, summation), wanted, "{summation:?}");
            }
        }
    }
}
