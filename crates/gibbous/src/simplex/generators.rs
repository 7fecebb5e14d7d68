//! A Cayley graph from a JSON list of permutations.

use gibbous_simplex::Graph;
use gibbous_syntax::Source;
use serde_json::Value;

use crate::{Error, Result};

const FORM: &str =
    r#"write {"generators": [[2, 3, 1], [3, 1, 2]]}, each listing the images of 1, 2, ..."#;

pub(super) fn read(source: &Source) -> Result<Graph> {
    let name = source.name();
    let fault = |cause: String| Error::target(format!("in `{name}`, {cause}"));
    let file: Value = serde_json::from_str(source.text())
        .map_err(|cause| fault(format!("the JSON is not valid: {cause}")))?;
    let lists = (file.get("generators").unwrap_or(&file).as_array())
        .ok_or_else(|| fault(format!("there is no list of generators: {FORM}")))?;
    let mut generators = Vec::new();
    for (list, number) in lists.iter().zip(1..) {
        generators.push(whole_numbers(list).ok_or_else(|| {
            fault(format!(
                "generator {number} is not a list of whole numbers: {FORM}"
            ))
        })?);
    }
    // Points count from 0 if any is 0.
    let first = usize::from(!generators.iter().flatten().any(|&image| image == 0));
    generators
        .iter_mut()
        .flatten()
        .for_each(|image| *image -= first);
    Graph::cayley(name, &generators).map_err(|cause| fault(cause.to_string()))
}

fn whole_numbers(list: &Value) -> Option<Vec<usize>> {
    let whole = |value: &Value| {
        let number = value.as_f64().filter(|x| *x >= 0.0 && x.fract() == 0.0)?;
        Some(number as usize)
    };
    list.as_array()?.iter().map(whole).collect()
}
