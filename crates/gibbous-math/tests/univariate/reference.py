"""Prints reference.txt: the log density and both log tails of each distribution, from mpmath."""

from mpmath import (
    besseli,
    beta,
    betainc,
    binomial,
    exp,
    expm1,
    fsum,
    gammainc,
    inf,
    log,
    loggamma,
    mp,
    mpf,
    ncdf,
    npdf,
    sqrt,
)

mp.dps = 60


def regularised_beta(a, b, x, y):
    """The lower tail, by a series of positive terms. `y` is `1 - x`."""
    if x > 0.9999 or (x > a / (a + b) and min(a, b) > 1000):
        return 1 - regularised_beta(b, a, y, x)
    front = exp(a * log(x) + b * log(y)) / (a * beta(a, b))
    total, term, n = 0, mpf(1), 0
    while term > total * mp.eps:
        total, term, n = total + term, term * (a + b + n) * x / (a + 1 + n), n + 1
    return front * total


def beta_tails(a, b, odds):
    x, y = odds / (1 + odds), 1 / (1 + odds)
    return regularised_beta(a, b, x, y), regularised_beta(b, a, y, x)


def gamma_tails(a, x):
    if x < a:
        lower = exp(a * log(x) - x - loggamma(a + 1)) * mp.hyp1f1(1, a + 1, x, maxterms=10**6)
        return lower, 1 - lower
    upper = gammainc(a, x, inf, regularized=True)
    return 1 - upper, upper


def from_hazard(slope, hazard):
    return slope * exp(-hazard), -expm1(-hazard), exp(-hazard)


def by_summing(x, weight, values):
    below, above = (
        fsum(weight(k) for k in values if k <= x),
        fsum(weight(k) for k in values if k > x),
    )
    return [part / (below + above) for part in (weight(x), below, above)]


def norm(x, mu, tau):
    z = (x - mu) * sqrt(tau)
    return npdf(z) * sqrt(tau), ncdf(z), ncdf(-z)


def lnorm(x, mu, tau):
    density, *tails = norm(log(x), mu, tau)
    return density / x, *tails


def t(x, mu, tau, k):
    z = (x - mu) * sqrt(tau)
    tail = beta_tails(k / 2, mpf(0.5), k / z**2)[0] / 2
    density = sqrt(tau / k) / beta(k / 2, 0.5) * (1 + z * z / k) ** (-(k + 1) / 2)
    return (density, tail, 1 - tail) if z < 0 else (density, 1 - tail, tail)


def nt(x, mu, tau, k):
    """The Poisson series, which cancels badly and so needs many more digits."""
    with mp.workdps(250):

        def cdf(x):
            z, shift = abs(x) * sqrt(tau), mu * sqrt(tau) * mp.sign(x)
            total = ncdf(-shift) + fsum(
                exp(-(shift**2) / 2)
                * (shift / sqrt(2)) ** j
                / mp.gamma(j / mpf(2) + 1)
                / 2
                * betainc((j + 1) / mpf(2), k / 2, 0, z * z / (k + z * z), regularized=True)
                for j in range(int(200 + 4 * shift**2))
            )
            return total if x > 0 else 1 - total

        lower, step = cdf(x), x * mpf(10) ** -30
        return (cdf(x + step) - lower) / step, lower, 1 - lower


def logis(x, mu, tau):
    odds = exp((x - mu) * tau)
    return tau * odds / (1 + odds) ** 2, odds / (1 + odds), 1 / (1 + odds)


def laplace(x, mu, tau):
    tail = exp(-tau * abs(x - mu)) / 2
    return (tau * tail, tail, 1 - tail) if x < mu else (tau * tail, 1 - tail, tail)


def gen_gamma(x, shape, rate, power=1):
    y = (rate * x) ** power
    return power / x * exp(shape * log(y) - y - loggamma(shape)), *gamma_tails(shape, y)


def f(x, n, m):
    odds = n * x / m
    density = odds ** (n / 2) / (1 + odds) ** ((n + m) / 2) / beta(n / 2, m / 2) / x
    return density, *beta_tails(n / 2, m / 2, odds)


def nchisqr(x, k, delta):
    density = (
        exp(-(x + delta) / 2)
        / 2
        * (x / delta) ** (k / 4 - 0.5)
        * besseli(k / 2 - 1, sqrt(delta * x))
    )
    terms = [
        (exp(j * log(delta / 2) - delta / 2 - loggamma(j + 1)), gamma_tails(k / 2 + j, x / 2))
        for j in range(int(200 + delta + sqrt(delta * x)))
    ]
    return density, *(fsum(weight * tails[side] for weight, tails in terms) for side in (0, 1))


def scaled_gamma(x, s, k):
    density, _, beyond = t(1 / sqrt(x), 0, 1 / s**2, k)
    return density * x**-1.5, 2 * beyond, 1 - 2 * beyond


def beta_law(x, a, b):
    return x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b), *beta_tails(a, b, x / (1 - x))


def bin_law(x, p, n):
    return binomial(n, x) * p**x * (1 - p) ** (n - x), *beta_tails(n - x, x + 1, (1 - p) / p)


def negbin(x, p, r):
    return binomial(x + r - 1, x) * p**r * (1 - p) ** x, *beta_tails(r, x + 1, p / (1 - p))


def betabin(x, a, b, n):
    return by_summing(x, lambda k: binomial(n, k) * beta(a + k, b + n - k), range(int(n) + 1))


def hyper(x, n1, n2, m, psi):
    return by_summing(
        x, lambda k: binomial(n1, k) * binomial(n2, m - k) * psi**k, range(int(m) + 1)
    )


# name: (law, {parameters: values})
CASES = {
    "dnorm": (norm, {"1.5 4": "0.2 1.9 -12 17 -400 1e4", "0 1e-6": "1e6 -29900 -30100"}),
    "dlnorm": (lnorm, {"0.4 9": "1.1 2.3 0.01 1e40", "0 0.01": "1e-200"}),
    "dt": (
        t,
        {
            "1 4 12": "0.3 1.8 1.00001 -400 1e30",
            "0 1 1": "-1e8 1e200",
            "0 1 1e7": "3 -1",
            "0 1 1e12": "-2 5",
            "0 1 0.3": "2 -1e25",
            "0 1 0.001": "5",
        },
    ),
    "dnt": (
        nt,
        {
            "0.6 4 14": "0.2 1.3 -1 -30 1e6",
            "3 9 2.5": "-2 0.1 3 50",
            "-1 1 0.4": "-1e9 3",
            "20 1 1": "5 1e3",
            "1 1 300": "-6 12",
        },
    ),
    "dlogis": (logis, {"-1 2": "-1.6 0.4 500 -300"}),
    "ddexp": (laplace, {"1 2.5": "0.4 1.7 -30 -500 900"}),
    "dexp": (lambda x, rate: from_hazard(rate, rate * x), {"2.5": "0.1 1.3 1e-18 800"}),
    "dgamma": (
        gen_gamma,
        {
            "3.5 2": "0.8 1.5 3.1 1e-15 900",
            "0.001 0.001": "1e-250 1 1900 5e4",
            "1e5 1e5": "1.01 1 0.999 0.5 1e-9",
            "1e-9 1": "0.5 3",
            "30 1": "2.5 29 31",
        },
    ),
    "dgen.gamma": (gen_gamma, {"2.5 1.5 1.7": "0.6 1.4 1e-8 60", "0.5 2 3": "1e-40 1e-150"}),
    "dweib": (
        lambda x, v, rate: from_hazard(v * rate * x ** (v - 1), rate * x**v),
        {"1.8 0.6": "0.5 2.2 200 1e-200", "0.4 3": "1e-80"},
    ),
    "dchisqr": (lambda x, k: gen_gamma(x, k / 2, 0.5), {"5": "1.3 7 1e-12 2000", "1000": "990"}),
    "df": (f, {"8 40": "0.6 2.1 1e-9 1e12", "3 5": "1e-60", "5000 9000": "1.02 0.9", "2 1e8": "4"}),
    "dnchisqr": (
        nchisqr,
        {
            "4 2.5": "2.2 9 600 1e-8",
            "3 1": "1e-30",
            "2 200": "210 3 1500",
            "0.1 0.01": "1e-5 0.5",
            "3 1500": "1400 1700",
        },
    ),
    "dpar": (
        lambda x, a, c: from_hazard(a / x, a * log(x / c)),
        {"12 2": "2.05 2.6 2.000000001 1e100", "0.5 1e-8": "1e-7"},
    ),
    "dbeta": (
        beta_law,
        {
            "2.5 4": "0.2 0.7 1e-20 0.999999",
            "3000 7000": "0.3 0.31 0.1",
            "0.001 0.002": "1e-100 0.4 0.9",
            "1e-9 3": "0.1 0.6",
            "2 1e6": "1e-6 1e-3",
        },
    ),
    "dunif": (
        lambda x, a, b: (1 / (b - a), (x - a) / (b - a), (b - x) / (b - a)),
        {"-1 3": "0 2.9"},
    ),
    "dscaled.gamma": (scaled_gamma, {"2 12": "0.15 1.7 1e-4 1e-12", "2 3": "1e12"}),
    "dbern": (lambda x, p: (1 - p, 1 - p, p), {"0.3": "0", "1e-30": "0"}),
    "dbin": (
        bin_law,
        {
            "0.3 20": "0 4 9 19",
            "0.5 5000": "0",
            "0.001 1000": "999",
            "0.3 1e6": "300500",
            "1e-12 1e12": "3",
        },
    ),
    "dpois": (
        lambda x, m: (exp(x * log(m) - m - loggamma(x + 1)), *gamma_tails(x + 1, m)[::-1]),
        {"6.5": "0 3 9 400", "250000": "249000 251000", "1e-20": "0 2"},
    ),
    "dnegbin": (
        negbin,
        {"0.4 3.5": "0 2 8 3000", "1e-10 50": "0 4e11", "0.5 1e-8": "0 5", "0.99999 1e6": "12"},
    ),
    "dbetabin": (
        betabin,
        {
            "2.5 4 15": "0 3 9 14",
            "0.1 0.2 40": "0 39",
            "1e6 2e6 30": "0 12 29",
            "2 300 9000": "50 2500 8999",
            "0.5 0.7 9000": "4000",
            "400 3 9000": "3000",
        },
    ),
    "dhyper": (
        hyper,
        {"12 15 10 1.8": "0 4 7 9", "200 200 150 5": "0 100 149", "9 3 7 0.01": "4 6"},
    ),
    "dpick": (
        lambda x, p, a, b: (p, p, 1 - p) if a < b else (1 - p, 1 - p, p),
        {"0.3 2.5 4": "2.5", "0.3 7 -1": "-1"},
    ),
}

print("# name parameters | x, ln density, ln P(X <= x), ln P(X > x). Made by reference.py.")
for name, (law, cases) in CASES.items():
    for parameters, values in cases.items():
        for x in values.split():
            density, lower, upper = law(*(mpf(float(word)) for word in [x, *parameters.split()]))
            tails = (
                (log(lower), mp.log1p(-lower)) if lower < upper else (mp.log1p(-upper), log(upper))
            )
            print(
                name,
                parameters,
                "|",
                x,
                *(repr(float(v)) for v in (log(density), *tails)),
                flush=True,
            )
