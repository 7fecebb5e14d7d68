"""Kill runs at random moments, resume them, and check that no draw is lost or changed.

With --cost, time runs with and without checkpoints on the way instead.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
CASES = ["schools", "pumps", "occupancy", "mixture", "poisson-glmm", "spike-slab"]


def sample(gibbous: str, case: str, length: int) -> list[str]:
    folder = HERE / "models" / case
    command = [gibbous, "sample", f"{folder}/model.bug", "--data", f"{folder}/data.R"]
    if (folder / "inits.R").exists():
        command += ["--inits", f"{folder}/inits.R"]
    lengths = ["--warmup", str(20 * length), "--draws", str(length), "--thin", "20"]
    return [*command, *lengths, "--seed", "1", "--chains", "2", "--quiet"]


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def length_for(gibbous: str, case: str, target: float) -> int:
    """The number of draws at which sampling takes about `target` seconds."""
    length, set_up = 2, 0.0
    while True:
        with tempfile.TemporaryDirectory() as run:
            took = seconds([*sample(gibbous, case, length), "--output", run])
        set_up = set_up or took
        if took - set_up > min(target / 2, 0.5):
            return int(length * target / (took - set_up)) + 1
        length *= 2


def exported(gibbous: str, run: str) -> bytes:
    subprocess.run([gibbous, "export", run, "--output", f"{run}/draws.csv"], check=True)
    return Path(run, "draws.csv").read_bytes()


def kill_and_resume(gibbous: str, case: str, kills: int) -> Counter[str]:
    command = sample(gibbous, case, length_for(gibbous, case, 0.4))
    with tempfile.TemporaryDirectory() as run:
        subprocess.run([*command, "--output", run], check=True)
        expected = exported(gibbous, run)
    phases: Counter[str] = Counter()
    while phases.total() < kills:
        with tempfile.TemporaryDirectory() as run:
            attempt = [*command, "--output", run]
            while True:
                process = subprocess.Popen([*attempt, "--checkpoint-every", "0.005"])
                while process.poll() is None and not Path(run, "manifest.json").exists():
                    time.sleep(0.001)
                time.sleep(random.expovariate(1 / 0.12))
                process.kill()
                if process.wait() >= 0:
                    break
                summary = json.loads(subprocess.check_output([gibbous, "summary", run, "--json"]))
                phases["sampling" if summary["draws"] else "warm-up"] += 1
                attempt = [gibbous, "resume", run, "--quiet"]
            if process.returncode != 0 or exported(gibbous, run) != expected:
                raise SystemExit(f"{case}: the resumed run failed or differs")
    return phases


def cost(gibbous: str, case: str) -> str:
    command = sample(gibbous, case, length_for(gibbous, case, 4.5))
    times: dict[str, list[float]] = {"default": [], "none": []}
    for _ in range(3):
        for name, flags in [("default", []), ("none", ["--checkpoint-every", "1e9"])]:
            with tempfile.TemporaryDirectory() as run:
                times[name].append(round(seconds([*command, *flags, "--output", run]), 3))
    return f"{min(times['default']) / min(times['none']) - 1:+.1%} {times}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--gibbous", default=str(HERE.parent / "target/release/gibbous"))
    parser.add_argument("--kills", type=int, default=34, help="at least, for each case")
    parser.add_argument("--cost", action="store_true")
    arguments = parser.parse_args()
    random.seed(1)
    for case in arguments.cases:
        if arguments.cost:
            print(case, cost(arguments.gibbous, case), flush=True)
        else:
            print(case, dict(kill_and_resume(arguments.gibbous, case, arguments.kills)), flush=True)


if __name__ == "__main__":
    main()
