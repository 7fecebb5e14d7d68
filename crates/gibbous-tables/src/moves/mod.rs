//! The chain on tables with fixed margins.

mod cycles;
mod pilot;
mod shift;

use std::sync::Arc;

use gibbous_math::Stream;
use gibbous_scan::{Context, Footprint, Step, StepError};

use crate::factorials::Factorials;
use crate::fibre::Fibre;
use crate::{Error, Law, Table};
use cycles::Basis;

/// With structural zeros, the share of moves that take their cycle from the basis.
const BASIS_SHARE: f64 = 0.25;

/// A [`Step`] on a table's values, row by row. It picks two rows and two columns, and redraws their
/// four cells given all the rest. With structural zeros it uses longer cycles of cells too, so
/// that it reaches every table.
///
/// Invariant: the choice of cells does not depend on the state, and the draw along them is exact.
#[derive(Clone, Debug)]
pub struct Moves {
    pub(crate) fibre: Arc<Fibre>,
    pub(crate) factorials: Arc<Factorials>,
    pub(crate) law: Law,
    /// Present if rectangles may not be enough.
    basis: Option<Arc<Basis>>,
    count: u64,
}

impl Moves {
    /// One move, for states with the margins and structural zeros of `table`. Fails if `law` needs
    /// whole numbers and a cell is not one.
    pub fn new(table: &Table, law: Law) -> Result<Self, Error> {
        if law.is_whole() {
            table.require_counts()?;
        }
        let fibre = Fibre::of(table);
        let largest = if law == Law::Hypergeometric {
            fibre.total
        } else {
            0.0
        };
        Ok(Self {
            basis: (!fibre.is_complete()).then(|| Arc::new(Basis::of(&fibre))),
            factorials: Arc::new(Factorials::up_to(largest)),
            fibre: Arc::new(fibre),
            law,
            count: 1,
        })
    }

    /// A step that makes `count` moves, faster than a scan of as many steps.
    #[must_use]
    pub fn repeated(&self, count: u64) -> Self {
        Self {
            count,
            ..self.clone()
        }
    }

    fn make(&self, table: &mut [f64], count: u64, rng: &mut Stream) {
        if self.fibre.freedom == 0 {
            return;
        }
        for _ in 0..count {
            let Some(basis) = &self.basis else {
                let corners = cycles::rectangle(&self.fibre, rng);
                shift::redraw(table, &corners, self.law, &self.factorials, rng);
                continue;
            };
            let cycle = if rng.uniform() < BASIS_SHARE {
                basis.cycle(rng)
            } else {
                cycles::chordless(&self.fibre, rng)
            };
            if let Some(cycle) = cycle {
                shift::redraw(table, &cycle, self.law, &self.factorials, rng);
            }
        }
    }
}

impl Step<Vec<f64>> for Moves {
    fn update(&self, table: &mut Vec<f64>, context: &mut Context) -> Result<(), StepError> {
        let (cells, expected) = (table.len(), self.fibre.size());
        if cells != expected {
            return Err(StepError::new(format!(
                "the state has length {cells}, but the table has {expected} cells"
            )));
        }
        self.make(table, self.count, &mut context.rng);
        Ok(())
    }

    fn footprint(&self) -> Footprint {
        let writes: Vec<_> = self.fibre.live_cells().map(|cell| cell as u32).collect();
        Footprint {
            reads: writes.clone(),
            writes,
        }
    }
}
