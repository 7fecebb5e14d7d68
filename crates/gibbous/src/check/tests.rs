//! The engine's kernels are right, so a wrong one is planted by fitting a slightly different model.

use gibbous_scan::Key;
use gibbous_syntax::{Data, Source};

use super::replicate::Tester;
use super::simulator::Simulator;
use super::template::Template;
use super::{Report, Verdict};
use crate::{Model, Options};

const MODEL: &str = "model {
    for (i in 1:4) { b[i] ~ dnorm(mu, 1) }
    for (i in 1:4) { y[i] ~ dnorm(b[i], 2) }
    mu ~ dnorm(0, 1)
}";

fn report_of_fitting(text: &str) -> Report {
    let source = Source::new("m.bug", MODEL);
    let data = Data::parse(&Source::new("m.R", "y <- c(1, 2, NA, 0)")).unwrap();
    let model = Model::new(&source, data.clone(), 1).unwrap();
    let template = Template::new(model.graph(), &data, 1).unwrap();
    let mut simulator = Simulator::new(&template, &source).unwrap();
    simulator.source = Source::new("m.bug", text);
    let options = Options::default();
    let tester = Tester::new(&simulator, model.graph(), &options, 40).unwrap();
    let replicates = (0..600).map(|k| tester.run(Key::new(k), true).unwrap());
    tester.judge(replicates.collect(), 1e-6)
}

#[test]
fn each_test_catches_a_wrong_precision_and_names_its_relation() {
    assert_eq!(report_of_fitting(MODEL).verdict, Verdict::Passed);
    let report = report_of_fitting(&MODEL.replace("b[i], 2", "b[i], 4"));
    assert_eq!((report.verdict, report.tests.len()), (Verdict::Failed, 3));
    for test in &report.tests {
        let worst = test.findings.first().map(|x| &x.statistic[..]);
        assert_eq!(worst, Some("log density of y (line 3)"), "{report}");
    }
}
