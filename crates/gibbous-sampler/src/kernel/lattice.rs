//! The directions in which unknowns can move while given sums of them stay fixed.

use gibbous_math::Stream;

/// Weights by place within a lane.
pub(super) type Direction = Vec<(u32, f64)>;

/// A basis of the moves, either of real or of whole length, that keep the sums.
#[derive(Debug)]
pub(crate) struct Lattice {
    pub(super) basis: Vec<Direction>,
    pub(super) whole: bool,
    /// With several sums, bounds may block every single move, so moves are sometimes combined.
    compound: bool,
}

fn subtract(from: &mut Direction, times: f64, other: &Direction) {
    from.extend(
        other
            .iter()
            .map(|&(place, weight)| (place, -times * weight)),
    );
    from.sort_by_key(|&(place, _)| place);
    let merged = from
        .chunk_by(|a, b| a.0 == b.0)
        .map(|alike| (alike[0].0, alike.iter().map(|entry| entry.1).sum::<f64>()));
    *from = merged.filter(|(_, weight)| weight.abs() > 1e-12).collect();
}

impl Lattice {
    /// The real moves and the whole moves, for unknowns given by place and whether they are whole.
    pub(super) fn keeping(rows: &[Direction], unknowns: &[(u32, bool)]) -> [Lattice; 2] {
        let mut basis: Vec<_> = unknowns
            .iter()
            .map(|&(place, whole)| (vec![(place, 1.0)], whole))
            .collect();
        for row in rows {
            let row: foldhash::HashMap<u32, f64> = row.iter().copied().collect();
            let change = |direction: &Direction| {
                direction
                    .iter()
                    .map(|(place, weight)| weight * row.get(place).unwrap_or(&0.0))
                    .sum()
            };
            let mut changes: Vec<f64> = basis
                .iter()
                .map(|(direction, _)| change(direction))
                .collect();
            // Euclid's algorithm leaves one direction that changes the sum, which is dropped.
            // A real direction makes the best pivot, since it clears the others at once.
            loop {
                let changing = (0..basis.len()).filter(|&k| changes[k].abs() > 1e-9);
                let order = |&k: &usize| (basis[k].1, changes[k].abs());
                let Some(pivot) = changing.min_by(|a, b| {
                    order(a)
                        .partial_cmp(&order(b))
                        .unwrap_or(std::cmp::Ordering::Equal)
                }) else {
                    break;
                };
                let ((direction, whole), size) = (basis[pivot].clone(), changes[pivot]);
                let mut is_alone = true;
                for (k, ((other, _), change)) in basis.iter_mut().zip(&mut changes).enumerate() {
                    if k != pivot && change.abs() > 1e-9 {
                        let times = if whole {
                            (*change / size).round()
                        } else {
                            *change / size
                        };
                        subtract(other, times, &direction);
                        *change -= times * size;
                        is_alone &= change.abs() <= 1e-9;
                    }
                }
                if is_alone {
                    basis.remove(pivot);
                    break;
                }
            }
        }
        [false, true].map(|whole| Lattice {
            basis: basis
                .iter()
                .filter(|entry| entry.1 == whole)
                .map(|entry| entry.0.clone())
                .collect(),
            whole,
            compound: rows.len() > 1,
        })
    }

    /// Basis direction `first` less another, or less none. Under one plain sum this is a transfer
    /// between a random pair. The choice never depends on the state.
    pub(super) fn choose(&self, first: usize, rng: &mut Stream, direction: &mut Direction) {
        direction.clone_from(&self.basis[first]);
        let mut sign = -1.0;
        let mut other = Some(rng.below(self.basis.len())).filter(|&other| other != first);
        loop {
            direction.extend(
                other
                    .iter()
                    .flat_map(|&k| &self.basis[k])
                    .map(|&(place, weight)| (place, sign * weight)),
            );
            if !self.compound || rng.uniform() < 0.6 {
                return;
            }
            (other, sign) = (
                Some(rng.below(self.basis.len())),
                if rng.uniform() < 0.5 { 1.0 } else { -1.0 },
            );
        }
    }
}
