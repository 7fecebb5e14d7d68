//! Models that define no joint law of parameters and data.

use std::collections::BTreeMap;

use gibbous_graph::{Law, Model};
use gibbous_math::{Multivariate, Univariate};
use gibbous_syntax::{Data, Error};

/// So many data of one relation, all 0 or all 1, are taken for a trick whatever their name.
const SUSPICIOUS_RUN: usize = 20;

pub(super) fn what_cannot_be_simulated(model: &Model, data: &Data) -> Result<(), Error> {
    let mut observed = BTreeMap::<_, Vec<u32>>::new();
    for index in 0..model.factor_count() {
        let factor = model.factor(index);
        let (why, help) = match factor.law {
            Law::Scalar(Univariate::LogLikelihood) => {
                return Err(trick(model, index, "`dloglik`"));
            }
            law if is_improper(law) => (
                format!("has the improper prior `{}`", law.name()),
                "check a copy of the model with a proper prior in its place",
            ),
            _ if factor.is_censored => (
                "has bounds that say what was seen, and not how".to_owned(),
                "write censoring with `dinterval`, and truncation with `T(,)`",
            ),
            _ => {
                if factor.is_observed {
                    observed.entry(factor.statement).or_default().push(index);
                }
                continue;
            }
        };
        let name = model.factor_name(index);
        let message = format!("`{name}` {why}, so the model cannot be simulated");
        return Err(model.error_at(index, message).help(help));
    }
    for factors in observed.into_values() {
        let first = model.factor(factors[0]);
        let (constant, stem, what) = match first.law {
            Law::Scalar(Univariate::Poisson) => (0.0, "zero", "the zeros trick"),
            Law::Scalar(Univariate::Bernoulli) => (1.0, "one", "the ones trick"),
            _ => continue,
        };
        let name = model.variables()[first.variable].name();
        let is_constant =
            |&index: &u32| model.graph().value(model.factor(index).value).known() == Some(constant);
        let is_made_up = factors.len() >= SUSPICIOUS_RUN
            || name.to_lowercase().starts_with(stem)
            || data.get(name).is_none();
        if is_made_up && factors.iter().all(is_constant) {
            return Err(trick(model, factors[0], what));
        }
    }
    if model
        .informative_factors()
        .all(|index| model.slots(index).is_empty())
    {
        let message = "no unknown has data below it, so there is no scan to check";
        return Err(Error::new(message).help("give the model its data"));
    }
    Ok(())
}

fn is_improper(law: Law) -> bool {
    match law {
        Law::Scalar(law) => !law.is_proper(),
        law => law == Law::Array(Multivariate::CarL1),
    }
}

fn trick(model: &Model, index: u32, what: &str) -> Error {
    let name = model.factor_name(index);
    let message = format!("`{name}` uses {what}, which gives no way to simulate the data");
    (model.error_at(index, message)).help("write the likelihood with the data's own distribution")
}
