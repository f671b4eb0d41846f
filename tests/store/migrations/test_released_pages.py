"""The inputs that an earlier release stored have their pages."""

import pytest

from extract import Pipeline
from extract.store.db import open_store
from extract.store.rows import entries_by_id, rows_in
from extract.text import PAGE_BREAK
from tests.store.migrations import test_released_format
from tests.store.migrations.test_released_format import stored_in

with_documents = test_released_format.with_documents
TEXTS = {"one.PDF": "One", "two.pdf": f"One{PAGE_BREAK}Two", "note.txt": "One"}


@pytest.mark.exhaustive
@stored_in("documents", releases=["2.0"])
def test_a_stored_pdf_has_numbered_pages_and_a_note_has_one_with_no_number(with_documents):
    project = with_documents
    documents = project.sql("SELECT record_id FROM extract_records WHERE file IS NOT NULL")
    for (id, text), document in zip(TEXTS.items(), documents, strict=False):
        change = "UPDATE extract_records SET record_id = :id, text = :text WHERE record_id = :record_id"
        project.sql(change, id=id, text=text, **document)
    with open_store(Pipeline.load(project.file), "write") as store:
        rows = rows_in(store, list(entries_by_id(store, list(TEXTS)).values()))
    assert {row.id: [(page.number, page.text) for page in row.input.pages] for row in rows} == {
        "one.PDF": [(1, "One")],
        "two.pdf": [(1, "One"), (2, "Two")],
        "note.txt": [(None, "One")],
    }
