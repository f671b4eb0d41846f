"""Peak memory and CPU time of syncing a large input, and of the rerun that finds nothing changed.

    python -m benchmarks.large_input                                      # 1 GB, as CSV and as Parquet
    python -m benchmarks.large_input --characters 100 --formats csv       # a million short records

Each figure is a whole `extract run --limit 0` process, which syncs every record into SQLite and sends no request.
"""

import argparse
import csv
import random
import string
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import no_endpoint, run_extract

SCHEMA = "from pydantic import BaseModel\n\nclass Note(BaseModel):\n    topic: str\n"
PIPELINE = """
schema = "note.py"
source = { path = "notes.csv", keep = ["received_at"] }
model = { name = "unused", base_url = "BASE_URL" }
"""
# In a process of its own, because a child's peak memory starts at its parent's.
CONVERT = "import polars, sys; polars.scan_csv(sys.argv[1], infer_schema=False).{}"
# Row groups as large as those that pandas writes.
SINKS = {"parquet": "sink_parquet(sys.argv[2], row_group_size=2**20)", "jsonl": "sink_ndjson(sys.argv[2])"}


def write_csv(path: Path, records: int, characters: int) -> None:
    """Each text is a different stretch of random words, with commas, quotes, accents and line breaks."""
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(20_000)]
    words += ["well,", '"so"', "café", "end.\n"] * 100
    prose = " ".join(rng.choices(words, k=1_000_000))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "received_at", "text"])
        for number in range(records):
            start = rng.randrange(len(prose) - characters)
            writer.writerow([f"N{number:08d}", "2026-01-01 09:00", prose[start : start + characters]])


def figures_of_a_sync(folder: Path, source: Path, records: int) -> str:
    run = run_extract(folder / "notes.toml", "--limit", 0, "--input", source, "--database", f"{source}.db")
    assert [run.summary[key] for key in ("read", "pending", "requests")] == [records, records, 0], run.summary
    return f"{run.peak_mb:4.0f} MB peak, {run.cpu_seconds:5.1f} s CPU"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--characters", type=int, default=1_000, help="in each text")
    parser.add_argument("--formats", nargs="+", choices=["csv", *SINKS], default=["csv", "parquet"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, no_endpoint() as base_url:
        folder = Path(name)
        (folder / "note.py").write_text(SCHEMA)
        (folder / "notes.toml").write_text(PIPELINE.replace("BASE_URL", base_url))
        write_csv(folder / "notes.csv", options.records, options.characters)
        for kind in options.formats:
            source = folder / f"notes.{kind}"
            if kind in SINKS:
                subprocess.run(
                    [sys.executable, "-c", CONVERT.format(SINKS[kind]), folder / "notes.csv", source], check=True
                )
            print(f"{kind}: {options.records:,} records, {source.stat().st_size / 1e6:,.0f} MB on disk")
            for label in ("first sync", "rerun", "rewritten"):
                if label == "rewritten":
                    source.touch()
                print(f"  {label:<11}{figures_of_a_sync(folder, source, options.records)}", flush=True)


if __name__ == "__main__":
    main()
