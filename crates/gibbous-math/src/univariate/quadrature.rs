//! Integrals of positive functions with one peak, in log space.

/// Terms this far below the peak, in logs, do not change a sum.
pub(super) const NEGLIGIBLE: f64 = 45.0;

/// Where `f` peaks from `low` to `high`, by golden-section search. Ties go to the left.
pub(super) fn find_peak(mut low: f64, mut high: f64, f: impl Fn(f64) -> f64) -> f64 {
    const SHORT: f64 = 0.381_966_011_250_105;
    let probe = |from: f64, towards: f64| {
        let x = from + SHORT * (towards - from);
        (x, f(x))
    };
    let (mut left, mut right) = (probe(low, high), probe(high, low));
    while high - low > 1e-9 {
        if left.1 < right.1 {
            (low, left) = (left.0, right);
            right = probe(high, low);
        } else {
            (high, right) = (right.0, left);
            left = probe(low, high);
        }
    }
    left.0
}

/// The log of the integral of `exp(ln_f)` over the real line.
///
/// A sinh substitution about the peak makes even slow exponential tails vanish quickly, and the
/// trapezium rule then doubles its correct digits each time its step is halved.
pub(super) fn ln_integral(peak: f64, ln_f: impl Fn(f64) -> f64) -> f64 {
    const MAX_HALVINGS: usize = 10;
    const REACH: f64 = 50.0;
    let height = ln_f(peak);
    // Here rounding in `ln_f` hides the shape, and is larger than the shape's effect.
    if !(height.abs() < 1e13) {
        return height;
    }
    let mut width = 1.0;
    while width > 1e-12 && ln_f(peak - width).min(ln_f(peak + width)) < height - 2.0 {
        width *= 0.5;
    }
    let both_sides = |first: f64, step: f64| {
        let mut sum = 0.0;
        for side in [-width, width] {
            let mut t = first;
            while t < REACH {
                let ln_ratio = ln_f(peak + side * t.sinh()) - height;
                if !(ln_ratio > -NEGLIGIBLE) {
                    break;
                }
                sum += ln_ratio.exp() * t.cosh();
                t += step;
            }
        }
        sum
    };
    let mut step = 0.25;
    let mut integral = step * (1.0 + both_sides(step, step));
    for _ in 0..MAX_HALVINGS {
        let midpoints = step * both_sides(0.5 * step, step);
        let has_settled = (midpoints - integral).abs() < (1e-10 + 1e-14 * height.abs()) * integral;
        integral = integral.midpoint(midpoints);
        step *= 0.5;
        if has_settled {
            break;
        }
    }
    height + (width * integral).ln()
}
