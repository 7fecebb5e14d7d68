//! One seed gives one set of bits, whatever the threads, the thinning and the monitors.

use gibbous::{Data, Fit, Model, Options, Source, scan};

const MODEL: &str = "model {
    mu ~ dnorm(0, 1)
    tau ~ dgamma(2, 2)
    for (i in 1:N) {
        b[i] ~ dnorm(mu, tau)
        y[i] ~ dpois(exp(b[i]))
        again[i] ~ dpois(exp(b[i]))
        fitted[i] <- 0.3 * mu + 1.7 * b[i] + tau / 3
    }
    total <- sum(fitted) + sum(again)
    fresh ~ dnorm(mu, tau)
    shares[1:2] ~ ddirch(c(tau, exp(fresh)))
}";
const NAMES: [&str; 8] = [
    "mu",
    "b[7]",
    "again[3]",
    "fitted[2]",
    "total",
    "fresh",
    "shares[2]",
    "deviance",
];

fn options(monitor: &str) -> Options {
    Options {
        chains: 3,
        warmup: Some(20),
        draws: 30,
        seed: 1,
        threads: 1,
        monitor: scan::parse_selectors(monitor).unwrap(),
        ..Options::default()
    }
}

fn run(rows: usize, options: &Options) -> Fit {
    let data = format!("N <- {rows}; y <- rep(c(0, 1, 4, 2), {})", rows / 4);
    let data = Data::parse(&Source::new("data.R", data)).unwrap();
    let model = Model::new(&Source::new("model.bug", MODEL), data, 1).unwrap();
    gibbous::sample(&model, options).unwrap()
}

fn bits(fit: &Fit, name: &str) -> Vec<Vec<u64>> {
    let of_chain = |draws: Vec<f64>| draws.into_iter().map(f64::to_bits).collect();
    fit.draws(name).unwrap().into_iter().map(of_chain).collect()
}

#[test]
fn threads_change_nothing() {
    // The larger model is also planned in parallel.
    for (rows, draws) in [(40, 30), (36_000, 2)] {
        let [one, several] = [1, 3].map(|threads| {
            run(
                rows,
                &Options {
                    threads,
                    draws,
                    warmup: Some(draws),
                    ..options(&NAMES.join(","))
                },
            )
        });
        NAMES
            .iter()
            .for_each(|name| assert_eq!(bits(&one, name), bits(&several, name), "{name}"));
    }
}

#[test]
fn a_thinned_run_is_a_slice_of_the_full_one() {
    let all = options(&NAMES.join(","));
    let (full, thinned) = (
        run(40, &all),
        run(
            40,
            &Options {
                thin: 3,
                draws: 10,
                ..all
            },
        ),
    );
    for name in NAMES {
        let slice = |chain: Vec<u64>| chain.into_iter().step_by(3).collect::<Vec<_>>();
        assert_eq!(
            bits(&full, name).into_iter().map(slice).collect::<Vec<_>>(),
            bits(&thinned, name),
            "{name}"
        );
    }
}

#[test]
fn a_column_does_not_depend_on_what_else_is_monitored() {
    let all = run(
        40,
        &options("deviance, shares, fresh, total, fitted, again, b, tau, mu"),
    );
    for name in NAMES {
        assert_eq!(
            bits(&run(40, &options(name)), name),
            bits(&all, name),
            "{name}"
        );
    }
}

#[test]
fn seeds_and_chains_differ() {
    let [first, second] = [1, 2].map(|seed| {
        run(
            40,
            &Options {
                seed,
                ..options("mu, fresh")
            },
        )
    });
    for name in ["mu", "fresh"] {
        let mut draws = [bits(&first, name).concat(), bits(&second, name).concat()].concat();
        draws.sort_unstable();
        assert!(
            draws.windows(2).all(|pair| pair[0] != pair[1]),
            "{name} repeats a draw"
        );
    }
}
