mod densities;
mod draws;
mod refusals;
mod unknown;

use super::{Multivariate, Space};

type Parameters<'a> = &'a [&'a [f64]];

const MEAN: &[f64] = &[1.0, -2.0, 0.5];
const MATRIX: &[f64] = &[2.0, 0.5, 0.3, 0.5, 1.5, -0.4, 0.3, -0.4, 1.0];
const CUTS: &[f64] = &[-1.0, 0.5, 2.0];
const RATES: &[f64] = &[-0.5, 0.1, 0.0, 0.3, -0.7, 0.0, 0.2, 0.6, 0.0];
/// Areas 1, 3 and 4 form a triangle, and area 2 is an island.
const TRIANGLE: Parameters = &[
    &[3.0, 4.0, 1.0, 4.0, 3.0, 1.0],
    &[1.0, 2.0, 1.0, 0.5, 0.5, 2.0],
    &[2.0, 0.0, 2.0, 2.0],
    &[3.0],
];
const TWO_PAIRS: Parameters = &[&[2.0, 1.0, 4.0, 3.0], &[1.0; 4], &[1.0; 4], &[3.0]];

fn named(name: &str) -> Multivariate {
    Multivariate::from_name(name).unwrap()
}

#[test]
fn names_and_aliases_find_their_distribution() {
    for &distribution in Multivariate::ALL {
        assert_eq!(named(distribution.name()), distribution);
    }
    assert_eq!(named("ddirich"), Multivariate::Dirichlet);
    assert_eq!(named("dmultinom"), Multivariate::Multinomial);
    assert_eq!(Multivariate::from_name("dnorm"), None);
}

#[test]
fn discrete_distributions_are_known_as_such() {
    let discrete: Vec<_> = Multivariate::ALL
        .iter()
        .filter(|d| d.is_discrete())
        .map(|d| d.name())
        .collect();
    let expected = [
        "dcat",
        "dordered.logit",
        "dordered.probit",
        "dmulti",
        "dsample",
        "dmstate",
    ];
    assert_eq!(discrete, expected);
}

#[test]
fn shapes_and_spaces_follow_the_parameters() {
    assert_eq!(named("dmnorm").value_shape(&[1, 1]), Ok(vec![1]));
    assert_eq!(named("dwish").value_shape(&[9, 1]), Ok(vec![3, 3]));
    assert_eq!(named("dcat").value_shape(&[5]), Ok(vec![]));
    assert_eq!(named("dordered.logit").space(&[1, 3]), Space::Category(4));
    assert_eq!(named("dmstate").space(&[1, 1, 9]), Space::Category(3));
}

#[test]
fn only_known_zeros_are_structural() {
    let mixed: &[_] = &[Some(1.0), None, Some(0.0)];
    assert_eq!(named("ddirch").structural_zeros(&[mixed]), [2]);
    assert_eq!(named("dmulti").structural_zeros(&[mixed, &[None]]), [2]);
    assert_eq!(named("dsample").structural_zeros(&[mixed, &[None]]), [2]);
    assert_eq!(
        named("car.l1").structural_zeros(&[&[None], &[None], mixed, &[None]]),
        [2]
    );
    assert!(named("dcat").structural_zeros(&[mixed]).is_empty());
}
