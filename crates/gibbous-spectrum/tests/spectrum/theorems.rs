//! What theory says of scans, on random targets. `checked` holds every figure to a dense computation.

use gibbous_spectrum::{MarginalKernel, Spectrum};

use crate::dense::{Law, Matrix, Table};
use crate::figures::case;
use crate::fixtures::*;

const SLACK: f64 = 1e-9;

fn of(law: &Law, text: &str) -> Spectrum {
    checked(law, &scan(text))
}

fn has_gap(spectrum: &Spectrum) -> bool {
    spectrum.gap > 1e-9
}

fn all_kinds(seed: u64, count: usize) -> Vec<Law> {
    [positive(seed, count), sparse(seed, count)].concat()
}

/// The scan `text` on the marginal of `kept`, which it calls `a`, `b`, ...
fn collapsed(law: &Law, kept: &[usize], text: &str) -> Spectrum {
    let gone: Vec<usize> = (0..law.count()).filter(|i| !kept.contains(i)).collect();
    let spectrum = analyse(&law.target().collapse(&gone).unwrap(), &scan(text));
    assert_same(&spectrum, &of(&law.marginal(kept), text));
    spectrum
}

#[track_caller]
fn assert_same(a: &Spectrum, b: &Spectrum) {
    assert_near(a.rate, b.rate, 1e-8);
    assert_near(a.norm, b.norm, 1e-8);
    let moduli = |s: &Spectrum| -> Vec<f64> {
        s.eigenvalues
            .iter()
            .map(|z| z.re.hypot(z.im))
            .chain([0.0; 4])
            .collect()
    };
    moduli(a)
        .iter()
        .zip(moduli(b))
        .take(4)
        .for_each(|(x, y)| assert_near(*x, y, 1e-6));
}

#[test]
fn orders_and_weights_have_a_gap_together() {
    let mut without = 0;
    for law in all_kinds(1, 4) {
        let equal = of(&law, "mix(a, b, c, d)");
        without += usize::from(!has_gap(&equal));
        for text in [
            "cycle(a, b, c, d)",
            "cycle(a, c, b, d)",
            "cycle(d, a, c, b)",
        ] {
            let cycle = of(&law, text);
            assert_eq!(
                [has_gap(&cycle), cycle.norm < 1.0 - SLACK],
                [has_gap(&equal); 2]
            );
            assert!(cycle.norm.powi(2) <= 1.0 - 2.0 * equal.gap / 5.0 + SLACK);
            assert!(equal.gap >= ((1.0 - cycle.norm) / 4.0).powi(2) - SLACK);
        }
        let weighted = of(&law, "mix(0.1: a, 0.2: b, 0.3: c, 0.4: d)");
        assert!(weighted.gap >= 0.4 * equal.gap - SLACK && equal.gap >= weighted.gap / 1.6 - SLACK);
    }
    assert!((1..24).contains(&without));
}

#[test]
fn blocked_and_collapsed_scans_inherit_a_gap() {
    let mut inherited_lack = 0;
    for law in all_kinds(2, 4) {
        let heirs = [
            of(&law, "cycle([a, b], [c, d])"),
            of(&law, "mix([a, b], [b, c], d)"),
            collapsed(&law, &[0, 1, 3], "cycle(a, b, c)"),
        ];
        assert!(!has_gap(&of(&law, "cycle(a, b, c, d)")) || heirs.iter().all(has_gap));
        if !has_gap(&heirs[0]) {
            inherited_lack += 1;
            assert!(heirs[0].implications[1].contains("so no single-site scan has one"));
        }
    }
    assert!(inherited_lack > 0);
}

#[test]
fn a_union_of_blockings_has_a_gap_if_either_has() {
    let mut rescued = 0;
    for law in all_kinds(3, 3) {
        let gaps = ["cycle(a, [b, c])", "cycle([a, b], c)"].map(|text| has_gap(&of(&law, text)));
        rescued += usize::from(gaps[0] != gaps[1]);
        for union in ["cycle(a, [b, c], [a, b], c)", "mix(a, [b, c], [a, b], c)"] {
            assert!(has_gap(&of(&law, union)) || gaps == [false; 2]);
        }
    }
    assert!(rescued > 0);
}

#[test]
fn larger_blocks_help_a_mixture_but_not_always_a_cycle() {
    for law in positive(4, 4) {
        let small = of(&law, "mix(0.1: a, 0.2: b, 0.3: c, 0.4: d)");
        for text in [
            "mix(0.1: a, 0.5: [b, c], 0.4: d)",
            "mix(0.1: [a, d], 0.2: b, 0.3: c, 0.4: d)",
        ] {
            let large = of(&law, text);
            assert!(large.rate <= small.rate + SLACK);
            assert_eq!(large.variances.len(), 4);
            assert!(
                large
                    .variances
                    .iter()
                    .zip(&small.variances)
                    .all(|(l, s)| l.asymptotic <= s.asymptotic * (1.0 + SLACK))
            );
        }
        let norm = of(&law, "cycle(a, b, c, d)").norm;
        assert!(
            ["cycle([a, b], c, d)", "cycle(a, b, [c, d])"]
                .iter()
                .all(|text| of(&law, text).norm <= norm + SLACK)
        );
    }
    for target in ["gauss-blocked-slower", "finite-blocked-slower"].map(case) {
        assert!(
            analyse(&target, &scan("cycle(a, [b, c])")).rate
                > analyse(&target, &scan("cycle(a, b, c)")).rate
        );
    }
}

#[test]
fn collapsing_equals_redrawing_with_every_block() {
    for law in all_kinds(5, 4) {
        for text in ["cycle(a, b, c)", "mix(0.2: a, 0.8: cycle(b, c))"] {
            let joined =
                scan(text).map(|block| gibbous_spectrum::Block::new([block.coordinates()[0], 3]));
            assert_same(&checked(&law, &joined), &collapsed(&law, &[0, 1, 2], text));
        }
    }
}

/// Laws in which `a` and `b` are independent given `c`.
fn separated(seed: u64) -> Vec<Law> {
    structured(seed, 3, &[vec![0, 2], vec![1, 2]])
}

#[test]
fn steps_commute_just_when_they_are_independent_given_the_rest() {
    for (laws, independent) in [(separated(6), true), (positive(6, 3), false)] {
        for law in laws {
            let (a, b) = (law.projection(&[0]), law.projection(&[1]));
            assert_eq!(
                a.times(&b).plus(-1.0, &law.projection(&[0, 1])).largest() < 1e-12,
                independent
            );
            assert_eq!(
                a.times(&b).plus(-1.0, &b.times(&a)).largest() < 1e-12,
                independent
            );
            let commutation = of(&law, "cycle(a, b, c)").commutation;
            assert!(commutation.complete);
            assert_eq!(
                commutation.pairs,
                Vec::from_iter(independent.then(|| ["a", "b"].map(String::from)))
            );
        }
    }
    // With zeros, steps can commute without being independent.
    let equal = Law::Finite(Table {
        shape: vec![2, 2],
        weights: vec![1.0, 0.0, 0.0, 2.0],
    });
    assert_eq!(of(&equal, "cycle(a, b)").commutation.count, 1);
    for law in all_kinds(6, 3) {
        let steps = [&[0, 1][..], &[1, 2], &[0], &[2]].map(|block| law.projection(block));
        let commute = |(i, j): &(usize, usize)| {
            steps[*i]
                .times(&steps[*j])
                .plus(-1.0, &steps[*j].times(&steps[*i]))
                .largest()
                < 1e-12
        };
        let count = (0..4)
            .flat_map(|j| (0..j).map(move |i| (i, j)))
            .filter(commute)
            .count();
        assert_eq!(
            of(&law, "mix([a, b], [b, c], a, c)").commutation.count,
            count as u64
        );
    }
}

#[test]
fn a_separated_part_of_a_block_may_be_collapsed() {
    for law in separated(7) {
        assert_same(
            &of(&law, "cycle(a, [b, c])"),
            &collapsed(&law, &[0, 2], "cycle(a, b)"),
        );
    }
}

#[test]
fn two_blocks_share_one_spectrum_with_their_marginal_chains() {
    for law in positive(8, 4) {
        let [forward, backward] =
            ["cycle([a, b], [c, d])", "cycle([c, d], [a, b])"].map(|text| of(&law, text));
        assert_same(&forward, &backward);
        assert!(
            forward
                .eigenvalues
                .iter()
                .all(|z| z.im == 0.0 && (0.0..1.0).contains(&z.re))
        );
        let q = law.operator(&scan("cycle([a, b], [c, d])"));
        assert_near(q.times(&q).times(&q).norm(), forward.rate.powf(2.5), 1e-8);
        let rows = |rows: &[Vec<f64>]| Matrix::new(rows.len(), |i, j| rows[i][j]);
        for (spectrum, kept) in [(forward, [2, 3]), (backward, [0, 1])] {
            let chain = match (
                spectrum.marginal_chain.unwrap().kernel.unwrap(),
                law.marginal(&kept),
            ) {
                (MarginalKernel::Finite { transitions, .. }, Law::Finite(table)) => {
                    let chain = table.centred(&rows(&transitions));
                    assert!(chain.plus(-1.0, &chain.transposed()).largest() < 1e-12);
                    chain
                }
                (
                    MarginalKernel::Gaussian {
                        coefficients,
                        covariance,
                    },
                    Law::Gaussian(h),
                ) => {
                    let (m, v) = (rows(&coefficients), h.inverse());
                    let next = m
                        .times(&v)
                        .times(&m.transposed())
                        .plus(1.0, &rows(&covariance));
                    assert!(next.plus(-1.0, &v).largest() < 1e-10 * v.largest());
                    m
                }
                _ => panic!("the kernel is of the wrong kind"),
            };
            assert_near(chain.radius(), spectrum.rate, 1e-8);
        }
    }
}

#[test]
fn a_mixture_of_two_blocks_has_the_rate_that_the_cycle_implies() {
    for law in positive(9, 3) {
        let r = of(&law, "cycle(a, [b, c])").rate;
        let rates = [0.5, 0.1, 0.7].map(|p| {
            let rate = of(&law, &format!("mix({p}: a, {}: [b, c])", 1.0 - p)).rate;
            assert_near(
                rate,
                0.5 * (1.0 + (1.0 - 4.0 * p * (1.0 - p) * (1.0 - r)).sqrt()),
                1e-8,
            );
            rate
        });
        assert!(rates[0] < rates[1].min(rates[2]) && rates[0] * rates[0] >= r);
    }
}

#[test]
fn a_cycle_of_two_blocks_is_reversible_only_if_they_are_independent() {
    for (laws, independent) in [
        (structured(10, 3, &[vec![0], vec![1, 2]]), true),
        (positive(10, 3), false),
    ] {
        for law in laws {
            let q = law.operator(&scan("cycle(a, [b, c])"));
            assert_eq!(q.plus(-1.0, &q.transposed()).largest() < 1e-12, independent);
            assert_eq!(of(&law, "cycle(a, [b, c])").reversible, independent);
            assert!(of(&law, "cycle(a, b, c, b, a)").reversible);
            assert!(of(&law, "mix(cycle(a, b, c), cycle(c, b, a))").reversible);
        }
    }
}

#[test]
fn the_rate_is_one_just_when_the_support_is_disconnected() {
    let mut reducible = 0;
    for law in sparse(11, 4) {
        let Law::Finite(table) = &law else {
            unreachable!()
        };
        let spectrum = of(&law, "cycle(a, b, c, d)");
        let limit = (0..30).fold(table.transitions(&scan("cycle(a, b, c, d)")), |q, _| {
            q.times(&q)
        });
        // A period would leave some state unreached at this power, and add to the trace.
        let classes: f64 = limit.entries.iter().step_by(limit.n + 1).sum();
        assert_near(
            spectrum.reducible.as_ref().map_or(1, |r| r.classes) as f64,
            classes,
            1e-4,
        );
        assert_eq!(spectrum.reducible.is_some(), spectrum.rate == 1.0);
        if let Some(split) = spectrum.reducible {
            reducible += 1;
            let [from, to] = split.states.map(|text| {
                let values: Vec<usize> = text
                    .split(", ")
                    .map(|part| part[4..].parse().unwrap())
                    .collect();
                table
                    .support()
                    .iter()
                    .position(|state| state.0 == values)
                    .unwrap()
            });
            assert_eq!(limit.at(from, to), 0.0);
        }
    }
    assert!((1..24).contains(&reducible));
}

#[test]
fn a_step_may_skip_what_a_later_step_redraws_unread() {
    for law in positive(12, 3) {
        let Law::Finite(table) = &law else { continue };
        let [a, b, c] = [
            table.trimmed(&[0], &[2]),
            table.trimmed(&[1], &[2]),
            table.trimmed(&[2], &[]),
        ];
        let trimmed = table.centred(&a.times(&b).times(&c));
        let whole = of(&law, "cycle([a, c], [b, c])");
        assert_near(trimmed.radius(), whole.rate, 1e-8);
        assert_near(
            trimmed.norm(),
            collapsed(&law, &[0, 1], "cycle(a, b)").norm,
            1e-8,
        );
        // Out of order, the chain settles somewhere else.
        let wrong = (0..20).fold(c.times(&a).times(&b), |q, _| q.times(&q));
        assert!(table.centred(&wrong).largest() > 1e-3);
    }
    let table = Table {
        shape: vec![2, 2],
        weights: vec![4.0, 1.0, 1.0, 4.0],
    };
    let (a, b) = (table.trimmed(&[0], &[1]), table.trimmed(&[1], &[]));
    assert_near(
        table.centred(&a.times(&b)).norm(),
        of(&Law::Finite(table), "[a, b]").norm,
        1e-8,
    );
    let reversed = b.times(&a);
    reversed
        .times(&reversed)
        .entries
        .iter()
        .for_each(|&p| assert_near(p, 0.25, 1e-12));
}
