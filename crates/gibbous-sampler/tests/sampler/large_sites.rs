//! Sites with so many children, or so much overlap, that they are compiled differently.

use gibbous_math::Key;
use gibbous_math::fit::ks_p_value;
use gibbous_math::special::phi;
use gibbous_scan::Chain;
use gibbous_syntax::{Array, Data};

use crate::harness::Twin::Edits;
use crate::harness::{ALPHA, CASE, Case};
use crate::setup::{SEED, plan};

#[test]
fn sites_split_into_parts() {
    Case {
        model: "mu ~ dnorm(0, 1)
            b ~ dt(0, 1, 4)
            for (i in 1:16500) { y[i] ~ dnorm(mu + b * (i / 8250 - 1), 1) }",
        methods: &["mu: normal draw", "b: slice"],
        twin: Edits("mu + b", "0.03 + mu + b"),
        replicates: 80,
        ..CASE
    }
    .check();
}

/// Planning is too slow to repeat here, but one replicate has thousands of independent pivots.
#[test]
fn overlapping_sites_share_one_program() {
    const N: usize = 5200;
    let rng = &mut Key::new(SEED).stream();
    let mean = |x: &[f64]| x.iter().sum::<f64>() / N as f64;
    let truth: Vec<_> = (0..N).map(|_| rng.normal()).collect();
    let centre = mean(&truth);
    let y: Vec<_> = truth.iter().map(|x| x + centre + rng.normal()).collect();
    let p_value = |shift: f64| {
        let text = format!(
            "for (i in 1:{N}) {{ x[i] ~ dnorm(0, 1) y[i] ~ dnorm(x[i] + mean(x) + {shift}, 1) }}"
        );
        let mut data = Data::default();
        data.insert(
            "y",
            Array {
                dims: vec![N],
                values: y.clone(),
            },
        );
        let plan = plan(&text, data, "x");
        assert!(
            plan.report().to_string().contains("overlap"),
            "{}",
            plan.report()
        );
        let mut chain = Chain::new(plan.state_at(truth.clone()), SEED, 0, 0);
        chain.advance(plan.scan(), 1, &mut ()).unwrap();
        let mut x = chain.state.values().to_vec();
        assert!(x.iter().zip(&truth).all(|(new, old)| new != old));
        let centre = mean(&x);
        let mut residuals: Vec<_> = y.iter().zip(&x).map(|(y, x)| y - x - centre).collect();
        2.0 * ks_p_value(&mut residuals, phi).min(ks_p_value(&mut x, phi))
    };
    assert!(p_value(0.0) > ALPHA, "the joint law changed");
    assert!(p_value(2.0) < ALPHA, "missed a shifted mean");
}
