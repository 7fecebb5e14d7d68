# /// script
# requires-python = ">=3.11"
# dependencies = ["numpy"]
# ///
"""Measure how gibbous scales on generated data, and print a Markdown table.

Set-up is the wall time and peak memory from reading the files to the first draw of one chain,
on all cores. The cost of an effective draw is the CPU time of a whole run on one thread, set-up
and warm-up included, over the least bulk or tail ESS of the top-level parameters.

Needs a release build of gibbous, on Linux or macOS.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

HERE = Path(__file__).resolve().parent
ROWS_PER_GROUP = 50

# A child's peak memory starts at its parent's, so a bare interpreter stands between the two.
METER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6)
sys.exit(os.waitstatus_to_exitcode(status))
"""

Data = dict[str, ArrayLike]


def logistic(rows: int, rng: Generator) -> Data:
    groups = rows // ROWS_PER_GROUP
    group, x = rng.integers(groups, size=rows), rng.normal(size=rows).round(4)
    log_odds = -0.3 + 0.5 * x + rng.normal(0, 0.7, groups)[group]
    y = rng.binomial(1, 1 / (1 + np.exp(-log_odds)))
    return {"N": rows, "G": groups, "group": group + 1, "x": x, "y": y}


def nested(rows: int, rng: Generator) -> Data:
    groups = rows // ROWS_PER_GROUP
    regions = groups // 10
    group, region = rng.integers(groups, size=rows), np.arange(groups) % regions
    x = rng.normal(size=rows).round(4)
    effect = rng.normal(rng.normal(size=regions)[region], 0.7)
    y = rng.normal(2 + 0.5 * x + effect[group]).round(4)
    sizes: Data = {"N": rows, "G": groups, "R": regions}
    return sizes | {"group": group + 1, "region": region + 1, "x": x, "y": y}


def crossed(rows: int, rng: Generator) -> Data:
    subjects, items = rows // ROWS_PER_GROUP, rows // (2 * ROWS_PER_GROUP)
    subject, item = rng.integers(subjects, size=rows), rng.integers(items, size=rows)
    cond, trial = rng.integers(2, size=rows), rng.normal(size=rows).round(4)
    effects = rng.normal(0, 0.7, subjects)[subject] + rng.normal(0, 0.5, items)[item]
    y = rng.normal(2 + 0.3 * cond + 0.5 * trial + effects).round(4)
    sizes: Data = {"N": rows, "n.subj": subjects, "n.item": items}
    return sizes | {"subj": subject + 1, "item": item + 1, "cond": cond, "trial": trial, "y": y}


def mixture(rows: int, rng: Generator) -> Data:
    y = rng.normal(rng.choice([-3, 0, 3], rows)).round(4)
    return {"N": rows, "K": 3, "ones": [1, 1, 1], "y": y}


def multistate(rows: int, rng: Generator) -> Data:
    """A row is one animal on one occasion. Records are 1 or 2 for a site, and 3 for unseen."""
    occasions = 10
    animals = rows // occasions
    first, site = rng.integers(occasions - 1, size=animals), rng.integers(2, size=animals)
    alive, y = np.ones(animals, bool), np.full((animals, occasions), 3)
    for t in range(occasions):
        released = first < t
        alive &= ~released | (rng.random(animals) < 0.8)
        site ^= rng.random(animals) < 0.3
        seen = (first == t) | (released & alive & (rng.random(animals) < 0.6))
        y[seen, t] = site[seen] + 1
    return {"N": animals, "T": occasions, "first": first + 1, "y": y}


@dataclass(frozen=True)
class Design:
    simulate: Callable[[int, Generator], Data]
    model: str
    monitor: str


DESIGNS = {
    "logistic": Design(logistic, "large/logistic.bug", "b0,b1,sd.group"),
    "nested": Design(nested, "large/nested.bug", "b0,b1,sigma,sd.group,sd.region"),
    "crossed": Design(
        crossed, "models/crossed/model.bug", "b0,b.cond,b.trial,sigma,sd.subj,sd.item"
    ),
    "mixture": Design(mixture, "models/mixture/model.bug", "mu,sigma,w"),
    "multistate": Design(multistate, "models/multistate/model.bug", "phi,move,p"),
}


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def meter(*command: object) -> tuple[float, float, float]:
    """The wall seconds, CPU seconds and peak megabytes of a command that prints nothing."""
    wall, cpu, megabytes = map(float, output_of(sys.executable, "-Sc", METER, *command).split())
    return wall, cpu, megabytes


def measure(design: Design, rows: int, args: argparse.Namespace, scratch: Path) -> list[str]:
    data = design.simulate(rows, np.random.default_rng(args.seed))
    file, run = scratch / "data.json", scratch / "run"
    file.write_text(json.dumps({name: np.asarray(value).tolist() for name, value in data.items()}))
    sample = [args.gibbous, "sample", HERE / design.model, "--data", file, "--quiet"]
    sample += ["--monitor", design.monitor, "--seed", args.seed]

    first = ["--chains=1", "--warmup=0", "--draws=1", "--output", scratch / "first"]
    wall, _, megabytes = meter(*sample, *first)
    setup = [f"{wall:.2f}", f"{megabytes:,.0f}"]
    if args.setup_only:
        return setup
    _, cpu, _ = meter(*sample, "--chains=2", "--draws", args.draws, "--threads=1", "--output", run)
    summary = json.loads(output_of(args.gibbous, "summary", run, "--json"))["rows"]
    ess = min(min(row["ess_bulk"], row["ess_tail"]) for row in summary)
    r_hat = max(row["r_hat"] for row in summary)
    return [*setup, f"{ess:,.0f}", f"{r_hat:.2f}", f"{1000 * cpu / ess:,.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", action="append", choices=DESIGNS, help="may be repeated")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--gibbous", default=HERE.parent / "target/release/gibbous")
    parser.add_argument("--draws", type=int, default=1000, help="in each of 2 chains")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--setup-only", action="store_true")
    args = parser.parse_args()
    if min(args.rows) < 1000 or args.draws < 100:
        parser.error("give at least 1000 rows and 100 draws")

    headings = ["Rows", "Set-up, s", "Peak memory, MB"]
    if not args.setup_only:
        headings += ["Least ESS", "R-hat", "CPU ms per effective draw"]
    print(f"| Model | {' | '.join(headings)} |\n|---|{'--:|' * len(headings)}")
    for name in args.model or DESIGNS:
        for rows in args.rows:
            with tempfile.TemporaryDirectory() as scratch:
                cells = measure(DESIGNS[name], rows, args, Path(scratch))
            print(f"| {name} | {rows:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: gibbous failed with status {error.returncode}")
