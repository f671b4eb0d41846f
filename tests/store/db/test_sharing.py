"""Dry runs, readers and `forget`, in a database that others are using."""

import sqlite3
from contextlib import closing, contextmanager

import pytest
import sqlalchemy as sa

from tests.store.migrations.test_released_format import RELEASED, restore
from tests.support.sheets import Sheet, answering

pytestmark = pytest.mark.no_shortcuts

BAD = {"vendor": "Acme", "qty": "many"}
# Validation happens in the middle of a dry run, so this asks for the locks at that moment.
ASKS_FOR_LOCKS = """
import sqlalchemy as sa

class Order(BaseModel):
    vendor: str
    qty: int
    city: str | None = None

    @field_validator("vendor")
    @classmethod
    def write_meanwhile(cls, vendor):
        engine = sa.create_engine({url!r}, poolclass=sa.NullPool)
        with engine.connect() as other:
            if engine.name == "sqlite":
                other.exec_driver_sql("PRAGMA busy_timeout = 0")
                other.exec_driver_sql("BEGIN IMMEDIATE")
            elif engine.name == "mysql":
                other.exec_driver_sql("SET lock_wait_timeout = 1")
                other.exec_driver_sql("LOCK TABLES orders WRITE, extract_rows WRITE, extract_rejects WRITE")
            else:
                other.exec_driver_sql("LOCK TABLE orders, extract_rows, extract_rejects NOWAIT")
        return vendor
"""


def test_a_dry_run_holds_no_lock(db_project, provider):
    answering(db_project, provider, {"a": BAD})
    db_project.schema(ASKS_FOR_LOCKS.format(url=db_project.database))
    db_project.sql("""UPDATE extract_rejects SET answer = '{"vendor": "Acme", "qty": 1}'""")
    before = db_project.dump()
    assert db_project.run("--dry-run")["accepted"] == 1
    assert "nothing stored: 1 accepted" in Sheet(db_project).accept("a", qty="3").back("--dry-run")
    assert db_project.dump() == before


@contextmanager
def someone_writing(project, ledger="extract_rows"):
    engine = sa.create_engine(project.database, poolclass=sa.NullPool)
    with engine.connect() as writer:
        writer.exec_driver_sql(f"UPDATE {ledger} SET state = state")
        yield


def read_in_every_way(project, id):
    for words in (
        ("run", project.file, "--dry-run"),
        ("status", project.file),
        ("show", project.file, id),
        ("export", project.file, "-o", "rows.csv"),
        ("report", project.file, "-o", "report.html"),
        ("rejects", "export", project.file, "-o", "again.csv"),
        ("rejects", "import", project.file, "rejects.csv", "--dry-run"),
    ):
        project.cli(*words)
    assert "Stored rows that fail validation today: 0 of" in project.cli("schema", "check", project.file).stdout


@pytest.mark.exhaustive
def test_readers_and_dry_runs_wait_for_no_writer(db_project, provider):
    answering(db_project, provider, {"a": BAD, "b": BAD | {"qty": 1}})
    Sheet(db_project).accept("a", qty="3").save()
    with someone_writing(db_project):
        read_in_every_way(db_project, "b")


@pytest.mark.exhaustive
@pytest.mark.parametrize("new_database", ["sqlite", "postgres"], indirect=True)
def test_readers_and_dry_runs_do_not_upgrade_an_earlier_releases_database(db_project):
    restore(db_project, RELEASED / "1.0")
    before = db_project.dump()
    with someone_writing(db_project, ledger="extract_records"):
        read_in_every_way(db_project, "plain")
    assert db_project.dump() == before
    assert Sheet(db_project, "fix.csv", "--id", "plain")["plain"]["_reason"] == "requested"


@pytest.mark.exhaustive
def test_a_dry_run_goes_on_beside_a_run_of_the_same_table(db_project, provider):
    meanwhile = []

    def script(seen):
        process = db_project.start("--dry-run")
        process.communicate()
        meanwhile.append(process.returncode)
        return {"vendor": "Acme", "qty": 2}

    provider.script = script
    db_project.run()
    assert meanwhile == [0]


@pytest.mark.exhaustive
def test_a_dry_run_meets_the_tables_own_constraints(db_project, provider):
    answering(db_project, provider, {"a": BAD, "b": BAD | {"qty": 1}})
    db_project.sql("CREATE UNIQUE INDEX one_of_each ON orders (qty)")
    if db_project.database.startswith("postgres"):
        db_project.sql("ALTER TABLE orders ADD CHECK (qty % 2 = 0) NOT VALID")
        assert "check constraint" in Sheet(db_project, "odd.csv").accept("a", qty="3").back("--dry-run", exit_code=3)
        db_project.sql("UPDATE orders SET qty = 2")
    taken = str(db_project.column("qty")["b"])
    sheet = Sheet(db_project).accept("a", qty=taken)
    assert "unique" in sheet.back("--dry-run", exit_code=3).lower()
    before = db_project.rows()
    assert "The database refused the row" in sheet.send(exit_code=3)
    assert db_project.rows() == before


def on_disk(project):
    return b"".join(file.read_bytes() for file in project.folder.glob("extract.db*"))


def test_forget_says_when_a_reader_keeps_the_text_in_the_file(project, monkeypatch):
    monkeypatch.setattr("extract.store.db.dialects.sqlite._FLUSH_SECONDS", 0.2)
    project.records({"a": "2 from Acme, a private matter"})
    project.run()
    with closing(sqlite3.connect(project.folder / "extract.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM orders").fetchall()
        result = project.cli("forget", project.file, "a", exit_code=1)
        assert "Erased" not in result.output
        assert "The text is still in the database's files" in result.stderr
        reader.execute("COMMIT")
        assert "Already forgotten: a." in project.cli("forget", project.file, "a").stdout
        assert b"private matter" not in on_disk(project)


@pytest.mark.parametrize("new_database", ["postgres", "mysql"], indirect=True)
def test_forget_says_what_a_server_keeps(db_project):
    db_project.run()
    assert "keeps the bytes on disk until" in db_project.cli("forget", db_project.file, "a").stdout
