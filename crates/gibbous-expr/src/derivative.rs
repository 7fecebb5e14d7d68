//! Gradients, built as more expressions, so that they are batched like any others.
//!
//! Kinks get a one-sided derivative, jumps none, and functions with no known derivative a
//! difference quotient. A Metropolis correction makes any of these harmless.

use foldhash::HashMap;
use gibbous_math::special::LN_SQRT_2PI;
use smallvec::{SmallVec, smallvec};

use crate::{Binary, Function, Graph, Id, Library, Node, Series, Unary, Value, transposed};

/// Varying operands, each with the derivative by it.
type Partials = SmallVec<[(Id, Value); 2]>;

/// The parts of each node's adjoint, as linked lists.
#[derive(Default)]
struct Adjoints {
    last: Vec<u32>,
    links: Vec<(Value, u32)>,
}

impl Adjoints {
    #[inline]
    fn add(&mut self, graph: &Graph, node: Id, part: Value) {
        if graph.facts(node).varying && !part.is_zero() {
            self.links.push((part, self.last[node.index()]));
            self.last[node.index()] = self.links.len() as u32 - 1;
        }
    }

    fn add_all(&mut self, graph: &Graph, list: Id, parts: &[Value]) {
        graph
            .items(list)
            .iter()
            .zip(parts)
            .for_each(|(&item, &part)| self.add(graph, item, part));
    }

    fn total(&self, graph: &mut Graph, node: usize) -> Value {
        let follow = |link: u32| self.links.get(link as usize);
        match follow(self.last[node]) {
            None => Value::ZERO,
            Some(&(only, u32::MAX)) => only,
            first => {
                let parts = std::iter::successors(first, |&&(_, earlier)| follow(earlier));
                graph.sum_merging(parts.map(|&(part, _)| part), 0)
            }
        }
    }
}

impl Graph {
    /// The derivatives of `output` by the varying inputs that it depends on, with their slots.
    pub fn gradient(&mut self, output: Value) -> Vec<(u32, Value)> {
        let Some(root) = output.node() else {
            return Vec::new();
        };
        let mut adjoints = Adjoints {
            last: vec![u32::MAX; self.len()],
            links: Vec::new(),
        };
        let mut selections: HashMap<Id, Vec<(Value, Value)>> = HashMap::default();
        let mut gradient = Vec::new();
        adjoints.add(self, root, Value::constant(output.scale));
        for id in (0..=root.index()).rev().map(Id::new) {
            match self.node(id) {
                Node::Call {
                    function,
                    arguments,
                    results,
                } if self.facts(id).varying => {
                    let items: Vec<_> = (1..=results as usize)
                        .map(|k| adjoints.total(self, id.index() + k))
                        .collect();
                    if items.iter().any(|item| !item.is_zero()) {
                        self.reverse_call(id, function, arguments, &items, &mut adjoints);
                    }
                }
                Node::List(items) if let Some(pairs) = selections.remove(&id) => {
                    let totals = self.tally(&pairs, items.len());
                    adjoints.add_all(self, id, &totals);
                }
                Node::Item { .. } => {}
                _ if adjoints.last[id.index()] == u32::MAX => {}
                _ => {
                    let adjoint = adjoints.total(self, id.index());
                    match self.node(id) {
                        Node::Input(slot) => gradient.push((slot, adjoint)),
                        Node::Linear { terms, weights, .. } => {
                            terms.iter().zip(weights).for_each(|(&term, &weight)| {
                                adjoints.add(self, term, adjoint.scaled(weight))
                            });
                        }
                        Node::Select { index, table } if self.facts(table).varying => {
                            selections
                                .entry(table)
                                .or_default()
                                .push((self.value(index), adjoint));
                        }
                        _ => {
                            let partials = self.partials(id);
                            // Rows whose adjoints differ only in their constants, as those of successes
                            // and failures do, have to keep one shape to be batched together.
                            let is_shared = partials.len() > 1 && adjoint.known().is_none();
                            let adjoint = if is_shared {
                                Value::of(self.id(adjoint))
                            } else {
                                adjoint
                            };
                            for (operand, partial) in partials {
                                let part = self.multiply(adjoint, partial);
                                adjoints.add(self, operand, part);
                            }
                        }
                    }
                }
            }
        }
        gradient.reverse();
        gradient
    }

    /// The derivatives of a unary or binary node. Other nodes have none.
    pub fn partials(&mut self, id: Id) -> Partials {
        match self.node(id) {
            Node::Unary(operation, a) => smallvec![(
                a,
                self.unary_derivative(operation, self.value(a), Value::of(id))
            )],
            Node::Binary(operation, a, b) => {
                let varying = [(a, b, true), (b, a, false)]
                    .into_iter()
                    .filter(|&(operand, ..)| self.facts(operand).varying);
                let sides: SmallVec<[_; 2]> = varying.collect();
                let partial = |(operand, other, is_left)| {
                    (
                        operand,
                        self.binary_derivative(
                            operation,
                            self.value(operand),
                            self.value(other),
                            is_left,
                            Value::of(id),
                        ),
                    )
                };
                sides.into_iter().map(partial).collect()
            }
            _ => Partials::new(),
        }
    }

    fn unary_derivative(&mut self, operation: Unary, x: Value, y: Value) -> Value {
        match operation {
            Unary::Abs => self
                .binary(Binary::AtMost, Value::ZERO, x)
                .scaled(2.0)
                .shifted(-1.0),
            Unary::Square => x.scaled(2.0),
            Unary::Sqrt => self.unary(Unary::Reciprocal, y).scaled(0.5),
            Unary::Reciprocal => -self.multiply(y, y),
            Unary::Exp | Unary::Weight => y,
            Unary::ExpM1 => y.shifted(1.0),
            Unary::Ln => self.unary(Unary::Reciprocal, x),
            Unary::Ln1p => self.unary(Unary::Reciprocal, x.shifted(1.0)),
            Unary::Ln1mExp => {
                let denominator = self.unary(Unary::ExpM1, -x);
                -self.unary(Unary::Reciprocal, denominator)
            }
            Unary::Softplus => self.unary(Unary::InverseLogit, x),
            Unary::InverseLogit => self.multiply(y, y.complement()),
            Unary::LnPhi => {
                let ln_density = self.ln_normal_density(x);
                let ln_ratio = self.subtract(ln_density, y);
                self.unary(Unary::Exp, ln_ratio)
            }
            Unary::LnGamma => self.unary(Unary::Digamma, x),
            Unary::Digamma => self.library(Library::Trigamma, x),
            Unary::Floor | Unary::Truncate | Unary::RequireNonNegative | Unary::RequirePositive => {
                Value::ZERO
            }
            Unary::Library(function) => self.library_derivative(function, x, y),
        }
    }

    /// Of the standard normal.
    pub fn ln_normal_density(&mut self, x: Value) -> Value {
        self.unary(Unary::Square, x)
            .scaled(-0.5)
            .shifted(-LN_SQRT_2PI)
    }

    fn library_derivative(&mut self, function: Library, x: Value, y: Value) -> Value {
        // `(offset + sign * x^2)^exponent`.
        let mut root = |x: Value, sign: f64, offset: f64, exponent: f64| {
            let base = self.unary(Unary::Square, x).scaled(sign).shifted(offset);
            self.binary(Binary::Power, base, Value::constant(exponent))
        };
        match function {
            Library::Tan => root(y, 1.0, 1.0, 1.0),
            Library::Tanh => root(y, -1.0, 1.0, 1.0),
            Library::Asin => root(x, -1.0, 1.0, -0.5),
            Library::Acos => -root(x, -1.0, 1.0, -0.5),
            Library::Atan => root(x, 1.0, 1.0, -1.0),
            Library::Asinh => root(x, 1.0, 1.0, -0.5),
            Library::Acosh => root(x, 1.0, -1.0, -0.5),
            Library::Atanh => root(x, -1.0, 1.0, -1.0),
            Library::Sin => self.library(Library::Cos, x),
            Library::Cos => -self.library(Library::Sin, x),
            Library::Sinh => self.library(Library::Cosh, x),
            Library::Cosh => self.library(Library::Sinh, x),
            Library::Phi | Library::Probit => {
                let ln = if function == Library::Phi {
                    self.ln_normal_density(x)
                } else {
                    -self.ln_normal_density(y)
                };
                self.unary(Unary::Exp, ln)
            }
            Library::Trigamma => {
                self.difference_quotient(x, |graph, x| graph.library(Library::Trigamma, x))
            }
        }
    }

    fn binary_derivative(
        &mut self,
        operation: Binary,
        x: Value,
        other: Value,
        is_left: bool,
        y: Value,
    ) -> Value {
        match (operation, is_left) {
            (Binary::Multiply, _) => other,
            (Binary::Divide, true) => self.unary(Unary::Reciprocal, other),
            (Binary::Divide, false) => -self.divide(y, x),
            (Binary::Power, true) => {
                let lower = self.binary(Binary::Power, x, other.shifted(-1.0));
                self.multiply(other, lower)
            }
            (Binary::Power, false) => {
                let ln = self.ln(other);
                self.multiply(y, ln)
            }
            (Binary::LnAddExp, _) => {
                let difference =
                    self.sum_merging(if is_left { [x, -other] } else { [other, -x] }, 0);
                let left_share = self.unary(Unary::InverseLogit, difference);
                if is_left {
                    left_share
                } else {
                    left_share.complement()
                }
            }
            (Binary::LnRising, true) => self.binary(Binary::LnRisingSlope, x, other),
            (Binary::LnRising, false) => {
                let sum = self.add(x, other);
                self.unary(Unary::Digamma, sum)
            }
            (Binary::LnRisingSlope, _) => self.difference_quotient(x, |graph, x| {
                if is_left {
                    graph.binary(operation, x, other)
                } else {
                    graph.binary(operation, other, x)
                }
            }),
            // Ties go to the left operand.
            (Binary::Min | Binary::Max, _) => {
                let (small, large) = if operation == Binary::Min {
                    (x, other)
                } else {
                    (other, x)
                };
                self.binary(
                    if is_left {
                        Binary::AtMost
                    } else {
                        Binary::Less
                    },
                    small,
                    large,
                )
            }
            (Binary::Unit | Binary::Less | Binary::AtMost | Binary::Equal | Binary::Close, _) => {
                Value::ZERO
            }
        }
    }

    fn difference_quotient(
        &mut self,
        x: Value,
        mut function: impl FnMut(&mut Graph, Value) -> Value,
    ) -> Value {
        let step = self.unary(Unary::Abs, x).scaled(1e-6).shifted(1e-10);
        let (above, below) = (self.add(x, step), self.subtract(x, step));
        let (above, below) = (function(self, above), function(self, below));
        let rise = self.subtract(above, below);
        self.divide(rise, step.scaled(2.0))
    }

    /// Passes the adjoints of a call's results to its arguments.
    fn reverse_call(
        &mut self,
        call: Id,
        function: Function,
        arguments: Id,
        results: &[Value],
        adjoints: &mut Adjoints,
    ) {
        let lists = self.items(arguments).to_vec();
        let (first, n) = (self.values(lists[0]), self.items(lists[0]).len().isqrt());
        match function {
            Function::Inverse => {
                let inverse: Vec<_> = (1..=results.len())
                    .map(|k| Value::of(Id::new(call.index() + k)))
                    .collect();
                let half = self.matrix_product(n, &inverse, results);
                let parts: Vec<_> = self
                    .matrix_product(n, &half, &inverse)
                    .into_iter()
                    .map(|part| -part)
                    .collect();
                adjoints.add_all(self, lists[0], &parts);
            }
            Function::LnDet => {
                let inverse = self.call_on_lists(Function::Inverse, &lists, first.len());
                let parts: Vec<_> = inverse
                    .into_iter()
                    .map(|entry| self.multiply(results[0], entry))
                    .collect();
                adjoints.add_all(self, lists[0], &parts);
            }
            Function::MatrixProduct => {
                let (rows, left, right) = (
                    first[0].offset as usize,
                    self.values(lists[1]),
                    self.values(lists[2]),
                );
                let inner = left.len() / rows;
                let by_left = self.matrix_product(rows, results, &transposed(&right, inner));
                let by_right = self.matrix_product(inner, &transposed(&left, rows), results);
                adjoints.add_all(self, lists[1], &by_left);
                adjoints.add_all(self, lists[2], &by_right);
            }
            Function::MatrixExp => {
                // The upper right block of the exponential of [[A', adjoint], [0, A']].
                let entry = |k: usize| match (k % (2 * n), k / (2 * n)) {
                    (i, j) if (i < n) == (j < n) => first[j % n + i % n * n],
                    (i, j) if i < n => results[i + (j - n) * n],
                    _ => Value::ZERO,
                };
                let block = self.call(
                    function,
                    &[&(0..4 * n * n).map(entry).collect::<Vec<_>>()],
                    4 * n * n,
                );
                let parts: Vec<_> = (0..n * n)
                    .map(|k| block[k % n + (k / n + n) * 2 * n])
                    .collect();
                adjoints.add_all(self, lists[0], &parts);
            }
            Function::Sort | Function::Tally => {
                let is_sort = function == Function::Sort;
                let positions = if is_sort {
                    self.call_on_lists(Function::Rank, &lists, first.len())
                } else {
                    first
                };
                let table = self.list_of(results);
                let parts: Vec<_> = positions
                    .into_iter()
                    .map(|position| self.select(position, table))
                    .collect();
                adjoints.add_all(self, lists[usize::from(!is_sort)], &parts);
            }
            Function::Series(_) => {
                let above_low = Value::of(Id::new(call.index() + 2));
                for (k, item) in self.items(lists[0]).to_vec().into_iter().enumerate() {
                    let partial = match k {
                        _ if k < Series::UP || !self.facts(item).varying => continue,
                        Series::UP => above_low,
                        Series::DOWN => self.sum([first[1], -first[0], -above_low]),
                        _ => self.difference_quotient(first[k], |graph, x| {
                            let mut values = first.clone();
                            values[k] = x;
                            graph.call(function, &[&values], 2)[0]
                        }),
                    };
                    let part = self.multiply(results[0], partial);
                    adjoints.add(self, item, part);
                }
            }
            Function::Population => {
                let slope = |k: usize| Value::of(Id::new(call.index() + 2 + k));
                let parts: Vec<_> = (0..first.len())
                    .map(|k| self.multiply(results[0], slope(k)))
                    .collect();
                adjoints.add_all(self, lists[0], &parts);
            }
            Function::Interpolate
            | Function::LnDensity(_)
            | Function::Cdf(_)
            | Function::Quantile(_)
            | Function::LnMass(_) => {
                for (which, &list) in lists.iter().enumerate() {
                    for (k, item) in self.items(list).to_vec().into_iter().enumerate() {
                        if !self.facts(item).varying {
                            continue;
                        }
                        let partial = self.difference_quotient(self.value(item), |graph, x| {
                            let (mut lists, mut values) = (lists.clone(), graph.values(list));
                            values[k] = x;
                            lists[which] = graph.list_of(&values);
                            graph.call_on_lists(function, &lists, 1)[0]
                        });
                        let part = self.multiply(results[0], partial);
                        adjoints.add(self, item, part);
                    }
                }
            }
            Function::Rank
            | Function::Order
            | Function::RoundTo
            | Function::Draw(_)
            | Function::DrawArray(_) => {}
        }
    }
}
