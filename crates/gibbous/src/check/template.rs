//! The user's model and data, made ready to have other data put in.

use std::collections::{BTreeMap, BTreeSet};

use gibbous_graph::{Element, Law, Model, Reach};
use gibbous_syntax::ast::{Relation, Statement};
use gibbous_syntax::{Array, Data, Source, parse_model};

use crate::Result;

/// Marks the copy of a variable that the `data` block keeps for itself.
const GIVEN: &str = ".as.given";

/// The elements of one variable that are observed.
#[derive(Clone)]
pub(super) struct Observed {
    pub(super) elements: Vec<usize>,
    /// No unknown is above any of them, so they can stay as they are.
    pub(super) is_covariate: bool,
    pub(super) largest: f64,
}

pub(super) struct Template<'a> {
    pub(super) real: &'a Model,
    /// Has the lines of the user's text. Its `data` block does not touch what is simulated.
    pub(super) source: Source,
    pub(super) data: Data,
    pub(super) observed: BTreeMap<String, Observed>,
    pub(super) seed: u64,
}

impl<'a> Template<'a> {
    pub(super) fn new(real: &'a Model, given: &Data, seed: u64) -> Result<Self> {
        let (mut observed, mut data) = (observed_in(real), given.clone());
        let source = real.source();
        let program = parse_model(source)?;
        let block = relations(&program.data);
        let computed: BTreeSet<_> = block.iter().map(|x| &x.target.name.text).collect();
        for (name, seen) in &mut observed {
            let Some(variable) = real.find_variable(name).map(|k| &real.variables()[k]) else {
                continue;
            };
            if let Some(array) = given.get(name).filter(|_| !block.is_empty()) {
                data.insert(format!("{name}{GIVEN}"), array.clone());
            }
            let mut values = match given.get(name) {
                Some(array) => array.values.clone(),
                None => vec![f64::NAN; variable.size()],
            };
            for element in (0..values.len()).filter(|_| computed.contains(name)) {
                if let Element::Number(x) = variable.element(element) {
                    values[element] = x;
                }
            }
            seen.elements.retain(|&element| !values[element].is_nan());
            let sizes = seen.elements.iter().map(|&element| values[element].abs());
            seen.largest = sizes.fold(1.0, f64::max);
            let dims = variable.dims().to_vec();
            data.insert(name, Array { dims, values });
        }

        let mut text = source.text().to_owned();
        if let (Some(first), Some(last)) = (program.data.first(), block.last()) {
            let start = match first {
                Statement::Relation(relation) => relation.span.start,
                Statement::Loop(each) => each.counter.span.start,
            };
            let range = start as usize..last.span.end as usize;
            let renamed = rename(&text[range.clone()], |word| observed.contains_key(word));
            text.replace_range(range, &renamed);
        }
        let source = Source::new(source.name(), text);
        Ok(Template {
            real,
            source,
            data,
            observed,
            seed,
        })
    }
}

fn observed_in(model: &Model) -> BTreeMap<String, Observed> {
    let mut observed = BTreeMap::new();
    let mut reach = Reach::default();
    for index in (0..model.factor_count()).filter(|&index| model.factor(index).is_observed) {
        let factor = model.factor(index);
        let variable = &model.variables()[factor.variable];
        let seen = (observed.entry(variable.name().to_owned())).or_insert(Observed {
            elements: Vec::new(),
            is_covariate: true,
            largest: 1.0,
        });
        let [first, last] = model.factor_corners(index);
        seen.elements.extend(variable.box_elements(first, last));
        if seen.is_covariate {
            reach.search_up(model, factor.arguments.iter().copied());
            seen.is_covariate = matches!(factor.law, Law::Scalar(_) | Law::Array(_))
                && reach.nodes.iter().all(|&node| model.slot(node).is_none());
        }
    }
    observed
}

/// In the order of the text.
pub(super) fn relations(statements: &[Statement]) -> Vec<&Relation> {
    let mut found = Vec::new();
    for statement in statements {
        match statement {
            Statement::Relation(relation) => found.push(relation),
            Statement::Loop(each) => found.extend(relations(&each.body)),
        }
    }
    found
}

fn rename(text: &str, is_chosen: impl Fn(&str) -> bool) -> String {
    let ends_word = |c: char| !(c.is_alphanumeric() || c == '.' || c == '_');
    let mut renamed = String::new();
    for piece in text.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        renamed.push_str(word);
        renamed.push_str(if is_chosen(word) { GIVEN } else { "" });
        renamed.push_str(&piece[word.len()..]);
    }
    renamed
}
