//! Stand-ins for priors so vague that their draws overflow.
//!
//! A stand-in is of the same family, so the same kernels apply. It sits where the real data put the
//! parameter, so the simulated data resemble them. The tests are exact for any prior, so it does
//! not matter that the scan under test helps to choose it.

use std::collections::BTreeMap;

use gibbous_graph::{Law, Model};
use gibbous_math::{Readable, Univariate};
use gibbous_sampler::Plan;
use gibbous_scan::Key;
use gibbous_syntax::ast::RelationKind;
use gibbous_syntax::{Source, parse_model};
use serde::Serialize;

use super::layout::Layout;
use super::simulator::Simulator;
use super::template::{Template, relations};
use crate::Result;

const PROBES: u64 = 100;
const ENOUGH_MODERATE: usize = 97;
const PILOT_DRAWS: u64 = 100;
/// Of stand-ins, in posterior sds, in the order tried.
const WIDTHS: [f64; 4] = [2.0, 0.7, 0.1, 0.01];

/// The prior that the tests used in place of the one written.
#[derive(Clone, Debug, Serialize)]
pub struct StandIn {
    pub variable: String,
    pub line: usize,
    pub prior: String,
}

/// The fixed prior of a variable's elements on one line, with their pooled posterior draws.
struct Prior {
    variable: String,
    line: usize,
    law: Univariate,
    parameters: Vec<f64>,
    sorted: Vec<f64>,
}

/// The priors as written if their draws are moderate, or else the widest stand-ins whose are.
pub(super) fn choose(
    template: &Template,
    plan: &Plan,
    keeps_priors: bool,
) -> Result<(Simulator, Vec<StandIn>)> {
    let score = |simulator: &Simulator| {
        let draws = (0..PROBES).map(|k| simulator.draw(Key::new(template.seed).with(k)));
        draws.filter(|row| simulator.is_moderate(row)).count()
    };
    let mut best = (Simulator::new(template, &template.source)?, Vec::new());
    let mut most = score(&best.0);
    if keeps_priors || most >= ENOUGH_MODERATE {
        return Ok(best);
    }
    let priors = fixed_priors(template.real, plan, template.seed)?;
    for width in WIDTHS {
        let stand_ins: Vec<_> = priors.iter().filter_map(|x| x.narrowed(width)).collect();
        let simulator = Simulator::new(template, &rewrite(&template.source, &stand_ins)?)?;
        let moderate = score(&simulator);
        if moderate > most {
            (best, most) = ((simulator, stand_ins), moderate);
        }
        if most >= ENOUGH_MODERATE {
            break;
        }
    }
    Ok(best)
}

fn fixed_priors(model: &Model, plan: &Plan, seed: u64) -> Result<Vec<Prior>> {
    let layout = Layout::new(model, model)?;
    let (monitor, mut chain) = (layout.monitor(plan)?, plan.start(seed, 0, None, None)?);
    chain.advance(plan.scan(), chain.warmup(), &mut ())?;
    let mut rows = Vec::new();
    for k in 0..PILOT_DRAWS {
        chain.advance(plan.scan(), 1, &mut ())?;
        rows.push(
            monitor
                .row(&mut chain.state, Key::new(seed).with(k))
                .to_vec(),
        );
    }

    let mut lines = BTreeMap::<_, Vec<u32>>::new();
    let mut line_of = BTreeMap::new();
    for index in 0..model.factor_count() {
        let factor = model.factor(index);
        let line = *line_of
            .entry(factor.statement)
            .or_insert_with(|| model.line(index));
        lines
            .entry((line, factor.variable))
            .or_default()
            .push(index);
    }
    let fixed = |index: u32| {
        let factor = model.factor(index);
        let known = factor
            .parameters
            .iter()
            .map(|&id| model.graph().value(id).known());
        match factor.law {
            Law::Scalar(law) if !factor.is_observed => {
                Some((law, known.collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    };
    let prior = |((line, variable), factors): ((usize, usize), Vec<u32>)| {
        let first = fixed(factors[0]);
        let is_shared = factors.iter().all(|&index| fixed(index) == first);
        let (law, parameters) = first.filter(|_| is_shared)?;
        let mut sorted = Vec::new();
        for &index in factors
            .iter()
            .filter(|&&index| model.factor(index).is_informative)
        {
            let column = layout.column(variable, model.factor_corners(index)[0]);
            sorted.extend(rows.iter().map(|row| row[column]));
        }
        sorted.sort_unstable_by(f64::total_cmp);
        (!sorted.is_empty()).then(|| Prior {
            variable: model.variables()[variable].name().to_owned(),
            line,
            law,
            parameters,
            sorted,
        })
    };
    Ok(lines.into_iter().filter_map(prior).collect())
}

impl Prior {
    /// The posterior's centre and sd on some scale, from its quantiles.
    fn spread(&self, scale: fn(f64) -> f64) -> (f64, f64) {
        let [low, centre, high] =
            [16, 50, 84].map(|k| scale(self.sorted[self.sorted.len() * k / 100]));
        (centre, (high - low) / 2.0)
    }

    /// None unless the prior is much wider than `width` posterior sds.
    fn narrowed(&self, width: f64) -> Option<StandIn> {
        use Univariate::*;
        let mut p = self.parameters.clone();
        let law = match self.law {
            Normal | StudentT | Logistic | Laplace | LogNormal => {
                let (centre, sd) = self.spread(if self.law == LogNormal {
                    f64::ln
                } else {
                    |x| x
                });
                let power = if matches!(self.law, Logistic | Laplace) {
                    -1
                } else {
                    -2
                };
                let (sd, is_last_resort) = (width * sd, width < 0.5);
                if !((2.0 * sd).powi(power) > p[1]) {
                    return None;
                }
                // Pooled elements may multiply covariates of very different sizes.
                let centre = if is_last_resort {
                    centre * width
                } else {
                    centre
                };
                p[0] = if (centre - p[0]).abs() < sd {
                    p[0]
                } else {
                    short(centre)
                };
                p[1] = short(sd.powi(power));
                self.law
            }
            Gamma | Exponential => {
                let (centre, sd) = self.spread(f64::ln);
                let shape = short((width * sd).powi(-2).clamp(4.0, 100.0));
                if self.law == Gamma && p[0] >= shape {
                    return None;
                }
                p = vec![shape, short(shape / centre.exp())];
                Gamma
            }
            Uniform => {
                let (centre, sd) = self.spread(|x| x);
                let reach = (2.0 * width * sd).max(0.1 * centre.abs());
                if !(p[1] - p[0] > f64::max(1.0, 4.0 * reach)) {
                    return None;
                }
                p = vec![
                    short(centre - reach).max(p[0]),
                    short(centre + reach).min(p[1]),
                ];
                Uniform
            }
            _ => return None,
        };
        law.check(&p).ok()?;
        let arguments: Vec<_> = p.iter().map(|&x| Readable(x).to_string()).collect();
        Some(StandIn {
            variable: self.variable.clone(),
            line: self.line,
            prior: format!("{}({})", law.name(), arguments.join(", ")),
        })
    }
}

/// To three significant digits.
fn short(x: f64) -> f64 {
    format!("{x:.2e}").parse().unwrap_or(x)
}

/// Keeps any truncation, and every line's number.
fn rewrite(source: &Source, stand_ins: &[StandIn]) -> Result<Source> {
    let (program, mut text) = (parse_model(source)?, source.text().to_owned());
    for relation in relations(&program.model).into_iter().rev() {
        let place = (&relation.target.name.text, source.line(relation.span));
        let stand_in = stand_ins.iter().find(|x| (&x.variable, x.line) == place);
        let (Some(stand_in), RelationKind::Stochastic { distribution, .. }) =
            (stand_in, &relation.kind)
        else {
            continue;
        };
        let (start, mut depth) = (distribution.span.start as usize, 0);
        let closes = |c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ')' && depth == 0
        };
        if let Some(length) = text[start..].find(closes) {
            let breaks = "\n".repeat(text[start..][..length].matches('\n').count());
            text.replace_range(start..=start + length, &(breaks + &stand_in.prior));
        }
    }
    Ok(Source::new(source.name(), text))
}
