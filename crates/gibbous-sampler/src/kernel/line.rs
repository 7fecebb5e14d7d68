//! The curves that slice sampling moves along.
//!
//! Each is the orbit of the present point under a one-parameter group, so sampling the parameter
//! from the density times the Jacobian leaves the target invariant (Liu and Sabatti 2000,
//! Biometrika 87, 353-369).

use std::sync::Arc;

use gibbous_graph::Law;
use gibbous_math::{Pair, Space, Stream, Univariate};

use super::lattice::{Direction, Lattice};
use crate::site::{Row, Structure};

/// A way to move a site. Numbers are places within its lane.
#[derive(Clone, Debug)]
pub(crate) enum Move {
    Add(u32),
    AddWhole(u32),
    /// For positive unknowns, whose scale can wander over many orders of magnitude.
    Multiply(u32),
    /// For probabilities, whose density may be unbounded at 0 and 1.
    MultiplyOdds(u32),
    /// Redivides the total of a member of a simplex and a random other.
    Share {
        members: Arc<[u32]>,
        first: u32,
    },
    Along {
        lattice: Arc<Lattice>,
        first: u32,
    },
    /// Adds a multiple of one row of a symmetric matrix to another, and likewise the columns.
    Shear {
        matrix: Arc<[u32]>,
        row: u32,
        from: u32,
    },
    /// Multiplies a row and its column.
    Stretch {
        matrix: Arc<[u32]>,
        row: u32,
    },
}

/// The random choices of one move.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    partner: usize,
    /// Where in its unit cell a whole position is taken to be.
    fraction: f64,
    direction: Direction,
    /// The places that gain and lose, if the direction only moves an amount between two.
    transfer: Option<[usize; 2]>,
}

/// Where a parameter value leads.
pub(super) enum Placed {
    /// To a new point, with the log of the Jacobian.
    Inside(f64),
    Outside,
    Unmoved,
}

/// Whole unknowns may reach their bounds and real ones may not.
#[inline]
fn is_within(x: f64, bounds: &[f64], place: usize, whole: bool) -> bool {
    let (low, high) = (bounds[2 * place], bounds[2 * place + 1]);
    if whole {
        low <= x && x <= high
    } else {
        low < x && x < high
    }
}

impl Move {
    /// Moves that together can take a site anywhere in its support.
    pub(crate) fn for_site(structure: &Structure, site: &[u32]) -> Vec<Move> {
        let model = structure.model;
        let slots = structure.slots(site);
        let places: foldhash::HashMap<u32, u32> = slots.iter().copied().zip(0..).collect();
        let facts = |slot: u32| model.graph().facts(model.unknowns()[slot as usize].node);
        let (mut moves, mut tied, mut tie_rows) =
            (Vec::new(), Vec::new(), structure.tie_rows(site));
        let along = |rows: &[Row], slots: &[u32], moves: &mut Vec<Move>| {
            let rows: Vec<Direction> = rows
                .iter()
                .map(|row| {
                    row.iter()
                        .map(|(slot, weight)| (places[slot], *weight))
                        .collect()
                })
                .collect();
            let unknowns: Vec<_> = slots
                .iter()
                .map(|slot| (places[slot], facts(*slot).integer))
                .collect();
            for lattice in Lattice::keeping(&rows, &unknowns).map(Arc::new) {
                moves.extend((0..lattice.basis.len() as u32).map(|first| Move::Along {
                    lattice: lattice.clone(),
                    first,
                }));
            }
        };
        for &index in site {
            let (factor, own, space) =
                (model.factor(index), model.slots(index), model.space(index));
            let has_fixed_total = match space {
                Space::Simplex | Space::SumZero => true,
                Space::Counts | Space::Subset => {
                    let total = model
                        .graph()
                        .facts(factor.parameters[factor.parameters.len() - 1]);
                    total.low() == total.high()
                }
                _ => false,
            };
            let total =
                has_fixed_total.then(|| own.iter().map(|&slot| (slot, 1.0)).collect::<Row>());
            if structure.is_tied(index) {
                tied.extend(own);
                tie_rows.extend(total);
            } else if space == Space::Simplex {
                let members: Arc<[u32]> = own.iter().map(|slot| places[slot]).collect();
                let count = if members.len() > 2 {
                    members.len()
                } else {
                    members.len() - 1
                };
                moves.extend((0..count as u32).map(|first| Move::Share {
                    members: members.clone(),
                    first,
                }));
            } else if let Some(total) = total {
                along(&[total], &own, &mut moves);
            } else if space == Space::PositiveDefinite && !factor.is_observed {
                let matrix: Arc<[u32]> = model
                    .value_nodes(index)
                    .iter()
                    .filter_map(|&node| Some(places[&model.slot(node)?]))
                    .collect();
                for row in 0..matrix.len().isqrt() as u32 {
                    moves.push(Move::Stretch {
                        matrix: matrix.clone(),
                        row,
                    });
                    moves.extend((0..row).map(|from| Move::Shear {
                        matrix: matrix.clone(),
                        row,
                        from,
                    }));
                }
            } else {
                moves.extend(own.iter().map(|slot| match (places[slot], facts(*slot)) {
                    (place, facts) if facts.integer => Move::AddWhole(place),
                    (place, _) if factor.law == Law::Scalar(Univariate::Beta) => {
                        Move::MultiplyOdds(place)
                    }
                    (place, facts) if facts.low() == 0.0 && facts.high() > 1.0 => {
                        Move::Multiply(place)
                    }
                    (place, facts) if facts.low() > 0.0 && facts.high().is_infinite() => {
                        Move::Multiply(place)
                    }
                    (place, _) => Move::Add(place),
                }));
            }
        }
        if !tied.is_empty() {
            along(&tie_rows, &tied, &mut moves);
        }
        moves
    }

    pub(super) fn is_whole(&self) -> bool {
        matches!(self, Move::AddWhole(_))
            || matches!(self, Move::Along { lattice, .. } if lattice.whole)
    }

    #[inline]
    pub(super) fn choose(&self, line: &mut Line, rng: &mut Stream) {
        match self {
            Move::AddWhole(_) => line.fraction = rng.uniform(),
            Move::Share { members, first } => {
                line.partner = members[rng.partner(*first as usize, members.len())] as usize;
            }
            Move::Along { lattice, first } => {
                line.fraction = rng.uniform();
                lattice.choose(*first as usize, rng, &mut line.direction);
                line.transfer = as_transfer(&line.direction);
            }
            _ => {}
        }
    }

    /// Sets `point`, which differs from `origin` only by an earlier call, to the place at `t`.
    /// `bounds` has a lower and an upper one for each unknown.
    #[inline]
    pub(super) fn place(
        &self,
        line: &Line,
        t: f64,
        origin: &[f64],
        point: &mut [f64],
        bounds: &[f64],
    ) -> Placed {
        let mut set = |place: u32, x: f64, whole: bool, ln_jacobian: f64| {
            point[place as usize] = x;
            if is_within(x, bounds, place as usize, whole) {
                Placed::Inside(ln_jacobian)
            } else {
                Placed::Outside
            }
        };
        match *self {
            Move::Add(place) => set(place, origin[place as usize] + t, false, 0.0),
            Move::AddWhole(place) => match (line.fraction + t).floor() {
                0.0 => Placed::Unmoved,
                steps => set(place, origin[place as usize] + steps, true, 0.0),
            },
            Move::Multiply(place) => match origin[place as usize] * t.exp() {
                // Subnormal numbers are too coarse to move among.
                x if x < f64::MIN_POSITIVE => Placed::Outside,
                x => set(place, x, false, t),
            },
            Move::MultiplyOdds(place) => {
                let ((x, _), ln_jacobian) =
                    Pair::tilted(origin[place as usize], 1.0 - origin[place as usize], t);
                set(place, x, false, ln_jacobian)
            }
            _ => self.place_several(line, t, origin, point, bounds),
        }
    }

    fn place_several(
        &self,
        line: &Line,
        t: f64,
        origin: &[f64],
        point: &mut [f64],
        bounds: &[f64],
    ) -> Placed {
        let (is_inside, ln_jacobian) = match self {
            Move::Share { members, first } => {
                let (a, b) = (members[*first as usize] as usize, line.partner);
                let ln_jacobian;
                ((point[a], point[b]), ln_jacobian) = Pair::tilted(origin[a], origin[b], t);
                (
                    point[a] >= f64::MIN_POSITIVE && point[b] >= f64::MIN_POSITIVE,
                    ln_jacobian,
                )
            }
            Move::Along { lattice, .. } => {
                let length = if lattice.whole {
                    (line.fraction + t).floor()
                } else {
                    t
                };
                if length == 0.0 {
                    return Placed::Unmoved;
                }
                let entries = || {
                    line.direction
                        .iter()
                        .map(|&(place, weight)| (place as usize, weight))
                };
                if let Some([a, b]) = line.transfer {
                    (point[a], point[b]) = Pair::shifted(origin[a], origin[b], length);
                } else {
                    entries().for_each(|(place, _)| point[place] = origin[place]);
                    entries().for_each(|(place, weight)| point[place] += length * weight);
                }
                (
                    entries()
                        .all(|(place, _)| is_within(point[place], bounds, place, lattice.whole)),
                    0.0,
                )
            }
            Move::Shear { matrix, row, from } => {
                let (n, row, from) = (matrix.len().isqrt(), *row as usize, *from as usize);
                let at = |i: usize, j: usize| matrix[i + j * n] as usize;
                (0..n)
                    .for_each(|j| point[at(row, j)] = origin[at(row, j)] + t * origin[at(from, j)]);
                point[at(row, row)] += t * point[at(row, from)];
                (point[at(row, row)].is_finite(), 0.0)
            }
            Move::Stretch { matrix, row } => {
                let (n, row, factor) = (matrix.len().isqrt(), *row as usize, t.exp());
                let at = |j: usize| matrix[row + j * n] as usize;
                (0..n).for_each(|j| point[at(j)] = origin[at(j)] * factor);
                point[at(row)] *= factor;
                (point[at(row)].is_normal(), (n + 1) as f64 * t)
            }
            _ => unreachable!("moves of one unknown are placed by `place`"),
        };
        if is_inside {
            Placed::Inside(ln_jacobian)
        } else {
            Placed::Outside
        }
    }
}

/// Under one plain sum a direction is a pair, or two pairs whose common member cancels.
fn as_transfer(direction: &Direction) -> Option<[usize; 2]> {
    if direction.len() > 4 {
        return None;
    }
    let net = |&(place, _): &(u32, f64)| {
        let alike = direction.iter().filter(|entry| entry.0 == place);
        (place as usize, alike.map(|entry| entry.1).sum::<f64>())
    };
    let mut moved = direction.iter().map(net).filter(|entry| entry.1 != 0.0);
    match (moved.next()?, moved.next()?, moved.next()) {
        ((a, 1.0), (b, -1.0), None) | ((b, -1.0), (a, 1.0), None) => Some([a, b]),
        _ => None,
    }
}
