//! Constructors that fold constants and simplify. No rule drops a constraint on an operand.

use gibbous_math::Univariate;
use smallvec::SmallVec;

use crate::{Binary, Facts, Function, Graph, Id, Library, Node, Unary, Value};

impl Graph {
    pub fn unary(&mut self, operation: Unary, x: Value) -> Value {
        let Some(node) = x.node() else {
            return Value::constant(operation.apply(x.offset));
        };
        let facts = self.facts_of(x);
        let pure_multiple = x.offset == 0.0 && x.scale != 1.0;
        match operation {
            Unary::Ln => return self.ln(x),
            Unary::Ln1p => return self.ln(x.shifted(1.0)),
            Unary::Abs if facts.is_non_negative() => return x,
            Unary::Square if facts.is_binary() => return x,
            Unary::Floor | Unary::Truncate if facts.integer => return x,
            Unary::RequireNonNegative if facts.is_non_negative() => return Value::ZERO,
            Unary::RequirePositive if facts.low() > 0.0 => return Value::ZERO,
            Unary::RequireNonNegative | Unary::RequirePositive if facts.high() < 0.0 => {
                return Value::constant(f64::NEG_INFINITY);
            }
            Unary::Square | Unary::Reciprocal | Unary::Abs if pure_multiple => {
                return self
                    .unary(operation, Value::of(node))
                    .scaled(operation.apply(x.scale));
            }
            Unary::Reciprocal => {
                if let Some(exponent) = self.one_plus_exp(x) {
                    return self
                        .unary(Unary::InverseLogit, -exponent)
                        .scaled(x.offset.recip());
                }
            }
            _ => {}
        }
        match (operation, self.node(node)) {
            _ if x != Value::of(node) => {}
            (
                Unary::Square | Unary::Sqrt | Unary::Reciprocal | Unary::Exp,
                Node::Select { index, table },
            ) => {
                return self.select_mapped(index, (table, operation, false), |graph, x| {
                    graph.unary(operation, x)
                });
            }
            (Unary::Reciprocal, Node::Unary(Unary::Reciprocal, inner)) => return self.value(inner),
            (Unary::Square, Node::Unary(Unary::Sqrt, inner))
                if self.facts(inner).is_non_negative() =>
            {
                return self.value(inner);
            }
            (Unary::Square, Node::Unary(Unary::Reciprocal, inner)) => {
                let square = self.unary(Unary::Square, self.value(inner));
                return self.unary(Unary::Reciprocal, square);
            }
            _ => {}
        }
        self.plain_unary(operation, x)
    }

    pub(crate) fn plain_unary(&mut self, operation: Unary, x: Value) -> Value {
        let a = self.id(x);
        Value::of(self.intern(Node::Unary(operation, a), |graph| {
            graph.facts(a).unary(operation)
        }))
    }

    /// `u`, if `x` is a multiple of `1 + exp(u)`.
    fn one_plus_exp(&self, x: Value) -> Option<Value> {
        match self.node(x.node()?) {
            Node::Unary(Unary::Exp, exponent) if x.scale == x.offset => Some(self.value(exponent)),
            _ => None,
        }
    }

    pub fn binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        if let (Some(a), Some(b)) = (a.known(), b.known()) {
            return Value::constant(operation.apply(a, b));
        }
        match operation {
            Binary::Multiply => self.multiply(a, b),
            Binary::Divide => self.divide(a, b),
            Binary::Power => self.power(a, b),
            Binary::Equal | Binary::Close => self.equal(operation, a, b),
            Binary::LnRising if b.is_zero() => b,
            Binary::Min | Binary::Max if a == b => a,
            Binary::Min | Binary::Max => {
                let nothing = Some(if operation == Binary::Min {
                    f64::INFINITY
                } else {
                    f64::NEG_INFINITY
                });
                if a.known() == nothing {
                    b
                } else if b.known() == nothing {
                    a
                } else {
                    self.plain_binary(operation, a, b)
                }
            }
            _ => self.plain_binary(operation, a, b),
        }
    }

    fn plain_binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        let (a, b) = (self.id(a), self.id(b));
        let (a, b) = if operation.commutes() && b < a {
            (b, a)
        } else {
            (a, b)
        };
        let facts = |graph: &Graph| graph.facts(a).binary(operation, graph.facts(b));
        Value::of(self.intern(Node::Binary(operation, a, b), facts))
    }

    #[inline]
    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        match (a.known(), b.known()) {
            (Some(0.0), _) | (_, Some(0.0)) => Value::ZERO,
            (Some(a), Some(b)) => Value::constant(a * b),
            (Some(factor), _) if factor.is_finite() => b.scaled(factor),
            (_, Some(factor)) if factor.is_finite() => a.scaled(factor),
            _ => self.multiply_nodes(a, b),
        }
    }

    fn multiply_nodes(&mut self, a: Value, b: Value) -> Value {
        let split = |x: Value| match x.node() {
            Some(node) if x.offset == 0.0 => (Value::of(node), x.scale),
            _ => (x, 1.0),
        };
        let ((a, scale_a), (b, scale_b)) = (split(a), split(b));
        let product = if a == b {
            self.unary(Unary::Square, a)
        } else {
            self.plain_binary(Binary::Multiply, a, b)
        };
        product.scaled(scale_a * scale_b)
    }

    pub fn divide(&mut self, a: Value, b: Value) -> Value {
        if let (Some(a), Some(b)) = (a.known(), b.known()) {
            return Value::constant(a / b);
        }
        if let (Some(exponent), Some(node)) = (self.one_plus_exp(b), b.node())
            && a.node() == Some(node)
            && a.offset == 0.0
        {
            return self
                .unary(Unary::InverseLogit, exponent)
                .scaled(a.scale / b.scale);
        }
        if self.rest_of_total(a, b).is_some() {
            let (a, b) = (self.id(a), self.id(b));
            let facts = |graph: &Graph| Facts::between(0.0, 1.0).varying(graph.facts(b).varying);
            return Value::of(self.intern(Node::Binary(Binary::Divide, a, b), facts));
        }
        // A quotient of whole numbers may be rounded next, so it has to be exact.
        if self.facts_of(a).integer && self.facts_of(b).integer {
            return self.plain_binary(Binary::Divide, a, b);
        }
        let reciprocal = self.unary(Unary::Reciprocal, b);
        self.multiply(a, reciprocal)
    }

    /// `other`, if `total` is `part + other` and neither is negative.
    pub(crate) fn rest_of_total(&self, part: Value, total: Value) -> Option<Value> {
        let sum = total.node().filter(|&sum| total == Value::of(sum))?;
        let Node::Linear {
            offset: 0.0,
            terms: &[a, b],
            weights,
        } = self.node(sum)
        else {
            return None;
        };
        let terms = [
            Value::of(a).scaled(weights[0]),
            Value::of(b).scaled(weights[1]),
        ];
        let position = terms.iter().position(|&term| term == part)?;
        terms
            .iter()
            .all(|&term| self.facts_of(term).is_non_negative())
            .then(|| terms[1 - position])
    }

    fn power(&mut self, base: Value, exponent: Value) -> Value {
        match exponent.known() {
            Some(0.0) => Value::ONE,
            Some(1.0) => base,
            Some(0.5) => self.unary(Unary::Sqrt, base),
            Some(n) if n < 0.0 && (n == -0.5 || n.fract() == 0.0) => {
                let inverse = self.power(base, -exponent);
                self.unary(Unary::Reciprocal, inverse)
            }
            Some(n) if n.fract() == 0.0 && n <= 64.0 => {
                let half = self.power(base, Value::constant((n / 2.0).floor()));
                let square = self.unary(Unary::Square, half);
                if n % 2.0 == 0.0 {
                    square
                } else {
                    self.multiply(square, base)
                }
            }
            _ => {
                let (base_facts, whole) = (self.facts_of(base), self.facts_of(exponent).integer);
                let log_is_safe =
                    base_facts.is_non_negative() || (exponent.known().is_some() && !whole);
                if !log_is_safe || (whole && base_facts.integer) {
                    return self.plain_binary(Binary::Power, base, exponent);
                }
                let ln = self.ln(base);
                let product = self.multiply(exponent, ln);
                self.unary(Unary::Exp, product)
            }
        }
    }

    fn equal(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        let (x, other) = if a.known().is_some() { (b, a) } else { (a, b) };
        let facts = self.facts_of(x);
        if !facts.integer || !self.facts_of(other).integer {
            return self.plain_binary(operation, a, b);
        }
        match other.known() {
            Some(n) if n < facts.low() || n > facts.high() => Value::ZERO,
            Some(n) if facts.high() - facts.low() == 1.0 && n == facts.high() => {
                x.shifted(-facts.low())
            }
            Some(n) if facts.high() - facts.low() == 1.0 && n == facts.low() => {
                (-x).shifted(facts.high())
            }
            _ => self.plain_binary(Binary::Equal, a, b),
        }
    }

    /// 1 where `x` is not zero, otherwise 0.
    pub fn truth(&mut self, x: Value) -> Value {
        self.binary(Binary::Equal, x, Value::ZERO).complement()
    }

    /// `yes` where `condition` is not zero, otherwise `no`. The other one may be invalid.
    pub fn choose(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let index = self.truth(condition).shifted(1.0);
        let table = self.list_of(&[no, yes]);
        self.select(index, table)
    }

    /// Item `index` of the list `table`, counting from 1.
    pub fn select(&mut self, index: Value, table: Id) -> Value {
        let (items, facts) = (self.items(table), self.facts_of(index));
        if let Some(position) = index.known() {
            let item = items.get((position as usize).wrapping_sub(1));
            return item.map_or(Value::constant(f64::NAN), |&item| self.value(item));
        }
        let in_range = facts.low() >= 1.0 && facts.high() <= items.len() as f64;
        if in_range && items.len() <= 64 && items.iter().all(|&item| item == items[0]) {
            return self.value(items[0]);
        }
        let index = self.id(index);
        let facts = |graph: &Graph| {
            graph
                .facts(table)
                .union(Facts::constant(f64::NAN).varying(facts.varying))
        };
        Value::of(self.intern(Node::Select { index, table }, facts))
    }

    /// A list as it is, or a selection among lists as a list of selections.
    pub fn as_list(&mut self, array: Id) -> Id {
        match self.node(array) {
            Node::List(_) => array,
            Node::Select { index, table } => {
                let rows = self.items(table).to_vec();
                let selections: Vec<_> = (0..self.items(rows[0]).len())
                    .map(|k| {
                        let column: Vec<_> = rows.iter().map(|&row| self.items(row)[k]).collect();
                        let column = self.list(&column);
                        self.select(self.value(index), column)
                    })
                    .collect();
                self.list_of(&selections)
            }
            _ => self.list(&[array]),
        }
    }

    /// Selects from a table with `map` applied to its items: once, for all who share the table.
    pub(crate) fn select_mapped(
        &mut self,
        index: Id,
        key: (Id, Unary, bool),
        mut map: impl FnMut(&mut Graph, Value) -> Value,
    ) -> Value {
        let mapped = self.mapped_tables.get(&key).copied().unwrap_or_else(|| {
            let items: Vec<_> = self
                .values(key.0)
                .into_iter()
                .map(|item| map(self, item))
                .collect();
            self.list_of(&items)
        });
        self.mapped_tables.insert(key, mapped);
        self.select(self.value(index), mapped)
    }

    /// For each position from 1 to `len`, the total weight of the pairs whose index is there.
    pub fn tally(&mut self, pairs: &[(Value, Value)], len: usize) -> Vec<Value> {
        // A few comparisons in SIMD lanes are faster than one scattered addition.
        if len > 4 && pairs.len() > 4 {
            let (indices, weights): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
            return self.call(Function::Tally, &[&indices, &weights], len);
        }
        let total = |position: usize| {
            let share = |&(index, weight): &(Value, Value)| {
                let is_here = self.binary(Binary::Equal, index, Value::constant(position as f64));
                self.multiply(is_here, weight)
            };
            let shares: Vec<_> = pairs.iter().map(share).collect();
            self.sum(shares)
        };
        (1..=len).map(total).collect()
    }

    /// Combines values with an associative operation, as a shallow tree.
    pub fn reduce(&mut self, operation: Binary, values: &[Value]) -> Option<Value> {
        // Short runs go left to right, so that cumulative products share their beginnings.
        if values.len() <= 32 {
            return values
                .iter()
                .copied()
                .reduce(|a, b| self.binary(operation, a, b));
        }
        let (left, right) = values.split_at(values.len().next_power_of_two() / 2);
        let (left, right) = (
            self.reduce(operation, left)?,
            self.reduce(operation, right)?,
        );
        Some(self.binary(operation, left, right))
    }

    pub fn call(
        &mut self,
        function: Function,
        arguments: &[&[Value]],
        results: usize,
    ) -> Vec<Value> {
        let lists: SmallVec<[Id; 4]> = arguments
            .iter()
            .map(|values| self.list_of(values))
            .collect();
        self.call_on_lists(function, &lists, results)
    }

    /// A call with one result, whose arguments are all scalars or one array.
    pub fn scalar_call(&mut self, function: Function, arguments: &[Value]) -> Value {
        let known: Option<SmallVec<[f64; 8]>> =
            arguments.iter().map(|value| value.known()).collect();
        let Some(known) = known else {
            return self.call(function, &[arguments], 1)[0];
        };
        let mut out = [0.0];
        function.apply(&[&known], &mut out);
        Value::constant(out[0])
    }

    pub fn call_on_lists(
        &mut self,
        function: Function,
        lists: &[Id],
        results: usize,
    ) -> Vec<Value> {
        let known = |&list: &Id| {
            self.items(list)
                .iter()
                .map(|&item| self.value(item).known())
                .collect()
        };
        if let Some(known) = lists.iter().map(known).collect::<Option<Vec<Vec<f64>>>>() {
            let mut out = vec![0.0; results];
            function.apply(
                &known.iter().map(Vec::as_slice).collect::<Vec<_>>(),
                &mut out,
            );
            return out.into_iter().map(Value::constant).collect();
        }
        if function == Function::LnDet
            && let Some(inverted) = self.inverse_of(lists[0])
        {
            return vec![-self.call_on_lists(function, &[inverted], 1)[0]];
        }
        let arguments = self.list(lists);
        let call = self.intern(
            Node::Call {
                function,
                arguments,
                results: results as u32,
            },
            |graph| {
                let facts = match function {
                    Function::Sort => graph.facts(arguments),
                    Function::Interpolate => graph.facts(lists[2]).whole(false),
                    Function::Rank | Function::Order => {
                        Facts::between(1.0, results as f64).whole(true)
                    }
                    Function::Cdf(_) => Facts::between(0.0, 1.0),
                    Function::Quantile(law) | Function::Draw(law) => {
                        Facts::ANY.whole(law.is_discrete() && law != Univariate::Pick)
                    }
                    Function::DrawArray(law) => Facts::ANY.whole(law.is_discrete()),
                    _ => Facts::ANY,
                };
                facts.varying(graph.facts(arguments).varying)
            },
        );
        (1..=results)
            .map(|k| Value::of(Id::new(call.index() + k)))
            .collect()
    }

    /// The matrix whose inverse `list` is.
    fn inverse_of(&self, list: Id) -> Option<Id> {
        let items = self.items(list);
        let Node::Item { call } = self.node(*items.first()?) else {
            return None;
        };
        let Node::Call {
            function: Function::Inverse,
            arguments,
            results,
        } = self.node(call)
        else {
            return None;
        };
        let whole = items
            .iter()
            .map(|item| item.index())
            .eq(call.index() + 1..=call.index() + results as usize);
        whole.then(|| self.items(arguments)[0])
    }

    pub fn library(&mut self, function: Library, x: Value) -> Value {
        self.unary(Unary::Library(function), x)
    }
}
