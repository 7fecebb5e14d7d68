//! Sums, kept in one canonical form.

use smallvec::SmallVec;

use crate::{Facts, Graph, Id, Node, Value};

/// Sums up to this long are merged into the sums that use them. Merging longer ones would make
/// a running total quadratic in its length.
const SHORT_SUM: usize = 8;

impl Graph {
    /// The node that holds `value`.
    pub fn id(&mut self, value: Value) -> Id {
        let Some(node) = value.node() else {
            let number = value.offset + 0.0;
            return self.intern(Node::Constant(number), |_| Facts::constant(number));
        };
        if value == Value::of(node) {
            return node;
        }
        match self.node(node) {
            Node::Linear {
                offset,
                terms,
                weights,
            } if terms.len() <= SHORT_SUM => {
                let scaled: SmallVec<[_; SHORT_SUM]> = terms
                    .iter()
                    .zip(weights)
                    .map(|(&term, weight)| (term, weight * value.scale))
                    .collect();
                self.linear(offset * value.scale + value.offset, &scaled)
            }
            _ => self.linear(value.offset, &[(node, value.scale)]),
        }
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        match (a.known(), b.known()) {
            (_, Some(number)) => a.shifted(number),
            (Some(number), _) => b.shifted(number),
            _ => self.sum([a, b]),
        }
    }

    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        self.add(a, -b)
    }

    pub fn sum(&mut self, values: impl IntoIterator<Item = Value>) -> Value {
        self.sum_merging(values, SHORT_SUM)
    }

    /// A sum that absorbs the terms of inner sums of up to `longest` terms.
    ///
    /// The terms that do not vary are set apart as one, to be computed once per step.
    pub fn sum_merging(
        &mut self,
        values: impl IntoIterator<Item = Value>,
        longest: usize,
    ) -> Value {
        self.sum_opening(values, |_, len| len <= longest)
    }

    /// A sum that absorbs only the inner sums made since the graph had `mark` nodes. Older ones are
    /// likely to be shared, and are then cheaper whole.
    pub fn sum_of_new(&mut self, values: impl IntoIterator<Item = Value>, mark: usize) -> Value {
        self.sum_opening(values, |inner, len| {
            inner.index() >= mark && len <= SHORT_SUM
        })
    }

    fn sum_opening(
        &mut self,
        values: impl IntoIterator<Item = Value>,
        opens: impl Fn(Id, usize) -> bool,
    ) -> Value {
        let mut terms = std::mem::take(&mut self.scratch);
        let mut offset = 0.0;
        for value in values {
            offset += value.offset;
            terms.extend(value.node().map(|node| (node, value.scale)));
        }
        let mut fixed = self.absorb(&mut terms, &mut offset, &opens, true);
        if fixed == terms.len() || fixed > 1 {
            fixed = self.absorb(&mut terms, &mut offset, &opens, false);
        }
        merge(&mut terms);
        if fixed > 1 && terms.iter().any(|&(term, _)| self.facts(term).varying) {
            let apart: SmallVec<[_; 32]> = terms
                .extract_if(.., |&mut (term, _)| !self.facts(term).varying)
                .collect();
            match apart[..] {
                [] => {}
                [only] => terms.push(only),
                _ => terms.push((self.linear(0.0, &apart), 1.0)),
            }
            merge(&mut terms);
        }
        let value = match terms[..] {
            [] => Value::constant(offset),
            [(term, weight)] => Value::of(term).scaled(weight).shifted(offset),
            _ => Value::of(self.linear(offset, &terms)),
        };
        terms.clear();
        self.scratch = terms;
        value
    }

    /// Opens the inner sums that vary, or those that do not. Returns how many terms are fixed.
    fn absorb(
        &self,
        terms: &mut Vec<(Id, f64)>,
        total: &mut f64,
        opens: impl Fn(Id, usize) -> bool,
        varying: bool,
    ) -> usize {
        for i in 0..terms.len() {
            let (term, scale) = terms[i];
            if let Node::Linear {
                offset,
                terms: inner,
                weights,
            } = self.node(term)
                && opens(term, inner.len())
                && self.facts(term).varying == varying
            {
                *total += scale * offset;
                terms[i] = (inner[0], scale * weights[0]);
                terms.extend(
                    inner
                        .iter()
                        .zip(weights)
                        .skip(1)
                        .map(|(&term, weight)| (term, scale * weight)),
                );
            }
        }
        terms
            .iter()
            .filter(|&&(term, _)| !self.facts(term).varying)
            .count()
    }

    fn linear(&mut self, offset: f64, pairs: &[(Id, f64)]) -> Id {
        let terms: SmallVec<[Id; 32]> = pairs.iter().map(|pair| pair.0).collect();
        let weights: SmallVec<[f64; 32]> = pairs.iter().map(|pair| pair.1).collect();
        self.intern(
            Node::Linear {
                offset: offset + 0.0,
                terms: &terms,
                weights: &weights,
            },
            |graph| {
                Facts::linear(
                    offset,
                    pairs
                        .iter()
                        .map(|&(term, weight)| (graph.facts(term), weight)),
                )
            },
        )
    }
}

/// Sorts terms, adds up the weights of equal ones, and drops those that cancel.
fn merge(terms: &mut Vec<(Id, f64)>) {
    if !terms.is_sorted_by(|a, b| a.0 < b.0) {
        terms.sort_by_key(|&(term, _)| term);
        terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 += next.1;
            }
            same
        });
    }
    terms.retain(|&(_, weight)| weight != 0.0);
}
