# /// script
# requires-python = ">=3.11"
# dependencies = ["numpy>=2", "scipy"]
# ///
"""Time `gibbous spectrum` beside SciPy's ARPACK on large targets, and print a Markdown table.

The targets are a ring of Ising spins with coupling 0.5, and a Gaussian on a grid whose precision
is the Laplacian plus 0.05 I. Both programs find the rate and the norm of both single-site scans,
to a tolerance of 1e-6, on all cores. gibbous is timed as a whole command, from reading a JSON file
to its full report. SciPy is timed from arrays in memory, and is stopped after `--cap` seconds.

Needs a release build of gibbous, on Linux or macOS.
"""

import argparse
import json
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scaling import HERE, METER, output_of
from scipy import sparse
from scipy.sparse import linalg

TOLERANCE = 1e-6

Vector = NDArray[np.float64]
Map = Callable[[Vector], Vector]


def largest(product: Map, size: int, symmetric: bool) -> float:
    operator = linalg.LinearOperator((size, size), product, dtype=float)
    solve = linalg.eigsh if symmetric else linalg.eigs
    start = np.random.default_rng(1).random(size)
    return float(abs(solve(operator, 1, v0=start, tol=TOLERANCE, return_eigenvectors=False)[0]))


class Ring:
    def __init__(self, spins: int) -> None:
        self.name, self.spins = f"Ring of {spins} spins", spins
        states = np.arange(1 << spins)
        walls = states ^ (states >> 1 | (states & 1) << (spins - 1))
        self.weights = np.exp(-np.bitwise_count(walls).astype(float))

    def target(self) -> dict[str, Any]:
        return {"kind": "finite", "shape": [2] * self.spins, "weights": self.weights.tolist()}

    def solve(self, scan: str) -> tuple[float, float]:
        """Works on sqrt(probability) times a function, where each step is symmetric."""
        root = np.sqrt(self.weights / self.weights.sum())
        halves = [root.reshape(1 << i, 2, -1) for i in range(self.spins)]
        units = [half / np.hypot(half[:, :1], half[:, 1:]) for half in halves]

        def step(unit: Vector, v: Vector) -> Vector:
            pairs = v.reshape(unit.shape)
            total = unit[:, :1] * pairs[:, :1] + unit[:, 1:] * pairs[:, 1:]
            return np.asarray((unit * total).ravel())

        def cycle(steps: Iterable[Vector], v: Vector) -> Vector:
            for unit in steps:
                v = step(unit, v)
            return np.asarray(v - root * (root @ v))

        def mixture(v: Vector) -> Vector:
            total = -self.spins * (root @ v) * root
            for unit in units:
                total += step(unit, v)
            return np.asarray(total / self.spins)

        if scan == "random":
            rate = largest(mixture, root.size, True)
            return rate, rate
        rate = largest(lambda v: cycle(units, v), root.size, False)
        return rate, largest(lambda v: cycle(units + units[-2::-1], v), root.size, True) ** 0.5


class Grid:
    def __init__(self, side: int) -> None:
        self.name = f"Gaussian, {side} x {side}"
        differences = sparse.eye(side - 1, side, 1) - sparse.eye(side - 1, side)
        path = differences.T @ differences
        self.precision = (sparse.kronsum(path, path) + 0.05 * sparse.eye(side * side)).tocsr()

    def target(self) -> dict[str, Any]:
        lower = sparse.tril(self.precision).tocoo()
        columns = (lower.row + 1).tolist(), (lower.col + 1).tolist(), lower.data.tolist()
        return {"kind": "gaussian", "entries": list(zip(*columns, strict=True))}

    def solve(self, scan: str) -> tuple[float, float]:
        size = self.precision.shape[0]
        unit = sparse.diags(self.precision.diagonal() ** -0.5)
        scaled = (unit @ self.precision @ unit).tocsr()
        if scan == "random":
            # On the scan itself every eigenvalue is within 2e-5 of 1, so any answer would pass.
            jacobi = largest(lambda v: np.asarray(v - scaled @ v), size, True)
            rate = 1 - (1 - jacobi) / size
            return rate, rate
        # SuperLU's triangular solve is much faster than `spsolve_triangular`.
        lower = linalg.splu(sparse.tril(scaled).tocsc(), "NATURAL", diag_pivot_thresh=0)
        upper = sparse.triu(scaled, 1).tocsr()

        def there_and_back(v: Vector) -> Vector:
            """Similar to a sweep and its reverse, and symmetric."""
            return np.asarray(v - lower.solve(scaled @ lower.solve(v, "T")))

        rate = largest(lambda v: np.asarray(-lower.solve(upper @ v)), size, False)
        return rate, largest(there_and_back, size, True) ** 0.5


def stop(*_: object) -> None:
    raise TimeoutError


def measure(problem: Ring | Grid, file: Path, scan: str, args: argparse.Namespace) -> list[str]:
    command = [args.gibbous, "spectrum", file, "--scan", scan, "--json"]
    report, _, usage = output_of(sys.executable, "-Sc", METER, *command).rstrip().rpartition("\n")
    answer = json.loads(report)["spectrum"]
    seconds, _, megabytes = map(float, usage.split())
    cells = [f"{answer['gap']:.6g}", f"{answer['residual']:.0e}", f"{megabytes:,.0f}"]
    cells.append(f"{seconds:.2f}")
    signal.signal(signal.SIGALRM, stop)
    signal.alarm(args.cap)
    began = time.perf_counter()
    try:
        rate, norm = problem.solve(scan)
    except TimeoutError:
        return [*cells, f"over {args.cap}", f"over {args.cap / seconds:.1f}", "not finished"]
    finally:
        signal.alarm(0)
    peer = time.perf_counter() - began
    difference = max(abs(rate - answer["rate"]), abs(norm - answer["norm"]))
    return [*cells, f"{peer:.1f}", f"{peer / seconds:.1f}", f"{difference:.0e}"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--gibbous", default=HERE.parent / "target/release/gibbous")
    parser.add_argument("--spins", type=int, nargs="*", default=[22])
    parser.add_argument("--side", type=int, nargs="*", default=[316])
    parser.add_argument("--cap", type=int, default=600, help="SciPy's seconds for each row")
    args = parser.parse_args()

    headings = ["Gap", "Residual", "Peak MB", "gibbous, s", "SciPy, s", "Ratio", "Difference"]
    print(f"| Target | Scan | {' | '.join(headings)} |\n|---|---|{'--:|' * len(headings)}")
    problems: list[Ring | Grid] = [*map(Grid, args.side), *map(Ring, args.spins)]
    for problem in problems:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch) / "target.json"
            file.write_text(json.dumps(problem.target()))
            for scan in ["single-site", "random"]:
                cells = measure(problem, file, scan, args)
                print(f"| {problem.name} | `{scan}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
