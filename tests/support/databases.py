"""For tests of `db_project` or `new_database` that need not run on every kind of database."""

import pytest

on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def on_databases(names, cases):
    """Parametrize with cases that each end in the kind of database to run on."""
    return pytest.mark.parametrize((*names, "new_database"), cases, indirect=["new_database"])


def in_both_formats(stem):
    """`name` is a CSV file on each database, and a workbook on one. A file's format changes no SQL."""
    cases = [(f"{stem}.csv", kind) for kind in ("sqlite", "postgres", "mysql")]
    return on_databases(["name"], [*cases, (f"{stem}.xlsx", "sqlite")])
