"""A table from an earlier release is adopted as its source is met, also where a run sees only a part of that."""

import os
import subprocess
import sys
from datetime import datetime

import pytest
import sqlalchemy as sa

from tests.store.make_release import SHORT_ORDERS
from tests.store.migrations import test_released_format
from tests.store.migrations.test_first_reading import current_texts, write_query, write_workbook
from tests.store.migrations.test_released_format import stored_in

released, with_documents = test_released_format.released, test_released_format.with_documents
LONG_AGO = (datetime(2026, 1, 1).timestamp(),) * 2


def run_over_another_file(project):
    project.write("other.csv", "id,text\nother,The order other\n")
    project.run("--input", project.folder / "other.csv", "--limit", "0")


def imports_the_adoption(project):
    command = [sys.executable, "-X", "importtime", "-m", "extract", "run", project.file, "--limit", "0"]
    return "extract.store.adoption" in subprocess.run(command, capture_output=True, text=True, check=True).stderr


@pytest.mark.exhaustive
@pytest.mark.parametrize("first", ["--input", "--dry-run", "--limit", "missing"])
@stored_in("", kinds=["sqlite"])
def test_a_later_sheet_changes_no_row_after_a_first_run_that_saw_only_a_part(released, provider, first):
    project, texts = released, current_texts(released)
    write_workbook(project, January=texts, February={"plain": "9 from Birch"})
    if first == "--input":
        run_over_another_file(project)
    elif first == "missing":
        (project.folder / "in").mkdir()
        project.configure(source={"path": "in"})
        project.run("--limit", "0", exit_code=None)
        os.utime(project.folder / "in.xlsx", LONG_AGO)
        (project.folder / "in.xlsx").rename(project.folder / "in/in.xlsx")
    else:
        project.run(*{"--dry-run": ["--dry-run"], "--limit": ["--limit", "0"]}[first])
    assert project.run("--limit", "0")["stale"] == 0
    assert (current_texts(project), project.rejects().get("plain"), provider.requests) == (texts, None, [])


@pytest.mark.exhaustive
@stored_in("", kinds=["sqlite"])
def test_a_querys_blank_text_changes_no_row_after_a_first_run_over_another_input(released):
    project, texts = released, current_texts(released)
    write_query(project, texts | {"plain": ""})
    run_over_another_file(project)
    assert project.run("--limit", "0")["stale"] == 0
    assert current_texts(project) == texts


@pytest.mark.exhaustive
@stored_in("documents", kinds=["sqlite"])
def test_documents_that_are_away_at_the_first_run_keep_their_rows_when_they_are_back(with_documents, provider):
    project, before = with_documents, with_documents.rows()
    away = ("day1", "html.eml", "ids.xlsx")
    for name in away:
        (project.folder / "in" / name).rename(project.folder / name)
    project.run()
    for name in away:
        (project.folder / name).rename(project.folder / "in" / name)
    assert project.run()["stale"] == 0
    assert (project.rows(), provider.requests) == (before, [])


@pytest.mark.exhaustive
@stored_in("documents", kinds=["sqlite"])
def test_a_document_that_was_renamed_before_the_first_run_keeps_its_id(with_documents, provider):
    project, before = with_documents, with_documents.rows()
    (project.folder / "in/day1/invoice.txt").rename(project.folder / "in/bill.txt")
    project.run()
    assert (project.rows(), provider.requests) == (before, [])


@pytest.mark.exhaustive
@stored_in("changes", kinds=["sqlite"])
def test_the_adoption_ends_once_a_run_has_met_every_stored_record(own, db_project):
    test_released_format.restore(db_project, own.parent)
    db_project.run("--limit", "0")
    # The record `gone` is not in the source.
    assert imports_the_adoption(db_project)
    with (db_project.folder / "input.csv").open("a") as source:
        source.write(f'gone,"{SHORT_ORDERS["gone"]}"\n')
    db_project.run("--limit", "0")
    assert not imports_the_adoption(db_project)


@pytest.mark.exhaustive
@stored_in("", kinds=["sqlite"])
def test_while_records_are_away_a_night_with_a_new_file_searches_the_inputs_no_more_than_without_adoption(released):
    def searches_of_a_night(name):
        released.write(f"in/{name}.csv", f"id,text\n{name},The order {name}\n")
        queries = []

        def note(connection, cursor, statement, *rest):
            queries.append(statement)

        sa.event.listen(sa.Engine, "before_cursor_execute", note)
        try:
            released.run("--limit", "0")
        finally:
            sa.event.remove(sa.Engine, "before_cursor_execute", note)
        return [query for query in queries if "ORDER BY extract_records.seq" in query]

    released.configure(source={"path": "in"})
    first, second = searches_of_a_night("first"), searches_of_a_night("second")
    assert imports_the_adoption(released)
    released.sql("UPDATE extract_pipelines SET upgrade = NULL")
    assert len(first) > len(second) == len(searches_of_a_night("third"))


@pytest.mark.exhaustive
@stored_in("documents", ["1.0"], ["sqlite"])
def test_a_document_that_is_forgotten_before_its_file_was_met_is_never_sent(with_documents, provider):
    project = with_documents
    project.run("--input", "in/*.eml")
    project.cli("forget", project.file, "invoice.txt")
    assert "Skipped day1/invoice.txt, since invoice.txt was forgotten" in project.run()["stderr"]
    assert provider.requests == []


@pytest.mark.exhaustive
@stored_in("documents", ["2.0"], ["sqlite"])
def test_a_name_that_had_left_under_2_0_and_comes_with_other_bytes_is_a_new_record(with_documents):
    project = with_documents
    # That release forgot a file when a run over the whole source missed it.
    project.sql("DELETE FROM extract_files WHERE records LIKE '%\"html.eml\"%'")
    project.write("in/html.eml", "Subject: Another\n\n9 from Acme")
    project.run()
    assert [project.column("qty")[id] for id in ("html.eml", "html.eml (2)")] == [1, 9]
