//! Choosing a method for each scan, and applying it.

use std::sync::Arc;

use gibbous_sampler::Plan;
use gibbous_scan::{Request, Scan};
use gibbous_spectrum::Error::TooLarge;

use super::approximation::Approximation;
use super::comparison::said_once;
use super::form::{Recogniser, is_auto};
use super::measure::measure;
use super::{Answer, Comparison, Exact, Form, Interval, Method, Options, Target};
use crate::{Error, Model, Result, simplex};

/// Answers for scans of one target, and keeps what they share.
pub(super) struct Analyst<'a> {
    target: &'a Target,
    options: &'a Options,
    pub(super) recogniser: Recogniser<'a>,
    approximation: Option<Approximation>,
}

/// A scan that has been matched to the target.
struct Case<'a> {
    scan: &'a Scan<Request>,
    form: Form,
    plan: Option<Plan>,
}

impl Case<'_> {
    /// Adds the sampler's own count of the cost, and where it departs from the analysis.
    fn finish(&self, mut answer: Answer) -> Answer {
        if let (Form::Exact(exact), Method::Exact) = (&self.form, answer.method) {
            answer.notes.extend_from_slice(&exact.notes);
        }
        let Some(plan) = &self.plan else {
            return answer;
        };
        let report = plan.report();
        if is_auto(self.scan) {
            let collapsed: Vec<_> = report.collapsed.iter().map(|c| &c.collapses[..]).collect();
            answer.notes.push(match &collapsed[..] {
                [] => format!("`auto` is {}", report.scan),
                _ => format!(
                    "`auto` is {}, with {} collapsed",
                    report.scan,
                    collapsed.join(", ")
                ),
            });
        }
        match answer.method {
            Method::Run => answer,
            _ => answer.costing(plan.cost(&plan.state_at(Vec::new())), "operations"),
        }
    }
}

impl<'a> Analyst<'a> {
    pub(super) fn new(target: &'a Target, options: &'a Options) -> Self {
        Analyst {
            target,
            options,
            recogniser: Recogniser::new(target, &options.collapse, options.seed),
            approximation: None,
        }
    }

    pub(super) fn answer(&mut self, scan: &Scan<Request>) -> Result<Answer> {
        let answer = match self.target {
            Target::Run(run) => {
                self.require_default(scan, Method::Run)?;
                let estimate = gibbous_draws::estimate_gap(run)?;
                Answer::of_estimate(run.manifest().scan.clone(), estimate)
            }
            Target::Pairs(chain) => {
                self.require_default(scan, Method::Exact)?;
                let gaps = chain.gaps().map_err(Error::target)?;
                let scan = format!("one pair of {} at random", chain.name());
                let method = if gaps.exact {
                    Method::Exact
                } else {
                    Method::Bound
                };
                Answer {
                    notes: Vec::from_iter(simplex::size_of_file(chain)),
                    norm: Some(1.0 - gaps.lower),
                    walk_gap: Some(gaps.walk_gap),
                    interval: (!gaps.exact).then_some(Interval {
                        lower: gaps.lower,
                        upper: gaps.upper,
                        confidence: 1.0,
                    }),
                    ..Answer::new(scan, method, gaps.lower)
                }
            }
            Target::Joint(_) | Target::Model(_) => {
                let case = self.case(scan)?;
                case.finish(self.solve(&case)?)
            }
        };
        Ok(answer)
    }

    pub(super) fn compare(&mut self, scans: &[Scan<Request>]) -> Result<Comparison> {
        self.require_scans()?;
        let cases = scans.iter().map(|scan| self.case(scan));
        let cases = cases.collect::<Result<Vec<_>>>()?;
        let frame = self.recogniser.frame()?.filter(|_| self.allows_exact());
        let (mut answers, mut implications) = (Vec::new(), Vec::new());
        for (place, case) in cases.iter().enumerate() {
            // Only a scan of the shared law implies anything of the others.
            let row = match (&case.form, &frame) {
                (Form::Exact(exact), Some(frame)) if Arc::ptr_eq(&exact.frame, frame) => {
                    frame.law.row(&case.scan.to_string(), &exact.scan).ok()
                }
                _ => None,
            };
            implications.extend(row.iter().map(|row| (place, row.implications.join(" "))));
            // One that fails is tried again, since it may be estimated.
            let answer = row.map_or_else(|| self.solve(case), |row| Ok(Answer::of_row(row)))?;
            answers.push(case.finish(answer));
        }
        let implications = implications.iter().map(|(place, text)| (*place, &text[..]));
        Ok(Comparison::new(answers, said_once(implications)))
    }

    fn case<'s>(&mut self, scan: &'s Scan<Request>) -> Result<Case<'s>> {
        let (form, plan) = self.recogniser.form(scan)?;
        Ok(Case { scan, form, plan })
    }

    fn allows_exact(&self) -> bool {
        matches!(self.options.method, None | Some(Method::Exact))
    }

    fn solve(&mut self, case: &Case) -> Result<Answer> {
        let text = case.scan.to_string();
        let why = match &case.form {
            Form::Independent => return Ok(independent(text)),
            _ if !self.allows_exact() => None,
            Form::Other(why) => Some(why.clone()),
            Form::Exact(exact) => match self.spectrum(exact) {
                Err(TooLarge(why)) if case.plan.is_some() => Some(why),
                outcome => {
                    let spectrum = outcome.map_err(Error::target)?;
                    return Ok(Answer::of_spectrum(text, Method::Exact, spectrum));
                }
            },
        };
        let (Target::Model(model), Some(plan)) = (self.target, &case.plan) else {
            let refusal = "only a model that `sample` can run is estimated; this target is exact";
            return Err(Error::Options(refusal.to_owned()));
        };
        let scan = match is_auto(case.scan) {
            true => gibbous_scan::parse(&plan.report().scan).map_err(Error::target)?,
            false => case.scan.clone(),
        };
        let why = why.map(|why| format!("no exact analysis: {why}"));
        let mut answer = match self.options.method {
            Some(Method::Exact) => return Err(Error::target(why.unwrap_or_default())),
            Some(Method::Approximation) if is_auto(case.scan) => {
                Approximation::new(model, plan.outline(), self.options)?.answer(text, &scan)?
            }
            Some(Method::Approximation) => self.approximation(model)?.answer(text, &scan)?,
            _ => measure(plan, text, scan, self.options)?,
        };
        answer.notes.extend(why);
        Ok(answer)
    }

    fn spectrum(
        &self,
        exact: &Exact,
    ) -> std::result::Result<gibbous_spectrum::Spectrum, gibbous_spectrum::Error> {
        let options = gibbous_spectrum::Options {
            eigenvalues: self.options.eigenvalues,
            variances: self.options.variances.then_some(true),
        };
        exact.law().spectrum(&exact.scan, &options)
    }

    /// Of the posterior without what the user collapsed.
    pub(super) fn approximation(&mut self, model: &Model) -> Result<&Approximation> {
        let approximation = match self.approximation.take() {
            Some(approximation) => approximation,
            None => {
                let outline = gibbous_sampler::Outline::new(&model.0, &self.options.collapse)?;
                Approximation::new(model, outline, self.options)?
            }
        };
        Ok(self.approximation.insert(approximation))
    }

    pub(super) fn require_scans(&self) -> Result<()> {
        let kind = match self.target {
            Target::Joint(_) | Target::Model(_) => return Ok(()),
            Target::Run(_) => "a stored run",
            Target::Pairs(_) => "a simplex or a narrow table",
        };
        Err(Error::Options(format!(
            "{kind} has one scan and one method: none can be chosen, collapsed or optimised"
        )))
    }

    fn require_default(&self, scan: &Scan<Request>, method: Method) -> Result<()> {
        let is_own_method = self.options.method.is_none_or(|asked| asked == method);
        let is_own_scan = is_auto(scan)
            || matches!(
                (self.target, scan),
                (Target::Pairs(_), Scan::Step(Request::Random))
            );
        match is_own_method && is_own_scan && self.options.collapse.is_empty() {
            true => Ok(()),
            false => self.require_scans(),
        }
    }
}

fn independent(scan: String) -> Answer {
    let note = "every unknown is collapsed or has no data below it, so each draw is made afresh, whatever the scan";
    Answer {
        norm: Some(0.0),
        notes: vec![note.to_owned()],
        ..Answer::new(scan, Method::Exact, 1.0)
    }
}
