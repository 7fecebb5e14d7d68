//! Building and transforming scans.

use gibbous_scan::{Footprint, Key, Scan, Step, WeightError, from_fn, parse};

fn weighted(weights: &[f64]) -> Result<Vec<f64>, WeightError> {
    let Scan::Mix(branches) = Scan::weighted(weights.iter().map(|&w| (w, Scan::step(()))))? else {
        panic!("not a mixture");
    };
    Ok(branches.into_iter().map(|(weight, _)| weight).collect())
}

#[test]
fn weights_are_checked_and_normalised() {
    assert_eq!(weighted(&[1.0, 3.0]), Ok(vec![0.25, 0.75]));
    assert_eq!(weighted(&[f64::MAX; 2]), Ok(vec![0.5; 2]));
    assert_eq!(weighted(&[]), Err(WeightError::Empty));
    assert_eq!(
        weighted(&[1e300, 1e-300]),
        Err(WeightError::Negligible(1e-300))
    );
    for bad in [0.0, -1.0, f64::INFINITY, f64::NAN] {
        assert!(matches!(
            weighted(&[1.0, bad]),
            Err(WeightError::Invalid(_))
        ));
    }
    assert_eq!(Scan::<()>::mix([]), Scan::cycle([]));
}

#[test]
fn a_large_mixture_chooses_by_weight() {
    const DRAWS: f64 = 200_000.0;
    let branches = (0..100_000).map(|i| (f64::from(1 + i % 4), Scan::step(())));
    let Ok(Scan::Mix(mixture)) = Scan::weighted(branches) else {
        panic!("not a mixture");
    };
    let rng = &mut Key::new(1).stream();
    let mut counts = [[0.0; 4]; 2];
    for _ in 0..DRAWS as usize {
        let index = mixture.choose(rng);
        counts[index / 50_000][index % 4] += 1.0;
    }
    for half in counts {
        for (count, share) in half.into_iter().zip([0.05, 0.1, 0.15, 0.2]) {
            // Six standard deviations: a false alarm under once in ten million.
            assert!(
                (count - DRAWS * share).abs() < 6.0 * (DRAWS * share).sqrt(),
                "{counts:?}"
            );
        }
    }
}

#[test]
fn substitution_keeps_order_and_weights() {
    let scan = parse("cycle(a, mix(1: b, 3: cycle(c, d)), e)")
        .unwrap()
        .map(|step| step.to_string());
    assert_eq!(scan.steps().cloned().collect::<String>(), "abcde");
    let doubled = scan
        .clone()
        .try_flat_map(|name| parse(&format!("[{name}, z]")))
        .unwrap();
    assert_eq!(
        doubled.to_string(),
        "cycle([a, z], mix(0.25: [b, z], 0.75: cycle([c, z], [d, z])), [e, z])"
    );
    let refused = scan.try_flat_map(|name| {
        if *name < *"c" {
            Ok(Scan::step(()))
        } else {
            Err(name)
        }
    });
    assert_eq!(refused, Err("c".to_owned()));
}

#[test]
fn footprints_add_up_and_decide_commuting() {
    let footprint = |reads: &[u32], writes: &[u32]| Footprint {
        reads: reads.to_vec(),
        writes: writes.to_vec(),
    };
    let left = footprint(&[1], &[0]);
    assert!(left.commutes_with(&footprint(&[3, 1], &[2])));
    for clash in [
        footprint(&[0], &[2]),
        footprint(&[], &[1]),
        footprint(&[], &[0]),
    ] {
        assert!(!left.commutes_with(&clash), "{clash:?}");
    }
    let scan = Scan::mix([footprint(&[3, 1], &[2]), left].map(Scan::step))
        .map(|footprint| from_fn(footprint, |(): &mut (), _| Ok(())));
    assert_eq!(scan.footprint(), footprint(&[1, 3], &[0, 2]));
}
