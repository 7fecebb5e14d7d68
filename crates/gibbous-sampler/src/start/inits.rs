//! The initial values that a user gives.

use gibbous_graph::{Element, Model};
use gibbous_math::Readable;
use gibbous_syntax::{Data, Error};

/// A value for each unknown; NaN where none is given. Names that the model lacks are passed over.
pub(super) fn given_values(model: &Model, inits: Option<&Data>) -> Result<Vec<f64>, Error> {
    let mut given = vec![f64::NAN; model.unknowns().len()];
    let Some(inits) = inits else { return Ok(given) };
    for (index, variable) in model.variables().iter().enumerate() {
        let name = variable.name();
        if let Some(error) = inits.unusable(name) {
            return Err(error.clone());
        }
        let Some(array) = inits.get(name).filter(|_| !variable.dims().is_empty()) else {
            continue;
        };
        let long = |dims: &[usize]| {
            dims.iter()
                .filter(|&&extent| extent != 1)
                .map(usize::to_string)
                .collect::<Vec<_>>()
        };
        if long(&array.dims) != long(variable.dims()) {
            let shape = |dims| {
                if long(dims).is_empty() {
                    "1".to_owned()
                } else {
                    long(dims).join(" by ")
                }
            };
            let (theirs, ours) = (shape(&array.dims), shape(variable.dims()));
            return Err(Error::new(format!(
                "the initial values of `{name}` have size {theirs}, but in the model it has size {ours}"
            )));
        }
        for (element, &value) in array
            .values
            .iter()
            .enumerate()
            .filter(|(_, value)| !value.is_nan())
        {
            let slot = match variable.element(element) {
                // Templates often fill whole arrays, holes and structural zeros included.
                Element::Undefined => continue,
                Element::Number(fixed) if fixed == value => continue,
                Element::Number(_) => None,
                Element::Node(node) => model
                    .slot(node)
                    .filter(|&slot| model.prior(slot).variable == index),
            };
            let Some(slot) = slot else {
                let (name, value) = (variable.element_name(element), Readable(value));
                return Err(Error::new(format!("`{name}` has the initial value {value}, but it is data or is computed with `<-`"))
                    .help("only unknowns take initial values: leave it out, or make it NA"));
            };
            given[slot as usize] = value;
        }
    }
    Ok(given)
}
