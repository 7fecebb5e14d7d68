# /// script
# requires-python = ">=3.11"
# dependencies = ["arviz<1", "numpy"]
# ///
"""Compare gibbous with JAGS on the models in models/, and print a Markdown table.

The figure is effective draws per CPU second: the least bulk or tail ESS of the monitored
scalars, by ArviZ, over the CPU time of compiling, warming up and sampling 4 chains. JAGS uses
the modules and lengths in each case.json. The exit status is 1 if any of gibbous's posteriors
disagrees with its reference.json.

Needs a release build of gibbous, and R with the packages rjags and jsonlite.
"""

import argparse
import csv
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import arviz
import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
CHAINS = 4
# With fewer effective draws, standard errors are too unsure to test moments by.
ENOUGH_ESS = 400
LARGEST_R_HAT = 1.02
# A sweep that is quick because it does little should not count.
LEAST_MIXING = 1 / 3


@dataclass(frozen=True)
class Case:
    folder: Path
    family: str
    monitor: list[str]
    jags: dict[str, Any]
    reference: dict[str, dict[str, float]]

    @staticmethod
    def read(folder: Path) -> "Case":
        case = json.loads((folder / "case.json").read_text())
        reference = json.loads((folder / "reference.json").read_text())["parameters"]
        return Case(folder, case["family"], case["monitor"], case["jags"], reference)


@dataclass(frozen=True)
class Fit:
    draws: dict[str, NDArray[np.float64]]  # each by chain, then by draw
    seconds: float

    def ess(self, name: str, method: str = "bulk") -> float:
        return float(arviz.ess(self.draws[name], method=method))

    def effective_rate(self, case: Case) -> float:
        sizes = [self.ess(name, method) for name in case.reference for method in ("bulk", "tail")]
        return float(np.nanmin(sizes)) / self.seconds


def run(*command: object) -> float:
    """Run a command, and return its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def fit_gibbous(case: Case, args: argparse.Namespace, scratch: Path) -> Fit:
    options = {
        "data": case.folder / "data.R",
        "monitor": ",".join(case.monitor),
        "chains": CHAINS,
        "draws": args.draws,
        "seed": args.seed,
        "threads": 1,
        "output": scratch / "run",
    }
    if (case.folder / "inits.R").exists():
        options["inits"] = case.folder / "inits.R"
    if args.per_sweep:
        options.update(scan="single-site", warmup=case.jags["warmup"], draws=case.jags["draws"])
    flags = (f"--{name}={value}" for name, value in options.items())
    seconds = run(args.gibbous, "sample", case.folder / "model.bug", "--quiet", *flags)

    run(args.gibbous, "export", scratch / "run", "--output", scratch / "draws.csv")
    with (scratch / "draws.csv").open() as table:
        names = next(csv.reader(table))
        columns = np.loadtxt(table, delimiter=",").T.reshape(len(names), CHAINS, -1)
    return Fit(dict(zip(names, columns, strict=True)), seconds)


def fit_jags(case: Case, args: argparse.Namespace, scratch: Path) -> Fit:
    modules = [] if args.per_sweep else case.jags["modules"]
    run("Rscript", HERE / "jags.R", case.folder, scratch, CHAINS, args.seed, *modules)
    seconds, *names = (scratch / "jags.txt").read_text().splitlines()
    columns = np.fromfile(scratch / "jags.f64").reshape(CHAINS, len(names), -1).swapaxes(0, 1)
    return Fit(dict(zip(names, columns, strict=True)), float(seconds))


def faults(fit: Fit, case: Case, must_mix: bool) -> Iterator[str]:
    """Means and sds must be within 5 standard errors, plus 1% of an sd, of the reference."""
    for name, expected in case.reference.items():
        draws, ess = fit.draws[name], fit.ess(name)
        if must_mix and (not ess >= ENOUGH_ESS or arviz.rhat(draws) > LARGEST_R_HAT):
            yield f"{name} mixes badly"
        if ess < ENOUGH_ESS:
            continue
        for moment, found in (("mean", draws.mean()), ("sd", draws.std(ddof=1))):
            own_error = np.nan_to_num(arviz.mcse(draws, method=moment))
            error = np.hypot(own_error, expected.get(f"mcse_{moment}", 0.0))
            if not abs(found - expected[moment]) <= 5 * error + 0.01 * expected["sd"]:
                yield f"{name} has {moment} {found:.4g}, not {expected[moment]:.4g}"


def compare(case: Case, args: argparse.Namespace) -> tuple[float, float, list[str]]:
    """The rates of gibbous and of JAGS, and what is wrong with gibbous's draws."""
    with tempfile.TemporaryDirectory() as scratch:
        ours = fit_gibbous(case, args, Path(scratch))
        theirs = fit_jags(case, args, Path(scratch))
    wrong = list(faults(ours, case, must_mix=not args.per_sweep))
    if not args.per_sweep:
        return ours.effective_rate(case), theirs.effective_rate(case), wrong
    mixing = statistics.median(ours.ess(name) / theirs.ess(name) for name in case.reference)
    if not mixing >= LEAST_MIXING:
        wrong.append(f"a sweep mixes {mixing:.2f} times as well as in JAGS")
    sweeps = CHAINS * (case.jags["warmup"] + case.jags["draws"])
    return sweeps / ours.seconds, sweeps / theirs.seconds, wrong


def main() -> int:
    cases = {path.parent.name: Case.read(path.parent) for path in HERE.glob("models/*/case.json")}
    families = sorted({case.family for case in cases.values()})
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", nargs="*", help="folders of models/ (default: all)")
    parser.add_argument("--family", action="append", choices=families, help="may be repeated")
    parser.add_argument("--gibbous", default=HERE.parent / "target/release/gibbous")
    parser.add_argument("--draws", type=int, default=2500, help="gibbous's draws per chain")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--per-sweep",
        action="store_true",
        help="compare single-site sweeps per CPU second, with JAGS's glm module off",
    )
    args = parser.parse_args()
    if unknown := set(args.models) - cases.keys():
        parser.error(f"no model {min(unknown)}; there are {', '.join(sorted(cases))}")
    chosen = [
        name
        for name in sorted(args.models or cases)
        if cases[name].family in (args.family or families)
    ]
    if not chosen:
        parser.error("none of these models is in these families")

    unit = "sweeps/s" if args.per_sweep else "ESS/s"
    print(f"| Model | Family | gibbous, {unit} | JAGS, {unit} | Ratio | Posterior |")
    print("|---|---|--:|--:|--:|---|")
    ratios, failures = {}, 0
    for name in chosen:
        ours, theirs, wrong = compare(cases[name], args)
        ratios[name] = ours / theirs
        failures += bool(wrong)
        figures = f"{ours:,.0f} | {theirs:,.1f} | {ratios[name]:,.1f}"
        verdict = f"**{wrong[0]}**" if wrong else "agrees"
        print(f"| {name} | {cases[name].family} | {figures} | {verdict} |", flush=True)
    worst = min(ratios, key=ratios.__getitem__)
    print(f"| **Geometric mean** | | | | **{statistics.geometric_mean(ratios.values()):,.1f}** | |")
    print(f"| **Worst** ({worst}) | | | | **{ratios[worst]:,.1f}** | |")
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
