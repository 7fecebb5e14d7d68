"""Prints src/coefficients.rs. Needs mpmath; run `cargo fmt` afterwards."""

import mpmath as mp

mp.mp.dps = 60


def chebyshev_nodes(low, high, count):
    return [
        low + (high - low) * (1 - mp.cospi((i + mp.mpf(0.5)) / count)) / 2 for i in range(count)
    ]


def value(coefficients, x):
    return mp.polyval(coefficients[::-1], x)


def fit(f, nodes, top, bottom):
    """Least relative squares, relinearised around the last denominator."""
    targets = [f(x) for x in nodes]
    q = [mp.mpf(1)]
    for _ in range(6 if bottom else 1):
        rows, right = [], []
        for x, y in zip(nodes, targets, strict=False):
            weight = 1 / (y * value(q, x))
            rows.append(
                [weight * x**k for k in range(top + 1)]
                + [-weight * y * x**k for k in range(1, bottom + 1)]
            )
            right.append(weight * y)
        with mp.workdps(200):
            design = mp.matrix(rows)
            solution = list(mp.lu_solve(design.T * design, design.T * mp.matrix(right)))
        p, q = solution[: top + 1], [mp.mpf(1)] + solution[top + 1 :]
    error = max(
        abs(value(p, x) / value(q, x) / y - 1) for x, y in zip(nodes, targets, strict=False)
    )
    return p, q, error


def emit(name, meaning, f, nodes, top, bottom=0):
    p, q, error = fit(f, nodes, top, bottom)
    print(f"\n/// {meaning}. Relative error {float(error):.0e}.")
    p, q = ([float(c) for c in part] for part in (p, q))
    if bottom:
        kind = f"([f64; {len(p)}], [f64; {len(q)}])"
        print(f"pub(crate) const {name}: {kind} = ({p}, {q});")
    else:
        print(f"pub(crate) const {name}: [f64; {len(p)}] = {p};")


def atanh_tail(z):
    return 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def stirling_tail(z):
    x = 1 / mp.sqrt(z)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def digamma_tail(z):
    x = 1 / mp.sqrt(z)
    return (mp.log(x) - 1 / (2 * x) - mp.digamma(x)) / z


def on(low, high):
    return chebyshev_nodes(low, high, 80)


root = mp.findroot(mp.digamma, 1.5) - 1
print("//! Fitted by `tools/fit.py`. Coefficients are in rising powers, and a pair")
print("//! of lists is a numerator and a denominator.")
print("\n/// The root of `digamma(1 + t)`.")
print(f"pub(crate) const DIGAMMA_ROOT: f64 = {float(root)};")
emit(
    "EXP",
    "`(e^r - 1 - r) / r^2` for `|r| <= ln(2) / 2`",
    lambda r: (mp.expm1(r) - r) / r**2,
    on(-0.3466, 0.3466),
    9,
)
emit(
    "ATANH_NARROW",
    "`2 (atanh(s) / s - 1) / s^2` in `s^2`, for `|s| <= 3 - sqrt(8)`",
    atanh_tail,
    on(0, 0.02944),
    6,
)
emit("ATANH_BROAD", "The same for `|s| <= 1/3`", atanh_tail, on(0, 0.11112), 9)
emit(
    "LN_GAMMA_NEAR",
    "`ln_gamma(1 + t) / (t (t - 1))` for `t` in [0, 7]",
    lambda t: mp.loggamma(1 + t) / (t * (t - 1)),
    on(0, 7),
    9,
    9,
)
emit(
    "LN_GAMMA_FAR",
    "`x` times the error of Stirling's formula, in `x^-2`, for `x >= 8`",
    stirling_tail,
    on(0, 1 / 64),
    5,
)
emit(
    "DIGAMMA_NEAR",
    "`digamma(1 + t) / (t - DIGAMMA_ROOT)` for `t` in [0, 7]",
    lambda t: mp.digamma(1 + t) / (t - root),
    on(0, 7),
    7,
    7,
)
emit(
    "DIGAMMA_FAR",
    "`x^2 (ln(x) - 1 / (2 x) - digamma(x))` in `x^-2`, for `x >= 8`",
    digamma_tail,
    on(0, 1 / 64),
    3,
)
emit(
    "NORMAL_TAIL",
    "`Phi(-a) exp(a^2 / 2)` for `a >= 0`",
    lambda a: mp.ncdf(-a) * mp.exp(a * a / 2),
    [4 * u / (1 - u) for u in on(0, 1)],
    9,
    10,
)
