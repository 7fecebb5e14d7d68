//! The vertices that an edge list names.

use std::collections::HashMap;

use gibbous_syntax::{Error, Field, Reading, Source};
use unicode_normalization::UnicodeNormalization;

/// `3.0`, `3E+00` and `3` are one vertex, since spreadsheets turn one into another.
pub(super) fn label(field: &Field) -> String {
    match field.reading {
        Reading::Number(value, _)
            if value.fract() == 0.0 && value.abs() < 1e15 && field.text.parse::<i64>().is_err() =>
        {
            value.to_string()
        }
        _ => field.text.clone(),
    }
}

/// Numbered in order of appearance.
#[derive(Default)]
pub(super) struct Vertices<'a> {
    numbers: HashMap<String, usize>,
    /// The first mention of each, and whether it is the only one.
    mentions: Vec<(&'a Field, bool)>,
}

impl<'a> Vertices<'a> {
    pub(super) fn number(&mut self, field: &'a Field) -> usize {
        let number = *self
            .numbers
            .entry(label(field))
            .or_insert(self.mentions.len());
        match self.mentions.get_mut(number) {
            Some(mention) => mention.1 = false,
            None => self.mentions.push((field, true)),
        }
        number
    }

    pub(super) fn contains(&self, field: &Field) -> bool {
        self.numbers.contains_key(&label(field))
    }

    /// A slip in one cell would add a vertex and leave the graph connected, so nothing else would
    /// show it.
    pub(super) fn check_spelling(&self, source: &Source) -> Result<(), Error> {
        let words: Vec<_> = self
            .mentions
            .iter()
            .filter(|(field, _)| !field.reading.is_number())
            .collect();
        if let [(field, true)] = words[..]
            && self.mentions.len() > 2
        {
            let fault = format!(
                "`{}` is not a number, as all other vertices are",
                field.excerpt()
            );
            return Err(Error::new(fault).at(source, field.span));
        }
        let mut spellings = HashMap::new();
        for (field, is_lone) in words {
            let mut plain: String = field.text.nfkc().collect();
            // Short labels such as `a` and `A` often differ on purpose.
            if plain.len() > 2 {
                plain = plain.trim_end_matches('.').to_lowercase();
            }
            if let Some((other, is_other_lone)) = spellings.insert(plain, (field, *is_lone))
                && (*is_lone || is_other_lone)
            {
                let (first, second) = (other.excerpt(), field.excerpt());
                let fault = format!("`{first}` and `{second}` look like one vertex");
                let help = match other.text.nfkc().eq(field.text.nfkc()) {
                    true => "Unicode encodes them differently: copy one over the other",
                    false => "spell them alike if they are, and less alike if they are not",
                };
                return Err(Error::new(fault).at(source, field.span).help(help));
            }
        }
        Ok(())
    }

    /// If all the labels are whole numbers, the vertices are renumbered in their order.
    pub(super) fn into_labels(self, edges: &mut [(usize, usize, f64)]) -> Vec<String> {
        let mut vertices: Vec<_> = self.numbers.into_iter().collect();
        let are_numbers = vertices
            .iter()
            .all(|(label, _)| label.parse::<i64>().is_ok());
        vertices.sort_by_cached_key(|(label, number)| {
            (label.parse::<i64>().ok().filter(|_| are_numbers), *number)
        });
        let mut places = vec![0; vertices.len()];
        for (place, (_, number)) in vertices.iter().enumerate() {
            places[*number] = place;
        }
        for (i, j, _) in edges {
            (*i, *j) = (places[*i], places[*j]);
        }
        vertices.into_iter().map(|(label, _)| label).collect()
    }
}
