# /// script
# requires-python = ">=3.11"
# dependencies = ["numpy", "scipy"]
# ///
"""Time the simulated conditional test beside R and SciPy, and print a Markdown table.

Each figure is CPU time per table on one thread, the best of three runs. That of gibbous is for
the whole command; those of the peers leave out their start-up. The p-values must agree.

Needs a release build of gibbous, and R.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import random_table

HERE = Path(__file__).resolve().parent
CASES = [(4, 50), (4, 600), (4, 10_000), (4, 40_000), (4, 1_000_000)]
CASES += [(20, 400), (20, 4_000), (20, 100_000), (20, 400_000), (20, 10_000_000)]
REPEATS = 3
R_SCRIPT = """
arguments <- commandArgs(TRUE)
x <- as.matrix(read.csv(arguments[1], header = FALSE))
runs <- replicate(as.integer(arguments[3]), {
  time <- system.time(test <- chisq.test(x, simulate.p.value = TRUE, B = as.integer(arguments[2])))
  c(time[[1]] + time[[2]], test$p.value)
})
cat(min(runs[1, ]), runs[2, 1])
"""

Result = tuple[float, float]
"""Seconds and the p-value."""


def output(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_gibbous(gibbous: Path, path: Path, draws: int) -> Result:
    start = children_time()
    options = f"--tests conditional --method direct --threads 1 --seed 1 --json --draws {draws}"
    test = json.loads(output(gibbous, "table", "test", path, *options.split()))["conditional"]
    if (test["method"], test["tables"]) != ("direct", draws):
        raise SystemExit(f"gibbous did other work: {test}")
    return children_time() - start, test["p_value"]


def run_r(path: Path, draws: int) -> Result:
    script = path.with_suffix(".R")
    script.write_text(R_SCRIPT)
    seconds, p_value = output("Rscript", script, path, draws, REPEATS).split()
    return float(seconds), float(p_value)


def run_scipy(path: Path, draws: int) -> Result:
    table = np.loadtxt(path, delimiter=",", dtype=np.int64)
    start = time.thread_time()
    law = random_table(table.sum(1), table.sum(0), seed=1)
    expected = law.mean()
    observed = ((table - expected) ** 2 / expected).sum()
    statistics = ((law.rvs(draws) - expected) ** 2 / expected).sum((1, 2))
    p_value = float((statistics >= observed * (1 - 1e-9)).mean())
    return time.thread_time() - start, p_value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gibbous", type=Path, default=HERE.parent / "target/release/gibbous")
    gibbous = parser.parse_args().gibbous.resolve()
    rng = np.random.default_rng(1)
    print("| Table | Total | gibbous, µs | R, µs | SciPy, µs | Times R | Times SciPy |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for side, total in CASES:
            shares = np.outer(*rng.dirichlet(np.full(side, 20.0), 2)).ravel()
            np.savetxt(path, rng.multinomial(total, shares).reshape(side, side), "%d", ",")
            # The peers' time per table is constant, and they get fewer to keep the run short.
            few = 2_000_000 // side**2
            many = 10 * few
            ours, p_value = min(run_gibbous(gibbous, path, many) for _ in range(REPEATS))
            peers = [run_r(path, few), min(run_scipy(path, few) for _ in range(REPEATS))]
            if any(abs(other - p_value) > 3 / few**0.5 for _, other in peers):
                raise SystemExit(f"the p-values differ: {p_value} and {peers}")
            times = [1e6 * ours / many, *(1e6 * seconds / few for seconds, _ in peers)]
            cells = [f"{x:.3g}" for x in times] + [f"{x / times[0]:.1f}" for x in times[1:]]
            print(f"| {side} x {side} | {total:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
