//! A switched field's normal factors, as functions of all that lies outside it.

use foldhash::HashMap;
use gibbous_expr::{Copier, Facts, Graph, Id, Memory, Program, Value};
use gibbous_graph::{Densities, Model};

use super::switches::{Sorted, Switch};
use crate::algebra::{Fidelity, Quadratic, Refusal, Separator};
use crate::block::chart::{FIRST_COORDINATE, compile};

/// A multiple of one of the program's outputs. Cross-products of data share one output, so a new
/// value of the scales costs nothing for each of them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Number {
    output: u32,
    pub(super) scale: f64,
}

impl Number {
    #[inline]
    pub(super) fn at(self, outputs: &[f64]) -> f64 {
        self.scale * outputs[self.output as usize]
    }
}

/// The shared factors with every gate open, and what each setting of a switch adds to them.
pub(super) struct Regression {
    program: Program,
    /// Of the shared factors, at a point of the field.
    density: Program,
    pub(super) constant: Number,
    pub(super) shifts: Vec<Number>,
    precision: Vec<Number>,
    /// By setting and switch: the log density of its own factors.
    pub(super) ln_weights: [Vec<Number>; 2],
    /// By setting and switched coordinate: the mean and the precision of its prior.
    pub(super) priors: [Vec<[Number; 2]>; 2],
}

/// The values that the program puts out. The first is 1.
struct Outputs {
    values: Vec<Value>,
    places: HashMap<Id, u32>,
}

impl Outputs {
    fn number(&mut self, graph: &mut Graph, value: Value) -> Number {
        let (node, scale) = match value.node() {
            None => {
                return Number {
                    output: 0,
                    scale: value.offset,
                };
            }
            Some(node) if value.offset == 0.0 => (node, value.scale),
            Some(_) => (graph.id(value), 1.0),
        };
        let output = *self.places.entry(node).or_insert_with(|| {
            self.values.push(Value::of(node));
            self.values.len() as u32 - 1
        });
        Number { output, scale }
    }
}

/// Copies the arguments of some factors with each switch at a setting, and the field varying.
fn copy_at<'a>(
    model: &'a Model,
    target: Graph,
    factors: impl Iterator<Item = u32>,
    (switches, slots): (&[Switch], &[u32]),
    setting: impl Fn(&Switch) -> usize,
) -> Copier<'a> {
    let fixed: HashMap<_, _> = switches
        .iter()
        .map(|switch| (switch.slot, switch.low + setting(switch) as f64))
        .collect();
    let coordinates: HashMap<u32, u32> = slots.iter().copied().zip(FIRST_COORDINATE..).collect();
    let mut copier = Copier::onto(model.graph(), target);
    let roots = factors.flat_map(|index| model.factor(index).arguments);
    copier.copy(roots.copied(), &mut |graph: &mut Graph, node, slot| match (
        fixed.get(&slot),
        coordinates.get(&slot),
    ) {
        (Some(&value), _) => Value::constant(value),
        (_, Some(&coordinate)) => Value::of(graph.input(coordinate, Facts::ANY.varying(true))),
        _ => Value::of(graph.input(slot, model.graph().facts(node))),
    });
    copier
}

impl Regression {
    /// `slots` are the field's, with the switches' coefficients first and in their order.
    pub(super) fn new(
        model: &Model,
        switches: &[Switch],
        slots: &[u32],
        sorted: &Sorted,
    ) -> Result<Regression, Refusal> {
        let shared = sorted.shared.iter().copied();
        let target = Graph::with_capacity(6 * shared.len());
        let mut copier = copy_at(model, target, shared.clone(), (switches, slots), |switch| {
            switch.on
        });
        let (mut densities, mut separator, mut terms) =
            (Densities::default(), Separator::keeping_fixed(), Vec::new());
        for index in shared {
            let start = terms.len();
            densities.factor(&mut copier, &model.factor(index), &mut terms);
            terms[start..]
                .iter()
                .for_each(|&term| separator.add(&mut copier.target, term, 0, index));
        }
        let mut graph = copier.target;
        let (varying, fixed) = separator.finish(&mut graph);
        let quadratic = Quadratic::of(&mut graph, &varying, Fidelity::WithConstant)?;
        let total = graph.sum(terms.drain(..));
        let density = compile(&mut graph, &[total]);

        let mut outputs = Outputs {
            values: vec![Value::ONE],
            places: HashMap::default(),
        };
        let constant = graph.sum(
            fixed
                .iter()
                .map(|&(_, total)| total)
                .chain([quadratic.constant]),
        );
        let constant = outputs.number(&mut graph, constant);
        let (n, place) = (slots.len(), |slot: u32| (slot - FIRST_COORDINATE) as usize);
        let (mut shifts, mut precision) =
            (vec![Number::default(); n], vec![Number::default(); n * n]);
        for (slot, shift) in quadratic.shift {
            shifts[place(slot)] = outputs.number(&mut graph, shift);
        }
        for ((row, column), entry) in quadratic.precision {
            let entry = outputs.number(&mut graph, entry);
            precision[place(row) * n + place(column)] = entry;
            precision[place(column) * n + place(row)] = entry;
        }

        let (mut ln_weights, mut priors) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
        let coefficients = || {
            switches
                .iter()
                .flat_map(|switch| &switch.coefficients)
                .map(|&(node, _)| node)
        };
        for setting in 0..2 {
            let factors = sorted.own.iter().flatten().copied().chain(coefficients());
            let mut copier = copy_at(model, graph, factors, (switches, slots), |_| setting);
            for own in &sorted.own {
                own.iter().for_each(|&index| {
                    densities.factor(&mut copier, &model.factor(index), &mut terms)
                });
                let total = copier.target.sum(terms.drain(..));
                ln_weights[setting].push(outputs.number(&mut copier.target, total));
            }
            for node in coefficients() {
                let parameters = [0, 1].map(|k| copier.get(model.factor(node).parameters[k]));
                priors[setting]
                    .push(parameters.map(|value| outputs.number(&mut copier.target, value)));
            }
            graph = copier.target;
        }
        let program = compile(&mut graph, &outputs.values);
        Ok(Regression {
            program,
            density,
            constant,
            shifts,
            precision,
            ln_weights,
            priors,
        })
    }

    #[inline]
    pub(super) fn precision_row(&self, coordinate: usize) -> &[Number] {
        let n = self.shifts.len();
        &self.precision[coordinate * n..][..n]
    }

    pub(super) fn reads(&self) -> impl Iterator<Item = u32> + '_ {
        self.program
            .reads()
            .iter()
            .chain(self.density.reads())
            .copied()
    }

    pub(super) fn cost(&self) -> f64 {
        self.program.cost().prepare
    }

    /// Sets the `outputs` that [`Number`]s refer to.
    pub(super) fn evaluate(&self, values: &[f64], memory: &mut Memory, outputs: &mut Vec<f64>) {
        let memory = memory.at_least(self.program.memory_len());
        self.program.prepare(values, memory);
        outputs.clear();
        outputs.extend(self.program.outputs(memory, 0));
    }

    /// Of the shared factors, computed from the residuals.
    pub(super) fn ln_density(&self, values: &[f64], point: &[f64], memory: &mut Memory) -> f64 {
        let memory = memory.at_least(self.density.memory_len());
        self.density.prepare(values, memory);
        self.density.evaluate(point, memory);
        self.density.output(memory, 0)
    }
}
