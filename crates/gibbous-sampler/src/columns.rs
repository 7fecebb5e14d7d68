//! Choosing what a run records.

use foldhash::HashSet;
use gibbous_expr::{Function, Id, Node};
use gibbous_graph::{Element, Model, Reach};
use gibbous_scan::Selector;
use gibbous_syntax::Error;

use crate::select::{is_top_level, select};

/// With no monitors named, arrays with more latent elements than this are left out.
const LARGEST_DEFAULT: usize = 100;
/// Derived quantities are kept by default up to this size.
const LARGEST_DERIVED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    Node(Id),
    Number(f64),
    Deviance,
    LnDensity,
}

/// One scalar that a run records.
#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    /// False for what is recorded only so that the verdict can watch it.
    pub is_monitored: bool,
    pub(crate) quantity: Quantity,
}

/// The columns of a run.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub columns: Vec<Column>,
    /// Large latent arrays that the default leaves out, with their numbers of unknowns.
    pub left_out: Vec<(String, usize)>,
    seen: HashSet<(usize, usize)>,
    /// What goes into `sort`, whose labels mean nothing, and what comes out.
    unsorted: HashSet<Id>,
    sorted: HashSet<Id>,
}

impl Columns {
    /// The selected elements or, if there are no selectors, the parameters; then the watched ones.
    pub fn choose(model: &Model, selectors: &[Selector]) -> Result<Columns, Error> {
        let mut chosen = Columns::default();
        chosen.find_sorted(model);
        for selector in selectors {
            if selector.name == "deviance" && model.find_variable("deviance").is_none() {
                if !chosen
                    .columns
                    .iter()
                    .any(|column| column.quantity == Quantity::Deviance)
                {
                    chosen.columns.push(Column {
                        name: selector.name.clone(),
                        is_monitored: true,
                        quantity: Quantity::Deviance,
                    });
                }
                continue;
            }
            let (variable, elements) = select(model, selector)?;
            if elements
                .iter()
                .all(|&element| model.variables()[variable].element(element) == Element::Undefined)
            {
                let why = if model.variables()[variable].is_defined_by_model() {
                    "nothing defines it"
                } else {
                    "it is only data"
                };
                return Err(Error::new(format!(
                    "`{selector}` cannot be monitored: {why}"
                )));
            }
            elements
                .into_iter()
                .for_each(|element| chosen.add(model, variable, element, true));
        }
        let mut unknowns = vec![Vec::new(); model.variables().len()];
        (0..model.unknowns().len() as u32)
            .for_each(|slot| unknowns[model.prior(slot).variable].push(slot));
        if selectors.is_empty() {
            chosen.add_parameters(model, &unknowns);
        }
        chosen.add_watched(model);
        Ok(chosen)
    }

    /// The exchangeable nodes that go into a `sort`.
    pub(crate) fn unsorted(model: &Model) -> HashSet<Id> {
        let mut columns = Columns::default();
        columns.find_sorted(model);
        columns.unsorted
    }

    fn find_sorted(&mut self, model: &Model) {
        let graph = model.graph();
        for id in (0..graph.len()).map(Id::new) {
            let Node::Call {
                function: Function::Sort,
                arguments,
                results,
            } = graph.node(id)
            else {
                continue;
            };
            let inputs = graph.items(graph.items(arguments)[0]);
            let prior_of = |input: Id| {
                let prior = model.prior(model.slot(input)?);
                prior
                    .is_informative
                    .then(|| (prior.law, &prior.arguments[1..]))
            };
            if inputs
                .iter()
                .all(|&input| prior_of(input).is_some() && prior_of(input) == prior_of(inputs[0]))
            {
                self.unsorted.extend(inputs);
                self.sorted
                    .extend((1..=results as usize).map(|k| Id::new(id.index() + k)));
            }
        }
    }

    fn add(&mut self, model: &Model, variable: usize, element: usize, is_monitored: bool) {
        let array = &model.variables()[variable];
        let quantity = match array.element(element) {
            Element::Undefined => return,
            Element::Number(number) => Quantity::Number(number),
            Element::Node(node) => Quantity::Node(node),
        };
        if self.seen.insert((variable, element)) {
            self.columns.push(Column {
                name: array.element_name(element),
                is_monitored,
                quantity,
            });
        }
    }

    /// The unknowns, and the small derived quantities that only a reader can be meant to use.
    fn add_parameters(&mut self, model: &Model, unknowns: &[Vec<u32>]) {
        let mut feeding = Reach::default();
        feeding.search_up(
            model,
            model
                .informative_factors()
                .flat_map(|index| model.factor(index).arguments)
                .copied(),
        );
        let mut order: Vec<_> = (0..unknowns.len())
            .filter(|&index| model.variables()[index].is_defined_by_model())
            .collect();
        order.sort_by_key(|&index| model.variables()[index].name());
        for index in order {
            let (variable, slots) = (&model.variables()[index], &unknowns[index]);
            let is_latent = |&slot: &u32| !is_parameter(model, slot);
            if slots.len() > LARGEST_DEFAULT && slots.iter().any(is_latent) {
                self.left_out
                    .push((variable.name().to_owned(), slots.len()));
            } else if !slots.is_empty()
                || variable.size() <= LARGEST_DERIVED
                || model.unknowns().is_empty()
            {
                let is_wanted = |&element: &usize| match variable.element(element) {
                    Element::Node(node) if self.unsorted.contains(&node) => false,
                    Element::Node(node) => {
                        !slots.is_empty() || !feeding.contains(node) || self.sorted.contains(&node)
                    }
                    _ => model.unknowns().is_empty(),
                };
                let wanted: Vec<_> = (0..variable.size()).filter(is_wanted).collect();
                wanted
                    .into_iter()
                    .for_each(|element| self.add(model, index, element, true));
            }
        }
    }

    /// Redrawn quantities can look well mixed above a stuck scale, so the verdict sees these too.
    fn add_watched(&mut self, model: &Model) {
        for (index, variable) in model
            .variables()
            .iter()
            .enumerate()
            .filter(|(_, variable)| variable.size() <= LARGEST_DEFAULT)
        {
            for element in 0..variable.size() {
                let Element::Node(node) = variable.element(element) else {
                    continue;
                };
                let is_own = |slot: u32| {
                    model.prior(slot).variable == index
                        && model.unknowns()[slot as usize].element as usize == element
                };
                let is_watched = model
                    .slot(node)
                    .is_some_and(|slot| is_own(slot) && is_parameter(model, slot))
                    && !self.unsorted.contains(&node);
                if is_watched || self.sorted.contains(&node) {
                    self.add(model, index, element, false);
                }
            }
        }
        if (0..model.unknowns().len() as u32).any(|slot| model.prior(slot).is_informative) {
            self.columns.push(Column {
                name: "log density".to_owned(),
                is_monitored: false,
                quantity: Quantity::LnDensity,
            });
        }
    }
}

/// Whether an unknown is continuous, shapes the posterior and has a fixed prior.
fn is_parameter(model: &Model, slot: u32) -> bool {
    let unknown = model.unknowns()[slot as usize];
    model.prior(slot).is_informative
        && !model.graph().facts(unknown.node).integer
        && is_top_level(model, unknown.factor)
}
