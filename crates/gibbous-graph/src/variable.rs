//! Named arrays, and the shapes and names of their elements.

use gibbous_expr::Id;
use smallvec::SmallVec;

/// Extents, of which the first varies fastest.
pub type Dims = SmallVec<[usize; 4]>;

/// What an element of a variable is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Undefined,
    Number(f64),
    Node(Id),
}

/// A named array of data, unknowns and derived quantities.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub(crate) name: String,
    pub(crate) dims: Dims,
    /// Data and constant results; NaN elsewhere. Empty if there are none.
    pub(crate) numbers: Vec<f64>,
    /// Empty if no relation defines any element.
    pub(crate) cells: Vec<Cell>,
    pub(crate) is_defined_by_model: bool,
}

/// An element's node or, while the model is unrolled, the relation instance that will define it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell(u32);

impl Cell {
    pub(crate) const EMPTY: Cell = Cell(u32::MAX);
    const CLAIMED: u32 = 1 << 31;

    pub(crate) fn of(node: Id) -> Self {
        Cell(node.index() as u32)
    }

    pub(crate) fn node(self) -> Option<Id> {
        (self.0 < Self::CLAIMED).then(|| Id::new(self.0 as usize))
    }

    pub(crate) fn claimed_by(instance: u32) -> Self {
        Cell(Self::CLAIMED | instance)
    }

    pub(crate) fn claimant(self) -> Option<u32> {
        (self != Self::EMPTY && self.0 >= Self::CLAIMED).then_some(self.0 & !Self::CLAIMED)
    }
}

impl Variable {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn dims(&self) -> &[usize] {
        &self.dims
    }

    /// The number of elements, holes included.
    pub fn size(&self) -> usize {
        self.dims.iter().product()
    }

    /// False for what is only data.
    pub fn is_defined_by_model(&self) -> bool {
        self.is_defined_by_model
    }

    #[inline]
    pub fn element(&self, element: usize) -> Element {
        match (self.numbers.get(element), self.cells.get(element)) {
            (Some(&number), _) if !number.is_nan() => Element::Number(number),
            (_, cell) => cell
                .and_then(|cell| cell.node())
                .map_or(Element::Undefined, Element::Node),
        }
    }

    /// An element's position along each dimension, from 0.
    pub fn position(&self, mut element: usize) -> Dims {
        let along = |&extent: &usize| {
            let index = element % extent;
            element /= extent;
            index
        };
        self.dims.iter().map(along).collect()
    }

    /// As JAGS names it: `m[1,2]`, or a bare name for a variable of one element.
    pub fn element_name(&self, element: usize) -> String {
        self.box_name(element, element)
    }

    /// The name of the box with these corners, such as `m[1,2:4]`.
    pub fn box_name(&self, first: usize, last: usize) -> String {
        if self.size() == 1 {
            return self.name.clone();
        }
        let range = |(low, high): (usize, usize)| {
            if low == high {
                (low + 1).to_string()
            } else {
                format!("{}:{}", low + 1, high + 1)
            }
        };
        let ranges: Vec<_> = self
            .position(first)
            .into_iter()
            .zip(self.position(last))
            .map(range)
            .collect();
        format!("{}[{}]", self.name, ranges.join(","))
    }

    /// The elements of the box with these corners, in storage order.
    pub fn box_elements(&self, first: usize, last: usize) -> Vec<usize> {
        let corners = self.position(first).into_iter().zip(self.position(last));
        elements_of(&self.dims, corners.map(|(low, high)| low..high + 1))
    }
}

/// The elements at every combination of the positions along each dimension, in storage order.
pub fn elements_of(
    dims: &[usize],
    positions: impl Iterator<Item = impl Iterator<Item = usize>>,
) -> Vec<usize> {
    let (mut elements, mut stride) = (vec![0], 1);
    for (along, extent) in positions.zip(dims) {
        elements = along
            .flat_map(|index| elements.iter().map(move |element| element + index * stride))
            .collect();
        stride *= extent;
    }
    elements
}

/// The extents other than 1, which are all that tell shapes apart.
pub(crate) fn dropped(dims: &[usize]) -> Dims {
    dims.iter().copied().filter(|&extent| extent != 1).collect()
}

/// "a scalar", "a vector of length 3", "a 2 by 3 matrix".
pub(crate) fn describe_shape(dims: &[usize]) -> String {
    let dims = dropped(dims);
    let extents = dims
        .iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join(" by ");
    match dims.len() {
        0 => "a scalar".to_owned(),
        1 => format!("a vector of length {extents}"),
        2 => format!("a {extents} matrix"),
        _ => format!("a {extents} array"),
    }
}

/// "did you mean `x`?", if one of the names is near enough.
pub fn suggestion<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let distance = |name: &str| strsim::osa_distance(&wrong.to_lowercase(), &name.to_lowercase());
    let (distance, name) = names
        .into_iter()
        .filter(|&name| name != wrong)
        .map(|name| (distance(name), name))
        .min()?;
    (distance <= wrong.len() / 3).then(|| format!("did you mean `{name}`?"))
}
