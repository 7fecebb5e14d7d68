//! Eight schools (Rubin 1981): show the plan, sample, and use the draws.

use gibbous::{Data, Model, Options, Source};

const MODEL: &str = "model {
    for (j in 1:length(effect)) {
        effect[j] ~ dnorm(theta[j], pow(se[j], -2))
        theta[j] ~ dnorm(mu, pow(sigma, -2))
    }
    mu ~ dnorm(0, 1.0E-4)
    sigma ~ dunif(0, 100)
}";

const DATA: &str = "
    effect <- c(28, 8, -3, 7, -1, 1, 18, 12)
    se <- c(15, 10, 16, 11, 9, 11, 10, 18)";

fn main() -> gibbous::Result<()> {
    let options = Options {
        seed: 1,
        ..Options::default()
    };
    let data = Data::parse(&Source::new("data.R", DATA))?;
    let model = Model::new(&Source::new("model.bug", MODEL), data, options.seed)?;
    println!("{}", gibbous::plan(&model, &options)?.report());

    let fit = gibbous::sample(&model, &options)?;
    println!("{}", fit.summary()?);

    let mu = fit.draws("mu")?.concat();
    let positive = mu.iter().filter(|&&draw| draw > 0.0).count();
    println!("P(mu > 0) = {:.2}", positive as f64 / mu.len() as f64);
    Ok(())
}
