//! A count's conditional density, read as the terms of a [`Series`].

use gibbous_expr::{Binary, Graph, Id, Node, Series, Unary, Value};

use super::line::affine_in;
use crate::algebra::{Refusal, Term};

const UNBOUNDED_RATIO: &str = "depends on it in a way that leaves the sum's tail without a bound";

/// The log of the sum over the count is `anchor` plus that of the series.
pub(super) struct Summand {
    pub(super) series: Series,
    pub(super) arguments: Vec<Value>,
    pub(super) anchor: Value,
}

/// `[a, c]`, if `node` is `a * n + c` in the one unknown that varies.
fn affine(graph: &mut Graph, node: Id) -> Option<[Value; 2]> {
    affine_in(graph, node, &|_| Some(0))
}

#[derive(Default)]
struct Parts {
    anchors: Vec<Value>,
    up: Vec<Value>,
    down: Vec<Value>,
    numerators: Vec<Value>,
    denominators: Vec<Value>,
    reflected: Vec<Value>,
    powers: Vec<[Value; 3]>,
    saturations: Vec<[Value; 3]>,
    squares: Vec<[Value; 3]>,
}

impl Parts {
    fn add(&mut self, graph: &mut Graph, term: &Term, [low, high]: [Value; 2]) -> Option<()> {
        let weight = term.coefficient;
        // An infinite constant is still beside the factor that may mask it.
        if let Node::Binary(Binary::Multiply, a, b) = graph.node(term.basis)
            && graph.facts(a).varying != graph.facts(b).varying
        {
            let (basis, fixed) = if graph.facts(a).varying {
                (a, b)
            } else {
                (b, a)
            };
            let coefficient = graph.multiply(weight, graph.value(fixed));
            return self.add(
                graph,
                &Term {
                    basis,
                    coefficient,
                    ..*term
                },
                [low, high],
            );
        }
        if let Some([a, c]) = affine(graph, term.basis) {
            // Measured from the end at which it can be zero, it keeps masking an infinite weight.
            let falls = graph.facts_of(a).high() < 0.0 && high.known() != Some(f64::INFINITY);
            let (slopes, end, a_inward) = match falls {
                true => (&mut self.down, high, -a),
                false => (&mut self.up, low, a),
            };
            slopes.push(graph.multiply(weight, a_inward));
            let product = graph.multiply(a, end);
            let at_end = graph.add(product, c);
            self.anchors.push(graph.multiply(weight, at_end));
            return Some(());
        }
        let Node::Unary(operation, argument) = graph.node(term.basis) else {
            return None;
        };
        let ([a, c], facts) = (affine(graph, argument)?, graph.facts_of(weight));
        match operation {
            Unary::LnGamma => {
                let copies = weight
                    .known()
                    .filter(|w| w.fract() == 0.0 && w.abs() < 1e3)?;
                let offsets = match (a.known()?, copies > 0.0) {
                    (1.0, true) => &mut self.numerators,
                    (1.0, false) => &mut self.denominators,
                    (-1.0, false) => &mut self.reflected,
                    _ => return None,
                };
                offsets.extend(std::iter::repeat_n(c, copies.abs() as usize));
                let at_low = graph.add(low.scaled(a.offset), c);
                self.anchors
                    .push(graph.unary(Unary::LnGamma, at_low).scaled(copies));
            }
            Unary::Ln if facts.is_non_negative() => self.powers.push([weight, a, c]),
            Unary::Ln1p if facts.is_non_negative() => self.powers.push([weight, a, c.shifted(1.0)]),
            Unary::Ln1mExp if facts.is_non_negative() => self.saturations.push([weight, a, c]),
            Unary::Square if facts.high() <= 0.0 => self.squares.push([weight, a, c]),
            _ => return None,
        }
        Some(())
    }

    /// The negative binomial's `gamma(size + n) / gamma(size)`, which is 1 at zero for any size.
    fn add_rising(&mut self, graph: &mut Graph, size: Value, low: Value) {
        let top = graph.add(size, low);
        let [top, bottom] = [top, size].map(|x| graph.unary(Unary::LnGamma, x));
        let (rise, is_positive) = (graph.subtract(top, bottom), graph.truth(low));
        self.anchors.push(graph.multiply(is_positive, rise));
        self.numerators.push(size);
    }
}

impl Summand {
    /// `size` is the count's own factor and its size, if it is negative binomial.
    pub(super) fn read(
        graph: &mut Graph,
        terms: &[Term],
        bounds: [Value; 2],
        size: Option<(u32, Value)>,
    ) -> Result<Summand, Refusal> {
        if !graph.facts_of(bounds[0]).low().is_finite() {
            return Err(Refusal::because("it has no lower bound"));
        }
        let mut parts = Parts::default();
        for term in terms {
            let is_masked_rise = |&(own, _): &(u32, Value)| {
                let is_product = matches!(graph.node(term.basis), Node::Binary(Binary::Multiply, a, b)
                    if graph.facts(a).varying && graph.facts(b).varying);
                own == term.factor && is_product && term.coefficient == Value::ONE
            };
            match size.filter(is_masked_rise) {
                Some((_, size)) => parts.add_rising(graph, size, bounds[0]),
                None => parts
                    .add(graph, term, bounds)
                    .ok_or(Refusal::at(term, UNBOUNDED_RATIO))?,
            }
        }
        if parts.numerators.len() > parts.denominators.len() {
            return Err(Refusal::because(
                "the ratios of its probabilities have no bound",
            ));
        }
        // Pairing them in order leaves the fewest quotients that rise.
        for offsets in [&mut parts.numerators, &mut parts.denominators] {
            let key = |offset: &Value| graph.facts_of(*offset).low();
            offsets.sort_by(|a, b| key(a).total_cmp(&key(b)));
        }
        let count = |len: usize| {
            u8::try_from(len).map_err(|_| Refusal::because("too many data depend on it"))
        };
        let series = Series {
            numerators: count(parts.numerators.len())?,
            denominators: count(parts.denominators.len())?,
            reflected: count(parts.reflected.len())?,
            powers: count(parts.powers.len())?,
            saturations: count(parts.saturations.len())?,
            squares: count(parts.squares.len())?,
        };
        let arguments = [
            &bounds[..],
            &[graph.sum(parts.up), graph.sum(parts.down)],
            &parts.numerators,
            &parts.denominators,
            &parts.reflected,
            parts.powers.as_flattened(),
            parts.saturations.as_flattened(),
            parts.squares.as_flattened(),
        ];
        Ok(Summand {
            series,
            arguments: arguments.concat(),
            anchor: graph.sum(parts.anchors),
        })
    }
}
