//! The Cayley graph of a permutation group.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::{Edges, Graph, MOST_EDGES, Shape, check_size};
use crate::{Error, Result};

const MOST_ELEMENTS: usize = 1 << 19;
/// Bounds the order times the points permuted, which is the memory.
const MOST_ENTRIES: usize = 1 << 26;
/// Bounds that times the generators, which is the time.
const MOST_WORK: usize = 1 << 30;

pub(super) struct Group {
    /// From the identity outwards.
    elements: Vec<Rc<[u16]>>,
    ends: Vec<[u32; 2]>,
}

impl Graph {
    /// The Cayley graph of the group that these permutations generate. Each lists the images of
    /// `0..k`. They must be distinct, leave out the identity, and include their inverses.
    ///
    /// Vertex 0 is the identity, and the rest follow in breadth-first order.
    pub fn cayley(name: impl Into<String>, generators: &[Vec<usize>]) -> Result<Self> {
        let name = name.into();
        Ok(Group::generate(&name, generators)?.into_graph(name))
    }
}

impl Group {
    pub(super) fn generate(name: &str, generators: &[Vec<usize>]) -> Result<Self> {
        let points = generators.first().map_or(0, Vec::len);
        check_size(name, points, 0, u16::MAX.into(), "points")?;
        check_generators(generators).map_err(Error::Graph)?;
        let most = MOST_ELEMENTS
            .min(2 * MOST_EDGES / generators.len())
            .min(MOST_ENTRIES / points)
            .min(MOST_WORK / points / generators.len());

        let identity: Rc<[u16]> = (0..points as u16).collect();
        let mut numbers = HashMap::from_iter([(identity.clone(), 0)]);
        let (mut elements, mut ends) = (vec![identity], Vec::new());
        let mut product = vec![0; points];
        let mut from = 0;
        while let Some(element) = elements.get(from as usize).cloned() {
            for generator in generators {
                for (image, &point) in product.iter_mut().zip(generator) {
                    *image = element[point];
                }
                let to = numbers.get(&product[..]).copied().unwrap_or_else(|| {
                    let (new, number) = (Rc::<[u16]>::from(&product[..]), elements.len() as u32);
                    numbers.insert(new.clone(), number);
                    elements.push(new);
                    number
                });
                // The inverse generator gives the same edge from its other end.
                if from < to {
                    ends.push([from, to]);
                }
            }
            check_size(name, elements.len(), 2, most, "group elements")?;
            from += 1;
        }
        Ok(Self { elements, ends })
    }

    pub(super) fn fixed_points(&self) -> Vec<usize> {
        let count = |images: &Rc<[u16]>| images.iter().zip(0..).filter(|&(&a, b)| a == b).count();
        self.elements.iter().map(count).collect()
    }

    pub(super) fn into_graph(self, name: String) -> Graph {
        let size = self.elements.len();
        Graph::new(name, size, Edges::Equal(self.ends), Shape::Cayley)
    }
}

fn check_generators(generators: &[Vec<usize>]) -> std::result::Result<(), String> {
    let points = generators.first().ok_or("there are no generators")?.len();
    let (mut seen, mut inverses) = (HashSet::default(), Vec::new());
    for (images, number) in generators.iter().zip(1..) {
        let fault = match inverse(images) {
            _ if images.len() != points => {
                format!(
                    "permutes {} points, but the first permutes {points}",
                    images.len()
                )
            }
            None => "is not a permutation: each point must appear exactly once".to_owned(),
            _ if images.is_sorted() => "is the identity, which gives no edge".to_owned(),
            _ if !seen.insert(images) => "repeats an earlier one".to_owned(),
            Some(inverse) => {
                inverses.push(inverse);
                continue;
            }
        };
        return Err(format!("generator {number} {fault}"));
    }
    match inverses.iter().position(|inverse| !seen.contains(inverse)) {
        Some(index) => Err(format!(
            "the generators are not symmetric: the inverse of generator {} is not among them",
            index + 1
        )),
        None => Ok(()),
    }
}

fn inverse(images: &[usize]) -> Option<Vec<usize>> {
    let mut inverse = vec![None; images.len()];
    for (point, &image) in images.iter().enumerate() {
        *inverse.get_mut(image)? = Some(point);
    }
    inverse.into_iter().collect()
}
