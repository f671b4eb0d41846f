"""CPU time of a night on which one file of many has changed.

    python -m benchmarks.changed_file                       # a million records in 100 files
    python -m benchmarks.changed_file --keep /tmp/million   # build the database there once, and use it again

A real run takes in all the files and extracts one record. The other rows are then copies of that one, made in SQL,
which spares a million requests. Each figure is a whole `extract run` process on SQLite.
"""

import argparse
import csv
import json
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.endpoint import Behaviour, endpoint
from benchmarks.harness import LEAD_SCHEMA, LEAD_TEXT, run_extract

CHANGED = 5


def write_file(folder: Path, number: int, size: int, edit: str = "", more: tuple[tuple[str, str], ...] = ()) -> None:
    """Write one file of the source, with `edit` after its first few texts, and `more` records at its end."""
    ids = range(number * size, (number + 1) * size)
    rows = ((f"L{id:08d}", LEAD_TEXT.format(id) + edit * (id - ids[0] < CHANGED)) for id in ids)
    with (folder / f"in/{number:03d}.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *rows, *more])


def accept_all_as_the_first(database: Path) -> None:
    """Give every pending record the row, the attempt and the stored answer that the one extracted record has."""
    with closing(sqlite3.connect(database)) as db, db:
        own = {"_id": "row_id", "row_id": "row_id", "record_id": "record_id", "text_hash": "text_hash"}
        for table in ("leads", "extract_attempts", "extract_texts"):
            names = [name for _, name, *_ in db.execute(f"PRAGMA table_info({table})") if name != "id"]
            values = ", ".join(f"pending.{own[name]}" if name in own else f"first.{name}" for name in names)
            db.execute(f"""
                INSERT INTO {table} ({", ".join(names)}) SELECT {values}
                FROM (SELECT * FROM {table} LIMIT 1) AS first, extract_rows AS pending WHERE pending.state = 'pending'
            """)
        copied = "state, fingerprint, model, run_id, answer"
        db.execute(f"""
            UPDATE extract_rows SET row_hash = text_hash,
                ({copied}) = (SELECT {copied} FROM extract_rows AS first WHERE first.state = 'accepted')
            WHERE state = 'pending'
        """)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--files", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a folder for the files and the database")
    options = parser.parse_args()
    size, middle = options.records // options.files, options.files // 2
    with tempfile.TemporaryDirectory() as temporary, endpoint(Behaviour()) as base_url:
        folder = options.keep or Path(temporary)
        (folder / "in").mkdir(parents=True, exist_ok=True)
        pipeline = folder / "leads.toml"
        pipeline.write_text(
            f"schema = {json.dumps(str(LEAD_SCHEMA))}\nsource.path = 'in'\n"
            f"model = {{ name = 'scripted', base_url = '{base_url}' }}\n"
        )
        if not (folder / "extract.db").exists():
            for number in range(options.files):
                write_file(folder, number, size)
            print(f"first sync: {run_extract(pipeline, '--limit', 1).cpu_seconds:.1f} s CPU", flush=True)
            accept_all_as_the_first(folder / "extract.db")

        def night(label: str, **expected: int) -> None:
            run = run_extract(pipeline)
            assert {key: run.summary[key] for key in expected} == expected, run.summary
            print(f"{label:<52}{run.cpu_seconds:5.1f} s CPU, {run.peak_mb:4.0f} MB peak", flush=True)

        total, edit = size * options.files, f" Sent at {time.time()}."
        night("No file has changed", unchanged=total, requests=0)
        write_file(folder, middle, size, edit)
        night(f"One file has {CHANGED} changed records", accepted=CHANGED, unchanged=total - CHANGED)
        write_file(
            folder, middle, size, edit, ((f"N{edit}", LEAD_TEXT.format(edit)), ("L00000000", LEAD_TEXT.format(0)))
        )
        night("It gains a record, and a copy of another file's", accepted=1, unchanged=total, skipped=1)
        write_file(folder, middle, size, edit + "!")
        night(f"Those leave, and {CHANGED} change again", accepted=CHANGED, unchanged=total - CHANGED, carried=0)


if __name__ == "__main__":
    main()
