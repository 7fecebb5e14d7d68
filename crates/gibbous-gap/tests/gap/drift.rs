//! Rosenthal's bound, against a chain whose distance is known.

use gibbous_gap::Drift;
use gibbous_math::special::phi;

const RATE: f64 = 0.5;
const NOISE: f64 = 1.0 - RATE * RATE;

/// For a standard normal autoregression and `V = x^2`. The starts furthest apart overlap least.
fn drift(level: f64) -> Drift {
    let overlap = 2.0 * phi(-RATE * (level / NOISE).sqrt());
    Drift::new(RATE * RATE, NOISE, level, overlap).unwrap()
}

/// From the standard normal. The densities cross twice, and the chain's is larger in between.
fn exact_distance(start: f64, iterations: i32) -> f64 {
    let (mean, lack) = (start * RATE.powi(iterations), RATE.powi(2 * iterations));
    let sd = (1.0 - lack).sqrt();
    let root = sd * (mean * mean - lack * (-lack).ln_1p()).sqrt();
    let high = (mean + root) / lack;
    let low = (mean * mean + sd * sd * (-lack).ln_1p()) / (mean + root);
    (phi((high - mean) / sd) - phi((low - mean) / sd)) - (phi(high) - phi(low))
}

#[test]
fn the_bound_lies_above_the_true_distance_and_falls() {
    for level in [2.5, 4.0, 6.0] {
        for start in [0.0, 3.0, 1000.0] {
            for iterations in 1..=20 {
                let bound = drift(level).distance(start * start, iterations as u64);
                assert!(bound >= exact_distance(start, iterations) && bound <= 1.0);
            }
            assert!(drift(level).distance(start * start, 2000) < 1e-3);
        }
    }
    let forgets_the_start = drift(4.0).distance(0.0, 100);
    assert!(forgets_the_start < 0.5 && exact_distance(1e40, 100) > 0.99);
    assert_eq!(drift(4.0).distance(1e80, 100), 1.0);
}

#[test]
fn the_bound_is_the_theorem_at_its_best() {
    let (lambda, b, d, epsilon, start, k) = (0.25, 0.75, 4.0, 0.2, 9.0, 300);
    let (alpha, a) = (
        (1.0 + d) / (1.0 + 2.0 * b + lambda * d),
        1.0 + 2.0 * (lambda * d + b),
    );
    let theorem = |r: f64| {
        let drifting = (f64::powf(alpha, r - 1.0) * f64::powf(a, r)).powi(k);
        f64::powf(1.0 - epsilon, r * f64::from(k)) + drifting * (1.0 + b / (1.0 - lambda) + start)
    };
    let best = (0..100_000)
        .map(|i| theorem(f64::from(i) / 1e5))
        .fold(1.0, f64::min);
    let drift = Drift::new(lambda, b, d, epsilon).unwrap();
    assert!((drift.distance(start, k as u64) / best - 1.0).abs() < 1e-5);
    assert!(
        (drift.distance(start, 1001) / drift.distance(start, 1000) - drift.rate()).abs() < 1e-9
    );

    let time = drift.mixing_time(start, 0.01).unwrap();
    assert!(drift.distance(start, time) <= 0.01 && drift.distance(start, time - 1) > 0.01);
    assert_eq!(drift.mixing_time(f64::NAN, 0.01), None);
    assert_eq!(drift.mixing_time(start, 0.0), None);
}

#[test]
fn constants_that_prove_nothing_are_refused() {
    for ([lambda, b, d, epsilon], cause) in [
        ([1.0, 1.0, 9.0, 0.1], "contraction"),
        ([0.5, f64::NAN, 9.0, 0.1], "offset"),
        ([0.5, 1.0, 4.0, 0.1], "above 4"),
        ([0.5, 1.0, 9.0, 0.0], "overlap"),
    ] {
        let message = Drift::new(lambda, b, d, epsilon).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
