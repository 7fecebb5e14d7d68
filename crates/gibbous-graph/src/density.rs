//! Log densities as expressions: a factor becomes a few terms, its constraints among them.

use foldhash::HashMap;
use gibbous_expr::{Binary, Copier, Function, Graph, Id, Node, Symbols, Unary, Value};
use gibbous_math::{Domain, Multivariate, Real, Univariate};
use smallvec::SmallVec;

use crate::{Factor, Law};

fn require_at_least(graph: &mut Graph, x: Value, low: Value, terms: &mut Vec<Value>) {
    let holds = match (x.known(), low.known()) {
        (Some(x), Some(low)) => x >= low,
        (Some(x), None) => x >= graph.facts_of(low).high(),
        (None, Some(low)) => graph.facts_of(x).low() >= low,
        (None, None) => false,
    };
    if !holds {
        let margin = graph.subtract(x, low);
        terms.push(graph.unary(Unary::RequireNonNegative, margin));
    }
}

fn require_within(graph: &mut Graph, x: Value, domain: Domain, terms: &mut Vec<Value>) {
    // The formulas themselves fail where a positive parameter is exactly zero.
    if domain != Domain::Real {
        require_at_least(graph, x, Value::ZERO, terms);
    }
    if domain == Domain::Probability {
        require_at_least(graph, Value::ONE, x, terms);
    }
}

/// The lower and upper ends of a support, where it has them.
pub fn support(graph: &mut Graph, law: Univariate, parameters: &[Value]) -> [Option<Value>; 2] {
    let symbols = Symbols::new(graph);
    let (low, high) = law.support(&symbols.all(parameters));
    [low, high].map(|end| end.map(|end| end.value))
}

fn require_support(
    graph: &mut Graph,
    law: Univariate,
    x: Value,
    parameters: &[Value],
    terms: &mut Vec<Value>,
) {
    let [low, high] = support(graph, law, parameters);
    low.into_iter()
        .for_each(|low| require_at_least(graph, x, low, terms));
    high.into_iter()
        .for_each(|high| require_at_least(graph, high, x, terms));
}

fn require_valid(graph: &mut Graph, law: Univariate, parameters: &[Value], terms: &mut Vec<Value>) {
    for (&parameter, description) in parameters.iter().zip(law.parameters()) {
        require_within(graph, parameter, description.domain, terms);
    }
}

fn formula(
    graph: &mut Graph,
    law: Univariate,
    x: Value,
    parameters: &[Value],
    terms: &mut Vec<Value>,
) {
    require_valid(graph, law, parameters, terms);
    let symbols = Symbols::new(graph);
    let closed_form = law
        .formula(symbols.of(x), &symbols.all(parameters))
        .map(|formula| formula.value);
    terms.push(closed_form.unwrap_or_else(|| {
        graph.scalar_call(Function::LnDensity(law), &[&[x], parameters].concat())
    }));
}

/// `logdensity.foo(x, parameters..)`, which is minus infinity for any `x` outside the support.
pub(crate) fn ln_density_anywhere(
    graph: &mut Graph,
    law: Univariate,
    arguments: &[Value],
) -> Value {
    let (x, parameters) = (arguments[0], &arguments[1..]);
    let may_be_fractional = law.is_discrete() && !graph.facts_of(x).integer;
    if may_be_fractional || arguments.iter().all(|argument| argument.known().is_some()) {
        return graph.scalar_call(Function::LnDensity(law), arguments);
    }
    let (mut guards, mut terms) = (Vec::new(), Vec::new());
    require_support(graph, law, x, parameters, &mut guards);
    formula(graph, law, x, parameters, &mut terms);
    let (guard, inside) = (graph.sum(guards), graph.sum(terms));
    let is_inside = graph.binary(Binary::Equal, guard, Value::ZERO);
    graph.choose(is_inside, inside, Value::constant(f64::NEG_INFINITY))
}

/// The log of the probability between two inclusive bounds.
pub fn ln_mass(
    graph: &mut Graph,
    law: Univariate,
    bounds: [Value; 2],
    parameters: &[Value],
) -> Value {
    closed_ln_mass(graph, law, bounds, parameters).unwrap_or_else(|| {
        graph.scalar_call(Function::LnMass(law), &[&bounds, parameters].concat())
    })
}

fn closed_ln_mass(
    graph: &mut Graph,
    law: Univariate,
    bounds: [Value; 2],
    parameters: &[Value],
) -> Option<Value> {
    let [least, most] = support(graph, law, parameters);
    let (least, most) = (
        least.map_or(Some(f64::NEG_INFINITY), Value::known)?,
        most.map_or(Some(f64::INFINITY), Value::known)?,
    );
    let [from, to] = bounds.map(|bound| graph.facts_of(bound));
    let is_open = [from.high() <= least, to.low() >= most];
    let is_inside = [from, to].map(|facts| least <= facts.low() && facts.high() <= most);
    let symbols = Symbols::new(graph);
    let tail = |side: usize, upper| {
        law.tail_formula(symbols.of(bounds[side]), &symbols.all(parameters), upper)
    };
    let formula = match (is_open, is_inside) {
        ([true, true], _) => return Some(Value::ZERO),
        ([_, true], [true, _]) => tail(0, true)?,
        ([true, _], [_, true]) => tail(1, false)?,
        // Fixed numbers are better served by the scalar code, which picks the nearer tail.
        (_, [true, true])
            if bounds
                .iter()
                .chain(parameters)
                .any(|value| value.known().is_none()) =>
        {
            let above_low = tail(0, true)?;
            above_low + (tail(1, true)? - above_low).ln_1m_exp()
        }
        _ => return None,
    };
    Some(formula.value)
}

/// Adds the terms of a scalar factor, whose arguments `copier` has copied, with its value known
/// only to lie within `bounds`.
pub fn add_censored(
    copier: &mut Copier,
    factor: &Factor,
    law: Univariate,
    mut bounds: [Value; 2],
    terms: &mut Vec<Value>,
) {
    let parameters: Vec<_> = factor.parameters.iter().map(|&id| copier.get(id)).collect();
    let own = factor.bounds.map(|bounds| bounds.map(|id| copier.get(id)));
    let graph = &mut copier.target;
    require_valid(graph, law, &parameters, terms);
    if let Some(own) = own {
        bounds = [
            graph.binary(Binary::Max, bounds[0], own[0]),
            graph.binary(Binary::Min, bounds[1], own[1]),
        ];
        terms.extend((!factor.is_censored).then(|| -ln_mass(graph, law, own, &parameters)));
    }
    terms.push(ln_mass(graph, law, bounds, &parameters));
}

/// The weights of the `dcat` that `dmstate(state, time, rates)` is.
pub(crate) fn transition_probabilities(graph: &mut Graph, parameters: &[Id]) -> Id {
    let (state, time) = (
        graph.values(parameters[0])[0],
        graph.values(parameters[1])[0],
    );
    let scaled: Vec<_> = graph
        .values(parameters[2])
        .into_iter()
        .map(|rate| graph.multiply(rate, time))
        .collect();
    let (matrix, n) = (
        graph.call(Function::MatrixExp, &[&scaled], scaled.len()),
        scaled.len().isqrt(),
    );
    // Rounding can leave an impossible transition just below zero.
    let matrix: Vec<_> = matrix
        .into_iter()
        .map(|p| graph.binary(Binary::Max, p, Value::ZERO))
        .collect();
    let row = |i: usize| {
        matrix
            .iter()
            .copied()
            .skip(i)
            .step_by(n)
            .collect::<Vec<_>>()
    };
    let rows: Vec<_> = (0..n).map(|i| graph.list_of(&row(i))).collect();
    let table = graph.list(&rows);
    let selection = graph.select(state, table);
    graph.id(selection)
}

/// Turns factors into terms, remembering the tables that many of them share.
#[derive(Default)]
pub struct Densities {
    /// For each list of weights, the list of its log probabilities.
    normalised: HashMap<Id, Id>,
    /// For each list of such lists, its log probabilities of one category, or of all.
    by_category: HashMap<(Id, Option<usize>), Id>,
}

impl Densities {
    /// Adds the terms of a factor whose arguments `copier` has copied.
    ///
    /// An observed sum adds none: whatever moves its parts has to keep it.
    pub fn factor(&mut self, copier: &mut Copier, factor: &Factor, terms: &mut Vec<Value>) {
        if factor.is_absorbed {
            return;
        }
        let x = copier.get(factor.value);
        let parameters: SmallVec<[Value; 4]> =
            factor.parameters.iter().map(|&id| copier.get(id)).collect();
        let bounds = factor.bounds.map(|bounds| bounds.map(|id| copier.get(id)));
        let graph = &mut copier.target;
        match factor.law {
            Law::Scalar(law) => {
                require_support(graph, law, x, &parameters, terms);
                formula(graph, law, x, &parameters, terms);
                let Some([low, high]) = bounds else { return };
                require_at_least(graph, x, low, terms);
                require_at_least(graph, high, x, terms);
                if !factor.is_censored && law.is_proper() {
                    terms.push(-ln_mass(graph, law, [low, high], &parameters));
                }
            }
            Law::Array(law) => {
                let x = match x.node().map(|id| (id, graph.node(id))) {
                    Some((list, Node::List(_))) => graph.values(list),
                    _ => vec![x],
                };
                let arrays: SmallVec<[Id; 4]> =
                    parameters.iter().map(|&array| graph.id(array)).collect();
                self.array(graph, law, &x, &arrays, terms);
            }
            Law::Interval => interval(
                graph,
                x.offset as usize,
                parameters[0],
                parameters[1],
                terms,
            ),
            Law::Round => rounding(graph, x, parameters[0], parameters[1], terms),
            Law::Sum => {}
            Law::Potential => terms.push(parameters[0].scaled(x.offset)),
        }
    }

    pub(crate) fn array(
        &mut self,
        graph: &mut Graph,
        law: Multivariate,
        x: &[Value],
        arrays: &[Id],
        terms: &mut Vec<Value>,
    ) {
        if law == Multivariate::Categorical {
            return terms.push(self.categorical(graph, x[0], arrays[0]));
        }
        let parameters: Vec<_> = arrays.iter().map(|&array| graph.values(array)).collect();
        for (values, description) in parameters.iter().zip(law.parameters()) {
            values
                .iter()
                .for_each(|&value| require_within(graph, value, description.domain, terms));
        }
        let symbols = Symbols::new(graph);
        let parameters: Vec<_> = parameters
            .iter()
            .map(|values| symbols.all(values))
            .collect();
        let parameters: Vec<_> = parameters.iter().map(|values| &values[..]).collect();
        terms.extend(
            law.formula(&symbols.all(x), &parameters)
                .map(|formula| formula.value),
        );
    }

    /// One look-up in a shared table of log probabilities, however many categories there are.
    fn categorical(&mut self, graph: &mut Graph, x: Value, weights: Id) -> Value {
        let (index, rows) = match graph.node(weights) {
            Node::Select { index, table } => (graph.value(index), table),
            Node::List(_) => {
                let table = self.normalise(graph, weights);
                return graph.select(x, table);
            }
            // A fixed index that selects no row.
            _ => return Value::constant(f64::NAN),
        };
        let category = x.known().map(|x| x as usize - 1);
        let table = self
            .by_category
            .get(&(rows, category))
            .copied()
            .unwrap_or_else(|| {
                let mut entries = Vec::new();
                for row in graph.items(rows).to_vec() {
                    let row = self.normalise(graph, row);
                    entries.extend_from_slice(
                        category.map_or(graph.items(row), |k| &graph.items(row)[k..=k]),
                    );
                }
                graph.list(&entries)
            });
        self.by_category.insert((rows, category), table);
        let width = graph.items(graph.items(rows)[0]).len() as f64;
        let position = if category.is_some() {
            index
        } else {
            graph.add(index.shifted(-1.0).scaled(width), x)
        };
        graph.select(position, table)
    }

    fn normalise(&mut self, graph: &mut Graph, weights: Id) -> Id {
        *self.normalised.entry(weights).or_insert_with(|| {
            let (is_simplex, weights) = (graph.facts(weights).is_simplex, graph.values(weights));
            let total = if is_simplex {
                Value::ONE
            } else {
                graph.sum(weights.iter().copied())
            };
            let total = graph.cancel(total);
            let mut shared = vec![-graph.ln(total)];
            weights.iter().for_each(|&weight| {
                require_within(graph, weight, Domain::NonNegative, &mut shared)
            });
            let shared = graph.sum(shared);
            let normalised = |&weight: &Value| match graph.ln(weight) {
                ln if weight.is_zero() => ln,
                ln => graph.add(ln, shared),
            };
            let entries: Vec<_> = weights.iter().map(normalised).collect();
            graph.list_of(&entries)
        })
    }
}

/// Exactly `count` of the cut points lie strictly below `t`.
fn interval(graph: &mut Graph, count: usize, t: Value, cuts: Value, terms: &mut Vec<Value>) {
    let cuts = graph.id(cuts);
    let cuts = graph.values(cuts);
    if let Some(&below) = count.checked_sub(1).map(|k| &cuts[k]) {
        let margin = graph.subtract(t, below);
        terms.push(graph.unary(Unary::RequirePositive, margin));
    }
    if let Some(&above) = cuts.get(count) {
        require_at_least(graph, above, t, terms);
    }
    cuts.windows(2)
        .for_each(|pair| require_at_least(graph, pair[1], pair[0], terms));
}

fn rounding(graph: &mut Graph, rounded: Value, t: Value, digits: Value, terms: &mut Vec<Value>) {
    match digits.known() {
        // Ties have no probability, so two bounds say it all.
        Some(digits) if !graph.facts_of(t).integer => {
            let half = 0.5 * 10f64.powf(-digits);
            require_at_least(graph, t, rounded.shifted(-half), terms);
            require_at_least(graph, rounded.shifted(half), t, terms);
        }
        _ => {
            let computed = graph.scalar_call(Function::RoundTo, &[t, digits]);
            let agrees = graph.binary(Binary::Close, computed, rounded);
            terms.push(graph.unary(Unary::RequirePositive, agrees));
        }
    }
}
