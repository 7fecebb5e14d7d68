//! Signs that a chain has no gap at all.
//!
//! Each compares a column's tails with its centre, and is looked for only if the chains have
//! crossed the centre often. So a chain that is merely slow everywhere shows none.

use std::ops::RangeInclusive;

use crate::decay::{Shrinkage, measure};
use crate::features::Features;
use crate::ranked::{Ranked, Shape};
use crate::report::rounded;
use crate::{Evidence, EvidenceKind, LEAST_DRAWS, Settings};

/// Passages from one quartile to the other.
const LEAST_CROSSINGS: usize = 40;
/// Exits from a tail, or returns from a distance.
const LEAST_EVENTS: usize = 10;

/// One column, with its values in order.
struct Trace<'a> {
    name: &'a str,
    chains: Vec<&'a [f64]>,
    sorted: Vec<f64>,
}

/// The first sign of each kind, from columns in order of slowness.
pub(crate) fn gather<'a>(
    columns: impl Iterator<Item = (&'a str, Vec<&'a [f64]>)>,
    settings: &Settings,
) -> Vec<Evidence> {
    /// The search for a falling gap is costly, and rests on the slowest columns anyway.
    const MOST_REFITTED: usize = 3;
    let mut found = [None, None, None];
    for (index, (name, chains)) in columns.enumerate() {
        let mut sorted = chains.concat();
        sorted.sort_unstable_by(f64::total_cmp);
        let trace = Trace {
            name,
            chains,
            sorted,
        };
        if trace.crossings() < LEAST_CROSSINGS {
            continue;
        }
        let [sticky, returns, falling] = found;
        found = [
            sticky.or_else(|| trace.sticky_tail(1.0).or_else(|| trace.sticky_tail(-1.0))),
            returns.or_else(|| trace.slow_returns(settings.thin)),
            falling.or_else(|| (index < MOST_REFITTED).then(|| trace.falling_gap(settings))?),
        ];
    }
    found.into_iter().flatten().collect()
}

impl Trace<'_> {
    fn quantile(&self, p: f64) -> f64 {
        self.sorted[(p * (self.sorted.len() - 1) as f64) as usize]
    }

    fn evidence(&self, kind: EvidenceKind, description: String) -> Evidence {
        Evidence {
            kind,
            variable: self.name.to_owned(),
            description,
        }
    }

    fn crossings(&self) -> usize {
        let (low, high) = (self.quantile(0.25), self.quantile(0.75));
        let of_chain = |chain: &&[f64]| {
            let sides = chain
                .iter()
                .filter(|&&x| x < low || x > high)
                .map(|&x| x > high);
            sides
                .clone()
                .zip(sides.skip(1))
                .filter(|(a, b)| a != b)
                .count()
        };
        self.chains.iter().map(of_chain).sum()
    }

    /// For any set, the chance of leaving it over the chance of being outside bounds 1 - norm
    /// from above. With a gap it cannot tend to 0; under light tails it grows.
    fn sticky_tail(&self, side: f64) -> Option<Evidence> {
        const HALVINGS: usize = 3;
        const LEAST_FALL: f64 = 4.0;
        let conductance = |mass: f64| {
            let edge = side * self.quantile(0.5 + side * (0.5 - mass));
            let pairs = self.chains.iter().flat_map(|chain| chain.windows(2));
            let (mut visits, mut exits) = (0_usize, 0);
            for pair in pairs.filter(|pair| side * pair[0] > edge) {
                visits += 1;
                exits += usize::from(side * pair[1] <= edge);
            }
            (exits >= LEAST_EVENTS).then(|| (mass, exits as f64 / visits as f64))
        };
        let tails: Vec<_> = (2..12)
            .map_while(|power| conductance(0.5_f64.powi(power)))
            .collect();
        let bound = |(mass, leaving): (f64, f64)| leaving / (1.0 - mass);
        // A minor mode gives one sharp drop, where a sticky tail gives a steady fall.
        let mut falls = tails.chunk_by(|&inner, &outer| bound(inner) > 1.3 * bound(outer));
        let fall = falls.find(|fall| {
            fall.len() > HALVINGS && bound(fall[0]) > LEAST_FALL * bound(fall[fall.len() - 1])
        })?;
        let [inner, outer] = [fall[0], fall[fall.len() - 1]]
            .map(|(mass, leaving)| (rounded(100.0 * mass), rounded(leaving)));
        let end = if side > 0.0 { "highest" } else { "lowest" };
        let description = format!(
            "from one draw to the next, {} leaves its {end} {}% with probability {}, but its {end} {}% only with {}",
            self.name, inner.0, inner.1, outer.0, outer.1
        );
        Some(self.evidence(EvidenceKind::StickyTail, description))
    }

    /// Under a geometric drift, return times grow like the logarithm of the distance or, for a
    /// random walk under exponential tails, in proportion to it. Diffusion takes its square.
    fn slow_returns(&self, thin: u64) -> Option<Evidence> {
        const LEAST_POWER: f64 = 1.5;
        let (low, high) = (self.quantile(0.25), self.quantile(0.75));
        let (centre, radius) = (low.midpoint(high), (high - low) / 2.0);
        let median_return = |distance: f64| {
            let (mut times, mut reached) = (Vec::new(), Vec::new());
            for chain in &self.chains {
                let mut departure = None;
                for (time, x) in chain.iter().enumerate() {
                    // Passing the centre in one jump counts as a return.
                    match departure {
                        Some((start, side)) if side * (x - centre) <= radius => {
                            times.push(time - start);
                            departure = None;
                        }
                        None if (x - centre).abs() >= distance => {
                            departure = Some((time, (x - centre).signum()));
                            reached.push((x - centre).abs());
                        }
                        _ => {}
                    }
                }
                times.extend(departure.map(|(start, _)| chain.len() - start));
            }
            times.sort_unstable();
            reached.sort_unstable_by(f64::total_cmp);
            let middle = times.len() / 2;
            (times.len() >= LEAST_EVENTS).then(|| (reached[middle], times[middle] as f64))
        };
        let distances = (2..24).map(|power| radius * 2.0_f64.powi(power));
        let returns: Vec<_> = distances.map_while(median_return).collect();
        let [(near, quick), .., (far, slow)] = *returns.last_chunk::<3>()?;
        let power = (slow / quick).ln() / (far / near).ln();
        (power >= LEAST_POWER && far >= 3.0 * near).then(|| {
            let [near, far] = [near, far].map(rounded);
            let [quick, slow] = [quick, slow].map(|draws| draws * thin as f64);
            let description = format!(
                "{} takes a median of {quick} iterations to return from {near} away from its centre and {slow} from {far} away, which grows like distance^{power:.1}",
                self.name
            );
            self.evidence(EvidenceKind::SlowReturns, description)
        })
    }

    /// The estimate in the median of a few pieces, when each chain is cut into `pieces`.
    fn median_shrinkage(&self, pieces: usize, settings: &Settings) -> Shrinkage {
        const MOST_USED: usize = 7;
        let shape = Shape {
            chains: self.chains.len(),
            draws: self.chains[0].len() / pieces,
        };
        let of_piece = |piece: usize| {
            let chains = self.chains.iter();
            let values = chains.flat_map(|chain| &chain[piece * shape.draws..][..shape.draws]);
            let features = Features::new(&[Ranked::new(values.copied())], shape);
            measure(&features, settings).shrinkage
        };
        let chosen = (0..pieces).step_by(pieces.div_ceil(MOST_USED));
        let mut all: Vec<_> = chosen.map(of_piece).collect();
        all.sort_by(|a, b| a.gaps(1)[0].total_cmp(&b.gaps(1)[0]));
        all[all.len() / 2]
    }

    /// Every run too short for its chain overstates the gap, so the shortest pieces must span many
    /// of their own relaxation times. The fall must be steady: finding a minor mode gives one drop.
    fn falling_gap(&self, settings: &Settings) -> Option<Evidence> {
        const PIECES: [usize; 4] = [64, 16, 4, 1];
        const LEAST_SPAN: f64 = 30.0;
        const EACH_FALL: RangeInclusive<f64> = 1.25..=8.0;
        const WHOLE_FALL: f64 = 5.0;
        let draws = PIECES.map(|pieces| self.chains[0].len() / pieces);
        if draws[0] < LEAST_DRAWS {
            return None;
        }
        let short = self.median_shrinkage(PIECES[0], settings);
        let span = short.gaps(1)[0] * (self.chains.len() * draws[0]) as f64;
        if short.least <= 0.0 || span < LEAST_SPAN {
            return None;
        }
        let mut gaps = vec![short.gaps(settings.thin)[0]];
        for &pieces in &PIECES[1..] {
            let gap = self.median_shrinkage(pieces, settings).gaps(settings.thin)[0];
            if !EACH_FALL.contains(&(gaps.last()? / gap)) {
                return None;
            }
            gaps.push(gap);
        }
        (gaps[0] >= WHOLE_FALL * gaps.last()?).then(|| {
            let gaps: Vec<_> = gaps.into_iter().map(rounded).collect();
            let description = format!(
                "the gap seen in {} keeps falling ({}) as the chains lengthen from {} to {} draws",
                self.name,
                gaps.join(", "),
                draws[0],
                self.chains[0].len()
            );
            self.evidence(EvidenceKind::FallingGap, description)
        })
    }
}
