//! Random targets, and short ways to write scans.

use gibbous_math::{Key, Stream};
use gibbous_scan::{Request, Scan, Selector, parse};
use gibbous_spectrum::{Block, Options, Spectrum, Target};

use crate::dense::{Law, Matrix, Table, digits};

/// `a`, `b`, ..., and then `x26`, `x27`, ...
pub(crate) fn names(count: usize) -> Vec<String> {
    let name = |i| {
        if i < 26 {
            char::from(b'a' + i as u8).to_string()
        } else {
            format!("x{i}")
        }
    };
    (0..count).map(name).collect()
}

pub(crate) fn scan_of(text: &str, names: &[String]) -> Scan<Block> {
    let position = |selector: &Selector| {
        names
            .iter()
            .position(|name| *name == selector.name)
            .unwrap()
    };
    parse(text).unwrap().map(|request| match request {
        Request::Each(selector) => Block::new([position(&selector)]),
        Request::Block { members, .. } => Block::new(members.iter().map(position)),
        other => panic!("{other} is not a step"),
    })
}

pub(crate) fn scan(text: &str) -> Scan<Block> {
    scan_of(text, &names(40))
}

pub(crate) fn analyse(target: &Target, scan: &Scan<Block>) -> Spectrum {
    target.spectrum(scan, &Options::default()).unwrap()
}

#[track_caller]
pub(crate) fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "found {found}, expected {expected}"
    );
}

/// The spectrum, once its rate and its norm have matched the dense computation.
#[track_caller]
pub(crate) fn checked(law: &Law, scan: &Scan<Block>) -> Spectrum {
    let (spectrum, (rate, norm)) = (analyse(&law.target(), scan), law.rate_and_norm(scan));
    assert_near(spectrum.rate, rate, 1e-8);
    assert_near(spectrum.norm, norm, 1e-8);
    assert!(spectrum.converged && spectrum.residual < 1e-8, "{spectrum}");
    spectrum
}

/// A term of the log weight for each of `cliques`, and a share `zeros` of impossible states.
pub(crate) fn table(
    shape: Vec<usize>,
    cliques: &[Vec<usize>],
    zeros: f64,
    rng: &mut Stream,
) -> Table {
    let key = Key::new(rng.below(1 << 30) as u64);
    let weight = |state| {
        let digits = digits(&shape, state);
        let term = |clique: &Vec<usize>| {
            clique
                .iter()
                .fold(key, |key, &i| key.with((8 * i + digits[i]) as u64))
                .stream()
                .normal()
        };
        let is_zero = state > 0 && rng.uniform() < zeros;
        if is_zero {
            0.0
        } else {
            cliques.iter().map(term).sum::<f64>().exp()
        }
    };
    let weights = (0..shape.iter().product()).map(weight).collect();
    Table { shape, weights }
}

/// A sum of squares, each within one of `cliques`, in units of very different sizes.
pub(crate) fn precision(count: usize, cliques: &[Vec<usize>], rng: &mut Stream) -> Matrix {
    let mut h = Matrix::new(count, |i, j| 0.2 * f64::from(i == j));
    for clique in cliques {
        for _ in 0..clique.len() {
            let row: Vec<f64> = clique.iter().map(|_| rng.normal()).collect();
            for (&i, x) in clique.iter().zip(&row) {
                clique
                    .iter()
                    .zip(&row)
                    .for_each(|(&j, y)| h.entries[i + j * count] += x * y);
            }
        }
    }
    let units: Vec<f64> = (0..count).map(|_| rng.normal().exp()).collect();
    Matrix::new(count, |i, j| h.at(i, j) * (units[i] * units[j]))
}

pub(crate) fn stream(seed: u64) -> Stream {
    Key::new(seed).stream()
}

fn small_shape(count: usize, rng: &mut Stream) -> Vec<usize> {
    (0..count)
        .map(|i| 2 + usize::from(i < 2) * rng.below(2))
        .collect()
}

/// Six positive finite laws and six normal ones, whose coordinates interact within `cliques`.
pub(crate) fn structured(seed: u64, count: usize, cliques: &[Vec<usize>]) -> Vec<Law> {
    let rng = &mut stream(seed);
    let pair = |_| {
        let table = table(small_shape(count, rng), cliques, 0.0, rng);
        [
            Law::Finite(table),
            Law::Gaussian(precision(count, cliques, rng)),
        ]
    };
    (0..6).flat_map(pair).collect()
}

pub(crate) fn positive(seed: u64, count: usize) -> Vec<Law> {
    structured(seed, count, &[(0..count).collect()])
}

/// Finite laws with so many zeros that some scans are reducible.
pub(crate) fn sparse(seed: u64, count: usize) -> Vec<Law> {
    let rng = &mut stream(seed);
    (0..24)
        .map(|_| {
            Law::Finite(table(
                small_shape(count, rng),
                &[(0..count).collect()],
                0.62,
                rng,
            ))
        })
        .collect()
}
