//! The names of the coordinates of a target that is not a model.

use std::collections::HashMap;

use gibbous_graph::suggestion;
use gibbous_sampler::Namespace;
use gibbous_scan::{Range, Selector, parse_selectors};
use gibbous_syntax::Error;

/// Names such as `a` and `x[2,1]`. As in a model, `x` and `x[,1]` then stand for several.
#[derive(Clone, Debug)]
pub(super) struct Labels {
    labels: Vec<Selector>,
    by_text: HashMap<String, u32>,
    by_variable: HashMap<String, Vec<u32>>,
}

impl Labels {
    /// Fails unless the names differ, and a scan can spell each.
    pub(super) fn new(names: &[impl AsRef<str>]) -> Result<Labels, String> {
        let mut all = Labels {
            labels: Vec::new(),
            by_text: HashMap::new(),
            by_variable: HashMap::new(),
        };
        for (node, name) in (0..).zip(names.iter().map(AsRef::as_ref)) {
            let label = parse_selectors(name)
                .ok()
                .and_then(|mut parsed| parsed.pop().filter(|_| parsed.is_empty()))
                .filter(is_element)
                .ok_or_else(|| {
                    format!("a scan cannot spell the name {name:?}: use names like a.1 or x[1,2]")
                })?;
            if all.by_text.insert(label.to_string(), node).is_some() {
                return Err(format!("the name `{label}` is given twice"));
            }
            let fellows = all.by_variable.entry(label.name.clone()).or_default();
            if let Some(other) = fellows.first().map(|&first| &all.labels[first as usize])
                && ranges(other).len() != ranges(&label).len()
            {
                return Err(format!(
                    "`{other}` and `{label}` have different numbers of indices"
                ));
            }
            fellows.push(node);
            all.labels.push(label);
        }
        Ok(all)
    }

    pub(super) fn len(&self) -> usize {
        self.labels.len()
    }
}

fn ranges(selector: &Selector) -> &[Range] {
    selector.indices.as_deref().unwrap_or_default()
}

fn is_element(selector: &Selector) -> bool {
    let is_one = |range: &Range| matches!(range, Range::Span(first, last) if first == last);
    ranges(selector).iter().all(is_one)
}

fn covers(selector: &Selector, label: &Selector) -> bool {
    let within = |pair: (&Range, &Range)| match pair {
        (Range::Span(first, last), Range::Span(index, _)) => first <= index && index <= last,
        _ => true,
    };
    selector.indices.as_ref().is_none_or(|asked| {
        asked.len() == ranges(label).len() && asked.iter().zip(ranges(label)).all(within)
    })
}

impl Namespace for Labels {
    fn nodes(&self) -> Vec<u32> {
        (0..self.labels.len() as u32).collect()
    }

    fn select(&self, selector: &Selector) -> Result<Vec<u32>, Error> {
        if let Some(&node) = self.by_text.get(&selector.to_string()) {
            return Ok(vec![node]);
        }
        let fellows = self.by_variable.get(&selector.name).into_iter().flatten();
        let is_covered = |&node: &u32| covers(selector, &self.labels[node as usize]);
        let nodes: Vec<_> = fellows.copied().filter(is_covered).collect();
        if nodes.is_empty() {
            let error = Error::new(format!("the target has no coordinate `{selector}`"));
            let help = suggestion(&selector.name, self.by_variable.keys().map(String::as_str));
            return Err(help.into_iter().fold(error, Error::help));
        }
        Ok(nodes)
    }

    fn selectors(&self, nodes: &[u32]) -> Vec<Selector> {
        let labels = || nodes.iter().map(|&node| &self.labels[node as usize]);
        let mut counts: HashMap<&str, usize> = HashMap::new();
        labels().for_each(|label| *counts.entry(&label.name).or_default() += 1);
        let mut selectors = Vec::new();
        for label in labels() {
            // A whole variable is named at its first element, and forgotten.
            match counts.get(&label.name[..]) {
                Some(&count) if count == self.by_variable[&label.name].len() => {
                    counts.remove(&label.name[..]);
                    selectors.push(Selector {
                        name: label.name.clone(),
                        indices: None,
                    });
                }
                Some(_) => selectors.push(label.clone()),
                None => {}
            }
        }
        selectors
    }
}
