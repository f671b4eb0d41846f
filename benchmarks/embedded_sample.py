"""The README's first run, on a new copy of the sample each time: python -m benchmarks.embedded_sample

Any other flags, such as --model, go to `extract run`. A first run that downloads the model counts the download.
"""

import argparse
import shutil
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.harness import run_extract

ROOT = Path(__file__).parent.parent


def has_a_row(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute("SELECT 1 FROM leads").fetchone() is not None
    except sqlite3.OperationalError:
        return False


def run_sample(folder: Path, flags: list[str]) -> None:
    for name in ("pipelines", "schemas", "data/samples"):
        shutil.copytree(ROOT / name, folder / name)
    with ThreadPoolExecutor() as pool:
        started = time.monotonic()
        running = pool.submit(run_extract, folder / "pipelines/leads.toml", *flags)
        while not (running.done() or has_a_row(folder / "extract.db")):
            time.sleep(0.1)
        first_row = time.monotonic() - started
        run = running.result()
    print(
        f"{run.summary['accepted']} rows in {run.seconds:.1f} s, the first after {first_row:.1f} s; "
        f"{run.cpu_seconds:.1f} s of CPU, {run.peak_mb:,.0f} MB at most."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    options, flags = parser.parse_known_args()
    for _ in range(options.repeats):
        with tempfile.TemporaryDirectory() as name:
            run_sample(Path(name), flags)


if __name__ == "__main__":
    main()
