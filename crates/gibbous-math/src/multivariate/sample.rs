//! `dsample(weights, size)`: a subset, with probability proportional to the product of its weights.

use super::categorical::WEIGHTS;
use super::definition::{Checked, Definition, Shape, is_zero, known_zeros, require_total};
use super::multinomial::SIZE;
use super::{ArrayParameter, Space};
use crate::{DomainError, Real, Stream};

pub(super) struct Sample;

impl Definition for Sample {
    const NAMES: &'static [&'static str] = &["dsample"];
    const PARAMETERS: &'static [ArrayParameter] = &[WEIGHTS, SIZE];

    fn value_shape(lengths: &[usize]) -> Shape {
        Ok(vec![lengths[0]])
    }

    fn space(_: &[usize]) -> Space {
        Space::Subset
    }

    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R> {
        let (weights, size) = (p[0], p[1][0]);
        let largest = size.known().map_or(weights.len(), |size| size as usize);
        let masses = (weights.iter().filter(|&&weight| !is_zero(weight)))
            .fold(vec![0.0.into()], |masses, &weight| {
                add_item(&masses, weight, largest)
            });
        let chosen = R::sum(x.iter().zip(weights).map(|(x, &weight)| x.times_ln(weight)));
        Some(chosen - (size + 1.0).select(&masses) + require_total(x, size))
    }

    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        let (weights, mut wanted) = (p[0], p[1][0] as usize);
        let items: Vec<usize> = (0..weights.len()).filter(|&i| weights[i] > 0.0).collect();
        let mut masses = vec![vec![0.0]];
        for (seen, &item) in items.iter().enumerate() {
            masses.push(add_item(&masses[seen], weights[item], wanted));
        }
        out.fill(0.0);
        for (&item, pair) in items.iter().zip(masses.windows(2)).rev() {
            let (before, after) = (&pair[0], &pair[1]);
            let ln_chance_to_skip = before.get(wanted).map(|mass| mass - after[wanted]);
            if ln_chance_to_skip.is_none_or(|ln_chance| rng.uniform() > ln_chance.exp()) {
                out[item] = 1.0;
                wanted -= 1;
            }
        }
    }

    fn structural_zeros(p: &[&[Option<f64>]]) -> Vec<usize> {
        known_zeros(p[0])
    }

    fn check(p: &[&[f64]]) -> Checked {
        let available = p[0].iter().filter(|&&weight| weight > 0.0).count();
        if p[1][0] > available as f64 {
            let requirement = format!("at most {available}, the number of positive weights");
            return Err(DomainError::must_be(SIZE.name, requirement, p[1][0]));
        }
        Ok(())
    }

    fn check_value(x: &[f64], p: &[&[f64]]) -> Checked {
        WEIGHTS.check_forced_zeros(p[0], x)
    }
}

/// Updates the log total mass of the subsets of each size, up to `largest`, for one more item.
fn add_item<R: Real>(masses: &[R], weight: R, largest: usize) -> Vec<R> {
    // The offset keeps an unknown weight that reaches 0 from making the differences NaN.
    let ln_weight = (weight + f64::MIN_POSITIVE).ln();
    let mass = |size: usize| {
        let with_item = masses[size - 1] + ln_weight;
        masses.get(size).map_or(with_item, |&without| {
            without + (with_item - without).softplus()
        })
    };
    std::iter::once(masses[0])
        .chain((1..=masses.len().min(largest)).map(mass))
        .collect()
}
