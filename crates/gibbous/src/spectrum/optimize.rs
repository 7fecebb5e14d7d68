//! Searching for a faster scan.

use std::fmt;

use gibbous_sampler::Outline;
use gibbous_scan::{Request, Scan, parse, parse_selectors};
use serde::Serialize;

use super::analyst::Analyst;
use super::comparison::fastest;
use super::form::is_auto;
use super::frame::Frame;
use super::{Answer, Block, Comparison, Options, Target};
use crate::{Error, Result};

/// How many times a run's suggested block is tried, each on top of the last.
const SUGGESTIONS: usize = 3;

/// The scans that a search started from, and the better ones that it found.
#[derive(Clone, Debug, Serialize)]
pub struct Design {
    /// The first scan given.
    #[serde(flatten)]
    pub given: Answer,
    /// The fastest per unit of cost, other than a model's `auto`, as `sample --scan` takes it.
    pub best: String,
    #[serde(flatten)]
    pub comparison: Comparison,
    /// What was not searched, and how far the search can be trusted.
    pub search_notes: Vec<String>,
}

/// Scans to compare, each with all the roles that it was chosen for.
#[derive(Default)]
struct Candidates {
    scans: Vec<Scan<Request>>,
    roles: Vec<String>,
    notes: Vec<String>,
}

impl Candidates {
    fn add(&mut self, scan: Scan<Request>, role: &str) {
        match self.scans.iter().position(|known| *known == scan) {
            Some(place) if self.roles[place].split(", ").any(|known| known == role) => {}
            Some(place) => self.roles[place] += &format!(", {role}"),
            None => {
                self.scans.push(scan);
                self.roles.push(role.to_owned());
            }
        }
    }

    /// Adds the best weights, order and blocks for a law.
    fn search(&mut self, frame: &Frame, start: &Scan<Request>, max_block: usize) -> Result<()> {
        let given = frame.blocks(start)?;
        let design = (frame.law).optimize(&start.to_string(), &given, max_block);
        let design = design.map_err(Error::target)?;
        let mut unproven = Vec::new();
        for (role, proposal) in design.proposals() {
            let scan = match is_same_cycle(&proposal.steps, &given) {
                true => start.clone(),
                false => frame.tidy(parse(&proposal.row.scan).map_err(Error::target)?)?,
            };
            self.add(scan, role);
            unproven.extend((!proposal.optimal).then_some(role));
        }
        self.notes.extend(design.notes);
        if !unproven.is_empty() {
            let roles = unproven.join(", ");
            (self.notes).push(format!("the best found, not proved the best: {roles}"));
        }
        Ok(())
    }
}

fn is_same_cycle(scan: &Scan<Block>, other: &Scan<Block>) -> bool {
    fn is_fixed(scan: &Scan<Block>) -> bool {
        match scan {
            Scan::Step(_) => true,
            Scan::Cycle(parts) => parts.iter().all(is_fixed),
            Scan::Mix(_) => false,
        }
    }
    is_fixed(scan) && is_fixed(other) && scan.steps().eq(other.steps())
}

pub(super) fn optimize(
    target: &Target,
    scans: &[Scan<Request>],
    options: &Options,
) -> Result<Design> {
    let mut analyst = Analyst::new(target, options);
    analyst.require_scans()?;
    let single_site = Scan::Step(Request::SingleSite);
    let starts = scans
        .iter()
        .map(|scan| if is_auto(scan) { &single_site } else { scan });
    let mut candidates = Candidates::default();
    for start in starts.clone() {
        analyst.recogniser.form(start)?;
        candidates.add(start.clone(), "given");
    }
    match (analyst.recogniser.frame()?, target) {
        (None, Target::Model(model)) => {
            let searched = analyst.approximation(model).and_then(|approximation| {
                let frame = approximation.frame();
                (starts.clone()).try_for_each(|s| candidates.search(frame, s, options.max_block))
            });
            candidates.notes.push(match searched {
                Ok(()) => {
                    "weights, order and blocks were chosen at a Gaussian approximation".into()
                }
                Err(Error::Target(why)) => format!("weights and order were not searched: {why}"),
                Err(error) => return Err(error),
            });
        }
        (frame, _) => {
            for (frame, start) in frame.iter().cycle().zip(starts) {
                candidates.search(frame, start, options.max_block)?;
            }
        }
    }
    let mut comparison = analyst.compare(&candidates.scans)?;
    for (answer, role) in comparison.scans.iter_mut().zip(&candidates.roles) {
        answer.role = Some(role.clone());
    }
    let mut answers = comparison.scans;
    let mut best = fastest(&answers);
    if let Target::Model(model) = target
        && let Ok(outline) = Outline::new(&model.0, &options.collapse)
    {
        follow_suggestions(&mut analyst, &outline, options.max_block, &mut answers)?;
        best = fastest(&answers);
        let mut auto = analyst.answer(&Scan::Step(Request::Auto))?;
        auto.role = Some("planner".to_owned());
        answers.push(auto);
        if fastest(&answers) != best {
            let note = "`auto` is the fastest, so leave out `--scan`; the last line gives the \
                best of the others, since `auto` may collapse and is not held to `--max-block`";
            candidates.notes.push(note.to_owned());
        }
    }
    let is_planned = is_auto(&scans[0]) && answers.last().is_some_and(|last| last.scan == "auto");
    Ok(Design {
        given: answers[if is_planned { answers.len() - 1 } else { 0 }].clone(),
        best: answers[best].scan.clone(),
        comparison: Comparison::new(answers, comparison.implications),
        search_notes: candidates.notes,
    })
}

/// A run sees what a Gaussian cannot, such as a scale that is tied to its effects.
fn follow_suggestions(
    analyst: &mut Analyst,
    outline: &Outline,
    max_block: usize,
    answers: &mut Vec<Answer>,
) -> Result<()> {
    let mut last = 0;
    for _ in 0..SUGGESTIONS {
        let direction = answers[last]
            .estimate
            .as_ref()
            .and_then(|run| run.slowest.as_ref());
        let Some((block, scan)) = direction.and_then(|d| d.block.as_ref().zip(d.scan.as_ref()))
        else {
            break;
        };
        let members = parse_selectors(&block[1..block.len() - 1]).map_err(Error::target)?;
        let sizes = members
            .iter()
            .map(|member| Ok(outline.select(member)?.len()));
        if sizes.sum::<Result<usize>>()? > max_block {
            break;
        }
        let mut answer = analyst.answer(&parse(scan).map_err(Error::target)?)?;
        answer.role = Some("slowest block".to_owned());
        last = answers.len();
        answers.push(answer);
    }
    Ok(())
}

impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.comparison)?;
        for note in &self.search_notes {
            writeln!(f, "Note: {}.", note.trim_end_matches('.'))?;
        }
        writeln!(f, "\nBest found: --scan '{}'", self.best)
    }
}
