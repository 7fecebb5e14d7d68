//! Starting values: different in each chain, moderate under vague priors, and possible given the data.

mod guess;
mod inits;
mod repair;

use foldhash::HashMap;
use gibbous_expr::{Id, Node};
use gibbous_graph::Model;
use gibbous_math::{Key, Stream};
use gibbous_syntax::{Data, Error};

use self::guess::{Style, guess, keep_level};
use self::inits::given_values;
use self::repair::Repair;
use crate::block::is_count;

/// The value of every node, and how well the factors hold there.
struct Candidate {
    values: Vec<f64>,
    broken: Vec<u32>,
    /// Of the factors that hold.
    ln_density: f64,
}

impl Candidate {
    fn new(model: &Model, given: &[f64], style: Style, rng: &mut Stream) -> Self {
        let graph = model.graph();
        let mut values = vec![0.0; graph.len()];
        let (mut guessed, mut levels) = (None, HashMap::default());
        for id in (0..graph.len()).map(Id::new) {
            let Node::Input(slot) = graph.node(id) else {
                graph.evaluate(id, &mut values);
                continue;
            };
            let index = model.unknowns()[slot as usize].factor;
            if !model.factor(index).is_informative {
                // The parameters of a prior may still read a collapsed unknown.
                values[id.index()] = 1f64.max(graph.facts(id).low()).min(graph.facts(id).high());
            } else if guessed.replace(index) != Some(index) {
                guess(model, index, given, style, &mut values, rng);
                let factor = model.factor(index);
                if matches!(style, Style::Moderate(_))
                    && is_count(&factor)
                    && given[slot as usize].is_nan()
                {
                    keep_level(
                        model,
                        index,
                        levels.entry(factor.statement).or_default(),
                        &mut values,
                    );
                }
            }
        }
        let mut candidate = Candidate {
            values,
            broken: Vec::new(),
            ln_density: 0.0,
        };
        for index in model.informative_factors() {
            match model.factor_at(index, &candidate.values).ln_density() {
                ln_density if ln_density.is_finite() => candidate.ln_density += ln_density,
                _ => candidate.broken.push(index),
            }
        }
        candidate
    }

    /// By a margin that luck alone would not give.
    fn is_far_better_than(&self, other: &Candidate) -> bool {
        let fits_better = self.broken.len() <= other.broken.len()
            && other.ln_density < -10.0 * self.ln_density.abs() - 100.0;
        fits_better || 3 * self.broken.len() < other.broken.len()
    }
}

/// A value for each unknown, at which every informative factor has a finite log density.
pub(crate) fn starting_values(
    model: &Model,
    inits: Option<&Data>,
    key: Key,
) -> Result<Vec<f64>, Error> {
    const STYLES: [Style; 5] = [
        Style::Moderate(1.0),
        Style::Central,
        Style::Moderate(0.01),
        Style::Prior,
        Style::Prior,
    ];
    let given = given_values(model, inits)?;
    let mut repair = None;
    let mut first_failure = None;
    for (attempt, style) in (0..).zip(STYLES) {
        let key = key.with(attempt);
        let mut candidate = Candidate::new(model, &given, style, &mut key.stream());
        // Coefficients of large covariates must start small, or their link overflows.
        let mut spread = 1.0;
        while attempt == 0
            && spread > 1e-9
            && (candidate.ln_density < -20.0 * f64::from(model.factor_count())
                || !candidate.broken.is_empty())
        {
            spread /= 30.0;
            let closer = Candidate::new(model, &given, Style::Moderate(spread), &mut key.stream());
            if !closer.is_far_better_than(&candidate)
                && (closer.broken.len() < candidate.broken.len()
                    || closer.ln_density > -1e30
                    || spread < 1e-5)
            {
                break;
            }
            candidate = closer;
        }
        let Candidate {
            mut values, broken, ..
        } = candidate;
        let outcome = match broken[..] {
            [] => Ok(()),
            _ => repair
                .get_or_insert_with(|| Repair::new(model, &given))
                .run(&mut values, broken, &mut key.with(1).stream()),
        };
        match outcome {
            Ok(()) => {
                return Ok(model
                    .unknowns()
                    .iter()
                    .map(|unknown| values[unknown.node.index()])
                    .collect());
            }
            Err(index) => {
                first_failure =
                    first_failure.or_else(|| Some(failure(model, index, &values, inits.is_some())))
            }
        }
    }
    Err(first_failure.unwrap_or_else(|| Error::new("no starting values were found")))
}

fn failure(model: &Model, index: u32, values: &[f64], has_inits: bool) -> Error {
    let (name, law) = (model.factor_name(index), model.factor(index).law.name());
    let message = format!(
        "no starting values make `{name}` possible under its `{law}`: {}",
        model.factor_at(index, values).fault()
    );
    let help = match has_inits {
        true => {
            "check its data, and the initial values of what it depends on; any that you leave out are found for you"
        }
        false => {
            "check its data against its distribution; if they are possible, give initial values for what it depends on"
        }
    };
    model.error_at(index, message).help(help)
}
