//! Seeded graphs shaped like models: one recipe over many rows, and then sums across the rows.

use gibbous_expr::Binary::*;
use gibbous_expr::Library::*;
use gibbous_expr::Unary::*;
use gibbous_expr::{Binary, Facts, Function, Graph, Id, Unary, Value};
use gibbous_math::{Key, Stream};

use crate::plain::Plain;

/// Those that simplification looks through come more than once.
pub(crate) const UNARY: [Unary; 31] = [
    Abs,
    Square,
    Square,
    Sqrt,
    Sqrt,
    Reciprocal,
    Reciprocal,
    Exp,
    Exp,
    Exp,
    ExpM1,
    Ln,
    Ln,
    Ln,
    Ln,
    Ln1p,
    Ln1p,
    Ln1mExp,
    Softplus,
    InverseLogit,
    InverseLogit,
    LnPhi,
    LnGamma,
    Digamma,
    Floor,
    Truncate,
    RequireNonNegative,
    RequirePositive,
    Library(Phi),
    Library(Phi),
    Library(Phi),
];
pub(crate) const LIBRARY: [gibbous_expr::Library; 14] = [
    Probit, Trigamma, Sin, Cos, Tan, Sinh, Cosh, Tanh, Asin, Acos, Atan, Asinh, Acosh, Atanh,
];
pub(crate) const BINARY: [Binary; 14] = [
    Multiply, Multiply, Multiply, Multiply, Divide, Divide, Power, Power, Min, Max, Less, AtMost,
    Equal, Close,
];
const NUMBERS: [f64; 10] = [1.0, 1.0, -1.0, -1.0, 0.0, 2.0, -2.0, 0.5, -0.5, 3.0];
const ROWS: [usize; 16] = [1, 1, 1, 1, 1, 2, 3, 5, 7, 8, 9, 16, 17, 31, 70, 300];
const INF: f64 = f64::INFINITY;
/// The bounds of an input, and whether it is whole.
const RANGES: [(f64, f64, bool); 8] = [
    (-INF, INF, false),
    (0.0, INF, false),
    (0.0, INF, false),
    (0.0, 1.0, false),
    (-INF, 0.0, false),
    (0.0, 1.0, true),
    (1.0, 3.0, true),
    (-2.0, 4.0, true),
];

/// One expression, as the graph simplified it and as plain arithmetic has it.
#[derive(Clone, Copy)]
struct Both(Value, Plain);

#[derive(Default)]
pub(crate) struct Sample {
    pub(crate) graph: Graph,
    pub(crate) state: Vec<f64>,
    /// By slot.
    pub(crate) varying: Vec<bool>,
    pub(crate) outputs: Vec<(Id, Plain)>,
}

fn pick<T: Copy>(items: &[T], rng: &mut Stream) -> T {
    items[rng.below(items.len())]
}

fn constant(number: f64) -> Both {
    Both(Value::constant(number), Plain::given(number))
}

impl Sample {
    pub(crate) fn new(seed: u64) -> Sample {
        let (key, mut sample) = (Key::new(seed), Sample::default());
        let (shape, noise) = (&mut key.with(0).stream(), &mut key.with(1).stream());
        let shared: Vec<_> = (0..3)
            .map(|_| sample.input(pick(&RANGES, shape), shape, noise))
            .collect();
        let mut rows = Vec::new();
        for _ in 0..pick(&ROWS, shape) {
            // Most rows repeat the same choices, so that they fill columns.
            let recipe = &mut key.with(2 + u64::from(noise.below(10) == 0)).stream();
            let mut row = shared.clone();
            row.push(constant(pick(&[0.0, 1.0, 2.0, noise.normal()], noise)));
            for _ in 0..2 {
                row.push(sample.input(pick(&RANGES, recipe), recipe, noise));
            }
            for _ in 0..14 {
                row.push(sample.operation(&row, recipe, noise));
            }
            rows.push(row);
        }
        let mut totals = Vec::new();
        for _ in 0..8 {
            totals.extend(sample.sums_across(&rows, shape));
        }
        let is_wanted = |_: &Both| noise.below(3) > 0;
        for Both(value, plain) in rows.concat().into_iter().filter(is_wanted).chain(totals) {
            let id = sample.graph.id(value);
            sample.outputs.push((id, plain));
        }
        sample
    }

    fn input(
        &mut self,
        (low, high, whole): (f64, f64, bool),
        recipe: &mut Stream,
        noise: &mut Stream,
    ) -> Both {
        let (from, to) = (low.max(-2.0), high.min(4.0) + f64::from(whole));
        let x = from + (to - from) * noise.uniform();
        let (x, varying) = (if whole { x.floor() } else { x }, recipe.below(2) == 0);
        let facts = Facts::between(low, high).whole(whole).varying(varying);
        let id = self.graph.input(self.state.len() as u32, facts);
        self.state.push(x);
        self.varying.push(varying);
        Both(Value::of(id), Plain::given(x))
    }

    fn sum(&mut self, terms: &[(Both, f64)]) -> Both {
        let value = self
            .graph
            .sum(terms.iter().map(|&(term, weight)| term.0.scaled(weight)));
        Both(
            value,
            Plain::sum(terms.iter().map(|&(term, weight)| (term.1, weight))),
        )
    }

    fn operation(&mut self, row: &[Both], recipe: &mut Stream, noise: &mut Stream) -> Both {
        let [a, b, c] = [(); 3].map(|()| match recipe.below(8) {
            0 => constant(pick(&NUMBERS, recipe)),
            1 | 2 => row[row.len() - 1],
            3 | 4 => pick(&row[..6], recipe),
            _ => pick(row, recipe),
        });
        match recipe.below(20) {
            kind @ 0..=6 => {
                let operation = if kind == 0 {
                    Library(pick(&LIBRARY, recipe))
                } else {
                    pick(&UNARY, recipe)
                };
                Both(self.graph.unary(operation, a.0), a.1.unary(operation))
            }
            7..=11 => {
                let operation = pick(&BINARY, recipe);
                Both(
                    self.graph.binary(operation, a.0, b.0),
                    a.1.binary(operation, b.1),
                )
            }
            12..=14 => self.sum(&[
                (a, pick(&NUMBERS, recipe)),
                (constant(1.0), pick(&NUMBERS[..6], recipe)),
            ]),
            15 | 16 => {
                let is_data = recipe.below(2) == 0;
                let terms: Vec<_> = (0..2 + recipe.below(11))
                    .map(|_| {
                        (
                            pick(row, recipe),
                            [pick(&NUMBERS, recipe), pick(&NUMBERS, noise)][usize::from(is_data)],
                        )
                    })
                    .collect();
                self.sum(&terms)
            }
            17 => {
                let index = self.input((1.0, 3.0, true), recipe, noise);
                let table = self.graph.list_of(&[a.0, b.0, c.0]);
                Both(
                    self.graph.select(index.0, table),
                    [a, b, c][index.1.value as usize - 1].1,
                )
            }
            18 => {
                let chosen = if a.1.binary(Equal, Plain::given(0.0)).is_sure() {
                    if a.1.value == 0.0 { c.1 } else { b.1 }
                } else {
                    Plain::UNSURE
                };
                Both(self.graph.choose(a.0, b.0, c.0), chosen)
            }
            _ => {
                let median = |x: &[f64]| x[0].min(x[1]).max(x[0].max(x[1]).min(x[2]));
                Both(
                    self.graph.call(Function::Sort, &[&[a.0, b.0, c.0]], 3)[1],
                    Plain::apply(&[a.1, b.1, c.1], false, median),
                )
            }
        }
    }

    /// One column's totals by group: contiguous, interleaved, scattered, overlapping or tallied.
    fn sums_across(&mut self, rows: &[Vec<Both>], shape: &mut Stream) -> Vec<Both> {
        let (column, groups) = (
            shape.below(rows[0].len()),
            pick(&[1, 1, 2, 5, 9, 20], shape),
        );
        let (pattern, is_weighted) = (shape.below(5), shape.below(2) == 0);
        let mut members = vec![Vec::new(); groups];
        let mut pairs = Vec::new();
        for (i, row) in rows
            .iter()
            .enumerate()
            .filter(|(_, row)| row[column].1.is_sure())
        {
            let chosen = match pattern {
                0 => i * groups / rows.len(),
                1 => i % groups,
                4 => {
                    let index = self.input((1.0, groups as f64, true), &mut shape.clone(), shape);
                    pairs.push((index.0, row[column].0));
                    index.1.value as usize - 1
                }
                _ => shape.below(groups),
            };
            for group in &mut members[if pattern == 3 { 0 } else { chosen }..=chosen] {
                group.push((
                    row[column],
                    if is_weighted && pattern != 4 {
                        pick(&NUMBERS, shape)
                    } else {
                        1.0
                    },
                ));
            }
        }
        let mut totals: Vec<_> = members.iter().map(|terms| self.sum(terms)).collect();
        if pattern == 4 {
            // The weights of other groups are added and taken away again, so none is exact.
            for (total, tallied) in totals.iter_mut().zip(self.graph.tally(&pairs, groups)) {
                *total = Both(tallied, Plain::apply(&[total.1], false, |x| x[0]));
            }
        }
        totals
    }
}
