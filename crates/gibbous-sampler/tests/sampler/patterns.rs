//! How often a chain visits each pattern of its discrete unknowns, and whether it keeps the contract.

use gibbous_sampler::{Plan, State};
use gibbous_scan::Chain;

use crate::setup::SEED;

/// The named unknowns after each iteration.
pub(crate) fn trace(plan: &Plan, names: &[String], iterations: usize) -> Vec<Vec<f64>> {
    let model = plan.model();
    let slot_of = |name: &String| {
        (0..model.unknowns().len())
            .find(|&slot| model.unknown_name(slot as u32) == *name)
            .unwrap()
    };
    let slots: Vec<_> = names.iter().map(slot_of).collect();
    let mut chain = plan.start(SEED, 0, None, Some(300)).unwrap();
    chain.advance(plan.scan(), 300, &mut ()).unwrap();
    let draw = |_| {
        chain.advance(plan.scan(), 1, &mut ()).unwrap();
        slots
            .iter()
            .map(|&slot| chain.state.values()[slot])
            .collect()
    };
    let draws = (0..iterations).map(draw).collect();
    assert!(
        plan.incidents(&chain).is_empty(),
        "{:?}",
        plan.incidents(&chain)
    );
    draws
}

/// Patterns are numbered with their first element as the lowest digit, whose least value is `low`.
pub(crate) fn assert_law(draws: &[Vec<f64>], base: usize, low: f64, ln_weights: &[f64]) {
    let largest = ln_weights.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = ln_weights.iter().map(|ln| (ln - largest).exp()).sum();
    let mut counts = vec![0.0; ln_weights.len()];
    for draw in draws {
        counts[draw
            .iter()
            .rfold(0, |pattern, x| pattern * base + (x - low) as usize)] += 1.0;
    }
    for (pattern, (count, ln)) in counts.iter().zip(ln_weights).enumerate() {
        let expected = draws.len() as f64 * (ln - largest).exp() / total;
        // Five standard errors, for a chain that takes four iterations to an effective draw.
        assert!(
            (count - expected).abs() < 10.0 * (expected + 1.0).sqrt(),
            "pattern {pattern}: {count} visits for {expected}"
        );
    }
}

/// The printed scan asks for the same steps, and a chain saved at every iteration goes the same way.
pub(crate) fn assert_reproducible(plan_for: impl Fn(&str) -> Plan) {
    let auto = plan_for("auto");
    let asked = plan_for(&auto.report().scan);
    let [mut whole, mut broken] =
        [&auto, &asked].map(|plan| plan.start(SEED, 0, None, Some(40)).unwrap());
    whole.advance(auto.scan(), 70, &mut ()).unwrap();
    let saved = |chain: &Chain<State>| serde_json::to_string(chain).unwrap();
    for _ in 0..70 {
        broken.advance(asked.scan(), 1, &mut ()).unwrap();
        broken = serde_json::from_str(&saved(&broken)).unwrap();
    }
    assert_eq!(saved(&whole), saved(&broken));
}
