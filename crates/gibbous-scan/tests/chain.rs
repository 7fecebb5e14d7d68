//! Nothing but seed, index and scan decides a chain.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use gibbous_scan::{
    Chain, Footprint, Outcome, Position, Purpose, Scan, Step, StepError, chain_key, from_fn,
    run_in_parallel, sink_fn,
};

const WARMUP: u64 = 10;
const LENGTH: u64 = 100;

/// A state and the output drawn beside it.
type Draw = (f64, f64);

/// Never forgets its past, so one changed number changes all later states.
fn walk() -> Scan<Arc<dyn Step<f64>>> {
    let step: Arc<dyn Step<f64>> =
        Arc::new(from_fn(Footprint::default(), |x: &mut f64, context| {
            let scale = if context.is_warming_up() { 2.0 } else { 1.0 };
            *x += scale * context.rng.normal() + context.iteration() as f64;
            Ok(())
        }));
    let one = Scan::step(step);
    let two = Scan::cycle([one.clone(), one.clone()]);
    Scan::cycle([
        one.clone(),
        Scan::weighted([(1.0, one), (2.0, two)]).unwrap(),
    ])
}

fn start(index: u32) -> Chain<f64> {
    Chain::new(0.0, u64::MAX, index, WARMUP)
}

fn record(chain: &mut Chain<f64>, iterations: u64, keep: impl Fn(&Position) -> bool) -> Vec<Draw> {
    let mut draws = Vec::new();
    let mut sink = sink_fn(|x: &mut f64, at| {
        if keep(at) {
            draws.push((*x, at.output_key().stream().uniform()));
        }
        Ok(ControlFlow::Continue(()))
    });
    assert_eq!(
        chain.advance(&walk(), iterations, &mut sink).unwrap(),
        Outcome::Finished
    );
    draws
}

fn full_run(index: u32) -> Vec<Draw> {
    record(&mut start(index), LENGTH, |_| true)
}

#[test]
fn splitting_and_saving_change_nothing() {
    let mut chain = start(3);
    let mut draws = Vec::new();
    for iterations in [0, 1, 6, 3, 40, 50] {
        draws.extend(record(&mut chain, iterations, |_| true));
        chain = serde_json::from_str(&serde_json::to_string(&chain).unwrap()).unwrap();
    }
    assert_eq!(draws, full_run(3));
    assert_eq!((chain.seed(), chain.index()), (u64::MAX, 3));
    assert_eq!((chain.iteration(), chain.warmup()), (LENGTH, WARMUP));
}

#[test]
fn a_chain_stopped_by_its_sink_continues_where_it_was() {
    let mut chain = start(0);
    let mut cancels = sink_fn(|_: &mut f64, at| {
        Ok(if at.iteration == 29 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    });
    assert_eq!(
        chain.advance(&walk(), LENGTH, &mut cancels).unwrap(),
        Outcome::Cancelled
    );
    let mut fails = sink_fn(|_: &mut f64, _| Err(StepError::new("disk full")));
    assert_eq!(
        chain
            .advance(&walk(), LENGTH, &mut fails)
            .unwrap_err()
            .to_string(),
        "disk full"
    );
    assert_eq!(record(&mut chain, LENGTH - 31, |_| true), full_run(0)[31..]);
}

#[test]
fn a_failing_step_stops_the_scan_and_is_not_counted() {
    let counts = Scan::step(from_fn(Footprint::default(), |count: &mut u32, _| {
        *count += 1;
        if *count == 5 {
            Err(StepError::new("no"))
        } else {
            Ok(())
        }
    }));
    let mut chain = Chain::new(0, 1, 0, 0);
    assert!(
        chain
            .advance(&Scan::cycle([counts.clone(), counts]), 9, &mut ())
            .is_err()
    );
    assert_eq!((chain.state, chain.iteration()), (5, 2));
}

#[test]
fn a_thinned_run_is_a_slice_of_the_full_run() {
    for thin in [1, 3, 7] {
        let slice: Vec<_> = full_run(0)
            .into_iter()
            .skip(WARMUP as usize)
            .step_by(thin)
            .collect();
        assert_eq!(
            record(&mut start(0), LENGTH, |at| at.kept(thin as u64)),
            slice
        );
    }
}

#[test]
fn threads_change_neither_chains_nor_their_order() {
    let expected: Vec<_> = (0..7).map(full_run).collect();
    for threads in [0, 1, 2, 5] {
        assert_eq!(run_in_parallel(0..7, threads, full_run), expected);
    }
}

#[test]
fn chains_run_on_as_many_threads_as_were_asked_for() {
    for threads in [1, 2, 5] {
        let pool_sizes = run_in_parallel(0..7, threads, |_| rayon::current_num_threads());
        assert_eq!(pool_sizes, [threads; 7]);
    }
}

#[test]
fn no_stream_is_used_twice() {
    let leaf = Scan::step(from_fn(
        Footprint::default(),
        |seen: &mut Vec<f64>, context| {
            seen.push(context.rng.uniform());
            seen.extend([0, 1].map(|chunk| context.key().with(chunk).stream().uniform()));
            Ok(())
        },
    ));
    let pair = Scan::cycle([leaf.clone(), leaf.clone()]);
    let scan = Scan::cycle([leaf, pair.clone(), Scan::mix([pair.clone(), pair])]);
    let mut sink = sink_fn(|seen: &mut Vec<f64>, at| {
        seen.push(at.output_key().stream().uniform());
        Ok(ControlFlow::Continue(()))
    });
    let mut distinct = HashSet::new();
    for (seed, index) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let others = [Purpose::Start, Purpose::Tuning]
            .map(|purpose| chain_key(seed, index, purpose).stream().uniform());
        let mut chain = Chain::new(others.to_vec(), seed, index, 0);
        chain.advance(&scan, 50, &mut sink).unwrap();
        distinct.extend(chain.state.iter().map(|x| x.to_bits()));
    }
    assert_eq!(distinct.len(), 4 * (2 + 50 * (5 * 3 + 1)));
}

#[test]
fn a_step_is_unaffected_by_how_much_its_neighbour_draws() {
    let last_draw = |first_takes: usize| {
        let scan = Scan::cycle([first_takes, 1].map(Scan::step)).map(|count| {
            from_fn(Footprint::default(), move |x: &mut f64, context| {
                *x = (0..count).map(|_| context.rng.uniform()).sum();
                Ok(())
            })
        });
        let mut chain = start(0);
        chain.advance(&scan, 3, &mut ()).unwrap();
        chain.state
    };
    assert_eq!(last_draw(1), last_draw(5));
}
