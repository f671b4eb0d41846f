"""The time and the disk room that upgrading a large database of release 2.0 takes.

    python -m benchmarks.upgrade                            # a million records in SQLite
    python -m benchmarks.upgrade --database URL             # an empty database in PostgreSQL or MariaDB

The database is the tests' fixture of that release, with one accepted record copied again and again. Each copy has a
row, a child row with a decimal, an attempt and a stored answer. A server's own CPU time is not counted.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import sqlalchemy as sa

from benchmarks.harness import Measured, measure, no_endpoint, run_extract
from tests.store.make_release import RELEASED
from tests.store.migrations.test_released_format import restore
from tests.support.project import Project

MIGRATE = """
import sys
from extract.store.db import dialect_of
from extract.store.db.database import Database
db = Database(dialect_of(sys.argv[1]))
db.prepare()
for statement in db.dialect.write_settings:
    db.connection.exec_driver_sql(statement)
db.migrate()
db.close()
"""
SERVER_SIZES = {
    "postgresql": "SELECT pg_database_size(current_database())",
    "mysql": "SELECT sum(file_size) FROM information_schema.innodb_sys_tablespaces "
    "WHERE name LIKE concat(database(), '/%')",
}
TEXT = "We're moving offices in March and need 40 standing desks. Could you send pricing? " * 2


def multiply(engine: sa.Engine, records: int) -> None:
    """Copy all that is stored of the record `plain`, under new ids and text hashes."""
    with engine.begin() as connection:
        numbers = sa.Table("numbers", sa.MetaData(), sa.Column("number", sa.Integer), sa.Column("hash", sa.String(32)))
        numbers.create(connection)
        # Multiplying by an odd number scatters the hashes, and gives no two the same.
        rows = ({"number": n, "hash": f"{n * 3**80 % 2**128:032x}"} for n in range(10**7, 10**7 + records))
        connection.execute(numbers.insert(), list(rows))
        id = sa.cast(numbers.c.number, sa.String(20))
        new = {"record_id": id, "_id": id, "seq": numbers.c.number, "text": sa.literal(TEXT) + id}
        new |= {"text_hash": numbers.c.hash, "row_hash": numbers.c.hash}
        for name in ("extract_records", "extract_attempts", "extract_texts", "orders", "orders__lines"):
            table = sa.Table(name, sa.MetaData(), autoload_with=connection)
            names = [column.name for column in table.c if column.name != "id"]
            copies = sa.select(*(new.get(name, table.c[name]) for name in names))
            is_plain = table.c.get("_id", table.c.get("record_id")) == "plain"
            copies = copies.select_from(table.join(numbers, is_plain))
            if "id" in table.c:
                names, copies = [*names, "id"], copies.add_columns(numbers.c.number.label("id"))
            connection.execute(table.insert().from_select(names, copies))
        numbers.drop(connection)


def megabytes(engine: sa.Engine) -> float:
    """Return the database's size on disk. SQLite's has its write-ahead log in it, and a server's does not."""
    if engine.name in SERVER_SIZES:
        with engine.connect() as connection:
            return float(connection.scalar(sa.text(SERVER_SIZES[engine.name]))) / 1e6
    files = (Path(f"{engine.url.database}{ending}") for ending in ("", "-wal"))
    return sum(file.stat().st_size for file in files if file.exists()) / 1e6


def report(label: str, engine: sa.Engine, step: Callable[[], Measured]) -> Measured:
    peak = 0.0
    with ThreadPoolExecutor() as pool:
        running = pool.submit(step)
        while wait([running], 0.2).not_done:
            peak = max(peak, megabytes(engine))
    run, after = running.result(), megabytes(engine)
    times = f"{run.seconds:6.1f} s, {run.cpu_seconds:6.1f} s CPU"
    print(f"  {label:<11}{times}; on disk at most {max(peak, after):,.0f} MB, then {after:,.0f} MB", flush=True)
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--database", help="its URL, with the driver; the tables are left in it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, no_endpoint() as base_url:
        project = Project(Path(name), base_url, options.database)
        restore(project, RELEASED / "2.0")
        engine = sa.create_engine(project.database, poolclass=sa.NullPool)
        multiply(engine, options.records)
        print(f"{engine.name}: {options.records:,} records, {megabytes(engine):,.0f} MB", flush=True)
        report("migration", engine, lambda: measure(sys.executable, "-c", MIGRATE, project.database))
        # The first run also makes numbers of the decimals, where they were text.
        for label in ("first run", "next run"):
            run = report(label, engine, lambda: run_extract(project.file, "--limit", 0))
            assert (run.summary["requests"], run.summary["stale"]) == (0, 0), run.summary
        assert project.sql("SELECT count(*) AS n FROM orders")[0]["n"] == options.records + 2


if __name__ == "__main__":
    main()
