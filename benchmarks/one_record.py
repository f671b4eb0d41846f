"""The CPU of a run of one record, which is nearly all start-up. Other checkouts are measured in turn with this one.

python -m benchmarks.one_record [CHECKOUT ...]

Each figure is the lowest of its repeats, since other work on the machine only adds to it.
"""

import argparse
import csv
import os
import sys
from collections import defaultdict
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.endpoint import Behaviour, endpoint
from benchmarks.harness import leads, measure

RUNS = ("first run", "later run", "nothing new")


def cpu_of_each_run(checkout: Path, url: str) -> list[float]:
    with leads(1, url) as pipeline, chdir(checkout):

        def run(accepted: int) -> float:
            measured = measure(sys.executable, "-m", "extract", "run", pipeline, "--json")
            assert measured.summary["accepted"] == accepted, measured.summary
            return measured.cpu_seconds

        first = run(accepted=1)
        with pipeline.with_suffix(".csv").open("r+", newline="") as file:
            *_, (_, text) = csv.reader(file)
            csv.writer(file).writerow(["later", f"{text} Thank you."])
        return [first, run(accepted=1), run(accepted=0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", nargs="*", type=Path)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    checkouts = [Path(__file__).parent.parent, *(path.resolve() for path in options.checkouts)]
    figures = defaultdict(list)
    with endpoint(Behaviour()) as url, TemporaryDirectory() as compiled:
        # The first round is not counted. It compiles the modules, as installing a package does.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.setdefault("PYTHONPYCACHEPREFIX", compiled)
        for checkout in checkouts * (1 + options.repeats):
            figures[checkout].append(cpu_of_each_run(checkout, url))
    for checkout, (_, *rounds) in figures.items():
        lowest = map(min, zip(*rounds, strict=True))
        print(checkout, *(f"{run}: {seconds:.2f} s" for run, seconds in zip(RUNS, lowest, strict=True)), sep="   ")


if __name__ == "__main__":
    main()
