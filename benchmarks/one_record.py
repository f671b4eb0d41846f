"""The CPU of a run of one record, which is nearly all start-up. Other checkouts are measured in turn with this one.

python -m benchmarks.one_record [--hosted] [CHECKOUT ...]

Each figure is the lowest of its repeats, since other work on the machine only adds to it.
"""

import argparse
import csv
import os
from collections import defaultdict
from contextlib import chdir
from pathlib import Path

from benchmarks.endpoint import ANSWER
from benchmarks.harness import THIS_CHECKOUT, compiling_once, leads, run_extract
from tests.support.provider import Provider

RUNS = ("first run", "later run", "nothing new")


def cpu_of_each_run(checkout: Path, url: str, model: str) -> list[float]:
    with leads(1, url, model) as pipeline, chdir(checkout):

        def run(accepted: int) -> float:
            measured = run_extract(pipeline)
            assert measured.summary["accepted"] == accepted, measured.summary
            return measured.cpu_seconds

        first = run(accepted=1)
        with pipeline.with_suffix(".csv").open("r+", newline="") as file:
            *_, (_, text) = csv.reader(file)
            csv.writer(file).writerow(["later", f"{text} Thank you."])
        return [first, run(accepted=1), run(accepted=0)]


def as_hosted(url: str) -> tuple[str, str]:
    """Return an address and a model with listed prices. The endpoint at `url` is the proxy, so no name is looked up."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ.update(http_proxy=url.removesuffix("/v1"), OPENAI_API_KEY="unused")
    return "http://eu.api.openai.com/v1", "gpt-4o-mini"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", nargs="*", type=Path)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--hosted", action="store_true", help="name the endpoint as OpenAI's, which loads the prices")
    options = parser.parse_args()
    checkouts = [THIS_CHECKOUT, *(path.resolve() for path in options.checkouts)]
    figures, provider = defaultdict(list), Provider()
    provider.replies(ANSWER)
    url, model = as_hosted(provider.url) if options.hosted else (provider.url, "scripted")
    with compiling_once():
        # The first round is not counted. It compiles the modules, as installing a package does.
        for checkout in checkouts * (1 + options.repeats):
            figures[checkout].append(cpu_of_each_run(checkout, url, model))
    for checkout, (_, *rounds) in figures.items():
        lowest = map(min, zip(*rounds, strict=True))
        print(checkout, *(f"{run}: {seconds:.2f} s" for run, seconds in zip(RUNS, lowest, strict=True)), sep="   ")


if __name__ == "__main__":
    main()
