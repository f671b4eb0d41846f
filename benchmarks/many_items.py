"""What `many = true` costs as a list grows, and as the records do, against a scripted model that reads every line.

    python -m benchmarks.many_items [RECORDSxITEMS ...]

Each figure is the CPU and peak memory of one whole process, on SQLite.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Measured, run_extract
from tests.support.project import Project
from tests.support.provider import Provider
from tests.support.statements import LINE, WITH_A_KIND, Teller, statement, transactions


def runs_of(folder: Path, records: int, items: int) -> Iterator[tuple[str, Measured]]:
    provider = Provider()
    project, lines = Project(folder, provider.url), transactions(records * (items + 1))
    Teller(project, provider)

    def write_statements(first_line: int) -> None:
        starts = range(first_line, len(lines), items + 1)
        project.records({f"s{at}": statement(lines[start : start + items]) for at, start in enumerate(starts)})

    def run(*flags: str) -> Measured:
        measured = run_extract(project.file, *flags)
        assert (measured.summary["accepted"], measured.summary["stale"]) == (records, 0), measured.summary
        assert project.sql("SELECT count(*) AS found FROM orders") == [{"found": records * items}]
        # A child's peak memory starts at what its parent holds.
        provider.requests.clear()
        return measured

    write_statements(first_line=0)
    yield "first run", run()
    project.schema(LINE.replace("One transaction", "A transaction"))
    yield "refresh", run("--refresh")
    # Each statement loses its first line and gains a last one.
    write_statements(first_line=1)
    yield "changed text", run()
    project.schema(WITH_A_KIND.replace("One transaction", "A transaction"))
    yield "fill", run("--fill")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", default=["1x300", "1x1000", "1x5000", "5000x3"])
    for size in parser.parse_args().sizes:
        with TemporaryDirectory() as folder:
            for name, run in runs_of(Path(folder), *map(int, size.split("x"))):
                requests = run.summary["requests"]
                print(f"{size:<8}{name:<14}{run.cpu_seconds:6.1f} s {run.peak_mb:5.0f} MB {requests:6,} requests")


if __name__ == "__main__":
    main()
