//! Keys, and the variates that no distribution's tests reach.

use gibbous_math::fit::{chi_squared_p_value, ks_p_value};
use gibbous_math::special::phi;
use gibbous_math::{Key, Stream};

/// With under 10 checks, correct code fails on fewer than one seed in a million.
const ALPHA: f64 = 1e-7;

fn counts(cells: usize, mut draw: impl FnMut(u64) -> usize) -> Vec<f64> {
    let mut counts = vec![0.0; cells];
    (0..100_000).for_each(|replicate| counts[draw(replicate)] += 1.0);
    counts
}

#[test]
fn short_paths_name_distinct_streams() {
    let extend = |keys: &[Key]| -> Vec<Key> {
        keys.iter()
            .flat_map(|key| (0..30).map(|part| key.with(part)))
            .collect()
    };
    let seeds: Vec<Key> = (0..30).map(Key::new).collect();
    let keys = [extend(&extend(&seeds)), extend(&seeds), seeds].concat();
    let mut firsts: Vec<u64> = keys
        .iter()
        .map(|key| key.stream().uniform().to_bits())
        .collect();
    firsts.sort_unstable();
    assert!(firsts.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn neighbouring_keys_start_independently() {
    let first = |part| Key::new(1).with(part).stream().below(10);
    let pairs = counts(100, |i| 10 * first(2 * i) + first(2 * i + 1));
    assert!(chi_squared_p_value(&pairs, &[1.0; 100]) > ALPHA);
}

#[test]
fn weighted_draws_follow_their_weights() {
    let (weights, mut rng) = ([0.0, 3.0, 0.0, 1.0, 0.5, 0.0], Key::new(2).stream());
    assert!(chi_squared_p_value(&counts(6, |_| rng.weighted(&weights)), &weights) > ALPHA);
}

fn fit(draw: impl Fn(&mut Stream) -> f64, cdf: impl Fn(f64) -> f64) -> f64 {
    let rng = &mut Key::new(3).stream();
    ks_p_value(&mut (0..20_000).map(|_| draw(rng)).collect::<Vec<_>>(), cdf)
}

#[test]
fn log_gamma_variates_are_right_for_tiny_shapes() {
    // As the shape vanishes, the variate to the power of the shape becomes uniform.
    assert!(fit(|rng| (1e-8 * rng.ln_gamma_variate(1e-8)).exp(), |u| u) > ALPHA);
}

#[test]
fn huge_counts_are_normal() {
    assert!(fit(|rng| (rng.poisson(1e20) - 1e20) / 1e10, phi) > ALPHA);
    assert!(fit(|rng| (rng.binomial(1e20, 0.2) - 2e19) / 4e9, phi) > ALPHA);
}
