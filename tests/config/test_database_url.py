"""What `database` and `source.url` may name."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.project import orders

MISTAKES = [
    "host=127.0.0.1 password=hunter2pass dbname=x",
    "host=/run/postgresql password=hunter2/pass dbname=x.db",
    "dbname=x",
    "Server=127.0.0.1;Uid=me;Pwd=hunter2pass",
    "me:hunter2pass@127.0.0.1",
    "postgresql:/me:hunter2pass@127.0.0.1/x",
    "127.0.0.1:5432",
    "sqlite:rows.db",
    "$DATABASE_URL",
    "{{ env.DATABASE_URL }}",
    "postgresql+nodriver://me:hunter2pass@127.0.0.1/x",
    "warehouse.duckdb",
    "Rows.XLSX",
    "input.csv",
    "orders.toml",
    ":memory:",
    "file::memory:?cache=shared",
    "sqlite:///:memory:",
    "sqlite:///file::memory:?uri=true",
    "sqlite:///file:rows?mode=memory&uri=true",
]


def files_in(project):
    return {path.name: path.read_bytes() for path in project.folder.iterdir() if path.is_file()}


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("database", MISTAKES)
def test_a_database_setting_that_looks_like_a_mistake_makes_no_file(project, provider, monkeypatch, database):
    monkeypatch.setenv("WHERE", database)
    for written, flags in ((database, []), ("${WHERE}", []), ("rows.db", ["--database", database])):
        project.configure(database=written)
        before = files_in(project)
        summary = project.run(*flags, exit_code=2)
        assert ("`database`" in summary["message"], "hunter2" in str(summary)) == (True, False)
        assert (files_in(project), provider.requests) == (before, [])


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", ["host=127.0.0.1 password=hunter2pass dbname=x", "warehouse.duckdb", ":memory:"])
def test_a_database_with_a_mistaken_name_is_still_used_if_it_holds_our_rows(project, provider, name):
    project.run()
    (project.folder / "extract.db").rename(project.folder / name)
    project.configure(database=name)
    assert (project.run()["unchanged"], len(provider.requests)) == (1, 1)
    assert "hunter2" not in project.cli("status", project.file).output


def test_another_programs_file_with_a_mistaken_database_name_is_refused(project):
    with closing(sqlite3.connect(project.folder / "warehouse.duckdb")) as connection:
        connection.execute("CREATE TABLE theirs (x)")
    project.run("--database", "warehouse.duckdb", exit_code=2)


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("name", ["rows", "rows.2026", "at 12:30.db", "me@corp/host=a/rows", "sqlite:///rows.duckdb"])
def test_an_odd_database_name_that_is_no_mistake_is_taken(project, name):
    (project.folder / "me@corp/host=a").mkdir(parents=True)
    project.records(orders(2))
    assert project.run("--database", name)["accepted"] == 2


def test_a_connection_string_as_the_source_is_not_quoted(project):
    project.configure(source={"path": None, "url": MISTAKES[0], "query": "SELECT 1"})
    summary = project.run(exit_code=2)
    assert ("`source.url` looks like a connection string" in str(summary), "hunter2" in str(summary)) == (True, False)
