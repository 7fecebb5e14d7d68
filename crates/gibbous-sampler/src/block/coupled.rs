//! The coupling of a block.
//!
//! Shared random numbers give the copies the same proposals for their scales, and draw their
//! fields together. A maximal coupling then makes the fields equal: for a normal field, of the
//! draw itself, and for any other, of an added Metropolis step (Heng and Jacob 2019, Biometrika
//! 106, 287-302).

use gibbous_coupling::{Law, couple};
use gibbous_math::{Key, Stream};
use gibbous_scan::StepError;

use super::field::Field;
use super::{Block, Workspace};
use crate::kernel::{Caveat, Coupling, Turn, merge_rounding, update_alike};

/// The added step's standard deviation in whitened coordinates: too small to help a chain mix.
pub(crate) const ADDED_SPREAD: f64 = 0.01;
/// A failure parts the copies by the spread in every coordinate, so the step waits until it will
/// mostly succeed.
const ADDED_REACH: f64 = 0.3;

/// A law for a field's coordinates that is spherical normal in the whitened ones.
struct Proposal<'a> {
    field: &'a Field,
    work: &'a mut Workspace,
    values: &'a mut [f64],
    centre: Vec<f64>,
    spread: f64,
    /// The log density of the present point, unless the proposal is the conditional itself.
    height: Option<f64>,
}

impl Law for Proposal<'_> {
    fn draw(&mut self, u: &mut [f64], rng: &mut Stream) -> Result<(), StepError> {
        let Workspace {
            frame, z, scratch, ..
        } = self.work;
        for (z, centre) in z.iter_mut().zip(&self.centre) {
            *z = centre + self.spread * rng.normal();
        }
        self.field.colour(frame, z, scratch, u);
        Ok(())
    }

    fn ln_density(&mut self, u: &[f64]) -> f64 {
        let Workspace { frame, z, .. } = self.work;
        self.field.whiten(frame, u, z);
        let deviations = z.iter().zip(&self.centre).map(|(z, centre)| z - centre);
        frame.ln_det - 0.5 * deviations.map(|d| d * d).sum::<f64>() / self.spread.powi(2)
    }
}

impl Block {
    /// `None` if rounding leaves the copy where it is.
    fn proposal<'a>(&'a self, turn: Turn<'a>, key: Key) -> Option<Proposal<'a>> {
        let (field, values) = (&self.field, turn.values);
        let (tuning, work) = (turn.own.block.as_deref()?, turn.own.cache.as_deref_mut()?);
        if !work.ensure_frame(field, values, &tuning.curvature) {
            return None;
        }
        let mut centre = vec![0.0; field.dimension()];
        let (mut spread, mut height) = (1.0, None);
        if field.curved.is_some() {
            let rng = &mut key.stream();
            field.chart.read(values, &mut work.memory, &mut work.u);
            for &count in &field.chart.counts {
                work.u[count as usize] += rng.uniform() - 0.5;
            }
            field.whiten(&mut work.frame, &work.u, &mut centre);
            work.evaluator.reset();
            height = Some(work.evaluator.ln_density(field, values, &work.u));
            spread = ADDED_SPREAD.min(0.5 / (centre.len() as f64).sqrt());
        }
        Some(Proposal {
            field,
            work,
            values,
            centre,
            spread,
            height,
        })
    }

    /// Takes the proposed `u`, if the Metropolis rule allows.
    fn conclude(&self, proposal: Proposal, u: &[f64], key: Key) {
        let (work, values) = (proposal.work, proposal.values);
        let is_taken = proposal.height.is_none_or(|height| {
            let reached = work.evaluator.ln_density(&self.field, values, u);
            reached.is_finite() && reached > height - key.stream().exponential()
        });
        if is_taken {
            work.u.copy_from_slice(u);
            self.write_field(values, work);
        }
    }

    fn move_field_alone(&self, proposal: Option<Proposal>, key: Key) -> Result<(), StepError> {
        if let Some(mut proposal) = proposal {
            let mut u = vec![0.0; self.field.dimension()];
            proposal.draw(&mut u, &mut key.with(DRAW).stream())?;
            self.conclude(proposal, &u, key.with(DECISION));
        }
        Ok(())
    }
}

/// The parts of an update that have streams of their own.
const COUNTS: u64 = 0;
const DRAW: u64 = 1;
const DECISION: u64 = 2;

impl Coupling for Block {
    fn update_pair(&self, mut pair: [Turn; 2], key: Key, reach: f64) -> Result<(), StepError> {
        for tuning in pair.iter_mut().flat_map(|turn| &mut turn.own.block) {
            tuning.scales.is_coupled = true;
        }
        update_alike(self, &mut pair, key);
        merge_rounding(&mut pair, &self.scales.slots);

        // A normal field has just been drawn exactly, so to draw it again changes no law.
        match pair.map(|turn| self.proposal(turn, key.with(COUNTS))) {
            [Some(mut p), Some(mut q)] => {
                let [mut u, mut v] = [(); 2].map(|()| vec![0.0; self.field.dimension()]);
                let reach = p.height.map_or(reach, |_| ADDED_REACH);
                couple([&mut p, &mut q], [&mut u, &mut v], reach, key.with(DRAW))?;
                self.conclude(p, &u, key.with(DECISION));
                self.conclude(q, &v, key.with(DECISION));
                Ok(())
            }
            proposals => proposals
                .into_iter()
                .try_for_each(|proposal| self.move_field_alone(proposal, key)),
        }
    }

    fn add_step(&self, turn: Turn, key: Key) -> Result<(), StepError> {
        match self.field.curved {
            Some(_) => self.move_field_alone(self.proposal(turn, key.with(COUNTS)), key),
            None => Ok(()),
        }
    }

    fn uses_reach(&self) -> bool {
        self.field.curved.is_none() && !self.is_whole
    }

    fn caveat(&self) -> Option<Caveat> {
        self.field.curved.as_ref().map(|_| Caveat::AddsMetropolis)
    }
}
