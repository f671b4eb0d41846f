"""What releases 1.0 and 2.0 passed over in a source changes no stored record in the first run after an upgrade."""

import sqlite3
from contextlib import closing

import pytest
import xlsxwriter

from tests.store.migrations import test_released_format
from tests.store.migrations.test_released_format import stored_in

released = test_released_format.released


def write_workbook(project, **sheets):
    with xlsxwriter.Workbook(project.folder / "in.xlsx") as book:
        for name, texts in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate([("id", "text"), *texts.items()]):
                sheet.write_row(number, 0, row)
    project.configure(source={"path": "in.xlsx"})


def write_query(project, texts):
    with closing(sqlite3.connect(project.folder / "source.db", isolation_level=None)) as source:
        source.execute("CREATE TABLE IF NOT EXISTS tickets (id PRIMARY KEY, text)")
        source.executemany("REPLACE INTO tickets VALUES (?, ?)", texts.items())
    url = f"sqlite:///{project.folder / 'source.db'}"
    project.configure(source={"path": None, "url": url, "query": "SELECT * FROM tickets"})


def current_texts(project):
    """Return the texts of the records whose rows are not stale."""
    current = "SELECT _id FROM orders WHERE NOT _stale"
    query = f"SELECT record_id, text FROM extract_records WHERE record_id IN ({current})"
    return {entry["record_id"]: entry["text"] for entry in project.sql(f"{query} ORDER BY seq")}


@pytest.mark.exhaustive
@pytest.mark.parametrize("on_duplicate", ["reject", "last"])
@stored_in(".")
def test_a_later_sheet_that_repeats_a_stored_id_changes_no_row(released, provider, on_duplicate):
    project, texts = released, current_texts(released)
    id = next(iter(texts))
    project.configure(source={"on_duplicate": on_duplicate})
    write_workbook(project, January=texts, February={id: "9 from Birch", "new": "8 from Birch"})
    first = project.run()
    # The release left the record `retried` pending.
    assert sorted(provider.sent()) == ["8 from Birch", "The order retried"]
    assert current_texts(project).items() >= (texts | {"new": "8 from Birch"}).items()
    assert f"the id {id} has other content in in.xlsx sheet `February` row 2" in first["stderr"]
    write_workbook(project, January=texts, February={id: "9 from Birch"})
    second = project.run()
    assert (provider.sent(), current_texts(project)[id]) == ([], texts[id])
    assert ("their other texts are not read" in second["stderr"]) == (on_duplicate == "reject")
    write_workbook(project, January=texts, February={id: "7 from Birch"})
    project.run()
    assert current_texts(project).get(id) == {"reject": None, "last": "7 from Birch"}[on_duplicate]


@pytest.mark.quick_cases(1)
@stored_in(".")
def test_a_query_text_that_was_already_blank_leaves_its_row_current_until_a_refresh(released):
    project, texts = released, current_texts(released)
    before, after, *_ = texts
    write_query(project, texts | {before: ""})
    assert f"the id {before} is blank in query row 1" in project.run()["stderr"]
    assert current_texts(project).items() >= texts.items()
    write_query(project, {after: ""})
    project.run()
    assert texts.keys() - current_texts(project).keys() == {after}
    project.run("--refresh", "--id", before)
    assert texts.keys() - current_texts(project).keys() == {before, after}


@pytest.mark.quick_cases(1)
@stored_in(".", ["2.0"])
def test_a_text_that_is_blanked_in_a_file_after_the_last_run_of_2_0_is_stale(released):
    project, texts = released, current_texts(released)
    id = next(iter(texts))
    project.records(texts | {id: ""})
    project.run()
    assert texts.keys() - current_texts(project).keys() == {id}
