"""extract and instructor, side by side, against a scripted endpoint that answers at once.

    python3 -m venv /tmp/instructor && /tmp/instructor/bin/pip install instructor 'openai[aiohttp]'
    python -m benchmarks.versus_instructor /tmp/instructor/bin/python [CHECKOUT ...]

Other checkouts of extract take turns with these two. Each does a small job and a large one, and the difference leaves
start-up out.
"""

import argparse
from contextlib import chdir
from pathlib import Path
from statistics import median

from benchmarks.endpoint import Behaviour, endpoint
from benchmarks.harness import THIS_CHECKOUT, Measured, compiling_once, leads, measure, run_extract

SMALL = 1_000
INSTRUCTOR = Path(__file__).with_name("instructor_job.py")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="an interpreter that has instructor")
    parser.add_argument("checkouts", nargs="*", type=Path)
    parser.add_argument("--records", type=int, default=6_000, help="in the large job")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    def job(tool: Path, records: int, url: str) -> Measured:
        with leads(records, url) as pipeline:
            if tool == INSTRUCTOR:
                return measure(options.python, tool, pipeline.with_suffix(".csv"), url)
            with chdir(tool):
                run = run_extract(pipeline)
            assert run.summary["accepted"] == run.summary["requests"] == records, run.summary
            return run

    pairs = {tool: [] for tool in (INSTRUCTOR, THIS_CHECKOUT, *(path.resolve() for path in options.checkouts))}
    with endpoint(Behaviour()) as url, compiling_once():
        for tool in pairs:
            job(tool, 1, url)
        for tool in list(pairs) * options.repeats:
            pairs[tool].append((job(tool, SMALL, url), job(tool, options.records, url)))
    extra, cpu = options.records - SMALL, {}
    for tool, runs in pairs.items():
        cpu[tool] = median(large.cpu_seconds - small.cpu_seconds for small, large in runs) / extra
        whole = median(large.cpu_seconds for _, large in runs) / options.records
        rate = extra / median(large.seconds - small.seconds for small, large in runs)
        peak = max(large.peak_mb for _, large in runs)
        print(tool)
        print(
            f"    {cpu[tool] * 1000:.2f} ms of CPU a record ({cpu[tool] / cpu[INSTRUCTOR]:.0%} of instructor's), "
            f"{whole * 1000:.2f} ms with start-up, {rate:,.0f} records a second, {peak:.0f} MB peak"
        )


if __name__ == "__main__":
    main()
