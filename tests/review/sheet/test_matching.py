"""A line of a rejects file reaches the record and the text that it was exported for, or none."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.sheets import Sheet

LONG = "".join(f"Clause {number} of the café's terms = void;\n" for number in range(1500))


def copy_database(project, source, target):
    with (
        closing(sqlite3.connect(project.folder / source)) as old,
        closing(sqlite3.connect(project.folder / target)) as new,
    ):
        old.backup(new)


def rejected(project, provider, records):
    project.configure(run={"max_attempts": 1}, model={"split": "off"})
    provider.script = lambda seen: {"vendor": "Acme", "qty": "many"}
    project.records(records)
    project.run()


def with_keys_of_release_2(sheet):
    for row in sheet.rows:
        row["_review"] = "-".join(row["_review"].split("-")[:2])
    return sheet


def sheet_from_before_a_restore(project, provider, before, after):
    rejected(project, provider, {"first": "the first order"})
    copy_database(project, "extract.db", "backup.db")
    rejected(project, provider, before)
    sheet = Sheet(project, "rejects.csv", "--id", "a").accept("a", qty="7")
    copy_database(project, "backup.db", "extract.db")
    rejected(project, provider, after)
    return sheet


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("has_old_keys", [False, True])
@pytest.mark.parametrize(
    ("text", "after"),
    [
        ("order one", {"b": "order two", "a": "order one"}),
        ("order one", {"b": "order one"}),
        ("order one", {"a": "order one, amended"}),
        (f"Order one. {LONG}", {"a": f"Order two. {LONG}"}),
    ],
    ids=["another record", "a twin", "another text", "another long text"],
)
def test_a_key_that_a_restored_database_gives_out_again_is_refused(project, provider, text, after, has_old_keys):
    sheet = sheet_from_before_a_restore(project, provider, {"a": text}, after)
    told = (with_keys_of_release_2(sheet) if has_old_keys else sheet).back(exit_code=3)
    assert "before a backup was restored" in told
    assert (project.rows(), project.sql("SELECT * FROM extract_corrections")) == ({}, [])
    again = project.cli("rejects", "export", project.file, "-o", sheet.path, exit_code=2)
    assert "was not overwritten" in again.stderr


@pytest.mark.exhaustive
@pytest.mark.parametrize("has_old_keys", [False, True])
@pytest.mark.parametrize("text", ["=Café order;=1\r\n one ", LONG], ids=["short", "long"])
def test_a_key_that_again_stands_for_the_same_record_and_text_imports(project, provider, text, has_old_keys):
    sheet = sheet_from_before_a_restore(project, provider, {"a": text}, {"a": text})
    (with_keys_of_release_2(sheet) if has_old_keys else sheet).save("ascii").send()
    assert project.column("qty") == {"a": 7}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("has_old_keys", [False, True])
def test_keys_that_were_sorted_apart_from_their_rows_are_refused(project, provider, has_old_keys):
    rejected(project, provider, {"007": "order one", "b": "order two"})
    sheet = Sheet(project).accept("007", qty="1").accept("b", qty="2")
    one, other = (with_keys_of_release_2(sheet) if has_old_keys else sheet).rows
    one["_review"], other["_review"] = other["_review"], one["_review"]
    assert "2 refused" in sheet.back(exit_code=3)
    assert project.rows() == {}


def test_only_a_key_of_an_earlier_release_needs_the_id_column(project, provider):
    rejected(project, provider, {"a": "order one"})
    old, new = with_keys_of_release_2(Sheet(project, "old.csv")), Sheet(project, "new.csv")
    for sheet in (old, new):
        sheet.accept("a", qty="1").header.remove("_id")
    assert "needs the record's _id" in old.back(exit_code=3)
    new.back()
    assert project.column("qty") == {"a": 1}
