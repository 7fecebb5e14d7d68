//! Intervals from runs, against exact gaps.

use gibbous_gap::{Estimate, Settings, Symmetry, estimate};
use gibbous_spectrum::{Options, random, single_site};

use crate::simulate;
use crate::targets::Small;

struct Case {
    name: &'static str,
    target: Small,
    /// The random scan if self-adjoint, and otherwise the cycle.
    symmetry: Symmetry,
    thin: u64,
}

fn cases() -> Vec<Case> {
    let targets = || {
        [
            ("pair, correlation 0.9", Small::gaussian(2, |_, _| -0.9), 1),
            ("pair, correlation 0.5", Small::gaussian(2, |_, _| -0.5), 1),
            (
                "pair, correlation 0.99, thinned by 5",
                Small::gaussian(2, |_, _| -0.99),
                5,
            ),
            // Its cycle's leading eigenvalues are complex.
            ("3 normals that repel", Small::gaussian(3, |_, _| 0.8), 1),
            (
                "path of 8 normals",
                Small::gaussian(8, |i, j| if j == i + 1 { -0.5 } else { 0.0 }),
                1,
            ),
            (
                "ring of 4 spins in a field",
                Small::ising_ring(4, 0.7, 0.1),
                1,
            ),
            ("ring of 8 spins", Small::ising_ring(8, 0.5, 0.0), 1),
            ("rugged 2 x 3 x 2", Small::rugged(&[2, 3, 2]), 1),
        ]
    };
    let with = |symmetry| {
        targets().map(|(name, target, thin)| Case {
            name,
            target,
            symmetry,
            thin,
        })
    };
    [Symmetry::SelfAdjoint, Symmetry::General]
        .into_iter()
        .flat_map(with)
        .collect()
}

impl Case {
    fn exact_gap(&self) -> f64 {
        let size = self.target.names().len();
        let scan = match self.symmetry {
            Symmetry::SelfAdjoint => random(size),
            Symmetry::General => single_site(size),
        };
        self.target
            .exact()
            .spectrum(&scan, &Options::default())
            .unwrap()
            .gap
    }

    fn estimate(&self, draws: usize, seed: u64, confidence: f64) -> Estimate {
        let columns = simulate(&self.target.names(), 0.0, draws, seed, |x, rng| {
            for _ in 0..self.thin {
                match self.symmetry {
                    Symmetry::SelfAdjoint => self.target.redraw(rng.below(x.len()), x, rng),
                    Symmetry::General => (0..x.len()).for_each(|i| self.target.redraw(i, x, rng)),
                }
            }
        });
        let settings = Settings {
            thin: self.thin,
            symmetry: self.symmetry,
            confidence,
            seed,
            ..Settings::default()
        };
        estimate(&columns, &settings).unwrap()
    }
}

fn covers(found: &Estimate, gap: f64) -> bool {
    (found.lower..=found.upper).contains(&gap)
}

/// 80% intervals, so that too wide fails as well as too narrow. Of 120, between 69 and 114
/// cover, but for a chance below 1e-4, if the true rate is from 75% to 83%.
#[test]
fn intervals_cover_the_exact_gap_at_about_their_rate() {
    for symmetry in [Symmetry::SelfAdjoint, Symmetry::General] {
        let (mut covered, mut covered_wrong) = (0, 0);
        let alike = cases().into_iter().filter(|case| case.symmetry == symmetry);
        for (case, first) in alike.zip((0..).step_by(15)) {
            let gap = case.exact_gap();
            for seed in first..first + 15 {
                let found = case.estimate(1500, seed, 0.8);
                assert!(found.evidence.is_empty(), "{}: {found}", case.name);
                covered += usize::from(covers(&found, gap));
                covered_wrong += usize::from(covers(&found, 0.7 * gap));
            }
        }
        assert!(
            (69..=114).contains(&covered),
            "{symmetry:?}: {covered} of 120"
        );
        assert!(
            covered_wrong < 40,
            "{symmetry:?}: {covered_wrong} cover a wrong gap"
        );
    }
}

/// The table in `docs/gap-estimates.md`.
#[test]
#[ignore = "takes minutes"]
fn coverage_table() {
    let runs = 100;
    for (case, first) in cases().iter().zip((1000..).step_by(1000)) {
        let gap = case.exact_gap();
        print!(
            "{:38}{:12} {gap:.4}",
            case.name,
            format!("{:?}", case.symmetry)
        );
        for draws in [1000, 5000] {
            let run = |seed| case.estimate(draws, seed, 0.95);
            let found: Vec<_> = (first..first + runs).map(run).collect();
            let mean =
                |of: &dyn Fn(&Estimate) -> f64| found.iter().map(of).sum::<f64>() / runs as f64;
            print!(
                " | covered {:.3}, ratio {:.2} ± {:.2}, alarms {:.3}",
                mean(&|found| covers(found, gap).into()),
                mean(&|found| found.gap / gap),
                mean(&|found| (found.upper - found.lower) / 2.0 / gap),
                mean(&|found| (!found.evidence.is_empty()).into()),
            );
        }
        println!();
    }
}
