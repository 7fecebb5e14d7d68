//! The Cholesky factor of the coefficients that are in the model, as they come and go.

/// A pivot below this share of its diagonal entry is mostly rounding.
const LEAST_PIVOT: f64 = 1e-13;

/// With `L L'` the members' precision, `L' x - centre` is standard normal.
#[derive(Clone, Debug, Default)]
pub(super) struct Stack {
    pub(super) members: Vec<u32>,
    /// `L`, row by row.
    rows: Vec<f64>,
    reciprocal_pivots: Vec<f64>,
    pub(super) centre: Vec<f64>,
    rotations: Vec<[f64; 2]>,
}

fn start_of(row: usize) -> usize {
    row * (row + 1) / 2
}

impl Stack {
    pub(super) fn truncate(&mut self, len: usize) {
        self.members.truncate(len);
        self.rows.truncate(start_of(len));
        self.reciprocal_pivots.truncate(len);
        self.centre.truncate(len);
    }

    /// Adds a member, whose precision with each other one is `entry`. Returns its squared pivot
    /// and its element of the centre, unless it is singular.
    #[inline]
    pub(super) fn push(
        &mut self,
        member: u32,
        entry: impl Fn(u32) -> f64,
        diagonal: f64,
        mut shift: f64,
    ) -> Option<[f64; 2]> {
        let (len, mut square) = (self.members.len(), diagonal);
        self.rows.resize(start_of(len + 1), 0.0);
        let (above, row) = self.rows.split_at_mut(start_of(len));
        for (k, &other) in self.members.iter().enumerate() {
            let known = above[start_of(k)..][..k].iter().zip(&*row);
            let x = known.fold(entry(other), |rest, (a, b)| rest - a * b);
            row[k] = x * self.reciprocal_pivots[k];
            square -= row[k] * row[k];
            shift -= row[k] * self.centre[k];
        }
        if !(square > LEAST_PIVOT * diagonal && shift.is_finite()) {
            self.truncate(len);
            return None;
        }
        row[len] = square.sqrt();
        let reciprocal = 1.0 / row[len];
        self.members.push(member);
        self.reciprocal_pivots.push(reciprocal);
        self.centre.push(shift * reciprocal);
        Some([square, shift * reciprocal])
    }

    /// Takes a member out, by Givens rotations, which lose no digits however tight its prior is.
    pub(super) fn remove(&mut self, member: u32) {
        let Some(gap) = self.members.iter().rposition(|&other| other == member) else {
            return;
        };
        // Returns what is carried past the last rotation.
        let rotate = |row: &mut [f64], rotations: &[[f64; 2]]| {
            let mut carried = row[gap];
            for (k, [cos, sin]) in (gap..).zip(rotations) {
                let next = row[k + 1];
                (row[k], carried) = (cos * carried + sin * next, cos * next - sin * carried);
            }
            carried
        };
        self.rotations.clear();
        for k in gap + 1..self.members.len() {
            let row = &mut self.rows[start_of(k)..][..=k];
            let (carried, last) = (rotate(row, &self.rotations), row[k]);
            row[k - 1] = (carried * carried + last * last).sqrt();
            let reciprocal = 1.0 / row[k - 1];
            self.reciprocal_pivots[k - 1] = reciprocal;
            self.rotations
                .push([carried * reciprocal, last * reciprocal]);
            self.rows
                .copy_within(start_of(k)..start_of(k) + k, start_of(k - 1));
        }
        rotate(&mut self.centre, &self.rotations);
        self.members.remove(gap);
        self.truncate(self.members.len());
    }

    /// Overwrites `x` with the solution of `L' y = x`.
    pub(super) fn solve_upper(&self, x: &mut [f64]) {
        for k in (0..self.members.len()).rev() {
            x[k] *= self.reciprocal_pivots[k];
            let (solved, row) = (x[k], &self.rows[start_of(k)..][..k]);
            x.iter_mut().zip(row).for_each(|(x, l)| *x -= l * solved);
        }
    }
}
